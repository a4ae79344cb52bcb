package browser

import (
	"context"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp/kb"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

const shiftBit = 8

var modifierBits = map[string]int64{"Alt": 1, "Control": 2, "Meta": 4, "Shift": shiftBit}

func modifierName(name string) string {
	if name != "ControlOrMeta" {
		return name
	}
	if runtime.GOOS == "darwin" {
		return "Meta"
	}
	return "Control"
}

// namedKeys finds a key by its value, such as ArrowDown, or by its code, such as KeyA.
var namedKeys = sync.OnceValue(func() map[string]kb.Key {
	keys := map[string]kb.Key{}
	for _, key := range kb.Keys {
		if utf8.RuneCountInString(key.Key) > 1 {
			keys[key.Key] = *key
		}
		if !key.Shift {
			keys[key.Code] = *key
		}
	}
	delete(keys, "")
	return keys
})

func keyOf(r rune) kb.Key {
	if key, ok := kb.Keys[r]; ok && key.Print {
		return *key
	}
	return kb.Key{Key: string(r), Text: string(r), Print: true}
}

// Chord is a key with the keys that are held down for it.
type Chord []kb.Key

// ParseChord reads Playwright's key names, such as Enter or Control+a.
func ParseChord(text string) (Chord, error) {
	names := strings.Split(text, "+")
	if strings.HasSuffix(text, "++") || text == "+" {
		names = append(names[:len(names)-2], "+")
	}
	var chord Chord
	for _, name := range names {
		key, ok := namedKeys()[modifierName(name)]
		if r, size := utf8.DecodeRuneInString(name); size > 0 && size == len(name) {
			key, ok = keyOf(r), true
		}
		if !ok {
			return nil, protocol.Fail(v1alpha1.ReasonInvalidScript,
				"%q is not a key. Use a name such as Enter, Tab, Escape, ArrowDown or Control+a; to type a text, use fill", name)
		}
		chord = append(chord, key)
	}
	return chord, nil
}

// Key is the value of the chord's last key, such as Enter.
func (c Chord) Key() string { return c[len(c)-1].Key }

// On macOS the browser, not the page, turns these into edits.
var editCommands = map[string]string{"a": "selectAll", "c": "copy", "x": "cut", "v": "paste", "z": "undo"}

func (c Chord) send(s *session) []*reply {
	var replies []*reply
	var held int64
	var ups []input.DispatchKeyEventParams
	for _, key := range c {
		up := keyEvent(input.DispatchKeyEventTypeKeyUp, key, held)
		held |= modifierBits[key.Key]
		down := keyEvent(input.DispatchKeyEventTypeRawKeyDown, key, held)
		if key.Print && held&^shiftBit == 0 {
			down.Type, down.Text = input.DispatchKeyEventTypeKeyDown, key.Text
			if held == shiftBit && utf8.RuneCountInString(key.Key) == 1 {
				down.Text = strings.Map(unicode.ToUpper, key.Text)
				down.Key, up.Key = down.Text, down.Text
			}
		}
		if command := editCommands[key.Key]; command != "" && held == modifierBits["Meta"] && runtime.GOOS == "darwin" {
			down.Commands = []string{command}
		}
		replies, ups = append(replies, send(s, input.DispatchKeyEvent, down)), append(ups, up)
	}
	for _, up := range slices.Backward(ups) {
		replies = append(replies, send(s, input.DispatchKeyEvent, up))
	}
	return replies
}

func keyEvent(kind input.DispatchKeyEventType, key kb.Key, held int64) input.DispatchKeyEventParams {
	if key.Shift {
		held |= shiftBit
	}
	return input.DispatchKeyEventParams{Type: kind, Modifiers: held, Key: key.Key, Code: key.Code, WindowsVirtualKeyCode: key.Windows}
}

// Press focuses the element and presses keys.
func (e *Element) Press(ctx context.Context, chord Chord) error {
	return e.tab.diagnose(ctx, e.press(ctx, chord))
}

func (e *Element) press(ctx context.Context, chord Chord) error {
	if err := e.arm(ctx, "expectKeys", e.seen.Handle); err != nil {
		return err
	}
	return e.dispatch(ctx, chord.send)
}

func (e *Element) pressKey(ctx context.Context, name string) error {
	return e.press(ctx, Chord{namedKeys()[name]})
}

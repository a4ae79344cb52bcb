package browser

import (
	"context"
	"errors"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/chromedp/cdproto/input"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

// field is how the in-page script says that a control is worked.
type field struct {
	Kind      string    `json:"kind"`
	MaxLength int       `json:"maxLength"`
	Boxes     []codeBox `json:"boxes"`
	Checked   bool      `json:"checked"`
	Mixed     bool      `json:"mixed"`
}

// The kinds of field.
const (
	kindEditor = "editor"
	kindPicker = "picker"
	kindBoxes  = "boxes"
	kindNative = "native"
	kindOther  = "other"
)

const (
	// readBackHorizon takes in the timers with which a page corrects a field straight away.
	readBackHorizon = 15 * time.Millisecond
	// maxKeyed is the longest text that is typed key by key when a field refuses it whole.
	maxKeyed = 200
)

// held is what a control holds. It is nil for one that has left the page.
type held struct {
	Value   string `json:"value"`
	Checked bool   `json:"checked"`
	Mixed   bool   `json:"mixed"`
}

func (e *Element) readBack(ctx context.Context, handles ...int) ([]*held, error) {
	values := make([]*held, len(handles))
	if e.reading != nil {
		values[0], e.reading = e.reading, nil
		return values, nil
	}
	if err := e.world.call(ctx, &values, "readBack", handles, readBackHorizon.Milliseconds()); !errors.Is(err, errGone) {
		return values, err
	}
	return values, nil
}

// thenRead gives input to an element whose readBack comes next.
func (e *Element) thenRead(input func() error) error {
	e.readsBack = true
	defer func() { e.readsBack = false }()
	return input()
}

// Fill replaces the content of a field, and reads it back.
func (e *Element) Fill(ctx context.Context, text string) error {
	e.tab.entering(text)
	return e.tab.diagnose(ctx, e.fill(ctx, text))
}

func (e *Element) fill(ctx context.Context, text string) error {
	switch f := e.seen.Field; {
	// Chrome's Recorder does not tell choosing from typing.
	case e.Facts.Tag == "select":
		return e.selectNative(ctx, []string{text})
	case f.Kind == kindOther:
		opened, err := e.openField(ctx)
		if err != nil {
			return err
		}
		return noRepeat(opened.fill(ctx, text))
	// A recording fills each box by itself.
	case f.Kind == kindBoxes && (f.Boxes[0].Handle != e.seen.Handle || utf8.RuneCountInString(text) > f.Boxes[0].Size):
		return e.fillBoxes(ctx, text)
	case f.Kind == kindPicker:
		if err := e.set(ctx, nil, "setPicker", e.seen.Handle, text); err != nil {
			return err
		}
		return e.verify(ctx, text)
	}
	if err := e.thenRead(func() error { return e.insert(ctx, text) }); errors.Is(err, ErrNotDelivered) {
		return e.fillStandIn(ctx, text)
	} else if err != nil {
		return err
	}
	rejected := e.verify(ctx, text)
	tooLong := e.seen.Field.MaxLength > 0 && len(utf16.Encode([]rune(text))) > e.seen.Field.MaxLength
	// A line break typed as a key would submit the form.
	if !isRejection(rejected) || tooLong || len(text) > maxKeyed || strings.ContainsAny(text, "\r\n\t") {
		return rejected
	}
	// Some masks heed only keys.
	if err := e.typeKeys(ctx, text); errors.Is(err, ErrNotDelivered) {
		return rejected
	} else if err != nil {
		return err
	}
	return e.verify(ctx, text)
}

// fillStandIn fills the field that this one brought up as it took the focus, if it did.
func (e *Element) fillStandIn(ctx context.Context, text string) error {
	var handle int
	if err := e.world.call(ctx, &handle, "handedTo"); err != nil || handle == 0 || limitOf(ctx).left() <= 0 {
		return ErrNotDelivered
	}
	other, err := e.beside(ctx, handle, NeedFill)
	if err != nil || other.seen.State != stateFound {
		return ErrNotDelivered
	}
	return other.fill(ctx, text)
}

// noRepeat is for the later parts of an action, by when some of it has reached the page.
func noRepeat(err error) error {
	if errors.Is(err, ErrNotDelivered) {
		return protocol.Fail(v1alpha1.ReasonValueRejected, "the page changed while the value was being entered")
	}
	return err
}

func isRejection(err error) bool {
	failure, ok := errors.AsType[*protocol.Failure](err)
	return ok && failure.Reason == v1alpha1.ReasonValueRejected
}

// insert replaces the field's content in one edit, as a paste does.
func (e *Element) insert(ctx context.Context, text string) error {
	if err := e.beginFill(ctx); err != nil {
		return err
	}
	if text == "" {
		return e.dispatch(ctx, Chord{namedKeys()["Backspace"]}.send)
	}
	last, _ := utf8.DecodeLastRuneInString(text)
	if last < ' ' {
		last = ' '
	}
	// Real input goes wherever the focus is by then, and a frame can take the focus at any time.
	direct := e.tab.entrusting && read(e.tab.browser, e.tab.hasFrames)
	if direct {
		last = '0'
	}
	return e.dispatch(ctx, func(s *session) (replies []*reply) {
		if direct {
			// If it fails the guard is still waiting, which dispatch reports.
			_ = e.world.call(ctx, nil, "insertHere", e.seen.Handle, text)
		} else {
			replies = append(replies, send(s, input.InsertText, input.InsertTextParams{Text: text}))
		}
		// Older pages check a field when a key comes up.
		return append(replies, send(s, input.DispatchKeyEvent, keyEvent(input.DispatchKeyEventTypeKeyUp, keyOf(last), 0)))
	})
}

// search replaces the text of a list's search box. Some search only after a key has gone down.
func (e *Element) search(ctx context.Context, text string) error {
	if text == "" {
		// Backspace in an empty box removes the last tag.
		var blank bool
		if err := e.world.call(ctx, &blank, "isBlank", e.seen.Handle); err != nil || blank {
			return err
		}
		return e.insert(ctx, "")
	}
	if err := e.beginFill(ctx); err != nil {
		return err
	}
	// The key is a letter whatever the text, since a space or a comma would choose an option.
	key := keyOf('a')
	return e.dispatch(ctx, func(s *session) []*reply {
		return []*reply{
			send(s, input.DispatchKeyEvent, keyEvent(input.DispatchKeyEventTypeRawKeyDown, key, 0)),
			send(s, input.InsertText, input.InsertTextParams{Text: strings.Join(strings.Fields(text), " ")}),
			send(s, input.DispatchKeyEvent, keyEvent(input.DispatchKeyEventTypeKeyUp, key, 0)),
		}
	})
}

// typeKeys clears the field and types one key at a time, letting the page move the caret after each.
func (e *Element) typeKeys(ctx context.Context, text string) error {
	if err := e.insert(ctx, ""); err != nil {
		return err
	}
	for _, r := range text {
		if err := e.press(ctx, Chord{keyOf(r)}); err != nil {
			return err
		}
	}
	return nil
}

// verify reads the field back. One that has left the page, as on submitting itself, is taken to have accepted.
func (e *Element) verify(ctx context.Context, text string) error {
	values, err := e.readBack(ctx, e.seen.Handle)
	if err != nil || values[0] == nil {
		return err
	}
	got, exact := values[0].Value, e.Facts.Type == "password" || e.seen.Field.Kind == kindPicker
	if got == text || !exact && sameValue(text, got) {
		return nil
	}
	return e.rejected(text, got)
}

func (e *Element) rejected(text, got string) error {
	b := e.tab.browser
	hint := ""
	if e.seen.Field.Kind == kindPicker {
		hint = ". A " + e.Facts.Type + " input takes its value in the ISO form, such as 2026-03-09 or 14:30"
	}
	// What is left of a secret cannot be recognised, and so cannot be redacted.
	if e.Facts.Type == "password" || b.settings.Redactor.String(text) != text {
		return protocol.Fail(v1alpha1.ReasonValueRejected, "the field did not keep the secret as it was typed%s", hint)
	}
	return protocol.Fail(v1alpha1.ReasonValueRejected, "the field holds %q instead of %q%s", b.clip(got, 120), b.clip(text, 120), hint)
}

// openField clicks something that only looks like a field, and returns the field that appears.
func (e *Element) openField(ctx context.Context) (*Element, error) {
	if err := e.click(ctx, Click{}); err != nil {
		return nil, err
	}
	var opened *Element
	done, err := e.retry(ctx, func() (bool, error) {
		var handle int
		err := e.world.call(ctx, &handle, "openedField")
		if err != nil || handle == 0 {
			return false, err
		}
		opened, err = e.beside(ctx, handle, NeedFill)
		return err == nil && opened.seen.State == stateFound, err
	})
	if err == nil && !done {
		err = protocol.Fail(v1alpha1.ReasonValueRejected, "the target takes no text, and clicking it opened no field. If it is a drop-down, use select")
	}
	return opened, err
}

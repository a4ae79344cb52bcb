package browser

import (
	"context"
	"slices"
	"strings"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

// codeBox is one of the boxes over which a code or a number is split.
type codeBox struct {
	Handle int `json:"handle"`
	Size   int `json:"size"`
}

// splitOver shares a text out among boxes. Its separators are dropped unless the boxes have room for them.
func splitOver(boxes []codeBox, text string) ([]string, error) {
	room, single := 0, len(boxes)
	for _, box := range boxes {
		room += box.Size
	}
	code := []rune(text)
	if len(code) != room && len(code) != single {
		code = slices.DeleteFunc(code, func(r rune) bool { return strings.ContainsRune(" -./()", r) })
	}
	if len(code) != room && len(code) != single {
		return nil, protocol.Fail(v1alpha1.ReasonValueRejected, "the value has %d characters, and the page has %d boxes that take %d", len(code), len(boxes), room)
	}
	parts, each := make([]string, len(boxes)), len(code) == single
	for i, box := range boxes {
		// A box for one character may allow more, so that a whole code can be pasted into it.
		if each {
			box.Size = 1
		}
		parts[i], code = string(code[:box.Size]), code[box.Size:]
	}
	return parts, nil
}

// fillBoxes enters a value that is split over several boxes.
func (e *Element) fillBoxes(ctx context.Context, text string) error {
	boxes := e.seen.Field.Boxes
	parts, err := splitOver(boxes, text)
	if err != nil {
		return err
	}
	handles := make([]int, len(boxes))
	for i, part := range parts {
		handles[i] = boxes[i].Handle
		if err := e.part(handles[i]).typePart(ctx, part); err != nil && i > 0 {
			return noRepeat(err)
		} else if err != nil {
			return err
		}
	}
	values, err := e.readBack(ctx, handles...)
	for i, value := range values {
		if err == nil && value != nil && !strings.EqualFold(value.Value, parts[i]) && strings.Trim(value.Value, "•●*") == value.Value {
			return protocol.Fail(v1alpha1.ReasonValueRejected, "box %d of %d did not keep what was typed", i+1, len(boxes))
		}
	}
	return err
}

// part is another element of the same widget, to which only keys are sent.
func (e *Element) part(handle int) *Element {
	return &Element{tab: e.tab, place: e.place, seen: sighting{Handle: handle}}
}

// typePart types over a box's content with real keys, which is what such boxes listen for.
func (e *Element) typePart(ctx context.Context, text string) error {
	if err := e.beginFill(ctx); err != nil {
		return err
	}
	return e.dispatch(ctx, func(s *session) (replies []*reply) {
		for _, r := range text {
			replies = append(replies, Chord{keyOf(r)}.send(s)...)
		}
		return replies
	})
}

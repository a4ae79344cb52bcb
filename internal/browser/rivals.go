package browser

import (
	"context"
	"strings"

	"rote.dev/rote/internal/trace"
)

// Miss is what a page had when a target failed, redacted.
type Miss struct {
	// Element is the one match, if it was not ready or not as expected.
	Element *trace.Element
	Rivals  []trace.Element
	// Count is that of the matches, or of the like elements, of which Rivals are the first.
	Count int
	Frame string
}

// TakeMiss returns the last Miss, once.
func (b *Browser) TakeMiss() *Miss {
	miss := b.miss
	b.miss = nil
	return miss
}

// keepMiss notes what a failed try has seen.
func (e *Element) keepMiss() {
	b, seen := e.tab.browser, &e.seen
	miss := &Miss{Count: seen.Count, Frame: e.Frame()}
	traced := func(s sketch, why string) trace.Element {
		element := trace.Element{Role: b.clip(s.Kind, 60), Name: b.clip(s.Name, maxName), Near: b.clip(s.Near, maxName), Why: b.clip(why, 300)}
		// A box in a frame is not one in the tab.
		if len(e.via) == 0 {
			element.Box = s.Box.Traced()
		}
		return element
	}
	why := "it is like the target"
	if seen.State == stateAmbiguous {
		why = "it matches the target"
	}
	for _, rival := range seen.Rivals {
		miss.Rivals = append(miss.Rivals, traced(rival, why))
	}
	if seen.Cover != nil {
		miss.Rivals = append(miss.Rivals, traced(*seen.Cover, "it covers the element"))
	}
	if seen.Subject != nil {
		if why = strings.TrimSuffix(seen.Obstacle, " by"); seen.State == stateDiffers {
			why = seen.About + " is not as expected"
		}
		miss.Element = new(traced(*seen.Subject, why))
	}
	b.miss = miss
}

// Traced is the box as a trace has it.
func (b Box) Traced() trace.Box { return trace.Box{X: b.X, Y: b.Y, Width: b.Width, Height: b.Height} }

// Frame names the frame that holds the element, as a trace does.
func (e *Element) Frame() string {
	if len(e.via) == 0 || e.world == nil {
		return trace.MainFrame
	}
	return string(e.world.frame.id)
}

// traced names the frame as a trace does.
func (f *frame) traced() string {
	if f == f.tab.main {
		return trace.MainFrame
	}
	return string(f.id)
}

// Traced describes an element of the survey for a trace. One that has gone, or is in a frame, has no box.
func (s *Survey) Traced(ctx context.Context, e *Traits) trace.Element {
	b := s.tab.browser
	element := trace.Element{Role: e.Role, Tag: e.Tag, Name: b.clip(e.Name, maxName), Near: b.clip(e.Row, maxName)}
	var box Box
	if e.view.world.frame == s.tab.main && e.view.world.call(ctx, &box, "boxOfHandle", e.Handle) == nil {
		element.Box = box.Traced()
	}
	return element
}

package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"rote.dev/rote/internal/trace"
)

const (
	// A page is outlined off the steps' path no sooner than outlineDelay after it has changed, and then
	// left alone for outlineRest times as long as that took.
	outlineDelay = time.Second
	outlineRest  = 50
	// outlineTimeout bounds an outline, which a stuck page never gives.
	outlineTimeout = time.Second

	// The most elements of a document that is outlined: while steps go on, and when they have stopped.
	smallOutline = 1500
	largeOutline = 10_000

	maxOutlineFrames = 5
)

// outlines is the state of a tab's outlines.
type outlines struct {
	// due says that one is about to be taken, and notBefore is when the next may be.
	due       bool
	notBefore time.Time
	last      string
}

// outlineSoon has the page outlined, off the steps' path. The state is locked.
func (t *Tab) outlineSoon() {
	if t.outlines.due {
		return
	}
	t.outlines.due = true
	time.AfterFunc(max(outlineDelay, time.Until(t.outlines.notBefore)), func() {
		b, began := t.browser, time.Now()
		w := read(b, func() *world {
			if t.unusable() != nil || t.main.started {
				return nil
			}
			return t.main.world
		})
		if w != nil {
			t.outline(context.Background(), trace.WhyChange, []*world{w})
		}
		b.mu.Lock()
		defer b.mu.Unlock()
		t.outlines.due, t.outlines.notBefore = false, time.Now().Add(outlineRest*min(time.Since(began), outlineTimeout/5))
	})
}

// Outline adds the structure of the page and its frames to the trace, as the page stands. It fails nothing.
func (t *Tab) Outline(ctx context.Context, why string) {
	var worlds []*world
	for _, s := range read(t.browser, t.sittings) {
		worlds = append(worlds, s.world)
	}
	t.outline(ctx, why, worlds[:min(len(worlds), 1+maxOutlineFrames)])
}

func (t *Tab) outline(ctx context.Context, why string, worlds []*world) {
	ctx, cancel := context.WithTimeout(ctx, outlineTimeout)
	defer cancel()
	b, structure := t.browser, trace.Structure{Why: why}
	r := snapshotReader{Snapshot: &Snapshot{Elements: map[string]*Control{}}, flat: true}
	r.out.redactor = b.settings.Redactor
	for i, w := range worlds {
		seen := w.peek(ctx, why == trace.WhyChange)
		if seen == nil {
			structure.Cut = true
			continue
		}
		if i == 0 {
			structure.URL = b.clip(seen.URL, 2000)
		} else {
			r.out.text(fmt.Sprintf("In the frame at %s:", seen.URL))
			r.out.endLine()
		}
		r.show(ctx, &view{world: w}, seen)
	}
	parts := r.out.parts(maxPartBytes)
	structure.Outline, structure.Cut = likeRef.ReplaceAllString(parts[0], "["), structure.Cut || len(parts) > 1
	b.mu.Lock()
	defer b.mu.Unlock()
	if why != trace.WhyChange || strings.TrimSpace(structure.Outline) != "" && structure.Outline != t.outlines.last {
		t.outlines.last = structure.Outline
		b.settings.Trace.Add(trace.KindStructure, t.name, structure)
	}
}

// peek reads a document, or returns nil if it is too large or does not answer. In passing, it leaves alone one that no step has looked at.
func (w *world) peek(ctx context.Context, inPassing bool) (seen *document) {
	most := largeOutline
	if inPassing {
		most = smallOutline
	}
	result, err := w.run(ctx, "(most, inPassing) => rote.peek(most, inPassing)", most, inPassing)
	var text string
	if err != nil || json.Unmarshal(result.Value, &text) != nil || json.Unmarshal([]byte(text), &seen) != nil {
		return nil
	}
	return seen
}

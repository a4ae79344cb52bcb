package browser

import (
	"context"
	"errors"
	"fmt"
	"time"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/extract"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/script"
)

// Extraction asks for the texts of a query's matches.
type Extraction struct {
	Query
	// Fields have their targets expanded.
	Fields []v1alpha1.Field
	// All allows more than one match.
	All bool
	// Min is how many matches to wait for. Limit, unless it is 0, is how many to take.
	Min, Limit int
}

// column is a field as the in-page script takes it.
type column struct {
	Path      []level `json:"path"`
	Attribute string  `json:"attribute,omitempty"`
	Flag      bool    `json:"flag,omitempty"`
}

// cell is the place of one text in a table.
type cell struct {
	Row    int `json:"row"`
	Column int `json:"column"`
}

// harvest is the in-page script's answer to one try at an extraction, or at one cell of it.
type harvest struct {
	sighting
	extract.Table
	// Cell is the one that stopped the reading.
	Cell   *cell `json:"cell"`
	Framed []struct {
		cell
		Level  int `json:"level"`
		Handle int `json:"handle"`
	} `json:"framed"`
}

// The states of a harvest, beside those of a sighting.
const (
	stateExcess   = "excess"
	statePassword = "password"
)

// Extract reads the settled page, and hands the texts to accept. Since a cell may yet be filled in,
// it reads again for as long as accept refuses them, and returns that error at the timeout.
func (t *Tab) Extract(ctx context.Context, x Extraction, stuck Stuck, accept func(*extract.Table) error) error {
	b, began := t.browser, time.Now()
	var shortfall error
	_, err := t.wait(ctx, x.Query, true, stuck, func() (*Element, error) {
		e, h, err := t.harvest(ctx, x)
		if err != nil {
			return nil, err
		}
		shortfall = nil
		switch count := len(h.Rows); {
		case e.seen.State == stateExcess:
			return nil, protocol.Fail(v1alpha1.ReasonLimitExceeded, "%s has more than %d matches or %d MiB of text; narrow the target, or give a limit",
				x.Query, script.MaxMatches, extract.MaxText>>20)
		case e.seen.State == statePassword:
			return nil, protocol.Fail(v1alpha1.ReasonExtractionFailed, "%s is a password field, which is never read", x.about(h.Cell))
		case e.seen.State == stateAmbiguous && h.Cell != nil:
			shortfall = protocol.Fail(v1alpha1.ReasonTargetAmbiguous, "%d elements match %s: %s. Narrow the field's target",
				h.Count, x.about(h.Cell), b.sketches(h.Rivals, h.Count))
		case e.seen.State == stateAmbiguous && !x.All && e.seen.Level == len(b.pathOf(x.Target))-1:
			shortfall = protocol.Fail(v1alpha1.ReasonTargetAmbiguous, "%d elements match %s: %s. To read each, add all: true; or else narrow the target",
				h.Count, x.Query, b.sketches(h.Rivals, h.Count))
		case e.seen.State != stateFound:
		case count == 0 && (x.Min > 0 || t.doubtsEmptiness(ctx, e, began)):
			e.seen.State = stateMissing
		case count < x.Min:
			e.seen.State = stateDiffers
			shortfall = protocol.Fail(v1alpha1.ReasonTargetNotFound, "min is %d, and the page has only %d of %s", x.Min, count, x.Query)
		default:
			if shortfall = accept(&h.Table); shortfall != nil {
				e.seen.State = stateDiffers
			}
		}
		if e.seen.State != stateFound {
			// What arrives from here on may arrive in parts.
			b.update(func() { t.settled = false })
		}
		return e, nil
	})
	_, differs := errors.AsType[*Mismatch](err)
	if failure, ok := errors.AsType[*protocol.Failure](err); shortfall != nil && (differs || ok && failure.Reason == v1alpha1.ReasonTargetAmbiguous) {
		return shortfall
	}
	return err
}

// doubtsEmptiness reports whether it is too early to believe that there are no rows, or the wrong page to.
func (t *Tab) doubtsEmptiness(ctx context.Context, e *Element, began time.Time) bool {
	return time.Since(began) < emptyPatience && limitOf(ctx).spare() > 0 || read(t.browser, func() bool {
		return t.errorPage() != nil || e.world.frame.status >= 400 || e.world.frame.failure != ""
	})
}

func (x Extraction) about(c *cell) string {
	if len(x.Fields) == 0 {
		return x.String()
	}
	return fmt.Sprintf("the field %s of row %d", x.Fields[c.Column].Name, c.Row+1)
}

// harvest reads the page once.
func (t *Tab) harvest(ctx context.Context, x Extraction) (*Element, *harvest, error) {
	columns := []column{{Path: []level{}}}
	for i, f := range x.Fields {
		columns = append(columns[:i], column{pathOf(f.Target), f.Attribute, f.Type == v1alpha1.FieldBoolean})
	}
	h := &harvest{}
	e, err := t.look(ctx, t.browser.pathOf(x.Target), func(w *world, path []level, out *sighting) error {
		*h = harvest{}
		err := w.call(ctx, h, "extractRows", map[string]any{
			"path": path, "columns": columns, "all": x.All, "limit": x.Limit, "maxRows": script.MaxMatches, "maxText": extract.MaxText,
		})
		if err == nil {
			err = h.followFrames(ctx, w, columns)
		}
		*out = h.sighting
		return err
	})
	return e, h, err
}

// followFrames reads the cells that are inside iframes, each in its own document.
func (h *harvest) followFrames(ctx context.Context, top *world, columns []column) error {
	for _, framed := range h.Framed {
		var got struct {
			sighting
			Text *string `json:"text"`
		}
		got.sighting = sighting{State: stateFrame, Level: framed.Level, Handle: framed.Handle}
		for w, rest := top, columns[framed.Column]; got.State == stateFrame; {
			var err error
			if w, err = w.child(ctx, got.Handle); err != nil {
				return err
			}
			rest.Path = rest.Path[got.Level+1:]
			if err := w.call(ctx, &got, "extractCell", rest); err != nil {
				return err
			}
		}
		if got.State != stateFound {
			h.State, h.Count, h.Rivals, h.Cell = got.State, got.Count, got.Rivals, &framed.cell
			return nil
		}
		h.Rows[framed.Row][framed.Column] = got.Text
	}
	return nil
}

package browser

import (
	"context"
	"encoding/json"
	"errors"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/script"
)

// Need is what an action needs of its element. The in-page script has the table of what each waits for.
type Need string

// The needs.
const (
	NeedLook   Need = "look"
	NeedClick  Need = "click"
	NeedHover  Need = "hover"
	NeedDrop   Need = "drop"
	NeedKeys   Need = "keys"
	NeedFill   Need = "fill"
	NeedCheck  Need = "check"
	NeedSelect Need = "select"
	NeedUpload Need = "upload"
)

// Query asks for the one element that a target means.
type Query struct {
	// Target has its templates expanded. Without one, NeedKeys finds the focused element.
	Target *v1alpha1.Target
	// Shown is the target as messages show it. The default is Target.
	Shown *v1alpha1.Target
	Need  Need
	// Position is where to click, from the element's top left corner.
	Position *Point
}

// Point is a place in CSS pixels.
type Point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

// Box is an element's place in the tab.
type Box struct {
	Point
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
}

// Element is an element that was found ready.
type Element struct {
	// Facts are not redacted.
	Facts script.Element
	// Origin is that of the frame which holds the element.
	Origin string
	Box    Box

	tab *Tab
	place
	seen sighting
	// readsBack has input followed by a reading, which readBack then uses once.
	readsBack bool
	reading   *held
}

// place is a document, with the iframes that lead to it from the top.
type place struct {
	world *world
	via   []hop
}

type hop struct {
	world  *world
	iframe int
}

// sighting is the in-page script's answer to one try.
type sighting struct {
	State  string `json:"state"`
	Level  int    `json:"level"`
	Handle int    `json:"handle"`

	// Of an element that was found.
	Hit   int               `json:"hit"`
	Point *Point            `json:"point"`
	Box   Box               `json:"box"`
	Fresh bool              `json:"fresh"`
	Again bool              `json:"again"`
	Facts script.Element    `json:"facts"`
	Field field             `json:"field"`
	Pins  []json.RawMessage `json:"pins"`

	// Of one that was not.
	Obstacle string   `json:"obstacle"`
	Cover    *sketch  `json:"cover"`
	Subject  *sketch  `json:"subject"`
	Count    int      `json:"count"`
	Rivals   []sketch `json:"rivals"`
	About    string   `json:"about"`
	Actual   string   `json:"actual"`
	Hidden   int      `json:"hidden"`
	Frames   int      `json:"frames"`
	Alerts   []string `json:"alerts"`
	Heading  string   `json:"heading"`
}

// The states of a sighting.
const (
	stateFound     = "found"
	stateFrame     = "frame"
	stateMissing   = "missing"
	stateAmbiguous = "ambiguous"
	stateBlocked   = "blocked"
	stateDiffers   = "differs"
)

// level is one level of a target, as the in-page script takes it.
type level struct {
	v1alpha1.Locator
	Pin json.RawMessage `json:"pin,omitempty"`
}

func pathOf(target *v1alpha1.Target) []level {
	path := []level{}
	if target != nil {
		for _, outer := range target.Within {
			path = append(path, level{Locator: outer})
		}
		path = append(path, level{Locator: target.Locator})
	}
	return path
}

// look asks the in-page script about a path, and follows it through frames. A document that
// goes away meanwhile counts as one in which the target is missing.
func (t *Tab) look(ctx context.Context, path []level, ask func(w *world, path []level, out *sighting) error) (*Element, error) {
	e := &Element{tab: t}
	w, err := t.main.enter(ctx)
	for passed := 0; err == nil; {
		e.world, e.Origin, e.seen = w, w.origin, sighting{}
		if err = ask(w, path[passed:], &e.seen); err != nil {
			break
		}
		e.seen.Level += passed
		if e.seen.State != stateFrame {
			e.Facts, e.Box = e.seen.Facts, e.seen.Box
			return e, nil
		}
		passed = e.seen.Level + 1
		e.via = append(e.via, hop{w, e.seen.Handle})
		w, err = w.child(ctx, e.seen.Handle)
	}
	if errors.Is(err, errGone) {
		return &Element{tab: t, seen: sighting{State: stateMissing, Level: len(path) - 1, About: aboutLoading}}, nil
	}
	return nil, err
}

// aboutLoading marks a sighting for which a document was not there to ask.
const aboutLoading = "loading"

// try looks for a query's element once.
func (t *Tab) try(ctx context.Context, q Query) (*Element, error) {
	e, err := t.look(ctx, t.browser.pathOf(q.Target), func(w *world, path []level, out *sighting) error {
		if q.Target == nil {
			return w.call(ctx, out, "locateFocus")
		}
		return w.call(ctx, out, "locate", map[string]any{"path": path, "need": q.Need, "position": q.Position})
	})
	if err != nil {
		return nil, err
	}
	return e, e.surface(ctx, q.Need)
}

// beside checks another element of the same document, given its handle.
func (e *Element) beside(ctx context.Context, handle int, need Need) (*Element, error) {
	other := &Element{tab: e.tab, place: e.place, Origin: e.Origin}
	if err := e.world.call(ctx, &other.seen, "readyHandle", handle, need); err != nil {
		return nil, err
	}
	other.Facts, other.Box = other.seen.Facts, other.seen.Box
	return other, other.surface(ctx, need)
}

// surface carries the element's point out through its frames, each of which must be uncovered there.
func (e *Element) surface(ctx context.Context, need Need) error {
	if e.seen.State != stateFound || e.seen.Point == nil {
		return nil
	}
	keys := need == NeedKeys || need == NeedFill && e.seen.Field.Kind != kindOther || need == NeedSelect && e.seen.Field.Kind == kindNative
	inner := *e.seen.Point
	for i := len(e.via) - 1; i >= 0; i-- {
		var outer sighting
		err := e.via[i].world.call(ctx, &outer, "throughFrame", e.via[i].iframe, e.seen.Point, keys)
		if errors.Is(err, errGone) {
			outer.Obstacle = "its frame is gone"
		} else if err != nil {
			return err
		}
		if e.seen.Point = outer.Point; outer.Point == nil {
			e.seen.State, e.seen.Obstacle, e.seen.Cover = stateBlocked, outer.Obstacle, outer.Cover
			return nil
		}
	}
	e.Box.X += e.seen.Point.X - inner.X
	e.Box.Y += e.seen.Point.Y - inner.Y
	return nil
}

// Find looks for a query's element once, without waiting for it. If there is not exactly one
// that is ready, the error is a *protocol.Failure that says why.
func (t *Tab) Find(ctx context.Context, q Query) (*Element, error) {
	e, err := t.try(ctx, q)
	if err == nil && e.seen.State != stateFound {
		return nil, t.explain(ctx, q, e, 0)
	}
	return e, t.diagnose(ctx, err)
}

// Shows reports whether anything visible matches a target now.
func (t *Tab) Shows(ctx context.Context, target *v1alpha1.Target) (bool, error) {
	e, err := t.try(ctx, Query{Target: target, Need: NeedLook})
	if err != nil {
		return false, t.diagnose(ctx, err)
	}
	return e.seen.State != stateMissing, nil
}

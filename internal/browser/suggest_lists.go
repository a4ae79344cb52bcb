package browser

import (
	"context"
	"slices"

	"rote.dev/rote/api/v1alpha1"
)

// way is a path that the page has checked, outermost level first.
type way []v1alpha1.Locator

// spell gives a way as a target, with inputs as their templates. ok is false if it would hold a secret.
func (w way) spell(bindings Bindings) (target *v1alpha1.Target, cost int, ok bool) {
	levels := make([]v1alpha1.Locator, len(w))
	for i, locator := range w {
		spelt := bind(locator, bindings)
		if len(spelt) == 0 || spelt[0].uses.anySecret() {
			return nil, 0, false
		}
		if levels[i] = spelt[0].templated; spelt[0].cost == costDigits {
			cost += costDigits
		}
		if len(spelt[0].uses) > 0 {
			cost += costInput
		}
	}
	if len(levels) == 0 {
		return nil, 0, true
	}
	return &v1alpha1.Target{Locator: levels[len(levels)-1], Within: levels[:len(levels)-1]}, cost, true
}

// bestWay picks the way that follows an input, or else the first with no digits, and puts the document's frames around it.
func (v *view) bestWay(ctx context.Context, ways []way, bindings Bindings) (*v1alpha1.Target, error) {
	var best *v1alpha1.Target
	var least int
	for _, w := range ways {
		if target, cost, ok := w.spell(bindings); ok && (best == nil || cost < least) {
			best, least = target, cost
		}
	}
	if best == nil {
		return nil, errLookalikes
	}
	return v.framed(ctx, *best, bindings)
}

// SuggestList returns a target for every item of the list that the ref's element is in.
func (s *Snapshot) SuggestList(ctx context.Context, ref string, bindings Bindings) (*v1alpha1.Target, error) {
	e, ok := s.Elements[ref]
	if !ok {
		return nil, noTarget("the page has no ref %.40q", ref)
	}
	var ways []way
	if err := e.view.world.call(ctx, &ways, "waysToList", e.Handle); err != nil {
		return nil, e.view.world.frame.tab.diagnose(ctx, err)
	}
	if len(ways) == 0 {
		return nil, noTarget("%s is in no list of items that are alike", ref)
	}
	return e.view.bestWay(ctx, ways, bindings)
}

// SuggestInItem names the ref's element by the current item of a loop. It returns nil if the element is not in that item.
func (s *Snapshot) SuggestInItem(ctx context.Context, ref, loop string, bindings Bindings) (*v1alpha1.Target, error) {
	e, item := s.Elements[ref], v1alpha1.Locator{Ref: loop}
	t := e.view.world.frame.tab
	var found struct {
		sighting
		Locators []v1alpha1.Locator `json:"locators"`
	}
	seen, err := t.look(ctx, t.browser.pathOf(&v1alpha1.Target{Locator: item}), func(w *world, path []level, out *sighting) error {
		handle := 0
		if w == e.view.world {
			handle = e.Handle
		}
		err := w.call(ctx, &found, "waysInItem", path, handle)
		*out = found.sighting
		return err
	})
	if err != nil || seen.seen.State != stateFound {
		return nil, t.diagnose(ctx, err)
	}
	if slices.Contains(found.Locators, v1alpha1.Locator{}) {
		return &v1alpha1.Target{Locator: item}, nil
	}
	for _, locator := range found.Locators {
		if target, _, ok := (way{locator}).spell(bindings); ok {
			target.Within = []v1alpha1.Locator{item}
			return target, nil
		}
	}
	return nil, errLookalikes
}

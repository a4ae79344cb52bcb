package browser

import (
	"context"
	"errors"
	"slices"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

// maxWithin is the API's limit on a target's enclosing levels.
const maxWithin = 4

func noTarget(format string, args ...any) error {
	return protocol.Fail(v1alpha1.ReasonTargetNotFound, format, args...)
}

var errLookalikes = noTarget("nothing tells the element from its lookalikes")

// Suggest returns the most stable target that finds exactly the ref's element on the live page.
// Text that came from an input becomes its template. If there is none, the reason is TargetNotFound.
func (s *Snapshot) Suggest(ctx context.Context, ref string, bindings Bindings) (*v1alpha1.Target, error) {
	element, ok := s.Elements[ref]
	if !ok {
		return nil, noTarget("the page has no ref %.40q", ref)
	}
	target, err := element.suggest(ctx, bindings)
	return target, element.view.world.frame.tab.diagnose(ctx, err)
}

func (e *Control) suggest(ctx context.Context, bindings Bindings) (*v1alpha1.Target, error) {
	var w *ways
	if err := e.view.world.call(ctx, &w, "waysToName", e.Handle); err != nil {
		return nil, err
	}
	if w == nil {
		return nil, noTarget("the element has left the page")
	}
	target, err := e.view.choose(ctx, w.rank(bindings), e.Handle, bindings)
	if required := slices.IndexFunc(bindings, func(b Binding) bool { return b.Required }); required >= 0 && errors.Is(err, errLookalikes) {
		return nil, noTarget("%s does not give a text that tells this element or its row from the others", bindings[required].Template)
	}
	return target, err
}

// SuggestText returns a target that matches while the page shows a text, given with its template.
// If the page does not show it now, the target is one to wait for.
func (s *Snapshot) SuggestText(ctx context.Context, template, text string, bindings Bindings) (*v1alpha1.Target, error) {
	forms := func(text string) []v1alpha1.Locator {
		return []v1alpha1.Locator{
			{Role: "heading", Name: text}, {Text: text}, {Text: text, Match: v1alpha1.MatchContains},
		}
	}
	literal, templated := forms(text), forms(template)
	// Only a document that shows the text is asked about it, so a secret in it goes nowhere new.
	if v := s.viewThatShows(text); v != nil {
		candidates := make([]candidate, len(literal))
		for i := range candidates {
			candidates[i].literal.Locator, candidates[i].templated.Locator = literal[i], templated[i]
		}
		if target, err := v.choose(ctx, candidates, 0, bindings); !errors.Is(err, errLookalikes) {
			return target, v.world.frame.tab.diagnose(ctx, err)
		}
	}
	return &v1alpha1.Target{Locator: templated[len(templated)-1]}, nil
}

// choose tries candidates with the real matcher, and puts the frames around the one that fits.
// With no handle, any element will do.
func (v *view) choose(ctx context.Context, candidates []candidate, handle int, bindings Bindings) (*v1alpha1.Target, error) {
	paths := make([][]level, len(candidates))
	for i := range candidates {
		paths[i] = pathOf(&candidates[i].literal)
	}
	var found *struct {
		Index int    `json:"index"`
		Nth   *int32 `json:"nth"`
	}
	if err := v.world.call(ctx, &found, "firstThatFinds", paths, handle); err != nil {
		return nil, err
	}
	if found == nil || found.Nth != nil && bindings.anyRequired() {
		return nil, errLookalikes
	}
	target := candidates[found.Index].templated
	target.Nth = found.Nth
	return v.framed(ctx, target, bindings)
}

// framed puts the frames of the document around a target within it.
func (v *view) framed(ctx context.Context, target v1alpha1.Target, bindings Bindings) (*v1alpha1.Target, error) {
	if v.owner == nil {
		return &target, nil
	}
	outer, err := v.owner.suggest(ctx, slices.DeleteFunc(slices.Clone(bindings), func(b Binding) bool { return b.Required }))
	if err != nil {
		return nil, err
	}
	if target.Within = slices.Concat(outer.Within, []v1alpha1.Locator{outer.Locator}, target.Within); len(target.Within) > maxWithin {
		return nil, noTarget("the element is nested in too many frames")
	}
	return &target, nil
}

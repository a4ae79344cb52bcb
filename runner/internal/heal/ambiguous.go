package heal

import (
	"context"
	"slices"
	"strings"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/runner/internal/act"
)

// tell chooses among the matches of an ambiguous target.
func (s *search) tell(ctx context.Context, old *look, matches *browser.Matches) (*act.Repair, error) {
	l, err := s.lineUp(ctx, old)
	if l == nil {
		return nil, err
	}
	links := slices.DeleteFunc(slices.Clone(l.survey.Elements), func(t *browser.Traits) bool { return !matches.Has(t) })
	if s.Need != browser.NeedLook && len(links) == len(matches.Handles) && !slices.ContainsFunc(links, func(t *browser.Traits) bool {
		return !plainLink(t) || t.Href != links[0].Href
	}) {
		s.Scored = nil // No score decides between them.
		return s.oneOf(ctx, l, links), nil
	}
	if !printed(old) {
		return nil, nil
	}
	strict := standard
	strict.lead *= 1.5
	l.candidates = slices.DeleteFunc(l.candidates, func(e *evidence) bool { return !matches.Has(e.traits) })
	for _, e := range l.candidates {
		// That one of them stands where the element stood says nothing: the other may have been put before it.
		e.disregard(markZone, markPath, markWeakID)
	}
	best, lead := strict.pick(l.candidates)
	if best == nil {
		return nil, nil
	}
	return s.propose(ctx, old, l, best, lead)
}

func plainLink(t *browser.Traits) bool {
	return !t.Scripted && strings.HasPrefix(t.Href, "http") && !strings.Contains(t.Href, "#")
}

// oneOf names one of several links that lead to the same address.
func (s *search) oneOf(ctx context.Context, l *lineup, links []*browser.Traits) *act.Repair {
	for _, link := range links {
		if target := s.name(ctx, l.survey, link, l.kept, false); target != nil && target.Nth == nil {
			return &act.Repair{Target: target, Candidates: len(links), Confidence: 1, Evidence: "every match is a plain link to one address"}
		}
	}
	target := &v1alpha1.Target{Locator: s.Target.Locator, Within: slices.Clone(s.Target.Within)}
	target.Nth = new(int32(0))
	if len(s.picks) > 0 || !s.finds(ctx, target, links[0]) {
		return nil // For another input, the matches may lead apart.
	}
	return &act.Repair{Target: target, Candidates: len(links), Confidence: 1, Evidence: "every match is a plain link to one address"}
}

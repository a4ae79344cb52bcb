package heal

import (
	"context"
	"slices"

	"rote.dev/rote/internal/browser"
	"rote.dev/rote/runner/internal/act"
)

// doubt judges a match whose role or name is not the fingerprint's.
func (s *search) doubt(ctx context.Context, old *look) (*act.Repair, error) {
	facts := &s.Found.Facts
	if !printed(old) || old.marks.has(markFlags, flagValue) || old.name.empty() && family(old.role) == family(facts.Role) {
		return nil, nil
	}
	found := &look{role: facts.Role, name: s.readStored(facts.Name), traits: &browser.Traits{Name: facts.Name}}
	if facts.Editable && facts.Role == "" {
		found.role = "textbox"
	}
	if old.name.same(found.name) && family(old.role) == family(found.role) {
		return nil, nil
	}
	// An input that the target does not use was in the name by chance, and says nothing of which element is meant.
	if slices.ContainsFunc(expression.FindAllString(s.Target.Fingerprint.Name, -1), func(template string) bool {
		return !mentions(levelsOf(s.Target), browser.Binding{Template: template})
	}) {
		return nil, nil
	}
	other := !found.name.empty() && isRival(old.marks, s.reader.key(found, false)) || s.riskier(old, facts) ||
		family(old.role) != family(found.role) || !old.name.empty() && old.name.opposes(found.name)
	matches, err := s.Tab.Matches(ctx, s.target, s.Need)
	if err != nil {
		return nil, err
	}
	l, err := s.lineUp(ctx, old)
	if err != nil {
		return nil, err
	}
	if l != nil {
		// The match has the old selector on its side, which is what is in doubt.
		l.candidates = slices.DeleteFunc(l.candidates, func(e *evidence) bool { return (other || !e.alike) && matches.Has(e.traits) || !other && !e.alike })
		best, lead := standard.pick(l.candidates)
		if best != nil && !matches.Has(best.traits) {
			if repair, err := s.propose(ctx, old, l, best, lead); repair != nil || err != nil {
				return repair, err
			}
		}
		// The old name is on the page, and not on the match.
		other = other || !old.name.alike(found.name) && slices.ContainsFunc(l.candidates, func(e *evidence) bool { return e.same })
	}
	if !other && !s.renumbered(old, found) {
		return nil, nil
	}
	return &act.Repair{Evidence: "the target now matches an element that is for something else"}, nil
}

// renumbered reports a name such as "Plan 1" that has become "Plan 2". Amounts, dates and counts are not in a fingerprint.
func (s *search) renumbered(old, found *look) bool {
	before, now := old.name.numbers(), found.name.numbers()
	return len(before) > 0 && len(now) > 0 && !slices.Equal(before, now) && s.worded() == "" && s.Target.Fingerprint.Risk != ""
}

// readStored reads a name as a fingerprint would give it back.
func (s *search) readStored(name string) wording {
	if text, err := s.Scope.Expand(s.storedName(name)); err == nil && text.Value != "" {
		return read(text.Value)
	}
	return read(name)
}

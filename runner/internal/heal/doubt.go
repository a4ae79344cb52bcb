package heal

import (
	"context"
	"regexp"
	"slices"

	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/script"
	"rote.dev/rote/runner/internal/act"
)

// doubt judges what a target matches, where that may not be the fingerprint's element.
func (s *search) doubt(ctx context.Context, old *look) (*act.Repair, error) {
	if !s.doubtful(old) {
		return nil, nil
	}
	p, err := s.Tab.Portray(ctx, browser.Sitter{Found: s.Found, Need: s.Need, Bare: true})()
	if p == nil {
		return nil, err
	}
	found, value := s.reader.own(p.Self), old.marks.has(markFlags, flagValue)
	s.reader.place(found, nil)
	found.name = s.readStored(p.Self.Name)
	settled := !old.marks.has(markFlags, flagTwins) || !displaced(old.marks, found.marks, nil)
	if settled && (value && !old.marks.differ(found.marks, markLabel) || !value && old.name.same(found.name) && family(old.role) == family(found.role)) {
		return nil, nil
	}
	other := s.another(old, found)
	// A link such as #latest leads to another thing on each Run, and the last one may still be on the page.
	if !other && found.role == "link" && !s.loose() && !value {
		return nil, nil
	}
	matches, err := s.Tab.Matches(ctx, s.target, s.Need)
	if err != nil {
		return nil, err
	}
	l, err := s.lineUp(ctx, old)
	if err != nil {
		return nil, err
	}
	if l != nil {
		l.candidates = slices.DeleteFunc(l.candidates, func(e *evidence) bool {
			named := e.alike || value && old.marks.agree(e.look.marks, markLabel)
			return other && matches.Has(e.traits) || !other && !named
		})
		for _, e := range l.candidates {
			// The match has the old selector on its side, which is what is in doubt.
			e.disregard(markWeakID)
		}
		best, lead := standard.pick(l.candidates)
		if best != nil && !matches.Has(best.traits) {
			if repair, err := s.propose(ctx, old, l, best, lead); repair != nil || err != nil {
				return repair, err
			}
		}
		// The old name is on the page and not on the match, or the match stands under another heading than it could.
		other = other || !value && !old.name.alike(found.name) && slices.ContainsFunc(l.candidates, func(e *evidence) bool { return e.same }) ||
			!settled && s.loose() && misplaced(old.marks, found.marks, s.reader.headings(l.survey))
	}
	if !other {
		return nil, nil
	}
	return &act.Repair{Evidence: "the target now matches an element that is for something else"}, nil
}

// doubtful reports whether the match needs a look at the page. Most do not, and cost nothing.
func (s *search) doubtful(old *look) bool {
	if !printed(old) || old.marks.has(markFlags, flagPlaced) {
		return false
	}
	// An input that the target does not use was in the name by chance, and says nothing of which element is meant.
	if slices.ContainsFunc(script.Placeholder.FindAllString(s.Target.Fingerprint.Name, -1), func(template string) bool {
		return !mentions(levelsOf(s.Target), browser.Binding{Template: template})
	}) {
		return false
	}
	facts := s.Found.Facts
	if old.marks.has(markFlags, flagValue) {
		return s.loose() && old.marks.has(markFlags, flagCaptioned)
	}
	return old.marks.has(markFlags, flagTwins) && s.loose() || family(s.Target.Fingerprint.Role) != family(facts.Role) ||
		!old.name.empty() && !old.name.same(s.readStored(facts.Name))
}

var counting = regexp.MustCompile(`\d|:(first|last)-`)

// loose reports a selector that goes by a count, such as #field3, and so passes to another element when one is added.
func (s *search) loose() bool {
	return counting.MatchString(script.Placeholder.ReplaceAllString(s.Target.CSS+s.Target.XPath, ""))
}

// another reports a match that is plainly for something else, and not one that is renamed or greets another user.
func (s *search) another(old, found *look) bool {
	m, value := old.marks, old.marks.has(markFlags, flagValue)
	if isRival(m, s.reader.key(found, value)) {
		return true
	}
	if value {
		return m.differ(found.marks, markLabel) && !vouches(old, found)
	}
	if old.name.alike(found.name) && family(old.role) == family(found.role) {
		return false
	}
	renumbered := !slices.Equal(old.name.numbers(), found.name.numbers())
	if contradicts(old, found) || s.riskier(old, &s.Found.Facts) || renumbered && m.has(markFlags, flagSeries) {
		return true
	}
	if !s.loose() || vouches(old, found) {
		return false
	}
	// Nothing but a count speaks for the match. A label or a command is the same for every user, as a greeting is not.
	lost := without(old.name.meant, found.name.meant)
	return family(old.role) != "other" && (renumbered || len(lost) > 0 || old.name.narrowed(found.name) || rebuilt(m, found.marks)) ||
		m.differ(found.marks, markField) || m.differ(found.marks, markTestID) || slices.ContainsFunc(lost, isKnown)
}

// readStored reads a name as a fingerprint would give it back.
func (s *search) readStored(name string) wording {
	if text, err := s.Scope.Expand(s.storedName(name)); err == nil && text.Value != "" {
		return read(text.Value)
	}
	return read(name)
}

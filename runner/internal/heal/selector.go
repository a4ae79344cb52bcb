// Package heal finds a step's element again after its page has changed, or says that it is not sure.
package heal

import (
	"context"
	"regexp"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/script"
	"rote.dev/rote/runner/internal/act"
)

// Selector is the first rung, which needs no model: it scores the page's elements against a fingerprint.
type Selector struct{}

var _ interface {
	act.Rung
	act.Printer
} = Selector{}

// Find returns another target if one element is clearly the step's.
func (Selector) Find(ctx context.Context, lost *act.Lost) (*act.Repair, error) {
	if lost.Target == nil || lost.Target.Ref != "" || lost.Tab.ShowsError() {
		return nil, nil
	}
	s, err := newSearch(lost)
	if err != nil {
		return nil, err
	}
	var repair *act.Repair
	switch old := s.wanted(); {
	case lost.Many:
		repair, err = s.findList(ctx, old)
	case lost.Found != nil:
		repair, err = s.doubt(ctx, old)
	default:
		repair, err = s.find(ctx, old)
	}
	// A page that changes under the search is no failure: the step's wait goes on.
	if err != nil {
		return nil, context.Cause(ctx)
	}
	return repair, nil
}

var (
	cssID   = regexp.MustCompile(`^[a-z]*#([\w-]+)$`)
	cssName = regexp.MustCompile(`^[a-z]*\[name=["']?([\w.-]+)["']?\]$`)
)

// wanted returns the look of the lost element: its fingerprint's, or else what its target says.
func (s *search) wanted() *look {
	old := &look{role: s.target.Role}
	if fingerprint := s.Target.Fingerprint; fingerprint != nil {
		old.role, old.marks = fingerprint.Role, parseMarks(fingerprint.Marks)
		if name, err := s.Scope.Expand(fingerprint.Name); err == nil {
			old.name = read(name.Value)
		}
	}
	if old.name.empty() && (s.target.Match == "" || s.target.Match == v1alpha1.MatchContains) && !old.marks.has(markFlags, flagValue) {
		old.name = read(s.worded())
	}
	if old.role == "" {
		old.role = map[browser.Need]string{browser.NeedFill: "textbox", browser.NeedCheck: "checkbox"}[s.Need]
	}
	if old.marks == nil {
		said := &browser.Traits{TestID: s.target.TestID}
		if found := cssID.FindStringSubmatch(s.target.CSS); found != nil {
			said.ID = found[1]
		} else if found := cssName.FindStringSubmatch(s.target.CSS); found != nil {
			said.Field = found[1]
		}
		all := s.reader.own(said).marks
		old.marks = marks{markID: all[markID], markField: all[markField], markTestID: all[markTestID]}
	}
	return old
}

func printed(old *look) bool { return len(old.marks[markTag]) > 0 }

// find looks for the element of a target that matches nothing, or too much.
func (s *search) find(ctx context.Context, old *look) (*act.Repair, error) {
	matches, err := s.Tab.Matches(ctx, s.target, s.Need)
	if err != nil || len(matches.Handles) == 1 {
		return nil, err
	}
	if len(matches.Handles) > 1 {
		return s.tell(ctx, old, matches)
	}
	l, err := s.lineUp(ctx, old)
	if l == nil {
		return nil, err
	}
	if s.pages() {
		l.candidates = oneOfEach(l.candidates)
	}
	best, lead := standard.pick(l.candidates)
	// The element itself may be about to show, and an assertion's words are its expectation.
	if best == nil || !best.same && (matches.Hidden > 0 || l.survey.Unfinished || s.Step.Action == v1alpha1.ActionAssert && s.worded() != "") {
		return nil, nil
	}
	if matches.Hidden > 0 && s.worded() != "" && !best.look.marks.agree(old.marks, markPath) {
		return nil, nil
	}
	return s.propose(ctx, old, l, best, lead)
}

// propose names the best candidate, unless the step would risk more on it.
func (s *search) propose(ctx context.Context, old *look, l *lineup, best *evidence, lead float64) (*act.Repair, error) {
	facts, err := l.survey.Facts(ctx, best.traits, s.Need)
	if err != nil || s.riskier(old, &facts) || best.traits.Disabled && (s.pages() || best.traits.Direction != "") {
		return nil, err
	}
	target := s.name(ctx, l.survey, best.traits, l.kept, old.marks.has(markFlags, flagValue))
	if target == nil || target.Nth != nil && s.picksItem() {
		return nil, nil
	}
	return &act.Repair{Target: target, Candidates: len(l.survey.Elements), Confidence: confidence(lead), Evidence: best.String()}, nil
}

// riskier reports an element on which the step needs an approval that it did not.
func (s *search) riskier(old *look, facts *script.Element) bool {
	return printed(old) && s.Target.Fingerprint.Risk != string(v1alpha1.RiskApproval) && s.risk(facts) == v1alpha1.RiskApproval
}

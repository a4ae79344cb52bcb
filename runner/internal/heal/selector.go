// Package heal finds a step's element again after its page has changed, or says that it is not sure.
package heal

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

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

// lineup is the elements that may be the lost one.
type lineup struct {
	survey     *browser.Survey
	candidates []*evidence
	// kept counts the target's outer levels that the survey stayed within.
	kept int
}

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

// survey lists the page's elements. The levels that an input or a loop decides stay if they still match, and
// with no fingerprint all of them must.
func (s *search) survey(ctx context.Context, old *look, sort browser.Sort) (l *lineup, err error) {
	l = &lineup{kept: s.fixed()}
	if !printed(old) && slices.ContainsFunc(s.Target.Within, func(l v1alpha1.Locator) bool { return l.HasText == "" }) {
		l.kept = len(s.Target.Within)
	}
	l.survey, err = s.Tab.Survey(ctx, outer(s.target, l.kept), sort)
	if l.survey == nil && err == nil && l.kept > 0 && (printed(old) || len(s.Target.Within) == 1 && s.Target.Within[0].HasText != "") {
		l.kept = 0
		if s.Target.Within[0].Ref != "" {
			l.kept = 1
		}
		l.survey, err = s.Tab.Survey(ctx, outer(s.target, l.kept), sort)
	}
	if l.survey == nil || l.survey.Cut {
		return nil, err
	}
	return l, nil
}

// lineUp returns nil if the page is no place to repair.
func (s *search) lineUp(ctx context.Context, old *look) (*lineup, error) {
	sort, value := browser.SortControls, old.marks.has(markFlags, flagValue)
	if s.Need == browser.NeedLook || s.Need == "" || s.Need == browser.NeedHover || s.Need == browser.NeedDrop || old.role == "heading" {
		sort = browser.SortTexts
	}
	// "The first result" is whatever stands there, so nothing about it says which it is.
	if value && s.byPosition() || !printed(old) && s.byPosition() {
		return nil, nil
	}
	l, err := s.survey(ctx, old, sort)
	if l == nil {
		return nil, err
	}
	keys, all := marks{}, l.survey.Elements
	var looks []*look
	var places []int
	var traits []*browser.Traits
	for i, t := range all {
		now, key := s.reader.own(t), ""
		if printed(old) && strings.Contains(s.Target.Fingerprint.Name, omitted) {
			now.name = s.readStored(t.Name)
		}
		if printed(old) {
			key = s.reader.key(now, value)
			keys[markWitnesses] = append(keys[markWitnesses], hash(key))
		}
		if !isRival(old.marks, key) && s.suits(old, now) && mayBe(old, now) {
			looks, places, traits = append(looks, now), append(places, i), append(traits, t)
		}
	}
	if l.kept > 0 || s.picksItem() {
		keys[markWitnesses] = append(keys[markWitnesses], old.marks[markWitnesses]...)
	}
	if !s.reader.samePage(old.marks, l.survey, keys) {
		return nil, nil
	}
	if err := l.survey.Place(ctx, traits); err != nil {
		return nil, err
	}
	headings, picks := s.reader.headings(l.survey), s.picksBelow(l.kept)
	for n, now := range looks {
		i := places[n]
		s.reader.place(now, namesOf(slices.Concat(all[max(0, i-besideEachWay):i], all[i+1:min(len(all), i+1+besideEachWay)])))
		if bears(now.traits, picks) && !displaced(old.marks, now.marks, headings) {
			e := compare(old, now)
			e.bonus = bonus(old, e)
			l.candidates = append(l.candidates, e)
		}
	}
	return l, nil
}

func isRival(old marks, key string) bool {
	return old.has(markRivals, key) || old.has(markWitnesses, key)
}

func (r reader) headings(survey *browser.Survey) (all [][]string) {
	for _, heading := range survey.Headings {
		m := marks{}
		m.add(markSection, r.heading(heading)...)
		all = append(all, m[markSection])
	}
	return all
}

// suits reports whether the step could be taken on an element. With no fingerprint, synonyms are not enough.
func (s *search) suits(old, now *look) bool {
	if s.Need == browser.NeedUpload && old.marks.has(markTag, "input file") != (now.traits.Type == "file") && printed(old) {
		return false
	}
	if printed(old) {
		return true
	}
	if old.role == "" && s.Need == browser.NeedSelect {
		now.role = ""
	}
	return old.name.empty() || old.name.same(now.name) && s.Need != browser.NeedLook
}

// bonus is for what a fingerprint knows of its whole page: that its name, or what vouches for it, was no other's.
func bonus(old *look, e *evidence) float64 {
	m := old.marks
	moved := m.has(markFlags, flagFramed) && !slices.Equal(m[markFrame], e.look.marks[markFrame])
	if !printed(old) || m.has(markFlags, flagTwins) || m.has(markFlags, flagAlone) && !moved {
		return aloneBonus
	}
	return 0
}

// tell chooses among the matches of an ambiguous target.
func (s *search) tell(ctx context.Context, old *look, matches *browser.Matches) (*act.Repair, error) {
	l, err := s.lineUp(ctx, old)
	if l == nil {
		return nil, err
	}
	links := slices.DeleteFunc(slices.Clone(l.survey.Elements), func(t *browser.Traits) bool { return !matches.Has(t) })
	if s.Need != browser.NeedLook && len(links) == len(matches.Handles) && !slices.ContainsFunc(links, func(t *browser.Traits) bool {
		return t.Scripted || t.Href != links[0].Href || !strings.HasPrefix(t.Href, "http") || strings.Contains(t.Href, "#")
	}) {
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
		e.marks = slices.DeleteFunc(e.marks, func(m share) bool { return m.kind == markZone || m.kind == markPath || m.kind == markWeakID })
	}
	best, lead := strict.pick(l.candidates)
	if best == nil {
		return nil, nil
	}
	return s.propose(ctx, old, l, best, lead)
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

// propose names the best candidate, unless the step would risk more on it.
func (s *search) propose(ctx context.Context, old *look, l *lineup, best *evidence, lead float64) (*act.Repair, error) {
	facts, err := l.survey.Facts(ctx, best.traits, s.Need)
	if err != nil || s.riskier(old, &facts) || best.traits.Disabled && (s.Step.Action == v1alpha1.ActionPaginate || best.traits.Direction != "") {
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

// confidence is a half at the least lead that is taken, and nears 1 as the lead grows.
func confidence(lead float64) float64 {
	return float64(int(100*lead/(lead+standard.lead))) / 100
}

var markNames = map[mark]string{
	markID: "id", markWeakID: "id", markField: "name attribute", markWeakField: "name attribute", markTestID: "test id",
	markPurpose: "autocomplete", markHint: "hint", markAddress: "address", markDirection: "direction", markClasses: "classes",
	markLabel: "label", markSection: "section", markRow: "row", markColumn: "column", markAnchor: "container", markBeside: "neighbours",
	markHolder: "container", markShape: "shape",
}

// String says what a candidate has in common with the fingerprint.
func (e *evidence) String() string {
	var same []string
	if e.same {
		same = append(same, "name")
	} else if e.alike {
		same = append(same, "meaning")
	}
	for _, m := range e.marks {
		if name := markNames[m.kind]; name != "" && m.share > 0.5 && !slices.Contains(same, name) {
			same = append(same, name)
		}
	}
	return fmt.Sprintf("the same %s", strings.Join(append(same, "page"), ", "))
}

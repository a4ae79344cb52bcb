package heal

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/runner/internal/act"
)

// listScales weigh a list, whose members say something else on each Run.
var listScales = scales{
	name: 4, alike: 3.5, floor: 3, lead: 1.5,
	marks: map[mark]weight{
		markTag: {0.5, 0}, markTestID: {4, 0}, markClasses: {2, 0}, markHolder: {1.5, 0}, markAnchor: {2, 0}, markSection: {2.5, 1},
		markColumn: {3, 1}, markBeside: {2.5, 0}, markShape: {3, 1.5}, markRegion: {0, 4},
	},
}

// list reads a list.
func (r reader) list(t *browser.Traits) *look {
	l := r.own(t)
	r.place(l, t.Constant)
	m := marks{}
	for _, kind := range []mark{markTag, markClasses, markAnchor, markSection, markColumn, markBeside, markRegion} {
		m[kind] = l.marks[kind]
	}
	if !number.MatchString(t.TestID) {
		m[markTestID] = l.marks[markTestID]
	}
	const mostPieces = 8
	for _, column := range t.Columns[:min(len(t.Columns), mostPieces)] {
		m.add(markColumn, r.meaning(column))
	}
	var shape strings.Builder
	for _, piece := range t.Pieces[:min(len(t.Pieces), mostPieces)] {
		fmt.Fprint(&shape, number.MatchString(piece), strings.ContainsAny(piece, "$€£¥"))
	}
	m.add(markShape, shape.String())
	m.add(markHolder, t.Holder[:min(len(t.Holder), 2)]...)
	m.add(markFlags, fmt.Sprint(min(len(t.Pieces), 2), " texts"))
	if t.Part {
		m.add(markFlags, flagPart)
	}
	l.marks = m
	return l
}

// listKey is what a rival list is known by.
func listKey(m marks) string {
	return fmt.Sprint(m[markTag], m[markSection], m[markAnchor], m[markHolder], m[markClasses], m[markRegion])
}

func (s *search) printList(p *browser.Portrait) *v1alpha1.Fingerprint {
	m := s.reader.list(p.Self).marks
	for _, t := range p.Far {
		if key := listKey(s.reader.list(t).marks); key != listKey(m) {
			m.add(markRivals, key)
		} else {
			m.add(markFlags, flagTwins)
		}
	}
	m.keep(markClasses, maxClasses)
	s.reader.addPage(m, p.Page)
	return &v1alpha1.Fingerprint{Role: p.Self.Role, Marks: m.String()}
}

// findList looks for the list of a target that matches nothing. A list that is empty today is the commoner cause,
// so the other one must have members of the same build.
func (s *search) findList(ctx context.Context, old *look) (*act.Repair, error) {
	if !printed(old) || old.marks.has(markFlags, flagTwins) || s.Found != nil || templated(s.Target.Locator) && s.Target.HasText == "" {
		return nil, nil
	}
	unfiltered := s.target.DeepCopy()
	unfiltered.HasText = ""
	if matches, err := s.Tab.Matches(ctx, unfiltered, browser.NeedLook); err != nil || len(matches.Handles) > 0 || matches.Hidden > 0 {
		return nil, err
	}
	l, err := s.survey(ctx, old, browser.SortLists)
	if l == nil || l.survey.Unfinished || !s.reader.samePage(old.marks, l.survey, nil) {
		return nil, err
	}
	headings := s.reader.headings(l.survey)
	for _, t := range l.survey.Elements {
		now := s.reader.list(t)
		if e := compareLists(old, now); e != nil && !isRival(old.marks, listKey(now.marks)) && !displaced(old.marks, now.marks, headings) {
			l.candidates = append(l.candidates, e)
		}
	}
	best, lead := listScales.pick(l.candidates)
	if best == nil {
		return nil, nil
	}
	target, err := l.survey.SuggestList(ctx, best.traits, s.bindings(s.picksBelow(l.kept)))
	if err != nil {
		return nil, err
	}
	if l.kept > 0 {
		target.Within = slices.Clone(s.Target.Within[:l.kept])
	}
	if s.Target.HasText != "" {
		target.HasText, target.Match = s.Target.HasText, cmp.Or(s.Target.Match, target.Match)
	}
	if !s.follows(target) {
		return nil, nil
	}
	return &act.Repair{Target: target, Candidates: len(l.survey.Elements), Confidence: confidence(lead), Evidence: best.String()}, nil
}

// compareLists returns nil for a list of another build, such as the one row that says "No results".
func compareLists(old, now *look) *evidence {
	if !slices.ContainsFunc([]string{"0 texts", "1 texts", "2 texts"}, func(flag string) bool {
		return old.marks.has(markFlags, flag) && now.marks.has(markFlags, flag)
	}) || old.marks.has(markFlags, flagPart) != now.marks.has(markFlags, flagPart) || nothingHere.MatchString(strings.Join(now.traits.Pieces, " ")) {
		return nil
	}
	if !old.name.empty() && (now.name.empty() || old.name.opposes(now.name) || !old.name.alike(now.name) && !old.name.holds(now.name)) {
		return nil
	}
	e := compare(old, now)
	for _, kind := range []mark{markHolder, markShape} {
		if len(old.marks[kind]) > 0 && len(now.marks[kind]) > 0 {
			e.marks = append(e.marks, share{kind, cmp.Or(overlap(old.marks[kind], now.marks[kind]), -1)})
		}
	}
	// Of parts, the text that stands beside the right one has the same place.
	if now.traits.Part && !e.alike && !slices.ContainsFunc(e.marks, func(m share) bool {
		return m.share > 0 && slices.Contains([]mark{markShape, markClasses, markColumn, markTestID}, m.kind)
	}) {
		return nil
	}
	return e
}

package heal

import (
	"context"
	"slices"
	"strings"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
)

// lineup is the elements that may be the lost one.
type lineup struct {
	survey     *browser.Survey
	candidates []*evidence
	// kept counts the target's outer levels that the survey stayed within.
	kept int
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
	if old.marks.has(markFlags, flagPlaced) || !printed(old) && s.byPosition() {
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
	// Each page of a list has an address and rivals of its own, and the block has just run on this one.
	if !s.pages() && !s.reader.samePage(old.marks, l.survey, keys) {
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
	s.Scored = l.scored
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
	if s.pages() && !leadsOn(old, now) {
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

package heal

import (
	"cmp"
	"maps"
	"slices"
)

// weight is what a mark adds to a score when it is the same, and takes when it is another.
type weight struct{ same, other float64 }

// scales turn evidence into a decision. docs/repair-selector.md says how they were measured.
type scales struct {
	marks map[mark]weight
	// name is for the same words, and alike for synonyms. Other names get words, by the share that they have in common.
	name, alike, words float64
	// role is the cost of another role.
	role float64
	// floor is the least score that is picked, and lead how far it must be ahead of the next.
	floor, lead float64
}

var standard = scales{
	name: 4, alike: 3.5, words: 3, role: 1, floor: 6, lead: 1.5,
	marks: map[mark]weight{
		markTag:       {0.5, 0},
		markID:        {3.5, 0.5},
		markWeakID:    {1.5, 0},
		markField:     {3.5, 1},
		markWeakField: {1.5, 0.5},
		markTestID:    {4, 1},
		markPurpose:   {2, 3},
		markHint:      {1.5, 0},
		markValue:     {1.5, 1},
		markAddress:   {0.5, 0},
		markRoute:     {0.5, 0.5},
		markLeaf:      {0.5, 0},
		markDirection: {3.5, 0},
		markClasses:   {1, 0},
		markLabel:     {4, 1},
		markSection:   {2, 1.5},
		markRow:       {2, 1},
		markColumn:    {2, 2},
		markAnchor:    {1, 0},
		markRegion:    {0.5, 2},
		markPath:      {1, 0},
		markZone:      {0.5, 1},
		markBeside:    {1.5, 0},
		markFrame:     {0.5, 0},
	},
}

// aloneBonus is for the one element of a name, where the fingerprint knows that the name was enough.
const aloneBonus = 3.5

// evidence is how a candidate compares with a fingerprint, whatever the scales.
type evidence struct {
	*look
	same, alike, otherRole bool
	words                  float64
	// marks holds the share of each mark that agrees, or -1.
	marks []share
	// bonus is what the page and the target add.
	bonus float64
}

type share struct {
	kind  mark
	share float64
}

var weighed = slices.Sorted(maps.Keys(standard.marks))

func compare(old, now *look) *evidence {
	e := &evidence{look: now, same: old.name.same(now.name), alike: old.name.alike(now.name), otherRole: old.role != now.role}
	e.words = overlap(old.name.meant, now.name.meant)
	for _, kind := range weighed {
		if len(old.marks[kind]) == 0 || len(now.marks[kind]) == 0 {
			continue
		}
		part := overlap(old.marks[kind], now.marks[kind])
		switch kind {
		case markBeside, markClasses:
			// The fingerprint keeps only the first few.
			part = float64(shared(old.marks[kind], now.marks[kind])) / float64(len(old.marks[kind]))
		case markSection, markRow:
			if part = placed(old.marks, now.marks, kind); part <= 0.5 {
				part = 0
			}
		}
		e.marks = append(e.marks, share{kind, cmp.Or(part, -1)})
	}
	return e
}

// placed compares a heading with both that an element now has, since a section may have become a card.
func placed(old, now marks, kind mark) float64 {
	return max(overlap(old[kind], now[markSection]), overlap(old[kind], now[markRow]))
}

func (s *scales) score(e *evidence) float64 {
	score := s.words * e.words
	if e.same {
		score = s.name
	} else if e.alike {
		score = s.alike
	}
	if e.otherRole {
		score -= s.role
	}
	for _, m := range e.marks {
		if w := s.marks[m.kind]; m.share > 0 {
			score += w.same * m.share
		} else {
			score -= w.other
		}
	}
	return score + e.bonus
}

// pick returns the best candidate and its lead, if it is good enough and clearly ahead.
func (s *scales) pick(candidates []*evidence) (best *evidence, lead float64) {
	var first, second float64
	for _, e := range candidates {
		if score := s.score(e); score > first {
			best, first, second = e, score, first
		} else {
			second = max(second, score)
		}
	}
	if first < s.floor || first-second < s.lead {
		return nil, 0
	}
	return best, first - second
}

// mayBe reports whether anything says that a candidate is the same element, and nothing says that it is another.
// Its place and its style alone never do: that is how a removed button is taken for its neighbour.
func mayBe(old, now *look) bool {
	m := old.marks
	agree := func(kinds ...mark) bool {
		return slices.ContainsFunc(kinds, func(kind mark) bool { return m.agree(now.marks, kind) })
	}
	styled := len(m[markOwnClasses]) > 0 && len(without(m[markOwnClasses], now.marks[markClasses])) == 0
	weak := agree(markWeakID, markWeakField, markRoute) || styled
	const nearlyAll = 0.85
	vouched := old.name.alike(now.name) || agree(markID, markField, markTestID, markPurpose, markAddress, markDirection, markLabel, markHint) ||
		weak && (old.name.holds(now.name) || old.name.empty() && (now.name.empty() || m.has(markFlags, flagValue))) ||
		agree(markWeakID) && agree(markWeakField) || overlap(old.name.meant, now.name.meant) > nearlyAll
	return vouched && !contradicts(old, now) && (old.name.empty() || now.name.empty() || slices.Equal(old.name.numbers(), now.name.numbers()))
}

// contradicts reports an element that is plainly for something else.
func contradicts(old, now *look) bool {
	return family(old.role) != family(now.role) || old.name.opposes(now.name) && !old.name.empty() ||
		old.marks.differ(now.marks, markDirection) || old.marks.differ(now.marks, markShape) ||
		old.marks.has(markTag, "input password") != now.marks.has(markTag, "input password") && len(old.marks[markTag]) > 0
}

// displaced reports a candidate that stands where one of the element's twins did, or where it could not have gone.
// headings are those of the page now.
func displaced(old, now marks, headings [][]string) bool {
	if old.has(markRegion, "dialog") && !now.has(markRegion, "dialog") {
		return true
	}
	for _, kind := range []mark{markSection, markRow} {
		if len(old[kind]) == 0 || placed(old, now, kind) == 1 {
			continue
		}
		// A heading that is still there, over other things, has not been reworded.
		stays := slices.ContainsFunc(headings, func(words []string) bool { return overlap(old[kind], words) == 1 })
		if stays && len(now[markSection])+len(now[markRow]) > 0 || old.has(markApart, string(kind)) && len(now[kind]) > 0 || turned(old[kind], now[kind]) {
			return true
		}
	}
	if old.has(markApart, string(markColumn)) && old.differ(now, markColumn) {
		return true
	}
	return old.has(markFlags, flagTwins) && !slices.ContainsFunc(telling, func(kind mark) bool {
		return old.has(markApart, string(kind)) && (old.agree(now, kind) || (kind == markSection || kind == markRow) && placed(old, now, kind) == 1)
	})
}

// turned reports hashed headings that take different sides, as "Billing" and "Shipping" do.
func turned(old, now []string) bool {
	words := contrastsByHash()
	return slices.ContainsFunc(without(old, now), func(a string) bool {
		return slices.ContainsFunc(without(now, old), func(b string) bool { return words[a] != "" && opposite(words[a], words[b]) })
	})
}

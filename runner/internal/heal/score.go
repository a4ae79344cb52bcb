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
	name: 4, alike: 3.5, words: 3, role: 1, floor: 5.6, lead: 1.5,
	marks: map[mark]weight{
		markTag:       {0.5, 0},
		markID:        {3.5, 0.5},
		markWeakID:    {1.5, 0},
		markField:     {4, 1},
		markWeakField: {1.5, 0.5},
		markTestID:    {4, 1},
		markPurpose:   {2, 3},
		markHint:      {1.5, 0},
		markValue:     {1.5, 1},
		markAddress:   {0.5, 0},
		markRoute:     {0.5, 1},
		markLeaf:      {0.5, 0},
		markDirection: {3.5, 0},
		markClasses:   {1, 0},
		markLabel:     {4, 1},
		markSection:   {2, 1.5},
		markRow:       {2, 1},
		markColumn:    {2, 2},
		markAnchor:    {1, 0.5},
		markRegion:    {0.5, 1.5},
		markPath:      {1.25, 0},
		markZone:      {0.5, 1},
		markBeside:    {1.5, 0},
		markFrame:     {0.5, 0},
	},
}

// aloneBonus is for the one element of a name, where the fingerprint knows that the name was enough.
const aloneBonus = 3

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

func (e *evidence) disregard(kinds ...mark) {
	e.marks = slices.DeleteFunc(e.marks, func(m share) bool { return slices.Contains(kinds, m.kind) })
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

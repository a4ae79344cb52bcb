package heal

import "slices"

// mayBe reports whether anything says that a candidate is the same element, and nothing says that it is another.
// Its place and its style alone never do: that is how a removed button is taken for its neighbour.
func mayBe(old, now *look) bool {
	m := old.marks
	agree := func(kinds ...mark) bool {
		return slices.ContainsFunc(kinds, func(kind mark) bool { return m.agree(now.marks, kind) })
	}
	styled := len(m[markOwnClasses]) > 0 && len(without(m[markOwnClasses], now.marks[markClasses])) == 0
	weak := agree(markWeakID) && !rebuilt(m, now.marks) || agree(markWeakField, markRoute) || styled
	const nearlyAll = 0.85
	vouched := old.name.alike(now.name) || vouches(old, now) ||
		weak && (old.name.holds(now.name) || old.name.empty() && (now.name.empty() || m.has(markFlags, flagValue))) ||
		agree(markWeakID) && agree(markWeakField) || overlap(old.name.meant, now.name.meant) > nearlyAll
	return vouched && !contradicts(old, now) && (old.name.empty() || now.name.empty() || slices.Equal(old.name.numbers(), now.name.numbers()))
}

// rebuilt reports markup that has been written anew, in which a numbered id is the same only by chance.
func rebuilt(old, now marks) bool {
	return old.differ(now, markPath) || len(without(old[markClasses], now[markClasses])) > 0
}

// vouches reports whether an element bears something of the old one's that a person chose and no rival had.
func vouches(old, now *look) bool {
	return slices.ContainsFunc([]mark{markID, markField, markTestID, markPurpose, markAddress, markDirection, markLabel, markHint}, func(kind mark) bool {
		return old.marks.agree(now.marks, kind)
	})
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
	// A header and a footer repeat a page's links. Only an element that was the one of its name can be known to have moved.
	if old.differ(now, markRegion) && !old.has(markFlags, flagAlone) && !old.agree(now, markID) && !old.agree(now, markTestID) {
		return true
	}
	if misplaced(old, now, headings) || old.has(markApart, string(markColumn)) && old.differ(now, markColumn) {
		return true
	}
	for _, kind := range []mark{markSection, markRow} {
		// A twin's heading may be reworded, if a name that a person chose says which twin it is.
		if old.has(markApart, string(kind)) && len(now[kind]) > 0 && placed(old, now, kind) < 1 && !apartBy(old, now, markField, markTestID, markID) {
			return true
		}
	}
	return old.has(markFlags, flagTwins) && !apartBy(old, now, telling...)
}

func apartBy(old, now marks, kinds ...mark) bool {
	return slices.ContainsFunc(kinds, func(kind mark) bool {
		return old.has(markApart, string(kind)) && (old.agree(now, kind) || (kind == markSection || kind == markRow) && placed(old, now, kind) == 1)
	})
}

// misplaced reports a candidate under the opposite of the element's heading, or under another while that is still there.
func misplaced(old, now marks, headings [][]string) bool {
	return slices.ContainsFunc([]mark{markSection, markRow}, func(kind mark) bool {
		if len(old[kind]) == 0 || placed(old, now, kind) == 1 {
			return false
		}
		stays := slices.ContainsFunc(headings, func(words []string) bool { return overlap(old[kind], words) == 1 })
		return stays && len(now[markSection])+len(now[markRow]) > 0 || turned(old[kind], now[markSection]) || turned(old[kind], now[markRow])
	})
}

// turned reports hashed headings that take different sides, as "Billing" and "Shipping" do.
func turned(old, now []string) bool {
	words := contrastsByHash()
	return slices.ContainsFunc(without(old, now), func(a string) bool {
		return slices.ContainsFunc(without(now, old), func(b string) bool { return words[a] != "" && opposite(words[a], words[b]) })
	})
}

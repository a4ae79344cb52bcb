package heal

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/script"
	"rote.dev/rote/runner/internal/act"
)

// What keeps a fingerprint small.
const (
	maxName       = 80
	maxClasses    = 4
	maxBeside     = 6
	maxRivals     = 20
	besideEachWay = 2
)

// omitted stands for data in a name.
const omitted = "…"

// data matches what is likely to be the user's in a name: a secret, an email address, an amount, a date or a long number.
var data = regexp.MustCompile(`\[secret [^\]]*\]|\S+@\S+|\S*(\d{3}|\d[.,:/-]\d|[$€£¥]\s?\d|\(\d+\))\S*|` +
	`\b(\d+ )?(Jan(uary)?|Feb(ruary)?|Mar(ch)?|Apr(il)?|May|June?|July?|Aug(ust)?|Sep(tember)?|Oct(ober)?|Nov(ember)?|Dec(ember)?)\b( \d\d?\b)?`)

// Print takes the fingerprint of what a target matches. It is worked out while the step goes on.
func (Selector) Print(ctx context.Context, at *act.Lost) <-chan *v1alpha1.Fingerprint {
	printed := make(chan *v1alpha1.Fingerprint, 1)
	s, err := newSearch(at)
	if err != nil {
		close(printed)
		return printed
	}
	await := at.Tab.Portray(ctx, browser.Sitter{Found: at.Found, Target: s.target, Need: at.Need, Many: at.Many, InItem: s.picksItem()})
	go func() {
		defer close(printed)
		if p, _ := await(); p != nil { // A later Run takes the fingerprint that this one could not.
			printed <- s.print(p)
		}
	}()
	return printed
}

func (s *search) print(p *browser.Portrait) *v1alpha1.Fingerprint {
	if s.Many {
		return s.printList(p)
	}
	facts := p.Facts
	if s.Found != nil {
		facts = s.Found.Facts
	}
	value := s.textIsData(p)
	m := s.reader.portrait(p, value)
	if value && captioned(p.Self) {
		m.add(markFlags, flagCaptioned)
	}
	if s.placed(p.Self) {
		m.add(markFlags, flagPlaced)
	}
	if s.picksItem() || s.placed(p.Self) {
		// These are another row's on the next Run, unless the address follows the input that picks the row.
		others := []mark{markRow, markZone, markRoute, markWeakID, markWeakField, markValue}
		if !slices.ContainsFunc(s.picks, func(pick browser.Binding) bool { return strings.Contains(s.reader.clean(p.Self.Href), pick.Template) }) {
			others = append(others, markAddress, markLeaf)
		}
		for _, kind := range others {
			delete(m, kind)
		}
		if number.MatchString(p.Self.TestID) {
			delete(m, markTestID)
		}
	}
	s.reader.addPage(m, p.Page)
	fingerprint := &v1alpha1.Fingerprint{Role: facts.Role, Marks: m.String()}
	if !value {
		fingerprint.Name = s.storedName(facts.Name)
	}
	if s.risk(&facts) == v1alpha1.RiskApproval {
		fingerprint.Risk = string(v1alpha1.RiskApproval)
	}
	return fingerprint
}

// textIsData reports an element that says something else for each user or Run: one that is read, or is "the first result".
func (s *search) textIsData(p *browser.Portrait) bool {
	if s.worded() != "" && s.target.Match == "" || family(p.Self.Role) == "field" {
		return false
	}
	if s.Need == browser.NeedLook || s.Need == "" {
		return true
	}
	return s.worded() == "" && (s.placed(p.Self) || s.picksItem() && !p.Repeats && !templated(s.Target.Locator))
}

// placed reports a target that picks an item of a list by its place.
func (s *search) placed(t *browser.Traits) bool {
	listed := !t.Furniture && slices.ContainsFunc(t.Path, func(tag string) bool { return tag == "tr" || tag == "li" || tag == "article" })
	if s.picksItem() || s.pages() || family(t.Role) == "field" && !listed {
		return false
	}
	if s.byPosition() {
		return listed || len(t.Item) > 0 || s.worded() == ""
	}
	carded := len(t.Item) > 0 && t.Role == "link" && !cssID.MatchString(s.target.CSS)
	return s.loose() && (listed || carded) && !captioned(t) && family(t.Role) == "other"
}

// captioned reports a value whose label is the same for every user.
func captioned(t *browser.Traits) bool {
	words := read(t.Label).meant
	return t.Captioned || labelled.MatchString(t.Name) || len(words) == 1 && isKnown(words[0]) && !data.MatchString(t.Label)
}

// storedName gives a name with inputs as their templates, and without what looks like data unless the target says it.
func (s *search) storedName(name string) string {
	said := strings.ToLower(s.worded())
	name = s.Tab.Redact(s.template(name, false))
	name = outsideTemplates(name, func(text string) string {
		return data.ReplaceAllStringFunc(text, func(found string) string {
			if strings.Contains(said, strings.ToLower(found)) {
				return found
			}
			return omitted
		})
	})
	if len(name) > maxName {
		return ""
	}
	return name
}

// risk is that of the step on an element, whatever the step states.
func (s *search) risk(facts *script.Element) v1alpha1.Risk {
	action := s.Step.Action
	if s.pages() {
		action = v1alpha1.ActionClick
	}
	var values []string
	if action == v1alpha1.ActionPress && s.Step.Value != nil {
		values = []string{*s.Step.Value}
	}
	return script.Assess(&v1alpha1.Step{Action: action}, facts, values...).Risk
}

// telling are the marks that can tell twins apart, those that say what an element is for first.
var telling = []mark{markRow, markSection, markColumn, markField, markTestID, markID, markAddress, markValue, markRegion, markAnchor, markClasses}

// portrait gives the marks of an element among its rivals.
func (r reader) portrait(p *browser.Portrait, value bool) marks {
	self := r.own(p.Self)
	before := slices.Clone(p.Before)
	slices.Reverse(before)
	var near []*browser.Traits
	for i := range max(len(before), len(p.After)) {
		near = append(append(near, before[min(i, len(before)):min(i+1, len(before))]...), p.After[min(i, len(p.After)):min(i+1, len(p.After))]...)
	}
	var beside []string
	if !value {
		beside = namesOf(slices.Concat(before[:min(len(before), besideEachWay)], p.After[:min(len(p.After), besideEachWay)]))
	}
	r.place(self, beside)
	m, key := self.marks, r.key(self, value)
	m[markOwnClasses] = slices.Clone(m[markClasses])
	apart, twins := slices.Clone(telling), false
	for _, t := range slices.Concat(p.Far, near) {
		rival := r.own(t)
		rival.marks[markFrame] = m[markFrame]
		m[markOwnClasses] = without(m[markOwnClasses], rival.marks[markClasses])
		switch other := r.key(rival, value); {
		case t.Direction == "next" && sameLink(t, p.Self):
			continue
		case other == key && key != "":
			r.place(rival, nil)
			twins = true
			apart = slices.DeleteFunc(apart, func(kind mark) bool { return len(m[kind]) == 0 || m.agree(rival.marks, kind) })
			continue
		case len(m[markRivals])+len(m[markWitnesses]) >= maxRivals:
		case t.Furniture && !p.Self.Furniture || value:
			m.add(markRivals, other)
		default:
			m.add(markWitnesses, other)
		}
		if len(self.name.numbers()) > 0 && number.ReplaceAllString(self.name.plain, "") == number.ReplaceAllString(rival.name.plain, "") {
			m.add(markFlags, flagSeries)
		}
		// What a rival bears too says nothing of which is which.
		for _, kind := range []mark{markID, markField, markTestID, markPurpose, markAddress, markRoute, markHint, markWeakField} {
			if m.agree(rival.marks, kind) {
				delete(m, kind)
			}
		}
	}
	switch {
	case twins:
		m.add(markFlags, flagTwins)
		for _, kind := range apart {
			m.add(markApart, string(kind))
		}
	case p.Whole:
		m.add(markFlags, flagAlone)
	}
	trim(m, value, self.name)
	return m
}

// trim leaves what a fingerprint keeps of an element's marks.
func trim(m marks, value bool, name wording) {
	if value {
		m.add(markFlags, flagValue)
	} else {
		delete(m, markShape)
	}
	if !value && !name.empty() {
		delete(m, markLabel)
	}
	m.keep(markClasses, maxClasses)
	m.keep(markOwnClasses, 2)
	m.keep(markBeside, maxBeside)
}

func namesOf(elements []*browser.Traits) []string {
	names := make([]string, len(elements))
	for i, e := range elements {
		names[i] = e.Name
	}
	return names
}

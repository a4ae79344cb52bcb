package heal

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rote.dev/rote/internal/browser"
)

var (
	pairsFile = flag.String("pairs", "", "the file of labelled elements for BenchmarkRelocation")
	explain   = flag.Bool("explain", false, "lists each element that is not found")
)

// scraped is an element of the data set.
type scraped struct {
	Tag, Class, Name, ID, Href, Alt, XPath, IDXPath string
	Text                                            string `json:"visible_text"`
	Neighbours                                      string `json:"neighbor_text"`
	Button                                          bool   `json:"is_button"`
	Y                                               float64
}

type scrapedSite struct {
	Site       string
	Candidates []*scraped
	Cases      []struct {
		Target *scraped
		Oracle int
	}
}

var (
	xpathStep = regexp.MustCompile(`/(\w+)`)
	xpathID   = regexp.MustCompile(`^//\*\[@id='([^'\d]+)'\]/`)
)

func (e *scraped) control() bool {
	return slices.Contains([]string{"A", "BUTTON", "INPUT", "SELECT"}, e.Tag)
}

func (e *scraped) inside(other *scraped) bool { return strings.HasPrefix(e.XPath, other.XPath+"/") }

func (e *scraped) childOf(other *scraped) bool {
	return e.inside(other) && !strings.Contains(e.XPath[len(other.XPath)+1:], "/")
}

// look reads the element as the product reads a live one, as far as the data goes.
func (e *scraped) look() *look {
	role := map[string]string{"A": "link", "BUTTON": "button", "INPUT": "textbox", "SELECT": "combobox", "H1": "heading", "H2": "heading", "H3": "heading"}[e.Tag]
	if e.Tag == "INPUT" && e.Button {
		role = "button"
	}
	t := &browser.Traits{Role: role, Tag: e.Tag, Name: e.Text, ID: e.ID, Field: e.Name, Href: e.Href, Hint: e.Alt, Classes: strings.Fields(e.Class)}
	for _, step := range slices.Backward(xpathStep.FindAllStringSubmatch(e.XPath, -1)) {
		t.Path = append(t.Path, step[1])
	}
	t.Path, t.Top = t.Path[1:max(1, len(t.Path)-2)], int(e.Y)
	if id := xpathID.FindStringSubmatch(e.IDXPath); id != nil {
		t.Anchor = id[1]
	}
	r := reader{clean: func(text string) string { return text }}
	l := r.own(t)
	r.place(l, []string{e.Neighbours})
	return l
}

// offered returns what a survey would list: controls, and for a target that is none also the innermost texts.
func offered(all []*scraped) (controls, texts []*scraped) {
	for _, e := range all {
		switch {
		case e.control():
			controls, texts = append(controls, e), append(texts, e)
		case !slices.ContainsFunc(all, func(other *scraped) bool {
			return other.control() && e.inside(other) || other.inside(e) && other.Text != ""
		}):
			texts = append(texts, e)
		}
	}
	return controls, texts
}

// trial is one labelled element, with the candidates that may be it.
type trial struct {
	site, title      string
	present, removed []*evidence
	right            map[*evidence]bool
}

func trialsOf(site scrapedSite) (trials []*trial) {
	controls, texts := offered(site.Candidates)
	looks := map[*scraped]*look{}
	for _, e := range texts {
		looks[e] = e.look()
	}
	for _, c := range site.Cases {
		old, oracle, candidates := c.Target.look(), site.Candidates[c.Oracle], texts
		trim(old.marks, false, old.name)
		if c.Target.control() {
			candidates = controls
		}
		one := &trial{site: site.Site, title: fmt.Sprintf("%s %s %q", site.Site, c.Target.Tag, c.Target.Text), right: map[*evidence]bool{}}
		for _, e := range candidates {
			if !mayBe(old, looks[e]) || displaced(old.marks, looks[e].marks, nil) {
				continue
			}
			candidate := compare(old, looks[e])
			one.present, one.right[candidate] = append(one.present, candidate), e == oracle || e.childOf(oracle) || oracle.childOf(e)
			if e != oracle && !e.inside(oracle) && !oracle.childOf(e) {
				one.removed = append(one.removed, candidate)
			}
		}
		trials = append(trials, one)
	}
	return trials
}

type tally struct{ right, wrong, removed int }

func (s *scales) tally(trials []*trial) (t tally) {
	for _, one := range trials {
		if best, _ := s.pick(one.present); one.right[best] {
			t.right++
		} else if best != nil {
			t.wrong++
		}
		if best, _ := s.pick(one.removed); best != nil {
			t.removed++
		}
	}
	return t
}

// fit moves each number of the scales in turn, from ones that know nothing of the data, to where it does best.
// A wrong pick costs five right ones and a pick of a removed element three. A move must gain more than one case.
func fit(trials []*trial) *scales {
	s := &scales{name: 4, alike: 3.5, words: 3, role: 1, floor: 6, lead: 1, marks: map[mark]weight{}}
	for kind := range standard.marks {
		s.marks[kind] = weight{1, 0.5}
	}
	worth := func() int { t := s.tally(trials); return t.right - 5*t.wrong - 3*t.removed }
	tune := func(value *float64, set func()) {
		best, bestWorth := *value, worth()
		for _, step := range []float64{0.25, -0.25, 0.5, -0.5, 1, -1} {
			*value = max(0, best+step)
			if set(); worth() > bestWorth+1 {
				best, bestWorth = *value, worth()
			}
		}
		*value = best
		set()
	}
	for range 4 {
		for _, value := range []*float64{&s.floor, &s.lead, &s.role} {
			tune(value, func() {})
		}
		for _, kind := range slices.Sorted(maps.Keys(s.marks)) {
			w := s.marks[kind]
			tune(&w.same, func() { s.marks[kind] = w })
			tune(&w.other, func() { s.marks[kind] = w })
		}
	}
	return s
}

// BenchmarkRelocation measures the scorer on labelled elements of real sites. See docs/repair-selector.md.
func BenchmarkRelocation(b *testing.B) {
	var sites []scrapedSite
	raw, err := os.ReadFile(*pairsFile)
	if err == nil {
		err = json.Unmarshal(raw, &sites)
	}
	if err != nil {
		b.Fatalf("give the data set's file with -pairs: %v", err)
	}
	var trials []*trial
	for _, site := range sites {
		trials = append(trials, trialsOf(site)...)
	}
	var held tally
	for _, site := range sites {
		own := slices.DeleteFunc(slices.Clone(trials), func(one *trial) bool { return one.site != site.Site })
		t := fit(slices.DeleteFunc(slices.Clone(trials), func(one *trial) bool { return one.site == site.Site })).tally(own)
		held = tally{held.right + t.right, held.wrong + t.wrong, held.removed + t.removed}
	}
	fmt.Printf("%d cases\nthe product's scales:    %+v\neach site held out:      %+v\n", len(trials), standard.tally(trials), held)
	if *explain {
		fitted := fit(trials)
		fmt.Printf("fitted to all sites:     %+v\n", fitted.tally(trials))
		fmt.Printf("floor %v, lead %v, role %v", fitted.floor, fitted.lead, fitted.role)
		for _, kind := range weighed {
			fmt.Printf(", %c %v", kind, fitted.marks[kind])
		}
		fmt.Println()
		for _, one := range trials {
			one.explain()
		}
	}
}

func (one *trial) explain() {
	t := standard.tally([]*trial{one})
	if t == (tally{right: 1}) {
		return
	}
	fmt.Printf("%s: %+v\n", one.title, t)
	for _, e := range one.present[:min(len(one.present), 5)] {
		fmt.Printf("  %5v %.1f %.20q", one.right[e], standard.score(e), e.traits.Name)
		for _, m := range e.marks {
			fmt.Printf(" %c%.1g", m.kind, m.share)
		}
		fmt.Println()
	}
}

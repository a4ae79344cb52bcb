package trace

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Comparison is two attempts, aligned by step.
type Comparison struct {
	Rows []Row `json:"rows"`
	// First is the index of the first row in which they diverge, or -1.
	First int `json:"first"`
}

// Row is one step. A side that did not come to it is nil.
type Row struct {
	A           *Window      `json:"a"`
	B           *Window      `json:"b"`
	Differences []Difference `json:"differences"`
}

// Difference is one way in which a step went otherwise. It Diverges unless other inputs or a slower site would explain it.
type Difference struct {
	What     string `json:"what"`
	A        string `json:"a"`
	B        string `json:"b"`
	Diverges bool   `json:"diverges"`
}

// Diverges reports whether any difference does.
func (r Row) Diverges() bool {
	return slices.ContainsFunc(r.Differences, func(d Difference) bool { return d.Diverges })
}

// Compare aligns two traces.
func Compare(a, b *Trace) Comparison {
	rows := align(a.Steps, b.Steps)
	for i := range rows {
		rows[i].Differences = differences(a, b, rows[i])
	}
	return Comparison{Rows: rows, First: slices.IndexFunc(rows, Row.Diverges)}
}

// align pairs steps by their keys. Where the two differ, it passes over the fewer steps that bring them together again.
func align(a, b []Window) []Row {
	key := func(w *Window) string { return w.Key }
	inA, inB := placesOf(a, key), placesOf(b, key)
	// An exploration, or another Script, has other keys for the same steps.
	if !slices.ContainsFunc(a, func(w Window) bool { return len(inB[w.Key]) > 0 }) {
		key = func(w *Window) string { return w.Action }
		inA, inB = placesOf(a, key), placesOf(b, key)
	}
	far := len(a) + len(b)
	ahead := func(places []int, from int) int {
		if at, _ := slices.BinarySearch(places, from); at < len(places) {
			return places[at] - from
		}
		return far
	}
	rows := []Row{}
	for i, j := 0, 0; i < len(a) || j < len(b); {
		switch {
		case i < len(a) && j < len(b) && key(&a[i]) == key(&b[j]):
			rows, i, j = append(rows, Row{A: &a[i], B: &b[j]}), i+1, j+1
		case j == len(b) || i < len(a) && ahead(inA[key(&b[j])], i) <= ahead(inB[key(&a[i])], j):
			rows, i = append(rows, Row{A: &a[i]}), i+1
		default:
			rows, j = append(rows, Row{B: &b[j]}), j+1
		}
	}
	return rows
}

func placesOf(steps []Window, key func(*Window) string) map[string][]int {
	places := map[string][]int{}
	for i := range steps {
		places[key(&steps[i])] = append(places[key(&steps[i])], i)
	}
	return places
}

// aspect is what one step shows in one respect. Two that differ in shape diverge.
type aspect struct{ what, shown, shape string }

func differences(a, b *Trace, row Row) []Difference {
	const taken, notTaken = "taken", "not reached"
	switch {
	case row.A == nil:
		return []Difference{{"step", notTaken, taken, true}}
	case row.B == nil:
		return []Difference{{"step", taken, notTaken, true}}
	}
	found, theirs := []Difference{}, b.aspects(row.B)
	for i, ours := range a.aspects(row.A) {
		if ours.shown != theirs[i].shown {
			found = append(found, Difference{ours.what, ours.shown, theirs[i].shown, ours.shape != theirs[i].shape})
		}
	}
	one, other := row.A.Duration(), row.B.Duration()
	if quick, slow := min(one, other), max(one, other); slow > 2*quick+500*time.Millisecond {
		found = append(found, Difference{"time", one.String(), other.String(), false})
	}
	return found
}

// Duration is how long the step took, to the millisecond.
func (w *Window) Duration() time.Duration {
	return time.Duration((w.To - w.From) * float64(time.Millisecond)).Round(time.Millisecond)
}

func (t *Trace) aspects(w *Window) []aspect {
	proposal, decision, result := cmp.Or(w.Proposal, &Proposal{}), cmp.Or(w.Decision, &Decision{}), cmp.Or(w.Result, &Result{})
	exact := func(what, text string) aspect { return aspect{what, text, text} }
	element := aspect{what: "element"}
	if e := proposal.Element; e != nil {
		// With another target, as an input makes it, another name is to be expected.
		element.shown, element.shape = e.String(), cmp.Or(e.Role, e.Tag)
	}
	return []aspect{
		exact("result", strings.TrimSpace(fmt.Sprint(w.Class, " ", cmp.Or(result.Outcome, string(result.Reason))))),
		{what: "error", shown: result.Error},
		element,
		exact("repair", string(proposal.Rung)),
		exact("risk", string(decision.Risk)),
		{what: "values", shown: strings.Join(proposal.Values, ", ")},
		{"address", result.URL, route(result.URL)},
		t.refusals(w),
	}
}

// String names an element as messages do.
func (e *Element) String() string {
	if e.Name == "" {
		return cmp.Or(e.Role, e.Tag)
	}
	return fmt.Sprintf("%s %q", cmp.Or(e.Role, e.Tag), e.Name)
}

// refusals are the pages and calls that the site answered with an error during a step.
func (t *Trace) refusals(w *Window) aspect {
	var shown, shapes []string
	for _, i := range w.Events {
		if t.Events[i].Kind != KindNetwork {
			continue
		}
		if n := DataOf[Network](t.Events[i]); n != nil && n.Status >= 400 && slices.Contains([]string{"document", "xhr", "fetch"}, strings.ToLower(n.Type)) {
			shown, shapes = append(shown, fmt.Sprint(n.Status, " ", n.URL)), append(shapes, fmt.Sprint(n.Status, route(n.URL)))
		}
	}
	slices.Sort(shown)
	slices.Sort(shapes)
	return aspect{"failed requests", strings.Join(slices.Compact(shown), ", "), strings.Join(slices.Compact(shapes), " ")}
}

var numbered = regexp.MustCompile(`[^/]*\d[^/]*`)

// route is an address without what is likely to be data: the query, and each part of the path with a digit in it.
func route(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return address
	}
	return u.Hostname() + numbered.ReplaceAllString(u.Path, "*")
}

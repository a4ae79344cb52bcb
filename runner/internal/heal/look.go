package heal

import (
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"rote.dev/rote/internal/browser"
)

// look is an element in the form in which elements are compared: as a fingerprint has it, or as a page does.
type look struct {
	role  string
	name  wording
	marks marks
	// traits is nil for a fingerprint.
	traits *browser.Traits
}

// reader makes looks of one page's elements.
type reader struct {
	// clean takes inputs and secrets out of a text before it is hashed.
	clean func(string) string
	// page is the tab's address.
	page string
}

var (
	// generated matches an id that is a counter, a hash or a framework's, and vague one that any button could have.
	generated = regexp.MustCompile(`\d|^.{0,2}$|^(css|sc|jss|radix|mui|react|ember|ng)[-_]|:`)
	vague     = regexp.MustCompile(`(?i)^((btn|button|link|submit|action|primary|secondary|main|cta|input|field|text|item|value|first|second|left|right|one|two)[-_]?)+$`)
	tracking  = regexp.MustCompile(`^(utm_.*|ref_?|_.*|fbclid|gclid|sid|jsessionid|token|csrf.*|t|ts)$`)
	// labelled matches a value that comes with its label, as in "Total: 41.50".
	labelled = regexp.MustCompile(`^([^\d:]{2,40}):\s*\S`)
)

// own reads what an element itself says and bears.
func (r reader) own(t *browser.Traits) *look {
	l := &look{role: t.Role, name: read(t.Name), marks: marks{}, traits: t}
	m := l.marks
	if t.Editable && t.Role == "" {
		l.role = "textbox"
	}
	m.add(markTag, t.Tag+" "+t.Type)
	if id := r.clean(t.ID); generated.MatchString(id) || vague.MatchString(id) {
		m.add(markWeakID, id)
	} else {
		m.add(markID, identifier(id))
	}
	if field := r.clean(t.Field); number.MatchString(field) || vague.MatchString(field) || t.Type == "radio" {
		m.add(markWeakField, field)
	} else {
		m.add(markField, identifier(field))
	}
	m.add(markTestID, r.clean(t.TestID))
	m.add(markPurpose, t.Purpose)
	m.add(markValue, r.clean(t.Value))
	m.add(markDirection, t.Direction)
	m.add(markHint, r.meaning(t.Hint))
	for _, class := range t.Classes {
		m.add(markClasses, r.clean(class))
	}
	label, inline := t.Label, labelled.FindStringSubmatch(t.Name)
	if inline != nil {
		label = inline[1]
	}
	if !number.MatchString(label) {
		m.add(markLabel, r.meaning(label))
	}
	m.add(markShape, fmt.Sprint(number.MatchString(t.Name), inline != nil))
	m.add(markFrame, strings.Repeat("in ", t.Depth))
	// The address of a pager's link is another on each page, and on the last it is that of "Previous".
	if t.Direction == "" {
		r.address(m, t.Href)
	}
	return l
}

// identifier makes one of firstName, first_name and first-name.
func identifier(id string) string { return strings.Join(wordsOf(id), "") }

func (r reader) meaning(text string) string { return strings.Join(read(r.clean(text)).meant, " ") }

func (r reader) address(m marks, href string) {
	u, err := url.Parse(href)
	if page, _, _ := strings.Cut(r.page, "#"); err != nil || !strings.HasPrefix(u.Scheme, "http") || strings.HasSuffix(href, "#") || href == page {
		return
	}
	query := u.Query()
	for key := range query {
		if tracking.MatchString(key) {
			query.Del(key)
		}
	}
	host := strings.TrimPrefix(u.Hostname(), "www.")
	if page, err := url.Parse(r.page); err == nil && page.Hostname() == u.Hostname() {
		host = "" // A site's own links are the same under any of its names.
	}
	route := host + strings.ToLower(r.clean(strings.TrimSuffix(u.Path, "/")))
	search, _ := url.QueryUnescape(query.Encode())
	m.add(markAddress, route+"?"+r.clean(search+"#"+u.Fragment))
	m.add(markRoute, route+"/")
	m.add(markLeaf, strings.TrimSuffix(path.Base(route), path.Ext(route)))
}

// topZone is how far down the top of a page reaches, in pixels.
const topZone = 200

// place adds where an element stands, which its traits must have by now.
func (r reader) place(l *look, beside []string) {
	m, t := l.marks, l.traits
	m.add(markSection, r.heading(t.Section)...)
	m.add(markRow, r.heading(t.Row)...)
	m.add(markColumn, r.meaning(t.Column))
	m.add(markAnchor, r.clean(t.Anchor))
	m.add(markRegion, regionOf(t))
	m.add(markZone, fmt.Sprint(t.Top < topZone))
	for _, depth := range []int{1, 3, 6} {
		m.add(markPath, strings.Join(t.Path[:min(depth, len(t.Path))], " ")+fmt.Sprint(depth))
	}
	for _, name := range beside {
		words := read(r.clean(name)).meant
		m.add(markBeside, without(slices.DeleteFunc(words, number.MatchString), l.name.meant)...)
	}
}

// heading returns the first words of a heading.
func (r reader) heading(text string) []string {
	const mostWords = 4
	words := read(r.clean(text)).meant
	return words[:min(len(words), mostWords)]
}

// regionOf names the part of the page that an element is in.
func regionOf(t *browser.Traits) string {
	anchor := strings.ToLower(t.Anchor)
	for _, region := range []string{"dialog", "footer", "aside", "header", "nav"} {
		if slices.Contains(t.Path, region) || region != "dialog" && strings.Contains(anchor, region) {
			return strings.Replace(region, "header", "nav", 1)
		}
	}
	return "main"
}

// family groups the roles that a redesign swaps for one another.
func family(role string) string {
	switch role {
	case "textbox", "searchbox", "spinbutton", "combobox", "listbox", "slider":
		return "field"
	case "checkbox", "switch", "menuitemcheckbox":
		return "toggle"
	case "radio", "menuitemradio":
		return "radio"
	}
	return "other"
}

// key is what a rival is known by: its role and name, or if its text is data, its label.
func (r reader) key(l *look, value bool) string {
	if value {
		return append(slices.Concat(l.marks[markLabel], l.marks[markID], l.marks[markTestID]), "")[0]
	}
	name := read(r.clean(l.traits.Name)).plain
	if name == "" {
		return family(l.role) + strings.Join(slices.Concat(l.marks[markLabel], l.marks[markID], l.marks[markField], l.marks[markClasses]), "")
	}
	return family(l.role) + " " + name
}

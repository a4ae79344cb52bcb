package heal

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"rote.dev/rote/api/v1alpha1"
)

// part is a control or a value of a generated page.
type part struct {
	kind, name string
	// others are what a redesign may call it, and decoys are other things that look like it.
	others, decoys []string
	// attribute is a chosen name, if the page gives it one.
	attribute string
	id        int
	right     bool
}

type group struct {
	heading string
	parts   []*part
}

// sheet is a generated page.
type sheet struct {
	title  string
	groups []*group
	// rows says that the groups are the rows of a list, of which an input picks one.
	rows bool
	// style is what a restyling changes.
	style struct {
		prefix, class        string
		layout, wraps, label int
		swapped, menu        bool
	}
}

// parts reads lines of "kind name / other names / decoys".
func parts(lines ...string) (all []*part) {
	for _, line := range lines {
		kind, rest, _ := strings.Cut(line, " ")
		fields := append(strings.Split(rest, " / "), "", "")
		all = append(all, &part{kind: kind, name: fields[0], others: strings.Split(fields[1], ", "), decoys: strings.Split(fields[2], ", ")})
	}
	return all
}

func address() []*part {
	return parts("field Street / Street address, Street * / Street 2, Old street", "field City / Town or city, City * / Country, City of birth",
		"field Postcode / ZIP code, Postal code / Promo code, Postbox", "button Edit / Change, Modify / Delete, Edit all")
}

var kinds = []func() *sheet{
	func() *sheet {
		return &sheet{title: "Sign in", groups: []*group{{"", parts(
			"field Username / User ID, Email or user name / Company ID, Forgot username", "password Password / Your password, Passphrase / New password, Confirm password",
			"check Remember me / Keep me signed in, Remember me * / Do not remember me, Email me", "button Log in / Sign in, Login / Sign up, Log out",
			"link Forgot password? / Forgot your password?, Trouble signing in / Forgot username?, Change password")}}}
	},
	func() *sheet {
		return &sheet{title: "Checkout", groups: []*group{{"Billing address", address()}, {"Shipping address", address()},
			{"Finish", parts("button Continue / Next, Proceed / Back, Continue shopping", "button Pay 20 / Pay 20 now, PAY 20 / Pay 200, Pay later")}}}
	},
	func() *sheet {
		return &sheet{title: "Reports", groups: []*group{{"", parts(
			"button Export report / Export the report, Export this report / Export settings, Import report", "button Download PDF / Download the PDF, Get PDF / Download CSV, Upload PDF",
			"button Save / Save changes, Store / Save as draft, Don't save", "button Delete / Remove, Erase / Delete all, Undelete", "button Reset / Clear, Start over / Apply, Reset password",
			"select Period / Time period, Period * / Currency, Period 2")}}}
	},
	func() *sheet {
		return &sheet{title: "Settings", groups: []*group{
			{"Notifications", parts("check Weekly digest / Weekly summary, Weekly digest * / Daily digest, No weekly digest", "button Subscribe / Subscribe now, SUBSCRIBE / Unsubscribe, Subscribe all", "button Save / Save changes, Store / Cancel, Save and publish")},
			{"Profile", parts("field First name / Given name, First name * / Middle name, Nickname", "field Last name / Surname, Family name / Company name, Maiden name",
				"field Phone / Telephone, Phone number / Fax, Work phone 2", "button Save / Save changes, Store / Cancel, Save for later")},
			{"Security", parts("button Enable sharing / Turn on sharing, Enable sharing now / Disable sharing, Enable backups", "link Help / Support, Get help / Careers, Help us improve")}}}
	},
	func() *sheet {
		s := &sheet{title: "Invoices", rows: true}
		for _, month := range []string{"January", "February", "March", "April", "May"} {
			s.groups = append(s.groups, &group{month, parts("link View / Open, View details / Preview, View all", "button Download / Download now, DOWNLOAD / Upload, Download all", "button Delete / Remove, Erase / Archive, Delete all")})
		}
		return s
	},
	func() *sheet {
		return &sheet{title: "Your order", groups: []*group{{"Summary", parts("value Subtotal / Subtotal:, SUBTOTAL / Discount, Subtotal last month", "value Tax / Tax:, Sales tax / Fee, Tax last year",
			"value Total / Total:, Order total / Total saved, Previous total", "value Balance / Your balance, Balance: / Old balance, Credit limit")}}}
	},
	func() *sheet {
		return &sheet{title: "Catalogue", groups: []*group{{"", parts("field Search / Find, Search products / Search history, Email", "select Sort by / Order by, Sort by: / Filter by, Group by")},
			{"Departments", parts("link Books / Books and magazines, BOOKS / Notebooks, Used books", "link Plan 1 / Plan 1 ›, PLAN 1 / Plan 11, Plan 3", "link Plan 2 / Plan 2 ›, PLAN 2 / Plan 12, Plan 4",
				"link Cart / Basket, Shopping bag / Empty cart, Gift cards")}}}
	},
}

type mutator struct{ *rand.Rand }

func (m mutator) one(of []string) string { return of[m.IntN(len(of))] }

// original makes a page, marks one of its parts, and returns a step for that part.
func (m mutator) original(kind int) (s *sheet, action v1alpha1.Action, target v1alpha1.Target, key string) {
	s = kinds[kind%len(kinds)]()
	m.restyle(s)
	named := m.IntN(3) > 0
	for _, g := range s.groups {
		for _, p := range g.parts {
			if named {
				p.attribute = strings.Join(wordsOf(g.heading+" "+p.name), "-")
			}
		}
	}
	g := s.groups[m.IntN(len(s.groups))]
	p := g.parts[m.IntN(len(g.parts))]
	p.right, target.CSS = true, fmt.Sprintf("#%s%d", s.style.prefix, p.id)
	switch twins := kind%len(kinds) == 1 || p.name == "Save"; {
	case s.rows:
		s.style.layout, s.style.swapped = 0, false
		target = v1alpha1.Target{Locator: v1alpha1.Locator{Role: p.kind, Name: p.name}, Within: []v1alpha1.Locator{{Role: "row", HasText: "{{ key }}"}}}
	case twins || p.kind == "value" || m.IntN(2) == 0:
	case p.kind == "button" || p.kind == "link":
		target.Locator = v1alpha1.Locator{Text: p.name}
	default:
		target.Locator = v1alpha1.Locator{Label: p.name}
	}
	actions := map[string]v1alpha1.Action{"button": v1alpha1.ActionClick, "link": v1alpha1.ActionClick, "field": v1alpha1.ActionFill, "password": v1alpha1.ActionFill,
		"check": v1alpha1.ActionCheck, "select": v1alpha1.ActionSelect, "value": v1alpha1.ActionExtract}
	if key = "unused"; s.rows {
		key = g.heading
	}
	return s, actions[p.kind], target, key
}

func (s *sheet) each(do func(*group, *part)) {
	for _, g := range s.groups {
		for _, p := range slices.Clone(g.parts) {
			do(g, p)
		}
	}
}

func (s *sheet) clone() *sheet {
	c := *s
	c.groups = nil
	for _, g := range s.groups {
		copied := &group{heading: g.heading}
		for _, p := range g.parts {
			copied.parts = append(copied.parts, new(*p))
		}
		c.groups = append(c.groups, copied)
	}
	return &c
}

// restyle changes the markup, and numbers the ids afresh.
func (m mutator) restyle(s *sheet) {
	s.style.prefix, s.style.class = m.one([]string{"c", "el-", "x", "w_", "r", "id"}), m.one([]string{"btn", "ui-control", "css-1x9a", "sc-77b"})
	s.style.layout, s.style.label, s.style.swapped, s.style.menu = m.IntN(3), m.IntN(3), m.IntN(4) == 0, m.IntN(2) == 0
	s.renumber()
}

func (s *sheet) renumber() {
	id := 0
	s.each(func(_ *group, p *part) { id++; p.id = id })
}

// mutate applies some of the six changes, and reports whether the marked part is still there.
func (m mutator) mutate(s *sheet) (changes []string, survives bool) {
	happens := func(name string, oneIn int) bool {
		if m.IntN(oneIn) != 0 {
			return false
		}
		changes = append(changes, name)
		return true
	}
	if seed := m.Uint64(); happens("rename", 2) {
		s.each(func(_ *group, p *part) {
			// A site renames a control in every row alike.
			if r := (mutator{rand.New(rand.NewPCG(seed, uint64(len(p.name))))}); p.right || s.rows || r.IntN(3) == 0 {
				p.name = r.one(p.others)
			}
		})
	}
	if happens("decoys", 2) {
		s.each(func(g *group, p *part) {
			if p.right || m.IntN(6) == 0 {
				decoy := &part{kind: p.kind, name: m.one(p.decoys), id: 100 + m.IntN(1000)}
				g.parts = slices.Insert(g.parts, slices.Index(g.parts, p), decoy)
			}
		})
	}
	if survives = !happens("remove", 4); !survives {
		s.each(func(g *group, _ *part) { g.parts = slices.DeleteFunc(g.parts, func(p *part) bool { return p.right }) })
	}
	if happens("reorder", 2) {
		m.Shuffle(len(s.groups), func(i, j int) { s.groups[i], s.groups[j] = s.groups[j], s.groups[i] })
		for _, g := range s.groups {
			m.Shuffle(len(g.parts), func(i, j int) { g.parts[i], g.parts[j] = g.parts[j], g.parts[i] })
		}
	}
	if happens("wrap", 2) {
		s.style.wraps = 1 + m.IntN(3)
	}
	if happens("restyle", 1) {
		m.restyle(s)
	}
	return changes, survives
}

func (s *sheet) html() string {
	var b strings.Builder
	if s.style.menu {
		b.WriteString(`<header><nav><a href="/">Home</a> <a href="/account">Account</a> <a href="/news">News</a></nav></header>`)
	}
	fmt.Fprintf(&b, "<title>%s</title><main><h1>%[1]s</h1>", s.title)
	layouts := []string{"<fieldset><legend>%s</legend>%s</fieldset>", "<section><h2>%s</h2>%s</section>", `<div class="panel"><div><h3>%s</h3></div><div>%s</div></div>`}
	if s.rows {
		layouts = []string{"<tr><td>%s<td>%s", `<div class="card"><h3>%s</h3>%s</div>`, "<li><b>%s</b> %s</li>"}
		b.WriteString([]string{"<table>", "<div>", "<ul>"}[s.style.layout])
	}
	for _, g := range s.groups {
		var inner strings.Builder
		for _, p := range g.parts {
			inner.WriteString(strings.Repeat("<div>", s.style.wraps) + s.markup(p) + strings.Repeat("</div>", s.style.wraps) + " ")
		}
		if g.heading == "" {
			b.WriteString(inner.String())
		} else {
			fmt.Fprintf(&b, layouts[s.style.layout], g.heading, inner.String())
		}
	}
	return b.String()
}

func (s *sheet) markup(p *part) string {
	id := fmt.Sprint(s.style.prefix, p.id)
	attributes := fmt.Sprintf(`id=%q class=%q`, id, s.style.class)
	if p.right {
		attributes += " right"
	}
	href := "#"
	if p.attribute != "" {
		href = "/" + p.attribute
		attributes += fmt.Sprintf(" %s=%q", map[bool]string{true: "data-testid", false: "name"}[p.kind == "value"], p.attribute)
	}
	switch {
	case p.kind == "value":
		layouts := []string{"<dl><dt>%s</dt><dd %s>$%d.50</dd></dl>", "<p><b>%s</b> <span %s>$%d.50</span></p>", "<table><tr><th>%s<td %s>$%d.50</table>"}
		return fmt.Sprintf(layouts[s.style.label], p.name, attributes, p.id*7)
	case p.kind == "link" && !s.style.swapped || p.kind == "button" && s.style.swapped:
		return fmt.Sprintf("<a href=%q %s>%s</a>", href, attributes, p.name)
	case p.kind == "link" || p.kind == "button":
		return fmt.Sprintf("<button %s>%s</button>", attributes, p.name)
	}
	control := fmt.Sprintf(map[string]string{"field": "<input %s>", "password": "<input type=password %s>", "check": "<input type=checkbox %s>", "select": "<select %s><option>One</select>"}[p.kind], attributes)
	switch s.style.label {
	case 0:
		return fmt.Sprintf("<label>%s %s</label>", p.name, control)
	case 1:
		return fmt.Sprintf("<p><label for=%q>%s</label>%s</p>", id, p.name, control)
	}
	return strings.Replace(control, " id=", fmt.Sprintf(" aria-label=%q id=", p.name), 1)
}

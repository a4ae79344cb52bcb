package heal

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
)

func by(l v1alpha1.Locator, within ...v1alpha1.Locator) v1alpha1.Target {
	return v1alpha1.Target{Locator: l, Within: within}
}

func css(selector string) v1alpha1.Target { return by(v1alpha1.Locator{CSS: selector}) }

func named(role, name string, within ...v1alpha1.Locator) v1alpha1.Target {
	return by(v1alpha1.Locator{Role: role, Name: name}, within...)
}

// each repeats a format for some texts, with "right" for %[2]s where the text ends in an exclamation mark.
func each(format string, texts ...string) (html string) {
	for _, text := range texts {
		text, right := strings.CutSuffix(text, "!")
		html += fmt.Sprintf(format+"%.0[2]s", text, map[bool]string{true: "right"}[right])
	}
	return html
}

var (
	byKey     = v1alpha1.Locator{Role: "row", HasText: "{{ key }}"}
	months    = "<table>" + each(`<tr><td>%s<td><a href="/view/%[1]s">View</a>`, "March", "April") + "</table>"
	orders    = "<h2>Orders</h2><table><tr><th>Item<th>Price" + each(`<tr class=order><td>%s<td>$4.50<td><a href="/%[1]s">PDF</a>`, "Nails", "Glue", "Tape") + "</table>"
	suggested = "<h2>You may like</h2><ul>" + each(`<li class=tip><b>%s</b> <i>$9.00</i> <a href=/x>PDF</a></li>`, "Saw", "Drill") + "</ul>"
	pager     = `<p>Page 1</p><div class=pages><a href="/?p=2">2</a> <a href="/?p=2">Next</a></div>`
)

type change struct {
	action              v1alpha1.Action
	target              v1alpha1.Target
	before, after, path string
	// in leads to the frame of the right element.
	in   []v1alpha1.Locator
	want verdict
}

var changes = map[string]change{
	"a renamed control with a chosen id": {"", named("button", "Checkout"), `<button id=till>Checkout</button>`, `<button id=till right>Go to the till</button>`, "", nil, repaired},
	"an opposite with the same id":       {"", named("button", "Approve"), `<button id=decide>Approve</button>`, `<button id=decide>Reject</button>`, "", nil, stopped},
	"a negation with the same id":        {"", named("button", "Save"), `<button id=keep>Save</button>`, `<button id=keep>Don't save</button>`, "", nil, stopped},
	"another number with the same id":    {"", named("button", "Add 5"), `<button id=more>Add 5</button>`, `<button id=more>Add 50</button>`, "", nil, stopped},
	"a higher risk with the same id":     {"", named("button", "Continue"), `<button id=onward>Continue</button>`, `<button id=onward>Place order</button>`, "", nil, stopped},
	"a new lookalike in the same place":  {"", named("button", "Export"), `<button class=go>Export</button>`, `<button class=go>Export all</button>`, "", nil, stopped},
	"a control that moves to a toolbar":  {"", css("#b1"), `<h1>Files</h1><button id=b1>Refresh</button>`, `<header><button right>Refresh</button></header><h1>Files</h1>`, "", nil, repaired},
	"a control that moves into a frame": {"", named("button", "Save"), `<button>Save</button>`, `<iframe title=Editor srcdoc="<button right>Save</button>"></iframe>`, "",
		[]v1alpha1.Locator{{CSS: "iframe"}}, repaired},
	"a control that moves into a shadow root": {"", css("#b1"), `<button id=b1>Save</button>`, `<p><template shadowrootmode=open><button right>Save</button></template>`, "", nil, repaired},
	"a control that becomes a styled box":     {"", named("button", "Save"), `<button>Save</button>`, `<div right style="cursor:pointer">Save</div>`, "", nil, repaired},
	"an icon with a chosen class":             {"", css("#b1"), `<button id=b1 class=bin></button><button class=pen></button>`, `<button class=pen></button><button class=bin right></button>`, "", nil, repaired},
	"a twin that stays": {"", css("#b1"), `<h2>Billing</h2><button id=b1>Edit</button><h2>Contact</h2><button>Edit</button>`,
		`<h2>Contact</h2><button>Edit</button>`, "", nil, stopped},
	"a twin that takes the selector": {"", css("#b1"), `<h2>Billing</h2><button id=b1>Edit</button><h2>Contact</h2><button id=b2>Edit</button>`,
		`<h2>Contact</h2><button id=b1>Edit</button><h2>Billing</h2><button id=b2 right>Edit</button>`, "", nil, repaired},
	"a dialog that has not opened": {"", named("button", "Delete", v1alpha1.Locator{Role: "dialog"}), `<dialog open><button>Delete</button></dialog>`, `<button>Delete</button>`, "", nil, stopped},
	"a hidden original":            {"", named("button", "Log in"), `<button>Log in</button>`, `<button hidden>Log in</button><a href=/sso>Sign in</a>`, "", nil, stopped},
	"another page":                 {"", css("#b1"), `<h1>Your order</h1><button id=b1>Continue</button>`, `<h1>Newsletter</h1><button>Continue</button>`, "", nil, stopped},
	"another address":              {"", css("#b1"), `<button id=b1>Continue</button>`, `<button>Continue</button>`, "login", nil, stopped},
	"an error page":                {"", css("#b1"), `<button id=b1>Continue</button>`, `<h1>Something went wrong</h1><button>Continue</button>`, "", nil, stopped},
	"a greeting":                   {"", css("#menu1"), `<button id=menu1>Hello, Ann</button>`, `<button id=menu1 right>Hello, Bob</button>`, "", nil, kept},
	"the latest of a series":       {"", css("#latest"), `<a id=latest href=/3>March statement</a>`, `<a id=latest href=/4 right>April statement</a> <a href=/3>March statement</a>`, "", nil, kept},
	"a value after other data":     {v1alpha1.ActionExtract, css("#v1"), `<p><b>Ann</b> <i id=v1>$4.50</i>`, `<p><b>Bob</b> <i id=v1 right>$1.00</i><p><b>Ann</b> <i>$4.50</i>`, "", nil, kept},
	"a label that is reworded":     {v1alpha1.ActionFill, css("#f1"), `<label>Name <input id=f1></label>`, `<label>Full name <input id=f1 right></label>`, "", nil, kept},
	"an amount":                    {"", css("#b1"), `<button id=b1>Pay $4.50</button>`, `<button id=b1 right>Pay $61.20</button>`, "", nil, kept},
	"a selector that passes on":    {"", css("#b1"), `<button id=b1>Save</button><button>Delete</button>`, `<button id=b1>Delete</button>`, "", nil, stopped},
	"the first result": {"", css("li:first-child a"), "<ul>" + each(`<li><a href=/%s>%[1]s</a>`, "Nails", "Glue"),
		"<ul>" + each(`<li><a href=/%s %s>%[1]s</a>`, "Glue!", "Nails"), "", nil, kept},
	"a new twin": {"", named("button", "Submit"), `<h2>Claim</h2><button>Submit</button>`,
		`<h2>Newsletter</h2><button>Submit</button><h2>Claim</h2><button right>Submit</button>`, "", nil, repaired},
	"a new twin that nothing tells apart": {"", named("button", "Go"), `<button>Go</button>`, `<button>Go</button><button>Go</button>`, "", nil, stopped},
	"two links to one address":            {"", named("link", "Bills"), `<a href=/b>Bills</a>`, `<a href=/b right>Bills</a> <a href=/b>Bills</a>`, "", nil, repaired},

	"a table that becomes cards":   {"", named("link", "View", byKey), months, each(`<div class=card><h3>%s</h3><button %s>View</button></div>`, "May", "April", "March!"), "", nil, repaired},
	"a row that is gone":           {"", named("link", "View", byKey), months, each(`<div class=card><h3>%s</h3><button>View</button></div>`, "April"), "", nil, stopped},
	"a row that has lost its link": {"", named("link", "View", byKey), months, `<table><tr><td>March<td>Pending<tr><td>April<td><a href=/v>View</a></table>`, "", nil, stopped},
	"a row's link is renamed":      {"", named("link", "View", byKey), months, "<table>" + each(`<tr><td>%s<td><a href=/x %s>Open</a>`, "March!", "April"), "", nil, repaired},
	"a name from an input":         {"", named("link", "{{ key }}"), `<a id=month href=/m>April</a>`, `<a id=month href=/m>April</a>`, "", nil, stopped},
	"a row that the Script names": {"", named("link", "View", v1alpha1.Locator{Role: "row", HasText: "April"}), months,
		each(`<div class=card><h3>%s</h3><button>View</button></div>`, "March"), "", nil, stopped},

	"a value by its label": {v1alpha1.ActionExtract, css("#v1"), `<p>Tax <b>$1.00</b><p>Total <b id=v1>$4.50</b>`, `<dl><dt>Total<dd right>$9.10<dt>Tax<dd>$2.00</dl>`, "", nil, repaired},
	"a value that is gone": {v1alpha1.ActionExtract, css("#v1"), `<p>Tax <b class=n>$1.00</b><p>Total <b class=n id=v1>$4.50</b>`, `<p>Tax <b class=n>$1.00</b>`, "", nil, stopped},

	"a renamed pager":          {v1alpha1.ActionPaginate, named("link", "Next"), pager, `<div class=pages><a href="/?p=1">Newer</a> <a href="/?p=3">3</a> <a href="/?p=3" right>Older</a></div>`, "?p=2", nil, repaired},
	"a pager that is an arrow": {v1alpha1.ActionPaginate, named("button", "Next"), `<button>Next</button>`, `<button>‹</button><button right>›</button>`, "", nil, repaired},
	"a last page":              {v1alpha1.ActionPaginate, named("link", "Next"), pager, `<div class=pages><a href="/?p=2">Previous</a> <a href="/?p=2">2</a></div>`, "?p=3", nil, stopped},
	"a last page with an id":   {v1alpha1.ActionPaginate, named("button", "Next"), `<button id=turn>Next</button>`, `<button id=turn>Newer</button>`, "", nil, stopped},
	"a pager above and below": {v1alpha1.ActionPaginate, css("#n1"), `<a id=n1 href="/?p=2">Next</a><p>Items<p><a href="/?p=2">Next</a>`,
		`<a href="/?p=2" right>More</a><p>Items<p><a href="/?p=2">More</a>`, "", nil, repaired},
	"a greyed pager": {v1alpha1.ActionPaginate, named("button", "Next"), `<button>Next</button>`, `<button disabled>›</button>`, "", nil, stopped},

	"rows that are restyled": {v1alpha1.ActionForEach, css("tr.order"), orders + suggested, strings.ReplaceAll(orders, "class=order", "class=line right") + suggested, "", nil, repaired},
	"rows as wide as their heading": {v1alpha1.ActionForEach, css("tr.order"), "<table><tr><th>Item<th>Price" + each(`<tr class=order><td>%s<td>$4.50`, "Nails", "Glue"),
		"<table><tr><th>Item<th>Price" + each(`<tr class=line %[2]s><td>%[1]s<td>$4.50`, "Rope!", "Wire!"), "", nil, repaired},
	"rows that become cards": {v1alpha1.ActionForEach, css("tr.order"), orders + suggested,
		"<h2>Orders</h2><div>" + each(`<div class=card right><h3>%s</h3><p>$2.00</p><a href=/y>PDF</a></div>`, "Rope", "Wire") + "</div>" + suggested, "", nil, repaired},
	"links that become buttons": {v1alpha1.ActionForEach, named("link", "PDF"), orders,
		"<h2>Orders</h2><ul>" + each(`<li><b>%s</b> <i>$2.00</i> <button right>PDF</button> <button>Delete</button>`, "Rope", "Wire") + "</ul>", "", nil, repaired},
	"no rows beside a known list": {v1alpha1.ActionForEach, css("tr.order"), orders + suggested, "<h2>Orders</h2><table><tr><th>Item<th>Price<tr><td colspan=2>No orders</table>" + suggested, "", nil, stopped},
	"no rows beside a new list":   {v1alpha1.ActionForEach, css("tr.order"), orders, "<h2>Orders</h2><p>None yet</p>" + suggested, "", nil, stopped},
}

func TestChanges(t *testing.T) {
	s := newStage(t)
	for name, c := range changes {
		action := cmp.Or(c.action, v1alpha1.ActionClick)
		s.show("/", c.before)
		target := s.printed(action, c.target, "April")
		s.show("/"+c.path, c.after)
		if got, picked := s.judge(s.lost(action, target, "March"), c.in...); got != c.want {
			t.Errorf("%s: %s (%s), want %s", name, got, browser.Describe(picked), c.want)
		} else if got == repaired && len(c.target.Within) > 0 && !strings.Contains(browser.Describe(picked), "{{ key }}") {
			t.Errorf("%s: %s no longer follows the input", name, browser.Describe(picked))
		}
	}
}

func TestWithNoFingerprint(t *testing.T) {
	s := newStage(t)
	for html, want := range map[string]verdict{
		`<a href=/in right>Log in »</a>`:                 repaired,
		`<button>Sign in</button>`:                       stopped,
		`<button>Log in as guest</button>`:               stopped,
		`<a href=/a>Log in</a> <a href=/b>Log in</a>`:    stopped,
		`<h1>Session expired</h1><a href=/in>Log in</a>`: stopped,
	} {
		s.show("/", html)
		if got, _ := s.judge(s.lost(v1alpha1.ActionClick, new(named("button", "Log in")), "")); got != want {
			t.Errorf("%s: %s, want %s", html, got, want)
		}
	}
}

func TestARepairStaysInTheItemOfItsLoop(t *testing.T) {
	s := newStage(t)
	enter := func(html string) {
		s.show("/", html)
		pins, err := s.tab.Pins(s.ctx, browser.Query{Target: new(css("tr"))}, 1, nil)
		s.must(err)
		s.browser.Bind("row", pins[1])
	}
	enter(months)
	target := s.printed(v1alpha1.ActionClick, named("link", "View", v1alpha1.Locator{Ref: "row"}), "")
	enter("<table>" + each(`<tr><td>%s<td><button %s>Open</button>`, "May", "June!"))
	if got, picked := s.judge(s.lost(v1alpha1.ActionClick, target, "")); got != repaired || picked.Within[0].Ref != "row" {
		t.Errorf("%s (%s), want a repair within the row", got, browser.Describe(picked))
	}
	enter(`<table><tr><td>May<td><button>Open</button><tr><td>June<td>Pending`)
	if got, picked := s.judge(s.lost(v1alpha1.ActionClick, target, "")); got != stopped {
		t.Errorf("%s (%s) in a row with no control", got, browser.Describe(picked))
	}
}

func TestAFingerprintIsSmallSteadyAndHoldsNoData(t *testing.T) {
	s := newStage(t)
	page := `<title>Ann Lee</title><h1>Ann Lee</h1><nav>` + each(`<a href=/%s>%[1]s</a> `, strings.Fields("a b c d e f g h i j k l m n o p q r s t u v w x y z")...) +
		`<button id=out class="one two three four five">Sign out ` + password.Text + ` ann@example.com</button></nav><p>Owner <b id=who>Ann Lee</b>` + months
	for _, c := range []struct {
		action v1alpha1.Action
		target v1alpha1.Target
	}{
		{v1alpha1.ActionClick, named("link", "View", byKey)}, {v1alpha1.ActionClick, css("#out")},
		{v1alpha1.ActionExtract, css("#who")}, {v1alpha1.ActionForEach, css("tr")},
	} {
		var prints []string
		for _, key := range []string{"March", "April"} {
			s.show("/", page)
			text, _ := json.Marshal(s.printed(c.action, c.target, key).Fingerprint)
			prints = append(prints, string(text))
		}
		if prints[0] != prints[1] || len(prints[0]) > 420 {
			t.Errorf("%s has the fingerprints %q, of %d bytes", browser.Describe(&c.target), prints, len(prints[0]))
		}
		for _, private := range []string{"Ann", "ann@", "tulip", "March", "password"} {
			if strings.Contains(prints[0], private) {
				t.Errorf("%s holds %q", prints[0], private)
			}
		}
	}
}

func FuzzParseMarks(f *testing.F) {
	f.Add("1 aAAAABBBB cCCCC")
	f.Fuzz(func(t *testing.T, text string) {
		if m := parseMarks(text); m != nil && len(m.String()) > len(text)*2 {
			t.Errorf("%q has grown to %q", text, m)
		}
	})
}

func BenchmarkPrint(b *testing.B) {
	s := newStage(b)
	for name, html := range map[string]string{
		"small": "<h1>Orders</h1>" + orders + suggested,
		"large": "<h1>Orders</h1><table>" + strings.Repeat(`<tr><td>Nails<td>$4.50<td><a href=/x>PDF</a>`, 20000) + "</table>",
	} {
		s.show("/", html+"<button>Save</button>")
		lost := s.lost(v1alpha1.ActionClick, new(named("button", "Save")), "")
		var err error
		lost.Found, err = s.tab.Find(s.ctx, browser.Query{Target: lost.Target, Need: browser.NeedLook})
		s.must(err)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				<-Selector{}.Print(s.ctx, lost)
			}
		})
	}
}

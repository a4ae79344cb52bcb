package bench

import (
	"fmt"
	"strings"

	"rote.dev/rote/test/site"
)

func flows() []flow {
	return []flow{form(), app(), table(), frames(), extraction("extraction", 10000, "4460100"), extraction("extraction-by-row", 1000, "410100")}
}

// repeat joins the texts for 1 to n.
func repeat(n int, text func(i int) string) string {
	var all strings.Builder
	for i := 1; i <= n; i++ {
		all.WriteString(text(i))
	}
	return all.String()
}

func step(format string, args ...any) string {
	return "  - {action: " + fmt.Sprintf(format, args...) + "}\n"
}

// form is four server-rendered pages of text boxes, a radio button, a checkbox and a drop-down.
func form() flow {
	f := flow{name: "form", pages: site.Pages{}}
	menu := repeat(60, func(i int) string { return fmt.Sprintf("<a href=#topic%d>Topic %d</a> ", i, i) })
	for n, path := range []string{"/", "/2", "/3", "/4", "/5"} {
		page := fmt.Sprintf(`<h1>Part %d</h1><nav>%s</nav><form method=post action=/%d>%s
			<p><label><input type=radio name=contact value=post> By post</label><label><input type=radio name=contact value=mail> By email</label>
			<p><label><input type=checkbox name=correct> This is correct</label>
			<p><label for=county>County</label> <select id=county name=county><option value=K>Kent<option value=S>Sussex</select>
			<p><button>Continue</button></form>`,
			n+1, menu, n+2, repeat(4, func(i int) string { return fmt.Sprintf("<p><label>Answer %d.%d <input name=a%d></label>", n+1, i, i) }))
		if n == 4 {
			page = "<h1>Summary</h1>"
		} else {
			f.steps += repeat(4, func(i int) string {
				return step("fill, target: {role: textbox, name: Answer %d.%d}, value: some text", n+1, i)
			}) +
				step("check, target: {role: radio, name: By email}") + step("check, target: {role: checkbox, name: This is correct}") +
				step("select, target: {label: County}, value: Sussex") + step("click, target: {role: button, name: Continue}")
			f.log = append(f.log, "a1=some+text&a2=some+text&a3=some+text&a4=some+text&contact=mail&correct=on&county=S")
		}
		f.pages[path] = func(c *site.Call) {
			if c.Param("a1") != "" {
				c.Log(c.Request.Form.Encode())
			}
			c.HTML(page)
		}
	}
	f.steps += step("assert, target: {text: Summary}, expect: {visible: true}")
	return f
}

// app is a single page built with React and Material UI: three passes through a dialog with fields, a drop-down and a switch.
func app() flow {
	f := flow{name: "app", pages: site.Pages{"/api": func(c *site.Call) { c.Log(c.Param("contact")) }, "/": `<div id=root></div>
		<script src=/npm/react/umd/react.production.min.js></script><script src=/npm/react-dom/umd/react-dom.production.min.js></script>
		<script src=/npm/@mui/material/umd/material-ui.production.min.js></script><script>
		const M = MaterialUI, h = React.createElement;
		function Editor({ save }) {
		  const [c, set] = React.useState({ Name: '', Email: '', Team: 'Sales', Active: false });
		  const field = (label, more, ...options) => h(M.TextField, { label, value: c[label], fullWidth: true, margin: 'normal', onChange: (e) => set({ ...c, [label]: e.target.value }), ...more }, ...options);
		  return [h(M.DialogContent, { key: 1 }, field('Name'), field('Email'),
		    field('Team', { select: true }, ...['Sales', 'Support', 'Finance'].map((value) => h(M.MenuItem, { value }, value))),
		    h(M.FormControlLabel, { label: 'Active', control: h(M.Checkbox, { checked: c.Active, onChange: (e) => set({ ...c, Active: e.target.checked }) }) })),
		    h(M.DialogActions, { key: 2 }, h(M.Button, { onClick: () => save(c) }, 'Keep'))];
		}
		function App() {
		  const [tab, setTab] = React.useState(0), [open, setOpen] = React.useState(false), [all, setAll] = React.useState([]);
		  const save = (c) => fetch('/api?contact=' + Object.values(c)).then(() => { setAll([...all, c]); setOpen(false); });
		  return h(M.Container, null, h(M.Tabs, { value: tab, onChange: (_, to) => setTab(to) }, h(M.Tab, { label: 'Overview' }), h(M.Tab, { label: 'Contacts' })),
		    tab == 1 && h(M.Button, { onClick: () => setOpen(true) }, 'New contact'),
		    h(M.List, null, ...all.map((c) => h(M.ListItem, null, c.Name))), h(M.Dialog, { open }, h(Editor, { save })));
		}
		ReactDOM.createRoot(root).render(h(App));</script>`}}
	f.steps = step("click, target: {role: tab, name: Contacts}") + repeat(3, func(i int) string {
		f.log = append(f.log, fmt.Sprintf("Person %d,p%d@example.com,Finance,true", i, i))
		return step("click, target: {role: button, name: New contact}") + step("fill, target: {label: Name}, value: Person %d", i) +
			step("fill, target: {label: Email}, value: p%d@example.com", i) + step("select, target: {role: combobox}, value: Finance") +
			step("check, target: {label: Active}") + step("click, target: {role: button, name: Keep}") +
			step("assert, target: {text: Person %d}, expect: {visible: true}", i)
	})
	return f
}

func rows(count int, last string) string {
	return "<table><tbody>" + repeat(count, func(i int) string {
		return fmt.Sprintf("<tr><td>INV-%05d<td>Vendor %d<td>2026-%02d-15<td>$%d.50<td>%s", i, i%97, i%12+1, i%900, last)
	}) + "</table>"
}

// table picks ten rows out of 3,000.
func table() flow {
	f := flow{name: "table", pages: site.Pages{"/": rows(3000, "<button>Pick</button>") +
		"<script>onclick = (e) => log(e.target.closest('tr').cells[0].textContent)</script>"}}
	f.steps = repeat(10, func(i int) string {
		f.log = append(f.log, fmt.Sprintf("INV-%05d", i*1237%3000))
		return step("click, target: {role: button, name: Pick, within: [{role: row, hasText: %s}]}", f.log[i-1])
	}) + step("assert, expect: {url: /}")
	return f
}

// frames works forms in a frame of the same site, and in one of another site inside that, five times each.
func frames() flow {
	form := func(name string) string {
		return `<label>Reference <input id=r></label><label><input type=checkbox id=c> Urgent</label>
			<button onclick="log('` + name + ` ' + r.value + ' ' + c.checked); c.checked = false">Keep</button>`
	}
	f := flow{name: "frames", pages: site.Pages{
		"/":      `<h1>Portal</h1><iframe title=Outer src=/outer width=900 height=500></iframe>`,
		"/outer": form("outer") + `<p><iframe title=Inner src=$OTHER/inner width=700></iframe>`,
		"/inner": form("inner"),
	}}
	f.steps = repeat(10, func(i int) string {
		name, within := "outer", "within: [{title: Outer}]"
		if i%2 == 0 {
			name, within = "inner", "within: [{title: Outer}, {title: Inner}]"
		}
		f.log = append(f.log, fmt.Sprintf("%s R%d true", name, i))
		return step("fill, target: {label: Reference, %s}, value: R%d", within, i) + step("check, target: {label: Urgent, %s}", within) +
			step("click, target: {role: button, name: Keep, %s}", within)
	}) + step("assert, expect: {url: /}")
	return f
}

// extraction reads four typed columns of a table, and tells the site their count and sum.
func extraction(name string, count int, sum string) flow {
	return flow{
		name:  name,
		pages: site.Pages{"/": rows(count, "Open"), "/sum": func(c *site.Call) { c.Log(c.Param("is")); c.HTML("Thanks") }},
		steps: step(`extract, target: {css: tbody tr}, all: true, saveAs: rows, fields: [{name: id, target: {css: "td:nth-child(1)"}},
      {name: vendor, target: {css: "td:nth-child(2)"}}, {name: day, target: {css: "td:nth-child(3)"}, type: date},
      {name: total, target: {css: "td:nth-child(4)"}, type: number}]`) +
			step(`goto, value: "$SITE/sum?is={{ rows.size() }}:{{ rows.map(r, r.total).sum() }}"`) + step("assert, expect: {url: /sum}"),
		log: []string{fmt.Sprint(count, ":", sum)},
	}
}

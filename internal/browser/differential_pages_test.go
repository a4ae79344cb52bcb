package browser

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"

	"rote.dev/rote/api/v1alpha1"
)

// specimen is a page and the targets to try on it. Each element has a number in data-n.
type specimen struct {
	URL     string            `json:"url"`
	Targets []v1alpha1.Target `json:"targets"`
	name    string
	html    string
}

var openingTag = regexp.MustCompile(`<[a-z][a-z0-9-]*`)

func numbered(body string) string {
	n := 0
	return `<!doctype html><meta charset=utf-8><style>.pre::before { content: "New " } .post::after { content: "!" } img, svg { width: 20px; height: 20px }</style><body>` +
		openingTag.ReplaceAllStringFunc(body, func(tag string) string { n++; return fmt.Sprintf("%s data-n=%d", tag, n) })
}

// handMade are the corners of the standards that random pages would seldom reach.
var handMade = map[string]string{
	"forms": `<form aria-label=Order><fieldset><legend>Save <b>draft</b></legend>
		<label>Name <input value=Ann></label><label for=a>Total</label><label for=a>due</label><input id=a type=number value=3>
		<input type=search placeholder=Name><input type=email title=Total placeholder=Order><input list=l aria-label=Open><datalist id=l><option>Open</option></datalist>
		<input type=submit><input type=reset><input type=button value=Save><input type=image alt=Open><input type=range aria-label=Total>
		<label><input type=checkbox> Save <select><option>draft<option selected>Order</select> for <input value=2> days</label>
		<label><input type=radio>Open<span hidden>Order</span></label><textarea placeholder="Order  12">x</textarea>
		<select multiple aria-label=Name><optgroup label=Open><option>Save</optgroup></select><input type=password aria-label=Save>
		<label>Total <output>12</output></label><label>Open <progress value=1 max=2></progress></label><meter value=1 title=Save></meter>
		<button type=button disabled title=Open></button><label for=b>Order</label><button id=b>Save</button></fieldset></form>`,
	"names": `<span id=x hidden>Save <span hidden>draft</span></span><span id=y>Order <span aria-hidden=true>12</span></span>
		<button aria-labelledby="x y">Open</button><button id=z aria-label=Save aria-labelledby="z y">x</button><button aria-labelledby=none>Total</button>
		<button aria-label=" ">Name</button><a href=#><img alt=Open> <span class=pre>Order</span></a><a href=# title=Save><img alt=""></a>
		<button><svg><title>Open</title></svg></button><button><div>Save</div><div>draft</div></button><button>Sa<span>ve</span><br>draft</button>
		<button><span style="visibility: hidden">Open <span style="visibility: visible">Order</span></span></button>
		<a href=#>Save&nbsp;draft</a><a href=#>Sa&shy;ve&#x200b;</a><h2><span style="display: contents">Order</span> <span title=12></span></h2>
		<div role=button aria-owns=w>Save</div><div id=w>draft</div><button class=post style="text-transform: uppercase">Open</button>
		<button><span aria-label=Order>x</span> <span role=slider aria-valuenow=12></span></button>`,
	"landmarks": `<header>Open</header><nav aria-label=Order><menu><li>Save</menu></nav><main><article><header>Name</header><footer>Total</footer></article>
		<section>Open</section><section aria-label=Save><aside>Order</aside></section><aside>Total</aside><search>Name</search><form>Save</form>
		<figure><img alt=Open><figcaption>Order 12</figcaption></figure><details><summary>Save</summary>Open <button>Total</button></details>
		<details open><summary>Name</summary><p>Order</p></details><dialog open aria-label=Save style="position: static">Open</dialog><hr>
		<dl><dt>Total<dd>12</dl><blockquote><code>Open</code> <em>Save</em> <del>1</del> <ins>2</ins> <mark>3</mark> <sub>4</sub> <time>5</time></blockquote>
		<address>Name</address><hgroup><h1>Order</h1></hgroup><ul role=none><li>Save</ul><h3 role=none>Open</h3><button role=none>Name</button>
		<div role="nonsense tab">Save</div><div role=IMG aria-label=Open>x</div><a>Total</a><div role=doc-chapter>Name</div></main><footer>Save</footer>`,
	"tables": `<table><caption>Order</caption><thead><tr><th>Name<th>Total<tbody><tr><th>Save<td>12<tr><th scope=row>Open<td><button>Save</button></table>
		<table role=grid><tr><th scope=col>Name<tr><td>Order 12<tr hidden><td>Open</table><table role=presentation><tr><td>Save draft</table>
		<div role=table aria-label=Total><div role=row><span role=columnheader>Name</span> <span role=cell>Open</span></div></div>`,
	"shadows": `<x-a><template shadowrootmode=open><button><slot name=a>Open</slot></button><p><slot></slot></p><label for=i>Name</label><input id=i>
		<x-b><template shadowrootmode=open><a href=#>Order <slot></slot></a></template><slot name=b>12</slot></x-b></template>
		<span slot=a>Save</span>Total <b>due</b><button slot=nowhere>Name</button></x-a>
		<div aria-hidden=true><x-a><template shadowrootmode=open><button>Save</button></template></x-a></div>
		<x-a><template shadowrootmode=open><div hidden><slot></slot></div></template><button>Open</button></x-a>`,
}

// maker writes random pages and targets from few words, so that targets often match.
type maker struct {
	*rand.Rand
	ids int
}

func (m *maker) one(list ...string) string { return list[m.IntN(len(list))] }

func (m *maker) words() string {
	return m.one("Save", "save", "Save draft", "Save  draft", "Open", "Order 12", "Order", "Total", "Name")
}

func (m *maker) attributes() string {
	if m.IntN(5) < 3 {
		return ""
	}
	return " " + strings.ReplaceAll(m.one(`hidden`, `aria-hidden=true`, `style="visibility: hidden"`, `style="display: inline-block"`, `style="display: block"`,
		`title="@"`, `aria-label="@"`, `data-testid="@"`, `data-testid="@"`, `class=pre`, `class=post`), "@", m.words())
}

// phrase is content for a control, a heading or a cell.
func (m *maker) phrase() string {
	return strings.NewReplacer("@", m.words(), "#", m.words(), "%", m.attributes()).Replace(
		m.one("@", "@", " @\n", "<span%>@</span>", "@ <b%>#</b>", `<img alt="@"%> #`, "<span%>@</span> <span>#</span>"))
}

func (m *maker) block(depth int, inShadow bool) string {
	var out strings.Builder
	for range 2 + m.IntN(3) {
		m.ids++
		shape := m.one(`<button%>@</button>`, `<a href=/x%>@</a>`, `<h2%>@</h2>`, `<p%>@</p>`, `<label>@ <input%></label>`, `<input placeholder="#"%>`,
			`<label for=ID>@</label><input id=ID type=checkbox%>`, `<span id=ID%>@</span><input aria-labelledby=ID>`, `<input type=submit value="#"%>`,
			`<div role=tab%>@</div>`, `<img alt="#"%>`, `<label>@ <select%><option>#</option></select></label>`, `<ul%><li>@<li>#</ul>`,
			`<table><tr><th scope=col>#<th scope=col>Total<tr%><td>@<td><button>#</button></table>`)
		if depth > 0 && m.IntN(5) < 3 {
			shape = m.one(`<div%>*</div>`, `<section%>*</section>`, `<nav%>*</nav>`, `<ul><li%>*</ul>`, `<div role=group%>*</div>`,
				`<div%><template shadowrootmode=open>^</template></div>`, `<div%><template shadowrootmode=open>^<div><slot></slot></div></template>*</div>`)
		}
		shape = strings.NewReplacer("@", m.phrase(), "#", m.words(), "%", m.attributes(), "ID", fmt.Sprint("i", m.ids)).Replace(shape)
		for mark, shadow := range []bool{inShadow, true} {
			if before, after, found := strings.Cut(shape, "*^"[mark:mark+1]); found {
				shape = before + m.block(depth-1, shadow) + after
			}
		}
		out.WriteString(shape + "\n")
	}
	return out.String()
}

func (m *maker) locator(outer bool) v1alpha1.Locator {
	l := v1alpha1.Locator{Match: v1alpha1.Match(m.one("", "contains", "exact", "regex"))}
	text := func() string {
		if l.Match == v1alpha1.MatchRegex {
			return m.one(`^Save`, `(?i)^save$`, `Order \d+`, `Open|Total`, `draft$`, `Save draft`)
		}
		return m.one(m.words(), m.words(), "der", "draft")
	}
	switch kind := m.IntN(12); {
	case outer && kind < 6:
		l.Role = m.one("list", "listitem", "row", "navigation", "group")
	case outer || kind == 0:
		l.CSS = m.one("div", "section", "ul > li", "div div", "div > *", "nav button, p", "label + input", "div [title]", "li:first-child", "div:has(> button)")
	case kind < 4:
		l.Role = m.one("button", "button", "link", "heading", "textbox", "checkbox", "tab", "img", "combobox", "cell", "row", "columnheader", "listitem", "group", "region")
		if m.IntN(4) > 0 {
			l.Name = text()
		}
	case kind == 4:
		l.XPath = m.one("//button", "//li//a", "//*[@title]", "//p[contains(., 'Save')]", "//div/*[1]")
	default:
		*[]*string{&l.Label, &l.Text, &l.Text, &l.Placeholder, &l.AltText, &l.Title, &l.TestID}[kind-5] = text()
	}
	if l.Match == "" && (l.Text != "" || l.Label != "") {
		l.Match = v1alpha1.MatchContains
	}
	if l.Match != "" && m.IntN(5) == 0 {
		l.HasText = text()
	}
	if l.Match != "" && m.IntN(5) == 0 {
		l.Nth = new(int32(m.IntN(3) - 1))
	}
	return l
}

func (m *maker) targets(count int) []v1alpha1.Target {
	targets := make([]v1alpha1.Target, count)
	for i := range targets {
		if targets[i].Locator = m.locator(false); m.IntN(4) == 0 {
			targets[i].Within = []v1alpha1.Locator{m.locator(true)}
		}
	}
	return targets
}

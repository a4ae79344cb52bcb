package runner_test

import (
	"testing"
	"time"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/test/site"
)

// lists gives a page list(texts, pick, attributes), which draws a floating list under #c, and a Keep button that it covers.
const lists = `<style>.list { position: absolute; background: white; border: 1px solid; width: 240px; max-height: 200px; overflow: auto } #c { width: 200px }</style>
<div><button onclick="end(window.held ? held() : c.value || c.textContent)">Keep</button></div><script>
const states = ['West Virginia', 'Virginia Beach', 'Virginia', 'Texas']
let box
function shut() { box?.remove(); box = undefined }
function set(text) { c[c.localName == 'input' ? 'value' : 'textContent'] = text; shut() }
function list(texts, pick = set, attributes = '') {
	shut()
	box = document.body.appendChild(document.createElement('div'))
	box.className = 'list'
	box.style.top = c.getBoundingClientRect().bottom + scrollY + 'px'
	box.innerHTML = texts.map(text => '<div ' + attributes + '>' + text + '</div>').join('')
	for (const row of box.children) row.onclick = () => pick(row.textContent, row)
}
addEventListener('keydown', e => e.key == 'Enter' && log('Enter'))
</script>`

const (
	opener   = `<div id=c tabindex=0 aria-label=State style="border: 1px solid">Pick one</div>` + lists
	searcher = `<input id=c aria-label=State>` + lists
)

func TestSelectFinds(t *testing.T) {
	virginia := choose("State", "Virginia") + keep
	want := []string{"Virginia"}
	runFlows(t, flow{
		name:  "a late list with no roles, on a page that has the same text",
		page:  opener + `<p onclick="log('decoy')">Virginia</p><script>c.onclick = () => setTimeout(() => list(states), 700)</script>`,
		steps: virginia, log: want,
	}, flow{
		name: "a list that is only faded out and folded up",
		page: opener + `<style>.list { transition: all .3s } .shut { opacity: 0; max-height: 0 }</style><script>
			list(states, text => { c.textContent = text; box.classList.add('shut') }); box.classList.add('shut'); c.onclick = () => box.classList.toggle('shut')</script>`,
		steps: choose("State", "Texas") + virginia, log: want,
	}, flow{
		name:  "a list that an earlier step opened",
		page:  opener + `<script>c.onclick = () => box ? shut() : list(states)</script>`,
		steps: act("click", "State") + virginia, log: want,
	}, flow{
		name: "a slow search that highlights its matches",
		page: searcher + `<style>.list div { display: flex; white-space: pre }</style><script>let timer
			c.oninput = () => { clearTimeout(timer); timer = setTimeout(() => fetch('/search').then(() =>
				list(states.filter(s => s.includes(c.value)).map(s => s.replace(c.value, '<b>$&</b>')), text => { log('chose ' + text); set(text) })), 300) }</script>`,
		pages: site.Pages{"/search": site.Slow(700*time.Millisecond, "")},
		steps: virginia, log: []string{"chose Virginia", "Virginia"},
	}, flow{
		name:  "a search that knows only the first word",
		page:  searcher + `<script>c.onkeyup = () => c.value == 'Paris' ? list(['Paris, Texas', 'Paris, France']) : shut()</script>`,
		steps: choose("State", "Paris, France") + keep, log: []string{"Paris, France"},
	}, flow{
		name:  "suggestions for a text that a step filled in",
		page:  searcher + `<script>c.oninput = () => list(states.filter(s => s.includes(c.value)), text => { log('chose'); set(text) })</script>`,
		steps: enter("State", "Virginia") + virginia, log: []string{"chose", "Virginia"},
	}, flow{
		name: "options with a second line",
		page: opener + `<script>c.onclick = () => list(['<div>Richmond</div><div>Virginia</div>', '<div>Virginia</div><div>United States</div>'],
			(_, row) => set(row.firstChild.textContent), 'style="cursor: pointer"')</script>`,
		steps: virginia, log: want,
	}, flow{
		name:  "a face that shows a short form",
		page:  opener + `<script>c.onclick = () => list(states, text => set(text == 'Virginia' ? 'VA' : 'other'), 'role=option')</script>`,
		steps: virginia, log: []string{"VA"},
	}, flow{
		name:  "a list that opens only by key",
		page:  opener + `<script>c.role = 'combobox'; c.onkeydown = e => e.key == 'ArrowDown' && list(states, set, 'role=option')</script>`,
		steps: virginia, log: want,
	}, flow{
		name: "a virtual list that reuses its rows",
		page: opener + `<script>c.onclick = () => { list([]); box.innerHTML = '<div style="height: 40000px; position: relative"></div>'
			const rows = Array.from({length: 12}, () => box.firstChild.appendChild(document.createElement('div')))
			const draw = () => rows.forEach((row, i) => { const n = Math.min(Math.floor(box.scrollTop / 20) + i, 1988 + i)
				row.textContent = 'Item ' + n; row.style = 'position: absolute; height: 20px; top: ' + n * 20 + 'px'; row.onclick = () => set(row.textContent) })
			box.scrollTop = 20000; box.onscroll = draw; draw() }</script>`,
		steps: choose("State", "Item 1999") + choose("State", "Item 30") + keep, log: []string{"Item 30"},
	}, flow{
		name: "a list that loads more at its end",
		page: opener + `<script>let n = 0, loading; const page = () => Array.from({length: 20}, () => '<div role=option onclick="set(textContent)">Item ' + n++ + '</div>').join('')
			c.onclick = () => { list([]); box.innerHTML = page(); box.onscroll = () => { if (box.scrollTop + 210 > box.scrollHeight) loading ??= fetch('/more').then(() => { box?.insertAdjacentHTML('beforeend', page()); loading = null }) } }</script>`,
		pages: site.Pages{"/more": site.Slow(50*time.Millisecond, "")},
		steps: choose("State", "Item 70") + keep, log: []string{"Item 70"},
	}, flow{
		name: "a menu whose button never changes",
		page: opener + `<script>let now = 'Texas'; window.held = () => now; c.ariaHasPopup = 'menu'
			c.onclick = () => { list(states, text => { now = text; shut() }, 'role=menuitemradio'); for (const row of box.children) row.ariaChecked = row.textContent == now }
			onkeydown = e => e.key == 'Escape' && shut()</script>`,
		steps: virginia, log: want,
	}, flow{
		name: "ticks behind a count, in a dialog, closed only by a click outside",
		page: `<dialog id=d style="width: 400px; height: 300px">` + opener + `</dialog><script>d.showModal(); const on = new Set(['Texas']); window.held = () => [...on].join()
			c.onclick = () => { list(states.map(s => '<label><input type=checkbox ' + (on.has(s) ? 'checked' : '') + '>' + s + '</label>'), () => {}); d.append(box); box.style.top = '36px'
				box.onchange = e => { on[e.target.checked ? 'add' : 'delete'](e.target.parentNode.textContent); c.textContent = on.size + ' selected' } }
			onpointerdown = e => box?.contains(e.target) || shut()</script>`,
		steps: choose("State", "Texas", "Virginia", "West Virginia") + keep, log: []string{"Texas,Virginia,West Virginia"},
	}, flow{
		name:  "a drop-down in which a second click takes the choice away",
		page:  opener + `<script>c.textContent = 'Virginia'; c.onclick = () => list(states, text => set(text == c.textContent ? 'Pick one' : text), 'role=option')</script>`,
		steps: virginia, log: want,
	}, flow{
		name: "a list box that is always open, and a group of radio buttons",
		page: `<ul role=listbox aria-label=State aria-multiselectable=true onclick="event.target.ariaSelected = event.target.ariaSelected != 'true'">
			<li role=option>West Virginia<li role=option>Virginia<li role=option aria-selected=true>Texas</ul>
			<fieldset><legend>By</legend><label><input type=radio name=by checked>Mail</label><input type=radio name=by id=post><label for=post>Post</label></fieldset>
			<button onclick="end([...document.querySelectorAll('[aria-selected=true]')].map(o => o.textContent.trim()) + post.checked)">Keep</button>`,
		steps: choose("State", "Texas", "Virginia") + choose("{role: group, name: By}", "Post") + keep, log: []string{"Virginia,Texastrue"},
	}, flow{
		name: "a hidden select with a stand-in, in a frame from another site",
		page: `<iframe src=$OTHER/form style="margin: 60px; height: 300px"></iframe>`,
		pages: site.Pages{"/form": `<label for=s>State</label><select id=s hidden><option>Texas<option value=va>Virginia</select><div id=c>Texas</div>` + lists +
			`<script>c.onclick = () => list(states, text => { s.selectedIndex = +(text == 'Virginia'); set(text); log(s.value) })</script>`},
		steps: choose("{label: State, within: [{css: iframe}]}", "va") + "\n- {action: assert, target: {text: Virginia, within: [{css: iframe}]}, expect: {visible: true}}", log: []string{"va"},
	}, flow{
		name:  "a hidden select whose stand-in does nothing",
		page:  `<div style="position: relative; width: 200px"><span>Texas</span><select id=s aria-label=State style="opacity: 0; position: absolute; inset: 0"><option>Texas<option>Virginia</select></div><button onclick="end(s.value)">Keep</button>`,
		steps: virginia, log: want,
	}, flow{
		name: "buttons side by side",
		page: `<div id=c aria-label=State onclick="for (const b of children) b.ariaPressed = b == event.target"><button aria-pressed=false>Virginia</button><button aria-pressed=true>Texas</button><button aria-pressed=false>Ohio</button></div>
			<button onclick="end(c.querySelector('[aria-pressed=true]').textContent)">Keep</button>`,
		steps: virginia, log: want,
	}, flow{
		name: "a list inside the box, folded up or left open",
		page: `<div id=w aria-label=State style="border: 1px solid; width: 200px" onclick="m.style.height = event.target.parentNode == m ? 0 : 'auto'"><span id=c>Pick one</span>
			<div id=m style="height: 0; overflow: hidden" onclick="set(event.target.textContent)"><div>West Virginia</div><div>Virginia</div><div>Texas</div></div></div>` + lists,
		steps: choose("State", "Texas") + virginia, log: want,
	}, flow{
		name: "a list that is clipped away",
		page: opener + `<script>const hide = on => box.style.clip = on ? 'rect(0, 0, 0, 0)' : 'auto'
			list(states, text => { c.textContent = text; hide(true) }); hide(true); c.onclick = () => hide(false)</script>`,
		steps: virginia, log: want,
	}, flow{
		name:  "an option that is only highlighted is not yet chosen",
		page:  opener + `<script>c.textContent = 'Floor 3'; c.onclick = () => { list(['Floor 1', 'Floor 2'], set, 'role=option'); box.firstChild.ariaSelected = true }</script>`,
		steps: choose("State", "Floor 1") + keep, log: []string{"Floor 1"},
	}, flow{
		name: "tags with no roles",
		page: opener + `<script>const on = new Set(['Texas', 'West Virginia']); window.held = () => [...on].join()
			const draw = () => c.innerHTML = [...on].map(s => '<span style="margin-right: 9px">' + s + '</span>').join(''); draw()
			c.onclick = () => box ? shut() : list(states, text => { on.delete(text) || on.add(text); draw() })</script>`,
		steps: choose("State", "Texas", "Virginia") + keep, log: []string{"Texas,West Virginia,Virginia"},
	}, flow{
		name:  "a second line with no pointer",
		page:  opener + `<script>c.onclick = () => list(['<div>Richmond</div><div class=note>Virginia</div>', '<div>Virginia</div><div class=note>United States</div>'], (_, row) => set(row.firstChild.textContent))</script>`,
		steps: virginia, log: want,
	}, flow{
		name: "the search box is in the list, and the page is large",
		page: opener + `<script>document.body.insertAdjacentHTML('beforeend', '<table>' + '<tr><td>Virginia<td><a href=#>Open</a>'.repeat(5000))
			c.onclick = () => { list([]); box.innerHTML = '<input placeholder=Search><ul></ul>'
				box.oninput = e => box.lastChild.innerHTML = states.filter(s => s.includes(e.target.value)).map(s => '<li onclick="set(textContent)">' + s).join('') }</script>`,
		steps: virginia, log: want,
	}, flow{
		name:  "an option that leaves the page",
		page:  opener + `<script>c.onclick = () => list(states.map(s => '<a style="display: block" href="/chosen?s=' + s + '">' + s + '</a>'), () => {})</script>`,
		pages: site.Pages{"/chosen": func(c *site.Call) { c.Log(c.Param("s")); c.HTML("<p>Finished") }},
		steps: choose("State", "Virginia") + finished, log: want,
	})
}

func TestSelectRefuses(t *testing.T) {
	var flows []flow
	for name, c := range map[string]struct{ page, message string }{
		"near matches":       {opener + `<script>c.onclick = () => list(['West <b>Virginia</b>', '<b>Virginia</b> Beach'], log)</script>`, `no option "Virginia". It offers "West Virginia", "Virginia Beach"`},
		"a disabled option":  {opener + `<script>c.onclick = () => list(states, log, 'role=option aria-disabled=true')</script>`, `"Virginia" is disabled`},
		"a click ignored":    {opener + `<script>c.onclick = () => list(states, shut)</script>`, `shows "Pick one" after "Virginia"`},
		"another option":     {opener + `<script>c.onclick = () => list(states, () => set('West Virginia'))</script>`, `shows "West Virginia" after`},
		"a choice undone":    {opener + `<script>c.onclick = () => list(states, text => { set(text); setTimeout(() => set('Pick one'), 30) })</script>`, `shows "Pick one" after`},
		"a slow refusal":     {opener + `<script>c.onclick = () => list(states, text => { set(text); fetch('/slow').then(r => r.text()).then(() => set('Pick one')) })</script>`, `shows "Pick one" after`},
		"a submit button":    {opener + `<script>c.onclick = () => list(['<form method=post onsubmit="log(1)"><button>Virginia</button></form>'], log)</script>`, `sends a form`},
		"no list":            {opener + `<p onclick="log('decoy')">Virginia`, `opened no list`},
		"a search echoed":    {searcher + `<script>c.oninput = () => list(['No results for <b>' + c.value + '</b>'], log)</script>`, `no option "Virginia"`},
		"only a search left": {searcher + `<script>c.oninput = () => list(states, () => {})</script>`, `after "Virginia" was chosen`},
	} {
		flows = append(flows, flow{
			name: name, page: c.page, pages: site.Pages{"/slow": site.Slow(150*time.Millisecond, "")},
			steps: hurried(choose("State", "Virginia")) + keep, reason: v1alpha1.ReasonValueRejected, message: c.message,
		})
	}
	runFlows(t, append(flows, flow{
		name:   "two equal options",
		page:   opener + `<script>c.onclick = () => list(['Virginia', 'Texas', 'Virginia'], log, 'role=option')</script>`,
		steps:  choose("State", "Virginia") + keep,
		reason: v1alpha1.ReasonTargetAmbiguous, message: `more than one option`,
	}, flow{
		name:   "two values for a drop-down that keeps one",
		page:   opener + `<script>c.onclick = () => list(states)</script>`,
		steps:  choose("State", "Virginia", "Texas") + keep,
		reason: v1alpha1.ReasonValueRejected, message: `shows "Texas" after "Virginia, Texas"`,
	})...)
}

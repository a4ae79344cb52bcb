package runner_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/test/site"
)

// npm loads scripts and style sheets from node_modules.
func npm(files ...string) string {
	var tags strings.Builder
	for _, file := range files {
		if strings.HasSuffix(file, ".css") {
			fmt.Fprintf(&tags, `<link rel=stylesheet href="/npm/%s">`, file)
		} else {
			fmt.Fprintf(&tags, `<script src="/npm/%s"></script>`, file)
		}
	}
	return tags.String()
}

// bundle serves a module with its imports, for libraries that have no build for a script tag.
func bundle(t *testing.T, source string) site.Handler {
	t.Helper()
	site.NeedPackages(t)
	build := exec.CommandContext(t.Context(), filepath.Join(site.Root(), "node_modules", ".bin", "esbuild"), "--bundle", "--minify", "--log-level=error")
	var problems strings.Builder
	build.Dir, build.Stdin, build.Stderr = site.Root(), strings.NewReader(source), &problems
	code, err := build.Output()
	if err != nil {
		t.Fatalf("esbuild: %v\n%s", err, &problems)
	}
	return func(c *site.Call) {
		c.Header().Set("Content-Type", "text/javascript")
		_, _ = c.Write(code)
	}
}

// choose is a select step. Its target is a label, unless it is written out in braces.
func choose(target string, values ...string) string {
	quoted := make([]string, len(values))
	for i, value := range values {
		quoted[i] = fmt.Sprintf("%q", value)
	}
	return act("select", target, "values: ["+strings.Join(quoted, ", ")+"]")
}

func enter(target, value string) string { return act("fill", target, fmt.Sprintf("value: %q", value)) }

func act(action, target string, fields ...string) string {
	if !strings.HasPrefix(target, "{") {
		target = fmt.Sprintf("{label: %q}", target)
	}
	return fmt.Sprintf("\n- {%s}", strings.Join(append([]string{"action: " + action, "target: " + target}, fields...), ", "))
}

// hurried gives a step that is going to fail a short timeout.
func hurried(step string) string {
	return strings.TrimSuffix(step, "}") + ", timeout: 4s}"
}

// keep clicks the button with which a page logs what its widgets hold.
var keep = click("Keep") + finished

// optionData has near matches before the exact one, and a list that is too long to draw.
const optionData = `<script>
const states = ['Alabama', 'West Virginia', 'Virginia Beach', 'Virginia', 'Texas']
const items = Array.from({length: 1000}, (_, i) => 'Item ' + i)
const pairs = list => list.map((label, i) => ({label, value: 'v' + i}))
</script>`

const nativeStates = `<option value="">Pick one<option value=al>Alabama<option value=wv>West Virginia<option value=vb>Virginia Beach<option value=va>Virginia<option value=tx>Texas`

// enhancedSelects is a form whose selects a library replaces, through enhance(select).
func enhancedSelects(enhance string) string {
	return `<form onsubmit="log('submitted'); return false" style="width:400px">
		<div><label for=a>State</label><select id=a style="width:300px">` + nativeStates + `</select></div>
		<div><label for=b>Visited</label><select id=b multiple style="width:300px">` + strings.Replace(nativeStates, "=tx", "=tx selected", 1) + `</select></div>
		<div><label for=c>Item</label><select id=c style="width:300px"></select></div>
		<button type=button onclick="end([a.value, [...b.selectedOptions].map(o => o.value).sort(), c.value].join('|'))">Keep</button></form>` + optionData + `
		<script>for (const item of items) c.add(new Option(item)); for (const select of [a, b, c]) ` + enhance + `</script>`
}

func TestLibrariesThatReplaceASelect(t *testing.T) {
	site.NeedPackages(t)
	var flows []flow
	for name, page := range map[string]string{
		"select2":    npm("jquery/dist/jquery.min.js", "select2/dist/js/select2.min.js", "select2/dist/css/select2.min.css") + enhancedSelects(`$(select).select2()`),
		"Choices":    npm("choices.js/public/assets/scripts/choices.min.js", "choices.js/public/assets/styles/choices.min.css") + enhancedSelects(`new Choices(select, {removeItemButton: true})`),
		"Tom Select": npm("tom-select/dist/js/tom-select.complete.min.js", "tom-select/dist/css/tom-select.css") + enhancedSelects(`new TomSelect(select, {plugins: select.multiple ? ['remove_button'] : []})`),
	} {
		flows = append(flows, flow{
			name: name, page: page,
			steps: choose("State", "tx") + choose("State", "Virginia") + choose("State", "Virginia") + choose("Visited", "Virginia", "Texas", "Alabama") + choose("Item", "Item 870") + keep,
			log:   []string{"va|al,tx,va|Item 870"},
		}, flow{
			name: name + " without the option", page: page,
			steps:  hurried(choose("State", "Virgin")) + keep,
			reason: v1alpha1.ReasonValueRejected, message: `no option "Virgin". It offers .*"West Virginia"`,
		})
	}
	runFlows(t, flows...)
}

func TestLibrariesForText(t *testing.T) {
	site.NeedPackages(t)
	const masked = `<p><label>Phone <input id=p value=2025550199></label><p><label>Amount <input id=m></label><p><label>Date <input id=d></label>
		<p><button onclick="end([p.value, m.value, d.value].join('|'))">Keep</button>`
	steps := enter("Phone", "3025550100") + enter("Amount", "1234.5") + enter("Date", "09/03/2026") + keep
	runFlows(t, flow{
		name: "IMask",
		page: npm("imask/dist/imask.min.js") + masked + `<script>IMask(p, {mask: '+{1} (000) 000-0000', lazy: false})
			IMask(m, {mask: Number, radix: '.', thousandsSeparator: ','}); IMask(d, {mask: '00/00/0000', lazy: false})</script>`,
		steps: steps, log: []string{"+1 (302) 555-0100|1,234.5|09/03/2026"},
	}, flow{
		name: "Inputmask",
		page: npm("inputmask/dist/inputmask.min.js") + masked + `<script>Inputmask('(999) 999-9999').mask(p)
			Inputmask('currency', {prefix: '$ '}).mask(m); Inputmask('datetime', {inputFormat: 'dd/MM/yyyy'}).mask(d)</script>`,
		steps: steps, log: []string{"(302) 555-0100|$ 1,234.50|09/03/2026"},
	}, flow{
		name: "Cleave",
		page: npm("cleave.js/dist/cleave.min.js") + masked + `<script>new Cleave(p, {blocks: [3, 3, 4], delimiter: '-'})
			new Cleave(m, {numeral: true}); new Cleave(d, {date: true})</script>`,
		steps: steps, log: []string{"302-555-0100|1,234.5|09/03/2026"},
	}, flow{
		name:   "a mask that drops the decimal point",
		page:   npm("imask/dist/imask.min.js") + masked + `<script>IMask(m, {mask: '000000'})</script>`,
		steps:  enter("Amount", "12.50") + keep,
		reason: v1alpha1.ReasonValueRejected, message: `holds "1250" instead of "12.50"`,
	}, flow{
		name: "Quill",
		page: npm("quill/dist/quill.js", "quill/dist/quill.snow.css") + `<div id=e><p>Old <b>text</b><ul><li>and more</ul></div>
			<button onclick="end(q.getText())">Keep</button><script>const q = new Quill(e, {theme: 'snow'})</script>`,
		steps: enter("{css: .ql-editor}", "") + enter("{css: .ql-editor}", "Draft") + keep,
		log:   []string{"Draft\n"},
	}, flow{
		name: "Quill with lines",
		page: npm("quill/dist/quill.js", "quill/dist/quill.snow.css") + `<div id=e><p>Old <b>text</b></div>
			<button onclick="end(q.getText())">Keep</button><script>const q = new Quill(e, {theme: 'snow'})</script>`,
		steps: enter("{css: '#e'}", "Dear <b>Kim</b>,\nthank you.") + keep,
		log:   []string{"Dear <b>Kim</b>,\nthank you.\n"},
	}, flow{
		name: "flatpickr, whose calendar covers what comes next",
		page: npm("flatpickr/dist/flatpickr.min.js", "flatpickr/dist/flatpickr.min.css") + `<p><label>From <input id=a></label><p><label>To <input id=b></label>
			<p style="margin-left:80px"><button onclick="end([a, b].map(i => i._flatpickr.selectedDates[0]?.getDate()))">Keep</button><script>flatpickr([a, b], {allowInput: true})</script>`,
		steps: enter("From", "2026-03-09") + enter("To", "2026-03-12") + keep,
		log:   []string{"9,12"},
	}, flow{
		name:   "flatpickr that takes no typing",
		page:   npm("flatpickr/dist/flatpickr.min.js", "flatpickr/dist/flatpickr.min.css") + `<label>From <input id=a></label><script>flatpickr(a)</script>`,
		steps:  hurried(enter("From", "2026-03-09")) + keep,
		reason: v1alpha1.ReasonValueRejected, message: `takes no text`,
	})
}

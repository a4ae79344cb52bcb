package runner_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/test/site"
)

const listItems = `- {action: extract, target: {role: listitem}, all: true, saveAs: rows, timeout: 20s`

func TestExtractValues(t *testing.T) {
	runFlows(t, flow{
		name: "typed rows, without the hidden one",
		page: `<base href=https://shop.example/de/><table lang=de><thead><tr><th>Nr<th>Betrag<tbody>
			<tr><td><a href="r/1?a=b">007</a><td>1.234&nbsp;€<td>03.04.2026<td><input type=checkbox checked><td><i>eilig</i>
			<tr hidden><td><a href=x>template</a>
			<tr><td><a href=/r/2>008</a><td>−12 €<td>1. März 2026<td><input type=checkbox><td></table>`,
		steps: `
- action: extract
  target: {css: tbody tr}
  all: true
  saveAs: rows
  fields:
  - {name: id, target: {role: link}}
  - {name: link, target: {role: link}, attribute: href}
  - {name: total, target: {role: cell, nth: 1}, type: money}
  - {name: due, target: {css: "td:nth-child(3)"}, type: date}
  - {name: paid, target: {xpath: "td[4]"}, type: boolean}
  - {name: note, target: {css: i}, optional: true}`,
		output: `{rows: [{id: "007", link: "https://shop.example/de/r/1?a=b", total: 1234, due: "2026-04-03", paid: true, note: eilig},
  {id: "008", link: "https://shop.example/r/2", total: -12, due: "2026-03-01", paid: false, note: null}]}`,
	}, flow{
		name: "controls give what they hold now, each under its own name",
		page: `<form lang=de><label>Name <input value=old></label><label>Weight <input type=number step=any value=1.234></label>
			<label>Size <select><option value=s>Small<option value=l>Large</select></label><input type=hidden name=token value=t1><button disabled>Go</button></form>`,
		steps: `
- {action: fill, target: {label: Name}, value: new}
- {action: fill, target: {label: Size}, value: l}
- action: extract
  target: {css: form}
  fields:
  - {name: who, target: {label: Name}}
  - {name: weight, target: {label: Weight}, type: number}
  - {name: shown, target: {label: Size}}
  - {name: code, target: {label: Size}, attribute: value}
  - {name: token, target: {css: "[name=token]"}}
  - {name: locked, target: {role: button}, attribute: disabled, type: boolean}`,
		output: `{who: new, weight: 1.234, shown: Large, code: l, token: t1, locked: true}`,
	}, flow{
		name: "frames and shadow roots, around the rows and inside them",
		page: `<iframe src=$OTHER/list></iframe>`,
		pages: site.Pages{"/list": `<ul><li><div><template shadowrootmode=open><b>one</b></template></div><iframe srcdoc="<p>1</p>"></iframe>
			<li><div><template shadowrootmode=open><b>two</b></template></div><iframe srcdoc="<p>2</p>"></iframe></ul>`},
		steps: `- {action: extract, target: {role: listitem, within: [{css: iframe}]}, all: true, saveAs: rows, fields: [
  {name: word, target: {css: b}}, {name: number, target: {css: p, within: [{css: iframe}]}, type: integer}]}`,
		output: `{rows: [{word: one, number: 1}, {word: two, number: 2}]}`,
	}, flow{
		name:   "an input in a pattern matches only itself",
		page:   `<p>axb: 1, a.b: 2</p>`,
		inputs: map[string]any{"key": "a.b"},
		steps:  `- {action: extract, target: {css: p}, fields: [{name: got, pattern: '{{ key }}: (\d+)', type: integer}]}`,
		output: `{got: 2}`,
	}, flow{
		name:   "the element of a loop is the row",
		page:   `<ul><li>a <b>1</b><li>b <b>2</b></ul>`,
		steps:  `- {action: forEach, target: {role: listitem}, as: line, block: read}`,
		rest:   `blocks: [{name: read, steps: [{action: extract, target: {css: b, within: [{ref: line}]}, all: true, saveAs: rows}]}]`,
		output: `{rows: ["1", "2"]}`,
	}, flow{
		name:   "an empty cell does not move the others up",
		page:   `<ul><li><b>a</b><b></b><b hidden>no</b><b>c</b></ul>`,
		steps:  listItems + `, fields: [{name: second, target: {css: b, nth: 1}}, {name: third, target: {css: b, nth: 2}}]}`,
		output: `{rows: [{second: "", third: c}]}`,
	}, flow{
		name:   "limit takes the first rows",
		page:   `<ul><li>a<li>b <span hidden>no</span><li>c</ul>`,
		steps:  listItems + `, limit: 2}`,
		output: `{rows: [a, b]}`,
	}, flow{
		name: "ten thousand rows",
		page: `<table>` + strings.Repeat(`<tr><td>A<td><a href=/x>B</a><td>$1,200.50<td>2026-03-04<td>yes`, 10_000) + `</table>`,
		steps: `- {action: extract, target: {role: row}, all: true, saveAs: rows, timeout: 90s, fields: [{name: a, target: {css: "td:nth-child(1)"}},
  {name: b, target: {role: link}}, {name: c, target: {css: "td:nth-child(3)"}, type: money}, {name: d, target: {css: "td:nth-child(4)"}, type: date},
  {name: e, target: {role: cell, nth: 4}, type: boolean}]}`,
		check: func(t *testing.T, h *host) {
			var output struct{ Rows []json.RawMessage }
			if err := json.Unmarshal([]byte(h.artifacts[protocol.OutputFile]), &output); err != nil || len(output.Rows) != 10_000 {
				t.Fatalf("got %d rows (%v)", len(output.Rows), err)
			}
			if got, want := string(output.Rows[9999]), `{"a":"A","b":"B","c":1200.5,"d":"2026-03-04","e":true}`; got != want {
				t.Errorf("the last row is %s, want %s", got, want)
			}
		},
	})
}

func TestExtractWaits(t *testing.T) {
	runFlows(t, flow{
		name:   "for the rows that a click asked for",
		page:   `<button onclick="fetch('/rows').then(r => r.text()).then(t => list.innerHTML = t)">Search</button><ul id=list><li>stale</ul>`,
		pages:  site.Pages{"/rows": site.Slow(600*time.Millisecond, `<li>new`)},
		steps:  click("Search") + "\n" + listItems + `}`,
		output: `{rows: [new]}`,
	}, flow{
		name:   "for min rows",
		page:   `<ul id=list><li>a</ul><script>setTimeout(() => list.innerHTML += '<li>b', 1800)</script>`,
		steps:  listItems + `, min: 2}`,
		output: `{rows: [a, b]}`,
	}, flow{
		name:   "for a cell that is still loading",
		page:   `<p id=sum>Loading…</p><script>setTimeout(() => sum.textContent = '(3.00)', 1800)</script>`,
		steps:  `- {action: extract, target: {css: p}, fields: [{name: total, type: money}]}`,
		output: `{total: -3}`,
	}, flow{
		name:   "and then believes an empty list",
		page:   `<ul></ul><p>Nothing yet</p>`,
		steps:  listItems + `, min: 0}`,
		output: `{rows: []}`,
	}, flow{
		name:   "and lets an interrupt clear the way first",
		page:   `<button onclick="this.outerHTML = '<ul><li>a</ul>'">Stay signed in</button>`,
		steps:  listItems + `, min: 0}`,
		rest:   "interrupts: [{target: {text: Stay signed in}, block: stay}]\nblocks: [{name: stay, steps: [{action: click, target: {role: button}}]}]",
		output: `{rows: [a]}`,
	})
}

func TestExtractStops(t *testing.T) {
	const none = `, all: true, min: 0, saveAs: rows, timeout: 3s}`
	status := func(code int) site.Pages {
		return site.Pages{"/rows": func(c *site.Call) { c.Status(code, "<p>Sorry</p>") }}
	}
	runFlows(t, flow{
		name: "no rows on an outage", pages: status(503),
		steps:  "- {action: goto, value: /rows}\n- {action: extract, target: {role: row}" + none,
		reason: v1alpha1.ReasonSiteUnavailable, message: "503",
	}, flow{
		name: "no rows on a refusal", pages: status(403),
		steps:  "- {action: goto, value: /rows}\n- {action: extract, target: {role: row}" + none,
		reason: v1alpha1.ReasonTargetNotFound, message: "403",
	}, flow{
		name: "no rows in a frame that failed", page: `<iframe src=/rows></iframe>`, pages: status(500),
		steps:  "- {action: extract, target: {role: row, within: [{css: iframe}]}" + none,
		reason: v1alpha1.ReasonTargetNotFound, message: "no row",
	}, flow{
		name: "too few rows", page: `<ul><li>a</ul>`,
		steps:  `- {action: extract, target: {role: listitem}, all: true, min: 3, saveAs: rows, timeout: 2s}`,
		reason: v1alpha1.ReasonTargetNotFound, message: "min is 3, and the page has only 1 of listitem",
	}, flow{
		name: "two matches without all", page: `<p>a<p>b`,
		steps:  `- {action: extract, target: {css: p}, saveAs: text}`,
		reason: v1alpha1.ReasonTargetAmbiguous, message: "2 elements match .*add all: true",
	}, flow{
		name: "two matches for a field", page: `<ul><li><b>1</b><li><b>2</b><b>3</b></ul>`,
		steps:  listItems + `, fields: [{name: price, target: {css: b}}]}`,
		reason: v1alpha1.ReasonTargetAmbiguous, message: `2 elements match the field price of row 2: .*"2".*"3"`,
	}, flow{
		name: "a missing field", page: `<ul><li><b>1</b><li>none</ul>`,
		steps:  `- {action: extract, target: {role: listitem}, all: true, saveAs: rows, timeout: 2s, fields: [{name: price, target: {css: b}}]}`,
		reason: v1alpha1.ReasonExtractionFailed, message: "the field price of row 2 cannot be read: nothing matches",
	}, flow{
		name: "a date with two readings", page: `<p lang=en>03/04/2026</p>`,
		steps:  `- {action: extract, target: {css: p}, timeout: 2s, fields: [{name: due, type: date}]}`,
		reason: v1alpha1.ReasonExtractionFailed, message: `the field due cannot be read: .*locale.*"03/04/2026"`,
	}, flow{
		name: "a password field", page: `<p><input type=password value=hunter2></p>`,
		steps:  `- {action: extract, target: {css: p}, saveAs: text}`,
		reason: v1alpha1.ReasonExtractionFailed, message: "password field",
	}, flow{
		name: "a password field's attribute", page: `<input type=password value=hunter2>`,
		steps:  `- {action: extract, target: {css: input}, fields: [{name: text, attribute: VALUE}]}`,
		reason: v1alpha1.ReasonExtractionFailed, message: "password field",
	}, flow{
		name: "a secret where the message is cut short", page: `<p>` + strings.Repeat("x ", 143) + `Quillfeather heronsbill</p>`,
		secrets: map[string]string{"password": "Quillfeather heronsbill"},
		steps:   `- {action: extract, target: {css: p}, timeout: 2s, fields: [{name: total, type: number}]}`,
		reason:  v1alpha1.ReasonExtractionFailed, message: `\[secret`,
	})
}

func TestExtractFromFiles(t *testing.T) {
	invoice, err := os.ReadFile("../internal/extract/pdf/testdata/chrome.pdf")
	if err != nil {
		t.Fatal(err)
	}
	of := func(name, content string, f flow) flow {
		f.pages = site.Pages{"/" + name: site.File("application/octet-stream", "attachment", content)}
		f.steps = "- {action: download, value: /" + name + ", saveAs: got}\n" + f.steps
		f.log, f.files = []string{"GET /" + name}, map[string]string{name: content}
		return f
	}
	runFlows(t, of("invoice.pdf", string(invoice), flow{
		name: "a PDF's total and lines",
		steps: `
- {action: extract, file: "{{ got }}", fields: [{name: total, pattern: '^Total (.+)', type: money}, {name: due, pattern: 'Due (.+)', type: date}]}
- {action: extract, file: invoice.pdf, all: true, saveAs: lines, fields: [{name: item, pattern: '^(.+) \d+ ×'}, {name: price, pattern: '× (.+)', type: money}]}`,
		rest:   `output: '[total, due, lines]'`,
		output: `[1234.5, "2026-03-04", [{item: Office coffee, price: 17.25}, {item: Größe Überweisung, price: 1200}]]`,
	}), of("list.csv", "id;sum\r\nA;1.200\r\nB;3,5\r\n", flow{
		name:   "a text file",
		steps:  `- {action: extract, file: "{{ got }}", all: true, saveAs: rows, fields: [{name: sum, pattern: ';([\d.,]+)$', type: number}]}`,
		rest:   `output: rows`,
		output: `[{sum: 1200}, {sum: 3.5}]`,
	}), of("sums.txt", "Subtotal 10\nGrand total 12\n", flow{
		name:   "a pattern that finds two values",
		steps:  `- {action: extract, file: "{{ got }}", fields: [{name: total, pattern: 'total (\d+)'}]}`,
		reason: v1alpha1.ReasonExtractionFailed, message: "matches 2 times",
	}), of("broken.pdf", "%PDF-1.4\n1 0 obj <</Kids[[[ %%EOF", flow{
		name:   "a damaged PDF",
		steps:  `- {action: extract, file: "{{ got }}", saveAs: text}`,
		reason: v1alpha1.ReasonExtractionFailed, message: `"broken.pdf" cannot be read: it is a damaged PDF`,
	}))
}

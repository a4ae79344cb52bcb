package runner_test

import (
	"fmt"
	"strings"
	"testing"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/test/site"
)

func outcomes(w *protocol.Work, _ *site.Site) {
	w.Outcomes = []v1alpha1.Outcome{
		{Code: "NoInvoiceYet", Result: v1alpha1.ResultSucceeded},
		{Code: "PortalClosed", Description: "the portal is closed", Result: v1alpha1.ResultFailed},
	}
}

func endsWith(outcome string) func(*testing.T, *host) {
	return func(t *testing.T, h *host) {
		if h.result.Outcome != outcome {
			t.Errorf("the outcome is %q, want %q", h.result.Outcome, outcome)
		}
	}
}

func TestConditions(t *testing.T) {
	const buttons = `<button onclick="log('a')">A</button><button onclick="end('b')">B</button>`
	runFlows(t, flow{
		name: "when, whenVisible and optional", page: buttons + `<script>setTimeout(()=>document.body.append('Late notice'),300)</script>`,
		inputs: map[string]any{"kind": "b"},
		steps: `
- {action: click, target: {text: "{{ kind.missing }}"}, when: kind == 'a'}
- {action: click, target: {text: Nothing}, optional: true}
- {action: click, target: {text: A}, whenVisible: {text: Nothing}}
- {action: click, target: {text: A}, whenVisible: {text: Late notice, match: contains}}
- {action: call, block: b, when: kind == 'b'}` + finished,
		rest: `blocks: [{name: b, steps: [{action: click, target: {text: B}}]}]`,
		log:  []string{"a", "b"},
	}, flow{
		name: "a path whose proof is skipped is no success", page: buttons,
		steps:  click("A") + "\n- {action: assert, expect: {url: /}, when: 'false'}",
		log:    []string{"a"},
		reason: v1alpha1.ReasonNotProven,
	}, flow{
		name: "a finish needs evidence to succeed", page: buttons, work: outcomes,
		steps:  `- {action: finish, outcome: NoInvoiceYet}`,
		reason: v1alpha1.ReasonNotProven,
	}, flow{
		name: "a finish that the page led to", page: "<p>No invoices</p>", work: outcomes,
		steps: `- {action: finish, outcome: NoInvoiceYet, whenVisible: {text: No invoices}}` + click("A") + finished,
		check: endsWith("NoInvoiceYet"),
	}, flow{
		name: "an error page has no optional element", pages: site.Pages{"/": func(c *site.Call) { c.Status(503, "Busy") }},
		steps:  "- {action: click, target: {text: A}, optional: true}\n- {action: assert, that: 'true'}",
		reason: v1alpha1.ReasonSiteUnavailable,
	}, flow{
		name: "the output is checked", page: "<p>Finished", steps: finished, rest: `output: "{'total': 'much'}"`,
		work: func(w *protocol.Work, _ *site.Site) {
			w.OutputSchema = []byte(`{"properties": {"total": {"type": "number"}}}`)
		},
		output: `{total: much}`,
		reason: v1alpha1.ReasonInvalidOutput, message: "/total",
	})
}

func TestInterrupts(t *testing.T) {
	const rest = `
blocks:
- {name: banner, steps: [{action: click, target: {role: button, name: Accept}}]}
- {name: closed, steps: [{action: finish, outcome: PortalClosed}]}
interrupts:
- {target: {text: We use cookies}, block: banner}
- {target: {text: Down for maintenance}, block: closed}`
	banner := func(accept string) string {
		return `<button onclick="end('go')">Go</button><div id=o style="position:fixed;inset:0"><p>We use cookies</p><button onclick="log('accepted');` + accept + `">Accept</button></div>`
	}
	runFlows(t, flow{
		name: "a banner is closed", page: banner("o.remove()"), steps: click("Go") + finished, rest: rest,
		log: []string{"accepted", "go"},
	}, flow{
		name: "an interrupt runs once", page: banner(""), rest: rest,
		steps:  `- {action: click, target: {text: Go}, timeout: 2s}` + finished,
		log:    []string{"accepted"},
		reason: v1alpha1.ReasonTargetNotFound, message: "covered by",
	}, flow{
		name: "an interrupt ends the Run", page: "<h1>Down for maintenance</h1>", steps: click("Go") + finished, rest: rest, work: outcomes,
		reason: "PortalClosed", message: "the portal is closed", check: endsWith("PortalClosed"),
	})
}

func TestForEach(t *testing.T) {
	const loop = `- {action: forEach, target: {role: listitem}, as: row, block: row}`
	const block = `blocks: [{name: row, steps: [{action: click, target: {role: button, within: [{ref: row}]}}]}]`
	// The list is drawn from its data into the nodes that are there, as a framework without keys does.
	drawn := func(rows, change string) string {
		return `<ul id=l></ul><p>Finished</p><script>let rows=` + rows + `;function draw(){while(l.children.length>rows.length)l.lastChild.remove();
			rows.forEach((r,i)=>(l.children[i]??l.appendChild(document.createElement('li'))).innerHTML=r+' <button onclick="act('+i+')">Mark</button>')}
			function act(i){log(rows[i]);` + change + `;draw()}draw()</script>`
	}
	runFlows(t, flow{
		name: "rows that go as they are dealt with", page: drawn(`['A 1','B 2','C 3']`, `rows.splice(i,1)`), steps: loop + finished, rest: block,
		log: []string{"A 1", "B 2", "C 3"},
	}, flow{
		name: "rows that move to the end", page: drawn(`['A 1','B 2','C 3']`, `rows.push(rows.splice(i,1)[0]+' done')`), steps: loop + finished, rest: block,
		log: []string{"A 1", "B 2", "C 3"},
	}, flow{
		name: "rows that read alike", page: drawn(`['A','A','A']`, `rows.splice(i,1)`), steps: loop + finished, rest: block,
		log: []string{"A", "A", "A"},
	}, flow{
		name: "a row that has gone is not replaced by its neighbour", page: drawn(`['A 1','B 2','C 3']`, `rows.splice(1,1)`), steps: loop + finished,
		rest:   strings.Replace(block, "action: click", "action: click, timeout: 1s", 1),
		log:    []string{"A 1"},
		reason: v1alpha1.ReasonTargetNotFound, message: "step 2, item 2, block row, step 1",
	}, flow{
		name:  "each pass leaves the page, and saves an object",
		page:  `<ul><li>Order 1 <a href=/o?n=1>View</a><li>Order 2 <a href=/o?n=2>View</a></ul>`,
		pages: site.Pages{"/o": `<h1></h1><script>document.querySelector('h1').textContent='No. '+location.search.slice(3)</script>`},
		steps: `- {action: forEach, target: {role: listitem}, as: order, block: visit, saveAs: orders}`,
		rest: `blocks: [{name: visit, steps: [{action: click, target: {text: View, within: [{ref: order}]}},
  {action: extract, target: {role: heading}, saveAs: title}, {action: back}]}]`,
		output: `{orders: [{title: No. 1}, {title: No. 2}]}`,
	}, flow{
		name: "a list of values", page: `<input aria-label=Month onchange="end(value)">`,
		inputs: map[string]any{"months": []string{"Jan", "Feb"}},
		steps:  `- {action: forEach, over: months, as: month, block: one}` + finished,
		rest:   `blocks: [{name: one, steps: [{action: fill, target: {label: Month}, value: "{{ month }}"}, {action: press, value: Enter}]}]`,
		log:    []string{"Jan", "Feb"},
	}, flow{
		name: "no rows is no proof", page: "<p>Nothing here", steps: loop,
		rest:   `blocks: [{name: row, steps: [{action: download, target: {ref: row}}]}]`,
		reason: v1alpha1.ReasonNotProven, message: "min: 0",
	})
}

func TestPaginate(t *testing.T) {
	const (
		loop  = `- {action: paginate, target: {text: Next}, block: page, timeout: 3s`
		block = `blocks: [{name: page, steps: [{action: extract, target: {role: listitem}, all: true, saveAs: rows}]}]`
	)
	served := func(next func(page string) string) site.Pages {
		return site.Pages{"/": func(c *site.Call) { c.HTML(fmt.Sprintf("<ul><li>p%s</ul>%s", c.Param("p"), next(c.Param("p")))) }}
	}
	endless := served(func(p string) string { return `<a href="/?p=` + p + `1">Next</a>` })
	runFlows(t, flow{
		name: "until the link is greyed out", steps: loop + "}", rest: block,
		pages: served(func(p string) string {
			return map[string]string{"": `<a href="/?p=2">Next</a>`, "2": `<span class="page-item disabled"><a href=#>Next</a></span>`}[p]
		}),
		output: `{rows: [p, p2]}`,
	}, flow{
		name: "a slow pager that swaps its rows", steps: loop + "}", rest: block,
		page:   `<ul><li id=r>1</ul><button onclick="setTimeout(()=>disabled=++r.textContent>1,1500)">Next</button>`,
		output: `{rows: ["1", "2"]}`,
	}, flow{
		name: "load more gives each row once", steps: loop + "}", rest: block,
		page:   `<ul id=l><li>1</ul><button onclick="l.insertAdjacentHTML('beforeend','<li>'+(l.children.length+1));hidden=l.children.length>2">Next</button>`,
		output: `{rows: ["1", "2", "3"]}`,
	}, flow{
		name: "until", steps: loop + ", until: rows.size() > 1}", rest: block, pages: endless, output: `{rows: [p, p1]}`,
	}, flow{
		name: "reaching the limit fails", steps: loop + ", limit: 3}", rest: block, pages: endless,
		output: `{rows: [p, p1, p11]}`, reason: v1alpha1.ReasonLimitExceeded, message: "after 3 pages",
	}, flow{
		name: "a pager that goes round", steps: loop + "}", rest: block,
		pages: served(func(p string) string {
			return map[string]string{"": `<a href="/?p=2">Next</a>`, "2": `<a href=/>Next</a>`}[p]
		}),
		reason: v1alpha1.ReasonLimitExceeded, message: "leads back to page 1",
	}, flow{
		name: "a list of one page", steps: loop + "}", rest: block, page: `<ul><li>1</ul><a href=/help>Help</a><button disabled>Older</button>`, output: `{rows: ["1"]}`,
	}, flow{
		name: "a pager by another name is not the last page", steps: loop + "}", rest: block, page: `<ul><li>1</ul><a href=/2>Older entries »</a>`,
		output: `{rows: ["1"]}`, reason: v1alpha1.ReasonTargetNotFound, message: "seems to lead to a next page",
	}, flow{
		name: "a pager that does nothing", steps: loop + "}", rest: block, page: `<ul><li>1</ul><a href=#>Next</a>`,
		output: `{rows: ["1"]}`, reason: v1alpha1.ReasonTargetNotFound, message: "did not change",
	})
}

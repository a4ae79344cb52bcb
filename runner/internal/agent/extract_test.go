package agent_test

import (
	"fmt"
	"strings"
	"testing"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/model/modeltest"
)

func TestExtractionIsLearnedOnce(t *testing.T) {
	repeat := func(format string, rows ...[]any) (html string) {
		for _, row := range rows {
			html += fmt.Sprintf(format, row...)
		}
		return html
	}
	today, tomorrow := [][]any{{"Tides", "1,035"}, {"Moss", "28"}, {"Salt", "7"}}, [][]any{{"Kilns", "1"}, {"Owls", "2,500"}}
	const rows = `{action: extract, name: posts, data: [{title: Tides, points: 1035}, {title: Moss, points: 28}]}`
	const posts = `{posts: [{title: Kilns, points: 1}, {title: Owls, points: 2500}]}`
	list := func(before, format, after string) [2]string {
		return [2]string{before + repeat(format, today...) + after, before + repeat(format, tomorrow...) + after}
	}
	for name, c := range map[string]struct {
		pages          [2]string
		steps, outcome string
	}{
		"a list beside a menu": {list(`<ul><li><a href=/>Home</a><li><a href=/>New</a></ul><ol>`, `<li><a href=/p>%s</a> <small><b>%s points</b> by kim</small>`, `</ol>`), rows, posts},
		"a table with a head":  {list(`<table><tr><th>Title<th>Points`, `<tr><td>%s<td>%s`, `<tr><td colspan=2>End</table>`), rows, posts},
		"a plain table":        {list(`<table><tr><th>Title<th>Points`, `<tr><td>%s<td>%s`, `</table>`), rows, posts},
		"cards":                {list(`<main>`, `<div class=card><h3>%s</h3><p>Score: %s, rising</p></div>`, `</main>`), rows, posts},
		"items of two rows":    {list(`<table>`, `<tr class=thing><td><a href=/p>%s</a><tr><td><span class=score>%s points</span>`, `</table>`), rows, posts},
		"plain values": {
			list(`<ol>`, `<li><a href=/p>%s</a> %s`, `</ol>`), `{action: extract, name: titles, data: [Tides, Moss], limit: 1}`, `{titles: [Kilns]}`,
		},
		"labelled values": {
			[2]string{
				`<h1>Order A-17</h1><dl><dt>Tax<dd>$$4.00<dt>Total<dd>€41.50</dl><p>Ships to Dover on Monday`,
				`<h1>Order B-9</h1><dl><dt>Discount<dd>€1<dt>Tax<dd>€9<dt>Total<dd>€1,200.25</dl><p>Ships to New Castle on Friday`,
			},
			`{action: extract, data: {id: A-17, total: 41.5, town: Dover}}`, `{id: B-9, total: 1200.25, town: New Castle}`,
		},
		"the row of an input": {
			[2]string{`<table><tr><td>2026-12<td>41.50<tr><td>2026-11<td>41.50</table>`, `<table><tr><td>2026-11<td>7.25<tr><td>2026-10<td>3</table>`},
			`{action: extract, name: total, data: 41.5}`, `{total: 7.25}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			tr := newTrial(t, "Read it.", map[string]string{"/": c.pages[0]})
			tr.input("month", `"2026-11"`)
			spec := tr.passed(tr.explore(says(`{done: true, steps: [`+c.steps+`]}`), givesUp))
			tr.setPage("/", c.pages[1])
			tr.passed(tr.replay(spec))
			tr.wantOutput(c.outcome)
		})
	}
}

func TestAnAnswerThatThePageDoesNotGiveIsNotKept(t *testing.T) {
	tr := newTrial(t, "Read it.", map[string]string{"/": `<p>Total: 41.50<p>Paid: 12<p>Due: 12`})
	tr.work.OutputSchema = []byte(`{"required": ["total", "due"]}`)
	tr.failed(tr.explore(says(`{steps: [{action: extract, name: total, data: 45}]}`), says(`{steps: [{action: extract, name: due, data: 12}]}`),
		says(`{done: true, steps: [{action: extract, name: total, data: 41.5}]}`), givesUp), v1alpha1.ReasonExplorationFailed, "gave up")
	tr.told(2, "no place on the page gives total")
	tr.told(3, "in 2 places")
	tr.told(4, "does not fit its schema")
}

func TestASummaryGetsOnlyTheExtractedText(t *testing.T) {
	tr := newTrial(t, "Is the review kind?", map[string]string{"/": `<nav>Menu</nav><article><p>It came early.<p>I would buy it again.</article>`})
	tr.work.OutputSchema = []byte(`{"properties": {"kind": {"type": "boolean"}}, "additionalProperties": false}`)
	answer := modeltest.Always(reply{Text: "```json\n{\"kind\": true}\n```"})
	spec := tr.passed(tr.explore(says(`{done: true, steps: [{action: extract, name: _review, data: "It came … again."},
		{action: ask, name: kind, value: "Is this kind? {{ _review }}"}]}`), answer))
	tr.setPage("/", `<nav>Menu</nav><article><p>Lovely.</article>`)
	if result := tr.recover(spec, answer); result.Failure != nil || result.Script != nil || result.Usage.ModelCalls != 1 {
		t.Fatalf("got %+v", result)
	}
	tr.wantOutput(`{kind: true}`)
	if tr.told(1, "Is this kind? Lovely.\n"); strings.Contains(tr.lastRequest(), "Menu") {
		t.Error("the model got more than the review")
	}
}

package agent_test

import (
	"slices"
	"testing"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

func (tr *trial) wantFiles(result protocol.Result, count int) {
	tr.Helper()
	if tr.passed(result); len(result.Files) != count {
		tr.Errorf("got the files %v, want %d", result.Files, count)
	}
}

func TestEveryInvoiceOnEveryPage(t *testing.T) {
	row := func(m string) string {
		return `<tr><td>` + m + `<td><a href=/view>View</a> <a href="/pdf?m=` + m + `">PDF</a>`
	}
	const head = `<ul><li><a href=/>Home</a></ul><table><tr><th>Month<th>Files`
	tr := newTrial(t, "Download every invoice.", map[string]string{
		"/":  head + `<tr><td>2027-01<td>Not ready` + row("2026-12") + row("2026-11") + `</table><a href=/2>Next</a>`,
		"/2": head + row("2026-10") + `</table>`,
	})
	result := tr.explore(says(`{done: true, steps: [{action: forEach, ref: <PDF>, next: <Next>}, {action: download, ref: <PDF>}, {action: endLoop}]}`), givesUp)
	tr.wantFiles(result, 3)
	tr.setPage("/2", head+row("2026-10")+row("2026-09")+`</table>`)
	tr.wantFiles(tr.replay(result.Script), 4)
}

func TestALoopThatVisitsEachItem(t *testing.T) {
	tr := newTrial(t, "Read each order's total.", map[string]string{
		"/":      `<div class=order><a href="/order?n=11">Order 1</a></div><div class=order><a href="/order?n=25">Order 2</a></div>`,
		"/order": `<h1>Order</h1><p>Total: $n`,
	})
	spec := tr.passed(tr.explore(
		says(`{steps: [{action: forEach, ref: <Order 2>, name: orders}]}`),
		says(`{steps: [{action: forEach, ref: <Order 1>, name: orders}, {action: click, ref: <Order 1>}]}`),
		says(`{steps: [{action: extract, name: total, data: 11}, {action: endLoop}]}`),
		says(`{steps: [{action: back}], done: true}`), givesUp))
	tr.told(2, "not in the first item")
	tr.told(4, "go back to the list")
	tr.wantOutput(`{orders: [{total: 11}, {total: 25}]}`)
	tr.setPage("/", `<div class=order><a href="/order?n=7">Order 9</a></div>`)
	tr.passed(tr.replay(spec))
	tr.wantOutput(`{orders: [{total: 7}]}`)
}

func TestALoopOverAnInput(t *testing.T) {
	tr := newTrial(t, "Add {{ people }}.", map[string]string{
		"/":    `<form method=post action=/add><input name=n aria-label=Name><button>Next</button></form>`,
		"/add": `<p>Added $n</p><form method=post action=/add><input name=n aria-label=Name><button>Next</button></form>`,
	})
	tr.input("people", `[{"name": "Ann"}, {"name": "Bob"}]`)
	spec := tr.passed(tr.explore(
		says(`{steps: [{action: forEach, value: "{{ people }}"}, {action: fill, ref: <Name>, value: Ann}, {action: click, ref: <Next>}]}`),
		says(`{steps: [{action: assert, value: Added Ann}, {action: endLoop}], done: true}`), givesUp))
	tr.wantPosts("/add?n=Ann", "/add?n=Bob")
	tr.input("people", `[{"name": "Cy"}]`)
	tr.passed(tr.replay(spec))
	tr.wantPosts("/add?n=Cy")
}

func TestADetourIsDroppedAndAPopUpIsFollowed(t *testing.T) {
	tr := newTrial(t, "Open the reports.", map[string]string{
		"/": `<a href=/help>Help</a> <a href=/next target=_blank>Reports</a>`, "/help": `<a href=/>Home</a>`, "/next": `<h2>Your reports</h2>`,
	})
	spec := tr.passed(tr.explore(click("Help"), click("Home"), click("Reports"), claim("Your reports")))
	tr.wantSteps(spec, "{action:click,target:{role:link,name:Reports},opensTab:popup}", "{action:assert,target:{role:heading,name:Your reports},expect:{visible:true},tab:popup}")
	tr.passed(tr.replay(spec))
}

func TestEditingATaskExploresOnlyThatOne(t *testing.T) {
	tr := newTrial(t, "", map[string]string{
		"/":     `<p>Newest order: A-17</p><form action=/find><input name=q aria-label=Order><button>Search</button></form>`,
		"/find": `<h1>Order $q</h1><p>State: shipped<p>Weight: 12`,
	})
	tr.work.Tasks = []v1alpha1.Task{{Name: "look-up", Prompt: "Read the newest order."}, {Name: "track", Prompt: "Get the state of {{ look_up.id }}."}}
	search := says(`{steps: [{action: fill, ref: <Order>, value: A-17}, {action: click, ref: <Search>}]}`)
	spec := tr.passed(tr.explore(says(`{done: true, steps: [{action: extract, name: id, data: A-17}]}`), search, says(`{done: true, steps: [{action: extract, name: state, data: shipped}]}`), givesUp))
	tr.wantOutput(`{look-up: {id: A-17}, track: {state: shipped}}`)
	if !slices.ContainsFunc(spec.Steps, func(s v1alpha1.Step) bool { return s.Value != nil && *s.Value == "{{ look_up.id }}" }) {
		t.Errorf("no step follows the first task's output: %+v", spec.Steps)
	}

	tr.work.Tasks[1].Prompt, tr.work.Script = "Get the weight of {{ look_up.id }}.", spec
	result := tr.explore(search, says(`{done: true, steps: [{action: extract, name: weight, data: 12}]}`), givesUp)
	tr.passed(tr.replay(tr.passed(result)))
	if tr.wantOutput(`{look-up: {id: A-17}, track: {weight: 12}}`); result.Usage.ModelCalls != 2 {
		t.Errorf("it took %d calls", result.Usage.ModelCalls)
	}
}

func TestALoopStartsFromOneOfTwoLinksThatAreAlike(t *testing.T) {
	row := func(tag string) string {
		return `<div class=tag><h3>` + tag + `</h3><div class=files><a class=file href="/pdf?m=` + tag + `">PDF</a> <a class=file href="/text">Text</a></div></div>`
	}
	tr := newTrial(t, "Download every PDF.", map[string]string{"/": row("v2") + row("v1") + row("v0")})
	result := tr.explore(says(`{done: true, steps: [{action: forEach, ref: <PDF>}, {action: download, ref: <PDF>}, {action: endLoop}]}`), givesUp)
	tr.wantFiles(result, 3)
	tr.wantFiles(tr.replay(result.Script), 3)
}

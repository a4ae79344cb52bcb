package agent_test

import (
	"strings"
	"testing"

	"rote.dev/rote/api/v1alpha1"
)

const thanked = `{action: assert, target: {text: Thank you}, expect: {visible: true}}`

func TestARepairInALoopKeepsWhatOnceHasDone(t *testing.T) {
	page := func(link string) string {
		return link + `<form method=post action=/order><input name=id aria-label=Item><button>Place order</button></form>`
	}
	tr := newTrial(t, "Order {{ items }}.", map[string]string{"/shop": page("<a href=#>Basket</a>"), "/shop?id=b": page("<p><button>Goods</button>"), "/order": "Thank you"})
	tr.input("items", `["a", "b", "a"]`)
	tr.work.Approval, tr.relocated = v1alpha1.ApprovalAllow, "Goods"
	spec := written(t, tr.work.URL, `{action: forEach, over: items, as: item, block: buy}`)
	spec.Inputs = []v1alpha1.ScriptInput{{Name: "items"}}
	body := written(t, "/shop?id={{ item }}", `{action: click, target: {role: link, name: Basket}, timeout: 1s}, {action: fill, target: {label: Item}, value: "{{ item }}"},
		{action: call, block: order, once: "{{ item }}"}`)
	order := written(t, "", `{action: click, target: {text: Place order}}, `+thanked)
	spec.Blocks = []v1alpha1.Block{{Name: "buy", Steps: body.Steps}, {Name: "order", Steps: order.Steps[1:]}}
	wantRecoveries(tr, tr.recover(spec, givesUp), v1alpha1.Recoveries{Model: 1}, 1)
	tr.wantPosts("/order?id=a", "/order?id=b")
}

func TestAStatedRiskIsNotPassedToAnotherElement(t *testing.T) {
	tr := newTrial(t, "Order.", shop)
	tr.work.Approval, tr.relocated = v1alpha1.ApprovalDeny, "Place order"
	result := tr.recover(written(t, tr.work.URL, `{action: click, target: {role: button, name: Continue}, risk: review, timeout: 1s}, `+thanked), givesUp)
	if result.Failure == nil || !strings.Contains(result.Failure.Message, "approval") {
		t.Errorf("got %+v", result.Failure)
	}
	tr.wantPosts()
}

func TestTheAgentNeitherTakesNorSkipsTheScriptsPurchase(t *testing.T) {
	const buy, lost = `{action: click, target: {role: button, name: Place order}, timeout: 1s}, `, `{action: click, target: {text: Gift wrap}, timeout: 1s}, `
	const read = `{action: extract, target: {role: link}, saveAs: note}`
	for name, c := range map[string]struct{ page, steps, call, told string }{
		"ahead of its step":  {shop["/"], lost + buy + thanked, `{steps: [{action: click, ref: <Place order>}], rejoin: 3}`, "rejoin the script"},
		"by another element": {`<button onclick="fetch('/order', {method: 'POST'})">Go</button>`, buy + thanked, `{steps: [{action: click, ref: <Go>}], rejoin: 3}`, "nothing else may be tried"},
		"not at all":         {shop["/"], lost + buy + read, `{steps: [], rejoin: 4}`, "leaves out a step that sends"},
	} {
		t.Run(name, func(t *testing.T) {
			tr := newTrial(t, "Order.", map[string]string{"/": c.page, "/order": shop["/order"]})
			tr.work.Approval = v1alpha1.ApprovalAllow
			tr.failed(tr.recover(written(t, tr.work.URL, c.steps), says(c.call), givesUp), v1alpha1.ReasonTargetNotFound, "no other way")
			tr.told(2, c.told)
			tr.wantPosts()
		})
	}
}

func TestOneDownloadDoesNotStandForTwo(t *testing.T) {
	tr := newTrial(t, "Download the invoice and the receipt.", map[string]string{"/": `<a href="/pdf?m=1">Bill</a>`})
	spec := written(t, tr.work.URL, `{action: download, target: {text: Statement of account}, timeout: 1s}, {action: download, target: {text: Receipt}}`)
	tr.failed(tr.recover(spec, says(`{done: true, steps: [{action: download, ref: <Bill>}]}`), givesUp), v1alpha1.ReasonTargetNotFound, "no other way")
	tr.told(2, "cannot be left out")
}

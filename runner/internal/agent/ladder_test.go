package agent_test

import (
	"cmp"
	"strings"
	"testing"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

const (
	oldMenu = `<a href=/bills>Billing</a> <a href=/help>Help</a>`
	newMenu = `<div class=tile><button onclick="location='/bills'">Statements</button></div> <a href=/help>Help</a>`
	toBills = `{action: click, intent: Open the invoices, target: {role: link, name: Billing}, timeout: 1s}, {action: assert, target: {text: Your invoices}, expect: {visible: true}}`
)

func billingTrial(t *testing.T) (*trial, *v1alpha1.ScriptSpec) {
	tr := newTrial(t, "Open the invoices.", map[string]string{"/": newMenu, "/bills": "<h1>Your invoices</h1>", "/help": "<h1>Help</h1>"})
	return tr, written(t, tr.work.URL, toBills)
}

func wantRecoveries(tr *trial, result protocol.Result, want v1alpha1.Recoveries, calls int64) *v1alpha1.ScriptSpec {
	tr.Helper()
	spec := tr.passed(result)
	if result.Recoveries != want || result.Usage.ModelCalls != calls {
		tr.Errorf("got %+v with %d model calls, want %+v with %d", result.Recoveries, result.Usage.ModelCalls, want, calls)
	}
	return spec
}

func TestOneCallRepairsATargetAndLayoutsThatAlternateNeedNoMore(t *testing.T) {
	tr, spec := billingTrial(t)
	tr.relocated = "Statements"
	result := tr.recover(spec, givesUp)
	spec = wantRecoveries(tr, result, v1alpha1.Recoveries{Model: 1}, 1)
	if !strings.Contains(tr.lastRequest(), "Open the invoices") || len(result.Changes) != 1 || !strings.Contains(result.Changes[0], `became button "Statements"`) {
		t.Errorf("the changes are %q, and the model saw:\n%s", result.Changes, tr.lastRequest())
	}
	for i, home := range []string{oldMenu, newMenu, oldMenu, newMenu} {
		tr.setPage("/", home)
		result := tr.recover(spec, givesUp)
		if learned := wantRecoveries(tr, result, v1alpha1.Recoveries{}, 0); learned != nil {
			if spec = learned; i > 1 || len(result.Changes) > 0 {
				t.Errorf("Run %d made a revision: %q", i+1, result.Changes)
			}
		}
	}
}

func TestAWrongRepairIsNotKept(t *testing.T) {
	tr, spec := billingTrial(t)
	tr.relocated, spec.Steps[2].Timeout = "Help", spec.Steps[1].Timeout
	if result := tr.recover(spec, givesUp); result.Failure == nil || result.Script != nil {
		t.Errorf("got %+v", result)
	}
}

func TestARenamedPurchaseIsPutToAPersonEvenUnderAllow(t *testing.T) {
	for _, name := range []string{"Buy now", "Go on"} {
		t.Run(name, func(t *testing.T) {
			tr := newTrial(t, "Order.", map[string]string{"/": `<form method=post action=/done><button>` + name + `</button></form>`, "/done": "Thank you"})
			tr.work.Approval, tr.relocated = v1alpha1.ApprovalAllow, name
			spec := written(t, tr.work.URL, `{action: click, target: {role: button, name: Place order}, timeout: 1s}, {action: assert, target: {text: Thank you}, expect: {visible: true}}`)
			if result := tr.recover(spec, givesUp); result.Failure == nil || !strings.Contains(result.Failure.Message, "approval") {
				t.Errorf("got %+v", result.Failure)
			}
			tr.wantPosts()
		})
	}
}

func TestARepairKeepsFollowingTheInput(t *testing.T) {
	tr := newTrial(t, "Download the invoice for {{ month }}.", map[string]string{"/": `<table><tr><td>2026-11<td><a href="/pdf?m=2026-11">November's</a></table>`})
	tr.input("month", `"2026-12"`)
	tr.relocated = "November's"
	spec := written(t, tr.work.URL, `{action: download, target: {role: link, name: PDF, within: [{role: row, hasText: "{{ month }}"}]}, timeout: 1s}`)
	spec.Inputs = []v1alpha1.ScriptInput{{Name: "month"}}
	tr.failed(tr.recover(spec, givesUp), v1alpha1.ReasonTargetNotFound, "2026-12")
}

func TestARunThatWaitedGoesOnWithTheOthersRepair(t *testing.T) {
	tr, spec := billingTrial(t)
	tr.relocated = "Statements"
	tr.turn.Script = tr.passed(tr.recover(spec, givesUp))
	if learned := wantRecoveries(tr, tr.recover(spec, givesUp), v1alpha1.Recoveries{}, 0); learned != nil && learned.Steps[1].Target.Name != "Statements" {
		t.Errorf("learned %+v", learned)
	}
	tr.turn = protocol.Turn{Refused: "the last repair failed"}
	result := tr.recover(spec, givesUp)
	if tr.failed(result, v1alpha1.ReasonTargetNotFound, "the last repair failed"); result.Usage.ModelCalls != 0 {
		t.Errorf("the model was called %d times", result.Usage.ModelCalls)
	}
}

func TestAPageThatOnlySometimesComesIsMadeConditional(t *testing.T) {
	const survey = `<form method=post action=/home><label>Rating <input name=r></label><button>Next</button></form>`
	tr := newTrial(t, "Open the invoices.", map[string]string{"/": oldMenu, "/home": oldMenu, "/bills": "<h1>Your invoices</h1>"})
	spec := written(t, tr.work.URL, `{action: fill, target: {label: Rating}, value: "5", timeout: 1s}, {action: click, target: {role: button, name: Next}}, `+toBills)
	spec = wantRecoveries(tr, tr.recover(spec, says(`{steps: [], rejoin: 4}`), givesUp), v1alpha1.Recoveries{Agent: 1}, 2)
	tr.passed(tr.replay(spec))
	tr.wantPosts()
	tr.setPage("/", survey)
	tr.passed(tr.replay(spec))
	tr.wantPosts("/home?r=5")
}

func TestThePolicyCapsTheLadder(t *testing.T) {
	tr, spec := billingTrial(t)
	for recovery, calls := range map[v1alpha1.Recovery]int64{v1alpha1.RecoveryNone: 0, v1alpha1.RecoverySelector: 0, v1alpha1.RecoveryModel: 1, v1alpha1.RecoveryAgent: 2} {
		tr.work.Recovery = recovery
		result := tr.recover(spec, givesUp)
		if tr.failed(result, v1alpha1.ReasonTargetNotFound, `no link "Billing"`); result.Usage.ModelCalls != calls {
			t.Errorf("%s: the model was called %d times, want %d", recovery, result.Usage.ModelCalls, calls)
		}
	}
}

func TestAnotherAmountIsNoNewName(t *testing.T) {
	tr := newTrial(t, "Pay.", map[string]string{"/done": "Thank you"})
	tr.work.Approval = v1alpha1.ApprovalAllow
	spec := written(t, tr.work.URL, `{action: click, target: {css: button}}, `+thanked)
	for _, amount := range []string{"€41.50", "€1,200.00", "€ 7"} {
		tr.setPage("/", `<form method=post action=/done><button>Pay `+amount+` now</button></form>`)
		spec = cmp.Or(tr.passed(tr.replay(spec)), spec)
	}
	tr.wantPosts("/done?", "/done?", "/done?")
}

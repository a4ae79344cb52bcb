package agent_test

import (
	"slices"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/model/modeltest"
	"rote.dev/rote/internal/protocol"
)

func details(count string) string {
	return `<form method=post action=/summary><p><label>Legal name <input name=name></label><p><label>` + count + ` <input name=n></label><button>Continue</button></form>`
}

var registry = map[string]string{
	"/": `<form method=post action=/details><fieldset><legend>Legal structure</legend><label><input type=radio name=kind value=llc>Limited (LLC)</label>
		<label><input type=radio name=kind value=corp>Incorporated</label></fieldset><button>Continue</button></form>`,
	"/details": details("Members"), "/details?kind=corp": details("Shares"), "/summary": `<h1>Summary</h1>`,
}

func TestAnotherChoiceBecomesABranch(t *testing.T) {
	for name, c := range map[string]struct{ first, again string }{
		"by eye":      {`because: company.type`, `{steps: [{action: check, ref: <Incorporated>, because: company.type}, {action: click, ref: <Continue>}]}`},
		"by template": {`by: "{{ {'llc': 'Limited (LLC)', 'corp': 'Incorporated'}[company.type] }}"`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			tr := newTrial(t, "Register {{ company }}.", registry)
			const llc = `{"type": "llc", "name": "Alder", "members": 2}`
			tr.input("company", llc)
			spec := tr.passed(tr.explore(
				says(`{steps: [{action: check, ref: <Limited (LLC)>, question: Which structure, `+c.first+`}, {action: click, ref: <Continue>}]}`),
				says(`{steps: [{action: fill, ref: <Legal name>, value: Alder}, {action: fill, ref: <Members>, value: "2"}, {action: click, ref: <Continue>}]}`),
				claim("Summary")))
			tr.wantPosts("/details?kind=llc", "/summary?n=2&name=Alder")

			tr.input("company", `{"type": "corp", "name": "Cedar", "shares": 900}`)
			turns := []modeltest.Script{says(`{steps: [{action: fill, ref: <Legal name>, value: Cedar}, {action: fill, ref: <Shares>, value: "900"}, {action: click, ref: <Continue>}]}`), claim("Summary")}
			if c.again != "" {
				turns = slices.Insert(turns, 0, says(c.again))
			}
			merged := tr.passed(tr.recover(spec, turns...))
			tr.wantPosts("/details?kind=corp", "/summary?n=900&name=Cedar")

			tr.input("company", `{"type": "corp", "name": "Dune", "shares": 5}`)
			tr.passed(tr.replay(merged))
			tr.input("company", llc)
			tr.passed(tr.replay(merged))
			tr.wantPosts("/details?kind=corp", "/summary?n=5&name=Dune", "/details?kind=llc", "/summary?n=2&name=Alder")
			if added := len(merged.Steps) - len(spec.Steps); added > 2 {
				t.Errorf("the branch added %d steps, so shared ones were doubled", added)
			}
		})
	}
}

func wantOutcome(tr *trial, result protocol.Result, outcome string, calls int64) *v1alpha1.ScriptSpec {
	tr.Helper()
	if result.Outcome != outcome || result.Usage.ModelCalls != calls {
		tr.Fatalf("got %+v after %d calls, want %s after %d\nThe model last saw:\n%s", result, result.Usage.ModelCalls, outcome, calls, tr.lastRequest())
	}
	return result.Script
}

func TestAnOutcomeCostsTheModelOnce(t *testing.T) {
	const bills = `<h1>Invoices</h1><table><tr><td>2026-11<td><a href="/pdf?m=2026-11">PDF</a><tr><td>2026-10<td><a href="/pdf?m=2026-10">PDF</a></table>`
	tr := newTrial(t, "Download the invoice for {{ month }}.", map[string]string{"/": "<h1>Closed for the night</h1>"})
	tr.work.Outcomes = []v1alpha1.Outcome{{Code: "Closed", Result: v1alpha1.ResultFailed}, {Code: "NotYet", Result: v1alpha1.ResultSucceeded}}
	tr.input("month", `"2026-11"`)
	spec := wantOutcome(tr, tr.explore(says(`{steps: [], outcome: Closed, evidence: Back soon}`), says(`{steps: [], outcome: Closed, evidence: Closed for the night}`)), "Closed", 2)
	wantOutcome(tr, tr.replay(spec), "Closed", 0)

	tr.setPage("/", bills)
	tr.failed(tr.replay(spec), v1alpha1.ReasonNotCovered, "only up to here")
	spec = tr.passed(tr.recover(spec, says(`{done: true, steps: [{action: download, ref: <PDF|2026-11>}]}`), givesUp))
	spec.Steps[len(spec.Steps)-1].Timeout = &metav1.Duration{Duration: 2 * time.Second}

	tr.input("month", `"2026-12"`)
	spec = wantOutcome(tr, tr.recover(spec, says(`{steps: [], outcome: NotYet, evidence: Invoices, missing: "{{ month }}"}`), givesUp), "NotYet", 2)
	wantOutcome(tr, tr.replay(spec), "NotYet", 0)
	tr.input("month", `"2026-10"`)
	tr.wantFiles(tr.replay(spec), 1)
}

func written(t *testing.T, site, steps string) *v1alpha1.ScriptSpec {
	spec := &v1alpha1.ScriptSpec{}
	if err := yaml.UnmarshalStrict([]byte(`steps: [{action: goto, value: "`+site+`"}, `+steps+`]`), spec); err != nil {
		t.Fatal(err)
	}
	return spec
}

func TestAClearedObstacleBecomesAnInterrupt(t *testing.T) {
	tr := newTrial(t, "Open the reports.", twoPages)
	tr.setPage("/", twoPages["/"]+`<div id=veil style="position:fixed;inset:0"><p>We use cookies</p><button onclick="veil.remove()">Fine</button></div>`)
	spec := tr.passed(tr.recover(
		written(t, tr.work.URL, `{action: click, target: {text: Reports}, timeout: 2s}, {action: assert, target: {text: Your reports}, expect: {visible: true}}`),
		says(`{steps: [{action: click, ref: <Fine>}], rejoin: 2, evidence: We use cookies}`), givesUp))
	if len(spec.Interrupts) != 1 || len(spec.Steps) != 3 {
		t.Errorf("learned %+v", spec)
	}
	tr.passed(tr.replay(spec))
	tr.setPage("/", twoPages["/"])
	tr.passed(tr.replay(spec))
}

func TestATakeOverCannotGetAroundTheScriptsChecks(t *testing.T) {
	const steps = `{action: click, target: {text: Basket}, timeout: 1s}, {action: assert, target: {text: "$49"}, expect: {visible: true}},
		{action: click, target: {text: Place order}}, {action: assert, target: {text: Thank you}, expect: {visible: true}}`
	tr := newTrial(t, "Order.", shop)
	tr.work.Approval = v1alpha1.ApprovalAllow
	tr.failed(tr.recover(written(t, tr.work.URL, steps), click("Place order"), says(`{steps: [], rejoin: 4}`), givesUp), v1alpha1.ReasonTargetNotFound, "no other way")
	tr.told(2, "only after its own checks")
	tr.told(3, "cannot be left out")

	keyed := `{action: click, target: {text: Buy}, once: key, timeout: 1s}, {action: assert, target: {text: Thank you}, expect: {visible: true}}`
	tr.failed(tr.recover(written(t, tr.work.URL, keyed), click("Place order"), givesUp), v1alpha1.ReasonTargetNotFound, "no other way")
	tr.wantPosts()
}

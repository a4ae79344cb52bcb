package runner_test

import (
	"context"
	"errors"
	"testing"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/blob"
	"rote.dev/rote/internal/ledger"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/runner"
	"rote.dev/rote/test/site"
)

// turn is one of several Runs of a flow that share a ledger.
type turn struct {
	series string
	page   string
	flow
}

func inTurn(t *testing.T, f flow, turns ...turn) {
	t.Helper()
	t.Parallel()
	s, work := f.serve(t)
	folder, err := blob.NewFolder(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for _, turn := range turns {
		if turn.page != "" {
			s.Set("/", turn.page)
		}
		work.Run.Series = turn.series
		run := &v1alpha1.Run{Spec: v1alpha1.RunSpec{RetryOf: &v1alpha1.RetryOf{Name: turn.series}}}
		run.Name = "first"
		h := &host{ledger: ledger.For(folder, run)}
		h.run(t.Context(), work)
		turn.verify(t, s, h)
	}
}

const (
	confirms    = `<button onclick="end('bought')">Place order</button>`
	saysNothing = `<button onclick="log('bought')">Place order</button>`
	offered     = "- {action: assert, target: {text: Place order}, expect: {visible: true}, timeout: 2s}\n"
	confirmed   = "\n- {action: assert, target: {text: Finished}, expect: {visible: true}, timeout: 2s}"
)

var (
	bought      = flow{log: []string{"bought"}}
	alreadyDone = flow{check: endsWith(v1alpha1.OutcomeAlreadyDone)}
	unknown     = flow{reason: v1alpha1.ReasonOutcomeUnknown, message: "Run first came to this step"}
)

func TestARecreatedRunBuysNothing(t *testing.T) {
	inTurn(t, flow{page: confirms, steps: click("Place order") + confirmed},
		turn{series: "a", flow: bought}, turn{series: "a", flow: alreadyDone}, turn{series: "b", flow: bought})
}

func TestARecreatedRunThatPassedOpensNoPage(t *testing.T) {
	inTurn(t, flow{page: confirms, steps: offered + `- {action: click, target: {text: Place order}, once: "{{ now }}"}` + confirmed},
		turn{series: "a", flow: bought}, turn{series: "a", page: "<p>Closed", flow: alreadyDone})
}

func TestARecreatedRunInDoubtIsNoPlainFailure(t *testing.T) {
	inTurn(t, flow{page: saysNothing, steps: offered + click("Place order") + confirmed},
		turn{series: "a", flow: flow{log: bought.log, reason: v1alpha1.ReasonOutcomeUnknown}},
		turn{series: "a", page: "<p>Closed", flow: flow{reason: v1alpha1.ReasonOutcomeUnknown, message: "an earlier Run first came to an approval step"}})
}

func TestAOnceKeyHoldsAcrossRuns(t *testing.T) {
	inTurn(t, flow{page: confirms, steps: `- {action: click, target: {text: Place order}, once: november}` + confirmed},
		turn{series: "a", flow: bought}, turn{series: "b", page: "<p>Sold out", flow: alreadyDone})
}

func TestAnUnconfirmedPurchaseIsNeverRepeated(t *testing.T) {
	inTurn(t, flow{page: saysNothing, steps: `- {action: call, block: buy, once: november}` + confirmed, rest: `blocks: [{name: buy, steps: [{action: click, target: {text: Place order}}]}]`},
		turn{series: "a", flow: flow{log: bought.log, reason: v1alpha1.ReasonOutcomeUnknown, message: "may have taken effect, and then the Run ended with AssertionFailed"}},
		turn{series: "b", page: confirms, flow: unknown})
}

func TestOnlyNewFilesAreFetched(t *testing.T) {
	list := func(names ...string) (html string) {
		for _, name := range names {
			html += `<li><a href=/` + name + `.csv>` + name + `</a>`
		}
		return html
	}
	file := site.File("text/csv", "attachment", "1,2")
	inTurn(t, flow{
		page: list("a", "a"), pages: site.Pages{"/a.csv": file, "/b.csv": file},
		steps: `- {action: forEach, target: {role: link}, as: bill, block: get}`,
		rest:  `blocks: [{name: get, steps: [{action: download, target: {ref: bill}, once: "{{ bill }}"}]}]`,
	},
		turn{flow: flow{log: []string{"GET /a.csv"}, files: map[string]string{"a.csv": "1,2"}}},
		turn{page: list("b", "a"), flow: flow{log: []string{"GET /b.csv"}, files: map[string]string{"b.csv": "1,2"}}},
		turn{})
}

func TestAFileThatWasNotStoredIsFetchedAgain(t *testing.T) {
	t.Parallel()
	s, work := flow{pages: site.Pages{"/a.csv": site.File("text/csv", "attachment", "1,2")}, steps: `- {action: download, value: /a.csv, once: a}`}.serve(t)
	first := newHost(t)
	first.uploadErr = errors.New("the bucket is full")
	first.run(t.Context(), work)
	(&host{ledger: first.ledger}).run(t.Context(), work)
	if log, _ := s.Take(); len(log) != 2 {
		t.Errorf("the site logged %q", log)
	}
}

// fenced is the Host of an attempt that has been revoked.
type fenced struct{ *host }

func (fenced) Commit(context.Context, protocol.Commit) (protocol.Standing, error) {
	return protocol.Standing{}, errors.New("the attempt is over")
}

func TestNoInputIsSentWithoutACommit(t *testing.T) {
	t.Parallel()
	f := flow{page: `<input aria-label=Note oninput="end(value)">`, steps: `- {action: fill, target: {label: Note}, value: x}` + finished, reason: v1alpha1.ReasonCommitFailed}
	s, work := f.serve(t)
	h := newHost(t)
	h.result = runner.Run(t.Context(), work, fenced{h})
	f.verify(t, s, h)
}

package sdk

import (
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/script"
)

// bench plays the runners of one Automation, through the real host and state folder.
type bench struct {
	*testing.T
	client    *Client
	manifests *Manifests
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func newBench(t *testing.T, learning string) *bench {
	b := &bench{T: t, client: must(New(Options{StateDir: t.TempDir()})), manifests: must(Parse("test", `
{apiVersion: rote.dev/v1alpha1, kind: Automation, metadata: {name: shop}, spec: {scriptRef: {name: mine}, policy: {learning: `+learning+`}}}
---
{apiVersion: rote.dev/v1alpha1, kind: Script, metadata: {name: mine}, spec: {steps: [{action: goto, value: "https://shop.test"},
  {action: click, target: {text: Open}}, {action: click, target: {text: Next}}, {action: assert, target: {text: Done}, expect: {visible: true}}]}}`))}
	b.client.getenv = func(string) string { return "" }
	return b
}

func (b *bench) begin() (*host, protocol.Work) {
	req := Request{Manifests: b.manifests}
	h := &host{state: b.client.state, caller: &req, began: time.Now(), request: must(must(b.client.pick(req)).request(b.Context(), req))}
	work := must(b.client.resolve(b.Context(), h))
	h.claim = must(h.state.claim(b.Context(), h.request.Run))
	b.Cleanup(h.claim.release)
	plan.Pin(h.request.Run, h.decision)
	return h, work
}

func (b *bench) end(h *host, result protocol.Result) *v1alpha1.Run {
	must(0, h.Record(b.Context(), result))
	return must(h.conclude(b.Context(), result))
}

func (b *bench) automation() *v1alpha1.Automation {
	return must(b.client.FindAutomation(b.Context(), ""))
}

func repair(work protocol.Work, step int, text string) protocol.Result {
	spec := work.Script.DeepCopy()
	spec.Steps[step].Target.Text = text
	return protocol.Result{
		Script: spec, Changes: []string{"it says " + text + " now"}, Usage: v1alpha1.Usage{ModelCalls: 1},
		Steps: []protocol.StepFacts{{Key: text, Taken: 1, Rung: v1alpha1.RecoveryModel}},
	}
}

func TestOneOfManyRunsRepairs(t *testing.T) {
	for fails, want := range map[bool]int32{false: 1, true: 2} {
		b := newBench(t, "Auto")
		var turns atomic.Int32
		var runs sync.WaitGroup
		start := make(chan struct{})
		for range 8 {
			h, work := b.begin()
			runs.Go(func() {
				<-start
				var result protocol.Result
				if turn := must(h.Turn(t.Context())); turn.Script != nil {
					result.Adopted = script.Digest(turn.Script)
				} else if turn.Refused == "" {
					turns.Add(1)
					result = repair(work, 1, "Start")
				}
				if fails {
					result.Failure = protocol.Fail(v1alpha1.ReasonTargetNotFound, "no")
				}
				if run := b.end(h, result); !fails && run.Status.Learned == nil && run.Status.Script.Name == "mine" {
					t.Errorf("%s neither repaired nor took the repair", run.Name)
				}
			})
		}
		close(start)
		runs.Wait()
		if in := InsightsOf(b.automation()); turns.Load() != want || in.Replays.Count+in.FailedReplays.Count != 8 || in.Fragile[0].Recoveries.Model != want {
			t.Errorf("%d turns, and %+v", turns.Load(), in)
		}
	}
}

func TestTwoRepairsAreMergedAndAnOlderScriptsIsDropped(t *testing.T) {
	b := newBench(t, "Auto")
	first, work := b.begin()
	second, _ := b.begin()
	late, _ := b.begin()
	b.end(first, repair(work, 1, "Start"))
	b.end(second, repair(work, 2, "On"))
	if c := must(b.client.Compare(t.Context(), b.automation(), "mine", "")); len(c.Changes) != 2 || c.Reasons[0] != "it says Start now" {
		t.Errorf("%+v", c)
	}

	b.manifests = &Manifests{Automations: b.manifests.Automations, Scripts: []*v1alpha1.Script{b.manifests.Scripts[0].DeepCopy()}}
	b.manifests.Scripts[0].Spec.Steps[0].Intent = "Edited"
	edited, editedWork := b.begin()
	newer := b.end(edited, repair(editedWork, 1, "Go")).Status.Learned
	if run := b.end(late, repair(work, 3, "Over")); run.Status.Learned != nil || *b.automation().Status.ActiveScript != *newer {
		t.Errorf("%+v", b.automation().Status)
	}
}

func TestReviewOnThisMachine(t *testing.T) {
	b := newBench(t, "Review")
	replays := func() string { _, work := b.begin(); return work.Script.Steps[1].Target.Text }
	h, work := b.begin()
	learned := *b.end(h, repair(work, 1, "Start")).Status.Learned
	if c := must(b.client.Compare(t.Context(), b.automation(), "", "")); c.From.Name != "mine" || c.To != learned || replays() != "Open" {
		t.Fatalf("%+v", c)
	}
	if must(b.client.Promote(t.Context(), b.automation(), learned)); replays() != "Start" {
		t.Error("the promoted revision is not replayed")
	}
	if must(b.client.Rollback(t.Context(), b.automation(), learned)); replays() != "Open" {
		t.Error("the user's Script is not back")
	}
	_, err := b.client.Rollback(t.Context(), b.automation(), learned)
	if _, input := errors.AsType[*InputError](err); !input || !strings.Contains(err.Error(), "neither active") {
		t.Errorf("got %v", err)
	}
}

func TestSavings(t *testing.T) {
	explored := v1alpha1.Tally{Count: 2, Milliseconds: 40_000, Usage: v1alpha1.Usage{ModelCalls: 8, InputTokens: 9000, OutputTokens: 1000, Cost: "0.3"}}
	replayed := v1alpha1.Tally{Count: 10, Milliseconds: 15_000, Usage: v1alpha1.Usage{ModelCalls: 1, InputTokens: 500, Cost: "0.01"}}
	if got, want := *savings(explored, replayed), (Savings{Milliseconds: 185_000, ModelCalls: 39, Tokens: 49_500, Cost: "1.49"}); got != want {
		t.Errorf("got %+v", got)
	}
}

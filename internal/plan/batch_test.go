package plan

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"rote.dev/rote/api/v1alpha1"
)

func fanOutOf(items int, settings string) (*v1alpha1.Automation, *v1alpha1.Run, *Batch) {
	w := newWorld()
	spec(settings)(w)
	names := make([]string, items)
	for i := range names {
		names[i] = fmt.Sprint("item-", i)
	}
	return w.Automation, w.Run, NewBatch(names)
}

func ended(child *v1alpha1.Run, reason v1alpha1.Reason, calls int64) Row {
	child.Status = v1alpha1.RunStatus{Phase: v1alpha1.PhaseSucceeded, Reason: reason, Usage: &v1alpha1.Usage{ModelCalls: calls}}
	if reason != "" {
		child.Status.Phase = v1alpha1.PhaseFailed
	}
	return RowOf(child)
}

func inBucket(key string) string { return "s3://b/" + key }

func TestABatchKeepsWithinAllItsLimits(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 1))
		parallelism, budget, failures := 1+r.IntN(8), r.Int64N(80), r.IntN(12)
		a, parent, b := fanOutOf(1+r.IntN(40), fmt.Sprintf(`{budget: {modelCalls: %d}, forEach: {parallelism: %d, maxFailures: %d, startsPerMinute: 60}}`, budget, parallelism, failures))
		needs, now := Needs{Script: r.IntN(2) == 0, Asks: r.IntN(2) == 0}, time.Unix(0, 0)
		var active []*v1alpha1.Run
		var spent int64
		started, failed, last := map[string]bool{}, 0, now.Add(-time.Hour)
		for step := (Step{}); !step.Done; {
			step = b.Next(a, parent, active, needs, now)
			for _, child := range step.Start {
				if active = append(active, child); started[child.Name] || len(active) > parallelism || !needs.Script && len(active) > 1 || failed > failures || now.Sub(last) < time.Second {
					t.Fatalf("seed %d: %s must not start", seed, child.Name)
				}
				started[child.Name], last = true, now
			}
			if now = now.Add(step.After); len(active) == 0 && step.After == 0 && !step.Done {
				t.Fatalf("seed %d: it is stuck", seed)
			} else if len(active) == 0 || step.After > 0 && r.IntN(4) > 0 {
				continue
			}
			at := r.IntN(len(active))
			child := active[at]
			active = slices.Delete(active, at, at+1)
			may := Unspent(a, new(b.Usage()), active).ModelCalls
			if share := child.Spec.Item.Share; share != nil {
				may = share.ModelCalls
			}
			calls, reason := oneOf(r, 0, min(may, 1), may), oneOf(r, "", "", "", v1alpha1.ReasonAssertionFailed)
			b.Record(ended(child, reason, calls))
			spent, failed, needs.Script = spent+calls, failed+countTrue(reason != ""), needs.Script || reason == ""
		}
		b.Conclude(a, parent, inBucket, now)
		c := parent.Status.Items
		if spent > budget || parent.Status.Usage.ModelCalls != spent || int(c.Failed) != failed || int(c.Total-c.Pending) != len(started) || (c.Succeeded == c.Total) != (parent.Status.Phase == v1alpha1.PhaseSucceeded) {
			t.Fatalf("seed %d: spent %d of %d, and ended as %+v with %+v", seed, spent, budget, parent.Status, c)
		}
	}
}

func TestAParentOfTenThousandStaysSmall(t *testing.T) {
	a, parent, b := fanOutOf(10_000, `{forEach: {parallelism: 100}}`)
	for step := (Step{}); !step.Done; {
		step = b.Next(a, parent, nil, Needs{Script: true}, time.Now())
		for _, child := range step.Start {
			b.Record(ended(child, v1alpha1.ReasonAssertionFailed, 0))
		}
	}
	b.Conclude(a, parent, inBucket, time.Now())
	if text, _ := json.Marshal(parent); len(text) > 2048 || parent.Status.Items.Summary != "0/10000, 10000 failed" {
		t.Errorf("it is %s", text)
	}
	if rows, err := DecodeRows(bytes.NewReader(EncodeRows(b.Rows()...))); err != nil || !reflect.DeepEqual(rows, b.Rows()) {
		t.Errorf("the table does not read back: %v", err)
	}
}

func TestARetryForcesOnlyWhatIsInDoubt(t *testing.T) {
	a, first, b := fanOutOf(4, `{forEach: {parallelism: 3, maxFailures: 1}}`)
	children := b.Next(a, first, nil, Needs{Script: true}, time.Now()).Start
	for i, reason := range []v1alpha1.Reason{"", v1alpha1.ReasonOutcomeUnknown, v1alpha1.ReasonSiteUnavailable} {
		b.Record(ended(children[i], reason, 0))
	}
	if b.Conclude(a, first, inBucket, time.Now()); first.Status.Reason != v1alpha1.ReasonTooManyFailures {
		t.Fatalf("it ended as %+v", first.Status)
	}
	for force, want := range map[bool]string{false: "item-2 false,item-3 false", true: "item-1 true,item-2 false,item-3 false"} {
		second := &v1alpha1.Run{}
		second.Namespace, second.Name, second.UID = "ns", "two", "u2"
		second.Spec, _ = Again(first, force)
		var got []string
		for _, child := range RetryBatch(second, b.Rows()).Next(a, second, nil, Needs{Script: true}, time.Now()).Start {
			if got = append(got, fmt.Sprint(ItemName(child), " ", Forced(child))); Series(child) != ChildName("one", ItemName(child)) {
				t.Errorf("the ledger knows %s as %s", ItemName(child), Series(child))
			}
		}
		if strings.Join(got, ",") != want || EarlierTable(second) != Prefix(first)+TableFile {
			t.Errorf("force %v starts %v from %s", force, got, EarlierTable(second))
		}
	}
}

func TestTheCSVHoldsNoFormula(t *testing.T) {
	got := string(EncodeCSV([]Row{{Item: "=1+1", Phase: "Succeeded", Message: "a;@b", Output: []byte(`{"due": -4.5, "note": " -2+cmd|x", "z": "\t=1"}`)}}))
	want := "\ufeffitem,phase,reason,outcome,message,output.due,output.note,output.z,files,run,artifacts\r\n'=1+1,Succeeded,,,a;'@b,-4.5,' -2+cmd|x,\"\t'=1\",,,\r\n"
	if got != want {
		t.Errorf("got %q", got)
	}
}

package plan

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/validation"
	"pgregory.net/rapid"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

func conclude(mode v1alpha1.Mode, result protocol.Result) (*v1alpha1.Run, *v1alpha1.ScriptSpec) {
	run := newWorld().Run
	Pin(run, Decision{Mode: mode})
	Conclude(run, result, func(key string) string { return "s3://b/" + key }, time.Now())
	return run, Accept(result).Script
}

func TestConclude(t *testing.T) {
	good, sum := &scriptAt("s", "https://a.test").Spec, strings.Repeat("a", 64)
	for name, c := range map[string]struct {
		mode   v1alpha1.Mode
		result protocol.Result
		phase  v1alpha1.Phase
		reason v1alpha1.Reason
		learns bool
	}{
		"explored":               {"Explore", protocol.Result{Script: good}, "Succeeded", "", true},
		"a revision":             {"Replay", protocol.Result{Script: good}, "Succeeded", "", true},
		"a failure teaches none": {"Explore", protocol.Result{Script: good, Failure: protocol.Fail("BudgetExceeded", "x")}, "Failed", "BudgetExceeded", false},
		"cancelled":              {"Replay", protocol.Result{Failure: protocol.Fail("Cancelled", "x")}, "Cancelled", "Cancelled", false},
		"uploads failed":         {"Replay", protocol.Result{StoreError: "no"}, "Succeeded", "", false},
		"no Script":              {"Explore", protocol.Result{}, "Succeeded", "", false},
		"a Script with no proof": {"Explore", protocol.Result{Script: &v1alpha1.ScriptSpec{Steps: good.Steps[:1]}}, "Failed", "InvalidResult", false},
		"a file outside":         {"Replay", protocol.Result{Files: []v1alpha1.File{{Name: "../x", SHA256: sum}}}, "Failed", "InvalidResult", false},
		"an outcome":             {"Replay", protocol.Result{Outcome: "NoInvoiceYet", Message: "none"}, "Succeeded", "", false},
		"an outcome, exploring":  {"Explore", protocol.Result{Outcome: "NoInvoiceYet"}, "Succeeded", "", false},
		"a failing outcome":      {"Replay", protocol.Result{Outcome: "Locked", Failure: protocol.Fail("Locked", "x")}, "Failed", "Locked", false},
		"a bad outcome":          {"Replay", protocol.Result{Outcome: "no good"}, "Failed", "InvalidResult", false},
		"a bad reason":           {"Replay", protocol.Result{Failure: protocol.Fail("no good", "x")}, "Failed", "InvalidResult", false},
	} {
		run, learned := conclude(c.mode, c.result)
		if s := run.Status; s.Phase != c.phase || s.Reason != c.reason || (learned != nil) != c.learns || s.CompletionTime == nil ||
			meta.IsStatusConditionTrue(s.Conditions, v1alpha1.ConditionArtifactsStored) != (c.result.StoreError == "") {
			t.Errorf("%s: %+v", name, s)
		} else if c.reason != "InvalidResult" && s.Outcome != c.result.Outcome || c.reason == "" && s.Message != c.result.Message {
			t.Errorf("%s: the outcome is %q, with %q", name, s.Outcome, s.Message)
		}
	}
}

func TestStatusIsBounded(t *testing.T) {
	long := strings.Repeat("é", 1<<20)
	run, _ := conclude(v1alpha1.ModeReplay, protocol.Result{
		Failure: protocol.Fail("AssertionFailed", "%s", long), StoreError: long, Output: quote(long),
		Files: slices.Repeat([]v1alpha1.File{{Name: strings.Repeat("n", 255), SHA256: strings.Repeat("a", 64)}}, 10_000),
	})
	encoded, _ := json.Marshal(run)
	if len(encoded) > 256<<10 || len(run.Status.Files) != protocol.MaxListedFiles || !strings.HasPrefix(run.Status.Files[0].URL, "s3://b/runs/ns/invoices/u1/files/n") {
		t.Errorf("the Run has %d bytes and %d files", len(encoded), len(run.Status.Files))
	}
}

func TestNamesOfAnyLength(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		stem := "a" + strings.Repeat(rapid.SampledFrom([]string{"bc", ".b", "-b"}).Draw(t, "part"), rapid.IntRange(0, 125).Draw(t, "parts"))
		derive := func(name string) []string {
			run := &v1alpha1.Run{}
			run.Name = name
			return []string{ScriptName(name, "sha256:"+hash("")), RunName(name, "1"), JobName(run, 12), LabelValue(name)}
		}
		names, others := derive(stem+"x"), derive(stem+"y")
		for i, name := range names {
			if len(validation.IsDNS1123Subdomain(name)) > 0 || (i > 0 && len(validation.IsValidLabelValue(name)) > 0) || name == others[i] {
				t.Fatalf("%q is illegal, or not distinct", name)
			}
		}
	})
}

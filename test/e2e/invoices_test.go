//go:build e2e

// Package e2e tests the images and the chart on a cluster with a real kubelet and a real S3 server.
package e2e

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/demo"
	"rote.dev/rote/internal/model/modeltest"
	"rote.dev/rote/test/e2e/harness"
)

const maxManagerMemory = 100 << 20

const modelSecret = `
apiVersion: v1
kind: Secret
metadata:
  name: rote-model
  annotations: {rote.dev/origins: "%[1]s"}
stringData: {provider: openai, name: scripted, baseURL: "%[1]s/v1", apiKey: ` + modeltest.Key + `}
`

const monthRun = `
apiVersion: rote.dev/v1alpha1
kind: Run
metadata: {name: "month-%[2]s"}
spec:
  automationRef: {name: %[1]s}
  inputs: [{name: month, value: "%[2]s"}]
`

// findInvoice stands in for a model on the portal. It shows the plumbing, and nothing about real models.
func findInvoice(r modeltest.Request) modeltest.Reply {
	if r.Has(`button "Sign in"`) {
		return modeltest.Act(
			modeltest.Step{Action: "fill", Ref: r.Ref("Username"), Value: "{{ username }}"},
			modeltest.Step{Action: "fill", Ref: r.Ref("Password"), Value: "{{ password }}"},
			modeltest.Step{Action: "click", Ref: r.Ref("Sign in")})
	}
	return modeltest.Finish(modeltest.Step{Action: "download", Ref: r.Ref("PDF", "2026-12")})
}

// wantInvoice checks that a Run succeeded, and that the bucket holds the portal's own bytes for the month.
func wantInvoice(t *testing.T, bucket *harness.Bucket, run *v1alpha1.Run, mode v1alpha1.Mode, month string) {
	t.Helper()
	status, want := run.Status, demo.InvoicePDF(month)
	if status.Phase != v1alpha1.PhaseSucceeded || status.Mode != mode || len(status.Files) != 1 ||
		!meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionArtifactsStored) {
		t.Fatalf("Run %s should have succeeded in the mode %s, and stored one file: %+v", run.Name, mode, status)
	}
	file := status.Files[0]
	if file.Name != demo.InvoiceFileName(month) || file.Size != int64(len(want)) || file.SHA256 != fmt.Sprintf("%x", sha256.Sum256(want)) {
		t.Errorf("Run %s does not describe the invoice for %s: %+v", run.Name, month, file)
	}
	if got := bucket.Read(file.URL); !bytes.Equal(got, want) {
		t.Errorf("%s is not the invoice for %s: %q", file.URL, month, got)
	}
	t.Logf("%s of %s took %s from creation", mode, month, status.CompletionTime.Sub(run.CreationTimestamp.Time))
}

func TestExploreOnceThenReplay(t *testing.T) {
	t.Parallel()
	ns, bucket := harness.NewNamespace(t), harness.OpenBucket(t)
	model := modeltest.New(findInvoice)
	ns.Apply(modelSecret, harness.Serve(t, model))
	manifests := demo.PromptManifests(harness.Serve(t, demo.Portal()))
	ns.Apply("%s", manifests)

	explored := ns.Finished(ns.FirstRun("invoices"))
	wantInvoice(t, bucket, explored, v1alpha1.ModeExplore, "2026-12")
	calls := len(model.Requests())
	if usage := explored.Status.Usage; calls == 0 || usage == nil || usage.ModelCalls != int64(calls) {
		t.Errorf("the model had %d calls, and the Run reports %+v", calls, usage)
	}

	learned := func(a *v1alpha1.Automation) bool { return a.Status.ActiveScript != nil }
	automation := harness.Await(ns, "an active Script", learned, "automation", "invoices")
	active := *automation.Status.ActiveScript
	digested := func(s *v1alpha1.Script) bool { return s.Status.Digest != "" }
	script := harness.Await(ns, "the Script's digest", digested, "script", active.Name)
	if !metav1.IsControlledBy(script, automation) || script.Labels[v1alpha1.LabelAutomation] != "invoices" || script.Status.Digest != active.Digest {
		t.Errorf("the Script is not the Automation's %+v: %+v", active, script)
	}

	// A second apply must start nothing.
	ns.Apply("%s", manifests)
	months := []string{"2026-11", "2026-03"}
	for _, month := range months {
		ns.Apply(monthRun, "invoices", month)
	}
	runs := []*v1alpha1.Run{explored}
	for _, month := range months {
		run := ns.Finished("month-" + month)
		wantInvoice(t, bucket, run, v1alpha1.ModeReplay, month)
		if status := run.Status; status.Script == nil || *status.Script != active || status.Usage != nil && *status.Usage != (v1alpha1.Usage{}) {
			t.Errorf("Run %s should have replayed %+v at no cost: %+v", run.Name, active, status)
		}
		runs = append(runs, run)
	}
	if extra := len(model.Requests()) - calls; extra != 0 {
		t.Errorf("the replays called the model %d times", extra)
	}
	if jobs := harness.Get[batchv1.JobList](ns, "jobs").Items; len(jobs) != len(runs) {
		t.Errorf("%d Runs took %d Jobs", len(runs), len(jobs))
	}

	kept := allKept(t, ns, runs...)
	for _, request := range model.Requests() {
		kept[fmt.Sprint("model request ", request.Number)] = string(request.Body)
	}
	wantNowhere(t, kept, demo.Password, modeltest.Key)

	peak := harness.ManagerPeakMemory(t)
	t.Logf("the manager's peak resident memory is %.1f MiB", float64(peak)/(1<<20))
	if peak >= maxManagerMemory {
		t.Errorf("the manager should stay under %d MiB", maxManagerMemory>>20)
	}
}

//go:build e2e

package e2e

import (
	"bytes"
	"context"
	"errors"
	"image/jpeg"
	"io"
	"io/fs"
	"slices"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/trace"
	"rote.dev/rote/test/e2e/harness"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestInspectingARunWhoseRunnerWasKilled(t *testing.T) {
	t.Parallel()
	ns, _ := openTill(t, "- {action: fill, target: {label: Code}, value: A7}")
	ns.Apply(buyRun, "order", "")
	inspector, viewer := ns.Person("inspector"), ns.Person("viewer")
	run := wantRun(t, ns, "order", v1alpha1.PhaseWaiting, v1alpha1.ReasonApprovalRequired)
	filled := func(w trace.Window) bool { return w.Action == "fill" && w.Class == "passed" }
	check(t, wait.PollUntilContextTimeout(t.Context(), 250*time.Millisecond, harness.Patience, true, func(ctx context.Context) (bool, error) {
		soFar, err := inspector.Trace(ctx, run, 0)
		return err == nil && slices.ContainsFunc(soFar.Steps, filled), err
	}))
	ns.Kill(run.Status.Runner.Pod)
	run = wantRun(t, ns, "order", v1alpha1.PhaseFailed, v1alpha1.ReasonRunnerLost)

	left, err := inspector.Trace(t.Context(), run, 0)
	check(t, err)
	step := slices.IndexFunc(left.Steps, filled)
	if step < 0 || len(left.Missing) == 0 || left.Failure() == nil {
		t.Fatalf("the trace should have the fill, a failure, and say what is missing: %+v, %q", left.Steps, left.Missing)
	}
	picture, err := left.Picture(t.Context(), left.Steps[step].After)
	check(t, err)
	_, err = jpeg.Decode(bytes.NewReader(picture))
	check(t, err)

	artifacts, bucket := inspector.Artifacts(run), harness.OpenBucket(t)
	listed, err := artifacts.List(t.Context())
	check(t, err)
	if stored := bucket.List(run.Status.Artifacts); len(listed) != len(stored) {
		t.Errorf("listed %v of %q", listed, stored)
	}
	for _, artifact := range listed {
		body, err := artifacts.Open(t.Context(), artifact.Name, 1, -1)
		check(t, err)
		got, err := io.ReadAll(body)
		check(t, errors.Join(err, body.Close()))
		if want := bucket.Read(run.Status.Artifacts + artifact.Name); !bytes.Equal(got, want[min(1, len(want)):]) {
			t.Errorf("%s differs from the bucket's", artifact.Name)
		}
	}
	if _, err := artifacts.Open(t.Context(), "absent", 0, -1); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("an absent artifact gave %v", err)
	}
	if _, err = viewer.Artifacts(run).List(t.Context()); err == nil {
		t.Fatal("a viewer has listed the artifacts")
	}
	wantText(t, err.Error(), "verbs inspect", "inspector role", ns.Name)
}

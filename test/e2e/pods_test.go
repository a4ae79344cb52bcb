//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/demo"
	"rote.dev/rote/test/e2e/harness"
)

// startWithRunner applies the scripted sample with a spec.runner, and returns the name of its first Run.
func startWithRunner(t *testing.T, ns *harness.Namespace, site http.Handler, runner string) string {
	t.Helper()
	ns.Apply("%s", edit(t, demo.ScriptManifests(harness.Serve(t, site)), "  scriptRef:", "  runner: "+runner+"\n  scriptRef:"))
	return ns.FirstRun(scripted)
}

func TestPodWaitsForANode(t *testing.T) {
	t.Parallel()
	ns := harness.NewNamespace(t)
	label := "example.com/" + ns.Name
	run := startWithRunner(t, ns, demo.Portal(), "{nodeSelector: {"+label+": browsers}}")
	wantRun(t, ns, run, v1alpha1.PhasePending, v1alpha1.ReasonUnschedulable, "selector", "spec.runner")

	ns.Kubectl("label", "nodes", "--all", label+"=browsers")
	t.Cleanup(func() { ns.Kubectl("label", "nodes", "--all", label+"-") })
	wantInvoice(t, harness.OpenBucket(t), ns.Finished(run), v1alpha1.ModeReplay, "2026-12")
}

func TestPodOverQuota(t *testing.T) {
	t.Parallel()
	ns := harness.NewNamespace(t)
	ns.Kubectl("create", "quota", "no-pods", "--hard=pods=0")
	ns.Kubectl("wait", "quota/no-pods", "--for=jsonpath={.status.used.pods}=0")
	wantRun(t, ns, startWithRunner(t, ns, demo.Portal(), "{}"), v1alpha1.PhasePending, v1alpha1.ReasonQuotaExceeded, "no-pods", "raise the quota")
}

func TestPodOutOfMemory(t *testing.T) {
	t.Parallel()
	ns := harness.NewNamespace(t)
	run := startWithRunner(t, ns, demo.Portal(), "{resources: {limits: {memory: 32Mi}}}")
	wantRun(t, ns, run, v1alpha1.PhaseFailed, v1alpha1.ReasonOutOfMemory, "32Mi", "spec.runner.resources.limits.memory")
}

func TestPodDeletedBeforeInputAndAfter(t *testing.T) {
	t.Parallel()
	ns, portal, held := harness.NewNamespace(t), demo.Portal(), make(chan struct{}, 8)
	var visited atomic.Bool
	// The portal falls silent at the first visit, and at a sign-in.
	name := startWithRunner(t, ns, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if visited.Swap(true) && r.Method != http.MethodPost {
			portal.ServeHTTP(w, r)
			return
		}
		_ = r.ParseForm() // Only a request that has been read notices a hang-up.
		held <- struct{}{}
		<-r.Context().Done()
	}), "{}")

	var pod string
	for attempt := int32(1); attempt <= 2; attempt++ {
		run := ns.AwaitRun(name, fmt.Sprint("start attempt ", attempt), func(r *v1alpha1.Run) bool {
			return r.Status.Phase == v1alpha1.PhaseRunning && r.Status.Attempt.Number == attempt
		})
		if run.Status.Phase != v1alpha1.PhaseRunning {
			t.Fatalf("the Run should be at attempt %d: %+v", attempt, run.Status)
		}
		select {
		case <-held:
		case <-time.After(harness.Patience):
			t.Fatalf("attempt %d did not come to the portal", attempt)
		}
		pod = run.Status.Runner.Pod
		ns.Kubectl("delete", "pod", pod, "--wait=false")
	}
	wantRun(t, ns, name, v1alpha1.PhaseFailed, v1alpha1.ReasonRunnerLost, pod, "was deleted")
}

//go:build e2e

package e2e

import (
	"net/http"
	"strings"
	"testing"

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

func TestPodImageCannotBePulled(t *testing.T) {
	image := strings.TrimPrefix(harness.Closed(t), "http://") + "/rote-runner"
	t.Cleanup(func() { harness.Upgrade(t) })
	harness.Upgrade(t, "--set=runner.image.repository="+image)

	ns := harness.NewNamespace(t)
	wantRun(t, ns, startWithRunner(t, ns, demo.Portal(), "{}"), v1alpha1.PhasePending, v1alpha1.ReasonImagePullFailed, image, "pull secrets")
}

func TestPodOutOfMemory(t *testing.T) {
	t.Parallel()
	ns := harness.NewNamespace(t)
	run := startWithRunner(t, ns, demo.Portal(), "{resources: {limits: {memory: 32Mi}}}")
	wantRun(t, ns, run, v1alpha1.PhaseFailed, v1alpha1.ReasonOutOfMemory, "32Mi", "spec.runner.resources.limits.memory")
}

func TestPodDeletedMidRun(t *testing.T) {
	t.Parallel()
	ns := harness.NewNamespace(t)
	silent := http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	name := startWithRunner(t, ns, silent, "{}")
	run := ns.AwaitRun(name, "reach its first step", func(r *v1alpha1.Run) bool { return strings.Contains(r.Status.Message, "Open the portal") })
	if run.Status.Phase != v1alpha1.PhaseRunning {
		t.Fatalf("the Run should be waiting for the site: %+v", run.Status)
	}

	ns.Kubectl("delete", "pod", run.Status.Runner.Pod, "--wait=false")
	wantRun(t, ns, name, v1alpha1.PhaseFailed, v1alpha1.ReasonRunnerLost, run.Status.Runner.Pod, "was deleted")
}

//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/test/e2e/harness"
)

const pooled = `
apiVersion: rote.dev/v1alpha1
kind: Script
metadata: {name: pooled}
spec:
  inputs: [{name: colour}]
  steps:
  - {action: goto, value: "%s/{{ colour }}"}
  - {action: human, value: Look at it, when: "colour == 'blue'"}
  - {action: assert, target: {text: A stranger}, expect: {visible: true}, timeout: 5s}
---
apiVersion: rote.dev/v1alpha1
kind: Automation
metadata: {name: pooled}
spec: {scriptRef: {name: pooled}, inputs: [{name: colour}], runner: {warm: 1, runsPerJob: 2}}
`

func TestAWarmRunnerTakesTwoRuns(t *testing.T) {
	t.Parallel()
	ns := harness.NewNamespace(t)
	ns.Apply(pooled, harness.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		who, colour := "A stranger", strings.TrimPrefix(r.URL.Path, "/")
		if len(r.Cookies()) > 0 {
			who, colour = "A friend", "white"
		}
		http.SetCookie(w, &http.Cookie{Name: "seen", Value: "1", MaxAge: 999})
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprintf(w, "<body style='background:%s'><h1>%s</h1>", colour, who)
	})))
	const run = "{apiVersion: rote.dev/v1alpha1, kind: Run, metadata: {name: %s}, spec: {automationRef: {name: pooled}, inputs: [{name: colour, value: %[1]s}]}}"
	seated := func(turn int32) string {
		return harness.Await(ns, "a waiting runner", func(job *batchv1.Job) bool { return protocol.SeatOf(job.Annotations).Turn == turn }, "jobs").Name
	}
	warm := seated(1)
	ns.Apply(run, "red")
	first := ns.Finished("red").Status
	if first.Phase != v1alpha1.PhaseSucceeded || first.Attempt.Job != warm {
		t.Fatalf("the first Run, with Job %s waiting: %+v", warm, first)
	}

	seated(2)
	ns.Apply(run, "blue")
	second := ns.AwaitRun("blue", "wait", func(r *v1alpha1.Run) bool { return r.Status.Waiting != nil })
	if status := second.Status; status.Waiting == nil || status.Runner.Pod != first.Runner.Pod || status.Runner.NonceDigest == first.Runner.NonceDigest {
		t.Fatalf("the second Run, after %+v: %+v", first.Runner, status)
	}
	harness.Await(ns, "an address", func(p *corev1.Pod) bool { return p.Status.PodIP != "" }, "pod/"+first.Runner.Pod)
	s := watch(t, ns.Person("inspector"), second)
	// The page is blue only for a stranger.
	s.until(func() bool { return s.colour == "blue" })
	ns.Kubectl("patch", "runs.rote.dev/blue", "--type=merge", `--patch={"spec": {"cancel": true}}`)
	if status := ns.Finished("blue").Status; status.Phase != v1alpha1.PhaseCancelled {
		t.Errorf("the cancelled Run: %+v", status)
	}
	if next := seated(1); next == warm {
		t.Errorf("Job %s was not replaced", warm)
	}
}

//go:build e2e

// Package lifecycle takes the release on the throwaway cluster through a crash, an upgrade, an uninstall and a reinstall.
package lifecycle

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/test/e2e/harness"
)

const visit = `
apiVersion: rote.dev/v1alpha1
kind: Script
metadata: {name: visit}
spec:
  steps:
  - {action: goto, value: "%s"}
  %s
  - {action: assert, target: {text: Open}, expect: {visible: true}}
---
apiVersion: rote.dev/v1alpha1
kind: Automation
metadata: {name: visit}
spec: {scriptRef: {name: visit}, %s}
`

// The limits keep every Run, so that a doubled one shows.
const everyMinute = `schedule: "* * * * *", concurrencyPolicy: Allow, successfulJobsHistoryLimit: 20, failedJobsHistoryLimit: 20`

// story is the state that the stages share. Each begins where the last has left the release, which saves minutes.
type story struct {
	// clock holds the schedule, busy a Run that waits for a person, and outside is not listed by the upgrade.
	clock, busy, outside *harness.Namespace
	site                 string
	// visits counts the page views of scheduled Runs.
	visits atomic.Int32
}

func TestLifecycle(t *testing.T) {
	s := &story{clock: harness.NewNamespace(t), busy: harness.NewNamespace(t), outside: harness.NewNamespace(t)}
	s.site = harness.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/scheduled" {
			s.visits.Add(1)
		}
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprint(w, "<p>Open")
	}))
	t.Cleanup(func() {
		if t.Failed() {
			// Helm leaves what a failed upgrade has created.
			harness.System(t).Kubectl("delete", "validatingadmissionpolicybindings,validatingadmissionpolicies", "rote-namespaces", "--ignore-not-found")
			harness.Upgrade(t)
		}
	})
	for _, stage := range []struct {
		name string
		play func(*testing.T)
	}{
		{"the schedule", s.crossKillAndUpgrade}, {"listed namespaces", s.serveOnlyListed}, {"the uninstall", s.uninstall},
	} {
		began := time.Now()
		stage.play(t)
		t.Logf("%s took %s", stage.name, time.Since(began).Round(time.Second))
	}
}

// until waits for a time on the wall clock, which is what a schedule goes by.
func until(at time.Time) { time.Sleep(time.Until(at)) }

func (s *story) crossKillAndUpgrade(t *testing.T) {
	system := harness.System(t)
	s.clock.Apply(visit, s.site+"/scheduled", "", everyMinute)
	first := harness.Await(s.clock, "a next slot", func(a *v1alpha1.Automation) bool { return a.Status.NextScheduleTime != nil }, "automation/visit").Status
	since := first.NextScheduleTime.Time
	if first.LastScheduleTime != nil {
		since = first.LastScheduleTime.Time
	}

	// The dead leader's lease runs on past the slot, so that slot falls when no one leads.
	const lead = 2 * time.Second
	killed := time.Now().Add(lead).Truncate(time.Minute).Add(time.Minute)
	leader := harness.Leader(t)
	until(killed.Add(-lead))
	system.Kill(leader)

	s.busy.Apply(visit, s.site, "- {action: human, value: Enter the code, saveAs: code}", "")
	s.wantWaiting(t)
	// The upgrade has to put this back.
	system.Kubectl("patch", "crd/scripts.rote.dev", "--type=json", `--patch=[{"op":"remove","path":"/spec/names/categories"}]`)
	calls := probeGateway(t, s.outside)

	// A rollout takes longer than this, since each old pod drains for five seconds.
	const start = 6 * time.Second
	upgraded := time.Now().Add(start).Truncate(time.Minute).Add(time.Minute)
	until(upgraded.Add(-start))
	harness.Upgrade(t, fmt.Sprintf("--set=namespaces={%s,%s}", s.clock.Name, s.busy.Name))
	t.Logf("the upgrade ended %s after its slot", time.Since(upgraded).Round(time.Second))
	calls.wantAllAnswered()
	if got := system.Kubectl("get", "crd/scripts.rote.dev", "--output=jsonpath={.spec.names.categories}"); !strings.Contains(got, "rote") {
		t.Errorf("the upgrade left the CRD's categories as %q", got)
	}

	// Only the new leader can see this, and by then it has had its chance to repeat a slot.
	s.clock.Kubectl("patch", "automation/visit", "--type=merge", `--patch={"spec":{"suspend":true}}`)
	last := harness.Await(s.clock, "the suspension", func(a *v1alpha1.Automation) bool { return a.Status.ObservedGeneration == a.Generation }, "automation/visit").Status.LastScheduleTime
	if last == nil || last.Time.Before(upgraded) {
		t.Fatalf("the last slot is %v, and the upgrade's is %s", last, upgraded)
	}
	s.wantOneRunEach(t, since, last.Time)
}

func (s *story) wantOneRunEach(t *testing.T, first, last time.Time) {
	var got, want []string
	for slot := first; !slot.After(last); slot = slot.Add(time.Minute) {
		want = append(want, slot.UTC().Format(time.RFC3339))
	}
	for _, run := range harness.Get[v1alpha1.RunList](s.clock, "runs.rote.dev").Items {
		slot, err := time.Parse(time.RFC3339, run.Annotations[v1alpha1.AnnotationScheduledTime])
		if err != nil {
			t.Fatalf("Run %s has no slot: %v", run.Name, err)
		}
		got = append(got, slot.UTC().Format(time.RFC3339))
		t.Logf("the slot %s had its Run after %s", slot.Format(time.TimeOnly), run.CreationTimestamp.Sub(slot))
		wantSuccess(t, s.clock.Finished(run.Name))
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("there are Runs for %q; want %q", got, want)
	}
	if visits := int(s.visits.Load()); visits != len(want) {
		t.Errorf("the site had %d visits for %d slots", visits, len(want))
	}
}

func (s *story) wantWaiting(t *testing.T) *v1alpha1.Run {
	t.Helper()
	run := s.busy.AwaitRun(s.busy.FirstRun("visit"), "wait", func(r *v1alpha1.Run) bool { return r.Status.Waiting != nil })
	if run.Status.Phase != v1alpha1.PhaseWaiting || run.Status.Attempt.Number != 1 {
		t.Fatalf("the Run should be waiting, in its first attempt: %+v", run.Status)
	}
	return run
}

func wantSuccess(t *testing.T, run *v1alpha1.Run) {
	t.Helper()
	if status := run.Status; status.Phase != v1alpha1.PhaseSucceeded {
		t.Errorf("Run %s is %s with %s: %s", run.Name, status.Phase, status.Reason, status.Message)
	}
}

const oneRun = `{apiVersion: rote.dev/v1alpha1, kind: Run, metadata: {name: %s}, spec: {automationRef: {name: visit}}}`

func (s *story) serveOnlyListed(t *testing.T) {
	s.clock.Apply("---\n"+oneRun, "listed")
	_, err := s.outside.Try("---\n"+fmt.Sprintf(oneRun, "unlisted"), "create", "--filename=-")
	if err == nil || !strings.Contains(err.Error(), "Rote does not serve the namespace "+s.outside.Name) {
		t.Errorf("a Run outside the listed namespaces gave %v", err)
	}
	for _, resource := range []string{"secrets/any", "jobs/any", "runs.rote.dev/any"} {
		if _, err := s.outside.Try("", "get", resource, "--as=system:serviceaccount:rote-system:rote-manager"); err == nil || !strings.Contains(err.Error(), "Forbidden") {
			t.Errorf("the manager's reading of %s outside its namespaces gave %v", resource, err)
		}
	}
	wantSuccess(t, s.clock.Finished("listed"))
}

func (s *story) uninstall(t *testing.T) {
	system := harness.System(t)
	kept := func() string {
		return s.clock.Kubectl("get", "crd/automations.rote.dev", "crd/scripts.rote.dev", "crd/runs.rote.dev", "script/visit", "automation/visit", "runs.rote.dev/listed",
			"--output=jsonpath={range .items[*]}{.metadata.uid}{.metadata.deletionTimestamp} {end}")
	}
	before, underWay := kept(), s.wantWaiting(t)
	harness.Uninstall(t)
	const installed = "deployments,statefulsets,services,poddisruptionbudgets,roles,rolebindings,clusterroles,clusterrolebindings,validatingadmissionpolicies,validatingadmissionpolicybindings"
	if left := system.Kubectl("get", installed, "--all-namespaces", "--selector=app.kubernetes.io/name=rote", "--output=name"); left != "" {
		t.Errorf("the uninstall left\n%s", left)
	}

	// The runner takes its grace period to give up on the gateway, and the managers go sooner.
	s.busy.Kubectl("delete", "runs.rote.dev/"+underWay.Name, "automation/visit", "--timeout=2m")
	system.Kubectl("wait", "pods", "--selector=app.kubernetes.io/name=rote", "--for=delete", "--timeout=2m")
	s.busy.Kubectl("delete", "namespace", s.busy.Name, "--timeout=3m")

	harness.Upgrade(t)
	if after := kept(); after != before {
		t.Errorf("the CRDs and objects were %s, and are %s", before, after)
	}
	s.outside.Apply(visit, s.site, "", "")
	wantSuccess(t, s.outside.Finished(s.outside.FirstRun("visit")))
}

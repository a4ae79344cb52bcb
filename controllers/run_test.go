package controllers

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/wait"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
)

func replaying(t *testing.T) *space {
	s := newSpace(t)
	s.apply(portalSecret, ownScript, scripted)
	return s
}

func TestARunFromClaimToArtifactsAcrossARestart(t *testing.T) {
	s := replaying(t)
	_, runner, _ := s.claim(firstRun)
	go runner.SendProgress(t.Context()) //nolint:errcheck // It ends with the test.
	for step := range 1000 {
		runner.Report(protocol.Progress{Step: step + 1, Of: 1000, Message: "Sign in"})
	}
	run := await(s, firstRun, func(run *v1alpha1.Run) bool { return run.Status.Message == "step 1000 of 1000: Sign in" })
	s.reads(run, kstatus.InProgressStatus)

	stopManager()
	result := protocol.Result{Output: []byte(`{"total":41.5}`), Files: []v1alpha1.File{{Name: "März 1.pdf", Size: 4, SHA256: strings.Repeat("a", 64)}}}
	recorded := make(chan error)
	go func() { recorded <- runner.Record(t.Context(), result) }()
	startManager()
	s.ok(<-recorded)
	s.ok(runner.Upload(t.Context(), "files/März 1.pdf", strings.NewReader("%PDF"), 4))
	s.ok(runner.Upload(t.Context(), "empty", strings.NewReader(""), 0))
	s.ok(runner.Finish(t.Context(), result))
	run = s.run(firstRun, v1alpha1.PhaseSucceeded, "")
	s.ok(runner.Finish(t.Context(), result)) // as after a lost answer
	s.reads(run, kstatus.CurrentStatus)

	key := plan.Prefix(run) + "files/März 1.pdf"
	if status := run.Status; s.stored(key) != "%PDF" || status.Files[0].URL != "s3://artifacts/team/"+key || string(status.Output.Raw) != `{"total":41.5}` ||
		status.Runner.Verdict != "" || !meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionArtifactsStored) {
		t.Errorf("%+v", status)
	}
	var events corev1.EventList
	s.ok(wait.PollUntilContextTimeout(t.Context(), 50*time.Millisecond, 20*time.Second, true, func(ctx context.Context) (bool, error) {
		err := api.List(ctx, &events, client.InNamespace(s.name))
		return slices.ContainsFunc(events.Items, func(e corev1.Event) bool { return e.Reason == "Succeeded" }), err
	}))
	if all := must(yaml.Marshal([]any{run, s.job(firstRun), events})); strings.Contains(string(all), password) {
		t.Errorf("the password is in:\n%s", all)
	}
}

func TestAVerdictOutlivesItsPod(t *testing.T) {
	s := replaying(t)
	pod, runner, _ := s.claim(firstRun)
	s.ok(runner.Record(t.Context(), protocol.Result{}))
	s.ok(api.Delete(t.Context(), pod))
	if run := s.run(firstRun, v1alpha1.PhaseSucceeded, ""); !meta.IsStatusConditionFalse(run.Status.Conditions, v1alpha1.ConditionArtifactsStored) {
		t.Errorf("%+v", run.Status.Conditions)
	}
}

func TestAnEditedScriptIsNotWhatTheRunPinned(t *testing.T) {
	s := replaying(t)
	pod := s.pod(firstRun)
	s.ok(s.patch(await(s, "mine", func(*v1alpha1.Script) bool { return true }), `spec: `+strings.Replace(scriptSpec, "Done", "Paid", 1)))
	_, err := s.process(pod, firstRun).Claim(t.Context())
	s.refused(err, http.StatusGone)
	s.run(firstRun, v1alpha1.PhaseFailed, v1alpha1.ReasonScriptChanged)
}

func TestASilentRunnerIsStopped(t *testing.T) {
	s := replaying(t)
	_, runner, _ := s.claim(firstRun)
	s.skip(plan.DefaultTimeout+verdictGrace, s.run(firstRun, v1alpha1.PhaseRunning, ""))
	run := s.run(firstRun, v1alpha1.PhaseFailed, v1alpha1.ReasonDeadlineExceeded)
	await[batchv1.Job](s, run.Status.Attempt.Job, nil)
	runner.Report(protocol.Progress{Step: 1})
	s.refused(runner.SendProgress(t.Context()), http.StatusGone)
}

func TestNothingHangsInPending(t *testing.T) {
	s := replaying(t)
	s.apply(runOf("typo", `inputs: [{name: mnth, value: x}]`), runOf("quota", ""), runOf("full", ""), runOf("oom", ""),
		`{kind: Run, metadata: {name: orphan}, spec: {automationRef: {name: absent}}}`)
	s.run("typo", v1alpha1.PhaseFailed, v1alpha1.ReasonInvalidInput)
	s.apply(`{apiVersion: v1, kind: Event, metadata: {name: e}, type: Warning, reason: FailedCreate, message: "exceeded quota: pods",
  involvedObject: {kind: Job, namespace: ` + s.name + `, uid: ` + string(s.job("quota").UID) + `}}`)
	s.setStatus(s.pod("full"), `{conditions: [{type: PodScheduled, status: "False", message: no room}]}`)
	pod, _, _ := s.claim("oom")
	s.setStatus(pod, `{phase: Failed, containerStatuses: [{name: runner, state: {terminated: {exitCode: 137, reason: OOMKilled}}}]}`)
	s.run("oom", v1alpha1.PhaseFailed, v1alpha1.ReasonOutOfMemory)

	for _, c := range []struct {
		run    string
		reason v1alpha1.Reason
		after  time.Duration
	}{
		{"orphan", v1alpha1.ReasonAutomationNotFound, referencePatience},
		{"quota", v1alpha1.ReasonQuotaExceeded, 0},
		{"full", v1alpha1.ReasonUnschedulable, capacityPatience},
	} {
		s.skip(c.after, s.run(c.run, v1alpha1.PhasePending, c.reason))
		if c.after > 0 {
			s.run(c.run, v1alpha1.PhaseFailed, c.reason)
		}
	}
	run := s.run("full", v1alpha1.PhaseFailed, v1alpha1.ReasonUnschedulable)
	await[batchv1.Job](s, run.Status.Attempt.Job, nil)
}

func TestStartObstacle(t *testing.T) {
	began := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	state := func(state string) string { return `{containerStatuses: [{name: runner, state: ` + state + `}]}` }
	for _, c := range []struct {
		job, pod, warning string
		reason            v1alpha1.Reason
		patience          time.Duration
	}{
		{reason: "Starting", patience: capacityPatience},
		{warning: "exceeded quota: pods", reason: "QuotaExceeded", patience: capacityPatience},
		{warning: "failed quota: must specify limits.cpu", reason: "QuotaExceeded", patience: faultPatience},
		{warning: "violates PodSecurity", reason: "PodRefused", patience: faultPatience},
		{job: `{failed: 1}`, reason: "RunnerLost"},
		{pod: state(`{waiting: {reason: ContainerCreating}}`), reason: "Starting", patience: capacityPatience},
		{pod: state(`{waiting: {reason: ContainerCreating}}`), warning: "no sandbox", reason: "RunnerStartFailed", patience: capacityPatience},
		{pod: state(`{waiting: {reason: ImagePullBackOff}}`), reason: "ImagePullFailed", patience: faultPatience},
		{pod: state(`{waiting: {reason: InvalidImageName}}`), reason: "ImagePullFailed"},
		{pod: state(`{running: {startedAt: "2027-01-01T00:00:55Z"}}`), reason: "Starting", patience: claimPatience},
		{pod: state(`{running: {startedAt: "2027-01-01T00:00:05Z"}}`), reason: "GatewayUnreachable", patience: claimPatience},
		{pod: state(`{terminated: {exitCode: 1, message: "claiming the Run at x: timeout"}}`), reason: "GatewayUnreachable"},
		{pod: state(`{terminated: {exitCode: 255, message: exec format error}}`), reason: "RunnerStartFailed"},
		{pod: `{phase: Failed, reason: Evicted, message: low on disk}`, reason: "RunnerLost"},
	} {
		var pod *corev1.Pod
		if c.pod != "" {
			pod = &corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{{}}}, Status: parse[corev1.PodStatus](c.pod)}
		}
		got := startObstacle(&batchv1.Job{Status: parse[batchv1.JobStatus](c.job)}, pod, c.warning, began, began.Add(time.Minute))
		if got.Reason != c.reason || got.patience != c.patience {
			t.Errorf("%+v: got %s for %s", c, got.Reason, got.patience)
		}
	}
}

func TestDefaultResourcesGiveWay(t *testing.T) {
	for given, want := range map[string]string{`{}`: "512Mi 2Gi", `limits: {memory: 300Mi}`: "300Mi 300Mi", `requests: {memory: 4Gi}`: "4Gi 4Gi"} {
		r := runnerResources(parse[v1alpha1.Resources](given))
		if got := r.Requests.Memory().String() + " " + r.Limits.Memory().String(); got != want {
			t.Errorf("%s: got %s, want %s", given, got, want)
		}
	}
}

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
	"k8s.io/apimachinery/pkg/util/wait"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
)

var review = protocol.Commit{Step: "step 2"}

func purchase(work protocol.Work, nonce string) protocol.Commit {
	return protocol.Commit{Step: `step 3 "Buy"`, Approvals: 1, Key: protocol.EntryKey(work.Run.Series, "", 1), Nonce: nonce}
}

func (s *space) commits(runner *protocol.Client, commit protocol.Commit, want protocol.State) {
	s.Helper()
	if standing, err := runner.Commit(s.Context(), commit); err != nil || standing.State != want {
		s.Fatalf("the commit got %+v and %v, want the state %q", standing, err, want)
	}
}

func (s *space) fenced(runner *protocol.Client, commit protocol.Commit, status int) {
	s.Helper()
	_, err := runner.Commit(s.Context(), commit)
	s.refused(err, status)
}

func (s *space) edit(run, spec string) {
	s.Helper()
	s.ok(s.patch(await(s, run, func(*v1alpha1.Run) bool { return true }), "spec: "+spec))
}

func (s *space) attempt(run string, number int32) {
	s.Helper()
	await(s, run, func(run *v1alpha1.Run) bool { return run.Status.Attempt != nil && run.Status.Attempt.Number == number })
}

// ask puts a question, and returns the Run as it waits, with where the answer will come.
func (s *space) ask(runner *protocol.Client, run, id string) (*v1alpha1.Run, <-chan protocol.Answer) {
	s.Helper()
	answers := make(chan protocol.Answer, 1)
	go func() {
		defer close(answers)
		question := protocol.Question{ID: id, Approval: true, Message: "Buy?", Picture: "waiting/1-1.jpg", Timeout: plan.DefaultWaitTimeout}
		if answer, err := runner.Ask(s.Context(), question); err == nil {
			answers <- answer
		}
	}()
	return await(s, run, func(run *v1alpha1.Run) bool { return run.Status.Waiting != nil && run.Status.Waiting.ID == id }), answers
}

func (s *space) told(reason v1alpha1.Reason, words string) {
	s.Helper()
	s.ok(wait.PollUntilContextTimeout(s.Context(), 50*time.Millisecond, 20*time.Second, true, func(ctx context.Context) (bool, error) {
		var events corev1.EventList
		err := api.List(ctx, &events, client.InNamespace(s.name))
		return slices.ContainsFunc(events.Items, func(e corev1.Event) bool { return e.Reason == string(reason) && strings.Contains(e.Message, words) }), err
	}))
}

func failed(reason v1alpha1.Reason) protocol.Result {
	return protocol.Result{Failure: protocol.Fail(reason, "as the runner saw it")}
}

func TestWaitsDoNotCountAgainstTheTimeout(t *testing.T) {
	s := replaying(t)
	_, runner, _ := s.claim(firstRun)
	for _, id := range []string{"one", "two", "three"} {
		run, answers := s.ask(runner, firstRun, id)
		if status := run.Status; status.Phase != v1alpha1.PhaseWaiting || status.Reason != v1alpha1.ReasonApprovalRequired ||
			status.Waiting.Screenshot != bucket.URL(plan.Prefix(run)+"waiting/1-1.jpg") {
			t.Fatalf("%+v", status)
		}
		s.reads(run, kstatus.InProgressStatus)
		await(s, run.Status.Attempt.Job, func(job *batchv1.Job) bool {
			return job.CreationTimestamp.Add(time.Duration(*job.Spec.ActiveDeadlineSeconds) * time.Second).After(run.Status.Runner.Deadline.Add(uploadGrace))
		})
		s.skip(50*time.Minute, run)
		s.edit(firstRun, `{responses: [{id: `+id+`, approve: true}]}`)
		if answer := <-answers; !answer.Approve {
			t.Fatalf("question %s was not approved", id)
		}
		if run := s.run(firstRun, v1alpha1.PhaseRunning, ""); run.Status.Waiting != nil {
			t.Fatalf("%+v", run.Status)
		}
	}
	s.told(v1alpha1.ReasonApprovalRequired, "Buy?")
	// What was left of each wait is not the runner's to use.
	s.skip(plan.DefaultTimeout+verdictGrace, s.run(firstRun, v1alpha1.PhaseRunning, ""))
	s.run(firstRun, v1alpha1.PhaseFailed, v1alpha1.ReasonDeadlineExceeded)
}

func TestOnlyTheAnswerToThisQuestionCounts(t *testing.T) {
	s := replaying(t)
	s.apply(runOf("a", `responses: [{id: guessed, approve: true}]`))
	pod, old, _ := s.claim("a")
	s.ask(old, "a", "first")
	s.ok(api.Delete(t.Context(), pod))
	s.attempt("a", 2)
	s.edit("a", `{responses: [{id: guessed, approve: true}, {id: first, approve: true}, {id: second, value: "yes"}]}`)
	_, err := old.Ask(t.Context(), protocol.Question{ID: "first", Approval: true})
	if err == nil {
		t.Error("the revoked attempt was answered")
	}

	w := s.claimedWire("a")
	const second = `{"id": "second", "approval": true, "timeout": 3600000000000}`
	if got := w.want(http.StatusOK, protocol.PathAsk, second); got != "null\n" {
		t.Fatalf("the answer is %s", got)
	}
	// A late copy of an earlier call leaves the question standing.
	w.want(http.StatusOK, protocol.PathAsk, `{"id": "guessed", "approval": true}`)
	if run := must(get[v1alpha1.Run](t.Context(), api, s.name, "a")); run.Status.Runner.Question == nil {
		t.Errorf("%+v", run.Status.Runner)
	}
	s.edit("a", `{responses: [{id: second, approve: false}]}`)
	for range 2 { // as after a lost reply
		if got := w.want(http.StatusOK, protocol.PathAsk, second); got != `{"approve":false}`+"\n" {
			t.Errorf("the answer is %s", got)
		}
	}
}

func TestCancelBeforeTheClaim(t *testing.T) {
	s := replaying(t)
	s.apply(runOf("born", "cancel: true"), `{kind: Run, metadata: {name: orphan}, spec: {automationRef: {name: absent}}}`)
	pod := s.pod(firstRun)
	s.run("orphan", v1alpha1.PhasePending, v1alpha1.ReasonAutomationNotFound)
	s.edit("orphan", "{cancel: true}")
	s.edit(firstRun, "{cancel: true}")
	s.refused(s.tryClaim(s.process(pod, firstRun)), http.StatusGone)
	for _, name := range []string{"born", "orphan", firstRun} {
		s.run(name, v1alpha1.PhaseCancelled, v1alpha1.ReasonCancelled)
	}
	await[batchv1.Job](s, pod.OwnerReferences[0].Name, nil)
}

func TestCancelAfterTheClaim(t *testing.T) {
	s := replaying(t)
	for name, c := range map[string]struct {
		bought bool
		result protocol.Result
		phase  v1alpha1.Phase
		reason v1alpha1.Reason
	}{
		"stopped": {false, failed(v1alpha1.ReasonRunnerLost), v1alpha1.PhaseCancelled, v1alpha1.ReasonCancelled},
		"bought":  {true, failed(v1alpha1.ReasonRunnerLost), v1alpha1.PhaseFailed, v1alpha1.ReasonOutcomeUnknown},
		"passed":  {true, protocol.Result{}, v1alpha1.PhaseSucceeded, ""},
	} {
		s.apply(runOf(name, ""))
		_, runner, work := s.claim(name)
		if c.bought {
			s.commits(runner, purchase(work, "n"), protocol.Fresh)
		}
		run, answers := s.ask(runner, name, "q")
		s.edit(name, "{cancel: true, responses: [{id: q, approve: true}]}")
		if _, answered := <-answers; answered {
			t.Errorf("%s: a cancelled Run was answered", name)
		}
		s.fenced(runner, review, http.StatusGone)
		s.fenced(runner, purchase(work, "other"), http.StatusGone)
		await[batchv1.Job](s, run.Status.Attempt.Job, nil)
		s.ok(runner.Record(t.Context(), c.result))
		s.ok(runner.Upload(t.Context(), protocol.TraceFile, strings.NewReader("{}"), 2))
		s.ok(runner.Finish(t.Context(), c.result))
		if run = s.run(name, c.phase, c.reason); s.stored(plan.Prefix(run)+protocol.TraceFile) != "{}" || run.Status.Waiting != nil {
			t.Errorf("%s: %+v", name, run.Status)
		}
	}
}

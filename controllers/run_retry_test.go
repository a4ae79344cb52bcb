package controllers

import (
	"net/http"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
)

// exited ends a pod but leaves its token good, as for a runner that is only thought to be dead.
const exited = `{phase: Failed, containerStatuses: [{name: runner, state: {terminated: {exitCode: 137}}}]}`

func retrying(automation string) string {
	return strings.Replace(automation, "spec: {", `spec: {retry: {limit: 2, backoff: 1h}, outcomes: [{code: Closed, description: closed, result: Retry}], `, 1)
}

func TestALostAttemptIsRevokedAndRepeated(t *testing.T) {
	s := replaying(t)
	unclaimed := s.pod(firstRun)
	s.setStatus(unclaimed, exited)
	s.attempt(firstRun, 2)
	await[batchv1.Job](s, unclaimed.OwnerReferences[0].Name, nil)

	pod, old, work := s.claim(firstRun)
	s.setStatus(pod, exited)
	s.attempt(firstRun, 3)
	s.refused(s.tryClaim(s.process(unclaimed, firstRun)), http.StatusForbidden)
	s.refused(s.tryClaim(old), http.StatusForbidden)
	s.fenced(old, purchase(work, "old"), http.StatusForbidden)
	s.refused(old.Record(t.Context(), protocol.Result{}), http.StatusForbidden)

	// After input, only spec.retry pays for another.
	pod, runner, work := s.claim(firstRun)
	s.commits(runner, review, protocol.Fresh)
	s.setStatus(pod, exited)
	if run := s.run(firstRun, v1alpha1.PhaseFailed, v1alpha1.ReasonRunnerLost); run.Status.Retries != 0 || work.Run.Attempt != 3 {
		t.Errorf("attempt %d: %+v", work.Run.Attempt, run.Status)
	}
}

func TestNothingIsRetriedAfterAnApprovalStep(t *testing.T) {
	s := newSpace(t)
	s.apply(portalSecret, ownScript, retrying(scripted))
	closed := failed("Closed")
	closed.Outcome = "Closed"
	for name, c := range map[string]struct {
		result *protocol.Result
		reason v1alpha1.Reason
	}{
		"lost":       {nil, v1alpha1.ReasonOutcomeUnknown},
		"lost-reply": {new(failed(v1alpha1.ReasonCommitFailed)), v1alpha1.ReasonOutcomeUnknown},
		"memory":     {new(failed(v1alpha1.ReasonOutOfMemory)), v1alpha1.ReasonOutcomeUnknown},
		"nonsense":   {&protocol.Result{Outcome: "not a code"}, v1alpha1.ReasonOutcomeUnknown},
		"declared":   {&closed, "Closed"},
	} {
		s.apply(runOf(name, ""))
		pod, runner, work := s.claim(name)
		s.commits(runner, purchase(work, "n"), protocol.Fresh)
		s.commits(runner, purchase(work, "n"), protocol.Fresh) // as after a lost reply
		s.commits(runner, purchase(work, "another"), protocol.Begun)
		if c.result == nil {
			s.setStatus(pod, exited)
		} else {
			s.ok(runner.Finish(t.Context(), *c.result))
		}
		if run := s.run(name, v1alpha1.PhaseFailed, c.reason); run.Status.Attempt.Number != 1 {
			t.Errorf("%s: %+v", name, run.Status)
		}
	}
}

func TestAnExplorerWaitsForItsRetryAndGivesUpItsTurn(t *testing.T) {
	s := newSpace(t)
	s.apply(portalSecret, modelSecret, retrying(prompted))
	outage := failed(v1alpha1.ReasonSiteUnavailable)
	outage.Usage = v1alpha1.Usage{ModelCalls: 3, InputTokens: 100}
	for number := range int32(2) {
		s.attempt(firstRun, number+1)
		pod, runner, work := s.claim(firstRun)
		if want := plan.DefaultModelCalls - 3*int64(number); work.Budget.ModelCalls != want {
			t.Errorf("the budget is %+v, want %d calls", work.Budget, want)
		}
		s.ok(runner.Finish(t.Context(), outage))
		run := s.run(firstRun, v1alpha1.PhasePending, v1alpha1.ReasonRetrying)
		s.refused(s.tryClaim(s.process(pod, firstRun)), http.StatusGone)
		await[batchv1.Job](s, run.Status.Attempt.Job, nil)
		if number == 0 {
			s.skip(time.Hour, run)
		}
	}

	s.apply(runOf("other", ""))
	_, other, _ := s.claim("other")
	s.ok(other.Finish(t.Context(), protocol.Result{Script: new(parse[v1alpha1.ScriptSpec](scriptSpec))}))
	s.run("other", v1alpha1.PhaseSucceeded, "")

	s.skip(2*time.Hour, s.run(firstRun, v1alpha1.PhasePending, v1alpha1.ReasonRetrying))
	s.attempt(firstRun, 3)
	_, runner, work := s.claim(firstRun)
	s.ok(runner.Finish(t.Context(), outage))
	run := s.run(firstRun, v1alpha1.PhaseFailed, v1alpha1.ReasonSiteUnavailable)
	if work.Mode != v1alpha1.ModeReplay || run.Status.Retries != 2 || *run.Status.Usage != (v1alpha1.Usage{ModelCalls: 9, InputTokens: 300}) {
		t.Errorf("in the mode %s: %+v, with %+v", work.Mode, run.Status, run.Status.Usage)
	}
}

func TestCancelBetweenAttempts(t *testing.T) {
	s := newSpace(t)
	s.apply(portalSecret, ownScript, retrying(scripted))
	_, runner, _ := s.claim(firstRun)
	s.ok(runner.Finish(t.Context(), failed(v1alpha1.ReasonSiteUnavailable)))
	s.run(firstRun, v1alpha1.PhasePending, v1alpha1.ReasonRetrying)
	s.edit(firstRun, "{cancel: true}")
	if run := s.run(firstRun, v1alpha1.PhaseCancelled, v1alpha1.ReasonCancelled); run.Status.RetryTime != nil {
		t.Errorf("%+v", run.Status)
	}
}

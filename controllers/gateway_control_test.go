package controllers

import (
	"testing"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

func TestControlMovesTheDeadlineOnceAndEndsRetries(t *testing.T) {
	s := replaying(t)
	_, runner, work := s.claim(firstRun)
	control := protocol.Commit{Step: "what ann did in control", Control: true, Approvals: 1, Key: "control", Nonce: "n"}
	s.commits(runner, control, protocol.Fresh)
	s.commits(runner, control, protocol.Fresh)
	claim := s.run(firstRun, v1alpha1.PhaseRunning, "").Status.Runner
	if got, want := claim.Deadline.Sub(claim.ClaimTime.Time), work.Timeout+protocol.MaxControl; got != want {
		t.Errorf("the attempt has %s, want %s", got, want)
	}
	s.ok(runner.Finish(t.Context(), failed(v1alpha1.ReasonSiteUnavailable)))
	s.run(firstRun, v1alpha1.PhaseFailed, v1alpha1.ReasonOutcomeUnknown)
}

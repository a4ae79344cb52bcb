package plan

import (
	"time"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

// Judge corrects an attempt's Result with what the Run knows, and a runner that was lost, stopped or
// left without an answer does not: that it was cancelled, and that an approval step was committed.
func Judge(run *v1alpha1.Run, result protocol.Result) protocol.Result {
	result = Accept(result)
	claim := run.Status.Runner
	approved := claim != nil && claim.Approvals > 0
	if result.Failure == nil || result.Failure.Reason == v1alpha1.ReasonOutcomeUnknown || approved && result.Declared() {
		return result
	}
	if run.Spec.Cancel {
		result.Failure, result.Outcome = protocol.Fail(v1alpha1.ReasonCancelled, "the Run was cancelled"), ""
	}
	if approved {
		result.Failure, result.Outcome = protocol.Unknown(claim.LastApproval, result.Failure), ""
	}
	return result
}

// TotalUsage adds what a Run's earlier attempts spent to what the present one has.
func TotalUsage(run *v1alpha1.Run, usage v1alpha1.Usage) v1alpha1.Usage {
	if attempt := run.Status.Attempt; attempt != nil {
		return protocol.AddUsage(usage, attempt.EarlierUsage)
	}
	return usage
}

// Forestall ends a Run that has taken no step with a Result that was known beforehand. It has no artifacts.
func Forestall(run *v1alpha1.Run, result protocol.Result, now time.Time) {
	if result.Failure != nil {
		Fail(run, result.Failure, now)
		return
	}
	succeed(run, result, now)
}

package plan

import (
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

const (
	// DefaultBackoff is the wait before a Run's first retry. It doubles up to maxBackoff.
	DefaultBackoff = time.Minute
	maxBackoff     = 6 * time.Hour
	maxRetries     = 100
	// maxRepeats is how often an attempt that was lost before it gave any input is simply made again.
	maxRepeats = 4
)

// Attempted is how an attempt went.
type Attempted struct {
	// Number counts from 1.
	Number int32
	// Committed says that it had leave to give the page input.
	Committed bool
	Result    protocol.Result
}

// Retry decides whether another attempt follows, and if so marks the Run as Pending until status.retryTime.
// A failure after an approval step is OutcomeUnknown by now, or else a declared outcome, whose retry the ledger would refuse.
func Retry(a *v1alpha1.Automation, run *v1alpha1.Run, last Attempted, now time.Time) bool {
	failure, status := last.Result.Failure, &run.Status
	if failure == nil || run.Spec.Cancel || status.Runner != nil && status.Runner.Approvals > 0 {
		return false
	}
	at, outcome := now, outcomeOf(a, last.Result.Outcome)
	switch {
	case failure.Reason == v1alpha1.ReasonRunnerLost && !last.Committed && last.Number-status.Retries <= maxRepeats:
	case status.Retries >= a.Spec.Retry.Limit, outcome.Result != v1alpha1.ResultRetry && !failure.Passing():
		return false
	default:
		at = retryTime(a, outcome, status.Retries, now)
		status.Retries++
	}
	status.RetryTime = new(metav1.NewTime(at))
	Wait(run, v1alpha1.ReasonRetrying, fmt.Sprintf("attempt %d ended with %s, and the next starts at %s: %s",
		last.Number, failure.Reason, at.UTC().Format(time.RFC3339), failure.Message), now)
	return true
}

func outcomeOf(a *v1alpha1.Automation, code string) v1alpha1.Outcome {
	if i := slices.IndexFunc(a.Spec.Outcomes, func(o v1alpha1.Outcome) bool { return o.Code == code }); i >= 0 {
		return a.Spec.Outcomes[i]
	}
	return v1alpha1.Outcome{}
}

func retryTime(a *v1alpha1.Automation, outcome v1alpha1.Outcome, retries int32, now time.Time) time.Time {
	if table, err := newTimetable(outcome.RetryAt, runZone(a)); err == nil {
		return table.next(now)
	}
	wait := DefaultBackoff
	if given := a.Spec.Retry.Backoff; given != nil {
		wait = given.Duration
	}
	for ceiling := max(wait, maxBackoff); retries > 0; retries-- {
		wait = min(2*wait, ceiling)
	}
	return now.Add(wait)
}

// Series is the name that the ledger knows a Run by.
func Series(run *v1alpha1.Run) string {
	if run.Spec.RetryOf != nil {
		return run.Spec.RetryOf.Name
	}
	return run.Name
}

// Forced reports whether a Run takes approval steps though the ledger has them.
func Forced(run *v1alpha1.Run) bool { return run.Spec.RetryOf != nil && run.Spec.RetryOf.Force }

// Again returns the spec of a Run that tries a finished one again.
func Again(run *v1alpha1.Run, force bool) (v1alpha1.RunSpec, error) {
	switch status := &run.Status; {
	case !status.Phase.Finished():
		return v1alpha1.RunSpec{}, protocol.Fail(v1alpha1.ReasonInvalidInput, "Run %s has not ended; wait for it, or cancel it", run.Name)
	case status.Reason == v1alpha1.ReasonOutcomeUnknown && !force:
		return v1alpha1.RunSpec{}, protocol.Fail(v1alpha1.ReasonInvalidInput,
			"Run %s may have done what it set out to do. Check on the site; if it did not, add --force", run.Name)
	}
	spec := *run.Spec.DeepCopy()
	spec.Cancel, spec.Responses, spec.RetryOf = false, nil, &v1alpha1.RetryOf{Name: Series(run), Force: force}
	switch {
	case spec.Item != nil:
		spec.Item = &v1alpha1.RunItem{Name: spec.Item.Name}
	case run.Status.Items != nil:
		spec.RetryOf.Table = string(run.UID)
	case run.Spec.RetryOf != nil:
		spec.RetryOf.Table = run.Spec.RetryOf.Table
	}
	return spec, nil
}

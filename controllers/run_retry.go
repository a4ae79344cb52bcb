package controllers

import (
	"context"
	"time"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
)

// retry revokes the attempt if another is to follow. The revocation is the status write that drops the
// claim: if the runner commits first, that write conflicts, and the decision is made again.
func (r *runReconciler) retry(ctx context.Context, run *v1alpha1.Run, result protocol.Result, now time.Time) (bool, error) {
	if result.Failure == nil {
		return false, nil
	}
	automation, err := get[v1alpha1.Automation](ctx, r.live, run.Namespace, run.Spec.AutomationRef.Name)
	if automation == nil {
		return false, err
	}
	status, claim := &run.Status, run.Status.Runner
	if !plan.Retry(automation, run, plan.Attempted{Number: status.Attempt.Number, Committed: claim != nil && claim.Committed, Result: result}, now) {
		return false, nil
	}
	if claim != nil && claim.Done {
		status.Artifacts = r.options.Bucket.URL(plan.Prefix(run))
	}
	status.Runner, status.Usage = nil, new(plan.TotalUsage(run, result.Usage))
	return true, nil
}

// awaitRetry clears the revoked attempt away, and has the Run admitted afresh when its time comes.
func (r *runReconciler) awaitRetry(ctx context.Context, run *v1alpha1.Run, now time.Time) (time.Duration, error) {
	if err := r.deleteJob(ctx, run); err != nil {
		return 0, err
	}
	if run.Spec.Cancel {
		return r.admit(ctx, run, now)
	}
	if left := run.Status.RetryTime.Sub(now); left > 0 {
		return left, nil
	}
	// An explorer loses its turn by waiting. It goes on only once it has, lest it lose the turn while it explores.
	a, err := get[v1alpha1.Automation](ctx, r.live, run.Namespace, run.Spec.AutomationRef.Name)
	if err != nil || a != nil && a.Status.Explorer != nil && a.Status.Explorer.UID == string(run.UID) {
		return time.Second, err
	}
	return r.admit(ctx, run, now)
}

package controllers

import (
	"context"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
)

// offerPatience is how long a waiting runner has to claim a Run. A sound one takes milliseconds.
const offerPatience = 5 * time.Second

// place gives a new attempt a runner that waits, or else a Job to start.
func (r *runReconciler) place(ctx context.Context, a *v1alpha1.Automation, run *v1alpha1.Run, now time.Time) {
	if !r.pools.offer(ctx, a, run, now) {
		placeCold(a, run, now)
	}
}

// placeCold makes the Job a pooled one if it may go on to other Runs.
func placeCold(a *v1alpha1.Automation, run *v1alpha1.Run, now time.Time) {
	attempt := run.Status.Attempt
	attempt.Job, attempt.Turn, attempt.CreationTime = plan.JobName(run, attempt.Number), 0, metav1.NewTime(now)
	if a != nil && a.Spec.Runner.RunsPerJob > 1 {
		attempt.Turn = 1
	}
}

// offered reports whether the attempt's Job was there before it.
func offered(run *v1alpha1.Run) bool {
	attempt := run.Status.Attempt
	return attempt.Turn > 0 && attempt.Job != plan.JobName(run, attempt.Number)
}

// awaitClaim takes an offer back if its runner has gone, or does not answer. That write and the claim are
// both a compare-and-swap on the Run, so one of them loses. Nothing has happened yet, so it costs no attempt.
func (r *runReconciler) awaitClaim(ctx context.Context, run *v1alpha1.Run, now time.Time) (time.Duration, error) {
	job, err := r.jobOf(ctx, run)
	if err != nil {
		return 0, err
	}
	pods, err := r.podsOf(ctx, run)
	if err != nil {
		return 0, err
	}
	if left := run.Status.Attempt.CreationTime.Add(offerPatience).Sub(now); left > 0 && job != nil && len(pods) > 0 && podLoss(&pods[0], now) == nil {
		return left, nil
	}
	a, err := get[v1alpha1.Automation](ctx, r.cached, run.Namespace, run.Spec.AutomationRef.Name)
	placeCold(a, run, now)
	return 0, err
}

// overtake moves a Run whose own Job finds no room to a runner that has come free, and may be what fills the room.
func (r *runReconciler) overtake(ctx context.Context, run *v1alpha1.Run, job *batchv1.Job, blocked obstacle, now time.Time) (bool, error) {
	if blocked.Reason != v1alpha1.ReasonUnschedulable && blocked.Reason != v1alpha1.ReasonQuotaExceeded {
		return false, nil
	}
	a, err := get[v1alpha1.Automation](ctx, r.cached, run.Namespace, run.Spec.AutomationRef.Name)
	if a == nil || !r.pools.offer(ctx, a, run, now) {
		return false, err
	}
	plan.Wait(run, v1alpha1.ReasonStarting, startingMessage, now)
	if job == nil {
		return true, nil
	}
	return true, removeJob(ctx, r.cached, job)
}

package controllers

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/previous"
	"rote.dev/rote/internal/protocol"
)

// How long after the Work's own timeout the controller stops waiting for the runner.
const (
	verdictGrace = 2 * time.Minute
	uploadGrace  = 15 * time.Minute
)

// follow shows a claimed attempt's progress, and concludes it when its Result is in or its runner is lost.
func (r *runReconciler) follow(ctx context.Context, run *v1alpha1.Run, now time.Time) (time.Duration, error) {
	claim := run.Status.Runner
	if run.Status.Phase == v1alpha1.PhasePending {
		plan.Start(run, claim.ClaimTime.Time)
	}
	pod, err := r.claimant(ctx, run)
	if err != nil {
		return 0, err
	}
	ended, again := attemptEnd(claim, pod, now)
	if ended == nil {
		showProgress(run, now)
		if run.Spec.Cancel && claim.Verdict == "" {
			return again, r.deleteJob(ctx, run)
		}
		return again, r.extendJob(ctx, run)
	}
	result := plan.Judge(run, *ended)
	unkept, err := r.teach(ctx, run, result, now)
	if err != nil {
		return 0, err
	}
	if retried, err := r.retry(ctx, run, result, now); retried || err != nil {
		return 0, err
	}
	result.Usage = plan.TotalUsage(run, result.Usage)
	r.conclude(ctx, run, result, unkept, now)
	claim.Verdict, claim.Progress, claim.Usage, claim.Question = "", "", nil, nil
	return 0, nil
}

// showProgress shows what the runner has told the gateway: its question, or else its step.
func showProgress(run *v1alpha1.Run, now time.Time) {
	status, claim := &run.Status, run.Status.Runner
	if claim.Usage != nil {
		status.Usage = new(plan.TotalUsage(run, *claim.Usage))
	}
	if claim.Question != nil && claim.Verdict == "" && !run.Spec.Cancel {
		plan.Await(run, claim.Question.DeepCopy(), now)
		return
	}
	plan.Start(run, now)
	switch {
	case claim.Verdict != "":
		status.Message = "storing the artifacts"
	case run.Spec.Cancel:
		status.Message = "cancelling: the runner has been told to stop"
	default:
		status.Message = claim.Progress
	}
}

// extendJob keeps the Job's deadline behind the claim's, which each wait for a person moves.
func (r *runReconciler) extendJob(ctx context.Context, run *v1alpha1.Run) error {
	job, err := r.jobOf(ctx, run)
	if job == nil || job.Spec.ActiveDeadlineSeconds == nil {
		return err
	}
	needed := int64(run.Status.Runner.Deadline.Add(jobGrace).Sub(job.CreationTimestamp.Time).Seconds())
	if needed <= *job.Spec.ActiveDeadlineSeconds {
		return nil
	}
	patch := client.MergeFrom(job.DeepCopy())
	job.Spec.ActiveDeadlineSeconds = &needed
	return client.IgnoreNotFound(r.cached.Patch(ctx, job, patch))
}

// claimant returns the pod that holds the claim, or nil if it is gone. The cache may not have seen it yet.
func (r *runReconciler) claimant(ctx context.Context, run *v1alpha1.Run) (*corev1.Pod, error) {
	for _, reader := range []client.Reader{r.cached, r.live} {
		pod, err := get[corev1.Pod](ctx, reader, run.Namespace, run.Status.Runner.Pod)
		if err != nil || (pod != nil && string(pod.UID) == run.Status.Runner.PodUID) {
			return pod, err
		}
	}
	return nil, nil
}

// attemptEnd returns the Result of a claimed attempt, or else how long it may go on.
// A recorded verdict stands, whatever then becomes of the pod.
func attemptEnd(claim *v1alpha1.RunnerStatus, pod *corev1.Pod, now time.Time) (*protocol.Result, time.Duration) {
	limit := claim.Deadline.Add(verdictGrace)
	if claim.Verdict != "" {
		limit = claim.Deadline.Add(uploadGrace)
	}
	loss := podLoss(pod, now)
	if loss == nil && !now.Before(limit) {
		loss = protocol.Fail(v1alpha1.ReasonDeadlineExceeded, "the runner did not finish within the timeout of %s, waits included, and was stopped; check its node, or raise spec.timeout",
			claim.Deadline.Sub(claim.ClaimTime.Time))
	}
	if loss == nil && !claim.Done {
		if pod.DeletionTimestamp != nil && pod.DeletionTimestamp.Time.Before(limit) {
			limit = pod.DeletionTimestamp.Time
		}
		return nil, limit.Sub(now)
	}
	result := &protocol.Result{}
	if claim.Verdict == "" && loss != nil {
		if claim.Progress != "" {
			loss.Message += ". It was last at " + claim.Progress
		}
		if claim.Usage != nil {
			result.Usage = *claim.Usage
		}
		result.Failure = loss
	} else if err := json.Unmarshal([]byte(claim.Verdict), result); err != nil {
		result = &protocol.Result{Failure: protocol.Fail(v1alpha1.ReasonInvalidResult, "the recorded verdict cannot be read: %v", err)}
	} else if failure := result.Failure; failure != nil && failure.Reason == v1alpha1.ReasonRunnerLost && pod != nil && disruption(pod) != "" {
		// The runner knows only that it was told to stop.
		failure.Message = fmt.Sprintf("pod %s %s: %s", pod.Name, disruption(pod), failure.Message)
	}
	result.StoreError = claim.StoreError
	if !claim.Done {
		result.StoreError = "the runner did not finish storing the artifacts: " + loss.Message
	}
	return result, 0
}

// keepPrevious comes before the Run is final, so that whoever sees it succeed starts the next with its output.
func (r *runReconciler) keepPrevious(ctx context.Context, run *v1alpha1.Run, result protocol.Result) error {
	ctx, cancel := context.WithTimeout(ctx, bucketTimeout)
	defer cancel()
	return previous.Keep(ctx, r.options.Bucket, run, result)
}

// conclude makes the Run final. unkept says why the Script that it learned could not be kept, if so.
func (r *runReconciler) conclude(ctx context.Context, run *v1alpha1.Run, result protocol.Result, unkept string, now time.Time) {
	if err := r.keepPrevious(ctx, run, result); err != nil {
		result.StoreError = cmp.Or(result.StoreError, err.Error())
	}
	plan.Conclude(run, result, r.options.Bucket.URL, now)
	// The task was done, and to call it failed would invite someone to do it again.
	if unkept != "" && result.Script != nil && result.Failure == nil {
		run.Status.Message = plan.Clip("the Run succeeded, but its Script could not be kept, so the next Run learns it again: " + unkept)
	}
}

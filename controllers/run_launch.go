package controllers

import (
	"context"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
)

// launch sees an attempt from its Job to its claim.
func (r *runReconciler) launch(ctx context.Context, run *v1alpha1.Run, now time.Time) (time.Duration, error) {
	if run.Spec.Cancel {
		plan.Fail(run, cancelledEarly(), now)
		return 0, nil
	}
	if offered(run) {
		return r.awaitClaim(ctx, run, now)
	}
	since := run.Status.Attempt.CreationTime.Time
	job, err := get[batchv1.Job](ctx, r.cached, run.Namespace, run.Status.Attempt.Job)
	if err != nil {
		return 0, err
	}
	if job == nil {
		blocked, err := r.createJob(ctx, run, since)
		if err != nil {
			return 0, err
		}
		if moved, err := r.overtake(ctx, run, nil, blocked, now); moved || err != nil {
			return 0, err
		}
		return blocked.hold(run, now), nil
	}
	pods, err := r.podsOf(ctx, run)
	if err != nil {
		return 0, err
	}
	pods = slices.DeleteFunc(pods, func(pod corev1.Pod) bool { return pod.Labels[batchv1.ControllerUidLabel] != string(job.UID) })
	var pod *corev1.Pod
	var subject client.Object = job
	if len(pods) > 0 {
		pod = new(slices.MaxFunc(pods, func(a, b corev1.Pod) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) }))
		subject = pod
	}
	// Only events tell of a refused pod, or of a sandbox or volume that fails. An ordinary start is over before they are read.
	var warning string
	if age := now.Sub(subject.GetCreationTimestamp().Time); (pod == nil && age > time.Second) || age > claimNotice {
		if warning, err = r.latestWarning(ctx, subject); err != nil {
			return 0, err
		}
	}
	blocked := startObstacle(job, pod, warning, since, now)
	if moved, err := r.overtake(ctx, run, job, blocked, now); moved || err != nil {
		return 0, err
	}
	if blocked.Reason == v1alpha1.ReasonRunnerLost {
		if retried, err := r.retry(ctx, run, protocol.Result{Failure: &blocked.Failure}, now); retried || err != nil {
			return 0, err
		}
	}
	return blocked.hold(run, now), nil
}

// createJob is safe to repeat: the name is fixed, and only one pod can ever claim the attempt.
func (r *runReconciler) createJob(ctx context.Context, run *v1alpha1.Run, since time.Time) (obstacle, error) {
	automation, err := get[v1alpha1.Automation](ctx, r.live, run.Namespace, run.Spec.AutomationRef.Name)
	if err != nil {
		return obstacle{}, err
	}
	if automation == nil {
		return obstacle{Failure: *protocol.Fail(v1alpha1.ReasonAutomationNotFound, "Automation %q was deleted before the Run started", run.Spec.AutomationRef.Name)}, nil
	}
	// A stale Run would bring back the Job that overtake has just removed.
	if automation.Spec.Runner.Warm > 0 || automation.Spec.Runner.RunsPerJob > 1 {
		if live, err := get[v1alpha1.Run](ctx, r.live, run.Namespace, run.Name); live == nil || live.Status.Attempt == nil || live.Status.Attempt.Job != run.Status.Attempt.Job {
			return obstacle{*protocol.Fail(v1alpha1.ReasonStarting, startingMessage), since, capacityPatience}, err
		}
	}
	job, err := r.newJob(ctx, automation, run)
	if err != nil {
		return obstacle{*protocol.Fail(v1alpha1.ReasonGatewayUnreachable, "%v", err), since, referencePatience}, nil
	}
	err = r.cached.Create(ctx, job)
	if err == nil || apierrors.IsAlreadyExists(err) {
		return obstacle{*protocol.Fail(v1alpha1.ReasonStarting, startingMessage), since, capacityPatience}, nil
	}
	// Whatever else the cause, a failing webhook included, it shows on the Run and its wait is bounded.
	blocked := refused("the runner's Job", err.Error(), since)
	if apierrors.IsInvalid(err) {
		blocked.patience = 0
	}
	return blocked, nil
}

func (r *runReconciler) newJob(ctx context.Context, automation *v1alpha1.Automation, run *v1alpha1.Run) (*batchv1.Job, error) {
	if attempt := run.Status.Attempt; attempt.Turn > 0 {
		return r.pools.newJob(ctx, automation, attempt.Job)
	}
	endpoint, err := r.options.Gateway(ctx)
	return newJob(run, &automation.Spec, r.options.Runner, endpoint), err
}

func (r *runReconciler) latestWarning(ctx context.Context, subject client.Object) (string, error) {
	var list corev1.EventList
	err := r.live.List(ctx, &list, client.InNamespace(subject.GetNamespace()),
		client.MatchingFields{"involvedObject.uid": string(subject.GetUID()), "type": corev1.EventTypeWarning})
	// The scheduler's complaint outlives its cause, and the pod's own condition tells of it while it lasts.
	warnings := slices.DeleteFunc(list.Items, func(e corev1.Event) bool { return e.Reason == "FailedScheduling" })
	if len(warnings) == 0 {
		return "", err
	}
	return slices.MaxFunc(warnings, func(a, b corev1.Event) int { return a.LastTimestamp.Compare(b.LastTimestamp.Time) }).Message, nil
}

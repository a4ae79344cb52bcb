package controllers

import (
	"context"
	"fmt"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
)

// runReconciler takes a Run through its stages: admit it, launch its Job, follow its runner, and
// conclude or retry. It writes all of a Run's status but status.runner, which is the gateway's while the attempt lasts,
// and status.webhook, to which it only adds events.
type runReconciler struct {
	base
	options  Options
	bucket   *bucketCheck
	lessons  lessonLocks
	profiles profileLocks
	pools    *pools
	capacity *capacity
	lists    plan.Lists
}

func (r *runReconciler) setup(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).For(&v1alpha1.Run{}).Owns(&batchv1.Job{}).
		Watches(&corev1.Pod{}, handler.EnqueueRequestsFromMapFunc(func(_ context.Context, pod client.Object) []ctrl.Request {
			return []ctrl.Request{request(pod.GetNamespace(), pod.GetAnnotations()[annotationRun])}
		})).
		Watches(&corev1.Pod{}, handler.EnqueueRequestsFromMapFunc(r.pools.runsOn)).
		Watches(&batchv1.Job{}, handler.EnqueueRequestsFromMapFunc(r.pools.runsOn)).
		Watches(&v1alpha1.Automation{}, handler.EnqueueRequestsFromMapFunc(r.waitingOn)).
		WatchesRawSource(source.Func(r.openCapacity)).
		WithOptions(controllerOptions(8)).Complete(r)
}

// waitingOn returns the Runs that a change of their Automation may admit.
func (r *runReconciler) waitingOn(ctx context.Context, automation client.Object) (requests []ctrl.Request) {
	runs, err := r.runsBy(ctx, automation.GetNamespace(), byAwaited, automation.GetName())
	if err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Cannot list the Runs of an Automation")
	}
	for i := range runs {
		requests = append(requests, request(runs[i].Namespace, runs[i].Name))
	}
	return requests
}

func (r *runReconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	run, err := get[v1alpha1.Run](ctx, r.cached, req.Namespace, req.Name)
	if err != nil {
		return ctrl.Result{}, err
	}
	if run == nil || run.DeletionTimestamp != nil {
		r.capacity.forget(req.NamespacedName)
		return ctrl.Result{}, nil
	}
	if r.capacity.observe(run); run.Status.Items != nil {
		return ctrl.Result{}, nil // A parent that has begun is the batch controller's.
	}
	before, now := run.Status.DeepCopy(), r.clock.Now()
	run.Status.ObservedGeneration = run.Generation
	plan.RunConditions(run, now).Carry()

	// Each stage changes the Run in memory, and says when to look again if nothing else happens.
	var again time.Duration
	switch status := &run.Status; {
	case status.Phase.Finished():
		err = r.stopJob(ctx, run)
	case status.Reason == v1alpha1.ReasonRetrying && status.RetryTime != nil:
		again, err = r.awaitRetry(ctx, run, now)
	case awaitsAdmission(status):
		again, err = r.admit(ctx, run, now)
	case status.Runner == nil:
		again, err = r.launch(ctx, run, now)
	default:
		again, err = r.follow(ctx, run, now)
	}
	if err == nil {
		err = r.announce(ctx, run, before, now)
	}
	if err != nil {
		return ctrl.Result{}, err
	}
	if run.Status.Attempt != nil {
		run.Status.Gateway = r.options.GatewayService.String()
	}
	version := run.ResourceVersion
	if err := r.write(ctx, run, before, &run.Status, runEvents(before, &run.Status)...); err != nil {
		return ctrl.Result{}, err
	}
	// A write that lost a conflict leaves the version as it was.
	if run.ResourceVersion != version {
		r.metrics.wrote(run, before)
	}
	return ctrl.Result{RequeueAfter: again}, nil
}

// awaitsAdmission is true before the first attempt, and between a revoked attempt and the next.
func awaitsAdmission(status *v1alpha1.RunStatus) bool {
	return !status.Phase.Finished() && (status.Attempt == nil || status.RetryTime != nil)
}

// stopJob deletes the Job of a final Run, unless it is ending by itself; then it stays a while, for its log.
func (r *runReconciler) stopJob(ctx context.Context, run *v1alpha1.Run) error {
	if run.Status.Attempt == nil || (run.Status.Runner != nil && run.Status.Runner.Done) {
		return nil
	}
	if run.Status.Runner == nil && offered(run) {
		return nil // The Job never became this Run's, so it is for its pool to remove.
	}
	job, err := r.jobOf(ctx, run)
	if job == nil || jobEnd(job) != nil {
		return err
	}
	pods, err := r.podsOf(ctx, run)
	if err != nil || (len(pods) == 1 && podEnded(&pods[0])) {
		return err
	}
	return r.deleteJob(ctx, run)
}

// jobOf returns the Job of the Run's attempt, or nil if it is gone or going, or has moved on to another Run.
func (r *runReconciler) jobOf(ctx context.Context, run *v1alpha1.Run) (*batchv1.Job, error) {
	job, err := get[batchv1.Job](ctx, r.cached, run.Namespace, run.Status.Attempt.Job)
	if job == nil || job.DeletionTimestamp != nil {
		return nil, err
	}
	if turn := run.Status.Attempt.Turn; (turn == 0 && !metav1.IsControlledBy(job, run)) || protocol.SeatOf(job.Annotations).Turn > turn {
		return nil, nil
	}
	return job, nil
}

// deleteJob tells the attempt's pod to stop. It then has its grace period to hand in its trace.
func (r *runReconciler) deleteJob(ctx context.Context, run *v1alpha1.Run) error {
	job, err := r.jobOf(ctx, run)
	if job == nil {
		return err
	}
	if run.Status.Attempt.Turn > 0 {
		return removeJob(ctx, r.cached, job)
	}
	return client.IgnoreNotFound(r.cached.Delete(ctx, job, client.PropagationPolicy(metav1.DeletePropagationBackground), client.Preconditions{UID: &job.UID}))
}

func (r *runReconciler) podsOf(ctx context.Context, run *v1alpha1.Run) ([]corev1.Pod, error) {
	var list corev1.PodList
	fields := client.MatchingFields{byRun: string(run.UID)}
	if attempt := run.Status.Attempt; attempt.Turn > 0 {
		fields = client.MatchingFields{byOwner: attempt.Job}
	}
	err := r.cached.List(ctx, &list, client.InNamespace(run.Namespace), fields)
	return list.Items, err
}

func runEvents(before, after *v1alpha1.RunStatus) (told []event) {
	if before.Phase == after.Phase && before.Reason == after.Reason && (after.Waiting == nil || before.Waiting != nil && before.Waiting.ID == after.Waiting.ID) {
		return nil
	}
	switch after.Phase {
	case v1alpha1.PhasePending:
		if after.Reason != v1alpha1.ReasonStarting && !queued(after) && after.Reason != v1alpha1.ReasonWaitingForExploration {
			told = append(told, event{true, after.Reason, after.Message})
		}
	case v1alpha1.PhaseWaiting:
		told = append(told, event{false, after.Reason, fmt.Sprintf("The Run waits for an answer with the id %s: %s", after.Waiting.ID, after.Message)})
	case v1alpha1.PhaseRunning:
		if after.Items != nil {
			return []event{{false, v1alpha1.ReasonRunning, fmt.Sprintf("The Run has %d items to start", after.Items.Pending)}}
		}
		if before.Phase == v1alpha1.PhaseWaiting {
			return []event{{false, v1alpha1.ReasonRunning, "The wait is over"}}
		}
		told = append(told, event{false, v1alpha1.ReasonRunning, fmt.Sprintf("Pod %q has claimed the Run, in the mode %s", after.Runner.Pod, after.Mode)})
	case v1alpha1.PhaseSucceeded:
		detail := "its artifacts are at " + after.Artifacts
		if after.Artifacts == "" {
			detail = after.Message
		}
		told = append(told, event{false, v1alpha1.ReasonSucceeded, "The Run succeeded; " + detail})
	default:
		told = append(told, event{true, after.Reason, "The Run ended: " + after.Message})
	}
	if stored := meta.FindStatusCondition(after.Conditions, v1alpha1.ConditionArtifactsStored); stored != nil && stored.Status == metav1.ConditionFalse {
		told = append(told, event{true, v1alpha1.ReasonUploadFailed, stored.Message})
	}
	return told
}

package sdk

import (
	"context"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
)

// again returns the Run, as yet unnamed, that tries req.RetryOf again.
func again(req Request) (*v1alpha1.Run, error) {
	spec, err := plan.Again(req.RetryOf, req.Force)
	run := &v1alpha1.Run{Spec: spec}
	run.Namespace = req.RetryOf.Namespace
	return run, asInputError(err)
}

// sameInputs refuses a retry with other inputs, which the ledger would take for the work that it has on record.
func sameInputs(run *v1alpha1.Run, given []v1alpha1.Input) error {
	for _, in := range given {
		if !slices.ContainsFunc(run.Spec.Inputs, func(had v1alpha1.Input) bool { return sameJSON(had, in) }) {
			return inputErrorf("a retry keeps the inputs of its Run, so %q cannot be changed; use rote run for that", in.Name)
		}
	}
	return nil
}

// retry reports whether another attempt follows this one, and if so marks run as Pending.
func (h *host) retry(run *v1alpha1.Run, result protocol.Result) bool {
	last := plan.Attempted{Number: attemptOf(run), Committed: h.committed, Result: plan.Accept(result)}
	return plan.Retry(h.request.Automation, run, last, time.Now())
}

// attemptOf returns the number of a Run's attempt. On this machine the first has no status.attempt.
func attemptOf(run *v1alpha1.Run) int32 {
	if run.Status.Attempt == nil {
		return 1
	}
	return run.Status.Attempt.Number
}

// awaitRetry books a failed attempt, and waits until the next is due.
func (h *host) awaitRetry(ctx context.Context, failed protocol.Result) error {
	run := h.request.Run
	spent := plan.TotalUsage(run, failed.Usage)
	run.Status.Usage, run.Status.Artifacts = &spent, h.state.URL(plan.Prefix(run))
	if err := h.save(ctx); err != nil {
		return h.state.unusable(err)
	}
	due := run.Status.RetryTime.Round(0)
	if h.caller.Retrying != nil {
		h.caller.Retrying(run.DeepCopy())
	}
	// A timer stops while a laptop sleeps, so this keeps looking at the clock.
	for time.Until(due) > 0 && ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-time.After(min(time.Until(due), time.Second)):
		}
	}
	if ctx.Err() == nil {
		run.Status.Attempt = &v1alpha1.Attempt{Number: attemptOf(run) + 1, CreationTime: metav1.Now(), EarlierUsage: spent}
	}
	return context.Cause(ctx)
}

package controllers

import (
	"context"
	"slices"

	ctrl "sigs.k8s.io/controller-runtime"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/script"
)

// scriptReconciler shows whether a Script is valid. Nothing depends on it: plan checks a Script again before each use.
type scriptReconciler struct{ base }

func (r *scriptReconciler) setup(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).For(&v1alpha1.Script{}).WithOptions(controllerOptions(1)).Complete(r)
}

func (r *scriptReconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	s, err := get[v1alpha1.Script](ctx, r.cached, req.Namespace, req.Name)
	if s == nil {
		return ctrl.Result{}, err
	}
	before := s.Status.DeepCopy()
	s.Status.ObservedGeneration, s.Status.Digest, s.Status.Steps = s.Generation, script.Digest(&s.Spec), int32(len(slices.Collect(script.Steps(&s.Spec))))
	conditions := plan.Conditions{List: &s.Status.Conditions, Generation: s.Generation, Now: r.clock.Now()}
	var told []event
	if errs := script.Validate(&s.Spec); len(errs) > 0 {
		conditions.Mark(plan.Stalled, v1alpha1.ReasonInvalidScript, plan.Describe(errs))
		told = append(told, event{true, v1alpha1.ReasonInvalidScript, plan.Describe(errs)})
	} else {
		conditions.Mark(plan.Healthy, v1alpha1.ReasonValid, "the Script is valid")
	}
	return ctrl.Result{}, r.write(ctx, s, before, &s.Status, told...)
}

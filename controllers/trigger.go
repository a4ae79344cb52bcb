package controllers

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
)

// start is what to do about the first Run, or a value of trigger.
type start int

const (
	startNone start = iota // nothing is due, or not yet
	startSkip              // note the value as dealt with, and start no Run
	startRun
)

func nextStart(a *v1alpha1.Automation, stands standing) start {
	first := a.Status.LastTrigger == nil
	switch {
	case !first && *a.Status.LastTrigger == a.Spec.Trigger:
		return startNone
	case first && (a.Spec.Suspend || len(stands.unfilled) > 0), !first && a.Spec.Trigger == "":
		return startSkip
	case a.Spec.Suspend || stands.failure != nil:
		return startNone
	}
	return startRun
}

// start makes sure that the Run for the current trigger exists. It returns no Run if the Automation was stale.
func (r *automationReconciler) start(ctx context.Context, a *v1alpha1.Automation) (*v1alpha1.Run, event, error) {
	// The Run's name stops a second one while it exists. This stops a stale cache from bringing back one that was deleted.
	if live, err := get[v1alpha1.Automation](ctx, r.live, a.Namespace, a.Name); live == nil || live.ResourceVersion != a.ResourceVersion {
		return nil, event{}, err
	}
	run := &v1alpha1.Run{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: a.Namespace, Name: plan.RunName(a.Name, a.Spec.Trigger),
			Labels:          map[string]string{v1alpha1.LabelAutomation: plan.LabelValue(a.Name)},
			OwnerReferences: ownedBy(a, "Automation"),
		},
		Spec: v1alpha1.RunSpec{AutomationRef: v1alpha1.AutomationRef{Name: a.Name}},
	}
	switch err := r.cached.Create(ctx, run); {
	case err == nil:
		return run, event{false, "RunStarted", fmt.Sprintf("Started Run %q", run.Name)}, nil
	case apierrors.IsForbidden(err) || apierrors.IsInvalid(err):
		return nil, event{}, refusalOf("the Run", err.Error())
	case !apierrors.IsAlreadyExists(err):
		return nil, event{}, err
	}
	existing, err := get[v1alpha1.Run](ctx, r.live, a.Namespace, run.Name)
	if existing == nil {
		return nil, event{}, err
	}
	if owner := metav1.GetControllerOf(existing); owner != nil && owner.UID != a.UID {
		return nil, event{}, protocol.Fail(v1alpha1.ReasonStarting, "Run %q is left from an earlier Automation of this name; waiting for it to be deleted", run.Name)
	}
	return existing, event{false, "RunExists", fmt.Sprintf("The trigger %q already has its Run, %q; use a new value to start another", a.Spec.Trigger, run.Name)}, nil
}

func ownedBy(owner metav1.Object, kind string) []metav1.OwnerReference {
	return []metav1.OwnerReference{*metav1.NewControllerRef(owner, v1alpha1.GroupVersion.WithKind(kind))}
}

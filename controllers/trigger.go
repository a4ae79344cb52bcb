package controllers

import (
	"context"
	"errors"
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
	case first && (a.Spec.Suspend || a.Spec.Schedule != "" || len(stands.unfilled) > 0), !first && a.Spec.Trigger == "":
		return startSkip
	case a.Spec.Suspend || stands.failure != nil:
		return startNone
	}
	return startRun
}

// trigger starts the first Run, or that of a new value of spec.trigger.
func (r *automationReconciler) trigger(ctx context.Context, a *v1alpha1.Automation, stands standing, done *launched) error {
	switch nextStart(a, stands) {
	case startNone:
		return nil
	case startSkip:
		plan.Triggered(a)
		return nil
	case startRun:
	}
	name := plan.RunName(a.Name, a.Spec.Trigger)
	note := event{false, "RunExists", fmt.Sprintf("The trigger %q has had its Run, %q; use a new value to start another", a.Spec.Trigger, name)}
	if plan.TriggerUsed(a) {
		plan.Triggered(a)
		done.told = append(done.told, note)
		return nil
	}
	run, created, err := r.makeRun(ctx, a, name, map[string]string{v1alpha1.AnnotationTrigger: a.Spec.Trigger})
	if err != nil {
		return err
	}
	if owner := metav1.GetControllerOf(run); owner != nil && owner.UID != a.UID {
		return protocol.Fail(v1alpha1.ReasonStarting, "Run %q is left from an earlier Automation of this name; waiting for it to be deleted", name)
	}
	if created {
		note = event{false, v1alpha1.ReasonRunStarted, fmt.Sprintf("Started Run %q", name)}
	}
	plan.Triggered(a)
	done.add(run)
	done.told = append(done.told, note)
	return nil
}

// errStale drops a decision that was made from an outdated object.
var errStale = errors.New("the cache is behind")

// checkFresh comes before any change to a Run, which the compare-and-swap on the status would be too late to stop.
func (r *automationReconciler) checkFresh(ctx context.Context, a *v1alpha1.Automation) error {
	live, err := get[v1alpha1.Automation](ctx, r.live, a.Namespace, a.Name)
	if err == nil && (live == nil || live.ResourceVersion != a.ResourceVersion) {
		return errStale
	}
	return err
}

// makeRun makes sure that the Run of a name exists.
func (r *automationReconciler) makeRun(ctx context.Context, a *v1alpha1.Automation, name string, annotations map[string]string) (run *v1alpha1.Run, created bool, err error) {
	// The Run's name stops a second one while it exists. This stops a stale cache from bringing back one that was deleted.
	if err := r.checkFresh(ctx, a); err != nil {
		return nil, false, err
	}
	run = &v1alpha1.Run{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: a.Namespace, Name: name, Annotations: annotations,
			Labels:          map[string]string{v1alpha1.LabelAutomation: plan.LabelValue(a.Name)},
			OwnerReferences: ownedBy(a, "Automation"),
		},
		Spec: v1alpha1.RunSpec{AutomationRef: v1alpha1.AutomationRef{Name: a.Name}},
	}
	switch err := r.cached.Create(ctx, run); {
	case err == nil:
		return run, true, nil
	case apierrors.IsForbidden(err) || apierrors.IsInvalid(err):
		return nil, false, refusalOf("the Run", err.Error())
	case !apierrors.IsAlreadyExists(err):
		return nil, false, err
	}
	if run, err = get[v1alpha1.Run](ctx, r.live, a.Namespace, name); run == nil && err == nil {
		err = errStale
	}
	return run, false, err
}

func ownedBy(owner metav1.Object, kind string) []metav1.OwnerReference {
	return []metav1.OwnerReference{*metav1.NewControllerRef(owner, v1alpha1.GroupVersion.WithKind(kind))}
}

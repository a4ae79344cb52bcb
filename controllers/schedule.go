package controllers

import (
	"context"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
)

// launched is what a reconcile has done about the Runs that are due.
type launched struct {
	// last is the newest Run, those just made included.
	last *v1alpha1.Run
	told []event
	// wake is when a Run that holds a slot up must be looked at again, or zero.
	wake time.Time
}

func (l *launched) add(run *v1alpha1.Run) {
	if l.last == nil || !run.CreationTimestamp.Before(&l.last.CreationTimestamp) {
		l.last = run
	}
}

func eventsOf(notices ...plan.Notice) (told []event) {
	for _, n := range notices {
		told = append(told, event{n.Reason != v1alpha1.ReasonSlotWaiting && n.Reason != v1alpha1.ReasonRunReplaced, n.Reason, n.Message})
	}
	return told
}

// schedule starts the Run of the slot that is due, or makes way for it.
//
// A missing Secret or Script does not hold the slot back: its Run waits a while and then fails, which webhooks and alerts show.
func (r *automationReconciler) schedule(ctx context.Context, a *v1alpha1.Automation, runs []v1alpha1.Run, stands standing, done *launched, now time.Time) error {
	var unfit string
	if failure := stands.failure; failure != nil && !mayPass(failure.Reason) {
		unfit = failure.Message
	}
	slot, notices := plan.DueSlot(a, unfit, now)
	if done.told = append(done.told, eventsOf(notices...)...); slot == nil {
		return nil
	}
	active, err := r.activeRuns(ctx, a, runs, slot)
	if err != nil {
		return err
	}
	way := plan.MakeWay(a, slot.Time, active, now)
	done.told, done.wake = append(done.told, eventsOf(way.Told...)...), way.Wake
	if !way.Clear {
		return r.cancel(ctx, a, way.Cancel)
	}
	at := slot.Time.Format(time.RFC3339)
	run, _, err := r.makeRun(ctx, a, plan.SlotRunName(a.Name, slot.Time), map[string]string{v1alpha1.AnnotationScheduledTime: at})
	if err != nil {
		return err
	}
	plan.Started(a, slot.Time)
	done.add(run)
	return nil
}

// slotStarted tells of a slot's Run when that first has a phase. Told any sooner, it would be one more write ahead of the other slots of its minute.
func slotStarted(a *v1alpha1.Automation, was *v1alpha1.RunRef, last *v1alpha1.Run) []event {
	if last == nil || last.Status.Phase == "" || was != nil && was.UID == string(last.UID) && was.Phase != "" {
		return nil
	}
	// An older Run becomes the newest when a later one is deleted.
	slot, ok := plan.SlotOf(a, last)
	if !ok || slot.Before(a.Status.LastScheduleTime.Time) || was != nil && was.UID != string(last.UID) && last.Status.Phase.Finished() {
		return nil
	}
	return []event{{false, v1alpha1.ReasonRunStarted, fmt.Sprintf("Started Run %q for the slot at %s", last.Name, slot.Format(time.RFC3339))}}
}

// activeRuns returns the controller's own unfinished Runs. The cache may lack the newest, so those are asked for by name.
func (r *automationReconciler) activeRuns(ctx context.Context, a *v1alpha1.Automation, runs []v1alpha1.Run, slot *plan.Slot) (active []*v1alpha1.Run, err error) {
	if a.Spec.ConcurrencyPolicy == v1alpha1.ConcurrencyAllow {
		return nil, nil
	}
	unseen := slices.Clone(slot.Earlier)
	if trigger := a.Status.LastTrigger; trigger != nil && plan.TriggerUsed(a) {
		unseen = append(unseen, plan.RunName(a.Name, *trigger))
	}
	consider := func(run *v1alpha1.Run) {
		if run != nil && !run.Status.Phase.Finished() && run.DeletionTimestamp == nil && plan.Made(a, run) {
			active = append(active, run)
		}
	}
	for i := range runs {
		consider(&runs[i])
		unseen = slices.DeleteFunc(unseen, func(name string) bool { return name == runs[i].Name })
	}
	for _, name := range unseen {
		run, err := get[v1alpha1.Run](ctx, r.live, a.Namespace, name)
		if err != nil {
			return nil, err
		}
		consider(run)
	}
	return active, nil
}

// cancel changes only the very version of each Run that was judged. One that has since committed an approval step is left alone.
func (r *automationReconciler) cancel(ctx context.Context, a *v1alpha1.Automation, all []plan.Cancellation) error {
	for _, c := range all {
		if err := r.checkFresh(ctx, a); err != nil {
			return err
		}
		run := c.Run.DeepCopy()
		run.Spec.Cancel = true
		if err := r.cached.Patch(ctx, run, client.MergeFromWithOptions(c.Run, client.MergeFromWithOptimisticLock{})); apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
			return errStale
		} else if err != nil {
			return err
		}
		r.tell(a, eventsOf(c.Notice))
	}
	return nil
}

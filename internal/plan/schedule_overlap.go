package plan

import (
	"cmp"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"rote.dev/rote/api/v1alpha1"
)

// Way is what stands between a slot and its Run.
type Way struct {
	// Clear says that the Run may start now.
	Clear bool
	// Cancel are the Runs to cancel. That must be a compare-and-swap, so that it loses to the commit of an approval step.
	Cancel []Cancellation
	// Wake is when a Run that is in the way comes to count as stuck, or zero.
	Wake time.Time
	Told []Notice
}

// Cancellation is a Run to cancel, and what to tell once that is done.
type Cancellation struct {
	Run *v1alpha1.Run
	Notice
}

// MakeWay applies the concurrency policy to a slot that is due. active are the unfinished Runs that the controller made.
// Only Allow ever starts a Run before the others are final, so the steps of two never overlap.
func MakeWay(a *v1alpha1.Automation, slot time.Time, active []*v1alpha1.Run, now time.Time) (way Way) {
	if len(active) == 0 || a.Spec.ConcurrencyPolicy == v1alpha1.ConcurrencyAllow {
		return Way{Clear: true}
	}
	held, was := &v1alpha1.HeldBy{Run: active[0].Name}, a.Status.HeldBy
	for _, run := range active {
		held.Run = min(held.Run, run.Name)
		stuck := run.CreationTimestamp.Add(patience(a))
		switch claim := run.Status.Runner; {
		case run.Spec.Cancel:
			held.Cancelled = true
		case claim != nil && (claim.Approvals > 0 || claim.Verdict != ""):
			// Stopped half way through a purchase, it would leave its outcome unknown. It is never retried, so its timeouts end it.
		case a.Spec.ConcurrencyPolicy == v1alpha1.ConcurrencyReplace:
			way.Cancel = append(way.Cancel, Cancellation{run, Notice{v1alpha1.ReasonRunReplaced, fmt.Sprintf("Cancelled Run %q to make way for %s", run.Name, slots(slot, slot))}})
		case run.Status.Phase == v1alpha1.PhaseRunning:
			// Its timeout ends the attempt, and it is judged again before the next.
		case !now.Before(stuck):
			way.Cancel = append(way.Cancel, Cancellation{run, Notice{v1alpha1.ReasonRunStuck, fmt.Sprintf(
				"Cancelled Run %q, which holds up %s: it is older than timeout and waitTimeout together, and still waits with the reason %s", run.Name, slots(slot, slot), run.Status.Reason)}})
		case way.Wake.IsZero() || stuck.Before(way.Wake):
			way.Wake = stuck
		}
	}
	held.Cancelled = held.Cancelled || len(way.Cancel) > 0 || was != nil && was.Cancelled
	if a.Status.HeldBy = held; was == nil && !held.Cancelled {
		way.Told = []Notice{{v1alpha1.ReasonSlotWaiting, fmt.Sprintf("Run %q has not ended, so %s waits", held.Run, slots(slot, slot))}}
	}
	return way
}

// patience is how long a Run may keep a Forbid schedule waiting while it does no work: one whole attempt, with one whole wait for a person.
func patience(a *v1alpha1.Automation) time.Duration {
	return cmp.Or(a.Spec.Timeout, &metav1.Duration{Duration: DefaultTimeout}).Duration + cmp.Or(a.Spec.WaitTimeout, &metav1.Duration{Duration: DefaultWaitTimeout}).Duration
}

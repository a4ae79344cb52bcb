package plan

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"rote.dev/rote/api/v1alpha1"
)

const (
	defaultSuccessfulHistory = 3
	defaultFailedHistory     = 1
	// unknownHistory is the least number of OutcomeUnknown Runs that are kept, since each is a question for a person.
	unknownHistory = 20
	// undeliveredHistory is how many Runs are kept so that their webhook can be sent again.
	undeliveredHistory = 200
	// clockSkew is how far ahead the clock of another leader may be.
	clockSkew       = 5 * time.Minute
	maxPastTriggers = 100
)

// SlotOf returns the slot for which the Automation's controller made a Run, if it did.
func SlotOf(a *v1alpha1.Automation, run *v1alpha1.Run) (slot time.Time, ok bool) {
	text := run.Annotations[v1alpha1.AnnotationScheduledTime]
	if text == "" || !metav1.IsControlledBy(run, a) {
		return slot, false
	}
	slot, err := time.Parse(time.RFC3339, text)
	return slot, err == nil && run.Name == SlotRunName(a.Name, slot)
}

// Made reports whether the Automation's controller made a Run. An owner does not show that, since
// tools set one on the Runs that they create, and nor does an annotation, which a copy has too.
func Made(a *v1alpha1.Automation, run *v1alpha1.Run) bool {
	if _, ok := SlotOf(a, run); ok {
		return true
	}
	return metav1.IsControlledBy(run, a) && run.Name == RunName(a.Name, run.Annotations[v1alpha1.AnnotationTrigger])
}

// TriggerUsed reports whether the present value of spec.trigger has started a Run before.
func TriggerUsed(a *v1alpha1.Automation) bool {
	return slices.Contains(a.Status.PastTriggers, triggerDigest(a.Spec.Trigger))
}

// Triggered records that the present value of spec.trigger has its Run.
func Triggered(a *v1alpha1.Automation) {
	if a.Status.LastTrigger = new(a.Spec.Trigger); a.Spec.Trigger != "" && !TriggerUsed(a) {
		a.Status.PastTriggers = last(append(a.Status.PastTriggers, triggerDigest(a.Spec.Trigger)), maxPastTriggers)
	}
}

// Recall takes into the status what the Runs show: the last success, and a slot that got its Run just before a crash.
func Recall(a *v1alpha1.Automation, runs []v1alpha1.Run, now time.Time) {
	for i := range runs {
		run := &runs[i]
		// Anyone who may create a Run can dress it as a slot's, and one far ahead would silence the schedule.
		if slot, ok := SlotOf(a, run); ok && slot.Before(now.Add(clockSkew)) {
			Started(a, slot)
		}
		ended, known := run.Status.CompletionTime, a.Status.LastSuccessfulTime
		if run.Status.Phase == v1alpha1.PhaseSucceeded && !run.Spec.DryRun && ended != nil && (known == nil || known.Before(ended)) {
			a.Status.LastSuccessfulTime = ended.DeepCopy()
		}
	}
}

// Surplus returns the Runs that the history limits leave no room for, and that may go now.
// The Automation's status must be the stored one, after Recall: it is what keeps them from being made again.
func Surplus(a *v1alpha1.Automation, runs []v1alpha1.Run) (surplus []*v1alpha1.Run) {
	var ended []*v1alpha1.Run
	for i := range runs {
		if run := &runs[i]; run.Status.Phase.Finished() && run.DeletionTimestamp == nil && Made(a, run) {
			ended = append(ended, run)
		}
	}
	slices.SortFunc(ended, func(a, b *v1alpha1.Run) int {
		return cmp.Or(b.CreationTimestamp.Compare(a.CreationTimestamp.Time), cmp.Compare(b.Name, a.Name))
	})
	succeeded, failed := ptr.Deref(a.Spec.SuccessfulJobsHistoryLimit, defaultSuccessfulHistory), ptr.Deref(a.Spec.FailedJobsHistoryLimit, defaultFailedHistory)
	unknown, undelivered := max(failed, unknownHistory), max(succeeded, failed, undeliveredHistory)
	for _, run := range ended {
		room := &failed
		switch end, runner := FindDelivery(run, EventID(run, &run.Status)), run.Status.Runner; {
		// The Runs that a doubtful step has stopped since must not push out the one that took it.
		case run.Status.Reason == v1alpha1.ReasonOutcomeUnknown && runner != nil && runner.Approvals > 0:
			room = &unknown
		case end != nil && end.State == v1alpha1.DeliveryFailed:
			room = &undelivered
		case run.Status.Phase == v1alpha1.PhaseSucceeded:
			room = &succeeded
		}
		unrecorded := run.Name == RunName(a.Name, a.Spec.Trigger) && !ptr.Equal(a.Status.LastTrigger, &a.Spec.Trigger)
		if *room--; *room < 0 && !unrecorded && !WebhookPending(run) {
			surplus = append(surplus, run)
		}
	}
	return surplus
}

package plan

import (
	"cmp"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"rote.dev/rote/api/v1alpha1"
)

// replaceGrace is added to the deadline of a slot that has cancelled a Run, lest the work be stopped and not started again.
const replaceGrace = 5 * time.Minute

// Notice is something to tell about a schedule.
type Notice struct {
	Reason  v1alpha1.Reason
	Message string
}

// Slot is a time of the schedule that is due.
type Slot struct {
	Time time.Time
	// Earlier names the Runs of earlier slots that may be too new for a cache.
	Earlier []string
}

// DueSlot brings the Automation's status up to now, and returns the slot that wants a Run, if any. It is
// due again until Started is called. unfit says why the Automation needs an edit before any Run can work, if so.
func DueSlot(a *v1alpha1.Automation, unfit string, now time.Time) (*Slot, []Notice) {
	status := &a.Status.ScheduleStatus
	table, err := newTimetable(a.Spec.Schedule, a.Spec.TimeZone)
	if err != nil || a.Spec.Suspend {
		status.ObservedSchedule, status.NextScheduleTime, status.HeldBy = "", nil, nil
		return nil, nil
	}
	if observed := a.Spec.Schedule + " in " + table.zone.String(); status.ObservedSchedule != observed || status.NextScheduleTime == nil {
		// Nobody knows when an edit was made, so only a spec that has had none reaches into the past.
		since := now
		if a.Generation == 1 && a.CreationTimestamp.Time.Before(now) {
			since = a.CreationTimestamp.Time
		}
		if status.LastScheduleTime != nil {
			since = later(since, status.LastScheduleTime.Time)
		}
		status.ObservedSchedule = observed
		moveTo(status, table.next(since))
	}
	first := status.NextScheduleTime.UTC()
	if now.Before(first) {
		return nil, nil
	}
	slot := &Slot{Time: table.latest(first, now)}
	if last := status.LastScheduleTime; last != nil {
		slot.Earlier = append(slot.Earlier, SlotRunName(a.Name, last.Time))
	}
	var told []Notice
	if slot.Time.After(first) {
		previous := table.latest(first, slot.Time.Add(-time.Second))
		slot.Earlier = append(slot.Earlier, SlotRunName(a.Name, previous))
		told = append(told, gaveUp(status, first, previous, "a later slot is due"))
		moveTo(status, slot.Time)
	}
	switch {
	case unfit != "":
		told = []Notice{{v1alpha1.ReasonSlotSkipped, fmt.Sprintf("No Run for %s: %s", slots(first, slot.Time), unfit)}}
	case tooLate(a, slot.Time, now):
		told = append(told, gaveUp(status, slot.Time, slot.Time, "startingDeadlineSeconds has passed"))
		if len(told) == 2 && told[0].Reason == told[1].Reason {
			told = []Notice{gaveUp(status, first, slot.Time, "startingDeadlineSeconds has passed")}
		}
	default:
		return slot, told
	}
	moveTo(status, table.next(slot.Time))
	return nil, told
}

// Started records that a slot has its Run. To repeat it, or to call it for an older slot, changes nothing.
func Started(a *v1alpha1.Automation, slot time.Time) {
	status := &a.Status.ScheduleStatus
	if last := status.LastScheduleTime; last == nil || slot.After(last.Time) {
		status.LastScheduleTime = new(metav1.NewTime(slot))
	}
	if next := status.NextScheduleTime; next != nil && !next.After(slot) {
		if table, err := newTimetable(a.Spec.Schedule, a.Spec.TimeZone); err == nil {
			moveTo(status, table.next(slot))
		}
	}
}

// Wake returns when time alone next changes what DueSlot answers, or zero if it never does.
func Wake(a *v1alpha1.Automation, now time.Time) time.Time {
	next := a.Status.NextScheduleTime
	if next == nil {
		return time.Time{}
	}
	table, err := newTimetable(a.Spec.Schedule, a.Spec.TimeZone)
	if err != nil || next.After(now) {
		return next.Time
	}
	wake := table.next(now)
	if tooLate(a, next.Time, wake) {
		return next.Add(time.Duration(*a.Spec.StartingDeadlineSeconds+1)*time.Second + grace(a))
	}
	return wake
}

func moveTo(status *v1alpha1.ScheduleStatus, slot time.Time) {
	status.NextScheduleTime, status.HeldBy = new(metav1.NewTime(slot)), nil
}

// tooLate counts whole seconds, so that a deadline of 0 can be met and a huge one cannot overflow.
func tooLate(a *v1alpha1.Automation, slot, now time.Time) bool {
	deadline := a.Spec.StartingDeadlineSeconds
	return deadline != nil && int64((now.Sub(slot)-grace(a))/time.Second) > *deadline
}

func grace(a *v1alpha1.Automation) time.Duration {
	if held := a.Status.HeldBy; held != nil && held.Cancelled {
		return replaceGrace
	}
	return 0
}

// gaveUp tells of slots that get no Run: skipped if an earlier Run was in the way, and otherwise missed.
func gaveUp(status *v1alpha1.ScheduleStatus, first, last time.Time, why string) Notice {
	if held := status.HeldBy; held != nil {
		return Notice{v1alpha1.ReasonSlotSkipped, fmt.Sprintf("No Run for %s: Run %q was in the way, and %s", slots(first, last), held.Run, why)}
	}
	return Notice{v1alpha1.ReasonSlotMissed, fmt.Sprintf("No Run for %s: none was started in time, and %s", slots(first, last), why)}
}

func slots(first, last time.Time) string {
	if first.Equal(last) {
		return "the slot at " + first.Format(time.RFC3339)
	}
	return fmt.Sprintf("the slots from %s to %s", first.Format(time.RFC3339), last.Format(time.RFC3339))
}

// SlotRunName names the Run of a slot, and so makes it the only one. As for a CronJob, the number is the slot's Unix time in minutes.
func SlotRunName(automation string, slot time.Time) string {
	return fit(automation, fmt.Sprint("-", slot.Unix()/60), maxLabel)
}

// runZone is the zone of a Run's pages, of now, and of retryAt.
func runZone(a *v1alpha1.Automation) string { return cmp.Or(a.Spec.Browser.TimeZone, a.Spec.TimeZone) }

func (p *problems) scheduling(path *field.Path, s *v1alpha1.Scheduling) {
	if s.Schedule != "" && p.length(path.Child("schedule"), s.Schedule, 256) {
		_, err := parseCron(s.Schedule)
		p.check(path.Child("schedule"), err)
	}
	p.timeZone(path.Child("timeZone"), s.TimeZone)
	p.oneOf(path.Child("concurrencyPolicy"), string(s.ConcurrencyPolicy),
		string(v1alpha1.ConcurrencyAllow), string(v1alpha1.ConcurrencyForbid), string(v1alpha1.ConcurrencyReplace))
	if deadline := s.StartingDeadlineSeconds; deadline != nil && *deadline < 0 {
		p.invalid(path.Child("startingDeadlineSeconds"), "must not be negative")
	}
	if limit := s.SuccessfulJobsHistoryLimit; limit != nil && *limit < 0 {
		p.invalid(path.Child("successfulJobsHistoryLimit"), "must not be negative")
	}
	if limit := s.FailedJobsHistoryLimit; limit != nil && *limit < 0 {
		p.invalid(path.Child("failedJobsHistoryLimit"), "must not be negative")
	}
}

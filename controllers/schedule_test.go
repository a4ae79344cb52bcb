package controllers

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/events"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
)

func TestASlotMakesOneRunAcrossRestartsAndEdits(t *testing.T) {
	s := newTimed(t, `concurrencyPolicy: Allow, `)
	s.has()
	s.goTo(s.slot(0).Add(-time.Second)) // The controller's own timer does the rest.
	s.tells(corev1.EventTypeNormal, v1alpha1.ReasonRunStarted, s.runAt(0))
	s.pass(s.runAt(0))
	a := await(s.space, "invoices", func(a *v1alpha1.Automation) bool { return a.Status.LastSuccessfulTime != nil })
	if s.reads(a, kstatus.CurrentStatus); !a.Status.LastScheduleTime.Time.Equal(s.slot(0)) {
		t.Errorf("%+v", a.Status.ScheduleStatus)
	}

	resume := pauseManager(t)
	setClock(s.slot(4).Add(10 * time.Minute))
	resume()
	s.next(5)
	s.has(0, 4)
	s.tells(corev1.EventTypeWarning, v1alpha1.ReasonSlotMissed, s.slot(1).Format(time.RFC3339)+" to "+s.slot(3).Format(time.RFC3339))

	s.ok(api.Delete(t.Context(), s.run(s.runAt(4), v1alpha1.PhasePending, v1alpha1.ReasonStarting)))
	pauseManager(t)()
	s.edit(`spec: {suspend: true}`)
	s.reads(await(s.space, "invoices", func(a *v1alpha1.Automation) bool { return a.Status.NextScheduleTime == nil }), kstatus.CurrentStatus)
	s.goTo(s.slot(6).Add(10 * time.Minute))
	s.edit(`spec: {suspend: false}`)
	s.next(7)

	// Under either edit a slot has just passed, and under the second none is left before the next.
	s.edit(fmt.Sprintf(`spec: {schedule: "%d,%d * * * *"}`, s.first.Minute(), s.first.Add(5*time.Minute).Minute()))
	s.next(7)
	resume = pauseManager(t)
	s.edit(`spec: {timeZone: Asia/Tokyo}`)
	setClock(s.slot(7).Add(10 * time.Minute))
	resume()
	s.next(8)

	s.edit(`spec: {startingDeadlineSeconds: 60}`)
	s.goTo(s.slot(8).Add(10 * time.Minute))
	s.next(9)
	s.has(0)
}

func TestTwoManagersMakeOneRunForEachSlot(t *testing.T) {
	s := newTimed(t, `successfulJobsHistoryLimit: 0, `)
	otherManager(t, restConfig, s.name, ctrl.Options{})
	changes := must(api.Watch(t.Context(), &v1alpha1.RunList{}, client.InNamespace(s.name), fromCache()))
	defer changes.Stop()
	const slots = 5
	for n := range slots {
		s.goTo(s.slot(n))
		s.pass(s.runAt(n))
		await[v1alpha1.Run](s.space, s.runAt(n), nil)
	}
	s.apply(runOf("end", ""))
	made := 0
	for change := range changes.ResultChan() {
		if change.Object.(*v1alpha1.Run).Name == "end" {
			break
		} else if change.Type == watch.Added {
			made++
		}
	}
	if made != slots {
		t.Errorf("%d Runs were made for %d slots", made, slots)
	}
}

// frozen is a cache that has one version of the Automation, and the given Runs.
type frozen struct {
	client.Client
	automation *v1alpha1.Automation
	runs       []v1alpha1.Run
}

func (f frozen) Get(_ context.Context, _ client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	f.automation.DeepCopyInto(into.(*v1alpha1.Automation))
	return nil
}

func (f frozen) List(_ context.Context, into client.ObjectList, _ ...client.ListOption) error {
	into.(*v1alpha1.RunList).Items = f.runs
	return nil
}

func (s *timed) reconcileFrom(a *v1alpha1.Automation, runs ...v1alpha1.Run) {
	s.Helper()
	r := automationReconciler{base{cached: frozen{api, a, runs}, live: api, recorder: &events.FakeRecorder{}, clock: &skewed}}
	_, err := r.Reconcile(s.Context(), request(s.name, "invoices"))
	s.ok(err)
}

func TestAStaleCacheMakesNoSecondRun(t *testing.T) {
	s := newTimed(t, ``)
	pauseManager(t)
	old := s.next(0)
	setClock(s.slot(0))
	s.reconcileFrom(old)
	s.has(0)

	// The status write is lost, as in a crash, and is made again in the same slot.
	lose := func() {
		a := await(s.space, "invoices", func(*v1alpha1.Automation) bool { return true })
		a.Status = old.Status
		s.ok(api.Status().Update(t.Context(), a))
	}
	lose()
	s.reconcileFrom(s.next(0))
	s.has(0)

	// The cache has yet to see the Run that forbids the next, with the status written and without.
	setClock(s.slot(1))
	s.reconcileFrom(s.next(1))
	s.held(1)
	lose()
	s.reconcileFrom(s.next(0))
	s.held(1)
	s.has(0)

	s.ok(api.Delete(t.Context(), s.run(s.runAt(0), "", "")))
	setClock(s.slot(0))
	s.reconcileFrom(old)
	s.has()
}

func TestForbidWaitsAndGivesUpOnAStuckRun(t *testing.T) {
	s := newTimed(t, `retry: {limit: 1, backoff: 168h}, `)
	s.goTo(s.slot(0))
	_, runner, _ := s.claim(s.runAt(0))
	s.goTo(s.slot(1))
	s.tells(corev1.EventTypeNormal, v1alpha1.ReasonSlotWaiting, s.runAt(0))
	s.goTo(s.slot(2))
	s.tells(corev1.EventTypeWarning, v1alpha1.ReasonSlotSkipped, s.slot(1).Format(time.RFC3339))
	s.has(0)
	s.ok(runner.Finish(t.Context(), protocol.Result{}))

	_, runner, _ = s.claim(s.runAt(2))
	s.ok(runner.Finish(t.Context(), protocol.Result{Failure: protocol.Fail(v1alpha1.ReasonSiteUnavailable, "down")}))
	s.run(s.runAt(2), v1alpha1.PhasePending, v1alpha1.ReasonRetrying)
	s.goTo(s.slot(3))
	s.held(3)
	s.goTo(s.slot(110))
	s.tells(corev1.EventTypeWarning, v1alpha1.ReasonRunStuck, s.runAt(2))
	s.next(111)
	s.reads(s.run(s.runAt(2), v1alpha1.PhaseCancelled, v1alpha1.ReasonCancelled), kstatus.FailedStatus)
	s.has(0, 2, 110)
}

func TestReplaceNeverOverlapsOrCutsAPurchase(t *testing.T) {
	s := newTimed(t, `concurrencyPolicy: Replace, policy: {approval: Allow}, `)
	s.goTo(s.slot(0))
	_, runner, work := s.claim(s.runAt(0))
	s.goTo(s.slot(1))
	s.tells(corev1.EventTypeNormal, v1alpha1.ReasonRunReplaced, s.runAt(0))
	s.held(1)
	s.fenced(runner, purchase(work, "a"), http.StatusGone)
	s.has(0)
	s.ok(runner.Finish(t.Context(), protocol.Result{Failure: protocol.Fail(v1alpha1.ReasonRunnerLost, "stopped")}))

	_, runner, work = s.claim(s.runAt(1))
	s.run(s.runAt(0), v1alpha1.PhaseCancelled, v1alpha1.ReasonCancelled)
	beforePurchase := s.run(s.runAt(1), v1alpha1.PhaseRunning, "")
	s.commits(runner, purchase(work, "b"), "")
	resume := pauseManager(t)
	setClock(s.slot(2))
	s.reconcileFrom(s.next(2), *beforePurchase)
	resume()
	s.held(2)
	if s.has(0, 1); s.run(s.runAt(1), v1alpha1.PhaseRunning, "").Spec.Cancel {
		t.Fatal("the Run was cancelled after its purchase")
	}
	s.ok(runner.Finish(t.Context(), protocol.Result{}))
	s.next(3)
	s.has(0, 1, 2)
}

func TestHistoryLimitsLeaveOtherRunsAndMakeNoneAgain(t *testing.T) {
	s := newTimed(t, `successfulJobsHistoryLimit: 1, `)
	s.play("by-hand", protocol.Result{})
	for _, value := range []string{"a", "b"} {
		s.edit(`spec: {trigger: ` + value + `}`)
		s.pass(plan.RunName("invoices", value))
	}
	s.edit(`spec: {successfulJobsHistoryLimit: 0}`)
	await[v1alpha1.Run](s.space, plan.RunName("invoices", "a"), nil)
	await[v1alpha1.Run](s.space, plan.RunName("invoices", "b"), nil)
	s.edit(`spec: {trigger: a}`)
	s.tells(corev1.EventTypeNormal, "RunExists", `"a"`)
	s.ok(api.Delete(t.Context(), s.run("by-hand", v1alpha1.PhaseSucceeded, "")))
	if s.has(); s.next(0).Status.LastSuccessfulTime == nil {
		t.Error("the last success went with its Run")
	}
}

func TestTheLongestNameHasASchedule(t *testing.T) {
	s := newTimed(t, ``)
	name := strings.Repeat("long.", 50) + "est"
	s.apply(fmt.Sprintf(`{kind: Automation, metadata: {name: %s}, spec: {scriptRef: {name: mine}, schedule: "%d * * * *", %s}}`, name, s.first.Minute(), inputs))
	a := await(s.space, name, func(a *v1alpha1.Automation) bool { return a.Status.NextScheduleTime != nil })
	setClock(s.slot(0))
	s.ok(s.patch(a, `metadata: {labels: {looked: now}}`))
	s.pass(plan.SlotRunName(name, s.slot(0)))
	await(s.space, name, func(a *v1alpha1.Automation) bool { return a.Status.LastSuccessfulTime != nil })
	s.ok(api.Delete(t.Context(), a))
}

func TestABadScheduleIsRefusedOrStalls(t *testing.T) {
	s := newTimed(t, ``)
	a := s.next(0)
	for fields, want := range map[string]string{
		`schedule: "TZ=UTC 0 6 * * *"`: "set spec.timeZone", `schedule: "0 6 * *"`: "five fields", `schedule: "@every 1h"`: "five fields",
		`schedule: "60 6 * * *"`: "the minute takes", `schedule: "0 24 * * *"`: "the hour takes", `schedule: "0 6 0 * *"`: "day of the month takes",
		`schedule: "0 6 * 13 *"`: "the month takes", `schedule: "0 6 * * 7"`: "day of the week takes", `schedule: "*/0 * * * *"`: "the minute takes",
		`timeZone: Europe/Berlim`: "IANA", `timeZone: Local`: "IANA", `timeZone: "+01:00"`: "IANA",
		`concurrencyPolicy: Queue`: "Unsupported", `failedJobsHistoryLimit: -1`: "greater than",
	} {
		if err := s.patch(a, `spec: {`+fields+`}`); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: want %q, got %v", fields, want, err)
		}
	}
	for _, good := range []string{"", "@yearly", "05,10-59/5  0-23 ? JAN-mar,12 sun,1-5", "59 23 31 12 6"} {
		s.edit(`spec: {timeZone: America/Argentina/Buenos_Aires, schedule: "` + good + `"}`)
		s.automation(v1alpha1.ReasonScriptReady)
	}
	s.edit(`spec: {schedule: "0 6 30 2 *"}`)
	a = s.automation(v1alpha1.ReasonInvalidSpec)
	if s.reads(a, kstatus.FailedStatus); !strings.Contains(a.Status.Conditions[0].Message, "no day has that date") || a.Status.NextScheduleTime != nil {
		t.Errorf("%+v", a.Status)
	}
	s.edit(`spec: {schedule: "@yearly", inputs: [{name: month}]}`)
	s.reads(s.automation(v1alpha1.ReasonMissingInput), kstatus.FailedStatus)
}

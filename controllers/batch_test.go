package controllers

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
)

func fanning(automation, forEach string) string {
	return strings.Replace(automation, "spec: {", "spec: {forEach: {"+forEach+"}, ", 1)
}

func (s *space) fail(run string) {
	s.Helper()
	_, runner, _ := s.claim(run)
	s.ok(runner.Finish(s.Context(), protocol.Result{Failure: protocol.Fail(v1alpha1.ReasonTargetNotFound, "no link")}))
}

// tabled checks each item's phase in a parent's table.
func (s *space) tabled(parent *v1alpha1.Run, want string) {
	s.Helper()
	var got []string
	for _, row := range must(plan.DecodeRows(strings.NewReader(s.stored(plan.Prefix(parent) + plan.TableFile)))) {
		got = append(got, fmt.Sprint(row.Item, ":", row.Phase))
	}
	if strings.Join(got, " ") != want {
		s.Errorf("the table has %v, want %s", got, want)
	}
}

func TestABatchKeepsItsListStopsAndIsRetried(t *testing.T) {
	s, of := newSpace(t), plan.ChildName
	s.apply(portalSecret, ownScript, fanning(scripted, "items: [a, b, c, d], parallelism: 1, maxFailures: 0"))
	s.reads(s.run(firstRun, v1alpha1.PhaseRunning, ""), kstatus.InProgressStatus)
	s.ok(s.patch(s.automation(v1alpha1.ReasonScriptReady), `spec: {forEach: {items: [added, d, c, b, a]}}`))
	s.pass(of(firstRun, "a"))
	await[v1alpha1.Run](s, of(firstRun, "a"), nil)

	stopManager()
	startManager()
	s.fail(of(firstRun, "b"))
	parent := s.run(firstRun, v1alpha1.PhaseFailed, v1alpha1.ReasonTooManyFailures)
	s.reads(parent, kstatus.FailedStatus)
	s.tabled(parent, "a:Succeeded b:Failed c:NotStarted d:NotStarted")
	await(s, of(firstRun, "b"), func(kept *v1alpha1.Run) bool { return kept.Labels[v1alpha1.LabelRecorded] != "" })
	await(s, "invoices", func(a *v1alpha1.Automation) bool {
		return a.Status.LastRun.Name == firstRun && a.Status.LastRun.Phase == v1alpha1.PhaseFailed && a.Status.LastSuccessfulTime == nil
	})
	until(s, "the journal's removal", func() bool { return len(must(bucket.List(t.Context(), plan.Prefix(parent)+journalFolder))) == 0 })

	again := &v1alpha1.Run{Spec: must(plan.Again(parent, false))}
	again.Namespace, again.Name = s.name, "again"
	s.ok(api.Create(t.Context(), again))
	for _, item := range []string{"b", "c", "d"} {
		s.pass(of("again", item))
	}
	again = s.run("again", v1alpha1.PhaseSucceeded, "")
	s.reads(again, kstatus.CurrentStatus)
	s.tabled(again, "a:Succeeded b:Succeeded c:Succeeded d:Succeeded")
}

func TestABatchCountsADeletedChildAndPassesOnACancel(t *testing.T) {
	s, of := newSpace(t), plan.ChildName
	s.apply(portalSecret, ownScript, fanning(scripted, "items: [a, b, c, d], parallelism: 2"))
	deleted := s.run(of(firstRun, "a"), v1alpha1.PhasePending, v1alpha1.ReasonStarting)
	s.ok(api.Delete(t.Context(), deleted))
	s.skip(recheckChildren, s.run(firstRun, v1alpha1.PhaseRunning, ""))
	s.job(of(firstRun, "c"))
	s.ok(s.patch(s.run(firstRun, v1alpha1.PhaseRunning, ""), `spec: {cancel: true}`))
	s.tabled(s.run(firstRun, v1alpha1.PhaseCancelled, v1alpha1.ReasonCancelled), "a:Cancelled b:Cancelled c:Cancelled d:NotStarted")
}

func TestABatchWaitsForARunThatHasAChildsName(t *testing.T) {
	s, name := newSpace(t), plan.ChildName(firstRun, "a")
	s.apply(cancelledRun(name, "other"), portalSecret, ownScript, fanning(scripted, "items: [a]"))
	await(s, firstRun, func(parent *v1alpha1.Run) bool {
		return strings.Contains(parent.Status.Message, "is not of this batch")
	})
	s.ok(api.Delete(t.Context(), s.run(name, v1alpha1.PhaseCancelled, v1alpha1.ReasonCancelled)))
	s.pass(name)
	s.tabled(s.run(firstRun, v1alpha1.PhaseSucceeded, ""), "a:Succeeded")
}

func TestOneChildExploresAndARepairGetsWhatIsLeft(t *testing.T) {
	s, of := newSpace(t), plan.ChildName
	s.apply(portalSecret, modelSecret, fanning(prompted, "items: [a, b, c]"))
	_, explorer, work := s.claim(of(firstRun, "a"))
	if counts := s.run(firstRun, v1alpha1.PhaseRunning, "").Status.Items; work.Mode != v1alpha1.ModeExplore || counts.Active != 1 {
		t.Fatalf("the mode is %s, with %+v", work.Mode, counts)
	}
	s.ok(explorer.Finish(t.Context(), protocol.Result{Script: parse[*v1alpha1.ScriptSpec](scriptSpec), Usage: v1alpha1.Usage{ModelCalls: 12}}))
	await[v1alpha1.Run](s, of(firstRun, "a"), nil)
	_, repairer, work := s.claim(of(firstRun, "b"))
	if turn := must(repairer.Turn(t.Context())); work.Budget.ModelCalls != 0 || turn.Budget == nil || turn.Budget.ModelCalls != plan.DefaultModelCalls-12 {
		t.Errorf("the Work has %+v, and the turn %+v", work.Budget, turn.Budget)
	}
}

func TestABatchKeepsSomeFailuresAndSendsOneWebhook(t *testing.T) {
	s := newSpace(t)
	// No Run gives the month, so each child fails at once.
	hook := s.receiver(nil)
	s.apply(ownScript, `{kind: Automation, metadata: {name: invoices}, spec: {`+hook.field()+`, suspend: true, scriptRef: {name: mine}, inputs: [{name: month}], forEach: {parallelism: 30, items: [`+
		strings.Join(strings.Split("abcdefghijklmopqrstuvw", ""), ", ")+`]}}}`, runOf("all", ""))
	if counts := s.run("all", v1alpha1.PhaseFailed, v1alpha1.ReasonItemsFailed).Status.Items; counts.Failed != keptFailures+2 {
		t.Errorf("%+v", counts)
	}
	if s.delivery("all", v1alpha1.DeliveryDelivered, 1); len(hook.messages) != 1 {
		t.Errorf("%d messages came", len(hook.messages))
	}
	until(s, "the pruning", func() bool {
		var kept v1alpha1.RunList
		s.ok(api.List(t.Context(), &kept, client.InNamespace(s.name), client.HasLabels{v1alpha1.LabelParent}))
		return len(kept.Items) == keptFailures && !slices.ContainsFunc(kept.Items, func(child v1alpha1.Run) bool { return child.Labels[v1alpha1.LabelRecorded] == "" })
	})
}

func TestASlotWaitsForTheWholeBatch(t *testing.T) {
	s := newTimed(t, `forEach: {items: [a, b], parallelism: 1}, `)
	s.goTo(s.slot(0))
	s.pass(plan.ChildName(s.runAt(0), "a"))
	s.goTo(s.slot(1))
	s.held(1)
	s.pass(plan.ChildName(s.runAt(0), "b"))
	s.run(s.runAt(0), v1alpha1.PhaseSucceeded, "")
	s.job(plan.ChildName(s.runAt(1), "a"))
}

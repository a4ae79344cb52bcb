package controllers

import (
	"strings"
	"testing"

	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
)

func TestOneRunExploresAndTheOthersReplayWhatItLearns(t *testing.T) {
	s := newSpace(t)
	s.apply(portalSecret, modelSecret, prompted)
	_, explorer, work := s.claim(firstRun)
	if work.Mode != v1alpha1.ModeExplore || work.Model.APIKey.Text != "key" || work.Secrets[0].Text != password {
		t.Fatalf("%+v", work)
	}
	s.apply(runOf("second", `inputs: [{name: month, value: "2026-11"}]`), runOf("third", ""))
	s.run("second", v1alpha1.PhasePending, v1alpha1.ReasonWaitingForExploration)
	s.run("third", v1alpha1.PhasePending, v1alpha1.ReasonWaitingForExploration)
	s.reads(s.automation(v1alpha1.ReasonExploring), kstatus.InProgressStatus)

	// A failure passes the turn on.
	s.ok(explorer.Finish(t.Context(), protocol.Result{Failure: protocol.Fail(v1alpha1.ReasonSiteUnavailable, "down")}))
	s.reads(s.run(firstRun, v1alpha1.PhaseFailed, v1alpha1.ReasonSiteUnavailable), kstatus.FailedStatus)
	_, explorer, _ = s.claim("second")
	s.ok(explorer.Finish(t.Context(), protocol.Result{Script: parse[*v1alpha1.ScriptSpec](scriptSpec)}))
	learned := s.run("second", v1alpha1.PhaseSucceeded, "").Status.Script

	a := s.automation(v1alpha1.ReasonScriptReady)
	s.reads(a, kstatus.CurrentStatus)
	script := await(s, learned.Name, func(script *v1alpha1.Script) bool { return script.Status.Digest == learned.Digest })
	s.reads(script, kstatus.CurrentStatus)
	if *a.Status.ActiveScript != *learned || script.OwnerReferences[0].UID != a.UID {
		t.Errorf("active: %v; owners: %v", a.Status.ActiveScript, script.OwnerReferences)
	}
	if _, _, work = s.claim("third"); work.Mode != v1alpha1.ModeReplay || work.Model == nil || len(work.Script.Steps) != 2 {
		t.Errorf("%+v", work)
	}

	s.ok(s.patch(a, `spec: {prompt: Something else}`))
	if a = s.automation(v1alpha1.ReasonAwaitingRun); a.Status.ActiveScript != nil {
		t.Errorf("a new prompt left %v active", a.Status.ActiveScript)
	}
}

func TestAFailedExplorationStallsTheAutomation(t *testing.T) {
	s := newSpace(t)
	s.apply(portalSecret, prompted)
	s.automation(v1alpha1.ReasonModelNotConfigured)
	s.apply(modelSecret)
	_, explorer, _ := s.claim(firstRun)
	s.ok(explorer.Finish(t.Context(), protocol.Result{Failure: protocol.Fail(v1alpha1.ReasonModelUnavailable, "no answer")}))
	s.reads(s.automation(v1alpha1.ReasonModelUnavailable), kstatus.FailedStatus)
}

func TestObjectsInAnyOrder(t *testing.T) {
	s := newSpace(t)
	s.apply(runOf("early", ""))
	s.reads(s.run("early", v1alpha1.PhasePending, v1alpha1.ReasonAutomationNotFound), kstatus.InProgressStatus)
	s.apply(scripted)
	s.reads(s.automation(v1alpha1.ReasonScriptNotFound), kstatus.InProgressStatus)
	s.apply(ownScript)
	s.automation(v1alpha1.ReasonSecretNotFound)
	s.run("early", v1alpha1.PhasePending, v1alpha1.ReasonSecretNotFound)
	s.apply(portalSecret)
	s.automation(v1alpha1.ReasonScriptReady)
	s.job("early")
	s.job(firstRun)
}

func TestEachTriggerMakesOneRun(t *testing.T) {
	s := newSpace(t)
	s.apply(portalSecret, ownScript, scripted)
	a := s.automation(v1alpha1.ReasonScriptReady)
	s.ok(api.Delete(t.Context(), s.run(firstRun, v1alpha1.PhasePending, v1alpha1.ReasonStarting)))
	stopManager()
	startManager()
	for _, change := range []string{`timeout: 5m`, `trigger: a`, `trigger: b`, `trigger: a`, `trigger: null`, `trigger: c, suspend: true`} {
		s.ok(s.patch(a, `spec: {`+change+`}`))
		a = s.automation(v1alpha1.ReasonScriptReady)
	}
	count := func(want int) {
		t.Helper()
		var runs v1alpha1.RunList
		s.ok(api.List(t.Context(), &runs, client.InNamespace(s.name), client.MatchingFields{"spec.automationRef.name": "invoices"}))
		if len(runs.Items) != want {
			t.Fatalf("%d Runs, want %d", len(runs.Items), want)
		}
	}
	count(2)
	s.ok(s.patch(a, `spec: {suspend: false}`))
	s.job(plan.RunName("invoices", "c"))
	count(3)
}

func TestNextStart(t *testing.T) {
	for _, c := range []struct {
		automation string
		stands     standing
		want       start
	}{
		{`spec: {}`, standing{}, startRun},
		{`spec: {suspend: true}`, standing{}, startSkip},
		{`spec: {}`, standing{unfilled: []string{"month"}}, startSkip},
		{`spec: {}`, standing{failure: &protocol.Failure{}}, startNone},
		{`{spec: {}, status: {lastTrigger: ""}}`, standing{}, startNone},
		{`{spec: {trigger: b}, status: {lastTrigger: a}}`, standing{}, startRun},
		{`{spec: {trigger: b, suspend: true}, status: {lastTrigger: a}}`, standing{}, startNone},
		{`{spec: {}, status: {lastTrigger: a}}`, standing{}, startSkip},
	} {
		if got := nextStart(parse[*v1alpha1.Automation](c.automation), c.stands); got != c.want {
			t.Errorf("%s with %+v: got %d, want %d", c.automation, c.stands, got, c.want)
		}
	}
}

func TestWhatOnlyGoCanCheckStalls(t *testing.T) {
	s := newSpace(t)
	s.apply(strings.Replace(prompted, "{{ month }}", "{{ year }}", 1), strings.Replace(ownScript, "Done", `"{{ 1 + }}"`, 1))
	s.reads(s.automation(v1alpha1.ReasonInvalidSpec), kstatus.FailedStatus)
	s.reads(await(s, "mine", func(script *v1alpha1.Script) bool { return script.Status.ObservedGeneration == 1 }), kstatus.FailedStatus)
}

func TestTheAPIServerRefuses(t *testing.T) {
	s := newSpace(t)
	automation := func(more string) string {
		return `{kind: Automation, metadata: {name: a}, spec: {url: "https://a.test", ` + more + `}}`
	}
	refused := func(err error, want string) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
	for manifest, want := range map[string]string{
		automation(``):                                                                            "give url and prompt",
		automation(`promt: p`):                                                                    "unknown field",
		automation(`prompt: p, timeout: 3 days`):                                                  "spec.timeout",
		automation(`prompt: p, policy: {approval: Always}`):                                       "Unsupported value",
		automation(`prompt: p, inputs: [{name: a}, {name: a}]`):                                   "Duplicate",
		runOf("r", `inputs: [{name: a, value: 1234}]`):                                            "must be of type string",
		runOf("r", `inputs: [{name: a, valueFrom: {}}]`):                                          "exactly one of",
		runOf("r", `inputs: [{name: a, value: x, valueFrom: {secretKeyRef: {name: s, key: k}}}]`): "only one of",
	} {
		refused(s.try(manifest), want)
	}
	run := parse[*v1alpha1.Run](runOf("fixed", `inputs: [{name: a, value: x}, {name: b, json: {k: 1}}]`))
	run.Namespace = s.name
	s.ok(api.Create(t.Context(), run))
	s.reads(run, kstatus.InProgressStatus)
	for _, change := range []string{
		`automationRef: {name: other}`, `explore: true`, `inputs: null`,
		`inputs: [{name: a, value: z}, {name: b, json: {k: 1}}]`, `inputs: [{name: a, value: x}, {name: b, json: {k: 2}}]`,
	} {
		refused(s.patch(run, `spec: {`+change+`}`), "cannot be changed")
	}
	s.ok(s.patch(run, `metadata: {labels: {team: a}}`))
	s.run("fixed", v1alpha1.PhasePending, v1alpha1.ReasonAutomationNotFound)
}

package controllers

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/manifest"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/script"
)

var (
	spent        = v1alpha1.Usage{ModelCalls: 1, InputTokens: 100, Cost: "0.5"}
	failedRepair = protocol.Result{Failure: protocol.Fail(v1alpha1.ReasonTargetNotFound, "no way"), Usage: spent}
)

func repaired(text string) protocol.Result {
	return protocol.Result{
		Script: parse[*v1alpha1.ScriptSpec](strings.Replace(scriptSpec, "Done", text, 1)), Changes: []string{"renamed"},
		Recoveries: v1alpha1.Recoveries{Model: 1}, Usage: spent,
	}
}

func suspended(automation string) string {
	return strings.Replace(automation, "spec: {", "spec: {suspend: true, ", 1)
}

// play takes a new Run to its end.
func (s *space) play(name string, result protocol.Result) (*v1alpha1.Run, protocol.Work) {
	s.Helper()
	s.apply(runOf(name, ""))
	_, runner, work := s.claim(name)
	s.ok(runner.Finish(s.Context(), result))
	return await(s, name, func(run *v1alpha1.Run) bool { return run.Status.Phase.Finished() }), work
}

func TestTasksOutcomesAndRevisionsAreLearned(t *testing.T) {
	s := newSpace(t)
	s.apply(portalSecret, modelSecret, `{kind: Automation, metadata: {name: invoices}, spec: {suspend: true, inputs: [{name: month, value: "1"}],
  outcomes: [{code: Locked, result: Failed}], tasks: [{name: a, url: "https://portal.test", prompt: A}, {name: b, prompt: B}]}}`)
	spec := parse[*v1alpha1.ScriptSpec](scriptSpec)
	spec.Explored, spec.Tasks = []map[string]string{{}}, []v1alpha1.LearnedTask{{Name: "a", Digest: "d"}}
	first, _ := s.play("first", protocol.Result{Outcome: "Locked", Failure: protocol.Fail("Locked", "x"), Script: spec})

	stored := await(s, first.Status.Learned.Name, func(*v1alpha1.Script) bool { return true })
	stored.APIVersion, stored.Kind, stored.ManagedFields = v1alpha1.GroupVersion.String(), "Script", nil
	if reread := must(manifest.Parse("a", string(must(manifest.YAML(stored))))).Scripts[0]; script.Digest(&reread.Spec) != script.Digest(spec) {
		t.Errorf("the API server and YAML made it %+v", reread.Spec)
	}

	spec.Steps[1].Target.Text = "Finished"
	second, work := s.play("second", protocol.Result{Script: spec, Usage: spent, Recoveries: v1alpha1.Recoveries{Agent: 1}})
	if status := second.Status; work.Mode != v1alpha1.ModeReplay || *status.Script != *first.Status.Learned || status.Usage.Cost != "0.5" || status.Recoveries.Agent != 1 {
		t.Errorf("%+v", status)
	}
	a := s.automation(v1alpha1.ReasonScriptReady)
	if *a.Status.ActiveScript != *second.Status.Learned {
		t.Errorf("%v is active", a.Status.ActiveScript)
	}
	s.ok(s.patch(a, `spec: {tasks: [{name: a, url: "https://portal.test", prompt: A}, {name: b, prompt: Other}]}`))
	s.automation(v1alpha1.ReasonAwaitingRun)
	if _, work = s.play("third", failedRepair); work.Mode != v1alpha1.ModeExplore || work.Script == nil || script.Digest(work.Script) != script.Digest(spec) {
		t.Errorf("%+v", work)
	}

	s.play("fourth", failedRepair)
	s.apply(runOf("held", ""), runOf("insists", "explore: true"))
	if held := s.run("held", v1alpha1.PhaseFailed, v1alpha1.ReasonBackingOff); held.Status.Attempt != nil {
		t.Errorf("%+v", held.Status)
	}
	s.job("insists")
}

// crowd is Runs that have all met one break.
type crowd struct {
	*space
	answers chan *member
}

type member struct {
	name   string
	pod    *corev1.Pod
	runner *protocol.Client
	turn   protocol.Turn
	err    error
}

func newCrowd(t *testing.T, n int) *crowd {
	c := &crowd{space: newSpace(t), answers: make(chan *member, n)}
	c.apply(portalSecret, modelSecret, ownScript, suspended(scripted))
	members := make([]member, n)
	for i := range members {
		members[i].name = fmt.Sprint("run-", i)
		c.apply(runOf(members[i].name, ""))
	}
	for i := range members {
		members[i].pod, members[i].runner, _ = c.claim(members[i].name)
	}
	for i := range members {
		go func(m *member) {
			ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
			defer cancel()
			m.turn, m.err = m.runner.Turn(ctx)
			c.answers <- m
		}(&members[i])
	}
	return c
}

func (c *crowd) next() *member {
	c.Helper()
	m := <-c.answers
	c.ok(m.err)
	return m
}

// holder returns the next Run to be answered, which must have got the turn.
func (c *crowd) holder() *member {
	c.Helper()
	m := c.next()
	if m.turn != (protocol.Turn{}) {
		c.Fatalf("%s got %+v", m.name, m.turn)
	}
	return m
}

func TestTwentyRunsMakeOneRepair(t *testing.T) {
	c := newCrowd(t, 20)
	repairer, repair := c.holder(), repaired("Finished")
	for i := range 20 {
		if name := fmt.Sprint("run-", i); name != repairer.name {
			await(c.space, name, func(run *v1alpha1.Run) bool {
				return strings.Contains(run.Status.Message, `"`+repairer.name+`" repairs`)
			})
		}
	}
	skewed.skipped.Add(int64(time.Minute))
	c.ok(repairer.runner.Finish(t.Context(), repair))
	learned := c.run(repairer.name, v1alpha1.PhaseSucceeded, "").Status.Learned
	var others []string
	for range 19 {
		m := c.next()
		if m.turn.Script == nil || script.Digest(m.turn.Script) != learned.Digest {
			t.Fatalf("%s got %+v", m.name, m.turn)
		}
		c.ok(m.runner.Finish(t.Context(), protocol.Result{Adopted: learned.Digest, Steps: []protocol.StepFacts{{Key: "k", Taken: 1}}}))
		others = append(others, m.name)
	}
	for _, name := range others {
		status := c.run(name, v1alpha1.PhaseSucceeded, "").Status
		if claim := status.Runner; *status.Script != *learned || claim.Deadline.Sub(claim.ClaimTime.Time) < plan.DefaultTimeout+time.Minute {
			t.Errorf("%s shows %v, and its wait did not pause its timeout: %+v", name, status.Script, claim)
		}
	}
	status := c.automation(v1alpha1.ReasonScriptReady).Status
	if stats := status.Statistics; stats.Replays.Count != 20 || stats.Replays.Usage != spent || stats.Steps[0].Taken != 19 || status.Repairer != nil || len(status.Revisions) != 1 {
		t.Errorf("%+v", status)
	}
}

func TestTheTurnOutlivesNoRunAndTwoFailuresEndIt(t *testing.T) {
	c := newCrowd(t, 6)
	c.ok(api.Delete(t.Context(), c.run(c.holder().name, v1alpha1.PhaseRunning, "")))
	c.ok(api.Delete(t.Context(), c.holder().pod, client.GracePeriodSeconds(0)))
	for range 2 {
		c.ok(c.holder().runner.Finish(t.Context(), failedRepair))
	}
	for range 2 {
		if m := c.next(); m.turn.Refused == "" {
			t.Errorf("%s got %+v", m.name, m.turn)
		}
	}
}

func TestARunThatCannotUseARepairMakesItsOwnAndLosesNeither(t *testing.T) {
	c := newCrowd(t, 2)
	c.ok(c.holder().runner.Finish(t.Context(), repaired("Finished")))
	m, own := c.next(), repaired("Done")
	if turn := must(m.runner.Turn(t.Context())); m.turn.Script == nil || turn != (protocol.Turn{}) {
		t.Fatalf("got %+v, and then %+v", m.turn, turn)
	}
	own.Script.Steps[0].Intent = "Open"
	c.ok(m.runner.Finish(t.Context(), own))
	merged := await(c.space, c.run(m.name, v1alpha1.PhaseSucceeded, "").Status.Learned.Name, func(*v1alpha1.Script) bool { return true })
	if steps := merged.Spec.Steps; steps[0].Intent != "Open" || steps[1].Target.Text != "Finished" {
		t.Errorf("%+v", steps)
	}
}

func TestReviewOrdersAndPruning(t *testing.T) {
	s := newSpace(t)
	s.apply(portalSecret, ownScript, suspended(strings.Replace(scripted, "spec: {", "spec: {policy: {learning: Review}, ", 1)))
	run, _ := s.play("first", repaired("Finished"))
	a := s.automation(v1alpha1.ReasonScriptReady)
	if a.Status.ActiveScript.Name != "mine" {
		t.Fatalf("%+v", a.Status)
	}
	for i, c := range [][3]string{{plan.Promote, run.Status.Learned.Name}, {plan.Rollback, "mine"}, {plan.Rollback, "mine", "neither active"}} {
		order := plan.Order{Verb: c[0], Script: *run.Status.Learned, ID: fmt.Sprint(i)}
		s.ok(s.patch(a, `metadata: {annotations: {`+plan.AnnotationOrder+`: '`+string(must(json.Marshal(order)))+`'}}`))
		a = await(s, "invoices", func(a *v1alpha1.Automation) bool {
			return a.Status.LastOrder != nil && a.Status.LastOrder.ID == order.ID
		})
		if a.Status.ActiveScript.Name != c[1] || !strings.Contains(a.Status.LastOrder.Refused, c[2]) || a.Generation != 1 {
			t.Fatalf("order %d: %+v", i, a.Status)
		}
	}
	s.ok(s.patch(a, `spec: {policy: {learning: Auto}}`))
	for i := range 10 {
		s.play(fmt.Sprint("run-", i), repaired(fmt.Sprint("Name ", i)))
	}
	await[v1alpha1.Script](s, run.Status.Learned.Name, nil)
}

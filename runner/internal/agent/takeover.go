package agent

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/script"
	"rote.dev/rote/runner/internal/act"
)

// maxTakeOvers is how often the agent may step in during one attempt.
const maxTakeOvers = 5

// takeOver is a replay that the agent has been handed, with the limits on what it may do there.
type takeOver struct {
	*act.Stop
	// end is the index after the last step of the failed step's task.
	end int
	// page is what showed when the replay stopped.
	page *browser.Snapshot
	// barred says why the agent may take no approval step, and onlyLooks why it may take none at all.
	barred, onlyLooks string
}

func (t *takeOver) options() []act.Option {
	if t == nil || t.barred == "" {
		return nil
	}
	return []act.Option{act.Barring(t.barred)}
}

// worthTaking lists the failures that another way might avoid. An outage, a refusal or a limit is none.
var worthTaking = []v1alpha1.Reason{
	v1alpha1.ReasonNotCovered, v1alpha1.ReasonTargetNotFound, v1alpha1.ReasonTargetAmbiguous, v1alpha1.ReasonValueRejected,
	v1alpha1.ReasonExpressionFailed, v1alpha1.ReasonAssertionFailed, v1alpha1.ReasonExtractionFailed,
}

// Wants reports whether a failure is one that the agent might find a way around.
func (a *Agent) Wants(stop *act.Stop) bool {
	failed := &(*stop.Steps)[stop.At]
	// A condition on values is false whatever the agent does on the page.
	return a.taskUnderWay().Prompt != "" && a.takeOvers < maxTakeOvers && slices.Contains(worthTaking, stop.Failure.Reason) &&
		(failed.That == "" || failed.Guard != "") && (failed.Block == "" || !stop.Dispatched)
}

func (a *Agent) taskUnderWay() v1alpha1.Task {
	for _, task := range a.Work.AllTasks() {
		if task.Name == a.Actor.Task() {
			return task
		}
	}
	return v1alpha1.Task{}
}

// TakeOver goes on from a step that has failed, and merges the way that it finds into the step's list.
// It returns how many steps at the end of that list are still to be replayed.
func (a *Agent) TakeOver(ctx context.Context, stop *act.Stop) (left int, err error) {
	steps := *stop.Steps
	a.takeOvers++
	e, err := a.newExplorer(a.taskUnderWay())
	if err != nil {
		return 0, err
	}
	if err = e.begin(ctx, stop); err == nil {
		err = e.drive(ctx)
	}
	if failure, ok := errors.AsType[*protocol.Failure](err); ok && failure.Reason == v1alpha1.ReasonExplorationFailed {
		return 0, protocol.Fail(stop.Failure.Reason, "%s. The agent found no other way: %s", stop.Failure.Message, failure.Message)
	}
	if err != nil {
		return 0, cmp.Or(context.Cause(ctx), err)
	}
	left = len(steps) - e.ending.rejoin
	e.merge()
	return left, e.ending.err()
}

func (e *explorer) begin(ctx context.Context, stop *act.Stop) error {
	steps := *stop.Steps
	failed := &steps[stop.At]
	t := &takeOver{Stop: stop, end: stop.At}
	for t.end < len(steps) && steps[t.end].Task == failed.Task {
		t.end++
	}
	e.stop, e.ending.rejoin = t, stop.At
	for _, step := range stop.Taken {
		if step.Guard == "" {
			e.told = append(e.told, describe(step))
		}
	}
	if stop.Dispatched && failed.Target != nil && failed.Action != v1alpha1.ActionSelect && failed.Action != v1alpha1.ActionFill {
		e.memory.sent[subjectOf(failed)] = true
	}
	e.limit()
	if failed.Guard == script.Unexplored && e.task.URL != "" && (stop.At == 0 || steps[stop.At-1].Task != failed.Task) {
		return e.open(ctx)
	}
	err := e.observe(ctx)
	e.path.before, t.page = e.page, e.page
	return err
}

// limit keeps the agent from doing by itself what the Script does only under a check, a key or a stated risk.
func (e *explorer) limit() {
	t := e.stop
	rest := (*t.Steps)[t.At:t.end]
	protected := func(s v1alpha1.Step) bool {
		return s.Once != "" || s.Risk == v1alpha1.RiskApproval && len(e.Script.Explored) == 0
	}
	lastInput := 0
	for i := range rest {
		if rest[i].Action != v1alpha1.ActionAssert && rest[i].Action != v1alpha1.ActionExtract {
			lastInput = i
		}
	}
	switch {
	case protected(rest[0]), commits(rest[0]) && e.branch() == nil && !t.Blocked:
		t.onlyLooks = "the step that failed sends, buys or deletes, so nothing else may be tried in its place; name an outcome, or give up"
	case e.Actor.Committed() != "":
		t.barred = "this Run has already taken such a step; rejoin the script, name an outcome, or give up"
	case t.Block != "", slices.ContainsFunc(rest, protected), e.branch() == nil && (slices.ContainsFunc(rest[:lastInput], checks) || e.willCommit(rest)):
		t.barred = "the script takes it only after its own checks; rejoin the script"
	}
}

// commits reports a step that is known to need approval, or is worded like one.
func commits(step v1alpha1.Step) bool {
	target := cmp.Or(step.Target, &v1alpha1.Target{})
	if step.Risk == "" && target.Fingerprint != nil {
		return target.Fingerprint.Risk == string(v1alpha1.RiskApproval)
	}
	return script.Assess(&step, &script.Element{Role: "button", Name: cmp.Or(target.Name, target.Text)}).Risk == v1alpha1.RiskApproval &&
		(step.Risk != "" || step.Action == v1alpha1.ActionClick)
}

// willCommit reports whether such a step is among these, or in a block that they run.
func (e *explorer) willCommit(steps []v1alpha1.Step) bool {
	return slices.ContainsFunc(steps, func(step v1alpha1.Step) bool {
		holds, err := e.inputs.scope.Holds(cmp.Or(step.When, "true"))
		return (holds || err != nil) && (commits(step) || step.Block != "" && e.willCommit(script.BlockOf(e.Script, step.Block)))
	})
}

// checks reports an assertion about the flow, which a repair must neither skip nor alter.
func checks(step v1alpha1.Step) bool { return step.Action == v1alpha1.ActionAssert && step.Guard == "" }

// branch is nil unless it is the inputs that lead this way.
func (e *explorer) branch() script.Branch {
	t := e.stop
	if guard := (*t.Steps)[t.At].Guard; guard == script.Unexplored || e.ending.forAll && guard == "" {
		return nil
	}
	return script.Branching(&v1alpha1.ScriptSpec{Steps: (*t.Steps)[:t.end], Explored: e.Script.Explored}, e.inputs.scope, t.At, e.causes...)
}

package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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
	case protected(rest[0]):
		t.onlyLooks = "the step that failed sends, buys or deletes, so nothing else may be tried in its place; name an outcome, or give up"
	case e.Actor.Committed() != "":
		t.barred = "this Run has already taken such a step; rejoin the script, name an outcome, or give up"
	case slices.ContainsFunc(rest, protected), e.branch() == nil && slices.ContainsFunc(rest[:lastInput], checks):
		t.barred = "the script takes it only after its own checks; rejoin the script"
	}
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

func (e *explorer) finishInstead(ctx context.Context, call *actCall) error {
	if e.stop.Block != "" {
		return errors.New("the script is inside a loop or a block, so rejoin it")
	}
	return e.rejoin(ctx, call, e.stop.end)
}

// rejoin checks that the replay may go on at a step, leaving out those before it.
func (e *explorer) rejoin(ctx context.Context, call *actCall, at int) (err error) {
	t := e.stop
	if t == nil {
		return errors.New("there is no script to rejoin")
	}
	steps := *t.Steps
	e.ending.forAll = call.ForAll
	branch := e.branch()
	switch {
	case at < t.At || at > t.end || at == t.end && !call.Done && t.Block == "":
		return fmt.Errorf("rejoin at one of the steps from %d to %d", t.At+1, t.end)
	case at == t.At && (steps[at].Guard != "" || len(e.path.moves) == 0):
		return fmt.Errorf("step %d would fail again; take the steps that it needs, or do it another way and rejoin after it", at+1)
	case at == t.At && e.memory.sent[subjectOf(&steps[at])]:
		return fmt.Errorf("step %d has reached the page, and must not happen twice", at+1)
	case at > t.At && len(e.path.moves) == 0 && branch == nil && !slices.ContainsFunc(steps[t.At:at], func(s v1alpha1.Step) bool { return s.Action == v1alpha1.ActionClick }):
		// A page may come only sometimes, but to leave one field out is no repair.
		return fmt.Errorf("nothing has been done in the place of step %d; do it another way, or give up", t.At+1)
	}
	for i := t.At; i < at; i++ {
		step := &steps[i]
		holds, whenErr := e.inputs.scope.Holds(cmp.Or(step.When, "true"))
		if (holds || whenErr != nil) && (step.Once != "" || branch == nil && !e.replaces(step)) {
			return fmt.Errorf("step %d is a check or a result of the script, and cannot be left out; rejoin at it or before it", i+1)
		}
	}
	if at == t.At && call.Evidence != "" {
		if e.ending.interrupt, err = e.obstacle(ctx, call.Evidence); err != nil {
			return err
		}
	}
	e.ending.rejoin = at
	return errOver
}

// replaces reports whether a repair may go around a step: one that proves something only if the path does the same.
func (e *explorer) replaces(step *v1alpha1.Step) bool {
	if step.Guard != "" || step.Action == v1alpha1.ActionFinish || !script.Proves(e.Script, step) {
		return true
	}
	return slices.ContainsFunc(e.path.moves, func(m move) bool {
		if checks(*step) {
			return deedOf(&m.step) == deedOf(step) && step.Outcome == ""
		}
		return m.step.Action == step.Action && slices.Equal(script.SavedBy(&m.step), script.SavedBy(step))
	})
}

// obstacle returns a target for words that showed when the replay stopped, and that the agent's steps have cleared.
func (e *explorer) obstacle(ctx context.Context, words string) (*v1alpha1.Target, error) {
	target, err := e.evidence(ctx, words, e.stop.page)
	if err != nil {
		return nil, errors.New("the page did not show that evidence when the script stopped")
	}
	if shows, err := e.shows(ctx, target); err != nil || shows {
		return nil, cmp.Or(err, errors.New("the page still shows that evidence, so it is not what was in the way"))
	}
	return target, nil
}

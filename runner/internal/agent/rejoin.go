package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/script"
)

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
	committed := slices.ContainsFunc(e.path.moves, func(m move) bool { return m.risk == v1alpha1.RiskApproval })
	switch {
	case at < t.At || at > t.end || at == t.end && !call.Done && t.Block == "":
		return fmt.Errorf("rejoin at one of the steps from %d to %d", t.At+1, t.end)
	case at == t.At && (steps[at].Guard != "" || len(e.path.moves) == 0):
		return fmt.Errorf("step %d would fail again; take the steps that it needs, or do it another way and rejoin after it", at+1)
	case at == t.At && e.memory.sent[subjectOf(&steps[at])]:
		return fmt.Errorf("step %d has reached the page, and must not happen twice", at+1)
	case committed && e.willCommit(steps[at:t.end]):
		return errors.New("the script would send it a second time; rejoin after its own step that does, or finish the task")
	case !committed && branch == nil && e.willCommit(steps[t.At:at]):
		return errors.New("that leaves out a step that sends, buys or deletes; rejoin at it or before it")
	case at > t.At && len(e.path.moves) == 0 && branch == nil && !slices.ContainsFunc(steps[t.At:at], func(s v1alpha1.Step) bool { return s.Action == v1alpha1.ActionClick }):
		// A page may come only sometimes, but to leave one field out is no repair.
		return fmt.Errorf("nothing has been done in the place of step %d; do it another way, or give up", t.At+1)
	}
	unused := slices.Clone(e.path.moves)
	for i := t.At; i < at; i++ {
		step := &steps[i]
		holds, whenErr := e.inputs.scope.Holds(cmp.Or(step.When, "true"))
		if (holds || whenErr != nil) && (step.Once != "" || branch == nil && !e.replaces(step, &unused)) {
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

// replaces reports whether a repair may go around a step: one that proves something only if a move, which is then used up, does the same.
func (e *explorer) replaces(step *v1alpha1.Step, moves *[]move) bool {
	if step.Guard != "" || step.Action == v1alpha1.ActionFinish || !script.Proves(e.Script, step) {
		return true
	}
	i := slices.IndexFunc(*moves, func(m move) bool {
		if checks(*step) {
			return deedOf(&m.step) == deedOf(step) && step.Outcome == ""
		}
		return m.step.Action == step.Action && slices.Equal(script.SavedBy(&m.step), script.SavedBy(step))
	})
	if i >= 0 {
		*moves = slices.Delete(*moves, i, i+1)
	}
	return i >= 0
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

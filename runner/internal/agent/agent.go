// Package agent explores: it has a model work a task out on the live site, and compiles the steps that worked into a Script.
package agent

import (
	"cmp"
	"context"
	"slices"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/model"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/script"
	"rote.dev/rote/runner/internal/act"
)

// Player takes a step exactly as a replay will.
type Player interface {
	// Take calls teach for the first pass of a block that the Script lacks.
	Take(ctx context.Context, step *v1alpha1.Step, teach func(context.Context) error, options ...act.Option) (act.Done, error)
}

// Agent adds to one attempt's Script.
type Agent struct {
	Actor  *act.Actor
	Player Player
	Work   *protocol.Work
	Script *v1alpha1.ScriptSpec
	Model  func() (*model.Client, error)

	// Unsound says that the agent went a way which the Script cannot hold, so that nothing must be learned.
	Unsound bool

	takeOvers int
	// answered names the secrets that a person has given.
	answered []string
}

func (a *Agent) newExplorer(task v1alpha1.Task) (*explorer, error) {
	m, err := a.Model()
	if err != nil {
		return nil, err
	}
	in, err := newInputs(a.Work, a.Actor, task.Prompt)
	return &explorer{Agent: a, model: m, task: task, inputs: in, memory: newMemory(), path: &path{}, tab: a.Actor.LastTab()}, err
}

// Explore does a task, and adds the steps that do it again to the Script. An *act.End says that it met an outcome.
func (a *Agent) Explore(ctx context.Context, task v1alpha1.Task) error {
	e, err := a.newExplorer(task)
	if err == nil {
		err = e.open(ctx)
	}
	if err == nil {
		err = e.drive(ctx)
	}
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	steps, choices := e.compile(nil)
	if e.ending.end != nil {
		open := script.OpenEnd()
		open.Task = task.Name
		steps = append(steps, open)
	}
	a.Script.Steps = append(a.Script.Steps, steps...)
	// The tasks of a series are one path.
	if len(a.Script.Explored) == 0 {
		a.Script.Explored = []map[string]string{{}}
	}
	for _, path := range choices {
		a.Script.Explored[len(a.Script.Explored)-1][path] = a.Actor.Scope().Literal(path)
	}
	return e.ending.err()
}

func (e *explorer) open(ctx context.Context) error {
	if e.task.URL == "" {
		err := e.observe(ctx)
		e.path.before = e.page
		return err
	}
	e.tab = browser.MainTab
	step := &v1alpha1.Step{Action: v1alpha1.ActionGoto, Intent: "Open the site", Value: new(e.task.URL), Task: e.task.Name}
	if _, err := e.Player.Take(ctx, step, nil); err != nil {
		return err
	}
	e.note(step, move{before: &browser.Snapshot{}})
	return e.observe(ctx)
}

// compile returns the steps of the path, with a guard for each input that the model may have followed by eye, and
// the inputs that made a choice. earlier are the steps of the Script that the same inputs take.
func (e *explorer) compile(earlier []*v1alpha1.Step) (steps []v1alpha1.Step, choices []string) {
	moves := e.path.moves
	all := slices.Clone(earlier)
	for i := range moves {
		all = append(all, &moves[i].step)
	}
	for _, step := range slices.Clone(all) {
		all = append(all, script.Reach(e.Script, step.Block, func(*v1alpha1.Step) bool { return true })...)
	}
	choices = slices.Concat(e.inputs.choices(all), e.causes)
	// A replay must stop before it has bought anything, and so that the agent has little to undo.
	latest := slices.IndexFunc(moves, func(m move) bool { return m.risk == v1alpha1.RiskApproval })
	guards := map[int][]v1alpha1.Step{}
	for _, path := range e.inputs.unread(all, e.irrelevant) {
		// A flow that an outcome cut short never came to most of its inputs.
		if e.ending.end != nil && !slices.Contains(e.causes, path) {
			continue
		}
		at := max(slices.IndexFunc(moves, func(m move) bool { return slices.Contains(m.because, path) }), 0)
		if latest >= 0 {
			at = min(at, latest)
		}
		if at == 0 && len(moves) > 0 && moves[0].step.Action == v1alpha1.ActionGoto && e.stop == nil {
			at = 1
		}
		guard := script.Guard(path, e.Actor.Scope())
		guard.Intent, guard.Task = "Check that the Script knows this "+browser.Bindings(nil).Template(clip(path, maxIntent)), e.task.Name
		guards[at], choices = append(guards[at], guard), append(choices, path)
	}
	for i := range moves {
		steps = append(append(steps, guards[i]...), moves[i].step)
	}
	return append(steps, guards[len(moves)]...), choices
}

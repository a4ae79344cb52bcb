package agent

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/script"
)

// merge puts the path into the list of the step that failed.
func (e *explorer) merge() {
	t, scope := e.stop, e.inputs.scope
	list := &v1alpha1.ScriptSpec{Steps: *t.Steps}
	if target := e.ending.interrupt; target != nil {
		block := v1alpha1.Block{Name: script.FreeBlockName(e.Script, "clear")}
		for _, step := range e.path.steps() {
			step.Task = ""
			block.Steps = append(block.Steps, *step)
		}
		e.Script.Blocks, e.Script.Interrupts = append(e.Script.Blocks, block), append(e.Script.Interrupts, v1alpha1.Interrupt{Target: *target, Block: block.Name})
		e.Actor.Changed("step %d: %s was in the way, and is cleared from now on", t.At+1, browser.Describe(target))
		return
	}
	if len(e.path.moves) == 0 && e.branch() == nil && list.Steps[t.At].Target != nil {
		e.makeConditional()
		return
	}
	fork := script.Fork{From: t.At, To: e.ending.rejoin, Branch: e.branch()}
	var earlier []*v1alpha1.Step
	for step := range script.Steps(e.Script) {
		// A guard that these inputs do not pass, or a step that they do not take, follows nothing for them.
		holds, _ := scope.Holds(cmp.Or(step.When, "true"))
		if passes, _ := scope.Holds(cmp.Or(step.That, "true")); holds && (passes || step.Guard == "" || slices.Contains(fork.Branch, step.Guard)) {
			earlier = append(earlier, step)
		}
	}
	var choices []string
	fork.Steps, choices = e.compile(earlier)
	switch guard := list.Steps[t.At].Guard; {
	case e.ending.end != nil && len(fork.Steps) == 1:
		// The page's evidence is condition enough.
		fork.Branch, fork.To = nil, t.At
	case e.ending.end != nil && (fork.Branch != nil || guard == script.Unexplored):
		open := script.OpenEnd()
		open.Task = list.Steps[t.At].Task
		fork.Steps, fork.To = append(fork.Steps, open), t.end
	case e.ending.end != nil, fork.Branch == nil && guard != "" && guard != script.Unexplored:
		e.Unsound = true
		return
	}
	if len(e.Script.Explored) == 0 {
		// Only a Script that was explored has a place for the choices that a guard would stand for.
		fork.Steps = slices.DeleteFunc(fork.Steps, func(s v1alpha1.Step) bool { return s.Guard != "" && !slices.Contains(e.causes, s.Guard) })
	}
	*t.Steps = script.Merge(list, scope, fork)
	e.record(fork.Branch, choices)
	why := "the site has changed"
	if e.ending.end != nil {
		why = "the page showed the outcome " + e.ending.end.Outcome
	} else if fork.Branch != nil {
		why = strings.Join(fork.Branch, " and ") + " led another way"
	}
	e.Actor.Changed("step %d: the agent took %d steps in the place of %d, since %s", t.At+1, len(fork.Steps), fork.To-fork.From, why)
}

// makeConditional keeps the steps that the page had no need of, for the times that it has.
func (e *explorer) makeConditional() {
	t := e.stop
	skipped := (*t.Steps)[t.At:e.ending.rejoin]
	e.Actor.Changed("step %d: %s is only sometimes there", t.At+1, browser.Describe(skipped[0].Target))
	if len(skipped) == 1 {
		skipped[0].Optional = true
		return
	}
	call := v1alpha1.Step{Action: v1alpha1.ActionCall, Block: script.FreeBlockName(e.Script, "sometimes"), WhenVisible: skipped[0].Target.DeepCopy(), Tab: skipped[0].Tab, Task: skipped[0].Task}
	call.WhenVisible.Fingerprint = nil
	e.Script.Blocks = append(e.Script.Blocks, v1alpha1.Block{Name: call.Block, Steps: slices.Clone(skipped)})
	*t.Steps = slices.Replace(*t.Steps, t.At, e.ending.rejoin, call)
}

// record adds the present inputs' choices to those that the Script has been explored for.
func (e *explorer) record(branch script.Branch, choices []string) {
	explored := e.Script.Explored
	if len(explored) == 0 {
		return
	}
	values := map[string]string{}
	for _, other := range explored {
		choices = slices.AppendSeq(choices, maps.Keys(other))
	}
	for _, path := range slices.Concat(choices, branch) {
		if literal := e.inputs.scope.Literal(path); literal != "" {
			values[path] = literal
		}
	}
	switch {
	case branch != nil:
		e.Script.Explored = append(e.Script.Explored, values)
	case len(explored) == 1:
		maps.Copy(values, explored[0])
		explored[0] = values
	}
}

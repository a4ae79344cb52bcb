package act

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/script"
)

// saved is the values that steps have kept.
type saved struct {
	values map[string]any
	// loops counts the loops under way since values was begun, and paging says that the innermost is a paginate.
	loops  int
	paging bool
	// read holds what each step found on the page before, within a paginate.
	read map[any][]any
}

func newSaved() saved { return saved{values: map[string]any{}, read: map[any][]any{}} }

// Save keeps a value for later steps and for the output.
func (a *Actor) Save(name string, value any) {
	a.saved.values[name] = value
	a.config.Scope.Set(name, value)
}

// Saved returns the saved values, apart from those whose names start with _, which only serve later steps.
func (a *Actor) Saved() map[string]any { return public(a.output) }

func public(values map[string]any) map[string]any {
	shown := make(map[string]any, len(values))
	for name, value := range values {
		switch value := value.(type) {
		case taskOutput:
			shown[name] = public(value)
		case passes:
			list := make([]any, len(value))
			for i, pass := range value {
				list[i] = public(pass.(map[string]any))
			}
			shown[name] = list
		default:
			shown[name] = value
		}
	}
	maps.DeleteFunc(shown, func(name string, _ any) bool { return strings.HasPrefix(name, "_") })
	return shown
}

// taskOutput is what the steps of one task have saved.
type taskOutput map[string]any

// passes are the objects that a loop has collected. Unlike extracted rows, their keys are the names of saved values.
type passes []any

// Task is the task whose steps are being taken, or "".
func (a *Actor) Task() string { return a.task }

// enterTask has what is saved from now on go under a task's name.
func (a *Actor) enterTask(task string) {
	if task == "" || task == a.task {
		return
	}
	a.task, a.saved.values = task, map[string]any{}
	a.output[task] = taskOutput(a.saved.values)
	a.config.Scope.Set(script.TaskVariable(task), a.saved.values)
}

// saveAll keeps a list, which inside a loop goes on from the one that is there.
func (a *action) saveAll(name string, rows []any) {
	rows = rows[a.readBefore(rows):]
	if earlier, ok := a.saved.values[name].([]any); ok && a.saved.loops > 0 {
		rows = append(earlier, rows...)
	}
	if rows == nil {
		rows = []any{}
	}
	a.Save(name, rows)
}

// readBefore counts the items that the step has had already: "load more" leaves them on the page, ahead of the new ones.
func (a *action) readBefore(items []any) int {
	if !a.saved.paging {
		return 0
	}
	before := a.saved.read[a.identity]
	a.saved.read[a.identity] = items
	if len(items) > len(before) && reflect.DeepEqual(before, items[:len(before)]) {
		return len(before)
	}
	return 0
}

// Loop runs the passes of a forEach or a paginate, each through pass. If the step has a saveAs, what a
// pass saves goes into an object of its own in that list. body are the steps that a pass may take.
func (a *Actor) Loop(step *v1alpha1.Step, body []*v1alpha1.Step, run func(pass func(func() error) error) error) error {
	outer := a.saved
	defer func() { a.saved = outer }()
	a.saved.paging, a.saved.read = step.Action == v1alpha1.ActionPaginate, map[any][]any{}
	if step.SaveAs == "" {
		a.saved.loops++
		for _, inner := range body {
			if _, has := a.saved.values[inner.SaveAs]; !has && (inner.All || inner.Block != "" && inner.SaveAs != "") {
				a.Save(inner.SaveAs, []any{})
			}
		}
		return run(func(pass func() error) error { return pass() })
	}
	all := passes{}
	if earlier, ok := outer.values[step.SaveAs].(passes); ok && outer.loops > 0 {
		all = earlier
	}
	keep := func() {
		outer.values[step.SaveAs] = all
		a.config.Scope.Set(step.SaveAs, []any(all))
	}
	keep()
	return run(func(pass func() error) error {
		a.saved.values, a.saved.loops = map[string]any{}, 0
		a.Declare(body)
		err := pass()
		if err == nil || len(a.saved.values) > 0 {
			all = append(all, a.saved.values)
		}
		keep()
		return err
	})
}

// Declare gives each name that the steps save an empty value, so that an expression can tell that a step was skipped.
func (a *Actor) Declare(steps []*v1alpha1.Step) {
	for _, step := range steps {
		for _, name := range script.SavedBy(step) {
			var empty any
			if step.All || step.Block != "" {
				empty = []any{}
			}
			if step.Action != v1alpha1.ActionHuman {
				a.config.Scope.Set(name, empty)
			}
		}
	}
}

// DeclareNew is Declare for the steps whose names have no value yet.
func (a *Actor) DeclareNew(steps []*v1alpha1.Step) {
	known := a.config.Scope.Names()
	a.Declare(slices.DeleteFunc(steps, func(step *v1alpha1.Step) bool {
		return slices.ContainsFunc(script.SavedBy(step), func(name string) bool { return slices.Contains(known, name) })
	}))
}

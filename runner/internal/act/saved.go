package act

import (
	"reflect"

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
	read map[*v1alpha1.Step][]any
}

func newSaved() saved { return saved{values: map[string]any{}, read: map[*v1alpha1.Step][]any{}} }

// Save keeps a value for later steps and for the output.
func (a *Actor) Save(name string, value any) {
	a.saved.values[name] = value
	a.config.Scope.Set(name, value)
}

// Saved returns the saved values.
func (a *Actor) Saved() map[string]any { return a.saved.values }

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
	before := a.saved.read[a.step]
	a.saved.read[a.step] = items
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
	a.saved.paging, a.saved.read = step.Action == v1alpha1.ActionPaginate, map[*v1alpha1.Step][]any{}
	if step.SaveAs == "" {
		a.saved.loops++
		for _, inner := range body {
			if _, has := a.saved.values[inner.SaveAs]; !has && (inner.All || inner.Block != "" && inner.SaveAs != "") {
				a.Save(inner.SaveAs, []any{})
			}
		}
		return run(func(pass func() error) error { return pass() })
	}
	passes := []any{}
	if earlier, ok := outer.values[step.SaveAs].([]any); ok && outer.loops > 0 {
		passes = earlier
	}
	keep := func() {
		outer.values[step.SaveAs] = passes
		a.config.Scope.Set(step.SaveAs, passes)
	}
	keep()
	return run(func(pass func() error) error {
		a.saved.values, a.saved.loops = map[string]any{}, 0
		a.Declare(body)
		err := pass()
		if err == nil || len(a.saved.values) > 0 {
			passes = append(passes, a.saved.values)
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

package script

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"rote.dev/rote/api/v1alpha1"
)

// MainTab is the name of the tab that a Run starts with.
const MainTab = "main"

// Steps yields every step of a Script, those of its blocks included.
func Steps(spec *v1alpha1.ScriptSpec) iter.Seq[*v1alpha1.Step] {
	return func(yield func(*v1alpha1.Step) bool) {
		for _, block := range append([]v1alpha1.Block{{Steps: spec.Steps}}, spec.Blocks...) {
			for i := range block.Steps {
				if !yield(&block.Steps[i]) {
					return
				}
			}
		}
	}
}

// BlockOf returns the steps of a block, or nil if the Script has none of that name.
func BlockOf(spec *v1alpha1.ScriptSpec, name string) []v1alpha1.Step {
	if i := slices.IndexFunc(spec.Blocks, func(b v1alpha1.Block) bool { return b.Name == name }); i >= 0 {
		return spec.Blocks[i].Steps
	}
	return nil
}

// Reach returns the steps of a block, and of each block that those of them run which follow accepts.
func Reach(spec *v1alpha1.ScriptSpec, block string, follow func(*v1alpha1.Step) bool) []*v1alpha1.Step {
	var reached []*v1alpha1.Step
	for names, i := []string{block}, 0; i < len(names); i++ {
		steps := BlockOf(spec, names[i])
		for j := range steps {
			reached = append(reached, &steps[j])
			if next := steps[j].Block; next != "" && follow(&steps[j]) && !slices.Contains(names, next) {
				names = append(names, next)
			}
		}
	}
	return reached
}

// Proves reports whether a step can show that a Run succeeded, itself or through its block.
func Proves(spec *v1alpha1.ScriptSpec, step *v1alpha1.Step) bool {
	proves := func(s *v1alpha1.Step) bool { return shapes[s.Action].proves }
	return proves(step) || step.Block != "" && slices.ContainsFunc(Reach(spec, step.Block, func(*v1alpha1.Step) bool { return true }), proves)
}

// SavedBy returns the names that a step saves. An extract with no saveAs saves each field.
func SavedBy(step *v1alpha1.Step) []string {
	if step.SaveAs != "" {
		return []string{step.SaveAs}
	}
	var names []string
	for _, f := range step.Fields {
		names = append(names, f.Name)
	}
	return names
}

// OpenedBy returns the name of the tab that a step opens, or "".
func OpenedBy(step *v1alpha1.Step) string {
	if step.Action == v1alpha1.ActionNewTab {
		return cmp.Or(step.OpensTab, step.Tab)
	}
	return step.OpensTab
}

// TaskVariable is the name under which expressions find a task's output.
func TaskVariable(task string) string { return strings.ReplaceAll(task, "-", "_") }

// Prune drops the blocks that nothing runs.
func Prune(spec *v1alpha1.ScriptSpec) {
	var roots []string
	for i := range spec.Steps {
		roots = append(roots, spec.Steps[i].Block)
	}
	for i := range spec.Interrupts {
		roots = append(roots, spec.Interrupts[i].Block)
	}
	for _, root := range slices.Clone(roots) {
		for _, step := range Reach(spec, root, func(*v1alpha1.Step) bool { return true }) {
			roots = append(roots, step.Block)
		}
	}
	spec.Blocks = slices.DeleteFunc(slices.Clone(spec.Blocks), func(b v1alpha1.Block) bool { return !slices.Contains(roots, b.Name) })
}

// FreeBlockName returns a name like the given one that no block of the Script has.
func FreeBlockName(spec *v1alpha1.ScriptSpec, like string) string {
	name := like
	for n := 2; slices.ContainsFunc(spec.Blocks, func(b v1alpha1.Block) bool { return b.Name == name }); n++ {
		name = like + strconv.Itoa(n)
	}
	return name
}

// StepKeys returns a key for each step of a list, which stays the same when a revision moves the step or gives it another target.
func StepKeys(block string, steps []v1alpha1.Step) []string {
	keys, seen := make([]string, len(steps)), map[string]int{}
	for i := range steps {
		s := &steps[i]
		about := fmt.Sprintf("%q", []string{block, string(s.Action), s.Intent, *cmp.Or(s.Value, new("")), s.SaveAs, s.Block, s.Guard})
		seen[about]++
		keys[i] = fmt.Sprintf("%.6x", sha256.Sum256(fmt.Append(nil, about, seen[about])))
	}
	return keys
}

package script

import (
	"slices"

	"rote.dev/rote/api/v1alpha1"
)

// Merge3 returns a Script with the changes that two revisions made to one base, or false if they changed the same
// step, or the same place between steps, in different ways. Where only fingerprints differ, those of ours stand.
func Merge3(base, ours, theirs *v1alpha1.ScriptSpec) (*v1alpha1.ScriptSpec, bool) {
	m := &merger{}
	merged := &v1alpha1.ScriptSpec{
		Inputs:     choose(m, base.Inputs, ours.Inputs, theirs.Inputs),
		Steps:      m.steps(base.Steps, ours.Steps, theirs.Steps),
		Interrupts: appended(m, base.Interrupts, ours.Interrupts, theirs.Interrupts),
		Output:     choose(m, base.Output, ours.Output, theirs.Output),
		Explored:   appended(m, base.Explored, ours.Explored, theirs.Explored),
		Tasks:      choose(m, base.Tasks, ours.Tasks, theirs.Tasks),
	}
	for _, name := range blockNames(ours, theirs) {
		if steps := m.steps(BlockOf(base, name), BlockOf(ours, name), BlockOf(theirs, name)); len(steps) > 0 {
			merged.Blocks = append(merged.Blocks, v1alpha1.Block{Name: name, Steps: steps})
		}
	}
	if m.conflict {
		return nil, false
	}
	return merged.DeepCopy(), true
}

type merger struct{ conflict bool }

func alike(a, b any) bool { return same(bare(a), bare(b)) }

// choose returns the version of a part that has changed.
func choose[T any](m *merger, base, ours, theirs T) T {
	switch {
	case same(base, ours), alike(base, ours) && !alike(base, theirs):
		return theirs
	case !alike(base, theirs) && !alike(ours, theirs):
		m.conflict = true
	}
	return ours
}

// appended merges a list that revisions add to at its end.
func appended[T any](m *merger, base, ours, theirs []T) (merged []T) {
	if len(ours) < len(base) || len(theirs) < len(base) {
		return choose(m, base, ours, theirs)
	}
	for i := range base {
		merged = append(merged, choose(m, base[i], ours[i], theirs[i]))
	}
	merged = append(merged, ours[len(base):]...)
	for _, item := range theirs[len(base):] {
		if !slices.ContainsFunc(merged, func(had T) bool { return alike(had, item) }) {
			merged = append(merged, item)
		}
	}
	return merged
}

// steps merges each step that both revisions have kept, and each stretch between two such steps as a whole.
func (m *merger) steps(base, ours, theirs []v1alpha1.Step) (merged []v1alpha1.Step) {
	inOurs, inTheirs := pairSteps(base, ours), pairSteps(base, theirs)
	inOurs[len(base)], inTheirs[len(base)] = len(ours), len(theirs)
	// An empty stretch must encode as one, whether or not its list is nil.
	stretch := func(steps []v1alpha1.Step) []v1alpha1.Step { return append([]v1alpha1.Step{}, steps...) }
	b, o, t := 0, 0, 0
	for i := 0; i <= len(base); i++ {
		j, kept := inOurs[i]
		k, keptToo := inTheirs[i]
		if !kept || !keptToo {
			continue
		}
		merged = append(merged, choose(m, stretch(base[b:i]), stretch(ours[o:j]), stretch(theirs[t:k]))...)
		if i < len(base) {
			merged = append(merged, choose(m, base[i], ours[j], theirs[k]))
		}
		b, o, t = i+1, j+1, k+1
	}
	return merged
}

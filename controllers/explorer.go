package controllers

import (
	"cmp"
	"slices"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
)

// One Run at a time explores for an Automation. A Run asks by waiting with the reason
// WaitingForExploration, and the Automation answers in status.explorer. What the explorer learned
// becomes active in the same write that ends its turn, so no Run sees the turn free and the Script missing.

// releaseExplorer ends the turn of a Run that is over, that waits for a retry, or that found a Script after all.
func releaseExplorer(a *v1alpha1.Automation, runs []v1alpha1.Run) {
	if a.Status.Explorer == nil {
		return
	}
	if i := slices.IndexFunc(runs, func(run v1alpha1.Run) bool { return string(run.UID) == a.Status.Explorer.UID }); i >= 0 {
		status := &runs[i].Status
		if !status.Phase.Finished() && status.Mode != v1alpha1.ModeReplay && status.Reason != v1alpha1.ReasonRetrying {
			return
		}
		if status.Phase == v1alpha1.PhaseSucceeded && status.Mode == v1alpha1.ModeExplore && status.Script != nil && status.Runner != nil {
			plan.Activate(a, status.Script, status.Runner.Source)
		}
	}
	a.Status.Explorer = nil
}

// grantExplorer gives a free turn to the oldest Run that still needs one. mode is that of a Run that does not ask to explore.
func grantExplorer(a *v1alpha1.Automation, runs []v1alpha1.Run, mode v1alpha1.Mode) {
	if a.Status.Explorer != nil {
		return
	}
	var next *v1alpha1.Run
	for i := range runs {
		run := &runs[i]
		asks := run.Status.Phase == v1alpha1.PhasePending && run.Status.Reason == v1alpha1.ReasonWaitingForExploration && run.DeletionTimestamp == nil
		if asks && (run.Spec.Explore || mode == v1alpha1.ModeExplore) && (next == nil || byAge(run, next) < 0) {
			next = run
		}
	}
	if next != nil {
		a.Status.Explorer = &v1alpha1.RunRef{Name: next.Name, UID: string(next.UID)}
	}
}

func byAge(a, b *v1alpha1.Run) int {
	return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
}

func newest(runs []v1alpha1.Run) (last *v1alpha1.Run) {
	for i := range runs {
		if last == nil || byAge(&runs[i], last) > 0 {
			last = &runs[i]
		}
	}
	return last
}

package controllers

import (
	"cmp"
	"slices"

	"rote.dev/rote/api/v1alpha1"
)

// One Run at a time explores for an Automation. A Run asks by waiting with the reason
// WaitingForExploration, and the Automation answers in status.explorer. What the explorer learned
// is active before it ends, so no Run sees the turn free and the Script missing.

// releaseTurns ends the turn of a Run that is over, that waits for a retry, or that found a Script after all.
// The repairer's ends with its lesson, so this frees only that of a Run which gave none, as when it is deleted.
func releaseTurns(a *v1alpha1.Automation, runs []v1alpha1.Run) {
	goesOn := func(holder *v1alpha1.RunRef, otherMode v1alpha1.Mode) bool {
		return holder != nil && slices.ContainsFunc(runs, func(run v1alpha1.Run) bool {
			status := &run.Status
			return string(run.UID) == holder.UID && run.DeletionTimestamp == nil &&
				!status.Phase.Finished() && status.Mode != otherMode && status.Reason != v1alpha1.ReasonRetrying
		})
	}
	if !goesOn(a.Status.Explorer, v1alpha1.ModeReplay) {
		a.Status.Explorer = nil
	}
	if !goesOn(a.Status.Repairer, v1alpha1.ModeExplore) {
		a.Status.Repairer = nil
	}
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

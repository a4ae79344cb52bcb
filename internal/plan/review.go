package plan

import (
	"fmt"
	"slices"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/script"
)

// needsReview says why a person must see a revision before it replaces the active Script, or "".
// It compares the two itself, since the runner shares its pod with a browser.
func needsReview(a *v1alpha1.Automation, run *v1alpha1.Run, active, revised *v1alpha1.ScriptSpec) string {
	switch policy := a.Spec.Policy.Learning; {
	case pinsDigest(a):
		return "spec.scriptRef pins a digest"
	case script.OnlyAddsFingerprints(active, revised):
		return ""
	case policy == v1alpha1.LearningReview, policy == v1alpha1.LearningNever:
		return "policy.learning is " + string(policy)
	case run.Status.Mode == v1alpha1.ModeExplore:
		return "" // It is a new Script, made from the prompt as the first was.
	}
	committed := run.Status.Runner != nil && run.Status.Runner.Approvals > 0
	secrets := secretNames(revised)
	for _, change := range script.Diff(active, revised) {
		if why := consequence(change, secrets, committed); why != "" {
			return clip(change.Where+" "+why, maxLine)
		}
	}
	return ""
}

func consequence(change script.Change, secrets []string, committed bool) string {
	was, is := change.Old, change.New
	if is == nil {
		return ""
	}
	guarded := was != nil && was.Risk == v1alpha1.RiskApproval
	switch {
	case is.Risk == v1alpha1.RiskApproval && !guarded:
		return "is a new approval step"
	case was == nil && committed && (is.Action == v1alpha1.ActionClick || is.Action == v1alpha1.ActionPress):
		return "is new, and may be the approval step that its Run took"
	case was != nil && (guarded && is.Risk != was.Risk || was.Once != "" && is.Once != was.Once):
		return "has lost its risk or its once key"
	}
	for _, name := range secrets {
		if script.Reads(name, is) && (was == nil || !script.Reads(name, was)) {
			return fmt.Sprintf("is a new use of the secret %s", name)
		}
	}
	return ""
}

// secretNames returns a Script's secret inputs, and the names of what a person answers.
func secretNames(spec *v1alpha1.ScriptSpec) (names []string) {
	for _, in := range spec.Inputs {
		if in.Secret {
			names = append(names, in.Name)
		}
	}
	for step := range script.Steps(spec) {
		if step.Action == v1alpha1.ActionHuman && step.SaveAs != "" && !slices.Contains(names, step.SaveAs) {
			names = append(names, step.SaveAs)
		}
	}
	return names
}

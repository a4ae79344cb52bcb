package plan

import (
	"context"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/script"
)

// The annotations of a revision.
const (
	// AnnotationParent is the name and digest of the Script that it was made from, joined by @.
	AnnotationParent = "rote.dev/parent"
	// AnnotationChanges has the reason for each change on a line.
	AnnotationChanges = "rote.dev/changes"
)

const (
	maxRevisions = 10
	maxInReview  = 5
)

// revise files what a Run learned as a revision of the active Script, and activates it if it may.
func revise(ctx context.Context, req Request, result protocol.Result) (*v1alpha1.Script, error) {
	a, run, status := req.Automation, req.Run, &req.Automation.Status
	parent, spec, changes := status.ActiveScript, result.Script, result.Changes
	active, err := intact(ctx, req.Objects, parent)
	if err != nil {
		return nil, err
	}
	if base := run.Status.Script; run.Status.Mode == v1alpha1.ModeReplay && (active == nil || base == nil || *base != *parent) {
		// Another Script has become active since the Run began.
		if spec, err = rebase(ctx, req, active, spec); spec == nil {
			return nil, err
		}
		changes = append(slices.Clip(changes), fmt.Sprintf("made for %s, and merged with %s", base.Name, parent.Name))
	}
	digest := script.Digest(spec)
	if active != nil && digest == parent.Digest {
		return nil, nil
	}
	revision := v1alpha1.Revision{
		ScriptRef: v1alpha1.ScriptRef{Name: ScriptName(a.Name, digest), Digest: digest},
		Source:    status.Source, Run: run.Name, Time: metav1.NewTime(req.Now),
	}
	if active == nil || !script.OnlyAddsFingerprints(active, spec) {
		revision.Essence = script.Essence(spec)
	}
	if active != nil {
		revision.Parent = parent.DeepCopy()
		// Whoever asks for a new exploration means it, whatever was rolled back before.
		if run.Status.Mode == v1alpha1.ModeReplay && rejected(status, &revision) {
			return nil, nil
		}
		revision.Review = needsReview(a, run, active, spec)
	}
	if revision.Review != "" && !roomForReview(status, &revision) {
		return nil, nil
	}
	status.Revisions = append(slices.DeleteFunc(status.Revisions, func(r v1alpha1.Revision) bool { return r.Name == revision.Name }), revision)
	if revision.Review == "" {
		putInUse(a, &status.Revisions[len(status.Revisions)-1])
	}
	return scriptOf(a, &revision, spec, changes), nil
}

// rebase applies the Run's changes to the active Script. If they clash it returns nil: the next Run that still needs them makes them again.
func rebase(ctx context.Context, req Request, active, spec *v1alpha1.ScriptSpec) (*v1alpha1.ScriptSpec, error) {
	base, err := intact(ctx, req.Objects, req.Run.Status.Script)
	if base == nil || active == nil {
		return nil, err
	}
	merged, ok := script.Merge3(base, active, spec)
	if !ok || checkScript(merged) != nil {
		return nil, nil
	}
	return merged, nil
}

// roomForReview refuses the same change again, which each Run makes until someone promotes it.
func roomForReview(status *v1alpha1.AutomationStatus, revision *v1alpha1.Revision) bool {
	waiting := InReview(status)
	return len(waiting) < maxInReview && !slices.ContainsFunc(waiting, func(r v1alpha1.Revision) bool {
		return r.Digest == revision.Digest || r.Essence == revision.Essence && *r.Parent == *revision.Parent
	})
}

// InReview returns the revisions that wait for a person, oldest first.
func InReview(status *v1alpha1.AutomationStatus) []v1alpha1.Revision {
	return slices.DeleteFunc(slices.Clone(status.Revisions), func(r v1alpha1.Revision) bool { return r.Review == "" || r.Parent == nil })
}

func scriptOf(a *v1alpha1.Automation, revision *v1alpha1.Revision, spec *v1alpha1.ScriptSpec, changes []string) *v1alpha1.Script {
	annotations := map[string]string{AnnotationLearnedBy: revision.Run}
	if parent := revision.Parent; parent != nil {
		annotations[AnnotationParent] = parent.Name + "@" + parent.Digest
	}
	if revision.Essence == "" {
		changes = []string{"added fingerprints"}
	}
	if len(changes) > 0 {
		annotations[AnnotationChanges] = strings.Join(changes, "\n")
	}
	return &v1alpha1.Script{
		TypeMeta: metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: "Script"},
		ObjectMeta: metav1.ObjectMeta{
			Name: revision.Name, Namespace: a.Namespace, Annotations: annotations,
			Labels: map[string]string{v1alpha1.LabelAutomation: LabelValue(a.Name)},
		},
		Spec: *spec,
	}
}

// FindRevision returns the status's entry for a Script, or nil.
func FindRevision(status *v1alpha1.AutomationStatus, ref *v1alpha1.ScriptRef) *v1alpha1.Revision {
	if i := slices.IndexFunc(status.Revisions, func(r v1alpha1.Revision) bool { return ref != nil && r.Name == ref.Name }); i >= 0 {
		return &status.Revisions[i]
	}
	return nil
}

// Prune drops the oldest revisions past the limit from the status, and returns them for the caller to delete once that is stored.
// inUse says whether a Run under way, or another Automation, needs a Script.
func Prune(a *v1alpha1.Automation, inUse func(name string) bool) (dropped []v1alpha1.ScriptRef) {
	status := &a.Status
	needed := []*v1alpha1.ScriptRef{status.ActiveScript, status.RetiredScript, a.Spec.ScriptRef}
	if active := FindRevision(status, status.ActiveScript); active != nil {
		needed = append(needed, active.Parent, active.Fallback)
	}
	for _, waiting := range InReview(status) {
		needed = append(needed, &waiting.ScriptRef, waiting.Parent)
	}
	excess := len(status.Revisions) - maxRevisions
	status.Revisions = slices.DeleteFunc(status.Revisions, func(r v1alpha1.Revision) bool {
		if len(dropped) >= excess || slices.ContainsFunc(needed, func(ref *v1alpha1.ScriptRef) bool { return ref != nil && ref.Name == r.Name }) || inUse(r.Name) {
			return false
		}
		dropped = append(dropped, r.ScriptRef)
		return true
	})
	return dropped
}

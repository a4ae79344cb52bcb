package sdk

import (
	"cmp"
	"context"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/script"
)

// FindAutomation returns the Automation with a name or, in a state folder, a namespace/name. With "" it returns the only one.
func (c *Client) FindAutomation(ctx context.Context, name string) (*v1alpha1.Automation, error) {
	all, err := c.backend.automations(ctx)
	if err != nil {
		return nil, err
	}
	var names []string
	all = slices.DeleteFunc(all, func(a *v1alpha1.Automation) bool {
		return name != "" && name != a.Name && name != a.Namespace+"/"+a.Name
	})
	for _, a := range all[:min(len(all), 10)] {
		names = append(names, a.Namespace+"/"+a.Name)
	}
	switch {
	case len(all) == 1:
		return all[0], nil
	case len(all) > 1:
		return nil, inputErrorf("there are %d Automations %s; name one, such as %s", len(all), c.backend.place(), strings.Join(names, ", "))
	case name == "":
		return nil, inputErrorf("there is no Automation %s; run one first", c.backend.place())
	}
	return nil, inputErrorf("there is no Automation %q %s; correct the name, or run it first", name, c.backend.place())
}

// FindRevision returns the revision, or the user's own Script, that has a name or the start of a digest. With "" it returns the active Script.
func FindRevision(a *v1alpha1.Automation, name string) (v1alpha1.ScriptRef, error) {
	var matches []v1alpha1.ScriptRef
	for _, r := range a.Status.Revisions {
		if r.Name == name || strings.HasPrefix(r.Digest, "sha256:"+strings.TrimPrefix(name, "sha256:")) {
			matches = append(matches, r.ScriptRef)
		}
	}
	switch {
	case name == "" && a.Status.ActiveScript == nil:
		return v1alpha1.ScriptRef{}, inputErrorf("Automation %s has no Script yet; the next Run that passes learns one", a.Name)
	case name == "":
		return *a.Status.ActiveScript, nil
	case plan.IsOwn(a, &v1alpha1.ScriptRef{Name: name}) && len(matches) == 0:
		return *a.Spec.ScriptRef, nil
	case len(matches) != 1:
		return v1alpha1.ScriptRef{}, inputErrorf("%q names %d revisions of Automation %s; rote script show lists them", name, len(matches), a.Name)
	}
	return matches[0], nil
}

// InReview returns the revisions that wait for a person, oldest first.
func InReview(a *v1alpha1.Automation) []v1alpha1.Revision { return plan.InReview(&a.Status) }

// Revision returns one of an Automation's Scripts, provided that it still has the digest which ref gives.
func (c *Client) Revision(ctx context.Context, a *v1alpha1.Automation, ref v1alpha1.ScriptRef) (*v1alpha1.Script, error) {
	s, err := c.backend.scriptsOf(a).Script(ctx, ref.Name)
	if err != nil {
		return nil, err
	} else if s == nil || ref.Digest != "" && script.Digest(&s.Spec) != ref.Digest {
		return nil, inputErrorf("Script %s has been deleted or edited", ref.Name)
	}
	s.TypeMeta, s.ManagedFields = metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: "Script"}, nil
	return s, nil
}

// Change is one difference between two Scripts.
type Change = script.Change

// Comparison is how one Script differs from another.
type Comparison struct {
	From v1alpha1.ScriptRef `json:"from"`
	To   v1alpha1.ScriptRef `json:"to"`
	// Reasons are what the Runs that led from the one to the other gave as their reasons.
	Reasons []string `json:"reasons"`
	Changes []Change `json:"changes"`
}

// Compare returns the differences between two of an Automation's Scripts. Without to, it takes the newest revision in
// review, or else the active Script. Without from, it takes the Script which that would replace, or has replaced.
func (c *Client) Compare(ctx context.Context, a *v1alpha1.Automation, from, to string) (*Comparison, error) {
	if waiting := InReview(a); to == "" && len(waiting) > 0 {
		to = waiting[len(waiting)-1].Name
	}
	newer, err := FindRevision(a, to)
	if err != nil {
		return nil, err
	}
	var older v1alpha1.ScriptRef
	switch revision := plan.FindRevision(&a.Status, &newer); {
	case from != "" || revision != nil && revision.Review != "":
		if older, err = FindRevision(a, from); err != nil {
			return nil, err
		}
	case revision == nil || revision.Parent == nil:
		return nil, inputErrorf("Script %s was made from no other, so there is nothing to compare it with", newer.Name)
	default:
		older = *cmp.Or(revision.Fallback, revision.Parent)
	}
	was, err := c.Revision(ctx, a, older)
	if err != nil {
		return nil, err
	}
	is, err := c.Revision(ctx, a, newer)
	if err != nil {
		return nil, err
	}
	return &Comparison{
		From: *plan.RefTo(was), To: *plan.RefTo(is), Reasons: c.reasons(ctx, a, older, newer),
		Changes: append([]Change{}, script.Diff(&was.Spec, &is.Spec)...),
	}, nil
}

// reasons follows a revision's parents back to an older Script, as far as they are kept.
func (c *Client) reasons(ctx context.Context, a *v1alpha1.Automation, older, newer v1alpha1.ScriptRef) []string {
	reasons := []string{}
	revision := plan.FindRevision(&a.Status, &newer)
	// A Script that was learned twice can be its own ancestor.
	for range a.Status.Revisions {
		if revision == nil || revision.Name == older.Name {
			break
		}
		if s, err := c.Revision(ctx, a, revision.ScriptRef); err == nil && s.Annotations[plan.AnnotationChanges] != "" {
			reasons = append(strings.Split(s.Annotations[plan.AnnotationChanges], "\n"), reasons...)
		}
		revision = plan.FindRevision(&a.Status, revision.Parent)
	}
	return reasons
}

// Export returns a Script as its user would have written it: under a name of theirs, with nothing of Rote's around the spec.
func Export(s *v1alpha1.Script, name string) (*v1alpha1.Script, error) {
	if len(validation.IsDNS1123Subdomain(name)) > 0 {
		return nil, inputErrorf("%q cannot name a Script; use lower-case letters, digits, '-' and '.'", name)
	}
	return &v1alpha1.Script{TypeMeta: s.TypeMeta, ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: *s.Spec.DeepCopy()}, nil
}

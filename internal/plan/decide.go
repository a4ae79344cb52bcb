package plan

import (
	"context"
	"encoding/json"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/script"
)

// Decision is whether a Run explores or replays.
type Decision struct {
	Mode v1alpha1.Mode
	// Script is what to replay, with its digest. It is nil when exploring.
	Script *v1alpha1.ScriptRef
	// Learned says that Script is Rote's own work, and not the user's.
	Learned bool
	// Source is the digest of all that a Script is learned from: url, prompt or tasks, outputSchema, the inputs' names, and the user's Script.
	Source string
}

// Decide says whether a Run explores, or which Script it replays. req.Run may be nil.
func Decide(ctx context.Context, req Request) (Decision, error) {
	r, err := newResolver(ctx, req)
	if err != nil {
		return Decision{}, err
	}
	a := req.Automation
	decision := Decision{Mode: v1alpha1.ModeExplore, Source: r.source()}
	if req.Run != nil && req.Run.Spec.Explore {
		if !explorable(&a.Spec) {
			return Decision{}, protocol.Fail(v1alpha1.ReasonInvalidSpec, "Automation %q has nothing to explore from; give it a url and a prompt, or leave explore out of the Run", a.Name)
		}
		return decision, nil
	}
	if active := a.Status.ActiveScript; active != nil && a.Status.LearnedFrom == decision.Source && !pinsDigest(a) {
		learned, err := req.Objects.Script(ctx, active.Name)
		if err != nil {
			return Decision{}, err
		}
		// Deleting a learned Script is the way to have it forgotten.
		if learned != nil {
			if script.Digest(&learned.Spec) != active.Digest {
				return Decision{}, protocol.Fail(v1alpha1.ReasonScriptChanged,
					"the learned Script %q has been edited; name it in spec.scriptRef to keep the edit, or delete it to explore again", active.Name)
			}
			decision.Mode, decision.Script, decision.Learned = v1alpha1.ModeReplay, active.DeepCopy(), true
			return decision, nil
		}
	}
	if r.own != nil {
		decision.Mode, decision.Script = v1alpha1.ModeReplay, RefTo(r.own)
	}
	return decision, nil
}

// Activate records in the Automation's status the Script that a Run learned from source, which is
// that Run's Decision.Source. Decide ignores it once the source has changed. Under a pinned digest
// nothing is recorded, and the Script waits for someone to name it in scriptRef.
func Activate(a *v1alpha1.Automation, learned *v1alpha1.ScriptRef, source string) {
	if !pinsDigest(a) {
		a.Status.ActiveScript, a.Status.LearnedFrom = learned.DeepCopy(), source
	}
}

// Settle makes the Automation's status show a Decision that was made with no Run: the user's
// Script, what was learned, or none.
func Settle(a *v1alpha1.Automation, decision Decision) {
	status := &a.Status
	if status.Source != decision.Source {
		status.Source, status.Statistics, status.Recent, status.Rejected = decision.Source, v1alpha1.Statistics{}, "", nil
		for i := range status.Revisions {
			status.Revisions[i].Review = ""
		}
	}
	if !decision.Learned && status.LearnedFrom != "" {
		status.RetiredScript, status.LearnedFrom, status.Recent = status.ActiveScript, "", ""
	}
	status.ActiveScript = decision.Script
	if b := status.Backoff; b != nil && b.Spec != specDigest(a, decision.Source) {
		status.Backoff = nil
	}
}

// Source returns what Decide would as Decision.Source.
func Source(ctx context.Context, req Request) (string, error) {
	r, err := newResolver(ctx, req)
	if err != nil {
		return "", err
	}
	return r.source(), nil
}

// RefTo returns a Script's name and digest.
func RefTo(s *v1alpha1.Script) *v1alpha1.ScriptRef {
	return &v1alpha1.ScriptRef{Name: s.Name, Digest: script.Digest(&s.Spec)}
}

func pinsDigest(a *v1alpha1.Automation) bool {
	return a.Spec.ScriptRef != nil && a.Spec.ScriptRef.Digest != ""
}

func wasLearned(s *v1alpha1.Script) bool { return s.Annotations[AnnotationLearnedBy] != "" }

func (r *resolver) source() string {
	spec, own := &r.Automation.Spec, ""
	if r.own != nil {
		own = script.Digest(&r.own.Spec)
	}
	parts := []any{spec.URL, spec.Prompt, byName(scriptInputs(r.inputs)), own}
	if len(spec.Tasks) > 0 || spec.OutputSchema != nil {
		parts = append(parts, canonical(spec.Tasks), canonical(spec.OutputSchema))
	}
	return digestOf(parts...)
}

func digestOf(parts ...any) string {
	encoded, _ := json.Marshal(parts) // API types always encode.
	return "sha256:" + hash(string(encoded))
}

// canonical frees a part of the order in which its schemas' keys were written.
func canonical(part any) (tree any) {
	encoded, _ := json.Marshal(part) // Its schemas have been checked.
	_ = json.Unmarshal(encoded, &tree)
	return tree
}

// ownScript returns the valid Script that scriptRef names, or nil without a scriptRef.
func ownScript(ctx context.Context, a *v1alpha1.Automation, objects Objects) (*v1alpha1.Script, error) {
	if a.Spec.ScriptRef == nil {
		return nil, nil
	}
	return loadScript(ctx, objects, a.Spec.ScriptRef, "restore the Script, or put the new digest in spec.scriptRef")
}

func loadScript(ctx context.Context, objects Objects, ref *v1alpha1.ScriptRef, cure string) (*v1alpha1.Script, error) {
	s, err := objects.Script(ctx, ref.Name)
	if err != nil {
		return nil, err
	}
	if s == nil {
		return nil, protocol.Fail(v1alpha1.ReasonScriptNotFound, "there is no Script %q; create it beside the Automation, or correct spec.scriptRef", ref.Name)
	}
	if digest := script.Digest(&s.Spec); ref.Digest != "" && digest != ref.Digest {
		return nil, protocol.Fail(v1alpha1.ReasonScriptChanged, "Script %q has the digest %s, not the pinned %s; %s", s.Name, digest, ref.Digest, cure)
	}
	return s, refuse("Script", s.Name, script.Validate(&s.Spec))
}

// pinned returns the very Script that a Run decided on.
func (r *resolver) pinned(ctx context.Context, ref *v1alpha1.ScriptRef) (*v1alpha1.ScriptSpec, error) {
	if r.own != nil && *RefTo(r.own) == *ref {
		return &r.own.Spec, nil
	}
	s, err := loadScript(ctx, r.Objects, ref, "it was edited after this Run chose it, so create another Run")
	if err != nil {
		return nil, err
	}
	return &s.Spec, r.fits(s)
}

// fits checks that the Automation and a Script agree about the inputs and the outcomes.
func (r *resolver) fits(s *v1alpha1.Script) error {
	for _, wanted := range s.Spec.Inputs {
		switch in := find(r.inputs, wanted.Name); {
		case wanted.Name == script.ItemName && r.Automation.Spec.ForEach != nil:
		case in == nil:
			return protocol.Fail(v1alpha1.ReasonMissingInput, "Script %q needs the input %q; add it to the Automation's spec.inputs", s.Name, wanted.Name)
		case wanted.Secret && FileOf(&in.Input) != nil:
			return protocol.Fail(v1alpha1.ReasonInvalidInput, "input %q is a file, so declare it without secret: true in Script %q; a Secret's file keeps to its origins anyway", in.Name, s.Name)
		case wanted.Secret && !in.Secret:
			return protocol.Fail(v1alpha1.ReasonInvalidInput, "Script %q declares %q secret, but the Automation gives it in the open; use valueFrom.secretKeyRef", s.Name, in.Name)
		case !wanted.Secret && in.Secret:
			return protocol.Fail(v1alpha1.ReasonInvalidInput, "input %q is secret in the Automation; declare it with secret: true in Script %q too", in.Name, s.Name)
		}
	}
	if err := refuse("Script", s.Name, ValidateOutcomes(r.Automation, &s.Spec)); err != nil {
		return err
	}
	if !wasLearned(s) && strayItem(&r.Automation.Spec, r.inputs, &s.Spec) {
		return protocol.Fail(v1alpha1.ReasonInvalidScript, "Script %q: %s", s.Name, strayItemCure)
	}
	var p problems
	p.templates(&r.Automation.Spec, r.inputs)
	return refuse("Automation", r.Automation.Name, field.ErrorList(p))
}

package sdk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/uuid"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/blob"
	"rote.dev/rote/internal/manifest"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/script"
)

// Progress is the step under way, with no secret in it. Step is 0 for a message that is about no step.
type Progress = protocol.Progress

// Request says what to run.
type Request struct {
	Manifests *Manifests
	// Name picks a Run or an Automation, as name or namespace/name. Without it, the manifests
	// must hold one Run, or else one Automation. On a cluster, with no Manifests, it names an Automation there.
	Name string
	// Inputs replace values of the manifests. Each is a string, JSON where the Automation's input is, or the path of a file input.
	// A secret one is bound to the Automation's allowed sites, and is never stored.
	Inputs map[string]string
	// Item runs that one item of the Automation's forEach, and not all.
	Item string
	// Explore works the flow out again, though a Script exists.
	Explore bool
	// DryRun stops before the first approval step.
	DryRun bool
	// RetryOf, if set, is a finished Run to try again with the same inputs, in place of what Name picks. Force takes its
	// approval steps again, though they may have taken effect.
	RetryOf *v1alpha1.Run
	Force   bool
	// Ask, if set, is given each question that the Run waits on. It must return when ctx ends, as it does when
	// the question is answered from elsewhere. It is not called for a step that the policy denies.
	Ask func(ctx context.Context, question Question) (Answer, error)
	// Wait keeps a question open for Client.Respond when there is no Ask, or Ask returns ErrNoOneToAsk.
	// Without it the Run then fails. On a cluster a Run always waits.
	Wait bool
	// Hint words a command of rote's for a note, with the flags that reach the Run. Without it, a note has none.
	Hint func(namespace string, words ...string) string
	// Started, if set, is called once with the Run as it starts.
	Started func(*v1alpha1.Run)
	// Retrying, if set, is called when an attempt has failed and another is due at status.retryTime.
	Retrying func(*v1alpha1.Run)
	// Progress, if set, is called as each step begins. The step waits for it, so it must not block.
	// A fan-out passes on only its children's notes, and from several goroutines.
	Progress func(Progress)
	// Counts, if set, is called as a fan-out's counts change, and ItemEnded, on this machine, as each item ends.
	Counts    func(v1alpha1.ItemCounts)
	ItemEnded func(Item)
}

// subject is the Automation that a Request picked, with its Run if the manifests have one.
type subject struct {
	objects
	automation *v1alpha1.Automation
	run        *v1alpha1.Run
}

func (c *Client) subjectOf(m *Manifests, object manifest.Object) (subject, error) {
	s := subject{objects: objects{manifests: m, namespace: object.GetNamespace()}}
	s.stored = func(_ context.Context, name string) (*v1alpha1.Script, error) {
		return c.state.script(object.GetNamespace(), name)
	}
	name := object.GetName()
	if run, ok := object.(*v1alpha1.Run); ok {
		if err := located(m, run, plan.ValidateRun(run)); err != nil {
			return s, err
		}
		s.run, name = run, run.Spec.AutomationRef.Name
	}
	if s.automation = find(m.Automations, s.namespace, name); s.automation == nil {
		return s, asInputError(fmt.Errorf("%s: there is no Automation %q in the namespace %s; add the file that holds it",
			m.Locate(object, "spec.automationRef.name"), name, s.namespace))
	}
	faults := located(m, s.automation, plan.ValidateAutomation(s.automation))
	if ref := s.automation.Spec.ScriptRef; ref != nil {
		if own := find(m.Scripts, s.namespace, ref.Name); own != nil {
			faults = errors.Join(faults, located(m, own, append(script.Validate(&own.Spec), plan.ValidateOutcomes(s.automation, &own.Spec)...)))
		}
	}
	return s, faults
}

// pick finds what a Request means to run, and checks it.
func (c *Client) pick(req Request) (subject, error) {
	m := cmp.Or(req.Manifests, &Manifests{})
	if req.RetryOf == nil {
		object, err := choose(m, req.Name)
		if err != nil {
			return subject{}, err
		}
		return c.subjectOf(m, object)
	}
	run, err := again(req)
	if err != nil {
		return subject{}, err
	}
	automation := find(m.Automations, run.Namespace, run.Spec.AutomationRef.Name)
	if automation == nil {
		return subject{}, inputErrorf("Run %s is of the Automation %s/%s; give its manifests with -f, since the state folder keeps neither them nor their secrets",
			req.RetryOf.Name, run.Namespace, run.Spec.AutomationRef.Name)
	}
	s, err := c.subjectOf(m, automation)
	s.run = run
	return s, err
}

// choose returns the Run or Automation of the manifests that a name, which may be empty, stands for.
func choose(m *Manifests, name string) (manifest.Object, error) {
	var all, matches []manifest.Object
	for _, run := range m.Runs {
		all = append(all, run)
	}
	for _, automation := range m.Automations {
		all = append(all, automation)
	}
	for _, object := range all {
		named := name == "" || name == nameOf(object) || name == object.GetNamespace()+"/"+nameOf(object)
		// A Run says more than an Automation does, so it comes first.
		if named && (len(matches) == 0 || isRun(object) == isRun(matches[0])) {
			matches = append(matches, object)
		}
	}
	switch {
	case len(matches) == 1:
		return matches[0], nil
	case len(all) == 0:
		return nil, asInputError(errors.New("the files hold no Automation; add one with a url and a prompt, or with a scriptRef that names your Script"))
	case len(matches) == 0:
		return nil, asInputError(fmt.Errorf("the files hold no Automation or Run %q; choose one of: %s", name, listNames(all)))
	}
	return nil, asInputError(fmt.Errorf("the files hold several things to run; choose one with --name: %s", listNames(matches)))
}

func isRun(object manifest.Object) bool {
	_, ok := object.(*v1alpha1.Run)
	return ok
}

func nameOf(object manifest.Object) string { return cmp.Or(object.GetName(), object.GetGenerateName()) }

func listNames(objects []manifest.Object) string {
	spread := slices.ContainsFunc(objects, func(o manifest.Object) bool { return o.GetNamespace() != objects[0].GetNamespace() })
	names := make([]string, len(objects))
	for i, object := range objects {
		if names[i] = nameOf(object); spread {
			names[i] = object.GetNamespace() + "/" + names[i]
		}
	}
	return strings.Join(names, ", ")
}

func (s subject) inputs(ctx context.Context) ([]v1alpha1.AutomationInput, error) {
	ref := s.automation.Spec.ScriptRef
	if ref == nil {
		return plan.Inputs(s.automation, nil), nil
	}
	own, err := s.Script(ctx, ref.Name)
	return plan.Inputs(s.automation, own), err
}

// Inputs returns the inputs that a Request may give.
func (c *Client) Inputs(ctx context.Context, req Request) ([]v1alpha1.AutomationInput, error) {
	s, err := c.backend.subject(ctx, req)
	if err != nil {
		return nil, err
	}
	return s.inputs(ctx)
}

// request makes a new Run of the subject. It works on copies, since Runs may share their manifests.
func (s subject) request(ctx context.Context, req Request) (plan.Request, error) {
	given := req.Inputs
	declared, err := s.inputs(ctx)
	if err != nil {
		return plan.Request{}, err
	}
	inputs, secrets, err := plan.SplitInputs(declared, given)
	if err != nil {
		return plan.Request{}, s.refused(err)
	}
	run := cmp.Or(s.run, &v1alpha1.Run{}).DeepCopy()
	run.TypeMeta = metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: "Run"}
	if run.Name == "" {
		const longestPrefix = 58
		run.Name = fmt.Sprintf("%.*s%s", longestPrefix, cmp.Or(run.GenerateName, s.automation.Name+"-"), rand.String(5))
	}
	run.Namespace, run.UID, run.Generation, run.CreationTimestamp = s.namespace, uuid.NewUUID(), 1, metav1.Now()
	run.Spec.AutomationRef.Name, run.Status = s.automation.Name, v1alpha1.RunStatus{}
	run.Spec.Explore, run.Spec.DryRun = run.Spec.Explore || req.Explore, run.Spec.DryRun || req.DryRun
	// These were for another Run's questions, and may be secret.
	run.Spec.Responses = nil
	if req.Item != "" && req.RetryOf == nil {
		run.Spec.Item = &v1alpha1.RunItem{Name: req.Item}
	}
	automation := s.automation.DeepCopy()
	anchorList(automation.Spec.ForEach, s.manifests.Dir(s.automation))
	for i := range automation.Spec.Inputs {
		anchor(&automation.Spec.Inputs[i].Input, s.manifests.Dir(s.automation))
	}
	if p := automation.Spec.Profile; p != nil && p.Seed != nil && p.Seed.Path != "" && !filepath.IsAbs(p.Seed.Path) {
		p.Seed.Path = filepath.Join(s.manifests.Dir(s.automation), p.Seed.Path)
	}
	for i := range run.Spec.Inputs {
		anchor(&run.Spec.Inputs[i], s.manifests.Dir(s.run))
	}
	for i := range inputs {
		anchor(&inputs[i], ".")
	}
	if req.RetryOf != nil {
		if err := sameInputs(run, inputs); err != nil {
			return plan.Request{}, err
		}
	}
	run.Spec.Inputs = append(slices.DeleteFunc(run.Spec.Inputs, func(in v1alpha1.Input) bool {
		_, replaced := given[in.Name]
		return replaced
	}), inputs...)
	return plan.Request{Automation: automation, Run: run, Objects: s.objects, Secrets: secrets, LocalSize: blob.FileSize, ReadLocal: readLocal}, nil
}

func (s subject) refused(err error) error { return refused(s.manifests, s.automation, err) }

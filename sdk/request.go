package sdk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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
	// must hold one Run, or else one Automation.
	Name string
	// Inputs replace values of the manifests. Each is a string, JSON where the Automation's input is, or the path of a file input.
	// A secret one is bound to the Automation's allowed sites, and is never stored.
	Inputs map[string]string
	// Explore works the flow out again, though a Script exists.
	Explore bool
	// Started, if set, is called once with the Run as it starts.
	Started func(*v1alpha1.Run)
	// Progress, if set, is called as each step begins. The step waits for it, so it must not block.
	Progress func(Progress)
}

// subject is the Automation that a Request picked, with its Run if the manifests have one.
type subject struct {
	objects
	automation *v1alpha1.Automation
	run        *v1alpha1.Run
}

func (c *Client) subjectOf(m *Manifests, object manifest.Object) (subject, error) {
	s := subject{objects: objects{m, c.state, object.GetNamespace()}}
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
	var all, matches []manifest.Object
	for _, run := range m.Runs {
		all = append(all, run)
	}
	for _, automation := range m.Automations {
		all = append(all, automation)
	}
	for _, object := range all {
		named := req.Name == "" || req.Name == nameOf(object) || req.Name == object.GetNamespace()+"/"+nameOf(object)
		// A Run says more than an Automation does, so it comes first.
		if named && (len(matches) == 0 || isRun(object) == isRun(matches[0])) {
			matches = append(matches, object)
		}
	}
	switch {
	case len(matches) == 1:
		return c.subjectOf(m, matches[0])
	case len(all) == 0:
		return subject{}, asInputError(errors.New("the files hold no Automation; add one with a url and a prompt, or with a scriptRef that names your Script"))
	case len(matches) == 0:
		return subject{}, asInputError(fmt.Errorf("the files hold no Automation or Run %q; choose one of: %s", req.Name, listNames(all)))
	}
	return subject{}, asInputError(fmt.Errorf("the files hold several things to run; choose one with --name: %s", listNames(matches)))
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
	s, err := c.pick(req)
	if err != nil {
		return nil, err
	}
	return s.inputs(ctx)
}

// request makes a new Run of the subject. It works on copies, since Runs may share their manifests.
func (s subject) request(ctx context.Context, given map[string]string) (plan.Request, error) {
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
	run.Spec.AutomationRef.Name = s.automation.Name
	automation := s.automation.DeepCopy()
	for i := range automation.Spec.Inputs {
		anchor(&automation.Spec.Inputs[i].Input, s.manifests.Dir(s.automation))
	}
	for i := range run.Spec.Inputs {
		anchor(&run.Spec.Inputs[i], s.manifests.Dir(s.run))
	}
	for i := range inputs {
		anchor(&inputs[i], ".")
	}
	run.Spec.Inputs = append(slices.DeleteFunc(run.Spec.Inputs, func(in v1alpha1.Input) bool {
		_, replaced := given[in.Name]
		return replaced
	}), inputs...)
	return plan.Request{Automation: automation, Run: run, Objects: s.objects, Secrets: secrets, Store: s.state, LocalSize: blob.FileSize}, nil
}

func (s subject) refused(err error) error { return refused(s.manifests, s.automation, err) }

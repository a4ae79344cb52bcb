// Package plan makes the decisions that a cluster and a laptop share, with no client of its own.
//
// A Run goes through Decide (explore or replay), Resolve (its Work), Learn (the Automation's Script and
// statistics from then on) and Conclude (its status). Bad input is always
// a *protocol.Failure, whose message names the cause and the cure; any other error came from Objects.
package plan

import (
	"cmp"
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/totp"
	"rote.dev/rote/internal/trace"
)

// The defaults of an Automation. They are never written to its spec, where GitOps would see drift.
const (
	DefaultTimeout     = 15 * time.Minute
	DefaultWaitTimeout = time.Hour
	DefaultModelCalls  = 50
	DefaultTokens      = 500_000
)

// Objects looks objects up in the Automation's namespace. An absent object is nil, with no error.
type Objects interface {
	Script(ctx context.Context, name string) (*v1alpha1.Script, error)
	Secret(ctx context.Context, name string) (*corev1.Secret, error)
	ConfigMap(ctx context.Context, name string) (*corev1.ConfigMap, error)
}

// Request is a Run with everything that it may draw on.
type Request struct {
	Automation *v1alpha1.Automation
	Run        *v1alpha1.Run
	Objects    Objects
	// Secrets are secret inputs given outside any object, by name, as SplitInputs returns them.
	// They are bound to the Automation's allowed sites and origins.
	Secrets map[string]string
	// Model is used when the Automation names none, ahead of the Secret rote-model.
	Model *protocol.Model
	// Store, if set, is asked whether the file inputs that it should hold are there.
	Store Store
	// LocalSize returns the size of a file on this machine. Without it, as on a cluster, a path is refused.
	LocalSize func(path string) (int64, error)
	// ReadLocal returns up to limit bytes of a file on this machine. Without it, a path is refused.
	ReadLocal func(path string, limit int64) ([]byte, error)
	// Lists, if set, spares each child of a fan-out the reading of its list.
	Lists *Lists
	// Now is the time by which a backoff is judged.
	Now time.Time
}

// Resolve returns the Work of a Run, as Decide decided it.
func Resolve(ctx context.Context, req Request, decision Decision) (protocol.Work, error) {
	r, err := newResolver(ctx, req)
	if err != nil {
		return protocol.Work{}, err
	}
	spec := &req.Automation.Spec
	work := protocol.Work{
		Version: protocol.Version,
		Run: protocol.RunID{
			Namespace: req.Run.Namespace, Automation: req.Automation.Name,
			Name: req.Run.Name, UID: string(req.Run.UID), Attempt: 1, Series: Series(req.Run),
		},
		Mode: decision.Mode, URL: spec.URL, Prompt: spec.Prompt, Tasks: spec.Tasks,
		Approval: v1alpha1.ApprovalAsk,
		Budget:   protocol.Budget{ModelCalls: DefaultModelCalls, Tokens: DefaultTokens},
		Timeout:  DefaultTimeout, WaitTimeout: DefaultWaitTimeout,
		DryRun: req.Run.Spec.DryRun, Force: Forced(req.Run), Call: trace.CallOf(req.Run),
		TryPassword: req.Run.Spec.RetryOf != nil && req.Run.Spec.RetryOf.TryPassword,
	}
	applySettings(&work, spec)
	if attempt := req.Run.Status.Attempt; attempt != nil {
		work.Run.Attempt, work.Launched = attempt.Number, attempt.CreationTime.UTC()
		spent := attempt.EarlierUsage
		work.Budget.ModelCalls = max(work.Budget.ModelCalls-spent.ModelCalls, 0)
		work.Budget.Tokens = max(work.Budget.Tokens-spent.InputTokens-spent.OutputTokens, 0)
	}
	if work.Allowed, err = r.allowed(ctx); err != nil {
		return protocol.Work{}, err
	}
	if err := r.fillInputs(ctx, &work); err != nil {
		return protocol.Work{}, err
	}
	if err := r.fillItem(ctx, &work); err != nil {
		return protocol.Work{}, err
	}
	if err := r.fillAccount(ctx, &work); err != nil {
		return protocol.Work{}, err
	}
	if work.Browser, err = r.browser(ctx); err != nil {
		return protocol.Work{}, err
	}
	if _, err := r.receiver(ctx); err != nil {
		return protocol.Work{}, err
	}
	if decision.Mode == v1alpha1.ModeReplay {
		work.Script, err = r.pinned(ctx, decision.Script)
	} else {
		work.Script, err = r.earlierScript(ctx)
	}
	if err != nil {
		return protocol.Work{}, err
	}
	if decision.Mode == v1alpha1.ModeReplay && recoversByModel(&work) && backingOff(req.Automation, req.Run, r.source(), req.Now) != "" {
		work.Recovery = v1alpha1.RecoverySelector
	}
	if work.Model, err = r.modelFor(ctx, &work); err != nil {
		return protocol.Work{}, err
	}
	return work, nil
}

func recoversByModel(work *protocol.Work) bool {
	return work.Recovery == v1alpha1.RecoveryModel || work.Recovery == v1alpha1.RecoveryAgent
}

// modelFor returns the model that the Work needs or may use. A replay that can do without one is never held up by it.
func (r *resolver) modelFor(ctx context.Context, work *protocol.Work) (*protocol.Model, error) {
	needed := work.Mode == v1alpha1.ModeExplore || asks(work.Script)
	if !needed && !recoversByModel(work) {
		return nil, nil
	}
	m, err := r.model(ctx)
	if _, unusable := errors.AsType[*protocol.Failure](err); unusable && !needed {
		return nil, nil
	}
	return m, err
}

func applySettings(work *protocol.Work, spec *v1alpha1.AutomationSpec) {
	work.Outcomes, work.Recovery = spec.Outcomes, cmp.Or(spec.Policy.Recovery, v1alpha1.RecoveryAgent)
	if spec.OutputSchema != nil {
		work.OutputSchema = spec.OutputSchema.Raw
	}
	if spec.Policy.Approval != "" {
		work.Approval = spec.Policy.Approval
	}
	if spec.Budget.ModelCalls != nil {
		work.Budget.ModelCalls = *spec.Budget.ModelCalls
	}
	if spec.Budget.Tokens != nil {
		work.Budget.Tokens = *spec.Budget.Tokens
	}
	if spec.WaitTimeout != nil {
		work.WaitTimeout = spec.WaitTimeout.Duration
	}
	if spec.Timeout != nil {
		work.Timeout = spec.Timeout.Duration
	}
}

// Check reports the first thing that would stop every Run of an Automation, other than the lack
// of a model, which CheckModel reports. It ignores req.Run, and the inputs that Runs must give.
func Check(ctx context.Context, req Request) error {
	req.Run = nil
	r, err := newResolver(ctx, req)
	if err != nil {
		return err
	}
	if _, err := r.allowed(ctx); err != nil {
		return err
	}
	if err := r.checkItems(ctx); err != nil {
		return err
	}
	for _, in := range r.inputs {
		if _, given := req.Secrets[in.Name]; given || !hasValue(&in.Input) || fromItem(&in.Input) {
			continue
		}
		if _, err := r.read(ctx, &in, &in.Input, false); err != nil {
			return err
		}
	}
	if _, err := r.receiver(ctx); err != nil {
		return err
	}
	if _, err := r.profileSeed(ctx); err != nil {
		return err
	}
	_, err = r.browser(ctx)
	return err
}

// CheckModel reports why the Automation has no model to explore with.
func CheckModel(ctx context.Context, req Request) error {
	_, err := ResolveModel(ctx, req)
	return err
}

// ResolveModel returns the model that the Automation's Runs would use.
func ResolveModel(ctx context.Context, req Request) (*protocol.Model, error) {
	return (&resolver{Request: req}).model(ctx)
}

// resolver holds what one resolution has read, so that each object is read once and seen in one version.
type resolver struct {
	Request
	own        *v1alpha1.Script
	inputs     []v1alpha1.AutomationInput
	secrets    map[string]*corev1.Secret
	configMaps map[string]*corev1.ConfigMap
	bound      *boundItem
	seeds      map[string]totp.Seed
}

func newResolver(ctx context.Context, req Request) (*resolver, error) {
	if err := refuse("Automation", req.Automation.Name, ValidateAutomation(req.Automation)); err != nil {
		return nil, err
	}
	if req.Run != nil {
		if err := refuse("Run", req.Run.Name, ValidateRun(req.Run)); err != nil {
			return nil, err
		}
	}
	own, err := ownScript(ctx, req.Automation, req.Objects)
	if err != nil {
		return nil, err
	}
	r := &resolver{Request: req, own: own, inputs: Inputs(req.Automation, own)}
	if own != nil {
		return r, r.fits(own)
	}
	return r, nil
}

// once returns the named object, looking it up only the first time.
func once[T any](ctx context.Context, seen *map[string]*T, name string, get func(context.Context, string) (*T, error)) (*T, error) {
	if object, ok := (*seen)[name]; ok {
		return object, nil
	}
	object, err := get(ctx, name)
	if err != nil {
		return nil, err
	}
	if *seen == nil {
		*seen = map[string]*T{}
	}
	(*seen)[name] = object
	return object, nil
}

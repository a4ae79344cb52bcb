// Package act is the one path of every action: propose, authorise, execute, record.
package act

import (
	"context"
	"errors"
	"fmt"
	"time"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/script"
	"rote.dev/rote/internal/secret"
	"rote.dev/rote/internal/trace"
)

// Config is what an Actor works with.
type Config struct {
	Work     *protocol.Work
	Host     protocol.Host
	Browser  *browser.Browser
	Scope    *script.Scope
	Trace    *trace.Writer
	Redactor *secret.Redactor
	// Usage says what the Run has spent on the model so far.
	Usage func() v1alpha1.Usage
}

// Actor takes the steps of one attempt, whether a Script or the agent proposes them.
type Actor struct {
	config Config
	begun  int
	saved  map[string]any
	files  []File
	names  map[string]bool
}

// New returns an Actor.
func New(config Config) *Actor {
	return &Actor{config: config, saved: map[string]any{}, names: map[string]bool{}}
}

// Scope holds the inputs and the saved values.
func (a *Actor) Scope() *script.Scope { return a.config.Scope }

// Browser is for looking at the page. Whatever changes the page goes through Do.
func (a *Actor) Browser() *browser.Browser { return a.config.Browser }

// Trace is the Run's trace.
func (a *Actor) Trace() *trace.Writer { return a.config.Trace }

// Redactor knows the Run's secrets.
func (a *Actor) Redactor() *secret.Redactor { return a.config.Redactor }

// Save keeps a value for later steps and for the output.
func (a *Actor) Save(name string, value any) {
	a.saved[name] = value
	a.config.Scope.Set(name, value)
}

// Saved returns the saved values.
func (a *Actor) Saved() map[string]any { return a.saved }

// Option changes how Do takes one step.
type Option func(*action)

// At says where in its Script the step stands, such as "step 5", and how many steps the Script has.
func At(position string, of int) Option {
	return func(a *action) { a.position, a.of = position, of }
}

// action is one step on its way through Do.
type action struct {
	*Actor
	step     *v1alpha1.Step
	position string
	of       int
	stuck    browser.Stuck

	tab     *browser.Tab
	tabName string
	intent  string
	query   browser.Query
	values  []script.Text
	element *browser.Element
	// dispatched says that the page may have got the action, so that it must not be sent again.
	dispatched bool
}

// Do takes one step. Its error is a redacted *protocol.Failure that names the step, or else the context's cause.
func (a *Actor) Do(ctx context.Context, step *v1alpha1.Step, options ...Option) error {
	a.begun++
	act := &action{Actor: a, step: step, position: fmt.Sprintf("step %d", a.begun), tabName: browser.MainTab}
	for _, option := range options {
		option(act)
	}
	stepCtx, cancel := browser.WithTimeout(ctx, TimeoutOf(step))
	defer cancel()
	began := time.Now()
	err := act.run(stepCtx)
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	err = act.named(err)
	act.recordResult(err, time.Since(began))
	return err
}

// TimeoutOf returns a step's timeout.
func TimeoutOf(step *v1alpha1.Step) time.Duration {
	if step.Timeout != nil {
		return step.Timeout.Duration
	}
	return script.DefaultStepTimeout
}

func (a *action) run(ctx context.Context) error {
	err := a.expand()
	a.recordStep()
	if err != nil {
		return err
	}
	if a.tab, err = a.config.Browser.Tab(a.tabName); err != nil {
		return err
	}
	verb, known := verbs[a.step.Action]
	if !known {
		return protocol.Fail(v1alpha1.ReasonInvalidScript, "%q is not an action", a.step.Action)
	}
	deadline := time.Now().Add(TimeoutOf(a.step))
	for {
		err := a.attempt(ctx, verb)
		if !errors.Is(err, browser.ErrNotDelivered) {
			return err
		}
		a.dispatched = false
		if time.Now().After(deadline) {
			return protocol.Fail(v1alpha1.ReasonTargetNotFound, "%s could not be reached: each time, the page changed or took the focus away before the input arrived", a.query)
		}
	}
}

func (a *action) attempt(ctx context.Context, verb verb) (err error) {
	if a.query.Need = verb.need; verb.need != "" && (a.query.Target != nil || verb.need == browser.NeedKeys) {
		if a.element, err = a.tab.Wait(ctx, a.query, a.stuck); err != nil {
			return err
		}
	}
	a.recordProposal()
	if err := a.authorise(); err != nil {
		return err
	}
	a.dispatched = verb.need != ""
	return verb.execute(a, ctx)
}

// named puts the step in front of a failure's message, and redacts it.
func (a *action) named(err error) error {
	failure, ok := errors.AsType[*protocol.Failure](err)
	if !ok {
		return err
	}
	return &protocol.Failure{Reason: failure.Reason, Message: a.config.Redactor.String(a.title() + ": " + failure.Message)}
}

func (a *action) title() string {
	if a.intent == "" {
		return fmt.Sprintf("%s (%s)", a.position, a.step.Action)
	}
	return fmt.Sprintf("%s %q", a.position, a.intent)
}

// Package act is the one path of every action: propose, authorise, execute, record.
package act

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/live"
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
	// Dir is a folder that lasts as long as the attempt.
	Dir string
	// Files are the file inputs, by their inputs' names.
	Files map[string]File
	// Selector is the first rung of the ladder, and Printer takes fingerprints.
	Selector Rung
	Printer  Printer
	// Consult has the model answer a question in text.
	Consult func(ctx context.Context, question string) (string, error)
	// Pause stops the Run's timeout until resume is called.
	Pause func() (resume func())
	// Usage says what the Run has spent on the model so far.
	Usage func() v1alpha1.Usage
	// Live is nil if nobody can take control.
	Live *live.Server
}

// Actor takes the steps of one attempt, whether a Script or the agent proposes them.
type Actor struct {
	config Config
	begun  int
	saved  saved
	// output is all that has been saved, and task the task whose part of it is being filled.
	output  map[string]any
	task    string
	lastTab string
	book    book
	signIn  signIn
	control control
	// guards are the checks that have passed since the page was last acted on.
	guards     []*v1alpha1.Step
	asked      int
	nextRung   Rung
	changes    []string
	recoveries v1alpha1.Recoveries
	files      []File
	names      map[string]bool
}

// New returns an Actor.
func New(config Config) *Actor {
	for name, file := range config.Files {
		config.Scope.Set(name, file.record())
	}
	saved := newSaved()
	return &Actor{config: config, saved: saved, output: saved.values, book: newBook(), names: map[string]bool{}}
}

// Scope holds the inputs and the saved values.
func (a *Actor) Scope() *script.Scope { return a.config.Scope }

// Browser is for looking at the page. Whatever changes the page goes through Do.
func (a *Actor) Browser() *browser.Browser { return a.config.Browser }

// LastTab is the tab of the last step.
func (a *Actor) LastTab() string { return cmp.Or(a.lastTab, browser.MainTab) }

// Trace is the Run's trace.
func (a *Actor) Trace() *trace.Writer { return a.config.Trace }

// Redactor knows the Run's secrets.
func (a *Actor) Redactor() *secret.Redactor { return a.config.Redactor }

// Option changes how Do takes one step.
type Option func(*action)

// At says where in its Script the step stands, such as "step 5", and which of the Script's own steps that is part of.
func At(position string, number, of int) Option {
	return func(a *action) { a.position, a.number, a.of = position, cmp.Or(number, a.number), of }
}

// WhenStuck is called while the step cannot go on, and before anything is taken to be absent.
// Its error ends the step, which has then sent nothing to the page.
func WhenStuck(stuck func(ctx context.Context, tab *browser.Tab, absent bool) error) Option {
	return func(a *action) {
		a.stuck = func(ctx context.Context, absent bool) error { return stuck(ctx, a.tab, absent) }
	}
}

// Barring refuses the step, and says why, if it turns out to be an approval step.
func Barring(why string) Option { return func(a *action) { a.barred = why } }

// Done is what came of a step.
type Done struct {
	// Skipped says that a condition of the step did not hold, or that a paginate has no next page.
	Skipped bool
	// Remembered says that it was skipped because an earlier Run had finished it.
	Remembered bool
	// Once is the key of a step with a block. The caller runs the block through Once.
	Once *Once
	// Risk is that of the action, if one was sent to the page.
	Risk v1alpha1.Risk
	// Dispatched says that the page may have got the action, even if the step failed.
	Dispatched bool
	// Rung is the one that repaired the step, and Alternative counts from 1 the alternative target that it used.
	Rung        v1alpha1.Recovery
	Alternative int
	// Blocked says that the step failed at an element which was there, but not ready.
	Blocked bool
	// Items are what a forEach goes through.
	Items []Item
}

// action is one step on its way through Do.
type action struct {
	*Actor
	step       *v1alpha1.Step
	position   string
	number, of int
	verb       verb
	// provided is a further condition of the step.
	provided func(*action, context.Context) (bool, error)
	done     Done
	stuck    browser.Stuck

	tab         *browser.Tab
	tabName     string
	intent      string
	query, to   browser.Query
	values      []script.Text
	sought      []secret.Value
	element     *browser.Element
	urlBefore   string
	filesBefore int
	barred      string
	recovery    recovery
	// identity is the same for each pass over a step, though a repair has moved it.
	identity any
	once     *Once
	// resume has the trace go back to this step, after its guards.
	resume func()
	// approved is the subject that a person has said yes to, and committed says that the ledger has the step.
	approved  string
	committed bool
	// codes holds until when each one-time code in the values may be typed.
	codes map[string]time.Time
	// handled says that a person has clicked or typed while the step was due.
	handled bool
	// outer is the context of the Run, without the step's timeout.
	outer context.Context //nolint:containedctx // A wait for a person outlasts the step's timeout.
	// dispatched says that the page may have got the action, so that it must not be sent again.
	dispatched bool
}

// Do takes one step. Its error is a redacted *protocol.Failure that names the step, an *End,
// or else the cause of the context or of WhenStuck.
func (a *Actor) Do(ctx context.Context, step *v1alpha1.Step, options ...Option) (Done, error) {
	a.begun++
	a.enterTask(step.Task)
	a.lastTab = step.Tab
	act := &action{Actor: a, step: step, verb: verbs[step.Action], position: fmt.Sprintf("step %d", a.begun), number: a.begun, tabName: cmp.Or(step.Tab, browser.MainTab)}
	act.recovery = recovery{revised: step, target: step.Target, model: a.nextRung}
	a.nextRung, act.identity = nil, step
	for _, option := range options {
		option(act)
	}
	act.outer = ctx
	act.giveWay()
	began := time.Now()
	err := act.run(ctx)
	if errors.Is(err, ErrSkip) {
		act.done.Skipped, err = true, nil
	} else if !act.done.Skipped {
		act.noteSignIn(ctx, err == nil)
	}
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	err = act.named(err)
	if err == nil && !act.done.Skipped {
		act.noteGuard()
		act.noteFinished()
		act.learn()
	}
	act.recordResult(err, time.Since(began))
	act.done.Dispatched = act.dispatched || act.committed
	return act.done, err
}

// TimeoutOf returns a step's timeout.
func TimeoutOf(step *v1alpha1.Step) time.Duration {
	if step.Timeout != nil {
		return step.Timeout.Duration
	}
	return script.DefaultStepTimeout
}

func (a *action) run(ctx context.Context) error {
	a.recordStep()
	if a.verb.execute == nil {
		return protocol.Fail(v1alpha1.ReasonInvalidScript, "%q is not an action", a.step.Action)
	}
	err := a.timed(ctx, func(ctx context.Context) error {
		applies, err := a.prepare(ctx)
		if a.done.Skipped = err == nil && !applies; !applies {
			return err
		}
		return a.proceed(ctx)
	})
	for {
		switch {
		case errors.Is(err, errRetargeted):
			err = a.timed(ctx, a.proceed)
		case errors.Is(err, errAgain):
			// A person or a commit may take long, so the step then starts afresh with the leave that it has.
			err = a.checkGuards(ctx)
			if a.resume(); err == nil {
				err = a.timed(ctx, a.deliver)
			}
		default:
			return err
		}
	}
}

// proceed takes a step whose target has been filled in, unless the page says to skip it.
func (a *action) proceed(ctx context.Context) error {
	applies, err := a.wanted(ctx)
	if a.done.Skipped = err == nil && !applies; applies {
		err = a.deliver(ctx)
	}
	return a.untangle(ctx, err)
}

func (a *action) timed(ctx context.Context, do func(context.Context) error) error {
	return a.yielding(ctx, func() error {
		ctx, cancel := browser.WithTimeout(ctx, TimeoutOf(a.step))
		defer cancel()
		return do(ctx)
	})
}

// deliver tries until the page has had the action.
func (a *action) deliver(ctx context.Context) error {
	deadline := time.Now().Add(TimeoutOf(a.step))
	for {
		err := a.attempt(ctx)
		if !errors.Is(err, browser.ErrNotDelivered) {
			return err
		}
		a.dispatched = false
		if time.Now().After(deadline) {
			return protocol.Fail(v1alpha1.ReasonTargetNotFound, "%s could not be reached: each time, the page changed or took the focus away before the input arrived", a.query)
		}
	}
}

func (a *action) attempt(ctx context.Context) (err error) {
	if need := a.verb.need; need != "" && (a.query.Target != nil || need == browser.NeedKeys) {
		if a.element, err = a.tab.Wait(ctx, a.query, a.stuck); err != nil {
			if _, failed := errors.AsType[*protocol.Failure](err); failed && a.query.Target != nil {
				a.done.Blocked, _ = a.tab.Shows(ctx, a.query.Target) // The step has its error already.
			}
			return err
		}
		if err := a.recognise(ctx); err != nil {
			return err
		}
		a.passSignIn(ctx)
		defer a.fingerprint(ctx)()
	}
	a.recordProposal()
	if err := a.authorise(ctx); err != nil {
		return err
	}
	if err := a.readySignIn(ctx); err != nil {
		return err
	}
	a.beginSignIn()
	a.dispatched = a.verb.need != "" || a.step.Action == v1alpha1.ActionReload
	if err := a.execute(ctx); err != nil || a.element != nil || a.step.Action == v1alpha1.ActionPaginate {
		return err
	}
	// A step that only reads has left the page as it was.
	if err := a.recogniseRead(ctx); err != nil {
		return err
	}
	a.fingerprint(ctx)()
	return nil
}

// execute carries the verb out, ready for the tab and the question that the step expects.
func (a *action) execute(ctx context.Context) error {
	do := func() error { return a.verb.execute(a, ctx) }
	if inner := do; a.step.OpensTab != "" && a.step.Action != v1alpha1.ActionNewTab {
		do = func() error { return a.config.Browser.Opening(ctx, a.step.OpensTab, inner) }
	}
	if a.step.Dialog == nil {
		return do()
	}
	text, err := a.config.Scope.Expand(a.step.Dialog.Text)
	if err != nil {
		return BadExpression("dialog.text", err)
	}
	return a.tab.Answering(ctx, browser.Answer{Accept: a.step.Dialog.Accept, Text: text.Value, Secrets: text.Secrets}, do)
}

// named puts the step in front of a failure's message, and redacts it.
func (a *action) named(err error) error {
	if end, ok := errors.AsType[*End](err); ok {
		return &End{Outcome: end.Outcome, Message: a.config.Redactor.String(a.title() + ": " + end.Message)}
	}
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

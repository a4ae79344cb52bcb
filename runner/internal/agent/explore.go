package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/model"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/runner/internal/act"
)

const (
	// maxFruitless is how many calls in a row may get no further.
	maxFruitless = 4
	// maxSteps leaves room in a Script for its guards.
	maxSteps  = 300
	maxQuoted = 300
	maxNote   = 600
)

// explorer is one stretch of a Run in which the model chooses the steps. Inside it, an error for
// which ends is true ends the exploration, and any other is a remark that the model gets to answer.
type explorer struct {
	*Agent
	model  *model.Client
	task   v1alpha1.Task
	inputs *inputs
	memory memory
	// path is that of the innermost loop, or else of the whole stretch.
	path  *path
	loops []*loop
	tab   string
	// stop is the replay that is being taken over, if any.
	stop *takeOver

	// call is what the model has asked for and is not done yet, and seen the page that it was shown.
	call *actCall
	seen *browser.Snapshot

	// What the next request shows.
	told         []string
	page         *browser.Snapshot
	view         lookCall
	picture      []byte
	memo, remark string

	// causes are the inputs that the model says led to a choice, and irrelevant those that it says led to none.
	causes, irrelevant []string
	// warned says that the model has been told of inputs that no step reads.
	warned bool
	ending ending
}

// errOver says that the model has come to the end of the task, or of a loop's first pass.
var errOver = errors.New("it is over")

// drive has the model choose steps until it is over.
func (e *explorer) drive(ctx context.Context) error {
	for fruitless := 0; fruitless < maxFruitless; {
		reached := e.memory.reached()
		switch err := e.turn(ctx); {
		case errors.Is(err, errOver):
			return nil
		case err != nil && ctx.Err() != nil:
			return context.Cause(ctx)
		case ends(err):
			return err
		case err != nil:
			e.remark = err.Error()
		}
		e.call = nil
		if fruitless++; e.memory.reached() > reached {
			fruitless = 0
		}
	}
	return protocol.Fail(v1alpha1.ReasonExplorationFailed,
		"the model got no further in %d calls; say in the prompt what to do and what success looks like. In the last: %s",
		maxFruitless, cmp.Or(e.remark, "it was going in circles"))
}

// turn asks the model once, unless some of its last answer is still to be done, and does what it says.
func (e *explorer) turn(ctx context.Context) error {
	if e.call != nil {
		return e.work(ctx)
	}
	reply, err := Complete(ctx, e.model, e.Actor.Trace(), e.request())
	if err != nil {
		return err
	}
	e.remark, e.picture = "", nil
	call, err := parse(reply)
	if err != nil {
		return err
	}
	switch call := call.(type) {
	case *actCall:
		e.call, e.seen, e.memo = call, e.page, cmp.Or(clip(call.Note, maxNote), e.memo)
		e.irrelevant = append(e.irrelevant, call.Irrelevant...)
		// The page has had the whole of a model call in which to change.
		if err := e.observe(ctx); err != nil {
			return err
		}
		return e.work(ctx)
	case *lookCall:
		return e.look(ctx, call)
	default:
		return protocol.Fail(v1alpha1.ReasonExplorationFailed, "the model gave up: %s", clip(call.(*giveUpCall).Reason, maxQuoted))
	}
}

func (e *explorer) look(ctx context.Context, call *lookCall) (err error) {
	if err := e.observe(ctx); err != nil {
		return err
	}
	if call.Part > e.page.Parts() {
		return fmt.Errorf("the page's last part is %d", e.page.Parts())
	}
	e.view = *call
	e.memory.visit(e.page, call)
	if call.Screenshot {
		e.picture, err = e.screenshot(ctx)
	}
	return err
}

// work takes the steps that are left of the call. A loop's first pass goes on with the same call, or with later ones.
func (e *explorer) work(ctx context.Context) error {
	for e.call.next < len(e.call.Steps) {
		call := e.call
		p := &call.Steps[call.next]
		call.next++
		number := call.next
		if reason := outdated(p, e.seen, e.page); reason != "" {
			return fmt.Errorf("%s, so step %d (%s) and any after it were not taken", reason, number, p.Action)
		}
		if err := e.perform(ctx, p, call.Done && number == len(call.Steps)); ends(err) || errors.Is(err, errOver) {
			return err
		} else if err != nil {
			return fmt.Errorf("step %d (%s) failed, and any after it were not taken: %w", number, p.Action, err)
		}
	}
	return e.conclude(ctx, e.call)
}

func (e *explorer) perform(ctx context.Context, p *proposal, last bool) error {
	if e.stop != nil && e.stop.onlyLooks != "" {
		return errors.New(e.stop.onlyLooks)
	}
	switch p.Action {
	case v1alpha1.ActionForEach:
		return e.beginLoop(ctx, p)
	case actionEndLoop:
		return e.endLoop(ctx)
	case v1alpha1.ActionExtract:
		return e.extract(ctx, p)
	default:
	}
	step, err := e.prepare(ctx, p)
	if err == nil && last {
		err = e.warnOfUnread(step, p)
	}
	if err != nil {
		return err
	}
	return e.take(ctx, p, step)
}

// warnOfUnread gives the model one chance to tie a download to its inputs, before the Script is guarded against them.
// Earlier steps are past mending.
func (e *explorer) warnOfUnread(last *v1alpha1.Step, p *proposal) error {
	if e.warned || last.Action != v1alpha1.ActionDownload || p.Because != "" || e.stop != nil || len(e.loops) > 0 {
		return nil
	}
	paths := slices.DeleteFunc(e.inputs.unread(append(e.path.steps(), last), e.irrelevant), func(path string) bool {
		return slices.Contains(e.causes, path) || strings.HasPrefix(path, "size(")
	})
	if len(paths) == 0 {
		return nil
	}
	e.warned = true
	return fmt.Errorf(`no step follows %s; if that decides this download, set "by" or use a template, and if not, repeat the step`,
		clip(strings.Join(paths, ", "), maxQuoted))
}

// outdated says why a proposal, made for the page as the model saw it, may no longer be what the model would want.
func outdated(p *proposal, seen, now *browser.Snapshot) string {
	if p.Ref == "" && p.Action != v1alpha1.ActionPress && p.Action != v1alpha1.ActionExtract {
		return ""
	}
	was, known := seen.Elements[p.Ref]
	is, present := now.Elements[p.Ref]
	if seen.Document != now.Document || known && (!present || was.Name != is.Name || was.Context != is.Context) {
		return "the page changed"
	}
	if p.Action == v1alpha1.ActionClick || p.Action == v1alpha1.ActionPress || p.Action == v1alpha1.ActionDownload {
		for ref, element := range now.Elements {
			if _, old := seen.Elements[ref]; !old && element.Asks() {
				return "new fields or choices appeared"
			}
		}
	}
	return ""
}

// ends reports an error that ends the exploration. Any other is a remark for the model.
func ends(err error) bool {
	_, failed := errors.AsType[*protocol.Failure](err)
	_, ended := errors.AsType[*act.End](err)
	return failed || ended
}

// final makes an error end the exploration.
func final(err error) error {
	if err == nil || ends(err) {
		return err
	}
	return protocol.Fail(v1alpha1.ReasonBrowserFailed, "%s", err)
}

// Package agent explores: it has a model work a task out on the live site, and compiles the steps that worked to a Script.
package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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

// explorer is one exploration. Inside it, a *protocol.Failure ends the exploration,
// and any other error is a remark that the model gets to answer.
type explorer struct {
	actor  *act.Actor
	model  *model.Client
	work   *protocol.Work
	inputs *inputs
	path   path
	memory memory

	// What the next request shows.
	page         *browser.Snapshot
	part         int
	picture      []byte
	note, remark string

	// warned says that the model has been told of inputs that no step reads.
	warned bool
}

// Explore does the Work's prompt from its URL, and returns the Script that does it again.
// Every step goes through the actor, exactly as it will be replayed.
func Explore(ctx context.Context, actor *act.Actor, m *model.Client, work *protocol.Work) (*v1alpha1.ScriptSpec, error) {
	in, err := newInputs(work, actor.Scope())
	if err != nil {
		return nil, err
	}
	e := &explorer{actor: actor, model: m, work: work, inputs: in, memory: newMemory()}
	if err := e.open(ctx); err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	for fruitless := 0; fruitless < maxFruitless; {
		reached := e.memory.reached()
		spec, err := e.turn(ctx)
		switch {
		case err != nil && ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case spec != nil, ends(err):
			return spec, err
		case err != nil:
			e.remark = err.Error()
		}
		if fruitless++; e.memory.reached() > reached {
			fruitless = 0
		}
	}
	if e.remark == "" {
		e.remark = "it was going in circles"
	}
	return nil, protocol.Fail(v1alpha1.ReasonExplorationFailed,
		"the model got no further in %d calls; say in the prompt what to do and what success looks like. In the last: %s", maxFruitless, e.remark)
}

func (e *explorer) open(ctx context.Context) error {
	step := v1alpha1.Step{Action: v1alpha1.ActionGoto, Intent: "Open the site", Value: new(e.work.URL)}
	if _, err := e.actor.Do(ctx, &step); err != nil {
		return err
	}
	e.path.add(step, &browser.Snapshot{})
	return e.observe(ctx)
}

// turn asks the model once and does what it says. It returns the Script once the task is done.
func (e *explorer) turn(ctx context.Context) (*v1alpha1.ScriptSpec, error) {
	reply, err := e.ask(ctx)
	if err != nil {
		return nil, err
	}
	e.remark, e.picture = "", nil
	call, err := parse(reply)
	if err != nil {
		return nil, err
	}
	switch call := call.(type) {
	case *actCall:
		return e.act(ctx, call)
	case *lookCall:
		return nil, e.look(ctx, call)
	default:
		return nil, protocol.Fail(v1alpha1.ReasonExplorationFailed, "the model gave up: %s", clip(call.(*giveUpCall).Reason, maxQuoted))
	}
}

func (e *explorer) look(ctx context.Context, call *lookCall) error {
	if err := e.observe(ctx); err != nil {
		return err
	}
	if call.Part > e.page.Parts() {
		return fmt.Errorf("the page's last part is %d", e.page.Parts())
	}
	e.part = max(call.Part, 1)
	e.memory.visit(e.page, lookCall{call.Screenshot, e.part})
	if !call.Screenshot {
		return nil
	}
	var err error
	e.picture, err = e.screenshot(ctx)
	return err
}

func (e *explorer) act(ctx context.Context, call *actCall) (*v1alpha1.ScriptSpec, error) {
	if call.Note != "" {
		e.note = clip(call.Note, maxNote)
	}
	// The page has had the whole of a model call in which to change.
	seen := e.page
	if err := e.observe(ctx); err != nil {
		return nil, err
	}
	for i := range call.Steps {
		p := &call.Steps[i]
		if reason := outdated(p, seen, e.page); reason != "" {
			return nil, fmt.Errorf("%s, so step %d (%s) and any after it were not taken", reason, i+1, p.Action)
		}
		step, err := e.prepare(ctx, p)
		if err == nil && call.Done && i == len(call.Steps)-1 {
			err = e.warnOfUnread(step, call.Irrelevant)
		}
		if err == nil {
			err = e.take(ctx, p, step)
		}
		if ends(err) {
			return nil, err
		} else if err != nil {
			return nil, fmt.Errorf("step %d (%s) failed, and any after it were not taken: %w", i+1, p.Action, err)
		}
	}
	switch {
	case !call.Done:
		return nil, nil
	case !e.path.proved():
		return nil, errors.New("nothing proves that the task is done; end with an assert or a download")
	}
	return e.path.compile(e.inputs, call.Irrelevant)
}

// warnOfUnread gives the model one chance to tie a download to its inputs, before the Script is guarded against them.
// Earlier steps are past mending.
func (e *explorer) warnOfUnread(last *v1alpha1.Step, irrelevant []string) error {
	if e.warned || last.Action != v1alpha1.ActionDownload {
		return nil
	}
	var paths []string
	for _, unread := range e.inputs.unread(append(e.path.steps(), *last), irrelevant) {
		paths = append(paths, unread.path)
	}
	if len(paths) == 0 {
		return nil
	}
	e.warned = true
	return fmt.Errorf(`no step follows %s; if that decides this download, set "by" or use a template, and if not, repeat the step`,
		clip(strings.Join(paths, ", "), maxQuoted))
}

// outdated says why a proposal, made for the page as the model saw it, may no longer be what the model would want.
func outdated(p *proposal, seen, now *browser.Snapshot) string {
	if p.Action == v1alpha1.ActionAssert && p.Ref == "" {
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

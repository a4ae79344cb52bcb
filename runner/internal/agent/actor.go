package agent

import (
	"context"
	"errors"
	"time"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/model"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/script"
	"rote.dev/rote/internal/trace"
)

// exchange is a model call in the trace.
type exchange struct {
	Model      string         `json:"model"`
	MS         int64          `json:"ms"`
	Usage      v1alpha1.Usage `json:"usage"`
	Sent       []string       `json:"sent"`
	Screenshot bool           `json:"screenshot,omitempty"`
	Text       string         `json:"text,omitempty"`
	Calls      []tracedCall   `json:"calls,omitempty"`
	Error      string         `json:"error,omitempty"`
}

type tracedCall struct {
	Name string `json:"name"`
	// Arguments are text, since they need not be JSON.
	Arguments string `json:"arguments"`
}

func (e *explorer) ask(ctx context.Context) (*model.Reply, error) {
	request, began := e.request(), time.Now()
	reply, err := e.model.Complete(ctx, request)
	record := exchange{Model: e.model.Name(), MS: time.Since(began).Milliseconds(), Screenshot: e.picture != nil}
	for _, part := range request.Parts {
		if part.Text != "" {
			record.Sent = append(record.Sent, part.Text)
		}
	}
	if err != nil {
		record.Error = err.Error()
	} else {
		record.Usage, record.Text = reply.Usage, reply.Text
		for _, call := range reply.Calls {
			record.Calls = append(record.Calls, tracedCall{call.Name, string(call.Arguments)})
		}
	}
	e.actor.Trace().Add(trace.KindModel, browser.MainTab, record)
	return reply, err
}

// withTab looks at the tab within a step's time limit. What it cannot find is a remark, and any other failure is final.
func withTab[T any](ctx context.Context, e *explorer, look func(context.Context, *browser.Tab) (T, error)) (result T, err error) {
	tab, err := e.actor.Browser().Tab(browser.MainTab)
	if err != nil {
		return result, err
	}
	ctx, cancel := browser.WithTimeout(ctx, script.DefaultStepTimeout)
	defer cancel()
	result, err = look(ctx, tab)
	if failure, ok := errors.AsType[*protocol.Failure](err); ok && failure.Reason == v1alpha1.ReasonTargetNotFound {
		return result, errors.New(failure.Message)
	}
	return result, final(err)
}

// final makes an error end the exploration.
func final(err error) error {
	if _, ok := errors.AsType[*protocol.Failure](err); ok || err == nil {
		return err
	}
	return protocol.Fail(v1alpha1.ReasonBrowserFailed, "%s", err)
}

func (e *explorer) observe(ctx context.Context) error {
	page, err := withTab(ctx, e, func(ctx context.Context, tab *browser.Tab) (*browser.Snapshot, error) {
		return tab.Snapshot(ctx, e.memory.secretFields)
	})
	if err != nil {
		return final(err)
	}
	if e.page == nil || page.Document != e.page.Document || page.URL != e.page.URL {
		e.part = 1
	}
	e.page = page
	return nil
}

func (e *explorer) screenshot(ctx context.Context) ([]byte, error) {
	if e.page.MayShowSecret {
		return nil, errors.New("this page shows a secret, so there is no screenshot of it")
	}
	return withTab(ctx, e, func(ctx context.Context, tab *browser.Tab) ([]byte, error) { return tab.Screenshot(ctx) })
}

func (e *explorer) suggest(ctx context.Context, ref string, bindings browser.Bindings) (*v1alpha1.Target, error) {
	return withTab(ctx, e, func(ctx context.Context, _ *browser.Tab) (*v1alpha1.Target, error) {
		return e.page.Suggest(ctx, ref, bindings)
	})
}

func (e *explorer) suggestText(ctx context.Context, template, text string) (*v1alpha1.Target, error) {
	return withTab(ctx, e, func(ctx context.Context, _ *browser.Tab) (*v1alpha1.Target, error) {
		return e.page.SuggestText(ctx, template, text, e.inputs.bindings)
	})
}

// consequential reports whether the actor may send a step as an approval step. Under any policy but Allow
// it sends none. An element that is not ready to be assessed is assumed to be one.
func (e *explorer) consequential(ctx context.Context, step *v1alpha1.Step) bool {
	if e.work.Approval != v1alpha1.ApprovalAllow || step.Action == v1alpha1.ActionAssert {
		return false
	}
	risk, err := withTab(ctx, e, func(ctx context.Context, tab *browser.Tab) (v1alpha1.Risk, error) {
		var values []string
		if step.Value != nil {
			text, err := e.inputs.scope.Expand(*step.Value)
			if err != nil {
				return v1alpha1.RiskSafe, nil // The actor cannot send it either.
			}
			values = append(values, text.Value)
		}
		if step.Target == nil && step.Action != v1alpha1.ActionPress {
			return script.Assess(step, nil, values...).Risk, nil
		}
		target, shown, _, err := e.inputs.scope.ExpandTarget(step.Target)
		if err != nil {
			return "", err
		}
		element, err := tab.Find(ctx, browser.Query{Target: target, Shown: shown, Need: needs[step.Action]})
		if err != nil {
			return "", err
		}
		return script.Assess(step, &element.Facts, values...).Risk, nil
	})
	return err != nil || risk == v1alpha1.RiskApproval
}

var needs = map[v1alpha1.Action]browser.Need{
	v1alpha1.ActionClick: browser.NeedClick, v1alpha1.ActionDownload: browser.NeedClick, v1alpha1.ActionPress: browser.NeedKeys,
	v1alpha1.ActionFill: browser.NeedFill, v1alpha1.ActionSelect: browser.NeedSelect,
	v1alpha1.ActionCheck: browser.NeedCheck, v1alpha1.ActionUncheck: browser.NeedCheck,
}

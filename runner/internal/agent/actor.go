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
	"rote.dev/rote/runner/internal/act"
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

// Package runner carries out one attempt of a Run: it explores or replays, and stores what it made.
package runner

import (
	"context"
	"errors"
	"time"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/secret"
	"rote.dev/rote/internal/trace"
)

// Option changes how Run works.
type Option func(*attempt)

// WithChrome has Run open its Browser in a Chrome that outlives the Run.
func WithChrome(start func(context.Context) (*browser.Chrome, error)) Option {
	return func(a *attempt) { a.chrome = start }
}

// storeTimeout bounds recording the verdict and uploading, which go on after the Run is cancelled.
const storeTimeout = 15 * time.Minute

// Run carries out Work. It records the verdict with the Host, uploads the artifacts, and
// returns the verdict together with how the uploads went.
func Run(ctx context.Context, work protocol.Work, host protocol.Host, options ...Option) protocol.Result {
	a := &attempt{work: &work, host: host, redactor: secret.NewRedactor(work.Protected()...)}
	for _, option := range options {
		option(a)
	}
	folder, err := newFolder(a.redactor)
	if err != nil {
		return protocol.Result{Failure: protocol.Fail(v1alpha1.ReasonBrowserFailed, "the runner needs a temporary folder: %v", err)}
	}
	defer folder.remove()
	a.folder = folder

	folder.trace.Add(trace.KindStart, "", map[string]any{
		"version": trace.Version, "time": time.Now().UTC(), "run": work.Run, "mode": work.Mode, "inputs": work.Inputs,
	})
	if err := a.run(ctx); err != nil {
		a.result.Failure, a.result.Script = a.failure(err), nil
	}
	folder.trace.Add(trace.KindEnd, "", map[string]any{"failure": a.result.Failure, "usage": a.result.Usage})

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), storeTimeout)
	defer cancel()
	if err := errors.Join(host.Record(ctx, a.result), folder.store(ctx, host, a.result.Failure != nil)); err != nil {
		a.result.StoreError = a.redactor.String(err.Error())
	}
	return a.result
}

// failure gives an error its reason, and redacts it.
func (a *attempt) failure(err error) *protocol.Failure {
	reason := v1alpha1.ReasonBrowserFailed
	if failure, ok := errors.AsType[*protocol.Failure](err); ok {
		reason = failure.Reason
	} else if errors.Is(err, context.Canceled) {
		return protocol.Fail(v1alpha1.ReasonCancelled, "the Run was cancelled")
	} else if errors.Is(err, context.DeadlineExceeded) {
		reason = v1alpha1.ReasonDeadlineExceeded
	}
	return &protocol.Failure{Reason: reason, Message: a.redactor.String(err.Error())}
}

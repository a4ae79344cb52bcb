// Package runner carries out one attempt of a Run: it explores or replays, and stores what it made.
package runner

import (
	"context"
	"errors"
	"slices"
	"time"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/secret"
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

	a.traceStart()
	folder.checkpoints = startCheckpoints(ctx, folder, host, work.Run.Attempt)
	if err := a.runOnce(ctx); err != nil {
		a.result.Failure = a.failure(err)
		if !a.result.Declared() {
			a.result.Script = nil
		}
		if a.actor != nil && a.actor.Committed() != "" && !a.result.Declared() {
			a.result.Failure = protocol.Unknown(a.actor.Committed(), a.result.Failure)
		}
	}
	a.traceEnd()

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), storeTimeout)
	defer cancel()
	if err := a.hand(ctx); err != nil {
		a.result.StoreError = a.redactor.String(err.Error())
	}
	return a.result
}

// runOnce runs the attempt, unless an earlier Run of its name came to an approval step.
func (a *attempt) runOnce(ctx context.Context) error {
	if a.work.Admitted || a.work.DryRun {
		return a.run(ctx)
	}
	earlier, err := protocol.Earlier(ctx, a.host.Recall, a.work.Marks(), a.work.Item != "")
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil:
		return protocol.Fail(v1alpha1.ReasonCommitFailed, "no step was taken, since the ledger could not be read: %v", err)
	case earlier == nil:
		return a.run(ctx)
	case earlier.Failure != nil:
		return earlier.Failure
	}
	a.result = *earlier
	return nil
}

// hand records the verdict, and stores what the attempt made.
func (a *attempt) hand(ctx context.Context) error {
	passed := a.result.Failure == nil && a.result.Outcome != v1alpha1.OutcomeAlreadyDone
	var entries, finished []string
	if a.actor != nil && !a.work.DryRun {
		entries, finished = a.actor.Keys(passed)
	}
	recordErr := errors.Join(a.host.Record(ctx, a.result), a.remember(ctx, entries), a.saveProfile(ctx))
	// A download whose file was not stored must be fetched again.
	if err := a.folder.store(ctx, a.host, &a.result); err != nil {
		return errors.Join(recordErr, err)
	}
	return errors.Join(recordErr, a.remember(ctx, finished))
}

func (a *attempt) remember(ctx context.Context, keys []string) error {
	for some := range slices.Chunk(keys, protocol.MaxRemembered) {
		if err := a.host.Remember(ctx, some); err != nil {
			return named("the ledger", err)
		}
	}
	return nil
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

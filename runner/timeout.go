package runner

import (
	"context"
	"time"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

// timeout is an attempt's time limit, which stands still while a person is awaited.
type timeout struct {
	timer  *time.Timer
	end    time.Time
	cancel context.CancelCauseFunc
}

func withTimeout(ctx context.Context, limit time.Duration) (context.Context, *timeout) {
	ctx, cancel := context.WithCancelCause(ctx)
	return ctx, &timeout{end: time.Now().Add(limit), cancel: cancel, timer: time.AfterFunc(limit, func() {
		cancel(protocol.Fail(v1alpha1.ReasonDeadlineExceeded, "the Run reached its timeout of %s; if it needs longer, raise spec.timeout", limit))
	})}
}

func (t *timeout) pause() (resume func()) {
	t.timer.Stop()
	left := time.Until(t.end)
	return func() {
		t.end = time.Now().Add(left)
		t.timer.Reset(left)
	}
}

func (t *timeout) stop() {
	t.timer.Stop()
	t.cancel(nil)
}

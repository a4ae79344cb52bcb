package sdk

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/ledger"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
)

// host is the runner's Host on this machine.
type host struct {
	state    *state
	request  plan.Request
	decision plan.Decision
	progress func(Progress)
	// kept says that the learned Script is in the state folder.
	kept bool
}

func (h *host) Report(progress Progress) {
	if h.progress != nil {
		h.progress(progress)
	}
}

// Record keeps the Run as it should read if this process dies before the uploads end.
func (h *host) Record(ctx context.Context, verdict protocol.Result) error {
	verdict.StoreError = "the artifacts were still being stored"
	_, err := h.conclude(ctx, verdict)
	return err
}

func (h *host) Upload(ctx context.Context, name string, body io.ReadSeeker, size int64) error {
	if err := protocol.CheckArtifactName(name); err != nil {
		return err
	}
	return h.state.Put(ctx, plan.Prefix(h.request.Run)+name, body, size)
}

func (h *host) conclude(ctx context.Context, result protocol.Result) (*v1alpha1.Run, error) {
	run := h.request.Run.DeepCopy()
	var err error
	if learned := plan.Conclude(run, result, h.state.URL, time.Now()); learned != nil && !h.kept {
		err = h.state.keepLearned(ctx, h.request.Automation, learned, h.decision.Source)
		h.kept = err == nil
	}
	if err = errors.Join(err, h.state.saveRun(ctx, run)); err != nil {
		return run, fmt.Errorf("the Run could not be kept in %s: %w", h.state.Path(""), err)
	}
	return run, nil
}

func (h *host) Commit(ctx context.Context, commit protocol.Commit) (protocol.Standing, error) {
	if commit.Key == "" {
		return protocol.Standing{}, ctx.Err()
	}
	return ledger.For(h.state, h.request.Run).Begin(ctx, commit)
}

func (h *host) Recall(ctx context.Context, key string) (protocol.Standing, error) {
	return ledger.For(h.state, h.request.Run).Recall(ctx, key)
}

func (h *host) Remember(ctx context.Context, keys []string) error {
	return ledger.For(h.state, h.request.Run).Remember(ctx, keys)
}

func (h *host) Ask(context.Context, protocol.Question) (protocol.Answer, error) {
	return protocol.Answer{}, protocol.ErrNoOneToAsk
}

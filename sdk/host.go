package sdk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/ledger"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/signin"
)

// host is the runner's Host on this machine.
type host struct {
	state    *state
	request  plan.Request
	decision plan.Decision
	caller   *Request
	claim    *claim
	// vault is nil for a Run with nothing to sign in with.
	vault *signin.Vault
	// committed says that this attempt has had leave to give the page input.
	committed bool
	// saved says that the Run is in the state folder.
	saved bool
	// began is when the attempt did, and taught says that the Automation has been told of its end.
	began  time.Time
	taught bool
	// handed is the last Script that Turn has given the attempt.
	handed *v1alpha1.ScriptRef
	// endTurn is set while the attempt has the turn to repair.
	endTurn func()
	// editing guards the Run while a question waits, since a person who takes control then causes a Commit.
	editing sync.Mutex
	// asking says that one does.
	asking  bool
	courier courier
	// fanOut is set for a child.
	fanOut *fanOut
}

func (h *host) Report(progress Progress) {
	progress.Usage = plan.TotalUsage(h.request.Run, progress.Usage)
	h.caller.report(progress)
}

// stakeClaim marks the Run as this process's. A child finds the state folder ready.
func (h *host) stakeClaim(ctx context.Context) (err error) {
	if h.fanOut == nil {
		if err := h.state.open(ctx); err != nil {
			return err
		}
		h.state.sweep(ctx)
	}
	h.claim, err = h.state.claim(ctx, h.request.Run)
	return err
}

func (h *host) save(ctx context.Context) error {
	h.fanOut.note(h.request.Run, func(status *v1alpha1.RunStatus) { status.Phase = h.request.Run.Status.Phase })
	err := h.state.saveRun(ctx, h.request.Run)
	h.saved = h.saved || err == nil
	return err
}

// Record keeps the Run as it should read if this process dies before the uploads end.
func (h *host) Record(ctx context.Context, verdict protocol.Result) error {
	if h.retry(h.request.Run.DeepCopy(), verdict) {
		return h.teach(ctx, verdict)
	}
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
	err := h.teach(ctx, result)
	run := h.request.Run.DeepCopy()
	run.Spec.Cancel = run.Spec.Cancel || h.claim.cancelled()
	result = plan.Judge(run, result)
	result.Usage, run.Status.Runner = plan.TotalUsage(run, result.Usage), nil
	plan.Conclude(run, result, h.state.URL, time.Now())
	if err = errors.Join(err, h.state.saveRun(ctx, run)); err != nil {
		return run, fmt.Errorf("the Run could not be kept in %s: %w", h.state.Path(""), err)
	}
	return run, nil
}

// abandon ends a Run between attempts.
func (h *host) abandon(ctx context.Context, cause error) (*v1alpha1.Run, error) {
	run := h.request.Run
	run.Status.Runner, run.Spec.Cancel = nil, run.Spec.Cancel || h.claim.cancelled()
	plan.Fail(run, asFailure(cause), time.Now())
	return run, h.save(ctx)
}

func asFailure(err error) *protocol.Failure {
	if failure, ok := errors.AsType[*protocol.Failure](err); ok {
		return failure
	}
	return protocol.Fail(v1alpha1.ReasonInvalidInput, "%v", err)
}

// untilCancelled also ends when spec.cancel is set, or another process cancels the Run.
func (h *host) untilCancelled(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	if h.request.Run.Spec.Cancel {
		cancel(cancelled())
	}
	go func() {
		_ = wait.PollUntilContextCancel(ctx, pollInterval, false, func(context.Context) (bool, error) { return h.claim.cancelled(), nil })
		cancel(cancelled())
	}()
	return ctx, func() { cancel(nil) }
}

// Commit notes an approval step in the Run before the ledger has it, for readRun to find if this process dies.
func (h *host) Commit(ctx context.Context, commit protocol.Commit) (protocol.Standing, error) {
	if h.claim.cancelled() {
		return protocol.Standing{}, cancelled()
	}
	h.editing.Lock()
	defer h.editing.Unlock()
	if h.committed = true; commit.Key == "" || ctx.Err() != nil {
		return protocol.Standing{}, context.Cause(ctx)
	}
	run, before := h.request.Run, h.request.Run.Status.Runner
	run.Status.Runner = &v1alpha1.RunnerStatus{Committed: true, Approvals: commit.Approvals, LastApproval: commit.Step}
	var standing protocol.Standing
	err := h.save(ctx)
	if err == nil {
		standing, err = ledger.For(h.state, run).Begin(ctx, commit)
	}
	if err != nil || standing.State != protocol.Fresh {
		run.Status.Runner = before
	}
	return standing, err
}

func (h *host) Recall(ctx context.Context, key string) (protocol.Standing, error) {
	return ledger.For(h.state, h.request.Run).Recall(ctx, key)
}

func (h *host) Remember(ctx context.Context, keys []string) error {
	return ledger.For(h.state, h.request.Run).Remember(ctx, keys)
}

// Ask shows the Run as Waiting until its caller, or another process, answers.
func (h *host) Ask(ctx context.Context, question protocol.Question) (protocol.Answer, error) {
	if h.caller.Ask == nil && !h.caller.Wait {
		return Answer{}, ErrNoOneToAsk
	}
	h.editing.Lock()
	defer h.editing.Unlock()
	run := h.request.Run
	waiting := plan.WaitingFor(run, question, h.state.URL, time.Now())
	plan.Await(run, waiting, time.Now())
	h.courier.announce(run)
	h.asking = true
	defer func() { h.asking = false }()
	var answer Answer
	err := h.save(ctx)
	if err == nil {
		h.editing.Unlock()
		answer, err = h.awaitAnswer(ctx, question, *waiting)
		h.editing.Lock()
	}
	plan.Start(run, time.Now())
	return answer, cmp.Or(err, h.save(ctx))
}

// awaitAnswer takes the caller's answer by the same way as any other, so that exactly one counts.
func (h *host) awaitAnswer(ctx context.Context, question protocol.Question, waiting Question) (Answer, error) {
	run, asking := h.request.Run, h.caller.startAsking(ctx, waiting)
	defer asking.stop()
	for asked, ticks := asking.done, time.Tick(pollInterval); ; {
		select {
		case <-ctx.Done():
		case <-ticks:
		case <-asked:
			var response v1alpha1.Response
			err := asking.err
			if asked = nil; err == nil {
				response, err = responseTo(waiting, asking.answer)
			}
			if err == nil {
				err = h.state.post(ctx, run, response)
			}
			switch {
			case err == nil, errors.Is(err, fs.ErrExist), ctx.Err() != nil:
			case errors.Is(err, ErrNoOneToAsk) && h.caller.Wait:
				h.Report(h.caller.waitingNote(run, waiting))
			case errors.Is(err, ErrNoOneToAsk):
				return Answer{}, err
			default:
				return Answer{}, protocol.Fail(v1alpha1.ReasonAnswerRequired, "no answer could be had: %v", err)
			}
		}
		if ctx.Err() != nil {
			return Answer{}, context.Cause(ctx)
		}
		if response, err := h.claim.response(question.ID); err != nil {
			return Answer{}, err
		} else if response != nil {
			answered := &v1alpha1.Run{Spec: v1alpha1.RunSpec{Responses: []v1alpha1.Response{*response}}}
			if answer, ok := plan.AnswerTo(answered, question); ok {
				return answer, nil
			}
		}
	}
}

package sdk

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime/debug"
	"time"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/model"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/previous"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/trace"
	"rote.dev/rote/runner"
)

func (l local) carryOut(ctx context.Context, req Request) (*v1alpha1.Run, error) {
	l.chrome.start()
	s, err := l.pick(req)
	if err != nil {
		return nil, err
	}
	h := &host{state: l.state, caller: &req}
	if h.request, err = s.request(ctx, req); err != nil {
		return nil, err
	}
	h.request.Store = l.state
	if plan.IsParent(h.request.Automation, h.request.Run) {
		return l.fanOut(ctx, s, h)
	}
	return l.seeThrough(ctx, h, s.refused)
}

// seeThrough carries out a Run that is no parent. refused words the error of one that cannot begin.
func (l local) seeThrough(ctx context.Context, h *host, refused func(error) error) (finished *v1alpha1.Run, err error) {
	run := h.request.Run
	work, err := l.resolve(ctx, h)
	if err == nil {
		err = h.hireCourier(ctx)
	}
	if err != nil {
		return nil, refused(err)
	}
	if err := h.stakeClaim(ctx); err != nil {
		return nil, err
	}
	defer h.claim.release()
	defer func() { err = cmp.Or(err, h.announceEnd(ctx, finished)) }()
	ctx, release := withReason(ctx)
	defer release()
	ctx, stop := h.untilCancelled(ctx)
	defer stop()

	for {
		result, err := l.attempt(ctx, h, work)
		switch {
		case err != nil && ctx.Err() != nil:
			return h.abandon(ctx, context.Cause(ctx))
		case err != nil && (h.saved || heldBack(err)):
			return h.abandon(ctx, err)
		case err != nil:
			return nil, refused(err)
		case !h.retry(run, result):
			return h.conclude(ctx, result)
		}
		if err = h.awaitRetry(ctx, result); err == nil {
			work, err = l.resolve(ctx, h)
		}
		if err != nil {
			return h.abandon(ctx, err)
		}
	}
}

// attempt makes one attempt. With an error it did not begin.
func (l local) attempt(ctx context.Context, h *host, work protocol.Work) (result protocol.Result, err error) {
	run, automation := h.request.Run, h.request.Automation
	if err := context.Cause(ctx); err != nil {
		return result, err
	}
	release, err := l.holdProfile(ctx, h, &work)
	if err != nil {
		return result, err
	}
	defer release()
	if work.Mode == v1alpha1.ModeExplore {
		unlock, err := l.state.lock(ctx, automation, exploreLock, func() {
			message := "Another Run is exploring " + automation.Name + "; waiting for what it learns"
			plan.Wait(run, v1alpha1.ReasonWaitingForExploration, message, time.Now())
			_ = h.save(ctx) // Nothing depends on it, and the next save reports the fault.
			h.Report(Progress{Message: message})
		})
		if err != nil {
			return result, err
		}
		defer unlock()
		// Whoever held the lock may have learned the Script.
		if work, err = l.resolve(ctx, h); err != nil {
			return result, err
		}
		if work.Mode == v1alpha1.ModeReplay {
			unlock()
		}
	}
	if failure := plan.HeldBack(h.request, h.decision); failure != nil {
		return result, failure
	}
	if err := h.prepareSignIn(ctx, &work); err != nil {
		return result, err
	}
	plan.Pin(run, h.decision)
	plan.Start(run, time.Now())
	if err := h.save(ctx); err != nil {
		return result, l.state.unusable(err)
	}
	if run.Status.Attempt == nil {
		h.caller.started(run)
	}
	h.committed, h.taught, h.handed, h.began = false, false, nil, time.Now()
	defer h.freeTurn()
	work.Call.By, work.Call.Client = caller()
	chrome := l.chrome.start()
	result = runner.Run(ctx, work, h, runner.WithChrome(chrome.wait), runner.WithLive(h.claim.openDoor))
	if err := previous.Keep(context.WithoutCancel(ctx), l.state, run, result); err != nil {
		result.StoreError = cmp.Or(result.StoreError, err.Error())
	}
	if result.Failure != nil && result.Failure.Reason == v1alpha1.ReasonBrowserFailed {
		l.chrome.retire(chrome)
	}
	return result, nil
}

// caller names this program, and says whether it is Rote's own command line.
func caller() (by, program string) {
	if build, ok := debug.ReadBuildInfo(); ok && build.Path == "rote.dev/rote/cmd/rote" {
		return trace.ByCLI, filepath.Base(os.Args[0])
	}
	return trace.BySDK, filepath.Base(os.Args[0])
}

// heldBack tells a Run that ends for a backoff or a refused password from one that is refused for bad input.
func heldBack(err error) bool {
	failure, ok := errors.AsType[*protocol.Failure](err)
	return ok && (failure.Reason == v1alpha1.ReasonBackingOff || failure.Reason == v1alpha1.ReasonPasswordRefused)
}

func cancelled() error { return protocol.Fail(v1alpha1.ReasonCancelled, "the Run was cancelled") }

// withReason ends as ctx does, but with a Run's reason as its cause. The runner would take a caller's own cause, such as
// a signal, for a fault of the browser.
func withReason(ctx context.Context) (context.Context, func()) {
	inner, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	end := func() {
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			cancel(protocol.Fail(v1alpha1.ReasonDeadlineExceeded, "the deadline of the Run's context passed"))
		}
		cancel(cancelled())
	}
	stop := context.AfterFunc(ctx, end)
	if ctx.Err() != nil {
		end()
	}
	return inner, func() { stop(); cancel(nil) }
}

// resolve decides, from what has been learned so far, whether the Run explores, and returns its Work.
func (c *Client) resolve(ctx context.Context, h *host) (work protocol.Work, err error) {
	if err := c.state.loadStatus(h.request.Automation); err != nil {
		return work, err
	}
	h.request.Now = time.Now()
	if h.decision, err = plan.Decide(ctx, h.request); err != nil {
		return work, err
	}
	// A replay needs no model, so a wrong setting for one must not stop it.
	if h.request.Model, err = c.modelFor(h.request.Automation); err != nil && h.decision.Mode == v1alpha1.ModeExplore {
		return work, err
	}
	if work, err = plan.Resolve(ctx, h.request, h.decision); err == nil {
		err = previous.Load(ctx, c.state, &work)
	}
	c.state.placeFiles(&work)
	return work, err
}

// modelFor returns the environment's model. An Automation that names its own takes at most the key from it.
func (c *Client) modelFor(a *v1alpha1.Automation) (*protocol.Model, error) {
	own := a.Spec.Model
	if own == nil {
		m, err := model.FromEnv(c.getenv)
		return m, asInputError(err)
	}
	// Without a key here, plan says whether the model needs one.
	m, _ := model.FromEnv(func(name string) string {
		if name == "ROTE_MODEL" {
			return own.Provider + "/" + own.Name
		}
		return c.getenv(name)
	})
	return m, nil
}

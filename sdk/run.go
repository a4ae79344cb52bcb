package sdk

import (
	"context"
	"errors"
	"time"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/model"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/runner"
)

// Run carries out one Run, and returns it finished: its status says whether it succeeded. Cancelling ctx ends it as
// Cancelled. With a nil Run the error says why none was started, and is an *InputError if the caller can cure it.
// Beside a Run, an error says that the Run took place but could not be kept in the state folder.
func (c *Client) Run(ctx context.Context, req Request) (*v1alpha1.Run, error) {
	chrome := c.chrome.start()
	s, err := c.pick(req)
	if err != nil {
		return nil, err
	}
	h := &host{state: c.state, progress: req.Progress}
	if h.request, err = s.request(ctx, req.Inputs); err != nil {
		return nil, err
	}
	run := h.request.Run
	run.Spec.Explore = run.Spec.Explore || req.Explore

	work, err := c.resolve(ctx, h)
	if err != nil {
		return nil, s.refused(err)
	}
	if err := c.state.open(ctx); err != nil {
		return nil, err
	}
	if work.Mode == v1alpha1.ModeExplore {
		unlock, err := c.state.lock(ctx, s.automation, func() {
			h.Report(Progress{Message: "Another Run is exploring " + s.automation.Name + "; waiting for what it learns"})
		})
		if err != nil && ctx.Err() != nil {
			plan.Fail(run, protocol.Fail(v1alpha1.ReasonCancelled, "the Run was cancelled before it started"), time.Now())
			return run, c.state.saveRun(ctx, run)
		} else if err != nil {
			return nil, err
		}
		defer unlock()
		// Whoever held the lock may have learned the Script.
		if work, err = c.resolve(ctx, h); err != nil {
			return nil, s.refused(err)
		}
		if work.Mode == v1alpha1.ModeReplay {
			unlock()
		}
	}

	plan.Pin(run, h.decision)
	plan.Start(run, time.Now())
	if err := c.state.saveRun(ctx, run); err != nil {
		return nil, c.state.unusable(err)
	}
	if req.Started != nil {
		req.Started(run.DeepCopy())
	}
	runCtx, release := withReason(ctx)
	defer release()
	result := runner.Run(runCtx, work, h, runner.WithChrome(chrome.wait))
	if result.Failure != nil && result.Failure.Reason == v1alpha1.ReasonBrowserFailed {
		c.chrome.retire(chrome)
	}
	return h.conclude(ctx, result)
}

// withReason ends as ctx does, but with a Run's reason as its cause. The runner would take a caller's own cause, such as
// a signal, for a fault of the browser.
func withReason(ctx context.Context) (context.Context, func()) {
	inner, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	end := func() {
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			cancel(protocol.Fail(v1alpha1.ReasonDeadlineExceeded, "the deadline of the Run's context passed"))
		}
		cancel(protocol.Fail(v1alpha1.ReasonCancelled, "the Run was cancelled"))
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
	if h.decision, err = plan.Decide(ctx, h.request); err != nil {
		return work, err
	}
	// A replay needs no model, so a wrong setting for one must not stop it.
	if h.decision.Mode == v1alpha1.ModeExplore {
		if h.request.Model, err = c.modelFor(h.request.Automation); err != nil {
			return work, err
		}
	}
	work, err = plan.Resolve(ctx, h.request, h.decision)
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

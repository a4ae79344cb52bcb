package act

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
)

// prepare fills the step in, and reports whether its conditions hold. A step that is skipped may
// refer to values and tabs that are not there, so each is looked up only once it is needed.
func (a *action) prepare(ctx context.Context) (applies bool, err error) {
	step := a.step
	if step.When != "" {
		if applies, err = a.config.Scope.Holds(step.When); err != nil {
			return false, BadExpression("when", err)
		} else if !applies {
			return false, nil
		}
	}
	if step.Once != "" {
		if a.done.Remembered, err = a.recall(ctx); a.done.Remembered || err != nil {
			return false, err
		}
	}
	if a.tab, err = a.config.Browser.Tab(a.tabName); err != nil {
		if step.WhenVisible != nil || step.Optional {
			return false, nil
		}
		if !a.needsNoTab() {
			return false, err
		}
	}
	if step.WhenVisible != nil {
		q, err := a.queryFor("whenVisible", step.WhenVisible)
		if err != nil {
			return false, err
		}
		q.Need = browser.NeedLook
		if applies, err = a.tab.Present(ctx, q, a.stuck); !applies {
			return false, err
		}
	}
	if err := a.expand(); err != nil {
		return false, err
	}
	a.report()
	a.watch()
	return true, nil
}

// wanted reports whether the page has what makes an optional step, or a turn of the page, apply.
func (a *action) wanted(ctx context.Context) (bool, error) {
	if a.provided != nil {
		return a.provided(a, ctx)
	}
	if q := a.query; a.step.Optional {
		if q.Need == "" {
			q.Need = browser.NeedLook
		}
		return a.tab.Present(ctx, q, a.stuck)
	}
	return true, nil
}

func (a *action) needsNoTab() bool {
	switch a.step.Action {
	case v1alpha1.ActionNewTab, v1alpha1.ActionCloseTab, v1alpha1.ActionCall, v1alpha1.ActionFinish, v1alpha1.ActionAsk:
		return true
	default:
		return a.step.That != "" || a.step.Over != "" || a.step.File != ""
	}
}

// End is the error with which a step ends the Run on purpose: a finish, or an assert that has an outcome.
type End struct {
	// Outcome is empty for plain success.
	Outcome, Message string
}

func (e *End) Error() string { return e.Message }

func (a *action) finish(context.Context) error {
	message, err := a.config.Scope.Expand(a.step.Message)
	if err != nil {
		return BadExpression("message", err)
	}
	for _, outcome := range a.config.Work.Outcomes {
		if message.Shown == "" && outcome.Code == a.step.Outcome {
			message.Shown = outcome.Description
		}
	}
	return &End{Outcome: a.step.Outcome, Message: cmp.Or(message.Shown, "the Script ends here")}
}

// Succeeds reports whether the Automation counts an End as a success.
func (a *Actor) Succeeds(end *End) bool {
	return !slices.ContainsFunc(a.config.Work.Outcomes, func(o v1alpha1.Outcome) bool { return o.Code == end.Outcome && o.Result != v1alpha1.ResultSucceeded })
}

// ErrSkip is the error with which WhenAbsent's function has the step skipped.
var ErrSkip = errors.New("the step is not needed")

// WhenAbsent is called, after WhenStuck's function, while the step's target is absent. It may look for any target of the Script.
func WhenAbsent(look func(context.Context, *browser.Tab) error) Option {
	return func(a *action) {
		first := a.stuck
		a.stuck = func(ctx context.Context, absent bool) error {
			if err := first(ctx, absent); err != nil || !absent {
				return err
			}
			a.config.Browser.Seek(slices.Concat(a.sought, a.config.Work.Secrets))
			return look(ctx, a.tab)
		}
	}
}

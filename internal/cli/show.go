package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/trace"
	"rote.dev/rote/sdk"
)

// mostSteps is how many steps show lists, unless it is asked for all.
const mostSteps = 30

// traced is a Run with the trace of one attempt.
type traced struct {
	Run   *v1alpha1.Run `json:"run"`
	Trace *trace.Trace  `json:"trace"`
}

func attemptFlag(command *cobra.Command) *int32 {
	return command.Flags().Int32("attempt", 0, "the attempt's `NUMBER`, from 1 (default: the last)")
}

func openTrace(ctx context.Context, client *sdk.Client, name string, attempt int32) (t traced, err error) {
	if t.Run, err = client.FindRun(ctx, name); err != nil {
		return t, err
	}
	return traceOf(ctx, client, t.Run, attempt)
}

func traceOf(ctx context.Context, client *sdk.Client, run *v1alpha1.Run, attempt int32) (t traced, err error) {
	t.Run = run
	sdk.HideAnswers(t.Run)
	if t.Trace, err = client.Trace(ctx, t.Run, attempt); attempt != 0 && errors.Is(err, fs.ErrNotExist) {
		return t, usagef("Run %s has no attempt %d", t.Run.Name, attempt)
	}
	return t, err
}

func (a *app) showCommand() *cobra.Command {
	command := &cobra.Command{Use: "show RUN", Short: "Show how a Run went, and the evidence where it failed", Args: cobra.ExactArgs(1)}
	attempt := attemptFlag(command)
	step := command.Flags().Int("step", 0, "show the evidence of the step with this `NUMBER` (default: the one that failed)")
	all := command.Flags().Bool("all", false, "list every step of a long Run, or every item of a fan-out")
	return a.finding(command, func(ctx context.Context, client *sdk.Client, args []string) (finding, error) {
		run, err := client.FindRun(ctx, args[0])
		if err != nil {
			return finding{}, err
		} else if run.Status.Items != nil {
			return a.findItems(ctx, client, run, *all)
		}
		t, err := traceOf(ctx, client, run, *attempt)
		if err != nil {
			return finding{}, err
		}
		focus := t.Trace.Failure()
		if *step != 0 {
			if focus = stepNumbered(t.Trace, *step); focus == nil {
				return finding{}, usagef("Run %s has no step %d; it began %s", t.Run.Name, *step, count(len(t.Trace.Steps), "step"))
			}
		}
		return finding{t, func() error { a.showRun(t, focus, *all); return nil }}, nil
	})
}

func stepNumbered(t *trace.Trace, number int) *trace.Window {
	for i := range t.Steps {
		if t.Steps[i].Step == number {
			return &t.Steps[i]
		}
	}
	return nil
}

func (a *app) showRun(t traced, focus *trace.Window, all bool) {
	out, run, events := a.out, t.Run, t.Trace.Events
	out.line("%s of %s, attempt %d of %d", out.paint(bold, "Run "+run.Name), run.Spec.AutomationRef.Name, t.Trace.Attempt, len(t.Trace.Attempts))
	if run.Status.Phase.Finished() {
		a.summarise(out, run, milliseconds(events[len(events)-1].At), "")
	} else {
		out.line("%s %s", out.paint(yellow, string(cmp.Or(run.Status.Phase, v1alpha1.PhasePending))), run.Status.Message)
	}
	out.line("")
	steps := t.Trace.Steps
	if len(steps) == 0 {
		for _, e := range events {
			a.showEvent(e)
		}
	}
	last := len(steps)
	if focus != nil {
		last = focus.Step
	}
	passedOver := 0
	for i := range steps {
		w := &steps[i]
		if !all && (w.Class == trace.ClassPassed || w.Class == trace.ClassSkipped) && (w.Step <= last-mostSteps || w.Step > last+mostSteps) {
			passedOver++
			continue
		}
		out.line("%4d %s %s %s", w.Step, a.paintClass(w.Class), titleOf(w), out.paint(faint, duration(w.Duration())))
	}
	if passedOver > 0 {
		out.line("     %s", out.paint(faint, "and "+count(passedOver, "more step")+"; --all lists them"))
	}
	if focus != nil {
		out.line("\n%s", out.paint(bold, fmt.Sprintf("Step %d: %s", focus.Step, titleOf(focus))))
		for _, i := range focus.Events {
			if e := events[i]; e.Kind != trace.KindStep && e.Kind != trace.KindEnd && e.Kind != trace.KindLifecycle && noteworthy(e) {
				a.showEvent(e)
			}
		}
	}
	a.showMissing(t.Trace)
	out.line("\nSee: %s", a.viewHint(run))
}

func (a *app) showMissing(t *trace.Trace) {
	for _, missing := range t.Missing {
		a.notice("%s", missing)
	}
}

func (a *app) paintClass(class trace.Class) painted {
	colour := red
	switch class {
	case trace.ClassPassed:
		colour = green
	case trace.ClassSkipped:
		colour = faint
	case trace.ClassEscalated, trace.ClassRunning:
		colour = yellow
	}
	return a.out.paint(colour, fmt.Sprintf("%-9s", class))
}

func titleOf(w *trace.Window) string {
	switch p := w.Proposal; {
	case w.Intent != "":
		return w.Intent
	case p != nil && p.Element != nil:
		return w.Action + " " + p.Element.String()
	case p != nil && len(p.Values) > 0:
		return w.Action + " " + strings.Join(p.Values, ", ")
	}
	return w.Action
}

func milliseconds(ms float64) time.Duration { return time.Duration(ms * float64(time.Millisecond)) }

package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/trace"
	"rote.dev/rote/sdk"
)

func (a *app) compareCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "compare [A] B",
		Short: "Align two Runs by step, and show where they first diverge",
		Long: `Align two Runs by step, and show where they first diverge. Given one Run, it is compared
with the last one of its Automation that passed before it.`,
		Args: cobra.RangeArgs(1, 2),
	}
	return a.finding(command, func(ctx context.Context, client *sdk.Client, args []string) (finding, error) {
		b, err := openTrace(ctx, client, args[len(args)-1], 0)
		if err == nil && len(args) == 1 {
			args[0], err = passedBefore(ctx, client, b.Run)
		}
		if err != nil {
			return finding{}, err
		}
		first, err := openTrace(ctx, client, args[0], 0)
		if err != nil {
			return finding{}, err
		}
		comparison := trace.Compare(first.Trace, b.Trace)
		return finding{struct {
			A string `json:"a"`
			B string `json:"b"`
			trace.Comparison
		}{first.Run.Name, b.Run.Name, comparison}, func() error { a.showComparison(first, b, comparison); return nil }}, nil
	})
}

// passedBefore returns the UID of the last Run of the same Automation that came to the end of the flow.
func passedBefore(ctx context.Context, client *sdk.Client, run *v1alpha1.Run) (string, error) {
	runs, err := client.Runs(ctx)
	if err != nil {
		return "", err
	}
	place := slices.IndexFunc(runs, func(other *v1alpha1.Run) bool { return other.UID == run.UID })
	for _, other := range slices.Backward(runs[:max(place, 0)]) {
		if other.Namespace == run.Namespace && other.Spec.AutomationRef == run.Spec.AutomationRef &&
			other.Status.Phase == v1alpha1.PhaseSucceeded && other.Status.Outcome == "" && other.Status.Items == nil {
			return string(other.UID), nil
		}
	}
	return "", usagef("no Run of %s passed before %s; name two Runs", run.Spec.AutomationRef.Name, run.Name)
}

func (a *app) showComparison(first, second traced, c trace.Comparison) {
	out := a.out
	for i, side := range []traced{first, second} {
		out.line("%s %s: %s, %s", out.paint(bold, "AB"[i:i+1]), side.Run.Name, verdict(&side.Run.Status), count(len(side.Trace.Steps), "step"))
		a.showMissing(side.Trace)
	}
	out.line("")
	for i, row := range c.Rows {
		mark, w := out.paint(faint, "="), cmp.Or(row.B, row.A)
		switch {
		case row.B == nil:
			mark = out.paint(red, "A")
		case row.A == nil:
			mark = out.paint(red, "B")
		case row.Diverges():
			mark = out.paint(red, "≠")
		case len(row.Differences) > 0:
			mark = out.paint(yellow, "~")
		}
		note := out.paint(bold, "")
		if i == c.First {
			note = out.paint(bold, "  ← first divergence")
		}
		out.line("%s %4d %s%s", mark, w.Step, titleOf(w), note)
		if row.A == nil || row.B == nil {
			continue
		}
		for _, d := range row.Differences {
			out.line("       %s A: %s", out.paint(faint, fmt.Sprintf("%-15s", d.What)), cmp.Or(d.A, "none"))
			out.line("       %15s B: %s", "", cmp.Or(d.B, "none"))
		}
	}
	if c.First < 0 {
		out.line("\nThe Runs do not diverge.")
	}
}

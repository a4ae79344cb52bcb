package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/sdk"
)

func (a *app) insightsCommand() *cobra.Command {
	command := &cobra.Command{Use: "insights [AUTOMATION]", Short: "Show the fragile steps, where paths diverge, and what replaying has saved"}
	return a.inquiring(command, 0, func(_ context.Context, _ *sdk.Client, automation *v1alpha1.Automation, _ []string) (finding, error) {
		insights := sdk.InsightsOf(automation)
		return finding{insights, func() error { showInsights(a.out, insights); return nil }}, nil
	})
}

func showInsights(out *console, in sdk.Insights) {
	out.line("%s: %s, %s that passed and %d that failed", out.paint(bold, in.Automation),
		count(in.Explorations.Count, "exploration"), count(in.Replays.Count, "replay"), in.FailedReplays.Count)
	if saved := in.Saved; saved != nil {
		cost := ""
		if saved.Cost != "" {
			cost = ", which would have cost " + saved.Cost
		}
		out.line("Saved against exploring each time: %s, %s and %s%s",
			duration(time.Duration(saved.Milliseconds)*time.Millisecond), count(saved.ModelCalls, "model call"), count(saved.Tokens, "token"), cost)
	}
	section := func(title string, steps []v1alpha1.StepStatistics, describe func(v1alpha1.StepStatistics) string) {
		if len(steps) == 0 {
			out.line("%s: none", out.paint(bold, title))
			return
		}
		out.line("%s:", out.paint(bold, title))
		for _, step := range steps {
			out.line("  %s", step.Title)
			out.line("    %s", out.paint(faint, fmt.Sprintf("of %s: %s", count(step.Reached, "replay"), describe(step))))
		}
	}
	section("Fragile steps", in.Fragile, troubles)
	section("Where paths diverge", in.Diverging, func(s v1alpha1.StepStatistics) string {
		return strings.TrimSuffix(fmt.Sprintf("%d took it, %d skipped it; when %s", s.Taken, s.Skipped, s.When), "; when ")
	})
}

func troubles(s v1alpha1.StepStatistics) string {
	var parts []string
	add := func(n int64, what string) {
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, what))
		}
	}
	add(s.Failed, "failed")
	add(int64(s.Recoveries.Selector), "recovered by selector")
	add(int64(s.Recoveries.Model), "recovered by model")
	add(int64(s.Recoveries.Agent), "recovered by agent")
	add(s.Alternative, "used an alternative target")
	return strings.Join(parts, ", ")
}

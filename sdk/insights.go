package sdk

import (
	"cmp"
	"math/big"
	"slices"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
)

// Insights are what an Automation's Runs have shown since its prompt or its user's Script last changed.
type Insights struct {
	Automation    string         `json:"automation"`
	Explorations  v1alpha1.Tally `json:"explorations"`
	Replays       v1alpha1.Tally `json:"replays"`
	FailedReplays v1alpha1.Tally `json:"failedReplays"`
	// Fragile are the steps that have failed, been recovered or used an alternative target, the most troubled first.
	Fragile []v1alpha1.StepStatistics `json:"fragile"`
	// Diverging are the steps that some replays took and others skipped.
	Diverging []v1alpha1.StepStatistics `json:"diverging"`
	// Saved is absent until there has been an exploration, and a replay that passed.
	Saved *Savings `json:"saved,omitempty"`
}

// Savings are what the passing replays would have taken as average explorations, less what they took. Each may be negative.
type Savings struct {
	Milliseconds int64  `json:"milliseconds"`
	ModelCalls   int64  `json:"modelCalls"`
	Tokens       int64  `json:"tokens"`
	Cost         string `json:"cost,omitempty"`
}

// InsightsOf reads the statistics in an Automation's status.
func InsightsOf(a *v1alpha1.Automation) Insights {
	stats := &a.Status.Statistics
	insights := Insights{
		Automation: a.Name, Explorations: stats.Explorations, Replays: stats.Replays, FailedReplays: stats.FailedReplays,
		Fragile: []v1alpha1.StepStatistics{}, Diverging: []v1alpha1.StepStatistics{}, Saved: savings(stats.Explorations, stats.Replays),
	}
	for _, step := range stats.Steps {
		if plan.Trouble(step)+step.Alternative > 0 {
			insights.Fragile = append(insights.Fragile, step)
		}
		if step.Taken > 0 && step.Skipped > 0 {
			insights.Diverging = append(insights.Diverging, step)
		}
	}
	slices.SortStableFunc(insights.Fragile, func(a, b v1alpha1.StepStatistics) int { return cmp.Compare(plan.Trouble(b), plan.Trouble(a)) })
	return insights
}

func savings(explored, replayed v1alpha1.Tally) *Savings {
	if explored.Count == 0 || replayed.Count == 0 {
		return nil
	}
	saved := func(exploring, replaying int64) int64 { return exploring*replayed.Count/explored.Count - replaying }
	e, r := explored.Usage, replayed.Usage
	s := &Savings{
		Milliseconds: saved(explored.Milliseconds, replayed.Milliseconds),
		ModelCalls:   saved(e.ModelCalls, r.ModelCalls),
		Tokens:       saved(e.InputTokens+e.OutputTokens, r.InputTokens+r.OutputTokens),
	}
	if cost := protocol.Amount(e.Cost); cost != nil {
		cost.Mul(cost, big.NewRat(replayed.Count, explored.Count))
		s.Cost = protocol.Decimal(cost.Sub(cost, cmp.Or(protocol.Amount(r.Cost), new(big.Rat))))
	}
	return s
}

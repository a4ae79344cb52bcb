package plan

import (
	"cmp"
	"slices"
	"strings"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

const (
	maxStepStatistics = 100
	// staleAfter is how many replays may pass a step by before it is forgotten.
	staleAfter = 200
	maxChanges = 50
	maxLine    = 300
	maxKey     = 80
	maxTitle   = 120
	// maxStepMillis is far above any step's time, and keeps sums from overflowing.
	maxStepMillis = 1 << 32
)

// acceptFacts bounds what a Result tells of its steps and changes.
func acceptFacts(result *protocol.Result) {
	result.Changes = slices.Clone(result.Changes[:min(len(result.Changes), maxChanges)])
	for i, change := range result.Changes {
		result.Changes[i] = clip(strings.Join(strings.Fields(change), " "), maxLine)
	}
	result.Steps = slices.Clone(result.Steps[:min(len(result.Steps), protocol.MaxStepFacts)])
	for i := range result.Steps {
		step := &result.Steps[i]
		if len(step.Key) > maxKey {
			step.Key = hash(step.Key)
		}
		step.Title, step.When, step.MS = clip(step.Title, maxTitle), clip(step.When, maxTitle), min(max(step.MS, 0), maxStepMillis)
		step.Rung = v1alpha1.Recovery(clip(string(step.Rung), maxKey))
	}
	result.Adopted = clip(result.Adopted, maxKey)
	r := &result.Recoveries
	r.Selector, r.Model, r.Agent = max(r.Selector, 0), max(r.Model, 0), max(r.Agent, 0)
}

// tally adds an attempt to the statistics. One that was cut short on purpose says nothing of the Script.
func tally(status *v1alpha1.AutomationStatus, run *v1alpha1.Run, lesson Lesson) {
	result, stats := lesson.Result, &status.Statistics
	into := &stats.Replays
	switch {
	case result.Outcome == v1alpha1.OutcomeDryRun, result.Outcome == v1alpha1.OutcomeAlreadyDone, reasonOf(result) == v1alpha1.ReasonCancelled:
		return
	case run.Status.Mode == v1alpha1.ModeExplore && result.Script == nil:
		return
	case run.Status.Mode == v1alpha1.ModeExplore:
		into, result.Steps = &stats.Explorations, nil
	case result.Failure != nil && !result.Declared():
		into = &stats.FailedReplays
	}
	into.Count++
	into.Milliseconds += max(lesson.Took.Milliseconds(), 0)
	into.Usage = protocol.AddUsage(into.Usage, result.Usage)

	replay := stats.Replays.Count + stats.FailedReplays.Count
	for _, facts := range result.Steps {
		i := slices.IndexFunc(stats.Steps, func(s v1alpha1.StepStatistics) bool { return s.Key == facts.Key })
		if i < 0 {
			i, stats.Steps = len(stats.Steps), append(stats.Steps, v1alpha1.StepStatistics{Key: facts.Key})
		}
		tallyStep(&stats.Steps[i], facts, replay)
	}
	stats.Steps = slices.DeleteFunc(stats.Steps, func(s v1alpha1.StepStatistics) bool { return replay-s.LastReplay > staleAfter })
	if len(stats.Steps) > maxStepStatistics {
		notable := func(s v1alpha1.StepStatistics) int { return countTrue(Trouble(s)+s.Skipped+s.Alternative > 0) }
		slices.SortStableFunc(stats.Steps, func(a, b v1alpha1.StepStatistics) int {
			return cmp.Or(cmp.Compare(notable(b), notable(a)), cmp.Compare(b.LastReplay, a.LastReplay))
		})
		stats.Steps = stats.Steps[:maxStepStatistics]
	}
}

func tallyStep(s *v1alpha1.StepStatistics, facts protocol.StepFacts, replay int64) {
	s.Title, s.When, s.LastReplay = facts.Title, facts.When, replay
	s.Reached++
	s.Milliseconds += facts.MS
	s.Taken += int64(countTrue(facts.Taken > 0))
	s.Skipped += int64(countTrue(facts.Skipped > 0))
	s.Failed += int64(countTrue(facts.Failed > 0))
	s.Alternative += int64(countTrue(facts.Alternative > 0))
	switch facts.Rung {
	case v1alpha1.RecoverySelector:
		s.Recoveries.Selector++
	case v1alpha1.RecoveryModel:
		s.Recoveries.Model++
	case v1alpha1.RecoveryAgent:
		s.Recoveries.Agent++
	}
}

// Trouble counts a step's failures and recoveries.
func Trouble(s v1alpha1.StepStatistics) int64 {
	return s.Failed + int64(s.Recoveries.Selector) + int64(s.Recoveries.Model) + int64(s.Recoveries.Agent)
}

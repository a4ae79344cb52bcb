package trace

import (
	"slices"
	"strings"

	"rote.dev/rote/api/v1alpha1"
)

// rule returns what the public may see of one value, or nil.
type rule func(value any) any

// measure lets a number or a truth through.
func measure(value any) any {
	switch value.(type) {
	case float64, bool:
		return value
	}
	return nil
}

// presence says only that there was a text.
func presence(any) any { return leftOut }

// oneOf lets through the words that Rote itself uses, and puts otherwise in the place of any other.
func oneOf[S ~string](otherwise any, words ...S) rule {
	return func(value any) any {
		if text, ok := value.(string); ok && slices.Contains(words, S(text)) {
			return text
		}
		return otherwise
	}
}

// allowed is all that a public export has, by path.
var allowed = func() map[string]rule {
	rules := map[string]rule{}
	allow := func(r rule, paths string) {
		for path := range strings.FieldsSeq(paths) {
			rules[path] = r
		}
	}
	allow(measure, `event.at event.attempt event.step window.step window.from window.to start.version start.dryRun lifecycle.ms
		proposal.candidates proposal.confidence result.ms result.skipped result.dispatched result.repeatable network.status network.ms
		navigation.status dialog.accepted model.ms question.approval answer.approve run.spec.dryRun run.spec.explore run.status.retries
		run.status.recoveries.selector run.status.recoveries.model run.status.recoveries.agent`)
	for _, usage := range []string{"model.usage", "end.usage", "run.status.usage"} {
		allow(measure, usage+".modelCalls "+usage+".inputTokens "+usage+".outputTokens")
	}
	allow(presence, "missing lifecycle.error result.error result.outcome network.error model.error end.outcome end.failure.message run.status.outcome")
	allow(oneOf(string(KindNote), KindStart, KindLifecycle, KindStep, KindProposal, KindDecision, KindResult, KindQuestion, KindAnswer, KindChoice,
		KindModel, KindPicture, KindStructure, KindNavigation, KindDialog, KindConsole, KindNetwork, KindLive, KindEnd), "event.kind")
	allow(oneOf(nil, v1alpha1.Actions...), "step.action proposal.action window.action")
	allow(oneOf("Other", v1alpha1.OwnReasons...), "result.reason end.failure.reason run.status.reason")
	allow(oneOf(nil, v1alpha1.ModeExplore, v1alpha1.ModeReplay), "start.mode run.status.mode")
	allow(oneOf(nil, v1alpha1.PhasePending, v1alpha1.PhaseRunning, v1alpha1.PhaseWaiting, v1alpha1.PhaseSucceeded, v1alpha1.PhaseFailed, v1alpha1.PhaseCancelled), "run.status.phase")
	allow(oneOf(nil, v1alpha1.RiskSafe, v1alpha1.RiskReview, v1alpha1.RiskApproval), "decision.risk")
	allow(oneOf(nil, v1alpha1.RecoverySelector, v1alpha1.RecoveryModel, v1alpha1.RecoveryAgent), "proposal.rung")
	allow(oneOf(nil, VerdictAllowed, VerdictBlocked, VerdictEscalated), "decision.verdict")
	allow(oneOf(nil, ClassPassed, ClassSkipped, ClassWrong, ClassBlocked, ClassEscalated, ClassFailed, ClassRunning), "window.class")
	allow(oneOf(nil, StagePod, StageClaim, StageChrome, StageAttach, StageCleanup, StageStatus), "lifecycle.stage")
	allow(oneOf(nil, "GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"), "network.method")
	allow(oneOf(nil, "debug", "log", "info", "warning", "error"), "console.level")
	return rules
}()

// holders are the paths of the objects that hold what is allowed.
var holders = func() map[string]bool {
	paths := map[string]bool{}
	for path := range allowed {
		for at := strings.LastIndexByte(path, '.'); at > 0; at = strings.LastIndexByte(path[:at], '.') {
			paths[path[:at]] = true
		}
	}
	return paths
}()

func public(path string, value any) any {
	if rule := allowed[path]; rule != nil {
		return rule(value)
	}
	if _, object := value.(map[string]any); object && holders[path] {
		return value
	}
	if !strings.Contains(path, ".") {
		return map[string]any{}
	}
	return nil
}

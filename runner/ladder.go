package runner

import (
	"context"
	"slices"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/model"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/script"
	"rote.dev/rote/runner/internal/act"
	"rote.dev/rote/runner/internal/agent"
	"rote.dev/rote/runner/internal/heal"
	"rote.dev/rote/runner/internal/replay"
)

// ladder holds the rungs that need a model. The first rung has been tried while the step waited.
type ladder struct {
	*attempt
	agent  *agent.Agent
	player *replay.Player
	// base is the Script that the draft began as.
	base    *v1alpha1.ScriptSpec
	hasTurn bool
	// declined is the digest of the last Script from a Turn that this Run could not go on with.
	declined string
	// asked holds the steps that the second rung has had, with how they first failed.
	asked map[string]*protocol.Failure
}

// recover is given a step that has failed, and returns how many steps of its list are still to be taken.
func (l *ladder) recover(ctx context.Context, stop *act.Stop) (left int, err error) {
	steps := *stop.Steps
	key, again := script.StepKeys(stop.Block, steps)[stop.At], len(steps)-stop.At
	if first := l.asked[key]; first != nil && stop.Failure.Reason == v1alpha1.ReasonTargetNotFound {
		stop.Failure = first
	}
	// All that a model could do for a refused password is to name the outcome.
	if l.actor.SignInRefused(ctx) && len(l.work.Outcomes) == 0 {
		return 0, stop.Failure
	}
	byModel := l.asked[key] == nil && fitsModel(stop)
	if !byModel && (l.work.Recovery != v1alpha1.RecoveryAgent || !l.agent.Wants(stop)) {
		return 0, stop.Failure
	}
	if adopted, err := l.awaitTurn(ctx, stop); err != nil || adopted {
		return len(*stop.Steps) - stop.At, err
	}
	if byModel {
		l.asked[key] = stop.Failure
		l.actor.RetryWith(heal.Model{Complete: l.complete})
		return again, nil
	}
	if left, err = l.agent.TakeOver(ctx, stop); err == nil {
		l.result.Recoveries.Agent++
		l.player.Recovered(key, v1alpha1.RecoveryAgent)
	}
	return left, err
}

// fitsModel reports a step for which naming another element could be all that is needed.
func fitsModel(stop *act.Stop) bool {
	step := &(*stop.Steps)[stop.At]
	reads := step.Action == v1alpha1.ActionAssert || step.Action == v1alpha1.ActionExtract
	lost := stop.Failure.Reason == v1alpha1.ReasonTargetNotFound && !stop.Blocked || stop.Failure.Reason == v1alpha1.ReasonTargetAmbiguous
	return lost && !reads && !stop.Dispatched && act.Repairable(step)
}

// awaitTurn waits while another Run repairs the Script, and reports whether this one can go on with what that has learned.
func (l *ladder) awaitTurn(ctx context.Context, stop *act.Stop) (adopted bool, err error) {
	if l.hasTurn || l.work.Mode == v1alpha1.ModeExplore {
		return false, nil
	}
	resume := l.pause()
	turn, err := l.host.Turn(ctx)
	resume()
	switch {
	case ctx.Err() != nil:
		return false, context.Cause(ctx)
	case err != nil:
		return false, protocol.Fail(stop.Failure.Reason, "%s. It was not repaired: %v", stop.Failure.Message, err)
	case turn.Refused != "":
		return false, protocol.Fail(stop.Failure.Reason, "%s. It was not repaired: %s", stop.Failure.Message, turn.Refused)
	case turn.Script != nil && !stop.Dispatched && script.Digest(turn.Script) != script.Digest(l.base) && l.goesOnIn(turn.Script, stop):
		l.base = turn.Script
		*l.agent.Script = *turn.Script.DeepCopy()
		if *stop.Steps = l.agent.Script.Steps; stop.Block != "" {
			*stop.Steps = script.BlockOf(l.agent.Script, stop.Block)
		}
		l.actor.DeclareNew(slices.Collect(script.Steps(l.agent.Script)))
		return true, nil
	case turn.Script != nil && script.Digest(turn.Script) != l.declined:
		// The Host hands each Script over once, and this Run has no turn yet.
		l.declined = script.Digest(turn.Script)
		return l.awaitTurn(ctx, stop)
	}
	if l.hasTurn = true; turn.Budget != nil {
		// Such a Run has had no budget, so the client that this replaces has spent nothing.
		l.work.Budget, l.model = *turn.Budget, nil
	}
	return false, nil
}

// goesOnIn reports whether a newer Script has the steps that were taken in the same places, so that none is repeated or left out.
func (l *ladder) goesOnIn(newer *v1alpha1.ScriptSpec, stop *act.Stop) bool {
	for block, at := range l.player.Places() {
		mine, theirs := l.agent.Script.Steps, newer.Steps
		if block != "" {
			mine, theirs = script.BlockOf(l.agent.Script, block), script.BlockOf(newer, block)
		}
		if block != stop.Block {
			at++
		}
		if len(theirs) < max(at, 1) || !slices.Equal(script.StepKeys(block, mine[:at]), script.StepKeys(block, theirs[:at])) {
			return false
		}
	}
	return true
}

func (a *attempt) complete(ctx context.Context, request model.Request) (*model.Reply, error) {
	client, err := a.modelClient()
	if err != nil {
		return nil, err
	}
	return agent.Complete(ctx, client, a.folder.trace, request)
}

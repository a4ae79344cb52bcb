package plan

import (
	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

func budgetOf(a *v1alpha1.Automation) protocol.Budget {
	work := protocol.Work{Budget: protocol.Budget{ModelCalls: DefaultModelCalls, Tokens: DefaultTokens}}
	applySettings(&work, &a.Spec)
	return work.Budget
}

func minus(budget protocol.Budget, spent v1alpha1.Usage) protocol.Budget {
	return protocol.Budget{ModelCalls: max(budget.ModelCalls-spent.ModelCalls, 0), Tokens: max(budget.Tokens-spent.InputTokens-spent.OutputTokens, 0)}
}

func least(a, b protocol.Budget) protocol.Budget {
	return protocol.Budget{ModelCalls: min(a.ModelCalls, b.ModelCalls), Tokens: min(a.Tokens, b.Tokens)}
}

// Unspent returns the part of a batch's budget that is neither spent nor set aside. recorded is the parent's
// status.usage, and others are its children that are not counted in that. Without the asker among them, it is
// the Turn.Budget of a child that has no share.
func Unspent(a *v1alpha1.Automation, recorded *v1alpha1.Usage, others []*v1alpha1.Run) protocol.Budget {
	left := budgetOf(a)
	if recorded != nil {
		left = minus(left, *recorded)
	}
	for _, child := range others {
		switch status := &child.Status; {
		case !status.Phase.Finished() && child.Spec.Item != nil && child.Spec.Item.Share != nil:
			left = minus(left, v1alpha1.Usage{ModelCalls: child.Spec.Item.Share.ModelCalls, InputTokens: child.Spec.Item.Share.Tokens})
		case !status.Phase.Finished() && status.Runner != nil && status.Runner.Usage != nil:
			left = minus(left, TotalUsage(child, *status.Runner.Usage))
		case status.Usage != nil:
			left = minus(left, *status.Usage)
		}
	}
	return left
}

// room returns how many children may start, and the share of each. One that explores runs alone, with all
// that is left. Those that ask divide it. Plain replays get none, and repair in turn.
func (b *Batch) room(a *v1alpha1.Automation, parent *v1alpha1.Run, active []*v1alpha1.Run, explore, asks bool) (int, *v1alpha1.Share) {
	slots := int64(DefaultParallelism)
	if given := a.Spec.ForEach.Parallelism; given != nil {
		slots = int64(*given)
	}
	if slots -= int64(len(active)); slots <= 0 || !explore && !asks {
		return int(max(slots, 0)), nil
	}
	for _, child := range active {
		// One with no share may yet take all that is left in its turn.
		if explore || child.Spec.Item == nil || child.Spec.Item.Share == nil {
			return 0, nil
		}
	}
	left := Unspent(a, &b.usage, active)
	if left.ModelCalls == 0 || left.Tokens == 0 {
		if len(active) == 0 {
			b.Halt(protocol.Fail(v1alpha1.ReasonBudgetExceeded, "the batch has spent spec.budget, which covers all its items"))
		}
		return 0, nil
	}
	// A share is worth having only if it is no smaller than what an item has needed so far, and holds a page.
	const leastTokens = 20_000
	slots = min(slots, int64(parent.Status.Items.Pending), left.ModelCalls/max(b.mostCalls, 1), left.Tokens/leastTokens)
	if explore || slots == 0 && len(active) == 0 {
		slots = 1
	} else if slots == 0 {
		return 0, nil
	}
	return int(slots), &v1alpha1.Share{ModelCalls: left.ModelCalls / slots, Tokens: left.Tokens / slots}
}

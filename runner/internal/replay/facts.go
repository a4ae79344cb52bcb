package replay

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/runner/internal/act"
)

// Facts tells how the Script's steps went, in the order in which they were first come to.
func (p *Player) Facts() []protocol.StepFacts { return p.facts }

// Recovered notes that a step needed a rung which took its place.
func (p *Player) Recovered(key string, rung v1alpha1.Recovery) {
	if i := slices.IndexFunc(p.facts, func(f protocol.StepFacts) bool { return f.Key == key }); i >= 0 {
		p.facts[i].Rung, p.facts[i].Failed = rung, 0
	}
}

func (p *Player) tally(key, block string, index int, step *v1alpha1.Step, done act.Done, failed bool, took time.Duration) {
	i, known := p.tallied[key]
	if !known {
		if i = len(p.facts); i >= protocol.MaxStepFacts {
			return
		}
		p.tallied[key], p.facts = i, append(p.facts, protocol.StepFacts{Key: key, Title: titleOf(block, index, step), When: step.When})
	}
	facts := &p.facts[i]
	switch {
	case failed:
		facts.Failed = 1
	case done.Skipped:
		facts.Skipped++
	default:
		facts.Taken, facts.Failed = facts.Taken+1, 0
	}
	facts.Rung, facts.Alternative = cmp.Or(done.Rung, facts.Rung), cmp.Or(int32(done.Alternative), facts.Alternative) //nolint:gosec // A step has few.
	facts.MS += took.Milliseconds()
}

func titleOf(block string, index int, step *v1alpha1.Step) string {
	what := string(step.Action)
	if step.Target != nil {
		what += " " + browser.Describe(step.Target)
	}
	title := fmt.Sprintf("step %d: %.120s", index+1, cmp.Or(step.Intent, what))
	if block != "" {
		return "block " + block + ", " + title
	}
	return title
}

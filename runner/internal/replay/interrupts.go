package replay

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"rote.dev/rote/internal/browser"
	"rote.dev/rote/runner/internal/act"
)

// interruptedError says which interrupt's target shows.
type interruptedError struct{ index int }

func (e interruptedError) Error() string { return fmt.Sprintf("interrupt %d applies", e.index+1) }

// undisturbed takes a step. Each interrupt that gets in its way runs once, and the step is tried again.
func (p *Player) undisturbed(ctx context.Context, position string, take func(...act.Option) (act.Done, error)) (act.Done, error) {
	spent := slices.Clone(p.interrupting)
	for {
		done, err := take(p.at(position), act.WhenStuck(func(ctx context.Context, tab *browser.Tab, _ bool) error {
			return p.interruption(ctx, tab, spent)
		}))
		interrupted, ok := errors.AsType[interruptedError](err)
		if !ok {
			return done, err
		}
		spent = append(spent, interrupted.index)
		p.interrupting = append(p.interrupting, interrupted.index)
		before := p.proof
		err = p.ledBlock(ctx, p.spec.Interrupts[interrupted.index].Block, position+", interrupt")
		// Closing a banner neither proves the flow nor takes its proof away.
		p.interrupting, p.proof.shown = p.interrupting[:len(p.interrupting)-1], before.shown
		if err != nil {
			return done, err
		}
	}
}

func (p *Player) at(position string) act.Option {
	if p.number == 0 {
		return act.At(position, 0, 0)
	}
	return act.At(position, p.number, len(p.spec.Steps))
}

func (p *Player) interruption(ctx context.Context, tab *browser.Tab, spent []int) error {
	for i := range p.spec.Interrupts {
		// A target that needs a value which is not there yet cannot be showing.
		target, _, _, err := p.actor.Scope().ExpandTarget(&p.spec.Interrupts[i].Target)
		if err != nil || slices.Contains(spent, i) {
			continue
		}
		if shows, err := tab.Shows(ctx, target); err != nil {
			return err
		} else if shows {
			return interruptedError{i}
		}
	}
	return nil
}

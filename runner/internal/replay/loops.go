package replay

import (
	"context"
	"fmt"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/script"
	"rote.dev/rote/runner/internal/act"
)

func (p *Player) forEach(ctx context.Context, step *v1alpha1.Step, items []act.Item, position string) error {
	err := p.actor.Loop(step, p.body(step), func(pass func(func() error) error) error {
		for i, item := range items {
			p.actor.Bind(step.As, item)
			if err := pass(func() error { return p.block(ctx, step.Block, fmt.Sprintf("%s, item %d", position, i+1)) }); err != nil {
				return err
			}
		}
		return nil
	})
	// A target that matches nothing may be out of date, so only the Script's author can say that no rows is a success.
	if script.Proves(p.spec, step) && (len(items) > 0 || step.Min != nil || step.Over != "") {
		p.proof.count++
		p.proof.afterLoop(true)
	}
	return err
}

func (p *Player) paginate(ctx context.Context, step *v1alpha1.Step, position string) error {
	return p.actor.Loop(step, p.body(step), func(pass func(func() error) error) error {
		for pages, proofs := (act.Pages{}), p.proof.count; ; {
			at := fmt.Sprintf("%s, page %d", position, len(pages)+1)
			if err := pass(func() error { return p.block(ctx, step.Block, at) }); err != nil {
				return err
			}
			p.proof.afterLoop(p.proof.count > proofs)
			if step.Until != "" {
				if enough, err := p.actor.Scope().Holds(step.Until); err != nil {
					return act.BadExpression(position+": until", err)
				} else if enough {
					return nil
				}
			}
			done, err := p.undisturbed(ctx, at, func(options ...act.Option) (act.Done, error) {
				return p.actor.Turn(ctx, step, pages, append(options, act.Recovering(position))...)
			})
			if err != nil || done.Skipped {
				return err
			}
		}
	})
}

// body returns the steps that save into a loop's pass, which those of an inner loop with a saveAs do not.
func (p *Player) body(loop *v1alpha1.Step) []*v1alpha1.Step {
	return script.Reach(p.spec, loop.Block, func(inner *v1alpha1.Step) bool { return inner.SaveAs == "" })
}

// Package replay interprets a Script.
package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/script"
	"rote.dev/rote/runner/internal/act"
)

// player is one replay.
type player struct {
	actor *act.Actor
	spec  *v1alpha1.ScriptSpec
	// number is the Script's own step that is under way.
	number int
	// interrupting are the interrupts whose blocks are running.
	interrupting []int
	proof        proof
}

// Run takes a Script's steps, and stops at the first that fails. An *act.End says that a step ended the Run on purpose.
func Run(ctx context.Context, actor *act.Actor, spec *v1alpha1.ScriptSpec) error {
	p := &player{actor: actor, spec: spec}
	actor.Declare(slices.Collect(script.Steps(spec)))
	for i := range spec.Steps {
		p.number = i + 1
		if err := p.step(ctx, &spec.Steps[i], fmt.Sprintf("step %d", i+1)); err != nil {
			return err
		}
	}
	return p.proof.check("the Script")
}

// block runs a block. from is the position of what runs it.
func (p *player) block(ctx context.Context, name, from string) error {
	steps := script.BlockOf(p.spec, name)
	for i := range steps {
		if err := p.step(ctx, &steps[i], fmt.Sprintf("%s, block %s, step %d", from, name, i+1)); err != nil {
			return err
		}
	}
	return nil
}

// ledBlock runs a block that evidence on the page led to, so that a finish in it needs no further proof.
func (p *player) ledBlock(ctx context.Context, name, from string) error {
	p.proof.led++
	defer func() { p.proof.led-- }()
	return p.block(ctx, name, from)
}

func (p *player) step(ctx context.Context, step *v1alpha1.Step, position string) error {
	done, err := p.undisturbed(ctx, position, func(options ...act.Option) (act.Done, error) { return p.actor.Do(ctx, step, options...) })
	if end, ok := errors.AsType[*act.End](err); ok && step.Action == v1alpha1.ActionFinish && step.WhenVisible == nil && p.actor.Succeeds(end) {
		return cmp.Or(p.proof.checkFinish(position), err)
	}
	if done.Remembered && script.Proves(p.spec, step) {
		p.proof.count++
		p.proof.afterLoop(true)
	}
	if err != nil || done.Skipped {
		return err
	}
	p.proof.note(step, done)
	if step.Block == "" {
		return nil
	}
	return p.actor.Once(done.Once, func() (bool, error) {
		err := p.enter(ctx, step, done, position)
		return !p.proof.owed, err
	})
}

// enter runs the block of a step.
func (p *player) enter(ctx context.Context, step *v1alpha1.Step, done act.Done, position string) error {
	switch step.Action {
	case v1alpha1.ActionCall:
		if step.WhenVisible != nil {
			return p.ledBlock(ctx, step.Block, position)
		}
		return p.block(ctx, step.Block, position)
	case v1alpha1.ActionForEach:
		return p.forEach(ctx, step, done.Items, position)
	case v1alpha1.ActionPaginate:
		return p.paginate(ctx, step, position)
	default:
		return nil
	}
}

func (p *player) forEach(ctx context.Context, step *v1alpha1.Step, items []act.Item, position string) error {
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

func (p *player) paginate(ctx context.Context, step *v1alpha1.Step, position string) error {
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
			done, err := p.undisturbed(ctx, at, func(options ...act.Option) (act.Done, error) { return p.actor.Turn(ctx, step, pages, options...) })
			if err != nil || done.Skipped {
				return err
			}
		}
	})
}

// body returns the steps that save into a loop's pass, which those of an inner loop with a saveAs do not.
func (p *player) body(loop *v1alpha1.Step) []*v1alpha1.Step {
	return script.Reach(p.spec, loop.Block, func(inner *v1alpha1.Step) bool { return inner.SaveAs == "" })
}

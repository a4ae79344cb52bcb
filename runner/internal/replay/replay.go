// Package replay interprets a Script.
package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/script"
	"rote.dev/rote/runner/internal/act"
)

// maxTaken is how many of the last steps the agent is told of.
const maxTaken = 60

// Player takes the steps of one attempt.
type Player struct {
	// TakeOver, if set, is given a step that has failed. It returns how many steps at the end of the
	// list are still to be taken, or an error that ends the Run.
	TakeOver func(context.Context, *act.Stop) (left int, err error)
	// Restored says that the browser began with a profile, so that a sign-in may not be needed.
	Restored bool

	actor *act.Actor
	// spec may grow and change between steps.
	spec *v1alpha1.ScriptSpec
	// number is the Script's own step that is under way, or 0 while the agent chooses the steps.
	number int
	// interrupting are the interrupts whose blocks are running.
	interrupting []int
	proof        proof
	taken        []*v1alpha1.Step
	// places holds the index of the step under way in each list that is being taken.
	places  map[string]int
	facts   []protocol.StepFacts
	tallied map[string]int
	// teach stands for the block that the Script does not have yet.
	teach func(context.Context) error
}

// New returns a Player of a Script.
func New(actor *act.Actor, spec *v1alpha1.ScriptSpec) *Player {
	actor.Declare(slices.Collect(script.Steps(spec)))
	return &Player{actor: actor, spec: spec, places: map[string]int{}, tallied: map[string]int{}}
}

// Play takes the Script's steps from an index on, and stops at the first that fails for good.
// An *act.End says that a step ended the Run on purpose.
func (p *Player) Play(ctx context.Context, from int) error {
	defer func() { p.number = 0 }()
	return p.list(ctx, "", from, "")
}

// Places returns the index of the step under way in each list that is being taken, by its block's name.
func (p *Player) Places() map[string]int { return p.places }

// Proved reports why the path that was taken does not show success.
func (p *Player) Proved() error { return p.proof.check("the Script") }

// Take takes a step that the agent has chosen. If it leads to a block that the Script lacks, teach takes that block's first pass.
func (p *Player) Take(ctx context.Context, step *v1alpha1.Step, teach func(context.Context) error, options ...act.Option) (act.Done, error) {
	defer func(number int, outer func(context.Context) error) { p.number, p.teach = number, outer }(p.number, p.teach)
	p.number, p.teach = 0, teach
	return p.step(ctx, step, "the agent's step", options...)
}

func (p *Player) steps(block string) *[]v1alpha1.Step {
	if block == "" {
		return &p.spec.Steps
	}
	if i := slices.IndexFunc(p.spec.Blocks, func(b v1alpha1.Block) bool { return b.Name == block }); i >= 0 {
		return &p.spec.Blocks[i].Steps
	}
	return nil
}

// block runs a block. from is the position of what runs it.
func (p *Player) block(ctx context.Context, name, from string) error {
	if p.steps(name) == nil {
		return p.teach(ctx)
	}
	return p.list(ctx, name, 0, fmt.Sprintf("%s, block %s, ", from, name))
}

// givenUpError marks a failure that the agent has had, so that the steps around it do not hand it over again.
type givenUpError struct{ error }

func (e givenUpError) Unwrap() error { return e.error }

func (p *Player) list(ctx context.Context, block string, from int, prefix string) error {
	defer delete(p.places, block)
	keys := script.StepKeys(block, *p.steps(block))
	for i := from; i < len(*p.steps(block)); i++ {
		if p.places[block] = i; block == "" {
			p.number = i + 1
		}
		step, began := &(*p.steps(block))[i], time.Now()
		done, skipped, err := p.stepOrSkip(ctx, *p.steps(block), i, fmt.Sprintf("%sstep %d", prefix, i+1), act.Recovering(keys[i]))
		failure, failed := errors.AsType[*protocol.Failure](err)
		// The Script may have been replaced while a block of this step ran.
		if len(keys) != len(*p.steps(block)) {
			keys = script.StepKeys(block, *p.steps(block))
		}
		if p.tally(keys[i], block, i, step, done, failed && step.Block == "", time.Since(began)); err == nil {
			i += max(skipped-1, 0)
			continue
		}
		if _, given := errors.AsType[givenUpError](err); !failed || given || p.TakeOver == nil || ctx.Err() != nil {
			return err
		}
		steps := slices.Clone(*p.steps(block))
		left, err := p.TakeOver(ctx, &act.Stop{Steps: &steps, Block: block, At: i, Dispatched: done.Dispatched, Blocked: done.Blocked, Failure: failure, Taken: p.taken})
		if *p.steps(block) = steps; err != nil {
			return givenUpError{err}
		}
		i, keys = len(steps)-left-1, script.StepKeys(block, steps)
	}
	return nil
}

// ledBlock runs a block that evidence on the page led to, so that a finish in it needs no further proof.
func (p *Player) ledBlock(ctx context.Context, name, from string) error {
	p.proof.led++
	defer func() { p.proof.led-- }()
	return p.block(ctx, name, from)
}

func (p *Player) step(ctx context.Context, step *v1alpha1.Step, position string, own ...act.Option) (act.Done, error) {
	done, err := p.undisturbed(ctx, position, func(options ...act.Option) (act.Done, error) {
		return p.actor.Do(ctx, step, append(options, own...)...)
	})
	if end, ok := errors.AsType[*act.End](err); ok && step.Action == v1alpha1.ActionFinish && step.WhenVisible == nil && p.actor.Succeeds(end) {
		return done, cmp.Or(p.proof.checkFinish(position), err)
	}
	if done.Remembered && script.Proves(p.spec, step) {
		p.proof.count++
		p.proof.afterLoop(true)
	}
	if err != nil || done.Skipped {
		return done, err
	}
	p.proof.note(step, done)
	if p.taken = append(p.taken[max(len(p.taken)-maxTaken, 0):], step); step.Block == "" {
		return done, nil
	}
	// Part of a loop has been done, so whatever fails in it, the loop is not begun again.
	done.Dispatched = true
	return done, p.actor.Once(done.Once, func() (bool, error) {
		err := p.enter(ctx, step, done, position)
		return !p.proof.owed, err
	})
}

// enter runs the block of a step.
func (p *Player) enter(ctx context.Context, step *v1alpha1.Step, done act.Done, position string) error {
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

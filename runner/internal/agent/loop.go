package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/script"
)

// maxLoops is how deeply the model may nest loops. Each may take two levels of blocks.
const maxLoops = 3

// loop is a forEach whose first pass the model is showing.
type loop struct {
	step *v1alpha1.Step
	// tab and address are where its list is.
	tab, address string
}

func (l *loop) onPage(e *explorer) bool {
	return l.step.Target != nil && e.tab == l.tab && bare(e.page.URL) == bare(l.address)
}

// bare is an address without its query, which a way back to a list may not keep.
func bare(address string) string {
	address, _, _ = strings.Cut(address, "?")
	return strings.TrimRight(address, "/#")
}

// beginLoop takes a whole loop. The model chooses the steps of its first pass, and the others replay them.
func (e *explorer) beginLoop(ctx context.Context, p *proposal) (err error) {
	if len(e.loops) >= maxLoops {
		return fmt.Errorf("loops nest at most %d deep", maxLoops)
	}
	step := e.blank(p)
	step.As, step.SaveAs = "entry", p.Name
	for n := 2; slices.ContainsFunc(e.loops, func(l *loop) bool { return l.step.As == step.As }) || e.inputs.has(step.As); n++ {
		step.As = fmt.Sprint("entry", n)
	}
	step.Block = script.FreeBlockName(e.Script, "each-"+step.As)
	if p.Limit > 0 {
		step.Limit = &p.Limit
	}
	if p.Ref == "" && p.Value != nil {
		step.Over = unbraced(*p.Value)
	} else if step.Target, err = e.listOf(ctx, p); err != nil {
		return err
	}
	if err := e.check(step); err != nil {
		return err
	}
	l := &loop{step: step, tab: e.tab, address: e.page.URL}
	if step.Target != nil {
		if err := e.startsWith(ctx, l, p.Ref); err != nil {
			return err
		}
	}
	taught := false
	p.teach = func(ctx context.Context) error {
		taught = true
		return e.teach(ctx, l)
	}
	whole, err := e.paged(ctx, p, step)
	if err == nil {
		err = e.take(ctx, p, whole)
	}
	if err == nil && !taught {
		e.path.moves = e.path.moves[:len(e.path.moves)-1]
		return errors.New("the loop has no items, so nothing can be learned from it")
	}
	return err
}

func (e *explorer) listOf(ctx context.Context, p *proposal) (*v1alpha1.Target, error) {
	target, err := withTab(ctx, e, func(ctx context.Context, _ *browser.Tab) (*v1alpha1.Target, error) {
		return e.page.SuggestList(ctx, p.Ref, e.inputs.bindings)
	})
	if err == nil && p.By != "" {
		target.HasText = e.inputs.generalise(p.By)
	}
	return target, err
}

// startsWith checks that the element which the model will use is in the loop's first item.
func (e *explorer) startsWith(ctx context.Context, l *loop, ref string) error {
	first, err := withTab(ctx, e, func(ctx context.Context, tab *browser.Tab) (*v1alpha1.Target, error) {
		target, _, _, err := e.inputs.scope.ExpandTarget(l.step.Target)
		if err != nil {
			return nil, nil //nolint:nilerr // Then no item is the first.
		}
		pins, err := tab.Pins(ctx, browser.Query{Target: target}, 0, nil)
		if len(pins) == 0 {
			return nil, err
		}
		e.Actor.Browser().Bind(l.step.As, pins[0])
		return e.page.SuggestInItem(ctx, ref, l.step.As, nil)
	})
	if err == nil && first == nil {
		err = fmt.Errorf(`%s is not in the first item of %s; give a ref in that, or set "by" to words that only the wanted items have`, ref, browser.Describe(l.step.Target))
	}
	return err
}

// paged puts a step inside a paginate, if the model has named the control that leads to the next page.
func (e *explorer) paged(ctx context.Context, p *proposal, step *v1alpha1.Step) (*v1alpha1.Step, error) {
	if p.Next == "" {
		return step, nil
	}
	pager := e.blank(&proposal{Action: v1alpha1.ActionPaginate, Intent: "Go through every page", When: p.When})
	var err error
	if pager.Target, err = e.targetOf(ctx, &proposal{Ref: p.Next}); err != nil {
		return nil, fmt.Errorf(`"next": %w`, err)
	}
	if step.Limit != nil {
		if step.SaveAs == "" {
			return nil, errors.New("with next, a limit needs a name to count by")
		}
		pager.Until = fmt.Sprintf("size(%s) >= %d", step.SaveAs, *step.Limit)
	}
	inner := *step
	inner.Task, inner.When, pager.Block = "", "", script.FreeBlockName(e.Script, "each-page")
	e.Script.Blocks = append(e.Script.Blocks, v1alpha1.Block{Name: pager.Block, Steps: []v1alpha1.Step{inner}})
	return pager, nil
}

// teach has the model take the first pass of a loop, and makes its steps the loop's block.
func (e *explorer) teach(ctx context.Context, l *loop) error {
	outer, forget := e.path, e.inputs.enter(l.step)
	e.path, e.loops = &path{before: e.page}, append(e.loops, l)
	e.told = append(e.told, fmt.Sprintf("forEach: %s. Now in the first item, {{ %s }} = %s", clip(l.step.Intent, maxIntent), l.step.As, clip(e.inputs.scope.Literal(l.step.As), maxQuoted)))
	err := e.drive(ctx)
	block := v1alpha1.Block{Name: l.step.Block}
	for _, step := range e.path.steps() {
		block.Steps = append(block.Steps, *step)
	}
	e.path, e.loops = outer, e.loops[:len(e.loops)-1]
	forget()
	if err != nil {
		return err
	}
	if e.ending.end != nil {
		// What stops the first item says nothing of how to do the rest.
		e.Unsound = true
		return e.ending.end
	}
	e.Script.Blocks = append(e.Script.Blocks, block)
	e.told = append(e.told, "endLoop: the same has been done for every other item")
	return nil
}

func (e *explorer) endLoop(ctx context.Context) error {
	if len(e.loops) == 0 {
		return errors.New("no loop is open")
	}
	if len(e.path.moves) == 0 {
		return errors.New("the loop has no steps yet; do the first item")
	}
	l := e.loops[len(e.loops)-1]
	if l.step.Target == nil {
		return errOver
	}
	listed, err := e.shows(ctx, l.step.Target)
	// The last item may have gone with the list.
	if err == nil && (!l.onPage(e) || !listed && e.page.Document != e.path.moves[0].before.Document) {
		err = errors.New("go back to the list first, so that the next item can be found")
	}
	return cmp.Or(err, errOver)
}

package sdk

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
)

// saveCountsEvery keeps a fast batch from rewriting its parent for each item.
const saveCountsEvery = 250 * time.Millisecond

// fanOut is a parent Run on this machine. Its children are ordinary Runs, each on a goroutine.
type fanOut struct {
	local
	parent  *host
	journal *journal
	// ended gets the Row of each child, and changed a signal when one starts or stops waiting.
	ended   chan plan.Row
	changed chan struct{}
	// floor is held by the child whose question is being put.
	floor chan struct{}

	// mutex guards batch, the parent's status and active, which has what is known of each child under way.
	mutex  sync.Mutex
	batch  *plan.Batch
	active map[string]*v1alpha1.Run
}

func (l local) fanOut(ctx context.Context, s subject, h *host) (finished *v1alpha1.Run, err error) {
	h.request.Objects, h.request.Lists = s.indexed(), &plan.Lists{}
	f := &fanOut{local: l, parent: h, ended: make(chan plan.Row), changed: make(chan struct{}, 1), floor: make(chan struct{}, 1), active: map[string]*v1alpha1.Run{}}
	if err = f.prepare(ctx); err == nil {
		err = h.hireCourier(ctx)
	}
	if err != nil {
		return nil, s.refused(err)
	}
	if err := h.stakeClaim(ctx); err != nil {
		return nil, err
	}
	defer h.claim.release()
	run := h.request.Run
	if f.journal, err = l.state.openJournal(ctx, run, f.batch.Rows()); err != nil {
		return nil, l.state.unusable(err)
	}
	plan.Start(run, time.Now())
	f.batch.Count(run, nil)
	run.Status.Artifacts = l.state.URL(plan.Prefix(run))
	if err := h.save(ctx); err != nil {
		return nil, l.state.unusable(errors.Join(err, f.journal.Close()))
	}
	h.caller.started(run)
	defer func() { err = cmp.Or(err, h.announceEnd(ctx, finished)) }()
	inner, release := withReason(ctx)
	defer release()
	inner, stop := h.untilCancelled(inner)
	defer stop()

	f.work(inner)
	f.batch.Conclude(h.request.Automation, run, l.state.URL, time.Now())
	h.caller.counted(run)
	// The parent is final only once its table is whole. Until then the next reader completes it from the journal.
	if err = cmp.Or(f.journal.Close(), l.state.storeTable(ctx, run, f.batch.Rows())); err == nil {
		err = h.save(ctx)
	}
	return run, l.state.unusable(err)
}

// prepare finds the items, and whatever would fail every one of them.
func (f *fanOut) prepare(ctx context.Context) error {
	req := f.parent.request
	if err := plan.Check(ctx, req); err != nil {
		return err
	}
	names, err := plan.ListItems(ctx, req)
	if err != nil {
		return err
	}
	f.batch = plan.NewBatch(names)
	if key := plan.EarlierTable(req.Run); key != "" {
		rows, err := f.state.readRows(key)
		if err != nil {
			return inputErrorf("the table of the Run to retry cannot be read: %w", err)
		}
		f.batch = plan.RetryBatch(req.Run, rows)
	}
	probe := &host{state: f.state, request: req}
	probe.request.Run, probe.request.Automation = forItem(req.Run, names[0]), req.Automation.DeepCopy()
	_, err = f.resolve(ctx, probe)
	return unlessOfItem(err)
}

func forItem(parent *v1alpha1.Run, item string) *v1alpha1.Run {
	run := parent.DeepCopy()
	run.Spec.Item = &v1alpha1.RunItem{Name: item}
	return run
}

// unlessOfItem passes over a fault that may be one item's own, such as a key that its Secret lacks.
func unlessOfItem(err error) error {
	shared := []v1alpha1.Reason{v1alpha1.ReasonMissingInput, v1alpha1.ReasonModelNotConfigured, v1alpha1.ReasonInvalidSpec}
	if failure, ok := errors.AsType[*protocol.Failure](err); ok && !slices.Contains(shared, failure.Reason) {
		return nil
	}
	return err
}

// work starts children and takes in their ends, until none is left.
func (f *fanOut) work(ctx context.Context) {
	run, done := f.parent.request.Run, ctx.Done()
	var saved time.Time
	for {
		step := f.next(ctx)
		if step.Done {
			return
		}
		f.parent.caller.counted(run)
		var saveDue, startDue <-chan time.Time
		if wait := saveCountsEvery - time.Since(saved); wait > 0 {
			saveDue = time.After(wait)
		} else {
			saved, _ = time.Now(), f.parent.save(ctx) // The journal is the record, and the last save reports the fault.
		}
		if step.After > 0 {
			startDue = time.After(step.After)
		}
		select {
		case row := <-f.ended:
			f.record(row)
		case <-done:
			done = nil
		case <-f.changed:
		case <-saveDue:
		case <-startDue:
		}
	}
}

func (f *fanOut) next(ctx context.Context) plan.Step {
	req := f.parent.request
	req.Automation = req.Automation.DeepCopy()
	var needs plan.Needs
	err := f.state.loadStatus(req.Automation)
	if err == nil {
		needs, err = plan.NeedsOf(context.WithoutCancel(ctx), req)
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if err != nil {
		f.batch.Halt(asFailure(err))
	}
	req.Run.Spec.Cancel = req.Run.Spec.Cancel || ctx.Err() != nil
	step := f.batch.Next(req.Automation, req.Run, f.children(), needs, time.Now())
	for _, child := range step.Start {
		child.UID, child.Generation, child.CreationTimestamp = uuid.NewUUID(), 1, metav1.Now()
		child.Status.Phase = v1alpha1.PhasePending
		if err := f.journal.add(plan.RowOf(child)); err != nil {
			f.batch.Halt(asFailure(f.state.unusable(err)))
			step.After = time.Nanosecond
			break
		}
		f.active[child.Spec.Item.Name] = child.DeepCopy()
		go func() { f.ended <- plan.RowOf(f.carry(ctx, child)) }()
	}
	return step
}

func (f *fanOut) children() []*v1alpha1.Run { return slices.Collect(maps.Values(f.active)) }

func (f *fanOut) record(row plan.Row) {
	_ = f.journal.add(row) // Without it, a reader turns to the child's own record.
	f.mutex.Lock()
	f.batch.Record(row)
	delete(f.active, row.Item)
	f.mutex.Unlock()
	if tell := f.parent.caller.ItemEnded; tell != nil {
		tell(row)
	}
}

// carry returns the child finished. One that is refused has failed, and the others go on.
func (f *fanOut) carry(ctx context.Context, child *v1alpha1.Run) *v1alpha1.Run {
	caller, item := f.parent.caller, child.Spec.Item.Name
	h := &host{state: f.state, request: f.parent.request, fanOut: f, caller: &Request{Wait: caller.Wait, Hint: caller.Hint}}
	h.request.Run, h.request.Automation = child, h.request.Automation.DeepCopy()
	h.caller.Progress = func(progress Progress) {
		if progress.Step == 0 {
			caller.report(Progress{Message: item + ": " + progress.Message})
		}
	}
	if caller.Ask != nil {
		h.caller.Ask = func(ctx context.Context, question Question) (Answer, error) {
			select {
			case f.floor <- struct{}{}:
				defer func() { <-f.floor }()
				return caller.Ask(ctx, aboutItem(question, item))
			case <-ctx.Done():
				return Answer{}, context.Cause(ctx)
			}
		}
	}
	finished, err := f.seeThrough(ctx, h, func(err error) error { return err })
	if finished != nil {
		return finished
	}
	plan.Fail(child, asFailure(err), time.Now())
	_ = h.save(ctx) // Its Row is recorded anyway.
	return child
}

func aboutItem(question Question, item string) Question {
	question.Message = item + ": " + question.Message
	return question
}

// note updates what is known of a child. A Run that is no child has a nil fanOut.
func (f *fanOut) note(child *v1alpha1.Run, change func(*v1alpha1.RunStatus)) {
	if f == nil {
		return
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	status := &f.active[child.Spec.Item.Name].Status
	waited := status.Phase == v1alpha1.PhaseWaiting
	if change(status); waited != (status.Phase == v1alpha1.PhaseWaiting) {
		select {
		case f.changed <- struct{}{}:
		default:
		}
	}
}

// budgetFor returns what a child with no share may spend in its turn, and otherwise nil.
func (f *fanOut) budgetFor(child *v1alpha1.Run) *protocol.Budget {
	if f == nil || child.Spec.Item.Share != nil {
		return nil
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return new(plan.Unspent(f.parent.request.Automation, new(f.batch.Usage()), f.children()))
}

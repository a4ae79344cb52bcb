package controllers

import (
	"context"
	"errors"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrlevent "sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/blob"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
)

// batchReconciler takes a parent Run over once it is admitted. Its order is what makes a crash harmless:
// a child's row goes to the journal, then the parent's status is stored, and only then are children pruned and made.
type batchReconciler struct {
	base
	bucket  *blob.S3
	gateway client.ObjectKey
	// batches has a *batch for each parent under way, by its name. Only that parent's reconcile touches it.
	batches sync.Map
}

// batch is what the journal and the API server say of a fan-out, kept so that a reconcile need not read it all again.
type batch struct {
	*plan.Batch
	uid     types.UID
	journal *journal
	// active has, by item, the last that was seen of each child with no row. It does not wait for the cache.
	active map[string]*v1alpha1.Run
	// unsure says that a child may exist of which active does not know.
	unsure bool
	// pruned are the children that have been pruned, though the cache does not show it yet.
	pruned map[types.UID]bool
	// blocked is what has kept children from being made, which is not tried again before blockedUntil.
	blocked      *obstacle
	blockedUntil time.Time
}

func (r *batchReconciler) setup(mgr ctrl.Manager) error {
	parents := predicate.NewPredicateFuncs(func(run client.Object) bool { return run.(*v1alpha1.Run).Status.Items != nil })
	counted := predicate.Funcs{UpdateFunc: func(e ctrlevent.UpdateEvent) bool {
		was, is := e.ObjectOld.(*v1alpha1.Run), e.ObjectNew.(*v1alpha1.Run)
		waiting := func(run *v1alpha1.Run) bool { return run.Status.Phase == v1alpha1.PhaseWaiting }
		return is.Status.Phase.Finished() || waiting(was) != waiting(is) || was.UID != is.UID
	}}
	return ctrl.NewControllerManagedBy(mgr).Named("batch").For(&v1alpha1.Run{}, builder.WithPredicates(parents)).
		Owns(&v1alpha1.Run{}, builder.WithPredicates(counted)).
		Watches(&v1alpha1.Automation{}, handler.EnqueueRequestsFromMapFunc(r.parentsOf), builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		WithOptions(controllerOptions(4)).Complete(r)
}

func (r *batchReconciler) parentsOf(ctx context.Context, automation client.Object) (requests []ctrl.Request) {
	runs, err := r.runsOf(ctx, automation)
	if err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Cannot list the Runs of an Automation")
	}
	for i := range runs {
		if run := &runs[i]; run.Status.Items != nil && !run.Status.Phase.Finished() {
			requests = append(requests, request(run.Namespace, run.Name))
		}
	}
	return requests
}

func (r *batchReconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	parent, err := get[v1alpha1.Run](ctx, r.cached, req.Namespace, req.Name)
	if err != nil {
		return ctrl.Result{}, err
	}
	if parent == nil || parent.DeletionTimestamp != nil || parent.Status.Items == nil {
		r.batches.Delete(req.NamespacedName)
		return ctrl.Result{}, nil
	}
	again, err := r.reconcile(ctx, parent)
	if errors.Is(err, errStale) {
		return ctrl.Result{RequeueAfter: recheckStale}, nil
	} else if err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{RequeueAfter: again}, nil
}

func (r *batchReconciler) reconcile(ctx context.Context, parent *v1alpha1.Run) (time.Duration, error) {
	before, now := parent.Status.DeepCopy(), r.clock.Now()
	parent.Status.ObservedGeneration, parent.Status.Gateway = parent.Generation, r.gateway.String()
	plan.RunConditions(parent, now).Carry()
	children, err := r.childrenOf(ctx, parent)
	if err != nil {
		return 0, err
	}
	if parent.Status.Phase.Finished() {
		return 0, errors.Join(r.store(ctx, parent, before, now), r.close(ctx, parent, children))
	}
	// This needs no bucket, so it works while that is down.
	if err := r.cancelChildren(ctx, parent, children); err != nil {
		return 0, err
	}
	b, err := r.open(ctx, parent)
	if err == nil {
		err = r.record(ctx, b, parent, children, now)
	}
	if err != nil {
		return 0, r.stumble(ctx, parent, before, err, now)
	}
	a, step, err := r.next(ctx, b, parent, now)
	if err != nil {
		return 0, err
	}
	if step.Done {
		if err := b.journal.storeTable(ctx, b.Rows()); err != nil {
			return 0, r.stumble(ctx, parent, before, err, now)
		}
		b.Conclude(a, parent, r.bucket.URL, now)
	}
	if err := r.store(ctx, parent, before, now); err != nil {
		return 0, err
	}
	if err := errors.Join(r.makeChildren(ctx, b, parent, step.Start, now), r.tidy(ctx, children, b.pruned, b.Recorded)); err != nil {
		return 0, err
	}
	if step.After == 0 || step.After > recheckChildren {
		return recheckChildren, nil
	}
	return step.After, nil
}

// next is the plan's step, less the starts that something holds up. An obstacle that lasts ends the batch.
func (r *batchReconciler) next(ctx context.Context, b *batch, parent *v1alpha1.Run, now time.Time) (*v1alpha1.Automation, plan.Step, error) {
	a, needs, err := r.needs(ctx, r.cached, parent)
	if err != nil || a == nil || a.Spec.ForEach == nil || !needs.Script {
		a, needs, err = r.needs(ctx, r.live, parent)
	}
	if failure, ok := errors.AsType[*protocol.Failure](err); ok {
		b.block(failure, now)
		needs = plan.Needs{Script: true}
	} else if err != nil {
		return nil, plan.Step{}, err
	}
	active := make([]*v1alpha1.Run, 0, len(b.active))
	for _, child := range b.active {
		active = append(active, child)
	}
	if b.blocked != nil && len(active) == 0 && now.Before(b.blockedUntil) && now.Sub(b.blocked.since) > b.blocked.patience {
		b.Halt(&b.blocked.Failure)
	}
	booked := parent.Status.Items.NextStartTime
	step := b.Next(a, parent, active, needs, now)
	parent.Status.Message = ""
	if now.Before(b.blockedUntil) {
		step.Start, step.After = nil, b.blockedUntil.Sub(now)
		parent.Status.Items.NextStartTime, parent.Status.Message = booked, plan.Clip("no more items can start: "+b.blocked.Message)
		b.Count(parent, active)
	}
	return a, step, nil
}

func (r *batchReconciler) needs(ctx context.Context, reader client.Reader, parent *v1alpha1.Run) (*v1alpha1.Automation, plan.Needs, error) {
	a, err := get[v1alpha1.Automation](ctx, reader, parent.Namespace, parent.Spec.AutomationRef.Name)
	if a == nil {
		return nil, plan.Needs{}, err
	}
	needs, err := plan.NeedsOf(ctx, plan.Request{Automation: a, Objects: Objects(reader, a.Namespace)})
	return a, needs, err
}

func (b *batch) block(cause *protocol.Failure, now time.Time) {
	if b.blocked == nil {
		b.blocked = &obstacle{since: now, patience: capacityPatience}
	}
	b.blocked.Failure, b.blockedUntil = *cause, now.Add(poll(now.Sub(b.blocked.since), 15*time.Second))
}

// stumble shows on the parent why it cannot go on. Only a journal that is lost ends it.
func (r *batchReconciler) stumble(ctx context.Context, parent *v1alpha1.Run, before *v1alpha1.RunStatus, cause error, now time.Time) error {
	if failure, ok := errors.AsType[*protocol.Failure](cause); ok {
		plan.Fail(parent, failure, now)
		return r.store(ctx, parent, before, now)
	}
	if errors.Is(cause, errStale) {
		return cause
	}
	// The cause's words may differ each time, and each write brings another reconcile.
	parent.Status.Message = "the batch waits, since it cannot read or record its items; check the bucket with rote doctor, and the manager's log"
	return errors.Join(cause, r.store(ctx, parent, before, now))
}

// store returns errStale unless the status is now the stored one.
func (r *batchReconciler) store(ctx context.Context, parent *v1alpha1.Run, before *v1alpha1.RunStatus, now time.Time) error {
	if equality.Semantic.DeepEqual(before, &parent.Status) {
		return nil
	}
	if err := r.announce(ctx, parent, before, now); err != nil {
		return err
	}
	version := parent.ResourceVersion
	if err := r.write(ctx, parent, before, &parent.Status, runEvents(before, &parent.Status)...); err != nil {
		return err
	}
	if parent.ResourceVersion == version {
		return errStale
	}
	r.metrics.wrote(parent, before)
	return nil
}

// open returns the batch as it was left, or reads it afresh after a restart or another leader's work.
func (r *batchReconciler) open(ctx context.Context, parent *v1alpha1.Run) (*batch, error) {
	key, counts := client.ObjectKeyFromObject(parent), parent.Status.Items
	if kept, ok := r.batches.Load(key); ok {
		b, ours := kept.(*batch), &v1alpha1.Run{}
		b.Count(ours, nil)
		if b.uid == parent.UID && ours.Status.Items.Succeeded >= counts.Succeeded && ours.Status.Items.Failed >= counts.Failed {
			return b, nil
		}
	}
	b := &batch{uid: parent.UID, journal: journalOf(r.bucket, parent), active: map[string]*v1alpha1.Run{}, pruned: map[types.UID]bool{}}
	// The children come first: one that is missing by then already has its row.
	err := r.findChildren(ctx, b, parent)
	if err != nil {
		return nil, err
	}
	if b.Batch, err = b.journal.read(ctx, parent); err != nil {
		return nil, err
	}
	// The journal goes once the parent is final, which the cache may not show yet.
	if live, err := get[v1alpha1.Run](ctx, r.live, key.Namespace, key.Name); err != nil {
		return nil, err
	} else if live == nil || live.Status.Phase.Finished() {
		return nil, errStale
	}
	r.batches.Store(key, b)
	return b, nil
}

// close tidies up after a final parent. If the manager dies first, the journal stays until retention takes it.
func (r *batchReconciler) close(ctx context.Context, parent *v1alpha1.Run, children []*v1alpha1.Run) error {
	key, pruned := client.ObjectKeyFromObject(parent), map[types.UID]bool{}
	if kept, ok := r.batches.Load(key); ok {
		b := kept.(*batch)
		if pruned = b.pruned; b.uid == parent.UID && parent.Status.Artifacts != "" {
			if err := b.journal.remove(ctx); err != nil {
				return err
			}
		}
		r.batches.Delete(key)
	}
	// With no table, the children are all that is left of the batch.
	return r.tidy(ctx, children, pruned, func(string) bool { return parent.Status.Artifacts != "" })
}

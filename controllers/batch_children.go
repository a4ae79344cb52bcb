package controllers

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
)

const (
	// keptFailures is how many failed children stay, to be looked at. The table has them all.
	keptFailures = 20
	// recheckChildren is how long a child may be missing from the cache before the API server is asked about it.
	recheckChildren = 5 * time.Second
	parallelWrites  = 8
)

func childOf(parent, run *v1alpha1.Run) bool {
	return plan.IsChild(run) && metav1.IsControlledBy(run, parent) && run.Name == plan.ChildName(parent.Name, run.Spec.Item.Name)
}

// childrenOf returns what the cache has. They must not be changed.
func (r *batchReconciler) childrenOf(ctx context.Context, parent *v1alpha1.Run) (children []*v1alpha1.Run, err error) {
	runs, err := r.runsBy(ctx, parent.Namespace, byParent, string(parent.UID))
	for i := range runs {
		if childOf(parent, &runs[i]) {
			children = append(children, &runs[i])
		}
	}
	return children, err
}

// findChildren asks the API server which children there are.
func (r *batchReconciler) findChildren(ctx context.Context, b *batch, parent *v1alpha1.Run) error {
	var list v1alpha1.RunList
	if err := r.live.List(ctx, &list, client.InNamespace(parent.Namespace), client.MatchingLabels{v1alpha1.LabelParent: string(parent.UID)}); err != nil {
		return err
	}
	for i := range list.Items {
		if child := &list.Items[i]; childOf(parent, child) {
			b.active[plan.ItemName(child)] = child
		}
	}
	b.unsure = false
	return nil
}

// record brings the active children up to date, and gives those that have ended their rows.
func (r *batchReconciler) record(ctx context.Context, b *batch, parent *v1alpha1.Run, cached []*v1alpha1.Run, now time.Time) error {
	if b.unsure {
		if err := r.findChildren(ctx, b, parent); err != nil {
			return err
		}
	}
	seen := map[types.UID]*v1alpha1.Run{}
	for _, child := range cached {
		seen[child.UID] = child
	}
	maps.DeleteFunc(b.pruned, func(uid types.UID, _ bool) bool { return seen[uid] == nil })
	maps.DeleteFunc(b.active, func(item string, _ *v1alpha1.Run) bool { return b.Recorded(item) })
	var rows []plan.Row
	for item, known := range b.active {
		child, err := r.latest(ctx, known, seen[known.UID], now)
		if err != nil {
			return err
		}
		if b.active[item] = child; child.Status.Phase.Finished() {
			rows = append(rows, plan.RowOf(child))
		}
	}
	if len(rows) == 0 {
		return nil
	}
	if err := b.journal.add(ctx, rows); err != nil {
		// The rows may have been stored after all, or another leader's in their place.
		r.batches.Delete(client.ObjectKeyFromObject(parent))
		return err
	}
	for _, row := range rows {
		b.Record(row)
		delete(b.active, row.Item)
	}
	return nil
}

// latest returns a child as it now is. One that someone has deleted counts as cancelled, since it may have done a part of its work.
func (r *batchReconciler) latest(ctx context.Context, known, cached *v1alpha1.Run, now time.Time) (*v1alpha1.Run, error) {
	switch {
	case cached != nil && newer(cached.ResourceVersion, known.ResourceVersion):
		return cached, nil
	case cached != nil, known.Status.Phase.Finished(), now.Sub(known.CreationTimestamp.Time) < recheckChildren:
		return known, nil
	}
	child, err := get[v1alpha1.Run](ctx, r.live, known.Namespace, known.Name)
	if err == nil && (child == nil || child.UID != known.UID) {
		child = known.DeepCopy()
		plan.Fail(child, protocol.Fail(v1alpha1.ReasonCancelled, "the item's Run was deleted before it ended"), now)
	}
	return child, err
}

// makeChildren is safe to repeat, since a child's name is fixed.
func (r *batchReconciler) makeChildren(ctx context.Context, b *batch, parent *v1alpha1.Run, children []*v1alpha1.Run, now time.Time) error {
	results := make([]error, len(children))
	var making errgroup.Group
	making.SetLimit(parallelWrites)
	for i, child := range children {
		making.Go(func() error {
			results[i] = r.makeChild(ctx, parent, child)
			return nil
		})
	}
	_ = making.Wait() // The errors are in results.
	var failed error
	var refusal *protocol.Failure
	for i, err := range results {
		if failure, ok := errors.AsType[*protocol.Failure](err); ok {
			refusal = failure
		} else if err != nil {
			b.unsure, failed = true, err
		} else {
			b.active[plan.ItemName(children[i])], b.blocked = children[i], nil
		}
	}
	if refusal != nil {
		b.block(refusal, now)
	}
	return failed
}

func (r *batchReconciler) makeChild(ctx context.Context, parent, child *v1alpha1.Run) error {
	child.OwnerReferences = ownedBy(parent, "Run")
	switch err := r.cached.Create(ctx, child); {
	case apierrors.IsForbidden(err) || apierrors.IsInvalid(err):
		return refusalOf("an item's Run", err.Error())
	case !apierrors.IsAlreadyExists(err):
		return err
	}
	var existing v1alpha1.Run
	if err := r.live.Get(ctx, client.ObjectKeyFromObject(child), &existing); err != nil {
		return err
	}
	if !childOf(parent, &existing) {
		return protocol.Fail(v1alpha1.ReasonInvalidItems, "Run %q has the name that the item %q needs, and is not of this batch; delete it", child.Name, plan.ItemName(child))
	}
	*child = existing
	return nil
}

// cancelChildren passes a parent's cancel on. It spares a child that has begun an approval step, whose outcome would be left unknown.
func (r *batchReconciler) cancelChildren(ctx context.Context, parent *v1alpha1.Run, children []*v1alpha1.Run) error {
	if !parent.Spec.Cancel {
		return nil
	}
	for _, child := range children {
		if claim := child.Status.Runner; child.Spec.Cancel || child.Status.Phase.Finished() || claim != nil && (claim.Approvals > 0 || claim.Verdict != "") {
			continue
		}
		cancelled := child.DeepCopy()
		cancelled.Spec.Cancel = true
		// One that has changed is judged again in the next reconcile.
		if err := r.cached.Patch(ctx, cancelled, client.MergeFromWithOptions(child, client.MergeFromWithOptimisticLock{})); client.IgnoreNotFound(err) != nil && !apierrors.IsConflict(err) {
			return err
		}
	}
	return nil
}

// tidy prunes the children that have their rows. It keeps the first failures, those in doubt ahead of the rest, and any with an event to deliver.
func (r *batchReconciler) tidy(ctx context.Context, children []*v1alpha1.Run, pruned map[types.UID]bool, recorded func(item string) bool) error {
	ended := slices.DeleteFunc(slices.Clone(children), func(child *v1alpha1.Run) bool {
		return !child.Status.Phase.Finished() || child.DeletionTimestamp != nil || !recorded(plan.ItemName(child))
	})
	rank := func(child *v1alpha1.Run) int {
		if child.Status.Reason == v1alpha1.ReasonOutcomeUnknown {
			return 0
		}
		return 1
	}
	slices.SortFunc(ended, func(a, b *v1alpha1.Run) int { return cmp.Or(cmp.Compare(rank(a), rank(b)), byAge(a, b)) })
	room := keptFailures
	for _, child := range ended {
		keep := child.Status.Phase == v1alpha1.PhaseFailed && room > 0
		if keep {
			room--
		}
		var err error
		switch {
		case pruned[child.UID]:
		case !keep && !plan.WebhookPending(child):
			err = r.cached.Delete(ctx, child.DeepCopy(), client.Preconditions{UID: &child.UID}, client.PropagationPolicy(metav1.DeletePropagationBackground))
			pruned[child.UID] = err == nil
		case child.Labels[v1alpha1.LabelRecorded] == "":
			marked := child.DeepCopy()
			marked.Labels[v1alpha1.LabelRecorded] = "true"
			err = r.cached.Patch(ctx, marked, client.MergeFrom(child))
		}
		if client.IgnoreNotFound(err) != nil && !apierrors.IsConflict(err) {
			return err
		}
	}
	return nil
}

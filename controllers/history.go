package controllers

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
)

// maxPruned bounds one reconcile, so that lowering a limit holds up no slot. Each deletion brings another reconcile.
const maxPruned = 20

// prune deletes the Runs beyond the history limits, except the one that is named. Their artifacts and the ledger stay.
func (r *automationReconciler) prune(ctx context.Context, a *v1alpha1.Automation, runs []v1alpha1.Run, except string) error {
	surplus := plan.Surplus(a, runs)
	if len(surplus) == 0 || len(surplus) == 1 && surplus[0].Name == except {
		return nil
	}
	if err := r.checkFresh(ctx, a); err != nil {
		return err
	}
	for _, run := range surplus[max(0, len(surplus)-maxPruned):] {
		if run.Name == except {
			continue
		}
		// A Run that has changed may have been asked to send its webhook again.
		unchanged := client.Preconditions{UID: &run.UID, ResourceVersion: &run.ResourceVersion}
		if err := r.cached.Delete(ctx, run.DeepCopy(), unchanged, client.PropagationPolicy(metav1.DeletePropagationBackground)); apierrors.IsConflict(err) {
			return errStale
		} else if client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}

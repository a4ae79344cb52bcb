package controllers

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

// ticketReconciler removes the tickets that do not hold. One that is dated far ahead goes at once,
// or it would come to hold after its writer had lost the right to it.
type ticketReconciler struct{ base }

func (r *ticketReconciler) setup(mgr ctrl.Manager) error {
	ticketed := predicate.NewPredicateFuncs(func(run client.Object) bool {
		spent, next := sortTickets(run, r.clock.Now())
		return len(spent) > 0 || next > 0
	})
	return ctrl.NewControllerManagedBy(mgr).Named("ticket").For(&v1alpha1.Run{}, builder.WithPredicates(ticketed)).
		WithOptions(controllerOptions(2)).Complete(r)
}

func (r *ticketReconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	run, err := get[v1alpha1.Run](ctx, r.cached, req.Namespace, req.Name)
	if run == nil {
		return ctrl.Result{}, err
	}
	spent, next := sortTickets(run, r.clock.Now())
	if len(spent) > 0 {
		// The version keeps a ticket that has just been renewed.
		patch, _ := json.Marshal(map[string]any{"metadata": map[string]any{"resourceVersion": run.ResourceVersion, "annotations": spent}}) // These all encode.
		if err := r.cached.Patch(ctx, run, client.RawPatch(types.MergePatchType, patch)); !apierrors.IsConflict(err) && client.IgnoreNotFound(err) != nil {
			return ctrl.Result{}, err
		}
	}
	return ctrl.Result{RequeueAfter: next}, nil
}

// sortTickets returns the patch that removes the spent tickets, and how soon the next of the others expires.
func sortTickets(run client.Object, now time.Time) (spent map[string]any, next time.Duration) {
	spent = map[string]any{}
	for key, value := range run.GetAnnotations() {
		if !strings.HasPrefix(key, protocol.TicketPrefix) {
			continue
		}
		if ticket, holds := protocol.ParseTicket(value, now); !holds {
			spent[key] = nil
		} else if left := ticket.Expiry.Sub(now); next == 0 || left < next {
			next = left
		}
	}
	return spent, next
}

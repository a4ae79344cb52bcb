package controllers

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/webhook"
)

// announce adds the event of a change to the status that makes the change. So no Run is ever seen to
// have ended without its pending event, and a webhook that is added later finds nothing to send.
func (b *base) announce(ctx context.Context, run *v1alpha1.Run, before *v1alpha1.RunStatus, now time.Time) error {
	if id := plan.EventID(run, &run.Status); id == "" || id == plan.EventID(run, before) {
		return nil
	}
	// A parent tells of its children's ends, in one event. Their questions are their own.
	if plan.IsChild(run) && run.Status.Phase.Finished() {
		return nil
	}
	a, err := get[v1alpha1.Automation](ctx, b.live, run.Namespace, run.Spec.AutomationRef.Name)
	if a != nil && a.Spec.Webhook != nil {
		plan.Announce(run, now)
	}
	return err
}

// webhookReconciler delivers the events in a Run's status.webhook. A reconcile only hands a Run that is due to its lane.
type webhookReconciler struct {
	base
	sender *webhook.Sender
	lanes  *lanes
}

func (r *webhookReconciler) setup(mgr ctrl.Manager) error {
	pending := predicate.NewPredicateFuncs(func(run client.Object) bool { return plan.WebhookPending(run.(*v1alpha1.Run)) })
	return ctrl.NewControllerManagedBy(mgr).Named("webhook").For(&v1alpha1.Run{}, builder.WithPredicates(pending)).
		WatchesRawSource(source.Func(r.openLanes)).WithOptions(controllerOptions(1)).Complete(r)
}

// openLanes is called before the first reconcile, with a context that ends as leadership does.
func (r *webhookReconciler) openLanes(ctx context.Context, queue workqueue.TypedRateLimitingInterface[ctrl.Request]) error {
	r.lanes = newLanes(func(run client.ObjectKey) {
		if err := r.deliver(ctx, run); err != nil && ctx.Err() == nil {
			ctrl.LoggerFrom(ctx).Error(err, "Cannot deliver a webhook", "run", run)
		}
	}, func(run client.ObjectKey) {
		// The Run's changes were ignored while it was in its lane. The second lets the cache catch up.
		queue.AddAfter(ctrl.Request{NamespacedName: run}, time.Second)
	})
	return nil
}

func (r *webhookReconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	run, err := get[v1alpha1.Run](ctx, r.cached, req.Namespace, req.Name)
	if run == nil || !plan.WebhookPending(run) {
		return ctrl.Result{}, err
	}
	if !plan.ResendAsked(run) {
		if wait := plan.TryTime(plan.NextDelivery(run)).Sub(r.clock.Now()); wait > 0 {
			return ctrl.Result{RequeueAfter: wait}, nil
		}
	}
	a, err := get[v1alpha1.Automation](ctx, r.cached, run.Namespace, run.Spec.AutomationRef.Name)
	var url string
	if a != nil && a.Spec.Webhook != nil {
		url = a.Spec.Webhook.URL
	}
	r.lanes.add(url, req.NamespacedName)
	return ctrl.Result{}, err
}

// deliver makes the try that is due. It reads live objects, since a stale Run would have an event sent twice.
func (r *webhookReconciler) deliver(ctx context.Context, key client.ObjectKey) error {
	run, err := r.amend(ctx, key, func(run *v1alpha1.Run) bool {
		asked := plan.ResendAsked(run)
		if asked {
			plan.Resend(run, r.clock.Now())
		}
		return asked
	})
	if run == nil {
		return err
	}
	due := plan.NextDelivery(run)
	if due == nil || plan.TryTime(due).After(r.clock.Now()) {
		return nil
	}
	try, err := r.try(ctx, run, due)
	if err != nil {
		return err
	}
	// A try that a shutdown cuts short cannot be recorded, so it does not count, and the next leader repeats it.
	var recorded *v1alpha1.Delivery
	run, err = r.amend(ctx, key, func(now *v1alpha1.Run) bool {
		if recorded = plan.FindDelivery(now, due.ID); recorded != nil {
			plan.ClusterPace.Record(recorded, try, r.clock.Now())
		}
		return recorded != nil
	})
	if run == nil || recorded == nil {
		return err
	}
	recorded = plan.FindDelivery(run, due.ID)
	if r.metrics.tried(run, recorded.State); recorded.State == v1alpha1.DeliveryFailed {
		r.tell(run, []event{{true, v1alpha1.ReasonWebhookFailed, fmt.Sprintf("The event %s was not delivered: %s. To try again: kubectl rote resend %s", due.Type, try.Problem, run.Name)}})
	}
	return nil
}

// try uses the webhook as it is now, so that a corrected address or key takes effect.
func (r *webhookReconciler) try(ctx context.Context, run *v1alpha1.Run, due *v1alpha1.Delivery) (plan.Try, error) {
	a, err := get[v1alpha1.Automation](ctx, r.live, run.Namespace, run.Spec.AutomationRef.Name)
	if err != nil {
		return plan.Try{}, err
	}
	if a == nil || a.Spec.Webhook == nil {
		return plan.Try{Problem: fmt.Sprintf("the Automation %q is gone, or has no webhook", run.Spec.AutomationRef.Name), Final: true}, nil
	}
	receiver, err := plan.ResolveWebhook(ctx, a, Objects(r.live, run.Namespace))
	if failure, ok := errors.AsType[*protocol.Failure](err); ok {
		return plan.Try{Problem: failure.Message}, nil
	} else if err != nil {
		return plan.Try{}, err
	}
	return r.sender.Send(ctx, receiver, run, due, plan.ClusterPace.Last(due)), nil
}

// amend has change edit the status of the live Run, and stores it by compare-and-swap if change returns true.
// It returns the Run as it then is, or nil if that is gone.
func (b *base) amend(ctx context.Context, key client.ObjectKey, change func(*v1alpha1.Run) bool) (*v1alpha1.Run, error) {
	for {
		run, err := get[v1alpha1.Run](ctx, b.live, key.Namespace, key.Name)
		if run == nil || !change(run) {
			return run, err
		}
		if err := b.cached.Status().Update(ctx, run); err == nil {
			return run, nil
		} else if !apierrors.IsConflict(err) {
			return nil, client.IgnoreNotFound(err)
		}
	}
}

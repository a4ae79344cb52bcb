package controllers

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrlevent "sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
)

// An Automation's reconcile looks at all its Runs, and reads its references. In a fan-out that would be work for
// each child which grows with the Runs, so the changes that no Run waits on are gathered, and cost one reconcile.
const gatherFor = 5 * time.Second

type requestQueue = workqueue.TypedRateLimitingInterface[ctrl.Request]

// runChanges has a Run's Automation reconciled: at once, unless the Run is a child that has no part in an exploration.
func runChanges() handler.Funcs {
	changed := func(object client.Object, queue requestQueue) {
		run, delay := object.(*v1alpha1.Run), time.Duration(0)
		if plan.IsChild(run) && run.Status.Reason != v1alpha1.ReasonWaitingForExploration && run.Status.Mode != v1alpha1.ModeExplore {
			delay = gatherFor
		}
		queue.AddAfter(request(run.Namespace, run.Spec.AutomationRef.Name), delay)
	}
	return handler.Funcs{
		CreateFunc: func(_ context.Context, e ctrlevent.CreateEvent, queue requestQueue) { changed(e.Object, queue) },
		DeleteFunc: func(_ context.Context, e ctrlevent.DeleteEvent, queue requestQueue) { changed(e.Object, queue) },
		UpdateFunc: func(_ context.Context, e ctrlevent.UpdateEvent, queue requestQueue) {
			changed(e.ObjectOld, queue)
			changed(e.ObjectNew, queue)
		},
	}
}

// ownChanges has an Automation reconciled: at once, unless it has a forEach and only its statistics have changed.
func ownChanges() handler.Funcs {
	return handler.Funcs{
		CreateFunc: func(_ context.Context, e ctrlevent.CreateEvent, queue requestQueue) {
			queue.Add(request(e.Object.GetNamespace(), e.Object.GetName()))
		},
		UpdateFunc: func(_ context.Context, e ctrlevent.UpdateEvent, queue requestQueue) {
			was, is, delay := e.ObjectOld.(*v1alpha1.Automation), e.ObjectNew.(*v1alpha1.Automation), time.Duration(0)
			rest := is.Status
			rest.Statistics, rest.Counted = was.Status.Statistics, was.Status.Counted
			if is.Spec.ForEach != nil && was.Generation == is.Generation &&
				equality.Semantic.DeepEqual(was.Annotations, is.Annotations) && equality.Semantic.DeepEqual(was.Status, rest) {
				delay = gatherFor
			}
			queue.AddAfter(request(is.Namespace, is.Name), delay)
		},
	}
}

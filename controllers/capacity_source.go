package controllers

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rote.dev/rote/api/v1alpha1"
)

// pageSize bounds what one answer of the API server takes of the manager's memory.
const pageSize = 500

// openCapacity is called as this replica comes to lead, before its first reconcile. It asks the API server
// itself, since the cache may lack what the last leader admitted.
func (r *runReconciler) openCapacity(ctx context.Context, queue workqueue.TypedRateLimitingInterface[ctrl.Request]) error {
	r.capacity = newCapacity(r.options.Caps)
	r.capacity.wake = func(run client.ObjectKey) { queue.Add(ctrl.Request{NamespacedName: run}) }
	var unfinished []fields.Selector
	for _, phase := range finalPhases {
		unfinished = append(unfinished, fields.OneTermNotEqualSelector("status.phase", string(phase)))
	}
	namespaces := r.options.Namespaces
	if len(namespaces) == 0 {
		namespaces = []string{metav1.NamespaceAll}
	}
	var runs []*v1alpha1.Run
	for _, namespace := range namespaces {
		page := client.ListOptions{Namespace: namespace, FieldSelector: fields.AndSelectors(unfinished...), Limit: pageSize}
		for more := true; more; more = page.Continue != "" {
			var list v1alpha1.RunList
			if err := r.live.List(ctx, &list, &page); err != nil {
				return fmt.Errorf("counting the active Runs: %w", err)
			}
			for i := range list.Items {
				list.Items[i].ManagedFields = nil
				runs = append(runs, &list.Items[i])
			}
			page.Continue = list.Continue
		}
	}
	r.capacity.observe(runs...)
	return nil
}

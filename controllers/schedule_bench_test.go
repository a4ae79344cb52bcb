package controllers

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rote.dev/rote/api/v1alpha1"
)

// BenchmarkThousandSchedules times 1,000 Automations from their common slot to the last of their Runs.
// Each has a Script and a Secret to read, and the Run controller admits the Runs and makes their Jobs meanwhile.
func BenchmarkThousandSchedules(b *testing.B) {
	const automations, limit = 1000, 20 * time.Second
	pauseManager(b)
	defer skewed.skipped.Store(skewed.skipped.Load())
	// As in the manager, which leaves the pace to the API server's own fairness.
	cfg := rest.CopyConfig(restConfig)
	cfg.QPS = -1
	var took time.Duration
	for range b.N {
		slot := time.Now().UTC().Add(12 * time.Hour).Truncate(time.Minute)
		setClock(time.Now())
		ns := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "bench-"}}
		must(0, api.Create(b.Context(), ns))
		objects := []client.Object{parse[*corev1.Secret](portalSecret), parse[*v1alpha1.Script](ownScript)}
		for i := range automations {
			a := parse[*v1alpha1.Automation](strings.Replace(scripted, "invoices", fmt.Sprint("a", i), 1))
			a.Spec.Schedule = slot.Format("4 15 * * *")
			objects = append(objects, a)
		}
		var creating errgroup.Group
		creating.SetLimit(8)
		for _, object := range objects {
			object.SetNamespace(ns.Name)
			creating.Go(func() error { return api.Create(b.Context(), object) })
		}
		must(0, creating.Wait())

		stop := otherManager(b, cfg, ns.Name, ctrl.Options{})
		countTo(b, automations, ns.Name, &v1alpha1.AutomationList{}, func(o client.Object) bool { return o.(*v1alpha1.Automation).Status.NextScheduleTime != nil })
		stop()

		// A new manager sets its timers by the new clock.
		setClock(slot.Add(-15 * time.Second))
		stop = otherManager(b, cfg, ns.Name, ctrl.Options{})
		countTo(b, automations, ns.Name, &v1alpha1.RunList{}, func(client.Object) bool { return true })
		took = max(took, skewed.Since(slot))
		stop()
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(took.Seconds(), "s-to-last-Run")
	if took > limit {
		b.Errorf("the last Run came %v after its slot; the limit is %v", took, limit)
	}
}

// countTo returns once it has seen so many objects of which something holds. A busy API server drops watches, so it starts them again.
func countTo(b *testing.B, n int, namespace string, kind client.ObjectList, holds func(client.Object) bool) {
	ctx, cancel := context.WithTimeout(b.Context(), 3*time.Minute)
	defer cancel()
	seen := map[string]bool{}
	for ctx.Err() == nil {
		changes := must(api.Watch(ctx, kind, client.InNamespace(namespace), fromCache()))
		for change := range changes.ResultChan() {
			if object, ok := change.Object.(client.Object); ok && holds(object) {
				if seen[object.GetName()] = true; len(seen) == n {
					return
				}
			}
		}
	}
	b.Fatalf("saw %d of %d", len(seen), n)
}

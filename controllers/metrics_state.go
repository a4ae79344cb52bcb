package controllers

import (
	"context"
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	toolscache "k8s.io/client-go/tools/cache"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
)

func gauge(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc(name, help, append([]string{"namespace", "automation"}, labels...), nil)
}

var (
	automationsGauge = prometheus.NewDesc("rote_automations", "Automations that the leader serves.", nil, nil)
	readyGauge       = gauge("rote_automation_ready", "Whether the Automation is Ready.")
	lastSuccessGauge = gauge("rote_automation_last_success_timestamp_seconds", "When a Run last succeeded.")
	nextSlotGauge    = gauge("rote_automation_next_schedule_timestamp_seconds", "The first slot that has been neither started nor given up.")
	activeGauge      = gauge("rote_runs_active", "Runs that have not ended.", "phase")
	pendingGauge     = gauge("rote_webhooks_pending", "Runs with an event still to deliver.")
)

// exporter publishes the meter, and gauges that it reads from the cache at each scrape. Only the
// leader counts, and only it has the gauges, so a sum over the replicas counts nothing twice.
type exporter struct {
	*meter
	cache   cache.Cache
	elected <-chan struct{}
}

// setup follows Automations from the start, so that a new leader has their series before it counts.
func (e *exporter) setup(ctx context.Context, mgr ctrl.Manager) error {
	informer, err := e.cache.GetInformer(ctx, &v1alpha1.Automation{})
	if err != nil {
		return err
	}
	keyed := func(do func(client.ObjectKey)) func(any) {
		return func(object any) {
			if name, err := toolscache.DeletionHandlingObjectToName(object); err == nil {
				do(name.AsNamespacedName())
			}
		}
	}
	if _, err := informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
		AddFunc: keyed(e.begin), DeleteFunc: keyed(e.forget),
		// One that found no room may find some now.
		UpdateFunc: func(_, object any) { keyed(e.begin)(object) },
	}); err != nil {
		return err
	}
	return mgr.Add(e)
}

// NeedLeaderElection is false: a standby's zeros are what shows its first count as an increase.
func (e *exporter) NeedLeaderElection() bool { return false }

// Start publishes for as long as the manager runs.
func (e *exporter) Start(ctx context.Context) error {
	// A registry takes one meter. A second manager in the process, as in a test, goes unpublished.
	if metrics.Registry.Register(e) == nil {
		defer metrics.Registry.Unregister(e)
	}
	<-ctx.Done()
	return nil
}

func (e *exporter) Describe(to chan<- *prometheus.Desc) {
	for _, c := range e.collectors() {
		c.Describe(to)
	}
	for _, desc := range []*prometheus.Desc{automationsGauge, readyGauge, lastSuccessGauge, nextSlotGauge, activeGauge, pendingGauge} {
		to <- desc
	}
}

func (e *exporter) Collect(to chan<- prometheus.Metric) {
	for _, c := range e.collectors() {
		c.Collect(to)
	}
	select {
	case <-e.elected:
	default:
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	var automations v1alpha1.AutomationList
	var runs v1alpha1.RunList
	if err := errors.Join(e.cache.List(ctx, &automations, client.UnsafeDisableDeepCopy), e.cache.List(ctx, &runs, client.UnsafeDisableDeepCopy)); err != nil {
		to <- prometheus.NewInvalidMetric(automationsGauge, err)
		return
	}
	to <- prometheus.MustNewConstMetric(automationsGauge, prometheus.GaugeValue, float64(len(automations.Items)))
	for s, value := range e.gauges(automations.Items, runs.Items) {
		labels := []string{s.key.Namespace, s.key.Name}
		if s.phase != "" {
			labels = append(labels, string(s.phase))
		}
		to <- prometheus.MustNewConstMetric(s.desc, prometheus.GaugeValue, value, labels...)
	}
}

type series struct {
	desc  *prometheus.Desc
	key   client.ObjectKey
	phase v1alpha1.Phase
}

func (m *meter) gauges(automations []v1alpha1.Automation, runs []v1alpha1.Run) map[series]float64 {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	values := map[series]float64{}
	for i := range automations {
		a := &automations[i]
		key := m.keyFor(a.Namespace, a.Name)
		if key == overflow {
			continue
		}
		ready := series{desc: readyGauge, key: key}
		if values[ready] = 0; meta.IsStatusConditionTrue(a.Status.Conditions, v1alpha1.ConditionReady) {
			values[ready] = 1
		}
		for desc, at := range map[*prometheus.Desc]*metav1.Time{lastSuccessGauge: a.Status.LastSuccessfulTime, nextSlotGauge: a.Status.NextScheduleTime} {
			if at != nil && (desc != nextSlotGauge || !a.Spec.Suspend) {
				values[series{desc: desc, key: key}] = float64(at.Unix())
			}
		}
	}
	for i := range runs {
		run := &runs[i]
		key := m.keyFor(run.Namespace, run.Spec.AutomationRef.Name)
		if phase := run.Status.Phase; phase != "" && !phase.Finished() {
			values[series{activeGauge, key, phase}]++
		}
		if plan.WebhookPending(run) {
			values[series{desc: pendingGauge, key: key}]++
		}
	}
	return values
}

package controllers

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

func (s *space) until(what string, holds func() bool) {
	s.Helper()
	if wait.PollUntilContextTimeout(s.Context(), 25*time.Millisecond, 30*time.Second, true, func(context.Context) (bool, error) { return holds(), nil }) != nil {
		s.Fatal("it never came to this:", what)
	}
}

// scrape returns the series of a namespace, as their name and other label values.
func scrape(from prometheus.Gatherer, namespace string) map[string]float64 {
	found := map[string]float64{}
	for _, family := range must(from.Gather()) {
		for _, m := range family.Metric {
			name, in := family.GetName(), ""
			for _, label := range m.Label {
				if label.GetName() == "namespace" {
					in = label.GetValue()
				} else if label.GetValue() != "" {
					name += " " + label.GetValue()
				}
			}
			if in == namespace {
				found[name] = m.GetCounter().GetValue() + m.GetGauge().GetValue() + m.GetHistogram().GetSampleSum()
			}
		}
	}
	return found
}

func registryOf(m *meter) *prometheus.Registry {
	registry := prometheus.NewRegistry()
	registry.MustRegister(m.collectors()...)
	return registry
}

func TestARunIsCountedOnceAndItsSeriesGoWithItsAutomation(t *testing.T) {
	s := newSpace(t)
	hook := s.receiver(nil)
	s.apply(ownScript, onDemand("invoices", hook.field()), runOf("a", ""))
	shows := func(want map[string]float64) {
		t.Helper()
		for name, value := range want {
			s.until(fmt.Sprint(name, " is ", value), func() bool {
				got, has := scrape(metrics.Registry, s.name)[name]
				return has && got == value
			})
		}
	}
	_, runner, _ := s.claim("a")
	shows(map[string]float64{"rote_runs_active invoices Running": 1, "rote_runs_total invoices Succeeded": 0, "rote_automation_ready invoices": 1})
	result := protocol.Result{Usage: v1alpha1.Usage{ModelCalls: 1, InputTokens: 70, OutputTokens: 9}, Recoveries: v1alpha1.Recoveries{Selector: 2, Model: 1}}
	s.ok(runner.Record(t.Context(), result))
	s.ok(runner.Finish(t.Context(), result))
	run, _ := s.delivery("a", v1alpha1.DeliveryDelivered, 1)
	last := map[string]float64{"rote_automation_last_success_timestamp_seconds invoices": float64(run.Status.CompletionTime.Unix())}
	shows(last)
	shows(map[string]float64{
		"rote_runs_total invoices Succeeded": 1, "rote_run_endings_total invoices Succeeded": 1, "rote_webhook_tries_total invoices delivered": 1,
		"rote_repairs_total invoices selector": 2, "rote_repairs_total invoices model": 1, "rote_model_tokens_total invoices input": 70,
	})

	stopManager()
	startManager()
	s.apply(cancelledRun("b", "invoices"))
	shows(map[string]float64{"rote_runs_total invoices Cancelled": 1})
	shows(map[string]float64{"rote_runs_total invoices Succeeded": 0})
	shows(last)
	s.delivery("b", v1alpha1.DeliveryDelivered, 1)
	s.ok(api.Delete(t.Context(), s.automation(v1alpha1.ReasonScriptReady)))
	s.until("its series are gone", func() bool { return len(scrape(metrics.Registry, s.name)) == 0 })
}

// staleCache serves one old version of a Run.
type staleCache struct {
	client.Client
	run *v1alpha1.Run
}

func (c staleCache) Get(ctx context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	if run, ok := into.(*v1alpha1.Run); ok {
		c.run.DeepCopyInto(run)
		return nil
	}
	return c.Client.Get(ctx, key, into)
}

func TestAWriteThatLosesAConflictIsNotCounted(t *testing.T) {
	s := newSpace(t)
	stale := new(parse[v1alpha1.Run](cancelledRun("a", "absent")))
	stale.Namespace = s.name
	s.ok(api.Create(t.Context(), stale))
	s.run("a", v1alpha1.PhaseCancelled, v1alpha1.ReasonCancelled)
	r := &runReconciler{base: base{cached: staleCache{api, stale}, live: api, clock: &skewed, metrics: newMeter()}, bucket: &bucketCheck{store: bucket}, capacity: newCapacity(Caps{})}
	must(r.Reconcile(t.Context(), ctrl.Request{NamespacedName: client.ObjectKeyFromObject(stale)}))
	if got, has := scrape(registryOf(r.metrics), other)["rote_runs_total _other Cancelled"]; !has || got != 0 {
		t.Errorf("counted %v", got)
	}
}

func TestSeriesAreBoundedAndNoRunIsLost(t *testing.T) {
	m := newMeter()
	const automations, outcomes = maxMeasured + 5, 3 * maxEndings
	slot := time.Date(2026, 12, 1, 6, 0, 0, 0, time.UTC)
	for i := range automations {
		run := &v1alpha1.Run{ObjectMeta: metav1.ObjectMeta{
			Namespace: "shop", CreationTimestamp: metav1.NewTime(slot.Add(2 * time.Second)), Annotations: map[string]string{v1alpha1.AnnotationScheduledTime: slot.Format(time.RFC3339)},
		}}
		run.Spec.AutomationRef.Name = fmt.Sprint("a", i)
		m.begin(client.ObjectKey{Namespace: "shop", Name: run.Spec.AutomationRef.Name})
		for j := range outcomes {
			run.Status = v1alpha1.RunStatus{Phase: finalPhases[j%3], Outcome: fmt.Sprint("Code", j)}
			m.wrote(run, &v1alpha1.RunStatus{})
		}
	}
	var count, ended float64
	for _, namespace := range []string{"shop", other} {
		for name, value := range scrape(registryOf(m), namespace) {
			if count++; strings.HasPrefix(name, "rote_run_endings_total") {
				ended += value
			}
		}
	}
	const countersEach = 28
	if lag := scrape(registryOf(m), "")["rote_schedule_lag_seconds"]; count != (maxMeasured+1)*countersEach || ended != automations*outcomes || lag != 2*ended {
		t.Errorf("%v series count %v Runs, with a lag of %v", count, ended, lag)
	}
}

func TestEveryMetricThatIsNamedExistsAndIsDocumented(t *testing.T) {
	descriptions := make(chan *prometheus.Desc, 100)
	(&exporter{meter: newMeter()}).Describe(descriptions)
	close(descriptions)
	names, exists := regexp.MustCompile(`rote_[a-z_]+`), map[string]bool{}
	manual := string(must(os.ReadFile("../docs/monitoring.md")))
	for description := range descriptions {
		name := names.FindString(description.String())
		if exists[name] = true; !strings.Contains(manual, "`"+name+"`") {
			t.Errorf("docs/monitoring.md lacks %s", name)
		}
	}
	for _, file := range []string{"charts/rote/monitoring/alerts.yaml", "charts/rote/monitoring/dashboard.json", "docs/monitoring.md"} {
		named := names.FindAllString(string(must(os.ReadFile("../"+file))), -1)
		if len(named) == 0 {
			t.Errorf("%s names no metric", file)
		}
		for _, name := range named {
			if !exists[strings.Replace(name, "_seconds_bucket", "_seconds", 1)] {
				t.Errorf("%s names %s, which does not exist", file, name)
			}
		}
	}
}

package controllers

import (
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rote.dev/rote/api/v1alpha1"
)

const (
	// maxMeasured is how many Automations have series of their own.
	maxMeasured = 1000
	// maxEndings is how many combinations of phase, reason and outcome each of them has.
	maxEndings = 12
	// other is the label of what is past a bound. No object or reason can have this name.
	other = "_other"
)

var (
	overflow    = client.ObjectKey{Namespace: other, Name: other}
	finalPhases = []v1alpha1.Phase{v1alpha1.PhaseSucceeded, v1alpha1.PhaseFailed, v1alpha1.PhaseCancelled}
)

type ending struct{ phase, reason, outcome string }

// meter counts what this replica has itself written. Each status write is a compare-and-swap, so
// whatever the conflicts and however many leaders, one replica counts a change, once.
type meter struct {
	runs, endings, seconds, repairs, tokens, modelCalls, deliveries *prometheus.CounterVec

	duration     *prometheus.HistogramVec
	lag          prometheus.Histogram
	sweeps       *prometheus.CounterVec
	deletedBytes prometheus.Counter

	// perAutomation are the vectors whose first two labels name an Automation.
	perAutomation []*prometheus.CounterVec
	mutex         sync.Mutex
	// measured has the endings that each Automation with series of its own has had.
	measured map[client.ObjectKey][]ending
}

func newMeter() *meter {
	m := &meter{measured: map[client.ObjectKey][]ending{}}
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		vector := prometheus.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, append([]string{"namespace", "automation"}, labels...))
		m.perAutomation = append(m.perAutomation, vector)
		return vector
	}
	m.runs = counter("rote_runs_total", "Runs that have ended.", "phase")
	m.endings = counter("rote_run_endings_total", "Runs that have ended, by reason and outcome.", "phase", "reason", "outcome")
	m.seconds = counter("rote_run_seconds_total", "Time from the start of Runs to their end.")
	m.repairs = counter("rote_repairs_total", "Steps that were recovered, by rung.", "rung")
	m.tokens = counter("rote_model_tokens_total", "Tokens spent by Runs that have ended.", "direction")
	m.modelCalls = counter("rote_model_calls_total", "Model calls of Runs that have ended.")
	m.deliveries = counter("rote_webhook_tries_total", "Tries at a webhook, by the state that they left the event in.", "result")
	m.duration = prometheus.NewHistogramVec(prometheus.HistogramOpts{
		Name: "rote_run_duration_seconds", Help: "Time from the start of a Run to its end, with its waits and retries.",
		Buckets: []float64{1, 2, 5, 10, 20, 30, 60, 120, 300, 900, 3600, 14400},
	}, []string{"mode", "phase"})
	m.lag = prometheus.NewHistogram(prometheus.HistogramOpts{
		Name: "rote_schedule_lag_seconds", Help: "Time from a slot to the creation of its Run.",
		Buckets: []float64{1, 2, 5, 10, 20, 30, 60, 300, 900, 3600},
	})
	m.sweeps = prometheus.NewCounterVec(prometheus.CounterOpts{Name: "rote_retention_sweeps_total", Help: "Sweeps of the bucket."}, []string{"result"})
	m.deletedBytes = prometheus.NewCounter(prometheus.CounterOpts{Name: "rote_retention_deleted_bytes_total", Help: "Artifacts that retention has deleted."})
	m.sweeps.WithLabelValues("succeeded")
	m.sweeps.WithLabelValues("failed")
	m.begin(overflow)
	return m
}

func (m *meter) collectors() []prometheus.Collector {
	all := []prometheus.Collector{m.duration, m.lag, m.sweeps, m.deletedBytes}
	for _, vector := range m.perAutomation {
		all = append(all, vector)
	}
	return all
}

func of(vector *prometheus.CounterVec, key client.ObjectKey, labels ...string) prometheus.Counter {
	return vector.WithLabelValues(append([]string{key.Namespace, key.Name}, labels...)...)
}

var tryResults = map[v1alpha1.DeliveryState]string{v1alpha1.DeliveryDelivered: "delivered", v1alpha1.DeliveryPending: "retrying", v1alpha1.DeliveryFailed: "failed"}

// begin gives an Automation its series, at zero: Prometheus sees no increase in a series that starts at one.
func (m *meter) begin(key client.ObjectKey) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if _, has := m.measured[key]; has || len(m.measured) > maxMeasured {
		return
	}
	m.measured[key] = nil
	for _, phase := range finalPhases {
		of(m.runs, key, string(phase))
	}
	for _, result := range tryResults {
		of(m.deliveries, key, result)
	}
	m.end(key, ending{string(v1alpha1.PhaseFailed), string(v1alpha1.ReasonOutcomeUnknown), ""})
	m.spend(key, &v1alpha1.Usage{})
	m.repair(key, &v1alpha1.Recoveries{})
	of(m.seconds, key)
}

func (m *meter) forget(key client.ObjectKey) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if _, has := m.measured[key]; has {
		delete(m.measured, key)
		for _, vector := range m.perAutomation {
			vector.DeletePartialMatch(prometheus.Labels{"namespace": key.Namespace, "automation": key.Name})
		}
	}
}

// keyFor gives the labels under which an Automation is counted. A Run can name any, so only one that exists has its own.
// The caller holds the mutex.
func (m *meter) keyFor(namespace, automation string) client.ObjectKey {
	key := client.ObjectKey{Namespace: namespace, Name: automation}
	if _, has := m.measured[key]; !has {
		return overflow
	}
	return key
}

// end bounds reasons and outcomes by their number, since users and runners make them up.
func (m *meter) end(key client.ObjectKey, e ending) prometheus.Counter {
	if seen := m.measured[key]; !slices.Contains(seen, e) {
		if len(seen) < maxEndings {
			m.measured[key] = append(seen, e)
		} else {
			e.reason, e.outcome = other, other
		}
	}
	return of(m.endings, key, e.phase, e.reason, e.outcome)
}

func (m *meter) spend(key client.ObjectKey, usage *v1alpha1.Usage) {
	of(m.modelCalls, key).Add(float64(max(usage.ModelCalls, 0)))
	of(m.tokens, key, "input").Add(float64(max(usage.InputTokens, 0)))
	of(m.tokens, key, "output").Add(float64(max(usage.OutputTokens, 0)))
}

func (m *meter) repair(key client.ObjectKey, recoveries *v1alpha1.Recoveries) {
	for rung, count := range map[string]int32{"selector": recoveries.Selector, "model": recoveries.Model, "agent": recoveries.Agent} {
		of(m.repairs, key, rung).Add(float64(max(count, 0)))
	}
}

// wrote counts a change of a Run's status that this replica has stored.
func (m *meter) wrote(run *v1alpha1.Run, before *v1alpha1.RunStatus) {
	status := &run.Status
	if slot, err := time.Parse(time.RFC3339, run.Annotations[v1alpha1.AnnotationScheduledTime]); err == nil && before.Phase == "" && status.Phase != "" {
		m.lag.Observe(max(run.CreationTimestamp.Sub(slot).Seconds(), 0))
	}
	if before.Phase.Finished() || !status.Phase.Finished() {
		return
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	key := m.keyFor(run.Namespace, run.Spec.AutomationRef.Name)
	of(m.runs, key, string(status.Phase)).Inc()
	m.end(key, ending{string(status.Phase), string(status.Reason), status.Outcome}).Inc()
	if status.Items != nil {
		return // Its time and usage are those of its children, which have been counted.
	}
	if status.StartTime != nil && status.CompletionTime != nil {
		took := max(status.CompletionTime.Sub(status.StartTime.Time).Seconds(), 0)
		of(m.seconds, key).Add(took)
		m.duration.WithLabelValues(string(status.Mode), string(status.Phase)).Observe(took)
	}
	if status.Usage != nil {
		m.spend(key, status.Usage)
	}
	if status.Recoveries != nil {
		m.repair(key, status.Recoveries)
	}
}

func (m *meter) tried(run *v1alpha1.Run, state v1alpha1.DeliveryState) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	of(m.deliveries, m.keyFor(run.Namespace, run.Spec.AutomationRef.Name), tryResults[state]).Inc()
}

func (m *meter) swept(err error) {
	result := "succeeded"
	if err != nil {
		result = "failed"
	}
	m.sweeps.WithLabelValues(result).Inc()
}

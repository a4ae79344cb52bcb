package controllers

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/controllers/gateway"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
)

// timed is a space with an hourly Automation. Its first slot is half an hour off, so only the test's clock brings one.
type timed struct {
	*space
	first time.Time
}

func newTimed(t *testing.T, more string) *timed {
	skipped := skewed.skipped.Swap(0)
	s := &timed{newSpace(t), time.Now().UTC().Add(30 * time.Minute).Truncate(time.Minute)}
	s.apply(portalSecret, ownScript, strings.Replace(scripted, "spec: {", fmt.Sprintf(`spec: {schedule: "%d * * * *", timeout: 100h, %s`, s.first.Minute(), more), 1))
	a := s.next(0)
	t.Cleanup(func() {
		s.ok(api.Delete(context.Background(), a))
		skewed.skipped.Store(skipped)
	})
	return s
}

func (s *timed) slot(n int) time.Time { return s.first.Add(time.Duration(n) * time.Hour) }

func (s *timed) runAt(n int) string { return plan.SlotRunName("invoices", s.slot(n)) }

func setClock(to time.Time) { skewed.skipped.Store(int64(time.Until(to))) }

// goTo sets the clock, and has the controller look. Its timers run on real time.
func (s *timed) goTo(at time.Time) {
	setClock(at)
	s.edit(`metadata: {annotations: {looked: "` + at.String() + `"}}`)
}

func (s *timed) edit(change string) {
	s.Helper()
	s.ok(s.patch(await(s.space, "invoices", func(*v1alpha1.Automation) bool { return true }), change))
}

// next awaits the status that has the nth slot next.
func (s *timed) next(n int) *v1alpha1.Automation {
	s.Helper()
	return await(s.space, "invoices", func(a *v1alpha1.Automation) bool {
		return a.Status.ObservedGeneration == a.Generation && a.Status.NextScheduleTime != nil && a.Status.NextScheduleTime.Time.Equal(s.slot(n))
	})
}

func (s *timed) held(n int) {
	s.Helper()
	await(s.space, "invoices", func(a *v1alpha1.Automation) bool {
		return a.Status.HeldBy != nil && a.Status.NextScheduleTime.Time.Equal(s.slot(n))
	})
}

// has checks that there are Runs for just these slots.
func (s *timed) has(slots ...int) {
	s.Helper()
	var list v1alpha1.RunList
	s.ok(api.List(s.Context(), &list, client.InNamespace(s.name)))
	if !slices.EqualFunc(list.Items, slots, func(run v1alpha1.Run, n int) bool {
		return run.Name == s.runAt(n) && run.Annotations[v1alpha1.AnnotationScheduledTime] == s.slot(n).Format(time.RFC3339)
	}) {
		var names []string
		for _, run := range list.Items {
			names = append(names, run.Name)
		}
		s.Fatalf("the Runs are %v; want the slots %v, where 0 is %s", names, slots, s.runAt(0))
	}
}

func (s *space) pass(run string) {
	s.Helper()
	_, runner, _ := s.claim(run)
	s.ok(runner.Finish(s.Context(), protocol.Result{}))
}

func until(tb testing.TB, what string, holds func() bool) {
	tb.Helper()
	if err := wait.PollUntilContextTimeout(tb.Context(), 25*time.Millisecond, 2*time.Minute, true, func(context.Context) (bool, error) { return holds(), nil }); err != nil {
		tb.Fatalf("%s: %v", what, err)
	}
}

// tells awaits an event.
func (s *space) tells(kind string, reason v1alpha1.Reason, part string) {
	s.Helper()
	until(s, fmt.Sprintf("the event %s with %q", reason, part), func() bool {
		var list corev1.EventList
		s.ok(api.List(s.Context(), &list, client.InNamespace(s.name), client.MatchingFields{"reason": string(reason), "type": kind}))
		return slices.ContainsFunc(list.Items, func(e corev1.Event) bool { return strings.Contains(e.Message, part) })
	})
}

// pauseManager stops the shared manager until resume, or the end of the test.
func pauseManager(tb testing.TB) (resume func()) {
	stopManager()
	resume = sync.OnceFunc(startManager)
	tb.Cleanup(resume)
	return resume
}

// otherManager runs the controllers for one namespace until stop, or the end of the test.
func otherManager(tb testing.TB, cfg *rest.Config, namespace string, options ctrl.Options) (stop func()) {
	options.Scheme, options.Metrics, options.Controller = NewScheme(), metrics.Options{BindAddress: "0"}, config.Controller{SkipNameValidation: new(true)}
	resync := options.Cache.SyncPeriod
	options.Cache = CacheOptions()
	options.Cache.DefaultNamespaces, options.Cache.SyncPeriod = map[string]cache.Config{namespace: {}}, resync
	ctx, cancel := context.WithCancel(context.Background())
	mgr, identity := must(ctrl.NewManager(cfg, options)), must(gateway.LoadIdentity(ctx, api, gatewayService, "gateway-tls"))
	must(0, Setup(ctx, mgr, Options{Runner: RunnerImage{Name: "runner:test"}, Bucket: bucket, Vault: must(gateway.LoadVault(ctx, api, vaultSecret, bucket)), Gateway: identity.Endpoint, GatewayService: gatewayService, Clock: &skewed}))
	done := make(chan error)
	go func() { done <- mgr.Start(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		must(0, <-done)
	})
	tb.Cleanup(stop)
	return stop
}

// fromCache starts a watch where the API server's cache stands. Left to catch up with an idle etcd, it can time out.
func fromCache() client.ListOption {
	return &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: "0"}}
}

package controllers

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/trace"
)

// sweep is one sweep of a namespace's folder, so long from now, by a manager that serves only the test's namespace.
func (s *space) sweep(namespace string, later time.Duration) {
	s.Helper()
	runs := must(cache.New(restConfig, cache.Options{Scheme: NewScheme(), DefaultNamespaces: map[string]cache.Config{s.name: {}}}))
	s.ok(runs.IndexField(s.Context(), &v1alpha1.Run{}, byAutomation, func(o client.Object) []string { return []string{o.(*v1alpha1.Run).Spec.AutomationRef.Name} }))
	go runs.Start(s.Context()) //nolint:errcheck // It ends with the test.
	runs.WaitForCacheSync(s.Context())
	cached := must(client.New(restConfig, client.Options{Scheme: NewScheme(), Cache: &client.CacheOptions{Reader: runs}}))
	r := retention{base{cached: cached, live: api, clock: clocktesting.NewFakePassiveClock(skewed.Now().Add(later)), metrics: newMeter()}, bucket, 1000 * 24 * time.Hour}
	s.ok(r.sweep(s.Context(), runsFolder+namespace+"/"))
}

func (s *space) put(keys ...string) {
	s.Helper()
	var puts errgroup.Group
	puts.SetLimit(8)
	for _, key := range keys {
		puts.Go(func() error { return bucket.Put(s.Context(), key, strings.NewReader("1234"), 4) })
	}
	s.ok(puts.Wait())
}

func (s *space) holds(prefix string, want ...string) {
	s.Helper()
	var got []string
	for _, object := range must(bucket.List(s.Context(), prefix)) {
		got = append(got, object.Name)
	}
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		s.Errorf("%s holds %d objects, %.300s; want %q", prefix, len(got), fmt.Sprint(got), want)
	}
}

func TestRetentionDeletesOnlyWhatIsOldAndDoneWith(t *testing.T) {
	const past = 1001 * 24 * time.Hour
	s := newSpace(t)
	hook := s.receiver(nil)
	hook.status.Store(http.StatusServiceUnavailable)
	s.apply(ownScript, onDemand("invoices", ""), onDemand("hooked", hook.field()), runOf("done", ""), runOf("going", ""), cancelledRun("unsent", "hooked"))
	_, runner, _ := s.claim("done")
	s.ok(runner.Record(t.Context(), protocol.Result{}))
	s.ok(runner.Finish(t.Context(), protocol.Result{}))
	done := plan.Prefix(s.run("done", v1alpha1.PhaseSucceeded, ""))
	going := plan.Prefix(s.run("going", v1alpha1.PhasePending, v1alpha1.ReasonStarting))
	unsent, _ := s.delivery("unsent", v1alpha1.DeliveryPending, 1)

	const uid = "00000000-0000-4000-8000-000000000000/"
	repeated, ofAnother, unrepeated := trace.PieceName(1, trace.EventsFile, 0), trace.PieceName(2, trace.EventsFile, 0), trace.PieceName(1, trace.PicturesFile, 0)
	deleted, unserved := "runs/"+s.name+"/gone/"+uid, "runs/"+s.name+"-other/gone/"+uid
	spared := []string{
		going + trace.EventsFile, going + repeated, plan.Prefix(unsent) + "files/a.pdf", unserved + "output.json", "runs/" + s.name + "/notes/of/someone.txt",
		"ledger/" + s.name + "/gone/" + uid + "a", "previous/v1/" + s.name + "/gone.json", "inputs/" + s.name + "/gone/" + uid + "a",
	}
	s.put(spared...)
	s.put(done+trace.EventsFile, done+repeated, done+ofAnother, done+unrepeated)
	// More than a page of a listing.
	var many []string
	for i := range 1010 {
		many = append(many, fmt.Sprintf("%sfiles/%d.pdf", deleted, i))
	}
	s.put(many...)

	s.sweep(s.name, 0)
	s.holds(done, trace.EventsFile, ofAnother, unrepeated)
	if left := must(bucket.List(t.Context(), deleted)); len(left) != len(many) || plan.ArtifactsExpired(s.run("done", v1alpha1.PhaseSucceeded, "")) != "" {
		t.Errorf("artifacts went before their time; %d are left", len(left))
	}

	s.sweep(s.name, past)
	s.sweep(s.name+"-other", past)
	s.holds(done)
	s.holds(deleted)
	for _, key := range spared {
		s.stored(key)
	}
	run := s.run("done", v1alpha1.PhaseSucceeded, "")
	if plan.ArtifactsExpired(run) == "" {
		t.Errorf("the Run does not say that its artifacts have expired: %+v", run.Status.Conditions)
	}

	hook = s.receiver(nil)
	s.ok(s.patch(s.automation(v1alpha1.ReasonScriptReady), `spec: {`+hook.field()+`}`))
	s.ok(s.patch(run, `metadata: {annotations: {rote.dev/resend: "1"}}`))
	if data := s.next(hook).Data; data.LinksExpire != nil || !strings.Contains(fmt.Sprint(data.Omitted), "expired") {
		t.Errorf("got %+v", data)
	}
}

func TestParseRetention(t *testing.T) {
	for text, want := range map[string]time.Duration{"": 0, "30d": 720 * time.Hour, "1h": time.Hour, "65535d": 65535 * 24 * time.Hour} {
		if got, err := ParseRetention(text); got != want || err != nil {
			t.Errorf("%q: got %s, %v", text, got, err)
		}
	}
	for _, text := range []string{"0d", "30", "d", "5m", "-1h", "1.5d", "999999d"} {
		if got, err := ParseRetention(text); err == nil {
			t.Errorf("%q: got %s", text, got)
		}
	}
}

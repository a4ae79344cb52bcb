package controllers

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

// pooling has an Automation that starts no Run of its own, since its input has no value.
func pooling(t *testing.T, runner string) *space {
	// A Job's age goes by the API server's clock, so what other tests have skipped would make a new one old.
	skipped := skewed.skipped.Swap(0)
	t.Cleanup(func() { skewed.skipped.Store(max(skipped, skewed.skipped.Load())) })
	s := newSpace(t)
	s.apply(ownScript, pooledAutomation(runner))
	return s
}

func pooledAutomation(runner string) string {
	return `{kind: Automation, metadata: {name: invoices}, spec: {scriptRef: {name: mine}, inputs: [{name: month}], runner: {` + runner + `}}}`
}

func (s *space) start(run string) *v1alpha1.Attempt {
	s.Helper()
	s.apply(runOf(run, `inputs: [{name: month, value: May}]`))
	return await(s, run, func(run *v1alpha1.Run) bool { return run.Status.Attempt != nil }).Status.Attempt
}

func (s *space) respec(spec string) {
	s.Helper()
	s.ok(s.patch(&v1alpha1.Automation{ObjectMeta: metav1.ObjectMeta{Namespace: s.name, Name: "invoices"}}, "spec: "+spec))
}

// spare waits until there are so many Jobs beside the named ones, and returns them.
func (s *space) spare(count int, beside ...string) []batchv1.Job {
	s.Helper()
	var list batchv1.JobList
	if err := wait.PollUntilContextTimeout(s.Context(), 25*time.Millisecond, 30*time.Second, true, func(ctx context.Context) (bool, error) {
		err := api.List(ctx, &list, client.InNamespace(s.name))
		list.Items = slices.DeleteFunc(list.Items, func(job batchv1.Job) bool { return slices.Contains(beside, job.Name) })
		return len(list.Items) == count, err
	}); err != nil {
		s.Fatalf("there are %d Jobs beside %v, not %d: %v", len(list.Items), beside, count, err)
	}
	return list.Items
}

// idle moves the clock on, and has the pool looked at.
func (s *space) idle(d time.Duration, job string) {
	s.Helper()
	skewed.skipped.Add(int64(d))
	s.ok(client.IgnoreNotFound(s.patch(&batchv1.Job{ObjectMeta: metav1.ObjectMeta{Namespace: s.name, Name: job}}, `metadata: {annotations: {looked: "`+skewed.Now().String()+`"}}`)))
}

// sitter plays the runner of a pooled Job.
type sitter struct {
	*space
	job     string
	pod     *corev1.Pod
	waiter  *protocol.Waiter
	turn    int32
	offered chan *protocol.Client
}

func (s *space) sit(job, address string) *sitter {
	s.Helper()
	pod := s.podOf(await(s, job, func(*batchv1.Job) bool { return true }))
	file := filepath.Join(s.TempDir(), "token")
	s.ok(os.WriteFile(file, []byte(s.token(pod, protocol.Audience)), 0o600))
	r := &sitter{space: s, job: job, pod: pod, waiter: must(protocol.NewWaiter(endpoint(pod, address), file)), offered: make(chan *protocol.Client, 1)}
	r.next()
	return r
}

// next returns once the manager knows that the runner waits.
func (r *sitter) next() {
	r.Helper()
	r.turn++
	go func() {
		offer, _ := r.waiter.Next(r.Context())
		r.offered <- offer
	}()
	r.ok(wait.PollUntilContextTimeout(r.Context(), 5*time.Millisecond, 30*time.Second, true, func(ctx context.Context) (bool, error) {
		job, err := get[batchv1.Job](ctx, managerCache, r.name, r.job)
		pod, _ := get[corev1.Pod](ctx, managerCache, r.name, r.pod.Name)
		return job != nil && pod != nil && protocol.SeatOf(job.Annotations).Turn == r.turn, err
	}))
}

func (r *sitter) take(run string) (runner *protocol.Client) {
	r.Helper()
	select {
	case runner = <-r.offered:
	case <-time.After(30 * time.Second):
	}
	if runner == nil {
		r.Fatalf("Job %s was not offered Run %s", r.job, run)
	}
	if work, err := runner.Claim(r.Context()); err != nil || work.Run.Name != run {
		r.Fatalf("claimed %q, not %q: %v", work.Run.Name, run, err)
	}
	return runner
}

func TestAWarmRunnerWaitsForFreeAndIsReplaced(t *testing.T) {
	s := pooling(t, "warm: 1")
	var reads atomic.Int32
	counted := interceptor.NewClient(api, interceptor.Funcs{Get: func(ctx context.Context, c client.WithWatch, key client.ObjectKey, o client.Object, options ...client.GetOption) error {
		if _, ok := o.(*v1alpha1.Run); ok {
			reads.Add(1)
		}
		return c.Get(ctx, key, o, options...)
	}})
	address, stop := s.replica(counted, "127.0.0.1:0")
	warm := s.sit(s.spare(1)[0].Name, address)
	seated := s.spare(1)[0]
	stop()
	s.replica(counted, address)

	if attempt := s.start("first"); attempt.Job != warm.job || attempt.Turn != 1 || reads.Load() != 0 {
		t.Fatalf("with Job %s waiting, and after %d reads of Runs, the attempt is %+v", warm.job, reads.Load(), attempt)
	}
	runner := warm.take("first")
	if job := s.job("first"); job.Annotations[protocol.AnnotationSeat] != seated.Annotations[protocol.AnnotationSeat] {
		t.Error("waiting at another replica wrote the seat again")
	}
	if attempt := s.start("second"); attempt.Turn != 0 || !metav1.IsControlledBy(s.job("second"), s.run("second", v1alpha1.PhasePending, v1alpha1.ReasonStarting)) {
		t.Errorf("with no runner free, the attempt is %+v", attempt)
	}
	s.ok(runner.Finish(t.Context(), protocol.Result{}))
	s.run("first", v1alpha1.PhaseSucceeded, "")
	s.spare(1, warm.job, s.job("second").Name)
}

func TestWarmRunnersFollowTheSpec(t *testing.T) {
	s := pooling(t, "warm: 3")
	s.spare(3)
	s.respec(`{runner: {warm: 1}, trigger: again}`)
	old := s.spare(1)[0].Name
	s.respec(`{timeout: 5m}`)
	await[batchv1.Job](s, old, nil)
	s.spare(1)
	s.respec(`{suspend: true}`)
	s.spare(0)
}

func TestABrokenWarmRunnerGetsNoRun(t *testing.T) {
	s := pooling(t, "warm: 1")
	crashed := s.sit(s.spare(1)[0].Name, gatewayAddress)
	s.setStatus(crashed.pod, `{phase: Failed}`)
	await[batchv1.Job](s, crashed.job, nil)

	// The next one never comes to wait.
	stuck := s.spare(1)[0]
	s.setStatus(s.podOf(&stuck), `{conditions: [{type: PodScheduled, status: "False", message: no room}]}`)
	if attempt := s.start("first"); attempt.Turn != 0 {
		t.Fatalf("the attempt is %+v", attempt)
	}

	// The Run's own Job finds no room either, so it moves to the first runner that is free.
	cold := s.job("first")
	pod := s.podOf(cold)
	warm := s.sit(stuck.Name, gatewayAddress)
	s.setStatus(pod, `{conditions: [{type: PodScheduled, status: "False", message: no room}]}`)
	warm.take("first")
	await[batchv1.Job](s, cold.Name, nil)
}

func TestAnOfferThatIsNotTakenLapses(t *testing.T) {
	s := pooling(t, "warm: 1")
	deaf := s.sit(s.spare(1)[0].Name, gatewayAddress)
	s.start("first")
	late := <-deaf.offered
	s.skip(2*offerPatience, s.run("first", v1alpha1.PhasePending, v1alpha1.ReasonStarting))
	await(s, "first", func(run *v1alpha1.Run) bool { return run.Status.Attempt.Turn == 0 && run.Status.Attempt.Number == 1 })
	s.refused(s.tryClaim(late), http.StatusForbidden)
	s.claim("first")
	s.idle(turnaround, deaf.job)
	await[batchv1.Job](s, deaf.job, nil)
}

func TestOneJobTakesRunAfterRun(t *testing.T) {
	s := pooling(t, "runsPerJob: 9")
	r := s.sit(s.start("first").Job, gatewayAddress)
	first := r.take("first")
	if busy := s.start("beside"); busy.Job == r.job {
		t.Fatal("two Runs have one pod")
	}
	s.ok(first.Finish(t.Context(), protocol.Result{}))
	r.next()
	if attempt := s.start("second"); attempt.Job != r.job || attempt.Turn != 2 {
		t.Fatalf("the attempt is %+v", attempt)
	}

	// Chrome has the token, but neither the process's key nor the turn's nonce.
	chrome := s.wire(r.pod, "second")
	chrome.want(http.StatusForbidden, protocol.PathClaim, `{}`)
	chrome.want(http.StatusConflict, protocol.PathNext, `{"key": "a guess at the runner's key", "turn": 3}`)
	s.wire(s.pod("beside"), "second").want(http.StatusForbidden, protocol.PathClaim, `{}`)
	second := r.take("second")
	s.ok(second.Finish(t.Context(), protocol.Result{}))
	r.next()
	s.start("third")
	r.take("third")

	// Undoing the earlier Runs leaves the third alone, and the pod's loss touches only the third.
	s.ok(api.Delete(t.Context(), s.run("first", v1alpha1.PhaseSucceeded, "")))
	revoked := s.run("second", v1alpha1.PhaseSucceeded, "")
	s.ok(api.Status().Patch(t.Context(), revoked, client.RawPatch("application/merge-patch+json", []byte(`{"status": {"runner": {"done": false}}}`))))
	s.ok(s.patch(revoked, `spec: {cancel: true}`))
	await(s, "second", func(run *v1alpha1.Run) bool { return run.Status.ObservedGeneration == run.Generation })
	await(s, r.job, func(job *batchv1.Job) bool { return job.DeletionTimestamp == nil })
	s.setStatus(r.pod, `{phase: Failed}`)
	await(s, "third", func(run *v1alpha1.Run) bool {
		return run.Status.Reason == v1alpha1.ReasonRetrying || run.Status.Attempt.Number > 1
	})
	s.run("second", v1alpha1.PhaseSucceeded, "")
}

func TestAUsedRunnerLingersAndIsNoOtherAutomations(t *testing.T) {
	s := pooling(t, "runsPerJob: 9")
	used := func(run string) *sitter {
		r := s.sit(s.start(run).Job, gatewayAddress)
		s.ok(r.take(run).Finish(t.Context(), protocol.Result{}))
		r.next()
		return r
	}
	r := used("first")
	s.idle(linger, r.job)
	await[batchv1.Job](s, r.job, nil)

	// With no garbage collector here, the Job outlives its Automation.
	r = used("second")
	s.ok(api.Delete(t.Context(), &v1alpha1.Automation{ObjectMeta: metav1.ObjectMeta{Namespace: s.name, Name: "invoices"}}))
	s.apply(pooledAutomation("runsPerJob: 9"))
	if attempt := s.start("third"); attempt.Job == r.job {
		t.Fatal("the Job of a deleted Automation was given a Run")
	}
	s.ok(api.Status().Patch(t.Context(), &v1alpha1.Run{ObjectMeta: metav1.ObjectMeta{Namespace: s.name, Name: "third"}},
		client.RawPatch("application/merge-patch+json", []byte(`{"status": {"attempt": {"job": "`+r.job+`", "turn": 2, "creationTime": "2999-01-01T00:00:00Z"}}}`))))
	s.refused(s.tryClaim(<-r.offered), http.StatusForbidden)
}

func TestWarmRunnersThatBreakAreStartedLessOften(t *testing.T) {
	var backoff warmBackoff
	var delays []time.Duration
	for now := time.Now(); len(delays) < 11; now = backoff.until {
		backoff.fail(now)
		backoff.fail(now)
		delays = append(delays, backoff.delay)
	}
	if backoff.fail(backoff.until.Add(time.Hour)); delays[0] != time.Second || delays[3] != 8*time.Second || delays[10] != faultPatience || backoff.delay != time.Second {
		t.Errorf("the delays are %v, and after a good hour %v", delays, backoff.delay)
	}
}

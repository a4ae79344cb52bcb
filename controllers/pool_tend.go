package controllers

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
)

const (
	// linger is how long a used runner that spec.runner.warm does not ask for waits for another Run.
	linger = 30 * time.Second
	// refillDelay lets a short Run end before a new Chrome starts beside it, and perhaps give its runner back.
	refillDelay = 3 * time.Second
	// cacheLag is how long the cache is given to show a write.
	cacheLag = 5 * time.Second
	// turnaround is how long a runner is given from one Run's end to its call for the next.
	turnaround = 2 * time.Second
	// warmPatience leaves time for a new node, after which a warm runner that is held up is started afresh.
	warmPatience = 3 * time.Minute
	// maxStarts bounds the Jobs that one reconcile creates, since offers wait for it.
	maxStarts = 4
)

// warmBackoff spaces out the starts of warm runners that break.
type warmBackoff struct {
	mould string
	delay time.Duration
	until time.Time
}

// fail counts runners that break together as one.
func (b *warmBackoff) fail(now time.Time) {
	if now.Before(b.until) {
		return
	}
	if now.Sub(b.until) > 2*capacityPatience {
		b.delay = 0
	}
	b.delay = min(max(2*b.delay, time.Second), faultPatience)
	b.until = now.Add(b.delay)
}

func (p *pools) setup(ctx context.Context, mgr ctrl.Manager) error {
	p.byAutomation = map[client.ObjectKey]*pool{}
	return errors.Join(p.index(ctx, mgr.GetFieldIndexer()), ctrl.NewControllerManagedBy(mgr).Named("pool").
		For(&v1alpha1.Automation{}, builder.WithPredicates(predicate.GenerationChangedPredicate{})).Owns(&batchv1.Job{}).
		Watches(&corev1.Pod{}, handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, pod client.Object) []ctrl.Request {
			// A Job that the cache lacks has an event of its own to come.
			if job, _ := get[batchv1.Job](ctx, p.cached, pod.GetNamespace(), jobName(pod)); job != nil {
				if owner := metav1.GetControllerOf(job); owner != nil && owner.Kind == "Automation" {
					return []ctrl.Request{request(job.Namespace, owner.Name)}
				}
			}
			return nil
		})).
		Watches(&v1alpha1.Run{}, handler.EnqueueRequestsFromMapFunc(func(_ context.Context, o client.Object) []ctrl.Request {
			if run := o.(*v1alpha1.Run); run.Status.Attempt != nil && run.Status.Attempt.Turn > 0 {
				return []ctrl.Request{request(run.Namespace, run.Spec.AutomationRef.Name)}
			}
			return nil
		})).
		WithOptions(controllerOptions(4)).Complete(p))
}

// Reconcile keeps spec.runner.warm runners waiting, and removes those that are stale, broken or spare.
func (p *pools) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	a, err := get[v1alpha1.Automation](ctx, p.cached, req.Namespace, req.Name)
	if a == nil || a.DeletionTimestamp != nil {
		// The garbage collector has the Jobs.
		p.mutex.Lock()
		defer p.mutex.Unlock()
		delete(p.byAutomation, req.NamespacedName)
		return ctrl.Result{}, err
	}
	state := p.lock(a)
	defer state.Unlock()
	members, err := p.members(ctx, a)
	t := tending{pool: state, now: p.clock.Now()}
	if !a.Spec.Suspend {
		t.missing = int(a.Spec.Runner.Warm)
	}
	if err != nil || len(members)+t.missing == 0 {
		return ctrl.Result{}, err
	}
	job, err := p.newJob(ctx, a, "")
	if err != nil {
		return ctrl.Result{}, err
	}
	t.sort(members, job.Annotations[annotationMould])
	for _, m := range t.unwanted {
		if err := removeJob(ctx, p.cached, m.job); err != nil {
			return ctrl.Result{}, err
		}
		state.taken[m.job.UID] = booking{turn: m.turn()}
	}
	for started := 0; started < min(t.missing, maxStarts) && !t.before(state.backoff.until); started++ {
		fresh := job.DeepCopy()
		fresh.Name = plan.WarmJobName(a.Name, rand.String(6))
		if err := p.cached.Create(ctx, fresh); apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
			break
		} else if err != nil {
			t.broke(refusalOf("the runner's Job", err.Error()))
		} else {
			state.started[fresh.Name] = t.now
		}
		t.before(t.now.Add(time.Second))
	}
	p.tell(a, t.told)
	return ctrl.Result{RequeueAfter: t.again}, nil
}

// removeJob deletes a pooled Job only as it was read, and so loses to a runner that has begun another turn.
func removeJob(ctx context.Context, c client.Client, job *batchv1.Job) error {
	return client.IgnoreNotFound(c.Delete(ctx, job.DeepCopy(), client.PropagationPolicy(metav1.DeletePropagationBackground),
		client.Preconditions{UID: &job.UID, ResourceVersion: &job.ResourceVersion}))
}

// tending is one look at a pool.
type tending struct {
	*pool
	now time.Time
	// missing counts the warm runners to start, and unwanted are the Jobs to delete.
	missing  int
	unwanted []pooledJob
	told     []event
	again    time.Duration
}

// before reports whether a time is still to come, and if so has the pool looked at then.
func (t *tending) before(moment time.Time) bool {
	left := moment.Sub(t.now)
	if left > 0 && (t.again == 0 || left < t.again) {
		t.again = left
	}
	return left > 0
}

func (t *tending) broke(failure *protocol.Failure) {
	t.backoff.fail(t.now)
	t.told = append(t.told, event{true, failure.Reason, "A warm runner is started again in " + t.backoff.delay.String() + ": " + failure.Message})
}

// The order in which free Jobs are counted as warm. One that is held up counts only to keep another from being started beside it.
const (
	rankUnused = iota
	rankStarting
	rankUsed
	rankHeldUp
)

// sort decides what becomes of each Job.
func (t *tending) sort(members []pooledJob, mould string) {
	if t.backoff.mould != mould {
		t.backoff = warmBackoff{mould: mould}
	}
	var free []pooledJob
	ranks, present, refilling := map[types.UID]int{}, map[types.UID]bool{}, 0
	for _, m := range members {
		present[m.job.UID] = true
		delete(t.started, m.job.Name)
		booked := t.taken[m.job.UID]
		switch {
		case m.job.DeletionTimestamp != nil:
		case m.holder != nil:
			// With no attempt in it, the booking cannot be taken up again.
			t.taken[m.job.UID] = booking{turn: m.turn(), at: booked.at}
			if !m.holder.Status.Phase.Finished() && t.before(booked.at.Add(refillDelay)) {
				refilling++
			}
		case booked.turn >= m.turn():
			// Its Run has yet to show, or was deleted, or has gone elsewhere.
			if t.before(booked.at.Add(refillDelay)) {
				refilling++
			}
			t.abandon(m, booked)
		case m.pod != nil && m.pod.Status.Phase == corev1.PodSucceeded:
		case !m.current(mould, t.now):
			t.unwanted = append(t.unwanted, m)
		default:
			if rank, ok := t.examine(m); ok {
				free, ranks[m.job.UID] = append(free, m), rank
			}
		}
	}
	maps.DeleteFunc(t.taken, func(uid types.UID, _ booking) bool { return !present[uid] })
	maps.DeleteFunc(t.started, func(_ string, at time.Time) bool { return !t.before(at.Add(cacheLag)) })
	slices.SortFunc(free, func(a, b pooledJob) int {
		return cmp.Or(cmp.Compare(ranks[a.job.UID], ranks[b.job.UID]), cmp.Compare(a.job.Name, b.job.Name))
	})
	for _, m := range free {
		if t.missing > 0 {
			t.missing--
			t.before(m.expiry())
		} else if ranks[m.job.UID] != rankUsed || !t.before(m.seat.Since.Add(linger)) {
			t.unwanted = append(t.unwanted, m)
		}
	}
	t.missing -= refilling + len(t.started)
}

// abandon removes a Job whose turn is booked, but is no Run's. It first leaves time for a new
// booking to show, and for the runner of a Run that was pruned as it ended to ask for the next.
func (t *tending) abandon(m pooledJob, booked booking) {
	if booked.missed.IsZero() {
		booked.missed = t.now
		t.taken[m.job.UID] = booked
	}
	if !t.before(booked.at.Add(cacheLag)) && !t.before(booked.missed.Add(turnaround)) && (m.pod == nil || !podEnded(m.pod)) {
		t.unwanted = append(t.unwanted, m)
	}
}

// examine ranks a Job that no Run has, unless it is broken.
func (t *tending) examine(m pooledJob) (rank int, sound bool) {
	switch {
	case m.waits(t.now) && m.seat.Turn > 1:
		return rankUsed, true
	case m.waits(t.now):
		return rankUnused, true
	}
	blocked := startObstacle(m.job, m.pod, "", m.job.CreationTimestamp.Time, t.now)
	if m.pod != nil && disruption(m.pod) != "" {
		blocked = obstacle{Failure: *protocol.Fail(v1alpha1.ReasonRunnerLost, "pod %s %s", m.pod.Name, disruption(m.pod))}
	}
	rank = rankStarting
	if blocked.Reason != v1alpha1.ReasonStarting {
		rank = rankHeldUp
	} else {
		blocked.Failure = neverStarted(m.job.Name)
	}
	// Only a pod that is getting its image has longer. A Job with no pod has been refused one.
	if rank == rankHeldUp || m.pod == nil {
		blocked.patience = min(blocked.patience, warmPatience)
	}
	if t.before(blocked.since.Add(blocked.patience)) {
		return rank, true
	}
	t.unwanted = append(t.unwanted, m)
	t.broke(&blocked.Failure)
	return 0, false
}

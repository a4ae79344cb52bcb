package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"sync"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

// maxWaiters bounds the calls that one replica holds open.
const maxWaiters = 2048

// place is one turn of a pooled Job.
type place struct {
	job  client.ObjectKey
	turn int32
}

// Offers follows the replica's cache of Runs, so that waiting costs the API server nothing.
// It only wakes a runner: the claim that follows is checked against live objects.
type Offers struct {
	mutex   sync.Mutex
	open    map[place]string
	waiters map[place]chan string
}

// NewOffers follows the Runs of a cache.
func NewOffers(ctx context.Context, informers cache.Informers) (*Offers, error) {
	o := &Offers{open: map[place]string{}, waiters: map[place]chan string{}}
	informer, err := informers.GetInformer(ctx, &v1alpha1.Run{})
	if err == nil {
		_, err = informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
			AddFunc: func(run any) { o.changed(nil, run) }, UpdateFunc: o.changed, DeleteFunc: func(run any) { o.changed(run, nil) },
		})
	}
	return o, err
}

// offerOf returns the place that a Run waits to be claimed from, and its name, which is "" if there is none.
func offerOf(object any) (place, string) {
	if missed, ok := object.(toolscache.DeletedFinalStateUnknown); ok {
		object = missed.Obj
	}
	run, ok := object.(*v1alpha1.Run)
	if !ok {
		return place{}, ""
	}
	status := &run.Status
	if status.Attempt == nil || status.Attempt.Turn == 0 || status.Runner != nil || status.RetryTime != nil || status.Phase.Finished() {
		return place{}, ""
	}
	return place{client.ObjectKey{Namespace: run.Namespace, Name: status.Attempt.Job}, status.Attempt.Turn}, run.Name
}

func (o *Offers) changed(before, after any) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if at, run := offerOf(before); o.open[at] == run {
		delete(o.open, at)
	}
	if at, run := offerOf(after); run != "" {
		o.open[at] = run
		o.wake(at, run)
	}
}

// wake ends the wait at a place, if there is one. With no Run, the caller asks again.
func (o *Offers) wake(at place, run string) {
	if waiter := o.waiters[at]; waiter != nil {
		waiter <- run
		delete(o.waiters, at)
	}
}

// await takes the place over from an earlier call, which its runner has given up on.
func (o *Offers) await(at place) (offered <-chan string, leave func(), err error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.wake(at, "")
	waiter := make(chan string, 1)
	if run := o.open[at]; run != "" {
		waiter <- run
	} else if len(o.waiters) < maxWaiters {
		o.waiters[at] = waiter
	} else {
		return nil, nil, refuse(http.StatusTooManyRequests, "%d runners wait at this replica already; add a replica of the manager", maxWaiters)
	}
	return waiter, func() {
		o.mutex.Lock()
		defer o.mutex.Unlock()
		if o.waiters[at] == waiter {
			delete(o.waiters, at)
		}
	}, nil
}

// next seats a runner, and holds its call open until a Run is offered to it, or either side goes.
func (s *Server) next(serving context.Context, slots chan struct{}) http.HandlerFunc {
	sit := bounded(s, slots, s.sit)
	return func(w http.ResponseWriter, r *http.Request) {
		at, err := sit(w, r)
		if s.failed(w, r, err) {
			return
		}
		offered, leave, err := s.Offers.await(at)
		if s.failed(w, r, err) {
			return
		}
		defer leave()
		stream := http.NewResponseController(w)
		for err = stream.SetReadDeadline(time.Time{}); err == nil; {
			err = stream.SetWriteDeadline(time.Now().Add(2 * protocol.Heartbeat))
			_, unsent := io.WriteString(w, "\n")
			if err = errors.Join(err, unsent, stream.Flush()); err != nil {
				return
			}
			select {
			case run := <-offered:
				_ = json.NewEncoder(w).Encode(protocol.Offer{Run: run}) // A caller that misses the answer asks again.
				return
			case <-time.After(protocol.Heartbeat):
			case <-r.Context().Done():
				return
			case <-serving.Done():
				return
			}
		}
	}
}

// sit writes the caller's turn on its Job, by compare-and-swap. The first process to call keeps the
// seat for good, so a Chrome that one Run has turned hostile cannot ask for the next with the pod's token.
func (s *Server) sit(ctx context.Context, who caller, request protocol.NextRequest) (at place, err error) {
	if len(request.Key) < minNonce || request.Turn < 1 {
		return at, refuse(http.StatusBadRequest, "the call needs a key and a turn")
	}
	stranger := refuse(http.StatusForbidden, "pod %s belongs to no Automation's Job", who.pod)
	var pod corev1.Pod
	if err := s.vouching(ctx, who.run.Namespace, who.pod, &pod, stranger); err != nil {
		return at, err
	}
	owner := metav1.GetControllerOf(&pod)
	if owner == nil || string(pod.UID) != who.podUID {
		return at, stranger
	}
	at = place{client.ObjectKey{Namespace: pod.Namespace, Name: owner.Name}, request.Turn}
	return at, retry.RetryOnConflict(conflictBackoff, func() error {
		var job batchv1.Job
		if err := s.vouching(ctx, pod.Namespace, owner.Name, &job, stranger); err != nil {
			return err
		}
		if pool := metav1.GetControllerOf(&job); job.UID != owner.UID || pool == nil || pool.Kind != "Automation" {
			return stranger
		}
		seat, key := protocol.SeatOf(job.Annotations), digestOf(request.Key)
		switch {
		case seat.Turn > 0 && (seat.PodUID != who.podUID || seat.KeyDigest != key):
			return refuse(http.StatusConflict, "another process speaks for Job %s", job.Name)
		case request.Turn == seat.Turn && seat.NonceDigest == who.nonceDigest:
			return nil
		case request.Turn != seat.Turn+1:
			return refuse(http.StatusConflict, "Job %s is at turn %d, not %d", job.Name, seat.Turn, request.Turn)
		}
		text, err := protocol.Seat{PodUID: who.podUID, KeyDigest: key, NonceDigest: who.nonceDigest, Turn: request.Turn, Since: s.Clock.Now()}.Annotation()
		if err != nil {
			return err
		}
		patch := client.MergeFromWithOptions(job.DeepCopy(), client.MergeFromWithOptimisticLock{})
		metav1.SetMetaDataAnnotation(&job.ObjectMeta, protocol.AnnotationSeat, text)
		return s.Client.Patch(ctx, &job, patch)
	})
}

// checkSeat is the last link of a pooled claim: the Job is the present Automation's, and the caller sits at the attempt's turn.
func (s *Server) checkSeat(ctx context.Context, who caller, run *v1alpha1.Run, job *batchv1.Job, stranger error) error {
	seat := protocol.SeatOf(job.Annotations)
	if seat.Turn != run.Status.Attempt.Turn || seat.PodUID != who.podUID || seat.NonceDigest != who.nonceDigest || job.DeletionTimestamp != nil {
		return stranger
	}
	var automation v1alpha1.Automation
	if err := s.vouching(ctx, run.Namespace, run.Spec.AutomationRef.Name, &automation, stranger); err != nil {
		return err
	}
	if !metav1.IsControlledBy(job, &automation) {
		return stranger
	}
	return nil
}

package controllers

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/blob"
	"rote.dev/rote/internal/ledger"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
)

// admit decides what the Run will do and pins it, once all that it refers to is there. The Job is
// made only after that is stored, so that a pod never meets a Run that has not decided.
func (r *runReconciler) admit(ctx context.Context, run *v1alpha1.Run, now time.Time) (time.Duration, error) {
	if queued(&run.Status) && !run.Spec.Cancel && r.capacity.waits(run) {
		return 0, nil
	}
	if waits, err := r.stillWaits(ctx, run); waits || err != nil {
		return 0, err
	}
	if again, err := r.awaitsProfile(ctx, run, now); again > 0 || err != nil {
		return again, err
	}
	earlier, bucketErr := r.earlier(ctx, run)
	if earlier == nil && run.Spec.Cancel {
		earlier = &protocol.Result{Failure: cancelledEarly()}
	}
	if earlier != nil {
		plan.Forestall(run, *earlier, now)
		return 0, nil
	}
	conditions := plan.RunConditions(run, now)
	automation, decision, err := r.resolve(ctx, run, bucketErr)
	if failure, ok := errors.AsType[*protocol.Failure](err); ok {
		conditions.Set(v1alpha1.ConditionResolved, false, failure.Reason, failure.Message)
		since := meta.FindStatusCondition(run.Status.Conditions, v1alpha1.ConditionResolved).LastTransitionTime
		blocked := obstacle{Failure: *failure, since: since.Time}
		if mayPass(failure.Reason) {
			blocked.patience = referencePatience
		}
		return blocked.hold(run, now), nil
	}
	if err != nil {
		return 0, err
	}
	conditions.Set(v1alpha1.ConditionResolved, true, v1alpha1.ReasonResolved, "")
	if run.Status.Items != nil {
		plan.Start(run, now)
		return 0, nil
	}
	if message := awaitedExploration(automation, run, decision.Mode); message != "" {
		plan.Pin(run, plan.Decision{}) // That of an earlier attempt no longer holds.
		plan.Wait(run, v1alpha1.ReasonWaitingForExploration, message, now)
		return 0, nil
	}
	if again, err := r.takeProfile(ctx, run, now); again > 0 || err != nil {
		return again, err
	}
	// The slot comes last, so that a Run which waits for anything else holds none.
	if message := r.capacity.take(run); message != "" {
		plan.Pin(run, plan.Decision{})
		plan.Wait(run, v1alpha1.ReasonWaitingForCapacity, message, now)
		return 0, nil
	}
	plan.Pin(run, decision)
	attempt := &v1alpha1.Attempt{Number: 1, CreationTime: metav1.NewTime(now)}
	if last := run.Status.Attempt; last != nil {
		attempt.Number, attempt.EarlierUsage = last.Number+1, ptr.Deref(run.Status.Usage, v1alpha1.Usage{})
	}
	run.Status.Attempt, run.Status.RetryTime = attempt, nil
	r.place(ctx, automation, run, now)
	plan.Wait(run, v1alpha1.ReasonStarting, startingMessage, now)
	return 0, nil
}

func cancelledEarly() *protocol.Failure {
	return protocol.Fail(v1alpha1.ReasonCancelled, "the Run was cancelled while it was pending")
}

// earlier looks for an earlier self of the Run in the ledger. Its error says what is wrong with the bucket.
func (r *runReconciler) earlier(ctx context.Context, run *v1alpha1.Run) (*protocol.Result, error) {
	if err := r.bucket.check(ctx); err != nil || run.Spec.DryRun {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, bucketTimeout)
	defer cancel()
	return ledger.For(r.bucket.store, run).Earlier(ctx)
}

// stillWaits spares the API server the reads of resolve, while the cache shows that another Run has the turn.
func (r *runReconciler) stillWaits(ctx context.Context, run *v1alpha1.Run) (bool, error) {
	a, err := get[v1alpha1.Automation](ctx, r.cached, run.Namespace, run.Spec.AutomationRef.Name)
	if a == nil || run.Spec.Cancel || a.Status.Explorer == nil || run.Status.Reason != v1alpha1.ReasonWaitingForExploration {
		return false, err
	}
	return run.Status.Message == waitingFor(a.Status.Explorer) && (a.Status.ActiveScript == nil || run.Spec.Explore), nil
}

func waitingFor(explorer *v1alpha1.RunRef) string {
	return fmt.Sprintf("waiting for what Run %q learns", explorer.Name)
}

// resolve reads live objects, so that a Run applied just after an edit sees the edit.
func (r *runReconciler) resolve(ctx context.Context, run *v1alpha1.Run, bucketErr error) (a *v1alpha1.Automation, decision plan.Decision, err error) {
	name := run.Spec.AutomationRef.Name
	if errs := plan.ValidateRun(run); len(errs) > 0 {
		return nil, decision, protocol.Fail(v1alpha1.ReasonInvalidSpec, "%s", plan.Describe(errs))
	}
	if a, err = get[v1alpha1.Automation](ctx, r.live, run.Namespace, name); err != nil {
		return nil, decision, err
	}
	if a == nil || a.DeletionTimestamp != nil {
		return nil, decision, protocol.Fail(v1alpha1.ReasonAutomationNotFound, "there is no Automation %q in the namespace %s; create it, or create a Run that names another", name, run.Namespace)
	}
	req := plan.Request{Automation: a, Run: run, Objects: Objects(r.live, run.Namespace), Lists: &r.lists, Now: r.clock.Now()}
	if decision, err = plan.Decide(ctx, req); err != nil {
		return nil, decision, err
	}
	if run.Status.Attempt == nil && plan.IsParent(a, run) {
		if bucketErr != nil {
			return nil, decision, protocol.Fail(v1alpha1.ReasonBucketUnavailable, "%v", bucketErr)
		}
		return a, decision, journalOf(r.options.Bucket, run).begin(ctx, req)
	}
	if failure := plan.HeldBack(req, decision); failure != nil {
		return nil, decision, failure
	}
	// A bucket that is down is not asked about each Run's files.
	if bucketErr == nil {
		req.Store = r.bucket.store
	}
	work, err := plan.Resolve(ctx, req, decision)
	if err != nil {
		return nil, decision, err
	}
	if bucketErr != nil {
		return nil, decision, protocol.Fail(v1alpha1.ReasonBucketUnavailable, "%v", bucketErr)
	}
	return a, decision, r.checkSignIn(ctx, run, &work)
}

// awaitedExploration says what exploration the Run must wait for, or "" if it may go.
func awaitedExploration(a *v1alpha1.Automation, run *v1alpha1.Run, mode v1alpha1.Mode) string {
	switch explorer := a.Status.Explorer; {
	case mode != v1alpha1.ModeExplore, explorer != nil && explorer.UID == string(run.UID):
		return ""
	case explorer == nil:
		return "waiting for its turn to explore"
	default:
		return waitingFor(explorer)
	}
}

// bucketTimeout bounds what a reconcile asks of the bucket.
const bucketTimeout = 10 * time.Second

// bucketCheck keeps a Run from acting when its evidence could not be kept. Runs that come together share one check.
type bucketCheck struct {
	store blob.Store
	mutex sync.Mutex
	until time.Time
	err   error
	// probed says that the bucket has shown whether it can hold the ledger.
	probed bool
}

func (b *bucketCheck) check(ctx context.Context) error {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if time.Now().After(b.until) {
		began := time.Now()
		b.err = b.store.Check(ctx)
		if b.err == nil && !b.probed {
			// Runs with no approval step can do without the ledger, so this only warns. The gateway refuses the steps.
			err := blob.CheckCreate(ctx, b.store)
			if b.probed = err == nil || errors.Is(err, blob.ErrOverwrites); b.probed && err != nil {
				ctrl.LoggerFrom(ctx).Error(err, "Every approval step will be refused")
			}
		}
		// A bucket that hangs is asked less often, so that the workers stay free for other Runs.
		b.until = time.Now().Add(2*time.Second + 2*time.Since(began))
	}
	return b.err
}

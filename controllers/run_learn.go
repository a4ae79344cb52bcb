package controllers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
)

var learnBackoff = wait.Backoff{Steps: 8, Duration: 5 * time.Millisecond, Factor: 1.5, Jitter: 1}

// lessonLocks make the Runs of one Automation teach it in turn, so that none prunes the Script which another is activating.
type lessonLocks [64]sync.Mutex

func (l *lessonLocks) of(run *v1alpha1.Run) *sync.Mutex {
	return &l[crc32.ChecksumIEEE([]byte(run.Namespace+"/"+run.Spec.AutomationRef.Name))%uint32(len(l))]
}

// unkeptError is a learned Script that the API server will not take.
type unkeptError struct{ error }

// teach passes an attempt's end on to the Automation. It comes before the Run shows that end, so whoever sees
// a Run succeed starts the next with its Script. It returns why that Script could not be kept, if so.
func (r *runReconciler) teach(ctx context.Context, run *v1alpha1.Run, result protocol.Result, now time.Time) (obstacle string, err error) {
	lock, claim := r.lessons.of(run), run.Status.Runner
	lock.Lock()
	defer lock.Unlock()
	lesson := plan.Lesson{Source: claim.Source, Result: result, Took: now.Sub(claim.ClaimTime.Time)}
	try := func() error { return r.storeLesson(ctx, run, lesson, now) }
	err = retry.RetryOnConflict(learnBackoff, try)
	if unkept, ok := errors.AsType[unkeptError](err); ok {
		obstacle, lesson.Result.Script = unkept.Error(), nil
		err = retry.RetryOnConflict(learnBackoff, try)
	}
	// The task was done, and a Run that never ends would invite someone to do it again.
	if err != nil && now.After(claim.Deadline.Add(uploadGrace)) {
		return err.Error(), nil
	}
	return obstacle, err
}

// storeLesson stores the Script before the status that names it, and deletes Scripts after the status that drops them.
func (r *runReconciler) storeLesson(ctx context.Context, run *v1alpha1.Run, lesson plan.Lesson, now time.Time) error {
	a, err := get[v1alpha1.Automation](ctx, r.live, run.Namespace, run.Spec.AutomationRef.Name)
	if a == nil || a.DeletionTimestamp != nil {
		return err
	}
	before, taught := a.Status.DeepCopy(), run.DeepCopy()
	learned, err := plan.Learn(ctx, plan.Request{Automation: a, Run: taught, Objects: Objects(r.live, a.Namespace), Now: now}, lesson)
	if err != nil {
		return err
	}
	var dropped []v1alpha1.ScriptRef
	if learned != nil {
		learned.OwnerReferences = ownedBy(a, "Automation")
		if err := r.createScript(ctx, learned); err != nil {
			return err
		}
		dropped = plan.Prune(a, func(name string) bool { return r.inUse(ctx, a, name) })
	}
	if err := r.cached.Status().Update(ctx, a); err != nil {
		return client.IgnoreNotFound(err)
	}
	run.Status.Script, run.Status.Learned = taught.Status.Script, taught.Status.Learned
	r.tell(a, learningEvents(before, &a.Status))
	for _, ref := range dropped {
		if err := r.deleteScript(ctx, a, ref); err != nil {
			ctrl.LoggerFrom(ctx).Error(err, "An old revision stays until its Automation is deleted", "script", ref.Name)
		}
	}
	return nil
}

func (r *runReconciler) createScript(ctx context.Context, learned *v1alpha1.Script) error {
	switch err := r.cached.Create(ctx, learned.DeepCopy()); {
	case apierrors.IsAlreadyExists(err):
		existing := &v1alpha1.Script{}
		if err := r.live.Get(ctx, client.ObjectKeyFromObject(learned), existing); err != nil || *plan.RefTo(existing) == *plan.RefTo(learned) {
			return err
		}
		return unkeptError{fmt.Errorf("the Script %q has other content; delete or rename it", learned.Name)}
	case apierrors.IsInvalid(err) || apierrors.IsForbidden(err) || apierrors.IsBadRequest(err):
		return unkeptError{err}
	default:
		return err
	}
}

// inUse reports whether a Run under way, or another Automation, needs a Script. In doubt it does.
func (r *runReconciler) inUse(ctx context.Context, a *v1alpha1.Automation, name string) bool {
	var users v1alpha1.AutomationList
	runs, err := r.runsOf(ctx, a)
	if err != nil || r.cached.List(ctx, &users, client.InNamespace(a.Namespace), client.MatchingFields{byScript: name}, client.UnsafeDisableDeepCopy) != nil {
		return true
	}
	return slices.ContainsFunc(users.Items, func(user v1alpha1.Automation) bool { return user.UID != a.UID }) ||
		slices.ContainsFunc(runs, func(run v1alpha1.Run) bool {
			is := func(ref *v1alpha1.ScriptRef) bool { return ref != nil && ref.Name == name }
			return !run.Status.Phase.Finished() && (is(run.Status.Script) || run.Status.Runner != nil && is(run.Status.Runner.Script))
		})
}

// deleteScript leaves a Script that someone has edited or taken over.
func (r *runReconciler) deleteScript(ctx context.Context, a *v1alpha1.Automation, ref v1alpha1.ScriptRef) error {
	s, err := get[v1alpha1.Script](ctx, r.live, a.Namespace, ref.Name)
	if s == nil || !metav1.IsControlledBy(s, a) || *plan.RefTo(s) != ref {
		return err
	}
	return client.IgnoreNotFound(r.cached.Delete(ctx, s, client.Preconditions{UID: &s.UID}))
}

func learningEvents(before, after *v1alpha1.AutomationStatus) (told []event) {
	for _, is := range after.Revisions {
		was := cmp.Or(plan.FindRevision(before, &is.ScriptRef), &v1alpha1.Revision{})
		if is.Review != "" && was.Review == "" {
			told = append(told, event{true, "ReviewNeeded", fmt.Sprintf("Script %q waits for review: %s. See: rote script diff", is.Name, is.Review)})
		}
		if is.RolledBack != "" && was.RolledBack == "" {
			told = append(told, event{true, "RolledBack", fmt.Sprintf("Script %q is rolled back: %s", is.Name, is.RolledBack)})
		}
	}
	switch was, is := before.ActiveScript, after.ActiveScript; {
	case is != nil && (was == nil || *was != *is):
		told = append(told, event{false, "ScriptActivated", fmt.Sprintf("Runs now replay Script %q", is.Name)})
	case is == nil && was != nil:
		told = append(told, event{false, "ScriptRetired", fmt.Sprintf("Script %q is gone, or was made for another url, prompt or set of inputs; the next Run explores", was.Name)})
	}
	if b := after.Backoff; b != nil && b.Failures > 1 && (before.Backoff == nil || before.Backoff.Failures != b.Failures) {
		told = append(told, event{true, v1alpha1.ReasonBackingOff, fmt.Sprintf("%d Runs paid for the model and failed, so it is not used until %s", b.Failures, b.Until.UTC().Format(time.RFC3339))})
	}
	return told
}

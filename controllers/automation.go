package controllers

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrlevent "sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
)

// Secrets and ConfigMaps are not watched, so an Automation looks at them again this often.
const (
	recheckBlocked = 30 * time.Second
	recheckReady   = 10 * time.Minute
)

// recheckStale is time enough for the cache to catch up.
const recheckStale = 250 * time.Millisecond

// Many schedules share one minute. With more workers than the Run controller has, their Runs are made before the Jobs are.
const automationWorkers = 32

// automationReconciler keeps an Automation's active Script, says which Run may explore, and starts the Runs that are due.
type automationReconciler struct{ base }

func (r *automationReconciler) setup(mgr ctrl.Manager) error {
	// A Run's progress from step to step is of no concern here.
	turned := predicate.Funcs{UpdateFunc: func(e ctrlevent.UpdateEvent) bool {
		was, is := e.ObjectOld.(*v1alpha1.Run), e.ObjectNew.(*v1alpha1.Run)
		return was.UID != is.UID || was.Status.Phase != is.Status.Phase || was.Status.Reason != is.Status.Reason || is.DeletionTimestamp != nil ||
			plan.WebhookPending(was) != plan.WebhookPending(is)
	}}
	// The priority queue puts whatever a new manager finds, and every timer set from that, behind all other work. Slots would start last.
	options := controllerOptions(automationWorkers)
	options.UsePriorityQueue = new(false)
	return ctrl.NewControllerManagedBy(mgr).Named("automation").Watches(&v1alpha1.Automation{}, ownChanges()).
		Watches(&v1alpha1.Run{}, runChanges(), builder.WithPredicates(turned)).
		Watches(&v1alpha1.Script{}, handler.EnqueueRequestsFromMapFunc(r.usersOf), builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		WithOptions(options).Complete(r)
}

func request(namespace, name string) ctrl.Request {
	return ctrl.Request{NamespacedName: client.ObjectKey{Namespace: namespace, Name: name}}
}

func (r *automationReconciler) usersOf(ctx context.Context, s client.Object) (requests []ctrl.Request) {
	var list v1alpha1.AutomationList
	if err := r.cached.List(ctx, &list, client.InNamespace(s.GetNamespace()), client.MatchingFields{byScript: s.GetName()}, client.UnsafeDisableDeepCopy); err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Cannot list the Automations of a Script")
	}
	for i := range list.Items {
		requests = append(requests, request(s.GetNamespace(), list.Items[i].Name))
	}
	return requests
}

// runsOf returns an Automation's Runs straight from the cache. They must not be changed.
func (b *base) runsOf(ctx context.Context, automation client.Object) ([]v1alpha1.Run, error) {
	return b.runsBy(ctx, automation.GetNamespace(), byAutomation, automation.GetName())
}

// runsBy is as runsOf, for any index.
func (b *base) runsBy(ctx context.Context, namespace, index, value string) ([]v1alpha1.Run, error) {
	var list v1alpha1.RunList
	err := b.cached.List(ctx, &list, client.InNamespace(namespace), client.MatchingFields{index: value}, client.UnsafeDisableDeepCopy)
	return list.Items, err
}

// standing is what an Automation's references come to.
type standing struct {
	decision plan.Decision
	// unfilled names the inputs that each Run must give.
	unfilled []string
	// failure is what would stop every Run.
	failure *protocol.Failure
	drift   drift
}

func (r *automationReconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	result, err := r.reconcile(ctx, req)
	if errors.Is(err, errStale) {
		// What has changed may be a part of a Run that is not watched.
		return ctrl.Result{RequeueAfter: recheckStale}, nil
	}
	return result, err
}

func (r *automationReconciler) reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	a, err := get[v1alpha1.Automation](ctx, r.cached, req.Namespace, req.Name)
	if a == nil || a.DeletionTimestamp != nil {
		return ctrl.Result{}, err
	}
	runs, err := r.runsOf(ctx, a)
	if err != nil {
		return ctrl.Result{}, err
	}
	before, now := a.Status.DeepCopy(), r.clock.Now()

	releaseTurns(a, runs)
	stands, err := r.resolve(ctx, a)
	if err != nil {
		return ctrl.Result{}, err
	}
	grantExplorer(a, runs, stands.decision.Mode)
	// A fan-out counts as its parent.
	runs = slices.DeleteFunc(runs, func(run v1alpha1.Run) bool { return plan.IsChild(&run) })
	plan.Recall(a, runs, now)
	done := launched{last: newest(runs)}
	if stands.failure, err = blockedBy(stands.failure, r.trigger(ctx, a, stands, &done)); err != nil {
		return ctrl.Result{}, err
	}
	if stands.failure, err = blockedBy(stands.failure, r.schedule(ctx, a, runs, stands, &done, now)); err != nil {
		return ctrl.Result{}, err
	}
	last := done.last
	if last != nil {
		a.Status.LastRun = &v1alpha1.RunRef{Name: last.Name, UID: string(last.UID), Phase: last.Status.Phase}
	}
	health, reason, message := automationHealth(a, stands, last)
	a.Status.ObservedGeneration = a.Generation
	conditions := plan.Conditions{List: &a.Status.Conditions, Generation: a.Generation, Now: now}
	conditions.Mark(health, reason, message)
	told := slices.Concat(done.told, slotStarted(a, before.LastRun, last), stands.drift.show(a, conditions), automationEvents(before, &a.Status, stands.failure))

	// Runs are pruned only under a status that is stored. A write brings another reconcile.
	switch {
	case !equality.Semantic.DeepEqual(before, &a.Status):
		err = r.write(ctx, a, before, &a.Status, told...)
	case health == plan.Stalled && last != nil:
		err = r.prune(ctx, a, runs, last.Name) // It may be what the Automation is stalled by.
	default:
		err = r.prune(ctx, a, runs, "")
	}
	if err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{RequeueAfter: r.untilNext(a, stands, now, plan.Wake(a, now), done.wake)}, nil
}

// blockedBy takes an error that is a refusal for the Automation's failure.
func blockedBy(failure *protocol.Failure, err error) (*protocol.Failure, error) {
	if refusal, ok := errors.AsType[*protocol.Failure](err); ok {
		return refusal, nil
	}
	return failure, err
}

// untilNext is how soon to look again: at the first of the times that is set, or else to check the references.
func (r *automationReconciler) untilNext(a *v1alpha1.Automation, stands standing, now time.Time, times ...time.Time) time.Duration {
	wait := recheckReady
	if stands.failure != nil {
		since := meta.FindStatusCondition(a.Status.Conditions, v1alpha1.ConditionReady).LastTransitionTime
		wait = poll(now.Sub(since.Time), recheckBlocked)
	}
	for _, at := range times {
		if !at.IsZero() {
			wait = min(wait, max(at.Sub(r.clock.Now()), time.Millisecond))
		}
	}
	return wait
}

// resolve follows the Automation's references, and settles its active Script.
func (r *automationReconciler) resolve(ctx context.Context, a *v1alpha1.Automation) (stands standing, err error) {
	req := plan.Request{Automation: a, Objects: Objects(r.live, a.Namespace)}
	var own *v1alpha1.Script
	if ref := a.Spec.ScriptRef; ref != nil && len(plan.ValidateAutomation(a)) == 0 {
		if own, err = req.Objects.Script(ctx, ref.Name); err != nil {
			return stands, err
		}
	}
	stands.unfilled = plan.Unfilled(plan.Inputs(a, own))
	if stands.decision, err = plan.Decide(ctx, req); err == nil {
		plan.Settle(a, stands.decision)
		if err := obey(ctx, req); err != nil {
			return stands, err
		}
		if stands.decision.Script = a.Status.ActiveScript; stands.decision.Script != nil {
			stands.decision.Mode = v1alpha1.ModeReplay
		}
		if stands.drift, err = driftOf(ctx, req, own); err != nil {
			return stands, err
		}
		err = plan.Check(ctx, req)
	}
	if err == nil && a.Spec.Schedule != "" && len(stands.unfilled) > 0 {
		err = protocol.Fail(v1alpha1.ReasonMissingInput, "a scheduled Run gives no inputs, so each needs a value in spec.inputs; these have none: %s", strings.Join(stands.unfilled, ", "))
	}
	if err == nil && stands.decision.Mode == v1alpha1.ModeExplore {
		err = plan.CheckModel(ctx, req)
	}
	if stands.failure, _ = errors.AsType[*protocol.Failure](err); stands.failure != nil {
		return stands, nil
	}
	return stands, err
}

// automationHealth is Healthy when a Run could start now, unless the Automation has set out to learn its Script and has none yet.
func automationHealth(a *v1alpha1.Automation, stands standing, last *v1alpha1.Run) (plan.Health, v1alpha1.Reason, string) {
	failure := stands.failure
	switch {
	case failure != nil && mayPass(failure.Reason):
		return plan.Progressing, failure.Reason, failure.Message
	case failure != nil:
		return plan.Stalled, failure.Reason, failure.Message
	case stands.decision.Script != nil:
		message := fmt.Sprintf("Runs replay Script %q", stands.decision.Script.Name)
		if waiting := plan.InReview(&a.Status); len(waiting) > 0 {
			message += fmt.Sprintf("; %q waits for review", waiting[len(waiting)-1].Name)
		}
		return plan.Healthy, v1alpha1.ReasonScriptReady, message
	case a.Status.Explorer != nil:
		return plan.Progressing, v1alpha1.ReasonExploring, fmt.Sprintf("Run %q is exploring", a.Status.Explorer.Name)
	case last != nil && !last.Status.Phase.Finished() && last.Status.Mode != v1alpha1.ModeReplay:
		return plan.Progressing, v1alpha1.ReasonExploring, fmt.Sprintf("Run %q is about to explore", last.Name)
	case last != nil && failedToLearn(last, stands.decision.Source):
		return plan.Stalled, last.Status.Reason, fmt.Sprintf("Run %q learned no Script: %s. To try again, change spec.trigger or create a Run", last.Name, last.Status.Message)
	case a.Spec.Schedule != "":
		return plan.Healthy, v1alpha1.ReasonAwaitingRun, "there is no Script yet, so the next Run explores; to start one ahead of the schedule, change spec.trigger or create a Run"
	}
	return plan.Healthy, v1alpha1.ReasonAwaitingRun, "there is no Script yet, so the next Run explores; to start one, change spec.trigger or create a Run"
}

// failedToLearn reports a failed Run that says something about the prompt as it is now.
func failedToLearn(run *v1alpha1.Run, source string) bool {
	claim := run.Status.Runner
	return run.Status.Phase == v1alpha1.PhaseFailed && run.Status.Mode != v1alpha1.ModeReplay && (claim == nil || claim.Source == "" || claim.Source == source)
}

func automationEvents(before, after *v1alpha1.AutomationStatus, failure *protocol.Failure) (told []event) {
	told = learningEvents(before, after)
	ready := meta.FindStatusCondition(before.Conditions, v1alpha1.ConditionReady)
	if failure != nil && (ready == nil || ready.Status != metav1.ConditionFalse || ready.Message != plan.Clip(failure.Message)) {
		told = append(told, event{true, failure.Reason, failure.Message})
	}
	return told
}

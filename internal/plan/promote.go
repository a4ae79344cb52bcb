package plan

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/script"
)

const (
	// A revision is on trial for its first trialRuns, and is judged once trialFailures of them have failed.
	trialRuns     = 10
	trialFailures = 3
	maxRecent     = 20
	maxRejected   = 32

	markPassed, markFailed = "P", "F"
)

// scriptFaults are the failures that another Script might have avoided. An outage, a refusal or a limit is none.
var scriptFaults = []v1alpha1.Reason{
	v1alpha1.ReasonTargetNotFound, v1alpha1.ReasonTargetAmbiguous, v1alpha1.ReasonValueRejected, v1alpha1.ReasonAssertionFailed,
	v1alpha1.ReasonExtractionFailed, v1alpha1.ReasonInvalidOutput, v1alpha1.ReasonNotProven, v1alpha1.ReasonUnexpectedDialog,
	v1alpha1.ReasonDownloadFailed, v1alpha1.ReasonExpressionFailed,
}

// putInUse activates a revision. One that only adds fingerprints is the same Script to its trial, which goes on.
func putInUse(a *v1alpha1.Automation, revision *v1alpha1.Revision) {
	status := &a.Status
	switch parent := FindRevision(status, status.ActiveScript); {
	case revision.Essence != "" || revision.Parent == nil || status.ActiveScript == nil || *revision.Parent != *status.ActiveScript:
		revision.Fallback, revision.Baseline, status.Recent = status.ActiveScript.DeepCopy(), status.Recent, ""
	case parent != nil:
		revision.Fallback, revision.Baseline = parent.Fallback.DeepCopy(), parent.Baseline
	}
	revision.Review, revision.RolledBack, status.RetiredScript = "", "", nil
	status.Rejected = slices.DeleteFunc(status.Rejected, func(digest string) bool { return digest == revision.Digest || digest == revision.Essence })
	Activate(a, &revision.ScriptRef, revision.Source)
}

func rejected(status *v1alpha1.AutomationStatus, revision *v1alpha1.Revision) bool {
	return slices.Contains(status.Rejected, cmp.Or(revision.Essence, revision.Digest))
}

// judgeActive adds a replay to the active Script's record, and rolls a revision back that does worse than the Script before it.
func judgeActive(ctx context.Context, req Request, result protocol.Result) error {
	status, replayed := &req.Automation.Status, req.Run.Status.Script
	switch {
	case replayed == nil || status.ActiveScript == nil || *replayed != *status.ActiveScript:
		return nil
	case result.Declared(), result.Failure == nil && result.Outcome != v1alpha1.OutcomeAlreadyDone && result.Outcome != v1alpha1.OutcomeDryRun:
		status.Recent += markPassed
	case slices.Contains(scriptFaults, reasonOf(result)):
		status.Recent += markFailed
	default:
		return nil
	}
	status.Recent = status.Recent[max(0, len(status.Recent)-maxRecent):]
	revision := FindRevision(status, replayed)
	runs, failures := len(status.Recent), strings.Count(status.Recent, markFailed)
	if revision == nil || revision.Fallback == nil || runs > trialRuns || failures < trialFailures || 2*failures < runs {
		return nil
	}
	earlierRuns, earlierFailures := len(revision.Baseline), strings.Count(revision.Baseline, markFailed)
	if failures*earlierRuns <= earlierFailures*runs {
		return nil
	}
	fallback, err := intact(ctx, req.Objects, revision.Fallback)
	if fallback == nil {
		return err
	}
	return rollBack(ctx, req, revision, revision.Fallback, fmt.Sprintf("%d of its first %d Runs failed, against %d of the last %d of %s",
		failures, runs, earlierFailures, earlierRuns, revision.Fallback.Name))
}

func rollBack(ctx context.Context, req Request, revision *v1alpha1.Revision, to *v1alpha1.ScriptRef, why string) error {
	status, mark := &req.Automation.Status, revision.Digest
	revision.RolledBack = why
	// A Run that makes the same repair again may take other fingerprints.
	if revision.Fallback != nil {
		status.Recent = revision.Baseline
		spec, err := intact(ctx, req.Objects, &revision.ScriptRef)
		if err != nil {
			return err
		} else if spec != nil {
			mark = script.Essence(spec)
		}
	}
	status.Rejected = last(append(status.Rejected, mark), maxRejected)
	if Activate(req.Automation, to, revision.Source); IsOwn(req.Automation, to) {
		status.LearnedFrom = ""
	}
	return nil
}

// IsOwn reports whether a Script is the one that spec.scriptRef names.
func IsOwn(a *v1alpha1.Automation, ref *v1alpha1.ScriptRef) bool {
	return a.Spec.ScriptRef != nil && a.Spec.ScriptRef.Name == ref.Name
}

// Order is a person's decision about a revision.
type Order struct {
	// Verb is Promote or Rollback.
	Verb string `json:"verb"`
	// Script is the very revision that the person saw.
	Script v1alpha1.ScriptRef `json:"script"`
	// ID tells one order from the same given again.
	ID string `json:"id"`
}

// The verbs of an Order.
const (
	// Promote makes a revision the active Script.
	Promote = "promote"
	// Rollback takes a revision out of use, or out of review.
	Rollback = "rollback"
)

// AnnotationOrder on an Automation holds an Order as JSON. The controller carries each out once.
const AnnotationOrder = "rote.dev/order"

// Obey carries an Order out on req.Automation's status.
func Obey(ctx context.Context, req Request, order Order) error {
	a, status := req.Automation, &req.Automation.Status
	revision := FindRevision(status, &order.Script)
	refuse := func(format string, args ...any) error {
		return protocol.Fail(v1alpha1.ReasonInvalidInput, format, args...)
	}
	switch {
	case order.Verb != Promote && order.Verb != Rollback:
		return refuse("the verb is %.20q, not promote or rollback", order.Verb)
	case revision == nil || revision.Digest != order.Script.Digest:
		return refuse("%.253q is no revision of Automation %q; rote script show lists them", order.Script.Name, a.Name)
	case revision.Source != status.Source:
		return refuse("%s was learned for another prompt, set of inputs or Script of yours", revision.Name)
	case order.Verb == Rollback && revision.Review != "":
		revision.Review, revision.RolledBack = "", "it was turned down in review"
		status.Rejected = last(append(status.Rejected, cmp.Or(revision.Essence, revision.Digest)), maxRejected)
		return nil
	case pinsDigest(a):
		return refuse("spec.scriptRef pins a digest, and Rote never writes a spec; apply what rote script export prints, and pin that")
	}
	active, wanted := status.ActiveScript != nil && *status.ActiveScript == revision.ScriptRef, &revision.ScriptRef
	if order.Verb == Rollback {
		if wanted = cmp.Or(revision.Fallback, revision.Parent); !active {
			return refuse("%s is neither active nor in review", revision.Name)
		} else if wanted == nil {
			return refuse("%s is the first Script, so there is none to go back to; explore again with --explore", revision.Name)
		}
	}
	switch spec, err := intact(ctx, req.Objects, wanted); {
	case err != nil:
		return err
	case spec == nil:
		return refuse("Script %q has been deleted or edited", wanted.Name)
	case order.Verb == Rollback:
		return rollBack(ctx, req, revision, wanted, "a person asked for it")
	case !active:
		putInUse(a, revision)
	}
	return nil
}

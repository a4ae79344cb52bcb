package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/script"
)

// maxCounted need only cover the attempts that end between two tries at concluding one.
const maxCounted = 64

// Lesson is how one attempt of a Run ended.
type Lesson struct {
	// Source is that of the attempt's Decision.
	Source string
	// Result has been through Judge.
	Result protocol.Result
	Took   time.Duration
}

// Learn brings req.Automation's status up to date with an attempt of req.Run, and notes on the Run what it learned.
// The caller stores the Script that it returns, if any, and then the status. To repeat it changes nothing.
func Learn(ctx context.Context, req Request, lesson Lesson) (learned *v1alpha1.Script, err error) {
	a, run := req.Automation, req.Run
	if HasTurn(a, run) {
		defer func() { a.Status.Repairer = nil }()
	}
	showAdopted(a, run, lesson.Result.Adopted)
	// A runner that was taken for lost may yet hand in its verdict, which is another lesson.
	id := hash(fmt.Sprint(run.UID, cmp.Or(run.Status.Attempt, &v1alpha1.Attempt{}).Number, reasonOf(lesson.Result)))[:12]
	if !slices.Contains(a.Status.Counted, id) {
		a.Status.Counted = last(append(a.Status.Counted, id), maxCounted)
		if learned, err = learn(ctx, req, lesson); err != nil {
			return nil, err
		}
	}
	if spec := lesson.Result.Script; spec != nil {
		showLearned(a, run, script.Digest(spec))
	}
	return learned, nil
}

func learn(ctx context.Context, req Request, lesson Lesson) (*v1alpha1.Script, error) {
	a, run, result := req.Automation, req.Run, lesson.Result
	explored := run.Status.Mode == v1alpha1.ModeExplore
	anyRun := req
	anyRun.Run = nil
	current, err := Decide(ctx, anyRun)
	if _, broken := errors.AsType[*protocol.Failure](err); broken {
		if !explored || result.Script == nil {
			return nil, nil
		}
		// A new exploration is one cure for a learned Script that has been edited.
		current, err = Decision{Mode: v1alpha1.ModeExplore, Source: lesson.Source}, nil
	}
	if err != nil || current.Source != lesson.Source {
		return nil, err
	}
	Settle(a, current)
	tally(&a.Status, run, lesson)
	if !explored {
		if err := judgeActive(ctx, req, result); err != nil {
			return nil, err
		}
	}
	paid, err := paidToLearn(ctx, req, result)
	switch {
	case err != nil:
		return nil, err
	case paid && result.Script != nil:
		a.Status.Backoff = nil
	case paid && result.Failure != nil && !result.Declared() && result.Failure.Reason != v1alpha1.ReasonCancelled:
		backOff(a, run, lesson.Source, result.Failure.Reason, req.Now)
	}
	if result.Script == nil || !explored && a.Spec.Policy.Learning == v1alpha1.LearningNever {
		return nil, nil
	}
	return revise(ctx, req, result)
}

// paidToLearn tells the model calls of exploring and repairing from those of a Script's ask steps.
func paidToLearn(ctx context.Context, req Request, result protocol.Result) (bool, error) {
	if result.Usage.ModelCalls == 0 {
		return false, nil
	}
	if req.Run.Status.Mode == v1alpha1.ModeExplore || HasTurn(req.Automation, req.Run) || result.Recoveries.Model+result.Recoveries.Agent > 0 {
		return true, nil
	}
	replayed, err := intact(ctx, req.Objects, req.Run.Status.Script)
	return !asks(replayed), err
}

func asks(spec *v1alpha1.ScriptSpec) bool {
	for step := range script.Steps(cmp.Or(spec, &v1alpha1.ScriptSpec{})) {
		if step.Action == v1alpha1.ActionAsk {
			return true
		}
	}
	return false
}

// showAdopted makes another Run's repair the Script that this one replayed.
func showAdopted(a *v1alpha1.Automation, run *v1alpha1.Run, digest string) {
	known := []*v1alpha1.ScriptRef{a.Status.ActiveScript}
	for i := range a.Status.Revisions {
		known = append(known, &a.Status.Revisions[i].ScriptRef)
	}
	for _, ref := range known {
		if ref != nil && ref.Digest == digest && run.Status.Mode == v1alpha1.ModeReplay {
			run.Status.Script = ref.DeepCopy()
		}
	}
}

// showLearned names the revision that holds what the Run learned: the Run's own, or the same from an earlier Run.
func showLearned(a *v1alpha1.Automation, run *v1alpha1.Run, digest string) {
	for _, revision := range slices.Backward(a.Status.Revisions) {
		if revision.Digest == digest || revision.Run == run.Name && revision.Time.Unix() >= run.CreationTimestamp.Unix() {
			if run.Status.Learned = revision.ScriptRef.DeepCopy(); run.Status.Mode == v1alpha1.ModeExplore {
				run.Status.Script = revision.ScriptRef.DeepCopy()
			}
			return
		}
	}
}

func reasonOf(result protocol.Result) v1alpha1.Reason {
	if result.Failure == nil {
		return ""
	}
	return result.Failure.Reason
}

func last[T any](list []T, n int) []T { return list[max(0, len(list)-n):] }

// intact returns a Script's spec, or nil if it is gone or has been edited.
func intact(ctx context.Context, objects Objects, ref *v1alpha1.ScriptRef) (*v1alpha1.ScriptSpec, error) {
	if ref == nil {
		return nil, nil
	}
	s, err := objects.Script(ctx, ref.Name)
	if s == nil || script.Digest(&s.Spec) != ref.Digest {
		return nil, err
	}
	return &s.Spec, nil
}

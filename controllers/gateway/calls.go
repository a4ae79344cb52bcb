package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/blob"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/previous"
	"rote.dev/rote/internal/protocol"
)

// grantLifetime need only cover the start of an upload, which is when S3 checks it.
const grantLifetime = 5 * time.Minute

// fetchLifetime must cover fetching all of a Run's file inputs, which the runner does first.
const fetchLifetime = time.Hour

var conflictBackoff = wait.Backoff{Steps: 8, Duration: 5 * time.Millisecond, Factor: 1.5, Jitter: 1}

// update is the compare-and-swap: change sees the live Run, and what it does to the status is
// written only if nobody else has written since.
func (s *Server) update(ctx context.Context, who caller, change func(*v1alpha1.Run) error) error {
	return retry.RetryOnConflict(conflictBackoff, func() error {
		run := &v1alpha1.Run{}
		if err := s.Client.Get(ctx, who.run, run); apierrors.IsNotFound(err) || run.DeletionTimestamp != nil {
			return refuse(http.StatusGone, "Run %s has been deleted", who.run.Name)
		} else if err != nil {
			return err
		}
		before := run.Status.Runner.DeepCopy()
		if err := change(run); err != nil || equality.Semantic.DeepEqual(before, run.Status.Runner) {
			return err
		}
		return s.Client.Status().Update(ctx, run)
	})
}

// checkHolder refuses everyone but the holder of a claim on a Run that has not ended.
func checkHolder(who caller, run *v1alpha1.Run) error {
	if !who.holds(run) {
		return refuse(http.StatusForbidden, "this process holds no claim on Run %s", run.Name)
	}
	if run.Status.Phase.Finished() || run.Status.Runner.Done {
		return ended(run)
	}
	return nil
}

func ended(run *v1alpha1.Run) error { return refuse(http.StatusGone, "Run %s has ended", run.Name) }

func (s *Server) claim(ctx context.Context, who caller, _ struct{}) (any, error) {
	var work protocol.Work
	var failure *protocol.Failure
	err := s.update(ctx, who, func(run *v1alpha1.Run) error {
		// This comes first, since the Job that would vouch for the pod goes when the Run ends.
		if run.Status.Phase.Finished() {
			return ended(run)
		}
		if run.Spec.Cancel {
			return refuse(http.StatusGone, "Run %s has been cancelled", run.Name)
		}
		if !who.holds(run) {
			if err := s.mayClaim(ctx, who, run); err != nil {
				return err
			}
			if run.Status.Runner != nil {
				return refuse(http.StatusConflict, "Run %s has been claimed by another process", run.Name)
			}
			run.Status.Runner = &v1alpha1.RunnerStatus{Pod: who.pod, PodUID: who.podUID, NonceDigest: who.nonceDigest, ClaimTime: metav1.NewTime(s.Clock.Now())}
		}
		claim := run.Status.Runner
		if err := checkActing(who, run); err != nil {
			return err
		}
		var err error
		work, claim.Source, err = s.resolve(ctx, run)
		if claim.Deadline.IsZero() {
			claim.Deadline = metav1.NewTime(claim.ClaimTime.Add(work.Timeout))
		}
		if failure, _ = errors.AsType[*protocol.Failure](err); failure != nil {
			// Something went away while the pod started. That is the verdict.
			claim.Done, claim.StoreError = true, "the Run did not start, so it has no artifacts"
			return record(run, protocol.Result{Failure: failure})
		}
		return err
	})
	if err == nil && failure != nil {
		err = refuse(http.StatusGone, "%s", failure.Message)
	}
	return work, err
}

// resolve builds the Work afresh, since secrets are kept nowhere between the Secret and the runner.
func (s *Server) resolve(ctx context.Context, run *v1alpha1.Run) (work protocol.Work, source string, err error) {
	automation, name := &v1alpha1.Automation{}, run.Spec.AutomationRef.Name
	if err := s.Client.Get(ctx, client.ObjectKey{Namespace: run.Namespace, Name: name}, automation); apierrors.IsNotFound(err) {
		return work, "", protocol.Fail(v1alpha1.ReasonAutomationNotFound, "Automation %q was deleted before the Run started", name)
	} else if err != nil {
		return work, "", err
	}
	request := plan.Request{Automation: automation, Run: run, Objects: s.Objects(run.Namespace), Lists: &s.lists, Now: s.Clock.Now()}
	if source, err = plan.Source(ctx, request); err != nil {
		return work, "", err
	}
	// What a replay learns is of no use if the Automation has changed since the Run chose its Script.
	if chosen := plan.FindRevision(&automation.Status, run.Status.Script); chosen != nil && !plan.IsOwn(automation, run.Status.Script) {
		source = chosen.Source
	}
	work, err = plan.Resolve(ctx, request, plan.Decision{Mode: run.Status.Mode, Script: run.Status.Script})
	if work.Admitted = true; err == nil {
		err = previous.Load(ctx, s.Bucket, &work)
	}
	if err == nil {
		err = s.prepareSignIn(ctx, run, &work)
	}
	if err == nil {
		work.LiveKey, err = s.liveKey(run)
	}
	for i := 0; i < len(work.Files) && err == nil; i++ {
		if file := &work.Files[i]; file.Key != "" {
			file.URL, err = s.Bucket.PresignGet(ctx, file.Key, min(work.Timeout+grantLifetime, fetchLifetime))
		}
	}
	return work, source, err
}

func (s *Server) progress(ctx context.Context, who caller, progress protocol.Progress) (any, error) {
	return nil, s.update(ctx, who, func(run *v1alpha1.Run) error {
		if err := checkHolder(who, run); err != nil || run.Status.Runner.Verdict != "" {
			return err
		}
		if err := checkActing(who, run); err != nil {
			return err
		}
		step := fmt.Sprintf("step %d", progress.Step)
		if progress.Of > 0 {
			step += fmt.Sprintf(" of %d", progress.Of)
		}
		run.Status.Runner.Progress, run.Status.Runner.Usage = plan.Clip(step+": "+progress.Message), new(plan.AcceptUsage(progress.Usage))
		return nil
	})
}

func (s *Server) verdict(ctx context.Context, who caller, verdict protocol.Result) (any, error) {
	return nil, s.update(ctx, who, func(run *v1alpha1.Run) error {
		if err := checkHolder(who, run); err != nil {
			return err
		}
		return record(run, verdict)
	})
}

func (s *Server) result(ctx context.Context, who caller, result protocol.Result) (any, error) {
	return nil, s.update(ctx, who, func(run *v1alpha1.Run) error {
		if who.holds(run) && run.Status.Runner.Done {
			return nil // The first answer was lost.
		}
		if err := checkHolder(who, run); err != nil {
			return err
		}
		run.Status.Runner.Done, run.Status.Runner.StoreError = true, plan.Clip(result.StoreError)
		return record(run, result)
	})
}

// record keeps the first verdict. Nothing that happens afterwards changes how the attempt ended.
func record(run *v1alpha1.Run, verdict protocol.Result) error {
	if run.Status.Runner.Verdict != "" {
		return nil
	}
	verdict.StoreError = ""
	encoded, err := json.Marshal(plan.Accept(verdict))
	run.Status.Runner.Verdict = string(encoded)
	return err
}

func (s *Server) upload(ctx context.Context, who caller, request protocol.UploadRequest) (any, error) {
	if err := protocol.CheckArtifactName(request.Name); err != nil {
		return nil, refuse(http.StatusBadRequest, "%v", err)
	}
	if request.Size < 0 || request.Size > blob.MaxObjectSize {
		return nil, refuse(http.StatusBadRequest, "an artifact may have at most %d GiB", blob.MaxObjectSize>>30)
	}
	var grant protocol.UploadGrant
	err := s.update(ctx, who, func(run *v1alpha1.Run) (err error) {
		if err = checkHolder(who, run); err == nil {
			grant.URL, grant.Header, err = s.Bucket.PresignPut(ctx, plan.Prefix(run)+request.Name, request.Size, grantLifetime)
		}
		return err
	})
	return grant, err
}

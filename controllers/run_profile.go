package controllers

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"sync"
	"time"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
)

// profilePoll is the longest that a waiting Run takes to see that its profile is free.
const profilePoll = 5 * time.Second

// profileLocks make looking for a profile's holder, and becoming it, one step. Only the leader admits Runs.
type profileLocks [64]sync.Mutex

// checkSignIn refuses a password that the site has refused, and names the Run's profile in its status.
func (r *runReconciler) checkSignIn(ctx context.Context, run *v1alpha1.Run, work *protocol.Work) error {
	ctx, cancel := context.WithTimeout(ctx, bucketTimeout)
	defer cancel()
	run.Status.Profile = r.options.Vault.ProfileID(work)
	err := r.options.Vault.CheckPassword(ctx, work)
	if _, refused := errors.AsType[*protocol.Failure](err); err != nil && !refused {
		return protocol.Fail(v1alpha1.ReasonBucketUnavailable, "%v", err)
	}
	return err
}

// awaitsProfile spares a waiting Run the reads of resolve while another has its profile. It returns when to look again, or 0.
func (r *runReconciler) awaitsProfile(ctx context.Context, run *v1alpha1.Run, now time.Time) (time.Duration, error) {
	if run.Status.Reason != v1alpha1.ReasonWaitingForProfile || run.Spec.Cancel {
		return 0, nil
	}
	ctx, cancel := context.WithTimeout(ctx, bucketTimeout)
	defer cancel()
	return r.waitForHolder(ctx, run, now)
}

// takeProfile gives the Run's next attempt its profile, if it has one. Otherwise it returns when to look again.
func (r *runReconciler) takeProfile(ctx context.Context, run *v1alpha1.Run, now time.Time) (time.Duration, error) {
	if run.Status.Profile == "" {
		return 0, nil
	}
	lock := &r.profiles[int(crc32.ChecksumIEEE([]byte(run.Status.Profile))>>1)%len(r.profiles)]
	lock.Lock()
	defer lock.Unlock()
	ctx, cancel := context.WithTimeout(ctx, bucketTimeout)
	defer cancel()
	if again, err := r.waitForHolder(ctx, run, now); again > 0 || err != nil {
		return again, err
	}
	// A stale Run would put an earlier attempt in the place of the one that has been admitted.
	next := int32(1)
	if last := run.Status.Attempt; last != nil {
		next = last.Number + 1
	}
	if live, err := get[v1alpha1.Run](ctx, r.live, run.Namespace, run.Name); live == nil || live.ResourceVersion != run.ResourceVersion {
		return time.Second, err
	}
	return 0, r.options.Vault.Hold(ctx, run, next)
}

// waitForHolder reads the holder's live Run, since it is the end or the revocation of its attempt that frees the profile.
func (r *runReconciler) waitForHolder(ctx context.Context, run *v1alpha1.Run, now time.Time) (time.Duration, error) {
	holder, err := r.options.Vault.Holder(ctx, run)
	if err != nil || holder.UID == "" || holder.UID == string(run.UID) {
		return 0, err
	}
	other, err := get[v1alpha1.Run](ctx, r.live, run.Namespace, holder.Run)
	if other == nil || string(other.UID) != holder.UID || other.Status.Phase.Finished() {
		return 0, err
	}
	// One that waits to explore may be waiting for this very Run, and takes the profile anew afterwards.
	if other.Status.Reason == v1alpha1.ReasonWaitingForExploration {
		return 0, nil
	}
	if last := other.Status.Attempt; other.Status.RetryTime != nil && last != nil && last.Number >= holder.Attempt {
		return 0, nil
	}
	plan.Pin(run, plan.Decision{})
	plan.Wait(run, v1alpha1.ReasonWaitingForProfile, fmt.Sprintf("waiting for Run %q, which has the profile of this account", holder.Run), now)
	return poll(now.Sub(run.CreationTimestamp.Time), profilePoll), nil
}

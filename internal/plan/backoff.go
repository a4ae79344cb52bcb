package plan

import (
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

const (
	firstModelBackoff = 5 * time.Minute
	maxModelBackoff   = 24 * time.Hour
	// backoffMemory is how long after a backoff a failure still counts as one of its series.
	backoffMemory = 7 * 24 * time.Hour
)

func specDigest(a *v1alpha1.Automation, source string) string { return digestOf(a.Spec, source) }

// backingOff says why a Run may not use the model, or "". The Run that began a backoff keeps its retries: its budget bounds them.
func backingOff(a *v1alpha1.Automation, run *v1alpha1.Run, source string, now time.Time) string {
	b := a.Status.Backoff
	if b == nil || run.Spec.Explore || !now.Before(b.Until.Time) || b.Run.UID == string(run.UID) || b.Spec != specDigest(a, source) {
		return ""
	}
	return fmt.Sprintf("%d Runs paid for the model and failed, the last being %s with %s, so it is not used again until %s",
		b.Failures, b.Run.Name, b.Reason, b.Until.UTC().Format(time.RFC3339))
}

// HeldBack returns the failure of a Run that would explore during a backoff, or nil.
func HeldBack(req Request, decision Decision) *protocol.Failure {
	why := backingOff(req.Automation, req.Run, decision.Source, req.Now)
	if why == "" || decision.Mode != v1alpha1.ModeExplore {
		return nil
	}
	return protocol.Fail(v1alpha1.ReasonBackingOff, "%s; to go ahead now, change the Automation, or ask to explore with --explore or the Run's spec.explore", why)
}

// backOff counts a Run that paid for the model and failed.
func backOff(a *v1alpha1.Automation, run *v1alpha1.Run, source string, reason v1alpha1.Reason, now time.Time) {
	next := &v1alpha1.Backoff{Failures: 1, Run: v1alpha1.RunRef{Name: run.Name, UID: string(run.UID)}, Reason: reason, Spec: specDigest(a, source)}
	if last := a.Status.Backoff; last != nil && last.Spec == next.Spec && now.Sub(last.Until.Time) < backoffMemory {
		if last.Run.UID == next.Run.UID {
			return
		}
		next.Failures += last.Failures
	}
	var wait time.Duration
	for n := int32(1); n < next.Failures && wait < maxModelBackoff; n++ {
		wait = min(max(2*wait, firstModelBackoff), maxModelBackoff)
	}
	next.Until = metav1.NewTime(now.Add(wait))
	a.Status.Backoff = next
}

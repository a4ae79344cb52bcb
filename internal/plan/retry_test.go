package plan

import (
	"testing"
	"time"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

func TestRetry(t *testing.T) {
	saturday := time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)
	const never = -1
	for name, c := range map[string]struct {
		reason          v1alpha1.Reason
		limit, retries  int32
		number          int32
		committed, stop bool
		wait            time.Duration
	}{
		"an outage, with no retry":        {reason: v1alpha1.ReasonSiteUnavailable, wait: never},
		"an outage":                       {reason: v1alpha1.ReasonSiteUnavailable, limit: 3, wait: time.Minute},
		"the backoff doubles":             {reason: v1alpha1.ReasonModelUnavailable, limit: 3, retries: 2, wait: 4 * time.Minute},
		"and has a ceiling":               {reason: v1alpha1.ReasonModelUnavailable, limit: 100, retries: 99, wait: maxBackoff},
		"the limit":                       {reason: v1alpha1.ReasonSiteUnavailable, limit: 3, retries: 3, wait: never},
		"a changed page":                  {reason: v1alpha1.ReasonTargetNotFound, limit: 3, wait: never},
		"a purchase in doubt":             {reason: v1alpha1.ReasonOutcomeUnknown, limit: 3, wait: never},
		"lost before any input":           {reason: v1alpha1.ReasonRunnerLost, number: 1},
		"lost again and again":            {reason: v1alpha1.ReasonRunnerLost, number: 5, wait: never},
		"lost after input":                {reason: v1alpha1.ReasonRunnerLost, number: 1, committed: true, wait: never},
		"cancelled":                       {reason: v1alpha1.ReasonRunnerLost, number: 1, stop: true, wait: never},
		"an outcome with a time to retry": {reason: "Closed", limit: 1, wait: 44 * time.Hour},
		"an outcome that fails":           {reason: "BadPassword", limit: 1, wait: never},
	} {
		a := &v1alpha1.Automation{Spec: v1alpha1.AutomationSpec{Retry: v1alpha1.Retry{Limit: c.limit}, Outcomes: []v1alpha1.Outcome{
			{Code: "Closed", Result: v1alpha1.ResultRetry, RetryAt: "0 8 * * 1-5"}, {Code: "BadPassword", Result: v1alpha1.ResultFailed},
		}}}
		run := &v1alpha1.Run{Spec: v1alpha1.RunSpec{Cancel: c.stop}, Status: v1alpha1.RunStatus{Retries: c.retries}}
		result := protocol.Result{Failure: protocol.Fail(c.reason, "why"), Outcome: outcomeOf(a, string(c.reason)).Code}
		wait := time.Duration(never)
		if Retry(a, run, Attempted{c.number, c.committed, result}, saturday) {
			wait = run.Status.RetryTime.Sub(saturday)
		}
		if wait != c.wait {
			t.Errorf("%s: waits %v, want %v", name, wait, c.wait)
		}
	}
}

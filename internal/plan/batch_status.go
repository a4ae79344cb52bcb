package plan

import (
	"fmt"
	"time"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

// Count writes the counts into the parent's status. Its usage is that of the recorded children.
func (b *Batch) Count(parent *v1alpha1.Run, active []*v1alpha1.Run) {
	counts := &v1alpha1.ItemCounts{Total: int32(len(b.names)), Succeeded: b.succeeded, Failed: b.failed}
	for _, child := range active {
		if !b.Recorded(ItemName(child)) {
			counts.Active++
			counts.Waiting += int32(countTrue(child.Status.Phase == v1alpha1.PhaseWaiting))
		}
	}
	if had := parent.Status.Items; had != nil {
		counts.NextStartTime = had.NextStartTime
	}
	summarise(counts)
	parent.Status.Items, parent.Status.Usage, parent.Status.Recoveries = counts, new(b.usage), new(b.recoveries)
}

func summarise(c *v1alpha1.ItemCounts) {
	c.Pending, c.Summary = c.Total-c.Succeeded-c.Failed-c.Active, fmt.Sprintf("%d/%d", c.Succeeded, c.Total)
	if c.Failed > 0 {
		c.Summary += fmt.Sprintf(", %d failed", c.Failed)
	}
	if c.Waiting > 0 {
		c.Summary += fmt.Sprintf(", %d waiting", c.Waiting)
	}
}

// Conclude makes the parent final, once its table is stored. address gives the URL of a key in the store. a may be nil.
func (b *Batch) Conclude(a *v1alpha1.Automation, parent *v1alpha1.Run, address func(key string) string, now time.Time) {
	b.Count(parent, nil)
	counts, stop := parent.Status.Items, b.stopped(a, parent)
	unfinished := counts.Pending > 0
	for name := range b.earlier {
		counts.Failed += int32(countTrue(!b.Recorded(name)))
	}
	counts.NextStartTime = nil
	summarise(counts)
	tally := fmt.Sprintf("%d of %d items failed", counts.Failed, counts.Total)
	if counts.Pending > 0 {
		tally += fmt.Sprintf(" and %d were not started", counts.Pending)
	}
	tally += b.commonestFailure()
	parent.Status.Artifacts = address(Prefix(parent))
	RunConditions(parent, now).Set(v1alpha1.ConditionArtifactsStored, true, v1alpha1.ReasonStored, "")
	switch {
	case counts.Succeeded == counts.Total && parent.Spec.DryRun:
		succeed(parent, protocol.Result{Outcome: v1alpha1.OutcomeDryRun}, now)
	case counts.Succeeded == counts.Total:
		succeed(parent, protocol.Result{}, now)
	case stop != nil && (unfinished || parent.Spec.Cancel):
		Fail(parent, protocol.Fail(stop.Reason, "%s: %s", stop.Message, tally), now)
	default:
		Fail(parent, protocol.Fail(v1alpha1.ReasonItemsFailed, "%s", tally), now)
	}
}

func (b *Batch) commonestFailure() string {
	counts := map[v1alpha1.Reason]int{}
	var top Row
	for _, row := range b.Rows() {
		if row.Reason != "" {
			if counts[row.Reason]++; counts[row.Reason] > counts[top.Reason] {
				top = row
			}
		}
	}
	if top.Reason == "" {
		return ""
	}
	return fmt.Sprintf("; %d with %s, such as %q: %s", counts[top.Reason], top.Reason, top.Item, top.Message)
}

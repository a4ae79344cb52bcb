package plan

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

// DefaultParallelism is how many items are under way at once, unless forEach says otherwise.
const DefaultParallelism = 4

// Batch is a fan-out's items and what has become of them. It holds nothing that cannot be had again
// from the names and the recorded Rows, and its calls cost no more with 10,000 items than with ten.
// It is not safe for concurrent use.
type Batch struct {
	names []string
	// rows has nil for an item that has not ended, and earlier has the failures that a retry is to replace.
	rows, earlier map[string]*Row
	// next is the first item that may have no row.
	next              int
	succeeded, failed int32
	ownFailures       int32
	// mostCalls is the most model calls that a replay has made.
	mostCalls  int64
	halted     *protocol.Failure
	explored   bool
	usage      v1alpha1.Usage
	recoveries v1alpha1.Recoveries
}

// NewBatch returns a Batch of the items that ListItems named.
func NewBatch(names []string) *Batch {
	b := &Batch{names: names, rows: make(map[string]*Row, len(names)), earlier: map[string]*Row{}}
	for _, name := range names {
		b.rows[name] = nil
	}
	return b
}

// BatchOf returns the Batch that a table describes.
func BatchOf(table []Row) *Batch {
	b := NewBatch(itemsOf(table))
	for _, row := range table {
		b.Record(row)
	}
	return b
}

func itemsOf(table []Row) []string {
	names := make([]string, len(table))
	for i := range table {
		names[i] = table[i].Item
	}
	return names
}

// RetryBatch returns the Batch of a parent with spec.retryOf.table, from that table. It keeps what
// succeeded, and without force what may have taken effect. Only the rest is started.
func RetryBatch(parent *v1alpha1.Run, table []Row) *Batch {
	b := NewBatch(itemsOf(table))
	for _, row := range table {
		row.Carried = true
		if row.Phase == v1alpha1.PhaseSucceeded || row.Reason == v1alpha1.ReasonOutcomeUnknown && !Forced(parent) {
			b.Record(row)
		} else if row.Phase.Finished() {
			b.earlier[row.Item] = &row
		}
	}
	return b
}

// Record takes in how an item ended, and reports whether that is news. It ignores a Row that is not final.
func (b *Batch) Record(row Row) bool {
	if had, listed := b.rows[row.Item]; had != nil || !listed || !row.Phase.Finished() {
		return false
	}
	b.rows[row.Item] = &row
	if row.Phase == v1alpha1.PhaseSucceeded {
		b.succeeded++
	} else {
		b.failed++
	}
	if !row.Carried {
		b.own(&row)
	}
	return true
}

// Recorded reports whether an item has its Row, so that its child may be pruned.
func (b *Batch) Recorded(item string) bool { return b.rows[item] != nil }

// Usage is what the recorded children have spent.
func (b *Batch) Usage() v1alpha1.Usage { return b.usage }

// Needs is what the next children need of the model.
type Needs struct {
	// Script says that there is one to replay, and Asks that it has an ask step.
	Script, Asks bool
}

// NeedsOf looks at the Script that a child would replay now.
func NeedsOf(ctx context.Context, req Request) (Needs, error) {
	req.Run = nil
	decision, err := Decide(ctx, req)
	if err != nil || decision.Script == nil {
		return Needs{}, err
	}
	found, err := req.Objects.Script(ctx, decision.Script.Name)
	return Needs{Script: found != nil, Asks: found != nil && asks(&found.Spec)}, err
}

// Step is what a parent does next.
type Step struct {
	// Start are the children to create, with no UID and no owner. Each is named by ChildName.
	Start []*v1alpha1.Run
	// Cancel says that the active children are to be cancelled.
	Cancel bool
	// After, if set, is when to ask again though nothing has changed.
	After time.Duration
	// Done says that nothing is active and nothing will start: store the table, then Conclude.
	Done bool
}

// Next decides what to start, and brings the parent's counts, usage and rate up to date. active is every
// child that has been created and not recorded, even if no cache shows it yet.
func (b *Batch) Next(a *v1alpha1.Automation, parent *v1alpha1.Run, active []*v1alpha1.Run, needs Needs, now time.Time) (step Step) {
	if parent.Status.Items == nil || parent.Status.Phase == v1alpha1.PhasePending {
		Start(parent, now)
	}
	b.Count(parent, active)
	if step.Cancel = parent.Spec.Cancel; b.stopped(a, parent) != nil || parent.Status.Items.Pending == 0 {
		step.Done = len(active) == 0
		return step
	}
	busy := make(map[string]bool, len(active))
	for _, child := range active {
		busy[ItemName(child)] = true
	}
	for b.next < len(b.names) && b.rows[b.names[b.next]] != nil {
		b.next++
	}
	explore := !needs.Script || parent.Spec.Explore && !b.explored
	slots, share := b.room(a, parent, active, explore, needs.Asks)
	step.Done = b.halted != nil
	for at := b.next; at < len(b.names) && len(step.Start) < slots; at++ {
		if name := b.names[at]; b.rows[name] == nil && !busy[name] {
			if step.After = pace(a.Spec.ForEach, parent.Status.Items, now); step.After > 0 {
				break
			}
			step.Start = append(step.Start, b.child(parent, name, share))
		}
	}
	b.Count(parent, append(active[:len(active):len(active)], step.Start...))
	return step
}

// pace returns how long the rate holds the next start back, or else books that start.
func pace(each *v1alpha1.ForEach, counts *v1alpha1.ItemCounts, now time.Time) time.Duration {
	if each.StartsPerMinute == nil {
		return 0
	}
	due, gap := now, time.Minute/time.Duration(*each.StartsPerMinute)
	// A caller that is a moment late keeps the rate, and a long pause earns no burst.
	if next := counts.NextStartTime; next != nil && now.Sub(next.Time) < 100*time.Millisecond {
		due = next.Time
	}
	if due.After(now) {
		return due.Sub(now)
	}
	counts.NextStartTime = new(metav1.NewMicroTime(due.Add(gap)))
	return 0
}

// ChildName names the child of a parent for an item. It has no UID in it, so the child of a
// re-created parent finds in the ledger what its namesake did.
func ChildName(parent, item string) string { return fit(parent, "-"+hash(item)[:12], maxLabel) }

func (b *Batch) child(parent *v1alpha1.Run, item string, share *v1alpha1.Share) *v1alpha1.Run {
	child := &v1alpha1.Run{TypeMeta: parent.TypeMeta, Spec: *parent.Spec.DeepCopy()}
	child.Namespace, child.Name = parent.Namespace, ChildName(parent.Name, item)
	child.Labels = map[string]string{v1alpha1.LabelParent: string(parent.UID), v1alpha1.LabelAutomation: LabelValue(parent.Spec.AutomationRef.Name)}
	child.Spec.Item = &v1alpha1.RunItem{Name: item, Parent: parent.Name, Share: share}
	child.Spec.Explore, child.Spec.Responses = parent.Spec.Explore && !b.explored, nil
	if parent.Spec.RetryOf != nil {
		// Force is for the items in doubt. On any other it would override a once key that is rightly done.
		doubted := b.earlier[item] != nil && b.earlier[item].Reason == v1alpha1.ReasonOutcomeUnknown
		child.Spec.RetryOf = &v1alpha1.RetryOf{Name: ChildName(Series(parent), item), Force: doubted, TryPassword: Forced(parent)}
	}
	return child
}

// own counts what this parent's own child spent and did.
func (b *Batch) own(row *Row) {
	b.usage = protocol.AddUsage(b.usage, row.Usage)
	b.explored = b.explored || row.Learned != "" || row.Phase == v1alpha1.PhaseSucceeded
	if row.Learned == "" {
		b.mostCalls = max(b.mostCalls, row.Usage.ModelCalls)
	}
	b.recoveries.Selector += row.Recoveries.Selector
	b.recoveries.Model += row.Recoveries.Model
	b.recoveries.Agent += row.Recoveries.Agent
	if row.Phase != v1alpha1.PhaseSucceeded {
		b.ownFailures++
	}
	if row.Reason == v1alpha1.ReasonBackingOff {
		b.Halt(protocol.Fail(row.Reason, "no item can explore for now"))
	}
}

// stopped says why no more items start, if that is so.
func (b *Batch) stopped(a *v1alpha1.Automation, parent *v1alpha1.Run) *protocol.Failure {
	switch {
	case parent.Spec.Cancel:
		return protocol.Fail(v1alpha1.ReasonCancelled, "the Run was cancelled")
	case b.halted != nil:
		return b.halted
	case a == nil || a.Spec.ForEach == nil:
		return protocol.Fail(v1alpha1.ReasonInvalidSpec, "the Automation, or its forEach, is gone")
	case a.Spec.ForEach.MaxFailures != nil && b.ownFailures > *a.Spec.ForEach.MaxFailures:
		return protocol.Fail(v1alpha1.ReasonTooManyFailures, "more items failed than the %d of forEach.maxFailures", *a.Spec.ForEach.MaxFailures)
	}
	return nil
}

// Halt keeps further items from starting, for a cause outside the Batch.
func (b *Batch) Halt(cause *protocol.Failure) { b.halted = cause }

// Rows returns the whole table, in the list's order.
func (b *Batch) Rows() []Row {
	table := make([]Row, len(b.names))
	for i, name := range b.names {
		switch {
		case b.rows[name] != nil:
			table[i] = *b.rows[name]
		case b.earlier[name] != nil:
			table[i] = *b.earlier[name]
		default:
			table[i] = Row{Version: TableVersion, Item: name, Phase: PhaseNotStarted}
		}
	}
	return table
}

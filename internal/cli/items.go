package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/sdk"
)

// mostItems is how many items show lists, unless it is asked for all.
const mostItems = 30

// tally puts a fan-out's counts in words.
func tally(c v1alpha1.ItemCounts) string {
	text := fmt.Sprintf("%d of %s succeeded", c.Succeeded, count(int(c.Total), "item"))
	for _, part := range []struct {
		n    int32
		what string
	}{{c.Failed, "failed"}, {c.Active - c.Waiting, "running"}, {c.Waiting, "waiting"}, {c.Pending, "not started"}} {
		if part.n > 0 {
			text += fmt.Sprintf(", %d %s", part.n, part.what)
		}
	}
	return text
}

func bar(c v1alpha1.ItemCounts) string {
	const width = 24
	full := int(width * (c.Succeeded + c.Failed) / max(c.Total, 1))
	return strings.Repeat("█", full) + strings.Repeat("░", width-full)
}

// counts draws the bar or, with no terminal, prints a line for each twentieth of the items.
func (p *progress) counts(c v1alpha1.ItemCounts) {
	p.send(func() {
		twentieths := func(c *v1alpha1.ItemCounts) int32 { return 20 * (c.Succeeded + c.Failed) / max(c.Total, 1) }
		if p.items == nil {
			p.settle(true, time.Now())
			p.since = time.Now()
		} else if !p.out.live && twentieths(&c) > twentieths(p.items) {
			p.out.line("  %s", tally(c))
		}
		p.items = &c
	})
}

// itemEnded tells of a failure at once, so that a batch which is going wrong can be stopped.
func (p *progress) itemEnded(item sdk.Item) {
	if item.Phase == v1alpha1.PhaseFailed {
		p.send(func() {
			p.clear()
			p.out.line("  %s %s: %s", p.out.mark(false), item.Item, string(item.Reason))
		})
	}
}

// summariseItems groups a finished fan-out's failures by their reason.
func (a *app) summariseItems(ctx context.Context, out *console, client *sdk.Client, run *v1alpha1.Run) {
	if run.Status.Items.Succeeded == run.Status.Items.Total {
		return
	}
	items, err := client.Items(context.WithoutCancel(ctx), run)
	if err != nil {
		a.notice("%v", err)
	}
	groups := map[v1alpha1.Reason][]sdk.Item{}
	var reasons []v1alpha1.Reason
	for _, item := range items {
		if item.Reason != "" {
			if groups[item.Reason] = append(groups[item.Reason], item); len(groups[item.Reason]) == 1 {
				reasons = append(reasons, item.Reason)
			}
		}
	}
	for _, reason := range reasons {
		const named = 5
		group := groups[reason]
		var names []string
		for _, item := range group[:min(len(group), named)] {
			names = append(names, item.Item)
		}
		if len(group) > named {
			names = append(names, fmt.Sprintf("and %d more", len(group)-named))
		}
		out.line("  %s %s: %s", out.mark(false), out.paint(bold, string(reason)), strings.Join(names, ", "))
		out.line("    %s", out.paint(faint, group[0].Run+": "+asCalled(group[0].Message)))
	}
	retry := a.hint(run.Namespace, "retry", run.Name)
	if !a.where.onCluster {
		retry += " -f FILE"
	}
	out.line("  To run what failed or was not started: %s", retry)
	if groups[v1alpha1.ReasonOutcomeUnknown] != nil {
		out.line("  It leaves out the OutcomeUnknown items. Check those on the site; if they did not take effect, add --force.")
	}
}

// tabled is a parent Run with its items.
type tabled struct {
	Run   *v1alpha1.Run `json:"run"`
	Items []sdk.Item    `json:"items"`
}

func (a *app) findItems(ctx context.Context, client *sdk.Client, run *v1alpha1.Run, all bool) (finding, error) {
	items, err := client.Items(ctx, run)
	if plan.ArtifactsExpired(run) != "" {
		err = nil
	}
	return finding{tabled{run, items}, func() error { a.showItems(run, items, all); return nil }}, err
}

func (a *app) showItems(run *v1alpha1.Run, items []sdk.Item, all bool) {
	out, status := a.out, &run.Status
	out.line("%s of %s", out.paint(bold, "Run "+run.Name), run.Spec.AutomationRef.Name)
	if status.CompletionTime != nil && status.StartTime != nil {
		a.summarise(out, run, status.CompletionTime.Sub(status.StartTime.Time), "")
	} else {
		out.line("%s %s", out.paint(yellow, string(status.Phase)), tally(*status.Items))
	}
	// What needs a person comes first.
	order := []v1alpha1.Phase{v1alpha1.PhaseWaiting, v1alpha1.PhaseFailed, v1alpha1.PhaseCancelled, v1alpha1.PhaseRunning, v1alpha1.PhasePending, v1alpha1.PhaseSucceeded, plan.PhaseNotStarted}
	slices.SortStableFunc(items, func(a, b sdk.Item) int { return slices.Index(order, a.Phase) - slices.Index(order, b.Phase) })
	rows := [][]string{{"ITEM", "STATUS", "RUN", "FILES", "RESULT"}}
	for _, item := range items {
		if len(rows) > mostItems && !all {
			break
		}
		state := verdict(&v1alpha1.RunStatus{Phase: item.Phase, Reason: item.Reason, Outcome: item.Outcome})
		rows = append(rows, []string{item.Item, state, cmp.Or(item.Run, "-"), fmt.Sprint(len(item.Files)), fmt.Sprintf("%.80s", cmp.Or(item.Message, string(item.Output)))})
	}
	out.line("")
	out.table(rows)
	if more := len(items) - (len(rows) - 1); more > 0 {
		out.line("%s", out.paint(faint, "and "+count(more, "more item")+"; --all lists them"))
	}
	out.line("\nSee: %s", a.viewHint(run))
}

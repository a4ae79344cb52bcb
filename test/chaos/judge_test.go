//go:build e2e

package chaos

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"rote.dev/rote/api/v1alpha1"
)

const (
	succeeded   = string(v1alpha1.PhaseSucceeded)
	alreadyDone = v1alpha1.OutcomeAlreadyDone
	unknown     = string(v1alpha1.ReasonOutcomeUnknown)
	// skipped is a Run that passed over a call whose once key was done. It goes on, and so has no outcome.
	skipped = "skipped"
)

// ending is the one word that a user would take from a Run.
func ending(run *v1alpha1.Run) string {
	if run == nil {
		return "none"
	}
	if run.Status.Phase == v1alpha1.PhaseSucceeded {
		return cmp.Or(run.Status.Outcome, succeeded)
	}
	return cmp.Or(string(run.Status.Reason), string(run.Status.Phase))
}

func (p *purchase) ending(request int) string {
	said := ending(p.requests[request].run)
	if request > 0 && p.script == blockKey && said == succeeded && p.requests[request].orders.Load() == 0 {
		return skipped
	}
	return said
}

func (p *purchase) orders() int {
	return int(p.requests[0].orders.Load() + p.requests[1].orders.Load())
}

// judge compares what the Runs say with what the shop counted.
func (p *purchase) judge() (wrong []string) {
	orders := p.orders()
	if orders > 1 {
		wrong = append(wrong, fmt.Sprintf("it was ordered %d times", orders))
	}
	// Doing nothing would be safe too, so a purchase must go through wherever it safely can.
	if orders == 0 && p.point != committing && p.point != committed {
		wrong = append(wrong, "it was never ordered")
	}
	for i := range p.requests {
		run, own := p.requests[i].run, p.requests[i].orders.Load()
		if run == nil {
			if i == 1 || !p.fault.deletes() {
				wrong = append(wrong, fmt.Sprintf("Run %d of 2 did not end", i+1))
			}
			continue
		}
		var but string
		said := p.ending(i)
		if said == skipped {
			said = alreadyDone
		}
		switch {
		case said == succeeded && own == 0:
			but = "it placed no order"
		case said == alreadyDone && (own > 0 || orders == 0):
			but = "the order is not an earlier Run's"
		case own > 0 && said != succeeded && said != unknown:
			but = "it placed the order"
		case i == 1 && orders > 0 && said != succeeded && said != alreadyDone && said != unknown:
			but = "the order has been placed"
		case p.fault.harmless() && said != []string{succeeded, alreadyDone}[i]:
			but = "its runner lived, so nothing was lost"
		case i == 0 && p.point < committing && p.fault != cancelRun && said != succeeded:
			but = "it should have been tried again"
		case i == 0 && p.point == reported && p.fault != cancelRun && said != succeeded:
			but = "its verdict was recorded"
		default:
			continue
		}
		wrong = append(wrong, fmt.Sprintf("Run %d of 2 says %s (%s), but %s", i+1, ending(run), run.Status.Message, but))
	}
	return wrong
}

// table counts the endings by fault, and then by point.
func table(plan []*purchase) string {
	var out strings.Builder
	w := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	endings := func(p *purchase) [2]string {
		if p.fault.deletes() {
			return [2]string{"deleted", "then " + p.ending(1)}
		}
		return [2]string{p.ending(0), "then " + p.ending(1)}
	}
	seen := map[string]bool{}
	for _, p := range plan {
		both := endings(p)
		seen[both[0]], seen[both[1]] = true, true
	}
	columns := append([]string{"struck", "ordered", "twice", "retried"}, slices.Sorted(maps.Keys(seen))...)
	row := func(name any, has func(*purchase) bool) {
		counts := map[string]int{}
		for _, p := range plan {
			if !has(p) {
				continue
			}
			run, both := p.requests[0].run, endings(p)
			for column, holds := range map[string]bool{
				"struck": true, "ordered": p.orders() > 0, "twice": p.orders() > 1, both[0]: true, both[1]: true,
				"retried": run != nil && run.Status.Attempt != nil && run.Status.Attempt.Number > 1,
			} {
				if holds {
					counts[column]++
				}
			}
		}
		if len(counts) > 0 {
			fmt.Fprint(w, name)
			for _, column := range columns {
				fmt.Fprint(w, "\t", counts[column])
			}
			fmt.Fprintln(w)
		}
	}
	fmt.Fprintln(w, "FAULT\t"+strings.Join(columns, "\t"))
	for _, f := range faults {
		row(f, func(p *purchase) bool { return p.fault == f })
	}
	fmt.Fprintln(w, "POINT"+strings.Repeat("\t", len(columns)))
	for at := range finished + 1 {
		row(at, func(p *purchase) bool { return p.point == at })
	}
	row("ALL", func(*purchase) bool { return true })
	_ = w.Flush() // A Builder does not fail.
	return out.String()
}

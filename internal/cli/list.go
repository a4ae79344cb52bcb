package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	human "k8s.io/apimachinery/pkg/util/duration"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/sdk"
)

var phases = []v1alpha1.Phase{
	v1alpha1.PhasePending, v1alpha1.PhaseRunning, v1alpha1.PhaseWaiting, v1alpha1.PhaseSucceeded, v1alpha1.PhaseFailed, v1alpha1.PhaseCancelled,
}

func (a *app) listCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "list [AUTOMATION]",
		Short:   "List Runs, the newest first",
		Example: "  rote list invoices --phase failed --since 24h",
		Args:    cobra.MaximumNArgs(1),
	}
	set := command.Flags()
	phase := set.String("phase", "", "only Runs in this `PHASE`")
	search := set.String("search", "", "only Runs with this `TEXT` in their name, item, reason, outcome or message")
	since := set.Duration("since", 0, "only Runs created within this `DURATION`, such as 24h")
	limit := set.Uint("limit", 50, "list at most `N` Runs; 0 lists all")
	children := set.Bool("children", false, "also list the Runs of a fan-out's items; those that wait for a person are always listed")
	everywhere := set.BoolP("all-namespaces", "A", false, "list the Runs of every namespace, with a column for it")
	return a.finding(command, func(ctx context.Context, client *sdk.Client, args []string) (finding, error) {
		if *phase != "" && !slices.ContainsFunc(phases, func(p v1alpha1.Phase) bool { return strings.EqualFold(string(p), *phase) }) {
			return finding{}, usagef("--phase takes one of %v, not %q", phases, *phase)
		}
		list := client.Runs
		if *everywhere {
			list = client.AllRuns
		}
		all, err := list(ctx)
		runs := []*v1alpha1.Run{}
		for _, run := range slices.Backward(all) {
			status := &run.Status
			said := strings.Join([]string{run.Name, plan.ItemName(run), string(status.Reason), status.Outcome, status.Message}, "\n")
			if (len(args) == 0 || run.Spec.AutomationRef.Name == args[0]) && (*children || plan.StandsOut(run)) &&
				(*phase == "" || strings.EqualFold(string(cmp.Or(status.Phase, v1alpha1.PhasePending)), *phase)) &&
				(*since == 0 || time.Since(run.CreationTimestamp.Time) <= *since) &&
				strings.Contains(strings.ToLower(said), strings.ToLower(*search)) {
				sdk.HideAnswers(run)
				runs = append(runs, run)
			}
		}
		if *limit > 0 && uint(len(runs)) > *limit {
			a.notice("these are the newest %d of %d Runs; --limit 0 lists all", *limit, len(runs))
			runs = runs[:*limit]
		}
		return finding{runs, func() error { a.showRuns(runs, *everywhere); return nil }}, err
	})
}

func (a *app) showRuns(runs []*v1alpha1.Run, namespaces bool) {
	if len(runs) == 0 {
		a.err.line("No Runs.")
		return
	}
	rows := [][]string{{"NAMESPACE", "RUN", "AUTOMATION", "STATUS", "MODE", "TOOK", "MODEL CALLS", "REPAIRS", "AGE"}}
	for _, run := range runs {
		status := &run.Status
		usage, repairs := cmp.Or(status.Usage, &v1alpha1.Usage{}), cmp.Or(status.Recoveries, &v1alpha1.Recoveries{})
		took := "-"
		if status.StartTime != nil && status.CompletionTime != nil {
			took = human.HumanDuration(status.CompletionTime.Sub(status.StartTime.Time))
		}
		mode := cmp.Or(string(status.Mode), "-")
		if status.Items != nil {
			mode = "Items " + status.Items.Summary
		}
		rows = append(rows, []string{
			run.Namespace, run.Name, run.Spec.AutomationRef.Name, cmp.Or(verdict(status), string(v1alpha1.PhasePending)), mode, took,
			fmt.Sprint(usage.ModelCalls), fmt.Sprint(repairs.Selector + repairs.Model + repairs.Agent), human.HumanDuration(time.Since(run.CreationTimestamp.Time)),
		})
	}
	if !namespaces {
		for i := range rows {
			rows[i] = rows[i][1:]
		}
	}
	a.out.table(rows)
}

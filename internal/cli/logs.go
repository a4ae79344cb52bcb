package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/wait"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/trace"
	"rote.dev/rote/sdk"
)

func (a *app) logsCommand() *cobra.Command {
	command := &cobra.Command{Use: "logs RUN", Short: "Print a Run's trace, an event to a line", Args: cobra.ExactArgs(1)}
	attempt, output := attemptFlag(command), outputFlag(command)
	follow := command.Flags().BoolP("follow", "f", false, "go on printing until the Run has ended")
	all := command.Flags().Bool("all", false, "also print pictures, outlines and the requests that succeeded")
	command.RunE = a.withClient(func(ctx context.Context, client *sdk.Client, args []string) error {
		if err := checkJSONOutput(*output); err != nil {
			return err
		}
		t, err := openTrace(ctx, client, args[0], *attempt)
		if err != nil {
			return err
		}
		printed := map[int32]int{}
		return wait.PollUntilContextCancel(ctx, time.Second, true, func(ctx context.Context) (done bool, err error) {
			events := t.Trace.Events
			if done = !*follow || t.Run.Status.Phase.Finished(); !done {
				events = recorded(t.Trace)
			}
			for _, e := range events[min(printed[t.Trace.Attempt], len(events)):] {
				if *output != "" {
					err = cmp.Or(err, json.NewEncoder(a.out.file).Encode(e))
				} else if *all || noteworthy(e) {
					a.showEvent(e)
				}
			}
			if printed[t.Trace.Attempt] = len(events); done || err != nil {
				a.showMissing(t.Trace)
				return true, err
			}
			if err := client.Watch(ctx, t.Run, func(now *v1alpha1.Run) bool { t.Run = now; return false }); err != nil {
				return false, err
			}
			t.Trace, err = client.Trace(ctx, t.Run, *attempt)
			return false, err
		})
	})
	return command
}

// recorded leaves out what is told from the status of a Run under way, since the runner's own events will take its place.
func recorded(t *trace.Trace) []trace.Event {
	if len(t.Steps) == 0 {
		return nil
	}
	if t.End() != nil {
		return t.Events
	}
	return t.Events[:len(t.Events)-1]
}

func noteworthy(e trace.Event) bool {
	if n := trace.DataOf[trace.Network](e); e.Kind == trace.KindNetwork && n != nil {
		return n.Status >= 400 || n.Error != ""
	}
	return e.Kind != trace.KindPicture && e.Kind != trace.KindStructure
}

func (a *app) showEvent(e trace.Event) {
	step := ""
	if e.Step > 0 {
		step = fmt.Sprint(e.Step)
	}
	a.out.line("%s %s", a.out.paint(faint, fmt.Sprintf("%8.3fs %4s %-10s", e.At/1000, step, e.Kind)), describe(e))
}

// describe puts an event in words. One of a kind that has no wording, or that cannot be read, is shown as it is stored.
func describe(e trace.Event) string {
	switch e.Kind {
	case trace.KindStart:
		return worded(e, func(d *trace.Start) string {
			inputs, _ := json.Marshal(d.Inputs) // They have just been decoded.
			return parts(string(d.Mode), prefixed("by ", d.Call.By), d.URL, d.Prompt, prefixed("inputs ", strings.TrimPrefix(string(inputs), "null")))
		})
	case trace.KindLifecycle:
		return worded(e, func(d *trace.Lifecycle) string { return parts(d.Stage, d.Detail, took(d.MS), d.Error) })
	case trace.KindStep:
		return worded(e, func(d *trace.Step) string { return parts(d.Position, string(d.Action), d.Intent) })
	case trace.KindProposal:
		return worded(e, describeProposal)
	case trace.KindDecision:
		return worded(e, func(d *trace.Decision) string {
			return parts(string(d.Verdict)+prefixed(", since ", d.Because), "risk "+string(d.Risk)+prefixed(", since ", d.Why))
		})
	case trace.KindResult:
		return worded(e, func(d *trace.Result) string {
			state := "done"
			if d.Skipped {
				state = "skipped"
			}
			return parts(cmp.Or(d.Outcome, string(d.Reason), state), d.Error, took(d.MS))
		})
	case trace.KindNetwork:
		return worded(e, func(d *trace.Network) string { return parts(d.Method+" "+d.URL, cmp.Or(d.Error, fmt.Sprint(d.Status))) })
	case trace.KindNavigation:
		return worded(e, func(d *trace.Navigation) string { return parts(d.URL, fmt.Sprint(d.Status)) })
	case trace.KindConsole:
		return worded(e, func(d *trace.Console) string { return d.Level + ": " + d.Text })
	case trace.KindNote:
		return worded(e, func(d *trace.Note) string { return d.Text })
	case trace.KindQuestion:
		return worded(e, func(d *trace.Question) string { return d.Message })
	case trace.KindLive:
		return worded(e, func(d *trace.Live) string { return parts(d.Event, d.Holder, d.Reason) })
	case trace.KindModel:
		return worded(e, func(d *trace.Model) string {
			return parts(d.Model, count(d.Usage.InputTokens+d.Usage.OutputTokens, "token"), took(float64(d.MS)), d.Error)
		})
	case trace.KindEnd:
		return worded(e, func(d *trace.End) string {
			if d.Failure == nil {
				return parts("succeeded", d.Outcome)
			}
			return parts(string(d.Failure.Reason), d.Failure.Message)
		})
	}
	return string(e.Data)
}

func describeProposal(p *trace.Proposal) string {
	what, rivals := string(p.Action), make([]string, len(p.Rivals))
	if p.Element != nil {
		what += " " + p.Element.String()
	}
	for i, rival := range p.Rivals {
		rivals[i] = rival.String() + prefixed(" in ", rival.Near)
	}
	if p.Confidence > 0 {
		p.Evidence = fmt.Sprintf("confidence %.2f, since %s", p.Confidence, p.Evidence)
	}
	return parts(what, strings.Join(p.Values, ", "), prefixed("repaired by ", string(p.Rung)), p.Evidence, prefixed("rivals: ", strings.Join(rivals, ", ")))
}

func worded[T any](e trace.Event, word func(*T) string) string {
	if data := trace.DataOf[T](e); data != nil {
		return word(data)
	}
	return string(e.Data)
}

// parts joins the texts that are not empty.
func parts(texts ...string) (joined string) {
	for _, text := range texts {
		joined += prefixed("; ", text)
	}
	return strings.TrimPrefix(joined, "; ")
}

func prefixed(prefix, text string) string {
	if text == "" {
		return ""
	}
	return prefix + text
}

func took(ms float64) string {
	if ms == 0 {
		return ""
	}
	return duration(milliseconds(ms))
}

package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/manifest"
	"rote.dev/rote/internal/script"
	"rote.dev/rote/sdk"
)

// inquiry works on the Automation that a command's first argument names. The other arguments are padded with "".
type inquiry func(ctx context.Context, client *sdk.Client, automation *v1alpha1.Automation, args []string) (finding, error)

// inquiring makes a command of an inquiry that takes up to more arguments after the Automation.
func (a *app) inquiring(command *cobra.Command, more int, inquire inquiry) *cobra.Command {
	command.Args = cobra.MaximumNArgs(1 + more)
	return a.finding(command, func(ctx context.Context, client *sdk.Client, args []string) (finding, error) {
		args = append(args, make([]string, 1+more-len(args))...)
		automation, err := client.FindAutomation(ctx, args[0])
		if err != nil {
			return finding{}, err
		}
		return inquire(ctx, client, automation, args[1:])
	})
}

func (a *app) scriptCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "script",
		Short: "Show, compare, promote, roll back and export what an Automation has learned",
		Long: `Work with the revisions of an Automation's Script.

AUTOMATION may be left out where there is only one. REVISION is a Script's name, or the start of its digest.`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return usagef("give show, diff, promote, rollback or export") },
	}
	command.AddCommand(
		a.inquiring(&cobra.Command{Use: "show [AUTOMATION [REVISION]]", Short: "List the revisions, and print the active one or another"}, 1, a.showScript),
		a.inquiring(&cobra.Command{Use: "diff [AUTOMATION [[OLD] NEW]]", Short: "Show what the revision in review, or else the active one, changes, and why"}, 2, a.diffScripts),
		a.inquiring(&cobra.Command{Use: "promote [AUTOMATION [REVISION]]", Short: "Make the revision in review, or another, the active Script"}, 1, a.promote),
		a.inquiring(&cobra.Command{Use: "rollback [AUTOMATION [REVISION]]", Short: "Take the active revision out of use, or turn down one in review"}, 1, a.rollback),
		a.exportScriptCommand(),
	)
	return command
}

func revisionOf(ctx context.Context, client *sdk.Client, automation *v1alpha1.Automation, name string) (*v1alpha1.Script, error) {
	ref, err := sdk.FindRevision(automation, name)
	if err != nil {
		return nil, err
	}
	return client.Revision(ctx, automation, ref)
}

// history is an Automation's revisions, with the Script that was asked for.
type history struct {
	Active    *v1alpha1.ScriptRef `json:"active"`
	Revisions []v1alpha1.Revision `json:"revisions"`
	Script    *v1alpha1.Script    `json:"script,omitempty"`
}

func historyOf(automation *v1alpha1.Automation, s *v1alpha1.Script) history {
	return history{automation.Status.ActiveScript, append([]v1alpha1.Revision{}, automation.Status.Revisions...), s}
}

func (a *app) showScript(ctx context.Context, client *sdk.Client, automation *v1alpha1.Automation, args []string) (finding, error) {
	s, err := revisionOf(ctx, client, automation, args[0])
	return finding{historyOf(automation, s), func() error {
		// The list is made of comments, so that the whole is a manifest.
		for _, revision := range slices.Backward(automation.Status.Revisions) {
			a.out.line("# %s  %s  by Run %s  %s", revision.Name, revision.Time.Local().Format("2006-01-02 15:04"), revision.Run, stateOf(automation, &revision))
		}
		return a.printManifest(s)
	}}, err
}

func stateOf(automation *v1alpha1.Automation, revision *v1alpha1.Revision) string {
	switch status := &automation.Status; {
	case status.ActiveScript != nil && *status.ActiveScript == revision.ScriptRef:
		return "active"
	case revision.Source != status.Source:
		return "retired"
	case revision.Review != "":
		return "in review: " + revision.Review
	case revision.RolledBack != "":
		return "rolled back: " + revision.RolledBack
	}
	return "superseded"
}

func (a *app) printManifest(s *v1alpha1.Script) error {
	text, err := manifest.YAML(s)
	if err == nil {
		_, err = a.out.file.Write(text)
	}
	return err
}

func (a *app) diffScripts(ctx context.Context, client *sdk.Client, automation *v1alpha1.Automation, args []string) (finding, error) {
	from, to := args[0], args[1]
	if to == "" {
		from, to = "", from
	}
	comparison, err := client.Compare(ctx, automation, from, to)
	return finding{comparison, func() error { showComparison(a.out, comparison); return nil }}, err
}

// showComparison prints each change with its fields before and after, and only counts those of fingerprints.
func showComparison(out *console, c *sdk.Comparison) {
	out.line("%s → %s", out.paint(bold, c.From.Name), out.paint(bold, c.To.Name))
	for _, reason := range c.Reasons {
		out.line("  %s %s", out.paint(faint, "Why"), reason)
	}
	fingerprinted := 0
	for _, change := range c.Changes {
		if change.Kind == script.Fingerprinted {
			fingerprinted++
			continue
		}
		out.line("%s", change.String())
		side := func(colour style, sign, name string, value any) {
			if value != nil {
				out.line("  %s", out.paint(colour, fmt.Sprintf("%s %s: %s", sign, name, oneLine(value))))
			}
		}
		for _, field := range change.Fields {
			side(red, "-", field.Name, field.Old)
			side(green, "+", field.Name, field.New)
		}
	}
	if fingerprinted > 0 {
		out.line("Only the fingerprints differ in %s", count(fingerprinted, "place"))
	} else if len(c.Changes) == 0 {
		out.line("No step differs")
	}
}

func oneLine(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // It came from JSON.
	return strings.TrimSpace(text.String())
}

func (a *app) promote(ctx context.Context, client *sdk.Client, automation *v1alpha1.Automation, args []string) (finding, error) {
	name := args[0]
	if waiting := sdk.InReview(automation); name == "" {
		if len(waiting) != 1 {
			return finding{}, usagef("%s has %s in review; name the one to promote, from rote script show", automation.Name, count(len(waiting), "revision"))
		}
		name = waiting[0].Name
	}
	return a.order(ctx, automation, name, "promoted", client.Promote)
}

func (a *app) rollback(ctx context.Context, client *sdk.Client, automation *v1alpha1.Automation, args []string) (finding, error) {
	return a.order(ctx, automation, args[0], "rolled back", client.Rollback)
}

func (a *app) order(ctx context.Context, automation *v1alpha1.Automation, name, done string,
	give func(context.Context, *v1alpha1.Automation, v1alpha1.ScriptRef) (*v1alpha1.Automation, error),
) (finding, error) {
	ref, err := sdk.FindRevision(automation, name)
	if err == nil {
		automation, err = give(ctx, automation, ref)
	}
	if err != nil {
		return finding{}, err
	}
	return finding{historyOf(automation, nil), func() error {
		a.out.line("%s %s is %s", a.out.mark(true), ref.Name, done)
		if active := automation.Status.ActiveScript; active != nil {
			a.out.line("  Runs replay %s", active.Name)
		}
		return nil
	}}, nil
}

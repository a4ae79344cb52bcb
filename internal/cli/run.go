package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/manifest"
	"rote.dev/rote/sdk"
)

// formats are the values of -o.
var formats = map[string]func(manifest.Object) ([]byte, error){
	"yaml": manifest.YAML,
	"json": func(object manifest.Object) ([]byte, error) {
		text, err := json.MarshalIndent(object, "", "  ")
		return append(text, '\n'), err
	},
}

type runFlags struct {
	files   files
	inputs  []string
	name    string
	item    string
	explore bool
	dryRun  bool
	approve bool
	wait    bool
	output  string
}

func (a *app) runCommand() *cobra.Command {
	var flags runFlags
	var command *cobra.Command
	command = &cobra.Command{
		Use:   "run -f FILE...",
		Short: "Run an Automation, on this machine or on a cluster",
		Long: `Run an Automation on this machine, from the manifests that kubectl apply takes.

The first Run of a prompt explores, with the model that ROTE_MODEL names. Later Runs
replay what it learned, with no model. ROTE_INPUT_<NAME> gives an input as --input
does, and keeps a secret off the command line.

A step that sends, buys, publishes or deletes is asked about at the terminal.

With --cluster, the Run is created there and followed. Name an Automation of the cluster,
or give -f with a file that holds the Run or the Automation.

The exit code is 0 if the Run succeeded, 1 if it did not, and 2 for bad usage or input.`,
		Example: `  rote run -f invoices.yaml --input month=2026-11
  ROTE_INPUT_PASSWORD=... rote run -f manifests/ -o json
  rote run --cluster -n billing invoices --dry-run`,
		RunE: a.withClient(func(ctx context.Context, client *sdk.Client, args []string) error {
			req := sdk.Request{Name: flags.name, Item: flags.item, Explore: flags.explore}
			if command.Flags().Changed("item") && flags.item == "" {
				return usagef("--item is empty; name an item, or leave the flag out to run them all")
			}
			if a.where.onCluster && len(flags.files) == 0 {
				names := slices.DeleteFunc(append(args, flags.name), func(name string) bool { return name == "" })
				if len(names) != 1 {
					return usagef("name one Automation of the cluster, or give its manifests with -f FILE")
				}
				req.Name, args = names[0], nil
			}
			return a.run(ctx, client, flags, req, args)
		}),
	}
	flags.addTo(command)
	set := command.Flags()
	set.StringVar(&flags.name, "name", "", "the `NAME` of the Automation or Run to run, if the files hold several")
	set.StringVar(&flags.item, "item", "", "run only the item of the Automation's forEach with this `NAME`")
	set.BoolVar(&flags.explore, "explore", false, "work the flow out again, though a Script exists")
	return command
}

func (a *app) retryCommand() *cobra.Command {
	var flags runFlags
	var force bool
	command := &cobra.Command{
		Use:   "retry RUN [-f FILE...]",
		Short: "Try a finished Run again, with the same inputs",
		Long: `Start a new Run with the inputs of one that has ended, and follow it as run does.

A step that may have taken effect is not taken again without --force. On this machine,
give the manifests and the secret inputs again, since neither is stored.

Of a fan-out, only the items that failed or were not started are run.`,
		Args: cobra.MinimumNArgs(1),
		RunE: a.withClient(func(ctx context.Context, client *sdk.Client, args []string) error {
			if len(args) > 1 && len(flags.files) == 0 {
				return usagef("name one Run, and give its manifests with -f FILE")
			}
			run, err := client.FindRun(ctx, args[0])
			if err != nil {
				return err
			}
			return a.run(ctx, client, flags, sdk.Request{RetryOf: run, Force: force}, args[1:])
		}),
	}
	flags.addTo(command)
	command.Flags().BoolVar(&force, "force", false, "take its approval steps again, though they may have taken effect")
	return command
}

// addTo adds the flags that run and retry share.
func (f *runFlags) addTo(command *cobra.Command) {
	f.files.addTo(command)
	set := command.Flags()
	set.StringArrayVar(&f.inputs, "input", nil, "an input, as `name=value`; the value is JSON where the Automation's input is")
	set.BoolVar(&f.approve, "approve", false, "say yes to each request for approval; a policy of Deny still holds")
	set.BoolVar(&f.dryRun, "dry-run", false, "stop before the first step whose risk is approval")
	set.BoolVar(&f.wait, "wait", false, asCalled("with no terminal to ask on, wait for rote approve, deny or answer"))
	set.StringVarP(&f.output, "output", "o", "", "print the finished Run, alone, as `json|yaml`")
}

func (a *app) run(ctx context.Context, client *sdk.Client, flags runFlags, req sdk.Request, args []string) error {
	format, summary := formats[flags.output], a.err
	if flags.output == "" {
		summary = a.out
	} else if format == nil {
		return usagef("-o takes json or yaml, not %q", flags.output)
	}
	inputs, err := parseInputs(flags.inputs)
	if err != nil {
		return err
	}
	client.Warm()
	req.Inputs, req.DryRun, req.Wait, req.Ask = inputs, flags.dryRun, flags.wait, a.asker(flags.approve)
	if len(flags.files) > 0 || !a.where.onCluster && req.RetryOf == nil {
		if req.Manifests, err = a.load(ctx, flags.files, args); err != nil {
			return err
		}
	}
	declared, err := client.Inputs(ctx, req)
	if err != nil {
		return err
	}
	if err := a.addEnvironmentInputs(inputs, declared); err != nil {
		return err
	}
	run, err := a.watch(ctx, client, req, summary)
	if run == nil || format == nil {
		return err
	}
	text, printErr := format(run)
	if printErr == nil {
		_, printErr = a.out.file.Write(text)
	}
	if printErr != nil {
		// The exit code stays the Run's, so that no script repeats a Run that took place.
		a.complain(fmt.Errorf("printing the Run: %w", printErr))
	}
	return err
}

// watch carries out a Run with its progress and summary. The error is errShown for a Run that did not succeed.
func (a *app) watch(ctx context.Context, client *sdk.Client, req sdk.Request, summary *console) (*v1alpha1.Run, error) {
	start, steps := time.Now(), showProgress(a.err)
	req.Started, req.Progress, req.Retrying = steps.started, steps.step, steps.retrying
	req.Hint, req.Counts, req.ItemEnded = a.hint, steps.counts, steps.itemEnded
	if ask := req.Ask; ask != nil {
		req.Ask = func(ctx context.Context, question sdk.Question) (sdk.Answer, error) {
			defer steps.pause()()
			return ask(ctx, question)
		}
	}
	run, err := client.Run(ctx, req)
	succeeded := run != nil && run.Status.Phase == v1alpha1.PhaseSucceeded
	steps.end(succeeded)
	if run == nil {
		return nil, err
	}
	if run.Status.Phase.Finished() {
		a.summarise(summary, run, time.Since(start), client.ScriptFile(run))
		if run.Status.Items != nil {
			a.summariseItems(ctx, summary, client, run)
		}
	}
	if err != nil {
		a.complain(err)
	}
	if !succeeded {
		summary.line("  See: %s", a.viewHint(run))
		return run, errShown
	}
	return run, nil
}

package cli

import (
	"context"
	"encoding/json"
	"fmt"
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
	explore bool
	output  string
}

func (a *app) runCommand() *cobra.Command {
	var flags runFlags
	command := &cobra.Command{
		Use:   "run -f FILE...",
		Short: "Run an Automation on this machine",
		Long: `Run an Automation on this machine, from the manifests that kubectl apply takes.

The first Run of a prompt explores, with the model that ROTE_MODEL names. Later Runs
replay what it learned, with no model. ROTE_INPUT_<NAME> gives an input as --input
does, and keeps a secret off the command line.

The exit code is 0 if the Run succeeded, 1 if it did not, and 2 for bad usage or input.`,
		Example: `  rote run -f invoices.yaml --input month=2026-11
  ROTE_INPUT_PASSWORD=... rote run -f manifests/ -o json`,
		RunE: a.withClient(func(ctx context.Context, client *sdk.Client, args []string) error {
			return a.run(ctx, client, flags, args)
		}),
	}
	flags.files.addTo(command)
	set := command.Flags()
	set.StringArrayVar(&flags.inputs, "input", nil, "an input, as `name=value`; the value is JSON where the Automation's input is")
	set.StringVar(&flags.name, "name", "", "the `NAME` of the Automation or Run to run, if the files hold several")
	set.BoolVar(&flags.explore, "explore", false, "work the flow out again, though a Script exists")
	set.StringVarP(&flags.output, "output", "o", "", "print the finished Run, alone, as `json|yaml`")
	return command
}

func (a *app) run(ctx context.Context, client *sdk.Client, flags runFlags, args []string) error {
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
	req := sdk.Request{Name: flags.name, Inputs: inputs, Explore: flags.explore}
	if req.Manifests, err = a.load(ctx, flags.files, args); err != nil {
		return err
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
	req.Started, req.Progress = steps.started, steps.step
	run, err := client.Run(ctx, req)
	succeeded := run != nil && run.Status.Phase == v1alpha1.PhaseSucceeded
	steps.end(succeeded)
	if run == nil {
		return nil, err
	}
	summarise(summary, run, time.Since(start), client.ScriptFile(run))
	if err != nil {
		a.complain(err)
	}
	if !succeeded {
		return run, errShown
	}
	return run, nil
}

package cli

import (
	"context"
	"encoding/json"

	"github.com/spf13/cobra"

	"rote.dev/rote/sdk"
)

// finding is what a command has found out: a value for -o json, and how to tell a person.
type finding struct {
	value any
	tell  func() error
}

// finding makes a command report what find returns.
func (a *app) finding(command *cobra.Command, find func(context.Context, *sdk.Client, []string) (finding, error)) *cobra.Command {
	output := outputFlag(command)
	command.RunE = a.withClient(func(ctx context.Context, client *sdk.Client, args []string) error {
		if err := checkJSONOutput(*output); err != nil {
			return err
		}
		found, err := find(ctx, client, args)
		if err != nil {
			return err
		}
		return a.report(found, *output)
	})
	return command
}

func outputFlag(command *cobra.Command) *string {
	return command.Flags().StringP("output", "o", "", "print the result, alone, as `json`")
}

func checkJSONOutput(output string) error {
	if output != "" && output != "json" {
		return usagef("-o takes json, not %q", output)
	}
	return nil
}

func (a *app) report(found finding, output string) error {
	if output == "" {
		return found.tell()
	}
	encoder := json.NewEncoder(a.out.file)
	encoder.SetIndent("", "  ")
	return encoder.Encode(found.value)
}

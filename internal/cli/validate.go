package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"rote.dev/rote/sdk"
)

func (a *app) validateCommand() *cobra.Command {
	var paths files
	command := &cobra.Command{
		Use:   "validate -f FILE...",
		Short: "Check manifests without running them",
		Long: `Check every Automation, Script and Run in the files, and the Secrets and ConfigMaps
that they refer to. It needs no Chrome, model or cluster.

On a cluster, what they refer to need not be in the files, and the API server tries each
object in a dry run.

The exit code is 0 if they are valid, and 2 if not.`,
		RunE: a.withClient(func(ctx context.Context, client *sdk.Client, args []string) error {
			manifests, err := a.load(ctx, paths, args)
			if err != nil {
				return err
			}
			if err := client.Validate(ctx, manifests); err != nil {
				return err
			}
			a.out.line("%s Valid: %s", a.out.mark(true), contents(manifests))
			return nil
		}),
	}
	paths.addTo(command)
	return command
}

func contents(m *sdk.Manifests) string {
	var parts []string
	add := func(n int, kind string) {
		if n > 0 {
			parts = append(parts, count(n, kind))
		}
	}
	add(len(m.Automations), "Automation")
	add(len(m.Scripts), "Script")
	add(len(m.Runs), "Run")
	add(len(m.Secrets), "Secret")
	add(len(m.ConfigMaps), "ConfigMap")
	return strings.Join(parts, ", ")
}

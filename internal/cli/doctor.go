package cli

import (
	"context"

	"github.com/spf13/cobra"

	"rote.dev/rote/sdk"
)

func (a *app) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:         "doctor",
		Annotations: onlyHere,
		Short:       "Check Chrome, the state folder and the model",
		Long: `Start Chrome, write to the state folder and, if ROTE_MODEL is set, make one tiny model call.

The exit code is 1 if any of them fails.`,
		Args: cobra.NoArgs,
		RunE: a.withClient(func(ctx context.Context, client *sdk.Client, _ []string) (err error) {
			for _, finding := range client.Doctor(ctx) {
				if finding.Err != nil {
					finding.Detail, err = finding.Err.Error(), errShown
				}
				a.out.line("%s %-6s  %s", a.out.mark(finding.Err == nil), finding.Subject, finding.Detail)
			}
			return err
		}),
	}
}

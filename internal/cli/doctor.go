package cli

import (
	"context"

	"github.com/spf13/cobra"

	"rote.dev/rote/sdk"
)

func (a *app) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Check Chrome, the state folder and the model, or a cluster",
		Long: `Start Chrome, write to the state folder and, if ROTE_MODEL is set, make one tiny model call.

On a cluster, check the CRDs, the admission policy, the manager, its gateway and bucket, the
namespace's model and your rights. A check that you lack the right to make is no fault.

The exit code is 1 if any of them fails.`,
		Args: cobra.NoArgs,
		RunE: a.withClient(func(ctx context.Context, client *sdk.Client, _ []string) (err error) {
			findings, width := client.Doctor(ctx), 0
			for _, finding := range findings {
				width = max(width, len(finding.Subject))
			}
			for _, finding := range findings {
				mark := a.out.mark(finding.Err == nil)
				if finding.Err != nil {
					finding.Detail, err = finding.Err.Error(), errShown
				} else if finding.Skipped {
					mark = a.out.paint(faint, "-")
				}
				a.out.line("%s %-*s  %s", mark, width, finding.Subject, finding.Detail)
			}
			return err
		}),
	}
}

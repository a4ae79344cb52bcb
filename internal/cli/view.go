package cli

import (
	"context"
	"math"

	"github.com/spf13/cobra"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/viewer"
	"rote.dev/rote/sdk"
)

func (a *app) viewCommand() *cobra.Command {
	var port int
	var noOpen bool
	command := &cobra.Command{
		Use:   "view [RUN]",
		Short: "Look into Runs in a browser: why one failed, or what it is doing now",
		Long: `Serve the viewer on this machine's loopback address, and open it at a Run or at the list.

Whoever has the link, and is on this machine, can see and answer Runs as you.
It holds until the command ends.`,
		Args: cobra.MaximumNArgs(1),
		RunE: a.withClient(func(ctx context.Context, client *sdk.Client, args []string) (err error) {
			if port < 0 || port > math.MaxUint16 {
				return usagef("--port takes a number from 1 to %d, not %d", math.MaxUint16, port)
			}
			var run *v1alpha1.Run
			if len(args) == 1 {
				if run, err = client.FindRun(ctx, args[0]); err != nil {
					return err
				}
			}
			server, err := viewer.Listen(client, port)
			if err != nil {
				return usagef("cannot serve the viewer: %v; give another --port, or none", err)
			}
			link := server.URL(run)
			a.out.line("%s", link)
			a.err.line("The viewer is at this link. Ctrl-C stops it.")
			if !noOpen {
				if cleanUp, err := viewer.Open(link); err != nil {
					a.notice("open the link yourself: %v", err)
				} else {
					defer cleanUp()
				}
			}
			return server.Serve(ctx)
		}),
	}
	command.Flags().IntVar(&port, "port", 0, "the `PORT` to serve on (default: any free one)")
	command.Flags().BoolVar(&noOpen, "no-open", false, "only print the link")
	return command
}

package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/sdk"
)

func (a *app) resendCommand() *cobra.Command {
	var given files
	command := &cobra.Command{
		Use:   "resend RUN [-f FILE...]",
		Short: "Send a Run's last event to its webhook again",
		Long: `Send the event of a Run that waits or has ended to its Automation's webhook again, with the
same id and fresh links. On this machine, give the manifests, since the key is not stored.`,
		Args: cobra.MinimumNArgs(1),
		RunE: a.withClient(func(ctx context.Context, client *sdk.Client, args []string) error {
			if len(args) > 1 && len(given) == 0 {
				return usagef("name one Run, and give its manifests with -f FILE")
			}
			run, err := client.FindRun(ctx, args[0])
			var manifests *sdk.Manifests
			if err == nil && len(given) > 0 {
				manifests, err = a.load(ctx, given, args[1:])
			}
			if err != nil {
				return err
			}
			event, err := client.Resend(ctx, run, manifests)
			if err != nil {
				return err
			}
			delivered := event.State == v1alpha1.DeliveryDelivered
			if a.out.line("%s Run %s: %s", a.out.mark(delivered), run.Name, describeDelivery(event)); !delivered {
				return errShown
			}
			return nil
		}),
	}
	given.addTo(command)
	return command
}

func describeDelivery(event *v1alpha1.Delivery) string {
	switch tries := event.Tries; {
	case event.State == v1alpha1.DeliveryDelivered:
		return event.Type + " was delivered"
	case event.State == v1alpha1.DeliveryFailed:
		return fmt.Sprintf("%s was not delivered, and try %d was the last: %s", event.Type, tries, event.Message)
	case event.NextTryTime != nil:
		return fmt.Sprintf("%s is tried again at %s: %s", event.Type, event.NextTryTime.Local().Format(time.DateTime), event.Message)
	}
	return event.Type + " is being sent"
}

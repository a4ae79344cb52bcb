package cli

import (
	"github.com/spf13/cobra"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/sdk"
)

func (a *app) recordCommand() *cobra.Command {
	var options sdk.RecordOptions
	command := &cobra.Command{
		Use:         "record URL",
		Annotations: onlyHere,
		Short:       "Do a flow once in a window, and get a Script and an Automation; needs no model",
		Long: `Open a Chrome window, watch what you do there, and print a Script and an Automation.
Typed values become inputs.

To assert, use the bar in the page's corner, or Alt+click an element for its text and
Alt+Shift+click for that it shows. To finish, click Finish, close the window or press Ctrl-C.`,
		Example: "  rote record https://portal.example.com/ --name invoices > invoices.yaml",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			begun := false
			options.Recorded = func(action v1alpha1.Action) {
				if !begun {
					a.err.line("Recording. Assert with the bar in the page's corner. To finish, click Finish, close the window or press Ctrl-C.")
				}
				begun = true
				a.err.line("  %s", a.err.paint(faint, string(action)))
			}
			imported, err := sdk.Record(command.Context(), args[0], options)
			if err != nil {
				return err
			}
			return a.printImported(imported)
		},
	}
	addImportFlags(command, &options.ImportOptions)
	return command
}

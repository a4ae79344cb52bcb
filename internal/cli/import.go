package cli

import (
	"errors"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"rote.dev/rote/sdk"
)

func (a *app) importCommand() *cobra.Command {
	var options sdk.ImportOptions
	command := &cobra.Command{
		Use:         "import RECORDING",
		Annotations: onlyHere,
		Short:       "Compile a recording to a Script and an Automation; needs no model",
		Long: `Read what Playwright's recorder wrote (.py, .js or .ts) or Chrome's Recorder exported (.json),
and print a Script and an Automation. The file is never run. Typed values become inputs.

The exit code is 2 if something cannot be kept faithfully. Each such line is listed.`,
		Example: "  rote import flow.py --success-text 'Thank you' > flow.yaml",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			data, err := interruptibly(command.Context(), errors.New("interrupted while reading the recording"), func() ([]byte, error) {
				return readRecording(args[0])
			})
			if err != nil {
				return err
			}
			imported, err := sdk.Import(args[0], data, options)
			if err != nil {
				return err
			}
			return a.printImported(imported)
		},
	}
	addImportFlags(command, &options)
	return command
}

func addImportFlags(command *cobra.Command, options *sdk.ImportOptions) {
	flags := command.Flags()
	flags.StringVar(&options.Name, "name", "", "the `NAME` of the Script and the Automation (default: after the recording)")
	flags.StringVar(&options.SuccessText, "success-text", "", "end by checking that the page shows this `TEXT`")
	flags.BoolVar(&options.KeepAsserted, "keep-asserted", false, "keep asserted values in the Script, instead of making inputs of them")
}

// readRecording reads one byte past the limit, which is enough for Import to refuse the file.
func readRecording(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, usagef("%v; name a recording's file", err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, sdk.MaxRecordingBytes+1))
	if err != nil {
		return nil, usagef("%v; name a recording's file", err)
	}
	return data, nil
}

// printImported writes the manifests, alone, to standard output.
func (a *app) printImported(imported *sdk.Imported) error {
	imported.Script.Namespace, imported.Automation.Namespace = a.where.options.Namespace, a.where.options.Namespace
	manifests, err := imported.YAML()
	if err != nil {
		return err
	}
	for _, note := range imported.Dropped {
		a.err.line("%s %s", a.err.paint(faint, "dropped:"), note.In(imported.File))
	}
	for _, note := range imported.Warnings {
		a.notice("%s", note.In(imported.File))
	}
	if _, err := a.out.file.Write(manifests); err != nil {
		return err
	}
	a.err.line("%s Imported %s. %s", a.err.mark(true), count(len(imported.Script.Spec.Steps), "step"), neededInputs(imported))
	return nil
}

func neededInputs(imported *sdk.Imported) string {
	var inputs []string
	for _, in := range imported.Automation.Spec.Inputs {
		switch {
		case in.Secret:
			inputs = append(inputs, inputVariablePrefix+strings.ToUpper(in.Name)+" (secret)")
		case in.ValueFrom != nil:
			inputs = append(inputs, "--input "+in.Name+"=PATH")
		default:
			inputs = append(inputs, "--input "+in.Name+"=VALUE")
		}
	}
	if len(inputs) == 0 {
		return "A Run needs no input."
	}
	return "A Run needs: " + strings.Join(inputs, ", ")
}

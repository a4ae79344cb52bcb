package cli

import (
	"bytes"
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"rote.dev/rote/internal/trace"
	"rote.dev/rote/internal/viewer"
	"rote.dev/rote/sdk"
)

func (a *app) exportCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "export RUN -o FILE.html",
		Short: "Write a Run's page as one file, to share",
		Long: `Write a Run's page as one HTML file that needs nothing else. It never has secrets or downloads.

The flags leave more out. Only --public is built from an allow-list: use it for strangers.`,
		Args: cobra.ExactArgs(1),
	}
	var without trace.Sharing
	set, attempt := command.Flags(), attemptFlag(command)
	file := set.StringP("output", "o", "", "the `FILE` to write, or - for standard output")
	set.BoolVar(&without.Model, "redact", false, "leave out the prompt, and what the model was sent and said")
	set.BoolVar(&without.Pictures, "no-pictures", false, "leave out the pictures")
	set.BoolVar(&without.URLs, "no-urls", false, "leave out addresses, and with them headers and the model's exchanges")
	set.BoolVar(&without.Headers, "no-headers", false, "leave out headers and cookies")
	set.BoolVar(&without.Values, "no-values", false, "leave out form values, inputs and output, and with them pictures, outlines and the model's exchanges")
	set.BoolVar(&without.Public, "public", false, "keep only actions, verdicts, reasons, counts and durations")
	command.RunE = a.withClient(func(ctx context.Context, client *sdk.Client, args []string) error {
		// Other commands take -o json, which must not write a file of that name.
		if name := strings.ToLower(*file); name != "-" && !strings.HasSuffix(name, ".html") && !strings.HasSuffix(name, ".htm") {
			return usagef("give -o with a file name that ends in .html, or - for standard output")
		}
		t, err := openTrace(ctx, client, args[0], *attempt)
		if err != nil {
			return err
		}
		shared, err := trace.Share(ctx, t.Run, t.Trace, without)
		if err != nil {
			return err
		}
		if *file == "-" {
			return viewer.Export(ctx, a.out.file, shared)
		}
		var page bytes.Buffer
		if err := viewer.Export(ctx, &page, shared); err != nil {
			return err
		}
		if err := os.WriteFile(*file, page.Bytes(), 0o600); err != nil {
			return usagef("%w", err)
		}
		a.out.line("%s Wrote %s (%s). Left out: %s.", a.out.mark(true), *file, size(int64(page.Len())), strings.Join(shared.LeftOut, "; "))
		return nil
	})
	return command
}

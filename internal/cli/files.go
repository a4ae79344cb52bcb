package cli

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"rote.dev/rote/sdk"
)

// files is the -f flag.
type files []string

func (f *files) addTo(command *cobra.Command) {
	command.Flags().StringArrayVarP((*[]string)(f), "filename", "f", nil, "a `FILE` of manifests, a folder of them, or - for standard input")
	_ = command.MarkFlagFilename("filename", "yaml", "yml", "json") // It fails only for a flag that does not exist.
}

// load takes the arguments as further files, since that is what a shell makes of -f *.yaml.
func (a *app) load(ctx context.Context, f files, args []string) (*sdk.Manifests, error) {
	paths := slices.Concat(f, args)
	if len(paths) == 0 {
		return nil, usagef("there is nothing to read; name the manifests with -f FILE")
	}
	manifests, err := interruptibly(ctx, errors.New("interrupted while reading the manifests"), func() (*sdk.Manifests, error) {
		return sdk.Load(paths, os.Stdin)
	})
	if err != nil {
		return nil, err
	}
	for _, notice := range manifests.Notices {
		a.notice("%s", notice)
	}
	return manifests, nil
}

// interruptibly lets Ctrl-C end the wait for a terminal or a pipe, whose reading cannot itself be interrupted.
func interruptibly[T any](ctx context.Context, interrupted error, read func() (T, error)) (none T, _ error) {
	var value T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = read()
		done <- err
	}()
	select {
	case <-ctx.Done():
		return none, interrupted
	case err := <-done:
		return value, err
	}
}

// Package cli is the rote command.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"rote.dev/rote/sdk"
)

// Version is set by the build.
var Version string

const (
	exitSucceeded = 0
	exitFailed    = 1
	exitBadInput  = 2
)

// errShown ends a command that has said already why it did not succeed.
var errShown = errors.New("failed")

// usageError is a fault in the arguments.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// app is what the commands share.
type app struct {
	out, err *console
	stateDir string
	where    where
	// interrupt does what Ctrl-C does. During a prompt the terminal sends no signal.
	interrupt func()
	// begun is false while cobra is still reading the arguments.
	begun bool
}

// Main runs the command that os.Args gives, and returns its exit code.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// The first signal ends the Run in good order. A second ends the process.
	context.AfterFunc(ctx, stop)
	// A reader that goes away, as head does, must not kill a Run halfway.
	signal.Ignore(syscall.SIGPIPE)

	a := &app{out: newConsole(os.Stdout), err: newConsole(os.Stderr), interrupt: stop}
	root := a.root()
	if program() == completerName {
		root.SetArgs(append([]string{cobra.ShellCompRequestCmd}, os.Args[1:]...))
	}
	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return exitSucceeded
	}
	if errors.Is(err, errShown) {
		return exitFailed
	}
	a.complain(err)
	if _, usage := errors.AsType[usageError](err); usage || !a.begun {
		a.err.line("See: %s --help", command.CommandPath())
		return exitBadInput
	}
	if _, input := errors.AsType[*sdk.InputError](err); input {
		return exitBadInput
	}
	return exitFailed
}

func (a *app) complain(err error) {
	for line := range strings.Lines(err.Error()) {
		if line = strings.TrimSpace(line); line != "" {
			a.err.line("%s %s", a.err.paint(red, "rote:"), asCalled(line))
		}
	}
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "rote",
		Short: "Work a browser flow out once, then replay it with no model",
		Long: `Rote works a browser flow out once, from a prompt, and compiles it to a Script.
After that it replays the Script with no model. Start with: rote demo`,
		Version:          version(),
		SilenceErrors:    true,
		SilenceUsage:     true,
		PersistentPreRun: func(*cobra.Command, []string) { a.begun = true },
	}
	root.SetVersionTemplate("rote {{.Version}}\n")
	root.PersistentFlags().StringVar(&a.stateDir, "state", "", "the `DIR` for learned Scripts, Runs and artifacts (default: rote/ in your data folder)")
	a.where.addTo(root)
	root.AddCommand(a.approveCommand(), a.denyCommand(), a.answerCommand(), a.cancelCommand(), a.retryCommand(), a.resendCommand(), a.scriptCommand(), a.insightsCommand(), a.viewCommand())
	root.AddCommand(a.listCommand(), a.showCommand(), a.logsCommand(), a.compareCommand(), a.exportCommand())
	root.AddCommand(a.runCommand(), a.importCommand(), a.recordCommand(), a.validateCommand(), a.doctorCommand(), a.demoCommand(), &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		Run:   func(*cobra.Command, []string) { a.out.line("rote %s", version()) },
	})
	if isPlugin() {
		root.AddCommand(a.pluginCompletionCommand())
	}
	helpAsCalled(root)
	a.addCompletion(root)
	return root
}

func version() string {
	name := Version
	if info, ok := debug.ReadBuildInfo(); ok && name == "" {
		name = info.Main.Version
	}
	return fmt.Sprintf("%s %s/%s", name, runtime.GOOS, runtime.GOARCH)
}

// withClient gives a command a Client, and leaves no Chrome behind.
func (a *app) withClient(do func(ctx context.Context, client *sdk.Client, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		cluster, err := a.where.cluster(command)
		if err != nil {
			return err
		}
		client, err := sdk.New(sdk.Options{StateDir: a.stateDir, Cluster: cluster})
		if err != nil {
			return err
		}
		defer func() {
			if err := client.Close(); err != nil {
				a.complain(fmt.Errorf("closing Chrome: %w", err))
			}
		}()
		return do(command.Context(), client, args)
	}
}

func (a *app) notice(format string, args ...any) {
	a.err.line("%s %s", a.err.paint(yellow, "note:"), fmt.Sprintf(asCalled(format), args...))
}

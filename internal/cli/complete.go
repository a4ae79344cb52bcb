package cli

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/sdk"
)

// completionPatience keeps a cluster that is away from freezing the shell.
const completionPatience = 5 * time.Second

// offer lists what a word may be, given the arguments before it. A tab parts a choice from its description.
type offer func(ctx context.Context, client *sdk.Client, args []string) ([]string, error)

// starting keeps the choices that start with what was typed. A failure leaves none: a shell has nowhere to show it.
func starting(typed string, choices []string) ([]string, cobra.ShellCompDirective) {
	return slices.DeleteFunc(choices, func(choice string) bool { return !strings.HasPrefix(choice, typed) }),
		cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}

func (a *app) completing(list offer) cobra.CompletionFunc {
	return func(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		var choices []string
		_ = a.withClient(func(ctx context.Context, client *sdk.Client, _ []string) (err error) {
			ctx, cancel := context.WithTimeout(ctx, completionPatience)
			defer cancel()
			choices, err = list(ctx, client, args)
			return err
		})(command, args)
		return starting(typed, choices)
	}
}

// offerRuns lists the Runs that a command can work on, the newest first.
func offerRuns(command string) offer {
	return func(ctx context.Context, client *sdk.Client, _ []string) (choices []string, err error) {
		runs, err := client.Runs(ctx)
		for _, run := range slices.Backward(runs) {
			waiting, ended := run.Status.Waiting, run.Status.Phase.Finished()
			if fits, picky := map[string]bool{
				"approve": waiting != nil && waiting.Approval, "answer": waiting != nil && !waiting.Approval, "deny": waiting != nil,
				"cancel": !ended, "retry": ended, "resend": ended || waiting != nil,
			}[command]; fits || !picky {
				choices = append(choices, run.Name+"\t"+harmless(verdict(&run.Status)))
			}
		}
		return choices, err
	}
}

func offerAutomations(ctx context.Context, client *sdk.Client, _ []string) (choices []string, err error) {
	all, err := client.Automations(ctx)
	for _, automation := range all {
		choices = append(choices, automation.Name)
	}
	return choices, err
}

// ofAutomation offers something of the Automation that the first argument names.
func ofAutomation(list func(*v1alpha1.Automation) []string) offer {
	return func(ctx context.Context, client *sdk.Client, args []string) ([]string, error) {
		automation, err := client.FindAutomation(ctx, append(args, "")[0])
		if err != nil {
			return nil, err
		}
		return list(automation), nil
	}
}

func revisionNames(automation *v1alpha1.Automation) (choices []string) {
	for _, revision := range slices.Backward(automation.Status.Revisions) {
		choices = append(choices, revision.Name+"\t"+harmless(stateOf(automation, &revision)))
	}
	if own := automation.Spec.ScriptRef; own != nil {
		choices = append(choices, own.Name+"\tyour own")
	}
	return choices
}

func inputNames(automation *v1alpha1.Automation) (choices []string) {
	for _, input := range automation.Spec.Inputs {
		if !input.Secret && input.ValueFrom == nil {
			choices = append(choices, input.Name+"=")
		}
	}
	return choices
}

// completeArguments goes by the words of the command's usage line, so that a new command needs nothing here.
func (a *app) completeArguments(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	words := strings.Fields(strings.NewReplacer("[", "", "]", "").Replace(command.Use))[1:]
	if command.Name() == "run" && a.where.onCluster && !command.Flags().Changed("filename") {
		words = []string{"AUTOMATION"}
	} else if len(words) > 0 && (words[0] == "-f" || words[0] == "RECORDING") {
		return nil, cobra.ShellCompDirectiveDefault
	}
	if len(args) < len(words) {
		switch words[len(args)] {
		case "RUN", "A", "B":
			return a.completing(offerRuns(command.Name()))(command, args, typed)
		case "AUTOMATION":
			return a.completing(offerAutomations)(command, args, typed)
		case "REVISION", "OLD", "NEW":
			return a.completing(ofAutomation(revisionNames))(command, args, typed)
		}
	}
	return nil, cobra.ShellCompDirectiveNoFileComp
}

// flagCompletion returns nil for a flag that takes a file.
func (a *app) flagCompletion(command *cobra.Command, name string) cobra.CompletionFunc {
	listing := func(list func(context.Context) ([]string, error)) cobra.CompletionFunc {
		return func(command *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
			ctx, cancel := context.WithTimeout(command.Context(), completionPatience)
			defer cancel()
			choices, _ := list(ctx)
			return starting(typed, choices)
		}
	}
	fixed := func(choices ...string) cobra.CompletionFunc {
		return listing(func(context.Context) ([]string, error) { return choices, nil })
	}
	switch name {
	case "filename", "kubeconfig":
		return nil
	case "state", "bundle":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	case "namespace":
		return listing(func(ctx context.Context) ([]string, error) { return a.where.options.Namespaces(ctx) })
	case "context":
		return listing(func(context.Context) ([]string, error) { return a.where.options.Contexts() })
	case "phase":
		var names []string
		for _, phase := range phases {
			names = append(names, string(phase))
		}
		return fixed(names...)
	case "input":
		return func(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			choices, directive := a.completing(ofAutomation(inputNames))(command, args, typed)
			return choices, directive | cobra.ShellCompDirectiveNoSpace
		}
	case "output":
		switch usage := command.Flags().Lookup(name).Usage; {
		case strings.Contains(usage, "`json|yaml`"):
			return fixed("json", "yaml")
		case strings.Contains(usage, "`json`"):
			return fixed("json")
		}
		return nil
	}
	return cobra.NoFileCompletions
}

func (a *app) addCompletion(command *cobra.Command) {
	if !command.HasSubCommands() {
		command.ValidArgsFunction = a.completeArguments
	}
	command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if complete := a.flagCompletion(command, flag.Name); complete != nil && flag.NoOptDefVal == "" {
			_ = command.RegisterFlagCompletionFunc(flag.Name, complete) // The flag exists.
		}
	})
	for _, inner := range command.Commands() {
		a.addCompletion(inner)
	}
}

// pluginCompletionCommand takes the place of cobra's, whose script would complete a program that the user does not type.
func (a *app) pluginCompletionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "completion",
		Short: "Say how to have kubectl complete these commands",
		Run: func(*cobra.Command, []string) {
			a.out.line("# With kubectl's own completion loaded, give this program a second name on your PATH:")
			a.out.line(`# ln -s %[1]s "$(dirname "$(command -v %[1]s)")/%[2]s"`, pluginName, completerName)
		},
	}
}

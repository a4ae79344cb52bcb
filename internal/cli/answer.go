package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/sdk"
)

// decide comes to the answer to a question that has been shown. bound says that --id named it.
type decide func(ctx context.Context, question sdk.Question, bound bool) (sdk.Answer, error)

// answering makes a command show a Run's question, and answer that one only.
func (a *app) answering(command *cobra.Command, done string, decide decide) *cobra.Command {
	id := command.Flags().String("id", "", "fail unless the Run waits on the question with this `ID`, from status.waiting.id")
	command.Args = func(_ *cobra.Command, args []string) error {
		if len(args) != 1 {
			// Cobra's own message could quote a secret.
			return errors.New("give the name of one Run, and nothing else")
		}
		if command.Flags().Changed("id") && *id == "" {
			return errors.New("--id is empty; give it status.waiting.id")
		}
		return nil
	}
	command.RunE = a.withClient(func(ctx context.Context, client *sdk.Client, args []string) error {
		run, err := client.FindRun(ctx, args[0])
		if err != nil {
			return err
		}
		question, err := sdk.Asked(run, *id)
		if err != nil {
			return err
		}
		a.err.line("%s asks:", a.err.paint(bold, "Run "+run.Name))
		a.show(question)
		answer, err := decide(ctx, question, *id != "")
		if err == nil {
			err = client.Respond(ctx, run, answer)
		}
		if err == nil {
			a.out.line("%s Run %s: %s", a.out.mark(true), run.Name, done)
		}
		return err
	})
	return command
}

var errLeftWaiting = errors.New("no answer was sent, and the Run goes on waiting; to refuse, use rote deny")

func (a *app) approveCommand() *cobra.Command {
	return a.answering(&cobra.Command{
		Use:   "approve RUN",
		Short: "Let a waiting Run take the step that it asks about",
		Long: `Show what a waiting Run is about to do, and ask whether it may. The answer holds for
that question only. A script gives --id instead, and is not asked.`,
	}, "approved", func(ctx context.Context, question sdk.Question, bound bool) (sdk.Answer, error) {
		switch {
		case !question.Approval:
			return sdk.Answer{}, usagef("this is no request for approval; use rote answer")
		case bound:
			return sdk.Answer{Approve: true}, nil
		case !a.canAsk():
			return sdk.Answer{}, usagef("there is no terminal to confirm on; to approve the above, add --id %s", question.ID)
		}
		return a.confirm(ctx, question)
	})
}

func (a *app) confirm(ctx context.Context, question sdk.Question) (sdk.Answer, error) {
	answer, err := a.prompt(ctx, question)
	if err == nil && !answer.Approve {
		err = errLeftWaiting
	}
	return answer, err
}

func (a *app) denyCommand() *cobra.Command {
	return a.answering(&cobra.Command{
		Use:   "deny RUN",
		Short: "Refuse what a waiting Run asks, which ends it",
	}, "denied", func(context.Context, sdk.Question, bool) (sdk.Answer, error) { return sdk.Answer{}, nil })
}

func (a *app) answerCommand() *cobra.Command {
	return a.answering(&cobra.Command{
		Use:   "answer RUN",
		Short: "Give a waiting Run the value that its human step asks for",
		Long: `Give a waiting Run the value that its human step asks for, such as a texted code. The value
is secret, so it is read from a hidden prompt or from standard input, never from an argument.`,
	}, "answered", func(ctx context.Context, question sdk.Question, _ bool) (sdk.Answer, error) {
		switch {
		case question.Approval:
			return sdk.Answer{}, usagef("this is a request for approval; use rote approve or rote deny")
		case term.IsTerminal(int(os.Stdin.Fd())):
			return a.confirm(ctx, question)
		}
		value, err := interruptibly(ctx, errInterrupted, func() ([]byte, error) {
			return io.ReadAll(io.LimitReader(os.Stdin, 2*utf8.UTFMax*sdk.MaxAnswer))
		})
		return sdk.Answer{Approve: true, Value: strings.TrimRight(string(value), "\r\n")}, err
	})
}

func (a *app) cancelCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "cancel RUN",
		Short: "End a Run that is under way",
		Long: `End a Run that is under way, and say how it ended. A Run that is past a step which needs
approval ends as OutcomeUnknown.`,
		Args: cobra.ExactArgs(1),
		RunE: a.withClient(func(ctx context.Context, client *sdk.Client, args []string) error {
			const patience = 30 * time.Second
			run, err := client.FindRun(ctx, args[0])
			if err == nil {
				err = client.Cancel(ctx, run)
			}
			if err != nil {
				return err
			}
			ctx, stop := context.WithTimeout(ctx, patience)
			defer stop()
			if err := client.Watch(ctx, run, func(now *v1alpha1.Run) bool { run = now; return true }); err != nil {
				a.notice("Run %s is told to stop, but was not seen to end: %v", run.Name, err)
				return nil
			}
			a.out.line("Run %s: %s", run.Name, verdict(&run.Status))
			if run.Status.Phase != v1alpha1.PhaseCancelled && run.Status.Message != "" {
				a.out.line("  %s", run.Status.Message)
			}
			return nil
		}),
	}
}

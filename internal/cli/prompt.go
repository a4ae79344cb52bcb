package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"rote.dev/rote/sdk"
)

// canAsk says that someone can both see a question and type the answer.
func (a *app) canAsk() bool {
	return term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(a.err.file.Fd()))
}

// asker returns the Ask of a Run, or nil if there is no one to ask.
func (a *app) asker(approve bool) func(context.Context, sdk.Question) (sdk.Answer, error) {
	if !approve && !a.canAsk() {
		return nil
	}
	return func(ctx context.Context, question sdk.Question) (sdk.Answer, error) {
		if approve && question.Approval {
			a.err.line("  %s %s", a.err.paint(yellow, "Approved by --approve:"), question.Message)
			return sdk.Answer{Approve: true}, nil
		}
		if !a.canAsk() {
			return sdk.Answer{}, sdk.ErrNoOneToAsk
		}
		a.show(question)
		return a.prompt(ctx, question)
	}
}

func (a *app) show(question sdk.Question) {
	a.err.line("%s %s", a.err.paint(yellow, "?"), a.err.paint(bold, question.Message))
	if question.Screenshot != "" {
		a.err.line("  %s %s", a.err.paint(faint, "Picture "), pathOf(question.Screenshot))
	}
	a.err.line("  %s %s, open until %s", a.err.paint(faint, "Question"), question.ID, question.Until.Local().Format("Mon 15:04:05 MST"))
}

// prompt reads the answer from the terminal. Only yes approves, and the end of input refuses.
func (a *app) prompt(ctx context.Context, question sdk.Question) (sdk.Answer, error) {
	before, err := term.MakeRaw(int(os.Stdin.Fd()))
	if err != nil {
		return sdk.Answer{}, err
	}
	defer term.Restore(int(os.Stdin.Fd()), before) //nolint:errcheck // The terminal has gone.
	// What was typed before the question appeared is no answer to it.
	if err := discardTyped(os.Stdin); err != nil {
		return sdk.Answer{}, err
	}
	editor := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{keys{ctx, a.interrupt}, a.err.file}, "  Approve? [y/N] ")
	var line string
	if question.Approval {
		line, err = editor.ReadLine()
	} else {
		line, err = editor.ReadPassword("  Answer (hidden; Enter alone goes on): ")
	}
	if err != nil {
		fmt.Fprint(a.err.file, "\r\n")
	}
	switch {
	case errors.Is(err, io.EOF):
		return sdk.Answer{}, nil
	case err != nil:
		return sdk.Answer{}, err
	case question.Approval:
		line = strings.ToLower(strings.TrimSpace(line))
		return sdk.Answer{Approve: line == "y" || line == "yes"}, nil
	}
	return sdk.Answer{Approve: true, Value: line}, nil
}

// keys reads a raw terminal until ctx ends. It leaves no read pending, which would take the next prompt's keys.
type keys struct {
	ctx       context.Context
	interrupt func()
}

func (k keys) Read(p []byte) (int, error) {
	const ctrlC = 3
	for k.ctx.Err() == nil {
		if ready, err := typed(os.Stdin, 50*time.Millisecond); err != nil {
			return 0, err
		} else if !ready {
			continue
		}
		n, err := os.Stdin.Read(p)
		if bytes.IndexByte(p[:n], ctrlC) < 0 {
			return n, err
		}
		k.interrupt()
		<-k.ctx.Done()
	}
	return 0, errInterrupted
}

var errInterrupted = errors.New("interrupted before an answer was given")

package sdk

import (
	"context"
	"strings"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

// Question is what a Run waits for a person to answer. It holds no secret.
type Question = v1alpha1.Waiting

// Answer approves or refuses. For a human step, Approve means "go on", and Value is the secret that it asked for.
type Answer = protocol.Answer

// ErrNoOneToAsk is what Request.Ask returns for a question that it cannot put to anyone.
var ErrNoOneToAsk = protocol.ErrNoOneToAsk

// asking is one call of Request.Ask. It runs beside the wait for an answer from elsewhere.
type asking struct {
	question Question
	cancel   context.CancelFunc
	// done is closed once answer and err are set.
	done   chan struct{}
	answer Answer
	err    error
}

func (r *Request) startAsking(ctx context.Context, question Question) *asking {
	ctx, cancel := context.WithCancel(ctx)
	a := &asking{question: question, cancel: cancel, done: make(chan struct{}), err: ErrNoOneToAsk}
	go func() {
		defer close(a.done)
		if r.Ask != nil {
			a.answer, a.err = r.Ask(ctx, question)
		}
	}()
	return a
}

// stop returns when Ask has, so that no two prompts share a terminal.
func (a *asking) stop() {
	if a != nil {
		a.cancel()
		<-a.done
	}
}

func (r *Request) report(progress Progress) {
	if r.Progress != nil {
		r.Progress(progress)
	}
}

func (r *Request) started(run *v1alpha1.Run) {
	if r.Started != nil {
		r.Started(run.DeepCopy())
	}
}

// waitingNote says how someone else can answer.
func (r Request) waitingNote(run *v1alpha1.Run, question Question) Progress {
	words := []string{"answer", run.Name}
	if question.Approval {
		words = []string{"approve", run.Name, "--id", question.ID}
	}
	command := "rote " + strings.Join(words, " ")
	if r.Hint != nil {
		command = r.Hint(run.Namespace, words...)
	}
	return Progress{Message: "Waiting for " + command + ": " + question.Message}
}

package act

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/secret"
	"rote.dev/rote/internal/trace"
)

var (
	errAsk = errors.New("a person must be asked")
	// errAgain says that time has passed, so that the guards and the element must be looked at again.
	errAgain = errors.New("the step starts afresh")
)

// subject is what an approval is for: the element as it is now, the values, what the guards have read, and what people have done in control.
func (a *action) subject() string {
	about := []any{a.step.Action, a.query.Shown, shownOf(a.values), a.readings(), a.config.Live.Acts()}
	if a.tab != nil {
		about = append(about, a.tab.URL())
	}
	if e := a.element; e != nil {
		about = append(about, e.Origin, e.Facts.Role, e.Facts.Name, e.Facts.Text, e.Facts.Href, e.Facts.Form)
	}
	encoded, _ := json.Marshal(about) // These all encode.
	return protocol.Hash(string(encoded))
}

func (a *action) seekApproval(ctx context.Context, why string) error {
	subject, what := a.subject(), string(a.step.Action)
	if e := a.element; e != nil {
		what += fmt.Sprintf(" %s %q", cmp.Or(e.Facts.Role, e.Facts.Tag), e.Facts.Name)
	}
	if len(a.values) > 0 {
		what += fmt.Sprintf(" with %q", strings.Join(shownOf(a.values), ", "))
	}
	if a.tab != nil {
		what += " on " + a.tab.URL()
	}
	message := fmt.Sprintf("%s is about to %s. It needs approval, since %s.", a.title(), what, why)
	if read := a.readings(); len(read) > 0 {
		encoded, _ := json.Marshal(read) // Saved values always encode.
		message += " The page shows " + string(encoded) + "."
	}
	if a.approved != "" {
		message = "The page has changed since the approval. " + message
	}
	answer, err := a.ask(ctx, protocol.Question{Approval: true, Message: message}, subject)
	switch {
	case errors.Is(err, protocol.ErrNoOneToAsk):
		return protocol.Fail(v1alpha1.ReasonApprovalRequired, "it needs approval, since %s. Run it on a terminal or with --approve, "+
			"set spec.policy.approval to Allow, or, if the step is harmless, give it risk: review", why)
	case err != nil:
		return err
	case !answer.Approve:
		return protocol.Fail(v1alpha1.ReasonApprovalDenied, "it needs approval, since %s, and that was refused", why)
	}
	a.approved = subject
	return errAgain
}

func (a *action) human(ctx context.Context) error {
	answer, err := a.ask(ctx, protocol.Question{Message: a.values[0].Shown}, a.subject())
	value := secret.Value{Name: a.step.SaveAs, Text: strings.TrimSpace(answer.Value), Origins: a.config.Work.Allowed}
	switch {
	case errors.Is(err, protocol.ErrNoOneToAsk):
		return protocol.Fail(v1alpha1.ReasonAnswerRequired, "it needs a person (%s); run it on a terminal", a.values[0].Shown)
	case err != nil:
		return err
	case !answer.Approve:
		return protocol.Fail(v1alpha1.ReasonApprovalDenied, "the person who was asked refused")
	case value.Name != "" && value.Text == "":
		return protocol.Fail(v1alpha1.ReasonAnswerRequired, "the answer has no value for %s", value.Name)
	case value.Name != "":
		a.config.Redactor.Add(value)
		a.config.Scope.SetSecret(value)
	}
	return nil
}

// ask waits for a person, with the Run's timeout paused. ctx is the step's, and serves only the picture.
func (a *action) ask(ctx context.Context, question protocol.Question, subject string) (protocol.Answer, error) {
	work := a.config.Work
	question.ID = protocol.Hash(work.Run.UID, fmt.Sprint(work.Run.Attempt, a.begun), subject, rand.Text())[:16]
	question.Message, question.Timeout, question.Picture = a.config.Redactor.String(question.Message), work.WaitTimeout, a.picture(ctx)
	a.config.Trace.Add(trace.KindQuestion, a.tabName, trace.Question{ID: question.ID, Approval: question.Approval, Message: question.Message, Picture: question.Picture})
	defer a.config.Pause()()
	waitCtx, cancel := context.WithTimeout(a.outer, work.WaitTimeout)
	defer cancel()
	answer, err := a.askOffering(waitCtx, question)
	if err != nil && waitCtx.Err() != nil {
		err = protocol.Fail(v1alpha1.ReasonWaitTimeout, "no one answered within %s; answer sooner, or raise spec.waitTimeout", work.WaitTimeout)
	}
	if err == nil {
		a.config.Trace.Add(trace.KindAnswer, a.tabName, trace.Answer{ID: question.ID, Approve: answer.Approve})
	}
	return answer, err
}

// picture stores the page for whoever is asked. The question stands without it.
func (a *action) picture(ctx context.Context) string {
	if a.tab == nil {
		return ""
	}
	a.asked++
	name := fmt.Sprintf("waiting/%d-%d.jpg", a.config.Work.Run.Attempt, a.asked)
	jpeg, err := a.tab.Screenshot(ctx)
	a.tab.Outline(ctx, trace.WhyQuestion)
	if err != nil || a.config.Host.Upload(ctx, name, bytes.NewReader(jpeg), int64(len(jpeg))) != nil {
		return ""
	}
	return name
}

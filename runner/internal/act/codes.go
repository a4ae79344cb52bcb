package act

import (
	"context"
	"errors"
	"slices"
	"time"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/secret"
)

// IsCode reports whether a secret is a one-time code.
func (a *Actor) IsCode(name string) bool {
	in := a.config.Work.SignIn
	return in != nil && slices.Contains(in.Codes, name)
}

// CallKeeper makes one call about the sign-in.
func (a *Actor) CallKeeper(ctx context.Context, call protocol.SignInCall) (protocol.SignInAnswer, error) {
	keeper, ok := a.config.Host.(protocol.Keeper)
	if !ok {
		return protocol.SignInAnswer{}, errors.New("the Host keeps no sign-ins")
	}
	call.Ticket = a.config.Work.SignIn.Ticket
	return keeper.SignIn(ctx, call)
}

// askKeeper makes a call outside the step's timeout. After a wait that the Host asks for, its error is errAgain.
func (a *action) askKeeper(call protocol.SignInCall) (protocol.SignInAnswer, error) {
	answer, err := a.CallKeeper(a.outer, call)
	switch {
	case err != nil:
		return answer, protocol.Fail(v1alpha1.ReasonCommitFailed, "nothing was typed, since the record of sign-ins could not be reached: %v", err)
	case answer.Refusal != nil:
		return answer, answer.Refusal
	case answer.Wait <= 0:
		return answer, nil
	}
	select {
	case <-a.outer.Done():
		return answer, context.Cause(a.outer)
	case <-time.After(answer.Wait):
		return answer, errAgain
	}
}

// carried returns the secrets that the action would give the page.
func (a *action) carried() (secrets []secret.Value) {
	for _, value := range a.values {
		secrets = append(secrets, value.Secrets...)
	}
	if a.step.Dialog != nil {
		text, _ := a.config.Scope.Expand(a.step.Dialog.Text) // execute reports the error.
		secrets = append(secrets, text.Secrets...)
	}
	return secrets
}

// freshCodes puts a new code in the place of each that the action carries. It comes last, once the field is found and allowed.
func (a *action) freshCodes(ctx context.Context) error {
	for _, value := range a.carried() {
		if !a.IsCode(value.Name) || time.Now().Before(a.codes[value.Name]) {
			continue
		}
		asked := time.Now()
		answer, err := a.askKeeper(protocol.SignInCall{Code: value.Name})
		if err != nil {
			return err
		}
		if a.codes == nil {
			a.codes = map[string]time.Time{}
		}
		value.Text, a.codes[value.Name], a.values = answer.Code, asked.Add(answer.Life), nil
		a.config.Redactor.Add(value)
		a.config.Scope.SetSecret(value)
		a.config.Browser.Give(value)
		if err := a.expandValues(); err != nil {
			return err
		}
		if time.Since(asked) > staleAfter || ctx.Err() != nil {
			return errAgain
		}
	}
	return nil
}

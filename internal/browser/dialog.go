package browser

import (
	"cmp"
	"context"
	"slices"

	"github.com/chromedp/cdproto/page"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/secret"
	"rote.dev/rote/internal/trace"
)

// Answer is what a step says to the question that it makes the page ask.
type Answer struct {
	Accept bool
	Text   string
	// Secrets are those in Text. A frame that they may not go to gets no answer.
	Secrets []secret.Value

	given bool
}

// Answering runs an action, and answers the first question that it leads to.
func (t *Tab) Answering(ctx context.Context, answer Answer, action func() error) error {
	b := t.browser
	b.Give(answer.Secrets...)
	b.update(func() { b.dialog = &answer })
	defer b.update(func() { b.dialog = nil })
	if err := action(); err != nil || read(b, func() bool { return answer.given || t.closed }) {
		return err
	}
	// The question may follow a request or a timer, and a page need not ask it every time.
	return t.Settle(ctx)
}

func (a *Answer) suits(asker *frame) bool {
	return a != nil && !a.given && !slices.ContainsFunc(a.Secrets, func(s secret.Value) bool { return asker == nil || !s.Origins.Allows(asker.origin) })
}

// answerDialog runs at once, since a dialog blocks its page. Nothing is agreed to by default.
func (t *Tab) answerDialog(dialog *page.EventJavascriptDialogOpening) {
	b := t.browser
	var answer page.HandleJavaScriptDialogParams
	switch expected := b.dialog; {
	case dialog.Type == page.DialogTypeAlert:
		answer.Accept = true
	case expected.suits(b.frames[dialog.FrameID]):
		expected.given = true
		answer.Accept, answer.PromptText = expected.Accept, cmp.Or(expected.Text, dialog.DefaultPrompt)
	default:
		b.raise(v1alpha1.ReasonUnexpectedDialog, "the page asked %q (a %s dialog), which was dismissed. To answer it, give the step a dialog", b.clip(dialog.Message, 200), dialog.Type)
	}
	send(t.session, page.HandleJavaScriptDialog, answer)
	b.settings.Trace.Add(trace.KindDialog, t.name, trace.Dialog{Type: string(dialog.Type), Message: b.clip(dialog.Message, 2000), Accepted: answer.Accept})
}

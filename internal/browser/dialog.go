package browser

import (
	"github.com/chromedp/cdproto/page"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/trace"
)

// expectedDialog is the answer that the step under way gives to a question.
type expectedDialog struct {
	accept bool
	text   string
	seen   bool
}

// answerDialog runs at once, since a dialog blocks its page. Nothing is agreed to by default.
func (t *Tab) answerDialog(dialog *page.EventJavascriptDialogOpening) {
	b := t.browser
	var answer page.HandleJavaScriptDialogParams
	switch expected := b.dialog; {
	case dialog.Type == page.DialogTypeAlert:
		answer.Accept = true
	case expected != nil && !expected.seen:
		expected.seen = true
		answer.Accept, answer.PromptText = expected.accept, expected.text
	default:
		b.raise(v1alpha1.ReasonUnexpectedDialog, "the page asked %q (a %s dialog), which was dismissed", b.clip(dialog.Message, 200), dialog.Type)
	}
	send(t.session, page.HandleJavaScriptDialog, answer)
	b.settings.Trace.Add(trace.KindDialog, t.name, map[string]any{"type": dialog.Type, "message": b.clip(dialog.Message, 2000), "accepted": answer.Accept})
}

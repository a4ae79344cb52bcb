package browser

import (
	"context"
	"errors"
	"slices"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/origin"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/secret"
)

// masks reports whether a page could show a secret. A person's answer can make it so in mid-run.
func (s *Settings) masks() bool {
	return slices.ContainsFunc(s.Redactor.Texts(), func(text string) bool { return text != s.ModelKey })
}

// Give notes that secrets are about to reach a page. From then on, pictures cover what cannot be read.
func (b *Browser) Give(secrets ...secret.Value) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, s := range secrets {
		if !slices.ContainsFunc(b.given, func(known secret.Value) bool { return known.Name == s.Name && known.Text == s.Text }) {
			b.given = append(b.given, s)
		}
	}
}

// Given returns the secrets that pages have had.
func (b *Browser) Given() []secret.Value {
	return read(b, func() []secret.Value { return slices.Clone(b.given) })
}

// mayKnow reports whether a document of an origin may have learnt a secret, from Rote or from its own site.
func (b *Browser) mayKnow(address string) bool {
	return slices.ContainsFunc(b.given, func(s secret.Value) bool {
		return origin.Of(address) == "" || s.Origins.Allows(address) || b.settings.Allowed.Allows(address)
	})
}

// Seek says which secrets are in the targets and expectations of the step under way. Those are
// matched inside the page, so a document that a secret may not go to is not asked about it.
func (b *Browser) Seek(secrets []secret.Value) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.sought = secrets
}

func (w *world) admits(args []byte) error {
	b := w.frame.tab.browser
	for _, s := range read(b, func() []secret.Value { return b.sought }) {
		if refusal := s.Refusal(w.origin); refusal != "" && secret.NewRedactor(s).Among(string(args))[0] {
			return protocol.Fail(v1alpha1.ReasonOriginNotAllowed, "%s", refusal)
		}
	}
	return nil
}

// Receivers returns who would get what is entered in the element: its document, and wherever its form can be sent.
func (e *Element) Receivers(ctx context.Context) ([]string, error) {
	var receivers []string
	err := e.world.call(ctx, &receivers, "receiversOf", e.seen.Handle)
	if errors.Is(err, errGone) {
		return nil, ErrNotDelivered
	}
	return append([]string{e.Origin}, receivers...), e.tab.diagnose(ctx, err)
}

// entering notes whether the texts that are about to be typed hold a secret.
func (t *Tab) entering(texts ...string) {
	t.entrusting = slices.ContainsFunc(texts, func(text string) bool { return t.browser.settings.Redactor.String(text) != text })
}

// beginFill readies the field for typing.
func (e *Element) beginFill(ctx context.Context) error {
	return e.arm(ctx, "beginFill", e.seen.Handle, e.tab.entrusting)
}

// Pastes reports whether the keys paste the clipboard.
func (c Chord) Pastes() bool {
	return len(c) > 1 && slices.Contains([]string{"v", "V", "Insert"}, c.Key()) || c.Key() == "Paste"
}

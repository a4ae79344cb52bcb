package plan

import (
	"context"
	"encoding/base64"
	"net/url"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/origin"
	"rote.dev/rote/internal/protocol"
)

const (
	// minSigningKey is the least that Standard Webhooks allows, in bytes.
	minSigningKey  = 24
	maxSigningKeys = 4
)

// Receiver is a webhook with its keys.
type Receiver struct {
	URL string
	// Keys each sign every message, so that one can be replaced with no gap.
	Keys [][]byte
}

func (p *problems) webhook(path *field.Path, hook *v1alpha1.Webhook) {
	if hook == nil {
		return
	}
	p.keyRef(path.Child("signingSecretRef"), &hook.SigningSecretRef)
	switch address, err := url.Parse(hook.URL); {
	case !p.length(path.Child("url"), hook.URL, 2048):
	case err != nil || origin.Forbidden(hook.URL) || strings.Contains(hook.URL, "{{"):
		p.invalid(path.Child("url"), "give an address that starts with https:// or http://, has no template, and is not link-local")
	case address.User != nil:
		p.invalid(path.Child("url"), "leave out the user and password; the receiver knows Rote by its signature")
	}
}

// ResolveWebhook returns the receiver of an Automation that has a webhook.
func ResolveWebhook(ctx context.Context, a *v1alpha1.Automation, objects Objects) (Receiver, error) {
	var p problems
	p.webhook(field.NewPath("spec", "webhook"), a.Spec.Webhook)
	if err := refuse("Automation", a.Name, field.ErrorList(p)); err != nil {
		return Receiver{}, err
	}
	return (&resolver{Request: Request{Automation: a, Objects: objects}}).receiver(ctx)
}

func (r *resolver) receiver(ctx context.Context) (Receiver, error) {
	const use = "the webhook's signing key"
	hook := r.Automation.Spec.Webhook
	if hook == nil {
		return Receiver{}, nil
	}
	ref, address := hook.SigningSecretRef, origin.Of(hook.URL)
	object, err := r.secret(ctx, use, ref.Name)
	if err != nil {
		return Receiver{}, err
	}
	value, err := bind(object, use, ref.Key, address)
	if err != nil {
		return Receiver{}, err
	}
	if !value.Origins.Allows(hook.URL) {
		return Receiver{}, protocol.Fail(v1alpha1.ReasonSecretNotAllowed, "%s: Secret %q may go only to %s; add %s to its annotation %s, or correct spec.webhook.url",
			use, ref.Name, value.Origins, address, v1alpha1.AnnotationOrigins)
	}
	keys := signingKeys(value.Text)
	if keys == nil {
		return Receiver{}, protocol.Fail(v1alpha1.ReasonSecretNotAllowed, "%s: key %q of Secret %q must be whsec_ and the base64 of at least %d random bytes, or up to %d such keys; "+
			`make one with: echo "whsec_$(openssl rand -base64 32)"`, use, ref.Key, ref.Name, minSigningKey, maxSigningKeys)
	}
	return Receiver{URL: hook.URL, Keys: keys}, nil
}

// signingKeys returns nil unless all of the text is keys. The prefix is optional, as it is to the scheme's own libraries.
func signingKeys(text string) (keys [][]byte) {
	for word := range strings.FieldsSeq(text) {
		key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(word, "whsec_"))
		if err != nil || len(key) < minSigningKey || len(keys) == maxSigningKeys {
			return nil
		}
		keys = append(keys, key)
	}
	return keys
}

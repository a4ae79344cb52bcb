package plan

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/origin"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/secret"
)

// secretKey reads a key as the API server would have stored it; a manifest on a laptop still has its stringData.
func secretKey(s *corev1.Secret, key string) (string, bool) {
	if text, ok := s.StringData[key]; ok {
		return text, true
	}
	data, ok := s.Data[key]
	return string(data), ok
}

func (r *resolver) secretInput(ctx context.Context, name string, ref *v1alpha1.KeyRef, byRun bool) (*secret.Value, error) {
	use := fmt.Sprintf("input %q", name)
	object, err := r.inputSecret(ctx, use, ref.Name, byRun)
	if err != nil {
		return nil, err
	}
	v, err := bind(object, use, ref.Key, r.likelyOrigin())
	v.Name = name
	return &v, err
}

// likelyOrigin is what a message suggests for the origins of an input's Secret.
func (r *resolver) likelyOrigin() string {
	return cmp.Or(origin.Of(startURL(&r.Automation.Spec)), "https://example.com")
}

func (r *resolver) inputSecret(ctx context.Context, use, name string, byRun bool) (*corev1.Secret, error) {
	object, err := r.secret(ctx, use, name)
	if err != nil {
		return nil, err
	}
	// Otherwise the right to start a Run would be the right to use any annotated Secret in the namespace.
	if label := LabelValue(r.Automation.Name); byRun && object.Labels[v1alpha1.LabelAutomation] != label {
		return nil, protocol.Fail(v1alpha1.ReasonSecretNotAllowed, "%s: a Run may use only a Secret that is labelled for its Automation; run: kubectl label secret %s %s=%s",
			use, name, v1alpha1.LabelAutomation, label)
	}
	return object, nil
}

func (r *resolver) secret(ctx context.Context, use, name string) (*corev1.Secret, error) {
	object, err := once(ctx, &r.secrets, name, r.Objects.Secret)
	if err == nil && object == nil {
		err = protocol.Fail(v1alpha1.ReasonSecretNotFound, "%s: there is no Secret %q; create it beside the Automation, with the annotation %s",
			use, name, v1alpha1.AnnotationOrigins)
	}
	return object, err
}

// bindBytes reads one key with its origins. It says nothing of the keys of a Secret that has not opted in.
func bindBytes(s *corev1.Secret, use, key, suggested string) (secret.Value, error) {
	origins, err := origin.ParseList(s.Annotations[v1alpha1.AnnotationOrigins])
	if err != nil {
		return secret.Value{}, protocol.Fail(v1alpha1.ReasonSecretNotAllowed, "%s: the annotation %s of Secret %q: %v", use, v1alpha1.AnnotationOrigins, s.Name, err)
	}
	if len(origins.Origins) == 0 {
		return secret.Value{}, protocol.Fail(v1alpha1.ReasonSecretNotAllowed, "%s: Secret %q does not say where its values may go; list the origins in an annotation, such as %s: %s",
			use, s.Name, v1alpha1.AnnotationOrigins, suggested)
	}
	text, ok := secretKey(s, key)
	if !ok {
		keys := slices.AppendSeq(slices.Collect(maps.Keys(s.Data)), maps.Keys(s.StringData))
		slices.Sort(keys)
		return secret.Value{}, protocol.Fail(v1alpha1.ReasonSecretNotFound, "%s: Secret %q has no key %q (it has %s); add the key, or correct the reference", use, s.Name, key, listed(keys))
	}
	return secret.Value{Text: text, Origins: origins}, nil
}

// bind reads one key as text.
func bind(s *corev1.Secret, use, key, suggested string) (secret.Value, error) {
	v, err := bindBytes(s, use, key, suggested)
	if err != nil {
		return v, err
	}
	text := v.Text
	if !utf8.ValidString(text) {
		return secret.Value{}, protocol.Fail(v1alpha1.ReasonInvalidInput, "%s: key %q of Secret %q is not UTF-8 text; under data a value must be base64, so use stringData for plain text", use, key, s.Name)
	}
	// A Secret made from a file, or with echo, ends in a line break that is no part of a one-line value.
	if line := strings.TrimRight(text, "\r\n"); !strings.Contains(line, "\n") {
		text = line
	}
	return secret.Value{Text: strings.TrimPrefix(text, "\ufeff"), Origins: v.Origins}, nil
}

func (r *resolver) model(ctx context.Context) (*protocol.Model, error) {
	spec := r.Automation.Spec.Model
	if spec == nil && r.Model != nil {
		return r.Model, nil
	}
	if spec == nil {
		var err error
		if spec, err = r.namespaceModel(ctx); err != nil {
			return nil, err
		}
	}
	m := &protocol.Model{Provider: spec.Provider, Name: spec.Name, Prices: spec.Prices, BaseURL: cmp.Or(spec.BaseURL, protocol.DefaultBaseURL(spec.Provider))}
	if spec.APIKeySecretRef == nil {
		return r.withoutKeyRef(m)
	}
	const use = "the model's key"
	ref, address := spec.APIKeySecretRef, origin.Of(m.BaseURL)
	object, err := r.secret(ctx, use, ref.Name)
	if err != nil {
		return nil, err
	}
	if m.APIKey, err = bind(object, use, ref.Key, address); err != nil {
		return nil, err
	}
	if !m.APIKey.Origins.Allows(m.BaseURL) {
		return nil, protocol.Fail(v1alpha1.ReasonSecretNotAllowed, "%s: Secret %q may go only to %s; add %s to its annotation %s, or correct the model's baseURL",
			use, ref.Name, m.APIKey.Origins, address, v1alpha1.AnnotationOrigins)
	}
	m.APIKey.Name, m.APIKey.Text = "apiKey", strings.TrimSpace(m.APIKey.Text)
	return m, nil
}

// withoutKeyRef lends the environment's key to a model at the same origin. A server of one's own may need none.
func (r *resolver) withoutKeyRef(m *protocol.Model) (*protocol.Model, error) {
	switch address := origin.Of(m.BaseURL); {
	case r.Model != nil && origin.Of(r.Model.BaseURL) == address:
		m.APIKey = r.Model.APIKey
	case address == origin.Of(protocol.DefaultBaseURL(m.Provider)):
		return nil, protocol.Fail(v1alpha1.ReasonModelNotConfigured, "%s needs a key; give spec.model.apiKeySecretRef, or the key apiKey in the Secret %s when there is no spec.model",
			address, v1alpha1.ModelSecretName)
	}
	return m, nil
}

func (r *resolver) namespaceModel(ctx context.Context) (*v1alpha1.Model, error) {
	object, err := once(ctx, &r.secrets, v1alpha1.ModelSecretName, r.Objects.Secret)
	if err != nil {
		return nil, err
	}
	if object == nil {
		return nil, protocol.Fail(v1alpha1.ReasonModelNotConfigured, "exploring needs a model; give spec.model, create the Secret %s with the keys provider, name and apiKey, "+
			"or with rote run set ROTE_MODEL to provider/name", v1alpha1.ModelSecretName)
	}
	key := func(name string) string {
		text, _ := secretKey(object, name)
		return strings.TrimSpace(text)
	}
	spec := &v1alpha1.Model{Provider: strings.ToLower(key("provider")), Name: key("name"), BaseURL: key("baseURL")}
	spec.Prices = v1alpha1.Prices{InputPrice: key("inputPrice"), OutputPrice: key("outputPrice")}
	if key("apiKey") != "" {
		spec.APIKeySecretRef = &v1alpha1.KeyRef{Name: object.Name, Key: "apiKey"}
	}
	// These messages quote no value, in case a key was put in the wrong place.
	var cure string
	switch {
	case protocol.DefaultBaseURL(spec.Provider) == "":
		cure = "set its key provider to anthropic or openai"
	case spec.Name == "":
		cure = "set its key name to the provider's name for the model"
	case spec.BaseURL != "" && origin.Forbidden(spec.BaseURL):
		cure = "its key baseURL must start with https:// or http://, and not be link-local"
	case !protocol.ValidPrices(spec.Prices):
		cure = "for its keys inputPrice and outputPrice, " + protocol.PriceCure
	default:
		return spec, nil
	}
	return nil, protocol.Fail(v1alpha1.ReasonModelNotConfigured, "Secret %q does not give a model; %s", object.Name, cure)
}

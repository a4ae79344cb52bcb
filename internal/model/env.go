package model

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/origin"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/secret"
)

var providers = map[string]struct {
	keyVariable, urlVariable string
	open                     func(protocol.Model) provider
}{
	"anthropic": {"ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", openAnthropic},
	"openai":    {"OPENAI_API_KEY", "OPENAI_BASE_URL", openOpenAI},
}

// FromEnv returns the model that ROTE_MODEL names, with its provider's usual key and base URL variables.
// It returns nil without ROTE_MODEL. The key is bound to the origin of the base URL.
func FromEnv(getenv func(string) string) (*protocol.Model, error) {
	get := func(name string) string { return strings.TrimSpace(getenv(name)) }
	setting := get("ROTE_MODEL")
	if setting == "" {
		return nil, nil
	}
	provider, name, _ := strings.Cut(setting, "/")
	provider = strings.ToLower(provider)
	known, ok := providers[provider]
	if !ok || name == "" {
		return nil, fmt.Errorf("ROTE_MODEL is %q; write it as anthropic/NAME, or as openai/NAME for any compatible server", setting)
	}
	key, baseURL := get(known.keyVariable), cmp.Or(get(known.urlVariable), protocol.DefaultBaseURL(provider))
	if key == "" && get(known.urlVariable) == "" {
		return nil, fmt.Errorf("ROTE_MODEL is %s, but %s is not set; set it, or set %s to a server that needs no key",
			setting, known.keyVariable, known.urlVariable)
	}
	if origin.Forbidden(baseURL) {
		return nil, fmt.Errorf("%s must be an http or https address that is not link-local, such as %s",
			known.urlVariable, protocol.DefaultBaseURL(provider))
	}
	prices := v1alpha1.Prices{InputPrice: get("ROTE_MODEL_INPUT_PRICE"), OutputPrice: get("ROTE_MODEL_OUTPUT_PRICE")}
	if !protocol.ValidPrices(prices) {
		return nil, fmt.Errorf("ROTE_MODEL_INPUT_PRICE and ROTE_MODEL_OUTPUT_PRICE: %s", protocol.PriceCure)
	}
	return &protocol.Model{Prices: prices, Provider: provider, Name: name, BaseURL: baseURL, APIKey: secret.Value{
		Name: known.keyVariable, Text: key, Origins: origin.Set{Origins: []string{origin.Of(baseURL)}},
	}}, nil
}

// Check makes one tiny call, to show that the model's address, name and key are right.
func Check(ctx context.Context, m *protocol.Model) error {
	client, err := New(m, protocol.Budget{ModelCalls: 1, Tokens: 4 * minReplyTokens}, nil)
	if err != nil {
		return err
	}
	_, err = client.Complete(ctx, Request{Parts: []Part{{Text: "Say OK."}}})
	return err
}

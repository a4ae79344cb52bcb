package model_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/model"
	"rote.dev/rote/internal/model/modeltest"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/secret"
)

var (
	ample = protocol.Budget{ModelCalls: 10, Tokens: 100_000}
	hello = model.Request{Parts: []model.Part{{Text: "Hello"}}}
	ok    = modeltest.Always(modeltest.Reply{Text: "OK"})
)

func eachProvider(t *testing.T, test func(t *testing.T, provider string)) {
	t.Helper()
	for _, provider := range []string{"anthropic", "openai"} {
		t.Run(provider, func(t *testing.T) { test(t, provider) })
	}
}

func open(t *testing.T, spec *protocol.Model, budget protocol.Budget) *model.Client {
	t.Helper()
	client, err := model.New(spec, budget, secret.NewRedactor(secret.Value{Name: "password", Text: "tulip 77"}))
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func wantFailure(t *testing.T, err error, reason v1alpha1.Reason, text string) {
	t.Helper()
	var failure *protocol.Failure
	if !errors.As(err, &failure) || failure.Reason != reason || !strings.Contains(failure.Message, text) {
		t.Fatalf("got %#v, want %s with %q", err, reason, text)
	}
}

// served returns a model whose server is the handler.
func served(t *testing.T, provider string, handler http.HandlerFunc) *protocol.Model {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return (&modeltest.Server{URL: server.URL}).Model(provider)
}

func TestToolsImagesAndRedaction(t *testing.T) {
	eachProvider(t, func(t *testing.T, provider string) {
		for _, name := range []string{"ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY", "OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"} {
			t.Setenv(name, "ambient")
		}
		t.Setenv("ANTHROPIC_CUSTOM_HEADERS", "X-Extra: ambient")
		t.Setenv("OPENAI_CUSTOM_HEADERS", "X-Extra: ambient")
		server := modeltest.Serve(t, modeltest.Always(modeltest.Use("look", map[string]any{"at": 1})))
		client := open(t, server.Model(provider), ample)
		reply, err := client.Complete(t.Context(), model.Request{
			System: "Be brief.",
			Tools:  []model.Tool{{Name: "look", Description: "Look.", Properties: map[string]any{"at": map[string]any{"type": "integer"}}}},
			Parts:  []model.Part{{Text: "?p=TULIP+77", Stable: true}, {JPEG: []byte{0xff, 0xd8}}},
		})
		if err != nil {
			t.Fatal(err)
		}
		if len(reply.Calls) != 1 || reply.Calls[0].Name != "look" || string(reply.Calls[0].Arguments) != `{"at":1}` {
			t.Errorf("got the calls %s", reply.Calls)
		}
		if got := client.Usage(); got != (v1alpha1.Usage{ModelCalls: 1, InputTokens: modeltest.InputTokens, OutputTokens: modeltest.OutputTokens}) {
			t.Errorf("got the usage %+v", got)
		}
		sent := server.Requests()[0]
		if sent.Text != "?p=[secret password]\n" || sent.Images != 1 || !strings.Contains(string(sent.Body), `"at":{"type":"integer"}`) {
			t.Errorf("sent %s", sent.Body)
		}
		if headers := fmt.Sprint(sent.Header); strings.Contains(headers, "ambient") || !strings.Contains(headers, modeltest.Key) {
			t.Errorf("sent the headers %s", headers)
		}
		if marks := strings.Count(string(sent.Body), "cache_control"); marks != map[string]int{"anthropic": 2}[provider] {
			t.Errorf("sent %d cache marks", marks)
		}
	})
}

func TestRetriesCountAsOneCall(t *testing.T) {
	eachProvider(t, func(t *testing.T, provider string) {
		server := modeltest.Serve(t, modeltest.InTurn(modeltest.Always(modeltest.Reply{Status: 429}), modeltest.Always(modeltest.Reply{Status: 529}), ok))
		client := open(t, server.Model(provider), ample)
		if reply, err := client.Complete(t.Context(), hello); err != nil || reply.Text != "OK" || client.Usage().ModelCalls != 1 {
			t.Errorf("got %+v, %v and %+v", reply, err, client.Usage())
		}
	})
}

func TestFailuresNameCauseAndCure(t *testing.T) {
	eachProvider(t, func(t *testing.T, provider string) {
		for status, cure := range map[int]string{400: "takes tools", 401: "check the API key", 404: "model's name", 429: "rate limit", 503: "try again later"} {
			server := modeltest.Serve(t, modeltest.Always(modeltest.Reply{Status: status, Text: "no luck with " + modeltest.Key}))
			err := model.Check(t.Context(), server.Model(provider))
			wantFailure(t, err, v1alpha1.ReasonModelUnavailable, cure)
			wantFailure(t, err, v1alpha1.ReasonModelUnavailable, fmt.Sprintf(`%d: "no luck with [secret apiKey]"`, status))
		}
		for kind, body := range map[string]string{"text/html": "<h1>Welcome</h1>", "application/json": "{}", "application/json; charset=utf-8": "null"} {
			wantFailure(t, model.Check(t.Context(), served(t, provider, func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", kind)
				_, _ = w.Write([]byte(body))
			})), v1alpha1.ReasonModelUnavailable, "not a reply of")
		}
		wantFailure(t, model.Check(t.Context(), served(t, provider, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "3600")
			w.WriteHeader(http.StatusTooManyRequests)
		})), v1alpha1.ReasonModelUnavailable, "rate limit")
	})
}

func TestDroppedConnection(t *testing.T) {
	t.Parallel()
	spec := served(t, "openai", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	wantFailure(t, model.Check(t.Context(), spec), v1alpha1.ReasonModelUnavailable, "cannot reach the model openai/scripted at "+spec.BaseURL)
}

func TestKeyGoesOnlyToItsOrigins(t *testing.T) {
	eachProvider(t, func(t *testing.T, provider string) {
		other := modeltest.Serve(t, ok)
		spec := served(t, provider, func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, other.URL+r.URL.Path, http.StatusTemporaryRedirect)
		})
		wantFailure(t, model.Check(t.Context(), spec), v1alpha1.ReasonOriginNotAllowed, "redirects to")
		spec.BaseURL = other.URL
		wantFailure(t, model.Check(t.Context(), spec), v1alpha1.ReasonOriginNotAllowed, "rote.dev/origins")
		if sent := other.Requests(); len(sent) > 0 {
			t.Errorf("the other origin got %d requests", len(sent))
		}
		spec.APIKey = secret.Value{}
		if err := model.Check(t.Context(), spec); err != nil {
			t.Errorf("a server that needs no key: %v", err)
		}
	})
}

func TestBudget(t *testing.T) {
	for field, budget := range map[string]protocol.Budget{
		"spec.budget.modelCalls": {ModelCalls: 1, Tokens: 5000},
		"spec.budget.tokens":     {ModelCalls: 9, Tokens: modeltest.InputTokens + 100},
	} {
		server := modeltest.Serve(t, ok)
		client := open(t, server.Model("openai"), budget)
		if _, err := client.Complete(t.Context(), hello); err != nil {
			t.Fatal(err)
		}
		_, err := client.Complete(t.Context(), hello)
		wantFailure(t, err, v1alpha1.ReasonBudgetExceeded, field)
		if sent := server.Requests(); len(sent) != 1 || strings.Contains(string(sent[0].Body), "8192") {
			t.Errorf("sent %d requests, the first %s", len(sent), sent[0].Body)
		}
	}
}

func TestUnreportedUsageIsEstimated(t *testing.T) {
	client := open(t, served(t, "openai", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write([]byte(`{"choices":[{"message":{"content":"OK"}}]}`))
	}), ample)
	_, err := client.Complete(t.Context(), model.Request{Parts: []model.Part{{Text: strings.Repeat("word", 1000)}}})
	if got := client.Usage(); err != nil || got.InputTokens < 1000 || got.OutputTokens == 0 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestUnfinishedRepliesHaveNoCalls(t *testing.T) {
	eachProvider(t, func(t *testing.T, provider string) {
		for _, sent := range []modeltest.Reply{{Truncated: true}, {Refused: true}} {
			sent.Calls = modeltest.Act().Calls
			got, err := open(t, modeltest.Serve(t, modeltest.Always(sent)).Model(provider), ample).Complete(t.Context(), hello)
			if err != nil || got.Calls != nil || got.Truncated != sent.Truncated || got.Refused != sent.Refused {
				t.Errorf("got %+v, %v for %+v", got, err, sent)
			}
		}
	})
}

func TestCancellingIsNotTheModelsFault(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := model.Check(ctx, modeltest.Serve(t, ok).Model("anthropic")); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestFromEnv(t *testing.T) {
	for env, want := range map[string]string{
		"": "none",
		"ROTE_MODEL=anthropic/a ANTHROPIC_API_KEY=k":                 "anthropic a https://api.anthropic.com",
		"ROTE_MODEL=OpenAI/org/b OPENAI_BASE_URL=http://llm.test/v1": "openai org/b http://llm.test",
		"ROTE_MODEL=openai/b":                                        "OPENAI_API_KEY is not set",
		"ROTE_MODEL=b":                                               "write it as anthropic/NAME",
		"ROTE_MODEL=openai/b OPENAI_BASE_URL=llm.test":               "OPENAI_BASE_URL must be an http",
	} {
		variables := map[string]string{}
		for pair := range strings.FieldsSeq(env) {
			name, value, _ := strings.Cut(pair, "=")
			variables[name] = value
		}
		got := "none"
		if m, err := model.FromEnv(func(name string) string { return variables[name] }); err != nil {
			got = err.Error()
		} else if m != nil {
			got = fmt.Sprint(m.Provider, " ", m.Name, " ", m.APIKey.Origins)
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", env, got, want)
		}
	}
}

// Package model calls a language model, within a budget and with secrets kept out of what it is sent.
package model

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"sync"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/origin"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/secret"
)

const (
	// maxReplyTokens leaves room for models that reason before they answer.
	maxReplyTokens = 8192
	// minReplyTokens is the least that is worth paying for a request.
	minReplyTokens = 128
	// These two estimate a request before it is sent, and a call whose server reports no usage.
	bytesPerToken  = 4
	tokensPerImage = 1500
)

// Request is one question. It has no history: the caller says again what the model still needs to know.
type Request struct {
	// System and Tools are Rote's own words, and are sent as they are. They are cached where the provider can.
	System string
	Tools  []Tool
	// Parts are redacted.
	Parts []Part
}

// Part is a text or a picture.
type Part struct {
	Text string
	// JPEG must already have its secrets masked.
	JPEG []byte
	// Stable says that later requests will repeat everything up to here, so that it is worth caching.
	Stable bool
}

// Tool is something that the model may call. Its arguments are an object.
type Tool struct {
	Name, Description string
	// Properties holds the JSON Schema of each argument.
	Properties map[string]any
	Required   []string
}

// Reply is the model's answer.
type Reply struct {
	Text  string
	Calls []Call
	// Truncated and Refused replies have no Calls, since half of an instruction is not one.
	Truncated, Refused bool
	// Usage is what this call alone cost.
	Usage v1alpha1.Usage
}

// Call is a use of a tool, as the model wrote it: the name may be invented and the arguments may not be JSON.
type Call struct {
	Name      string
	Arguments json.RawMessage
}

// provider speaks one API.
type provider interface {
	complete(ctx context.Context, client *http.Client, request Request, maxTokens int64) (*Reply, error)
}

// Client is a model with a budget. It is safe for concurrent use, and makes one call at a time.
type Client struct {
	spec     protocol.Model
	provider provider
	budget   protocol.Budget
	redactor *secret.Redactor

	calling sync.Mutex
	mu      sync.Mutex
	usage   v1alpha1.Usage
}

// New returns a Client. Its errors, like those of Complete, are *protocol.Failure.
func New(spec *protocol.Model, budget protocol.Budget, redactor *secret.Redactor) (*Client, error) {
	if spec == nil {
		return nil, unavailable("no model is set; give spec.model or the Secret rote-model, or on this machine set ROTE_MODEL")
	}
	c := &Client{spec: *spec, budget: budget, redactor: redactor}
	// A key that was put in a Secret from a file ends in a line break.
	c.spec.APIKey.Text = strings.TrimSpace(spec.APIKey.Text)
	known, ok := providers[spec.Provider]
	switch {
	case !ok:
		return nil, unavailable("there is no model provider %q; use anthropic, or openai for any compatible server", spec.Provider)
	case spec.Name == "":
		return nil, unavailable("the %s model has no name; give one", spec.Provider)
	case origin.Forbidden(spec.BaseURL):
		return nil, unavailable("the model's baseURL must be an http or https address that is not link-local")
	case !c.mayCall(spec.BaseURL):
		return nil, protocol.Fail(v1alpha1.ReasonOriginNotAllowed,
			"the model's key may not go to %s; add that to the annotation rote.dev/origins of its Secret", origin.Of(spec.BaseURL))
	}
	c.provider = known.open(c.spec)
	return c, nil
}

// Name returns the model as provider/name.
func (c *Client) Name() string { return c.spec.Provider + "/" + c.spec.Name }

// Usage returns what has been spent so far. Input tokens include those that came from a cache.
func (c *Client) Usage() v1alpha1.Usage {
	c.mu.Lock()
	defer c.mu.Unlock()
	return protocol.Priced(c.usage, c.spec.Prices)
}

// Complete asks the model once, and retries while its server is busy or failing.
// When ctx ends, the error is its cause.
func (c *Client) Complete(ctx context.Context, request Request) (*Reply, error) {
	c.calling.Lock()
	defer c.calling.Unlock()

	request.Parts = slices.Clone(request.Parts)
	for i := range request.Parts {
		request.Parts[i].Text = c.redactor.String(request.Parts[i].Text)
	}
	size := request.tokens()
	room, err := c.roomAfter(size)
	if err != nil {
		return nil, err
	}
	reply, err := c.send(ctx, request, min(room, maxReplyTokens))
	if err != nil {
		return nil, err
	}
	reply.Usage.ModelCalls = 1
	if reply.Usage.InputTokens <= 0 {
		reply.Usage.InputTokens = size
	}
	if reply.Usage.OutputTokens <= 0 {
		reply.Usage.OutputTokens = reply.tokens()
	}
	if reply.Truncated || reply.Refused {
		reply.Calls = nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.usage.ModelCalls++
	c.usage.InputTokens += reply.Usage.InputTokens
	c.usage.OutputTokens += reply.Usage.OutputTokens
	return reply, nil
}

// roomAfter returns the tokens that the budget leaves for the reply to a request of this size.
func (c *Client) roomAfter(size int64) (int64, error) {
	used := c.Usage()
	if used.ModelCalls >= c.budget.ModelCalls {
		return 0, protocol.Fail(v1alpha1.ReasonBudgetExceeded,
			"the budget of %d model calls is spent; raise spec.budget.modelCalls, or make the prompt more exact", c.budget.ModelCalls)
	}
	spent := used.InputTokens + used.OutputTokens
	room := c.budget.Tokens - spent - size
	if room < minReplyTokens {
		return 0, protocol.Fail(v1alpha1.ReasonBudgetExceeded,
			"%d of the budget of %d tokens are spent, and the next model call needs about %d; raise spec.budget.tokens",
			spent, c.budget.Tokens, size+minReplyTokens)
	}
	return room, nil
}

func (r *Request) tokens() int64 {
	tools, _ := json.Marshal(r.Tools)
	size := len(r.System) + len(tools)
	for _, part := range r.Parts {
		size += len(part.Text)
		if part.JPEG != nil {
			size += tokensPerImage * bytesPerToken
		}
	}
	return int64(size/bytesPerToken + 1)
}

func (r *Reply) tokens() int64 {
	size := len(r.Text)
	for _, call := range r.Calls {
		size += len(call.Name) + len(call.Arguments)
	}
	return int64(size/bytesPerToken + 1)
}

func unavailable(format string, args ...any) error {
	return protocol.Fail(v1alpha1.ReasonModelUnavailable, format, args...)
}

package model

import (
	"context"
	"encoding/base64"
	"net/http"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"rote.dev/rote/internal/protocol"
)

// messages speaks Anthropic's Messages API.
type messages struct {
	name    string
	service anthropic.MessageService
}

func openAnthropic(spec protocol.Model) provider {
	// NewClient would add credentials and headers from the environment; a bare service does not.
	return &messages{spec.Name, anthropic.NewMessageService(option.WithBaseURL(spec.BaseURL), option.WithAPIKey(spec.APIKey.Text),
		option.WithMaxRetries(retries), option.WithRequestTimeout(callTimeout))}
}

func (m *messages) complete(ctx context.Context, client *http.Client, request Request, maxTokens int64) (*Reply, error) {
	message, err := m.service.New(ctx, m.params(request, maxTokens), option.WithHTTPClient(client))
	if err != nil {
		return nil, err
	}
	if message == nil || message.StopReason == "" && len(message.Content) == 0 {
		return nil, errNoMessage
	}
	reply := &Reply{
		Truncated: message.StopReason == anthropic.StopReasonMaxTokens || message.StopReason == anthropic.StopReasonModelContextWindowExceeded,
		Refused:   message.StopReason == anthropic.StopReasonRefusal,
	}
	reply.Usage.InputTokens = message.Usage.InputTokens + message.Usage.CacheCreationInputTokens + message.Usage.CacheReadInputTokens
	reply.Usage.OutputTokens = message.Usage.OutputTokens
	for i := range message.Content {
		switch block := &message.Content[i]; block.Type {
		case "text":
			reply.Text += block.Text
		case "tool_use":
			reply.Calls = append(reply.Calls, Call{block.Name, block.Input})
		}
	}
	return reply, nil
}

func (m *messages) params(request Request, maxTokens int64) anthropic.MessageNewParams {
	params := anthropic.MessageNewParams{Model: m.name, MaxTokens: maxTokens}
	if request.System != "" {
		// The tools come before the system prompt in the cache, so this mark covers both.
		params.System = []anthropic.TextBlockParam{{Text: request.System, CacheControl: anthropic.NewCacheControlEphemeralParam()}}
	}
	for _, tool := range request.Tools {
		params.Tools = append(params.Tools, anthropic.ToolUnionParam{OfTool: &anthropic.ToolParam{
			Name: tool.Name, Description: anthropic.String(tool.Description),
			InputSchema: anthropic.ToolInputSchemaParam{Properties: tool.Properties, Required: tool.Required},
		}})
	}
	blocks := make([]anthropic.ContentBlockParamUnion, len(request.Parts))
	for i, part := range request.Parts {
		if part.JPEG != nil {
			blocks[i] = anthropic.NewImageBlockBase64("image/jpeg", base64.StdEncoding.EncodeToString(part.JPEG))
			continue
		}
		blocks[i] = anthropic.NewTextBlock(part.Text)
		if part.Stable {
			blocks[i].OfText.CacheControl = anthropic.NewCacheControlEphemeralParam()
		}
	}
	params.Messages = []anthropic.MessageParam{anthropic.NewUserMessage(blocks...)}
	return params
}

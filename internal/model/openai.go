package model

import (
	"context"
	"encoding/base64"
	"net/http"
	"slices"
	"strings"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/shared"

	"rote.dev/rote/internal/protocol"
)

// chat speaks Chat Completions, and keeps to the part of it that compatible servers have.
// OpenAI caches a repeated start of a request without being asked.
type chat struct {
	name    string
	service openai.ChatCompletionService
}

func openOpenAI(spec protocol.Model) provider {
	// NewClient would add credentials and headers from the environment; a bare service does not.
	return &chat{spec.Name, openai.NewChatCompletionService(option.WithBaseURL(spec.BaseURL), option.WithAPIKey(spec.APIKey.Text),
		option.WithMaxRetries(retries))}
}

func (c *chat) complete(ctx context.Context, client *http.Client, request Request, maxTokens int64) (*Reply, error) {
	completion, err := c.service.New(ctx, c.params(request, maxTokens), option.WithHTTPClient(client))
	if err != nil {
		return nil, err
	}
	if completion == nil || len(completion.Choices) == 0 {
		return nil, errNoMessage
	}
	choice := &completion.Choices[0]
	reply := &Reply{
		Text:      choice.Message.Content + choice.Message.Refusal,
		Truncated: choice.FinishReason == "length",
		Refused:   choice.FinishReason == "content_filter" || choice.Message.Refusal != "",
	}
	reply.Usage.InputTokens, reply.Usage.OutputTokens = completion.Usage.PromptTokens, completion.Usage.CompletionTokens
	for i := range choice.Message.ToolCalls {
		function := &choice.Message.ToolCalls[i].Function
		reply.Calls = append(reply.Calls, Call{function.Name, []byte(function.Arguments)})
	}
	return reply, nil
}

func (c *chat) params(request Request, maxTokens int64) openai.ChatCompletionNewParams {
	params := openai.ChatCompletionNewParams{Model: c.name, MaxCompletionTokens: openai.Int(maxTokens)}
	if request.System != "" {
		params.Messages = append(params.Messages, openai.SystemMessage(request.System))
	}
	params.Messages = append(params.Messages, userMessage(request.Parts))
	for _, tool := range request.Tools {
		schema := shared.FunctionParameters{"type": "object", "properties": tool.Properties}
		if len(tool.Required) > 0 {
			schema["required"] = tool.Required
		}
		params.Tools = append(params.Tools, openai.ChatCompletionFunctionTool(shared.FunctionDefinitionParam{
			Name: tool.Name, Description: openai.String(tool.Description), Parameters: schema,
		}))
	}
	return params
}

func userMessage(parts []Part) openai.ChatCompletionMessageParamUnion {
	texts := make([]string, len(parts))
	content := make([]openai.ChatCompletionContentPartUnionParam, len(parts))
	for i, part := range parts {
		texts[i], content[i] = part.Text, openai.TextContentPart(part.Text)
		if part.JPEG != nil {
			content[i] = openai.ImageContentPart(openai.ChatCompletionContentPartImageImageURLParam{
				URL: "data:image/jpeg;base64," + base64.StdEncoding.EncodeToString(part.JPEG),
			})
		}
	}
	if slices.ContainsFunc(parts, func(part Part) bool { return part.JPEG != nil }) {
		return openai.UserMessage(content)
	}
	// Servers of text-only models take nothing but a string.
	return openai.UserMessage(strings.Join(texts, "\n"))
}

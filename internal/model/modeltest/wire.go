package modeltest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// Every reply reports these tokens. For anthropic, half of the input is reported as read from the cache.
const (
	InputTokens  = 1000
	OutputTokens = 50
)

type object = map[string]any

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	encode := chatCompletion
	if strings.HasSuffix(r.URL.Path, "/v1/messages") {
		encode = message
	} else if !strings.HasSuffix(r.URL.Path, "/chat/completions") {
		http.NotFound(w, r)
		return
	}
	request, err := read(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	request.Number = len(s.requests) + 1
	s.requests = append(s.requests, request)
	reply := s.script(request)

	body := encode(reply)
	w.Header().Set("Content-Type", "application/json")
	if reply.Status != 0 {
		body = object{"type": "error", "error": object{"type": "api_error", "message": reply.Text}}
		w.Header().Set("Retry-After-Ms", "1")
		w.WriteHeader(reply.Status)
	}
	if err := json.NewEncoder(w).Encode(body); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
	}
}

func read(r *http.Request) (Request, error) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return Request{}, err
	}
	var sent struct {
		Messages []struct {
			Content json.RawMessage `json:"content"`
		} `json:"messages"`
	}
	if err := json.Unmarshal(body, &sent); err != nil || len(sent.Messages) == 0 {
		return Request{}, fmt.Errorf("no messages in %.100q", body)
	}
	request := Request{Header: r.Header, Body: body}
	content := sent.Messages[len(sent.Messages)-1].Content
	if json.Unmarshal(content, &request.Text) == nil {
		return request, nil
	}
	var parts []struct {
		Type string `json:"type"`
		Text string `json:"text"`
	}
	err = json.Unmarshal(content, &parts)
	for _, part := range parts {
		if part.Type == "text" {
			request.Text += part.Text + "\n"
		} else {
			request.Images++
		}
	}
	return request, err
}

// stop picks the word that an API has for the way the reply ends.
func (r Reply) stop(plain, calls, truncated, refused string) string {
	switch {
	case r.Truncated:
		return truncated
	case r.Refused:
		return refused
	case len(r.Calls) > 0:
		return calls
	}
	return plain
}

func chatCompletion(reply Reply) object {
	calls := make([]object, len(reply.Calls))
	for i, call := range reply.Calls {
		calls[i] = object{"id": fmt.Sprint("call_", i), "type": "function", "function": object{"name": call.Name, "arguments": call.Arguments}}
	}
	return object{
		"object": "chat.completion",
		"choices": []object{{
			"message":       object{"role": "assistant", "content": reply.Text, "tool_calls": calls},
			"finish_reason": reply.stop("stop", "tool_calls", "length", "content_filter"),
		}},
		"usage": object{"prompt_tokens": InputTokens, "completion_tokens": OutputTokens},
	}
}

func message(reply Reply) object {
	content := []object{{"type": "text", "text": reply.Text}}
	for i, call := range reply.Calls {
		content = append(content, object{"type": "tool_use", "id": fmt.Sprint("toolu_", i), "name": call.Name, "input": json.RawMessage(call.Arguments)})
	}
	return object{
		"type": "message", "role": "assistant", "content": content,
		"stop_reason": reply.stop("end_turn", "tool_use", "max_tokens", "refusal"),
		"usage":       object{"input_tokens": InputTokens / 2, "cache_read_input_tokens": InputTokens / 2, "output_tokens": OutputTokens},
	}
}

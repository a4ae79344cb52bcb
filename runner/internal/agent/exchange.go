package agent

import (
	"context"
	"time"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/model"
	"rote.dev/rote/internal/trace"
)

// exchange is a model call in the trace.
type exchange struct {
	Model      string         `json:"model"`
	MS         int64          `json:"ms"`
	Usage      v1alpha1.Usage `json:"usage"`
	Sent       []string       `json:"sent"`
	Screenshot bool           `json:"screenshot,omitempty"`
	Text       string         `json:"text,omitempty"`
	Calls      []tracedCall   `json:"calls,omitempty"`
	Error      string         `json:"error,omitempty"`
}

type tracedCall struct {
	Name string `json:"name"`
	// Arguments are text, since they need not be JSON.
	Arguments string `json:"arguments"`
}

// Complete asks the model once, and records the call.
func Complete(ctx context.Context, client *model.Client, log *trace.Writer, request model.Request) (*model.Reply, error) {
	began := time.Now()
	reply, err := client.Complete(ctx, request)
	record := exchange{Model: client.Name(), MS: time.Since(began).Milliseconds()}
	for _, part := range request.Parts {
		if record.Screenshot = record.Screenshot || part.JPEG != nil; part.Text != "" {
			record.Sent = append(record.Sent, part.Text)
		}
	}
	if err != nil {
		record.Error = err.Error()
	} else {
		record.Usage, record.Text = reply.Usage, reply.Text
		for _, call := range reply.Calls {
			record.Calls = append(record.Calls, tracedCall{call.Name, string(call.Arguments)})
		}
	}
	log.Add(trace.KindModel, "", record)
	return reply, err
}

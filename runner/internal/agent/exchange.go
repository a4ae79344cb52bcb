package agent

import (
	"context"
	"time"

	"rote.dev/rote/internal/model"
	"rote.dev/rote/internal/trace"
)

// Complete asks the model once, and records the call.
func Complete(ctx context.Context, client *model.Client, log *trace.Writer, request model.Request) (*model.Reply, error) {
	began := time.Now()
	reply, err := client.Complete(ctx, request)
	record := trace.Model{Model: client.Name(), MS: time.Since(began).Milliseconds()}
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
			record.Calls = append(record.Calls, trace.ToolCall{Name: call.Name, Arguments: string(call.Arguments)})
		}
	}
	log.Add(trace.KindModel, "", record)
	return reply, err
}

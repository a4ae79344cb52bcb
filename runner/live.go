package runner

import (
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/live"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/trace"
)

// WithLive lets people watch the attempt and take control, at the Door that open returns. It is called off the steps' path.
func WithLive(open func() (live.Door, error)) Option {
	return func(a *attempt) { a.door = open }
}

// serveLive returns nil if the attempt has no Door. A Door that fails leaves the attempt without a stream, and no worse.
func (a *attempt) serveLive(b *browser.Browser) (server *live.Server, stop func()) {
	if a.door == nil {
		return nil, func() {}
	}
	screen := b.Screen()
	config := live.Config{Screen: screen, Limit: protocol.MaxControl, Record: func(e live.Event) {
		a.folder.trace.Add(trace.KindLive, e.Tab, trace.Live{
			Event: e.Event, Reason: e.Reason, Holder: e.Holder, Stream: e.Stream, Context: screen.Context(), Tab: e.Tab, Pod: e.Pod,
		})
	}}
	if a.work.DryRun {
		config.Forbidden = "a dry run must send nothing, so it can only be watched"
	}
	server = live.NewServer(config)
	done := make(chan struct{})
	go func() {
		defer close(done)
		door, err := a.door()
		if err == nil {
			err = server.Serve(door)
		}
		if err != nil {
			config.Record(live.Event{Event: "fail", Reason: "there is no stream: " + err.Error(), Pod: door.Pod})
		}
	}()
	return server, func() { server.Close(); <-done }
}

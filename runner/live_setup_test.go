package runner_test

import (
	"cmp"
	"context"
	"encoding/json"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/live"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/trace"
	"rote.dev/rote/runner"
	"rote.dev/rote/test/site"
)

// liveRun is a flow under way that can be watched.
type liveRun struct {
	*host
	t        *testing.T
	flow     flow
	site     *site.Site
	endpoint live.Endpoint
	// asked gets each question, which waits for one of answers.
	asked   chan protocol.Question
	answers chan protocol.Answer
	done    chan struct{}
}

func startLive(t *testing.T, f flow, term time.Duration) *liveRun {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	r := &liveRun{host: newHost(t), t: t, flow: f, asked: make(chan protocol.Question, 8), answers: make(chan protocol.Answer, 8), done: make(chan struct{})}
	r.endpoint = live.Endpoint{Address: listener.Addr().String(), Key: live.KeyFor([]byte("test"), listener.Addr().String(), 1)}
	r.answer = func(ctx context.Context, question protocol.Question) (protocol.Answer, error) {
		r.asked <- question
		select {
		case answer := <-r.answers:
			return answer, nil
		case <-ctx.Done():
			return protocol.Answer{}, ctx.Err()
		}
	}
	var work protocol.Work
	r.site, work = f.serve(t)
	go func() {
		defer close(r.done)
		r.result = runner.Run(t.Context(), work, r.host,
			runner.WithChrome(func(context.Context) (*browser.Chrome, error) { return chrome, nil }),
			runner.WithLive(func() (live.Door, error) {
				return live.Door{Listener: listener, Key: r.endpoint.Key, Pod: "pod-1", Term: cmp.Or(term, time.Hour)}, nil
			}))
	}()
	t.Cleanup(func() { <-r.done })
	return r
}

func (r *liveRun) question() protocol.Question {
	r.t.Helper()
	select {
	case question := <-r.asked:
		return question
	case <-r.done:
		r.t.Fatalf("the Run ended without a question: %v", r.result.Failure)
		return protocol.Question{}
	}
}

func (r *liveRun) approve() { r.answers <- protocol.Answer{Approve: true} }

func (r *liveRun) finish() {
	r.t.Helper()
	<-r.done
	r.flow.verify(r.t, r.site, r.host)
}

// liveEvents returns the trace's events of the live view.
func (r *liveRun) liveEvents() (events []trace.Live) {
	for line := range strings.Lines(r.artifacts[protocol.TraceFile]) {
		var event struct {
			Kind trace.Kind
			Data trace.Live
		}
		if json.Unmarshal([]byte(line), &event) == nil && event.Kind == trace.KindLive {
			events = append(events, event.Data)
		}
	}
	return events
}

// visitor is a watcher, with all that they have been sent so far.
type visitor struct {
	t        *testing.T
	conn     *websocket.Conn
	state    live.State
	pictures [][]byte
}

func (r *liveRun) join(name string, mayControl bool) *visitor {
	r.t.Helper()
	conn, err := live.Dial(r.t.Context(), r.endpoint, live.Person{Name: name, MayControl: mayControl})
	// The Door is served once Chrome has a tab, which a busy machine can make longer than Dial waits.
	for tries := 0; err != nil && tries < 10; tries++ {
		conn, err = live.Dial(r.t.Context(), r.endpoint, live.Person{Name: name, MayControl: mayControl})
	}
	if err != nil {
		r.t.Fatal(err)
	}
	r.t.Cleanup(func() { _ = conn.CloseNow() })
	return &visitor{t: r.t, conn: conn}
}

func (p *visitor) send(c live.Command) {
	p.t.Helper()
	if err := wsjson.Write(p.t.Context(), p.conn, c); err != nil {
		p.t.Fatal(err)
	}
}

func (p *visitor) until(what string, holds func() bool) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.t.Context(), time.Minute)
	defer cancel()
	for !holds() {
		kind, message, err := p.conn.Read(ctx)
		if err != nil {
			p.t.Fatalf("waiting for %s, in the state %+v with %d pictures: %v", what, p.state, len(p.pictures), err)
		}
		if kind == websocket.MessageBinary {
			p.pictures = append(p.pictures, message)
			p.send(live.Command{Type: live.Seen})
			continue
		}
		p.state = live.State{}
		if err := json.Unmarshal(message, &p.state); err != nil {
			p.t.Fatal(err)
		}
	}
}

func (p *visitor) untilControl(control live.Control) {
	p.t.Helper()
	p.until(string(control), func() bool { return p.state.Control == control })
}

func (p *visitor) untilNotice(words string) {
	p.t.Helper()
	p.until(words, func() bool { return strings.Contains(p.state.Notice, words) })
}

// untilShows waits for a picture that has much of a colour.
func (p *visitor) untilShows(colour func(r, g, b int) bool) {
	p.t.Helper()
	checked := 0
	p.until("a colour", func() bool {
		fresh := len(p.pictures) > checked
		checked = len(p.pictures)
		return fresh && pixels(p.t, p.pictures[checked-1], colour) > 20_000
	})
}

func (p *visitor) acquire() {
	p.t.Helper()
	p.send(live.Command{Type: live.Acquire, Reason: "to help"})
	p.untilControl(live.Yours)
}

func (p *visitor) release() { p.send(live.Command{Type: live.Release, Lease: p.state.Lease}) }

func (p *visitor) input(in live.Input) { p.send(live.Command{Type: live.Send, Input: in}) }

// clickCorner clicks what has the class corner.
func (p *visitor) clickCorner() {
	for _, kind := range []string{live.MouseMove, live.MouseDown, live.MouseUp} {
		p.input(live.Input{Kind: kind, X: 0.04, Y: 0.07})
	}
}

func (p *visitor) press(keys ...string) {
	for _, key := range keys {
		p.input(live.Input{Kind: live.KeyDown, Key: key})
		p.input(live.Input{Kind: live.KeyUp, Key: key})
	}
}

func isRed(r, g, b int) bool   { return r > 200 && g < 60 && b < 60 }
func isGreen(r, g, b int) bool { return g > 200 && r < 60 && b < 60 }
func isBlue(r, g, b int) bool  { return b > 200 && r < 60 && g < 60 }

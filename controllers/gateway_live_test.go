package controllers

import (
	"context"
	"encoding/json"
	"net"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/live"
	"rote.dev/rote/internal/protocol"
)

// still is a screen whose one picture is its text.
type still string

func (s still) Watch(_ context.Context, show func(live.Sight)) { show(live.Sight{Picture: []byte(s)}) }
func (still) Open(func(string))                                {}
func (still) Input(context.Context, live.Input) error          { return nil }
func (still) Shut()                                            {}
func (still) Shown() string                                    { return "main" }

// read returns a stream's next message of a kind, or why it ended.
func (s *space) read(conn *websocket.Conn, want websocket.MessageType) ([]byte, error) {
	ctx, cancel := context.WithTimeout(s.Context(), time.Minute)
	defer cancel()
	for {
		if kind, message, err := conn.Read(ctx); err != nil || kind == want {
			return message, err
		}
	}
}

func TestATicketOpensOneRunsScreen(t *testing.T) {
	s := twoRuns(t)
	podA, runner, work := s.claim("a")
	podB, _, _ := s.claim("b")
	a, b := s.run("a", v1alpha1.PhaseRunning, ""), s.run("b", v1alpha1.PhaseRunning, "")
	inspector, approver := s.visitor(podA, a, protocol.ScopeInspect, time.Minute), s.visitor(podA, a, protocol.ScopeControl, time.Minute)
	inspector.want(http.StatusGone, "a", "/live", "no address")

	server := live.NewServer(live.Config{Screen: still("the page of a"), Record: func(live.Event) {}, Limit: time.Minute})
	defer server.Close()
	listener := must(net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(live.Port))))
	go server.Serve(live.Door{Listener: listener, Key: work.LiveKey}) //nolint:errcheck // The test fails if it does not serve.
	// The address that b had has passed to a.
	s.setStatus(podA, `{podIP: 127.0.0.1}`)
	s.setStatus(podB, `{podIP: 127.0.0.1}`)
	s.visitor(podB, b, protocol.ScopeControl, time.Minute).want(http.StatusBadGateway, "b", "/live", "does not have the attempt's key")

	for who, mayControl := range map[visitor]bool{inspector: false, approver: true} {
		conn := who.watch(a)
		var state live.State
		picture := string(must(s.read(conn, websocket.MessageBinary)))
		s.ok(json.Unmarshal(must(s.read(conn, websocket.MessageText)), &state))
		if state.MayControl != mayControl || picture != "the page of a" {
			t.Errorf("with mayControl %t, got %+v and the picture %q", mayControl, state, picture)
		}
	}
	lapsing, renewed := inspector.watch(a), approver.watch(a)
	for range 8 {
		approver.watch(a)
	}
	inspector.want(http.StatusTooManyRequests, "a", "/live", "for one person")
	inspector.want(http.StatusOK, "a", "/artifacts", "")
	s.ok(runner.Upload(t.Context(), "empty", strings.NewReader(""), 0))

	approver.renew(a, protocol.ScopeControl, 2*time.Minute)
	s.skip(time.Minute, a)
	if _, err := s.read(lapsing, 0); websocket.CloseStatus(err) != websocket.StatusPolicyViolation {
		t.Errorf("the stream of a lapsed ticket ended with %v", err)
	}
	s.ok(renewed.Write(t.Context(), websocket.MessageText, []byte(`{"type": "acquire"}`)))
	for state := (live.State{}); state.Lease == ""; {
		message, err := s.read(renewed, websocket.MessageText)
		s.ok(err)
		s.ok(json.Unmarshal(message, &state))
	}
}

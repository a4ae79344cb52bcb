package live_test

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"rote.dev/rote/internal/live"
)

// screen shows what a test puts into sights. The runner's tests have the real one.
type screen struct {
	sights   chan live.Sight
	watching chan bool
}

func (s screen) Watch(ctx context.Context, show func(live.Sight)) {
	s.watching <- true
	defer func() { s.watching <- false }()
	for {
		select {
		case sight := <-s.sights:
			show(sight)
		case <-ctx.Done():
			return
		}
	}
}

func (screen) Open(func(string))                       {}
func (screen) Input(context.Context, live.Input) error { return nil }
func (screen) Shut()                                   {}
func (screen) Shown() string                           { return "main" }

func serve(t *testing.T, limit time.Duration) (*live.Server, screen, live.Endpoint) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	s := screen{make(chan live.Sight), make(chan bool, 8)}
	server := live.NewServer(live.Config{Screen: s, Record: func(live.Event) {}, Limit: limit})
	key := live.KeyFor([]byte("secret"), "uid", 1)
	go server.Serve(live.Door{Listener: listener, Key: key}) //nolint:errcheck // Dialling shows whether it serves.
	t.Cleanup(server.Close)
	return server, s, live.Endpoint{Address: listener.Addr().String(), Key: key}
}

func dial(t *testing.T, to live.Endpoint) *websocket.Conn {
	t.Helper()
	conn, err := live.Dial(t.Context(), to, live.Person{Name: "ann", MayControl: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.CloseNow() })
	return conn
}

func send(t *testing.T, conn *websocket.Conn, command live.Command) {
	t.Helper()
	if err := wsjson.Write(t.Context(), conn, command); err != nil {
		t.Fatal(err)
	}
}

// until reads up to a state whose JSON has the words, and returns the pictures on the way.
func until(t *testing.T, conn *websocket.Conn, words string) (state live.State, pictures []string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for {
		switch kind, message, err := conn.Read(ctx); {
		case err != nil:
			t.Fatalf("waiting for %s: %v", words, err)
		case kind == websocket.MessageBinary:
			pictures = append(pictures, string(message))
		case strings.Contains(string(message), words):
			if err := json.Unmarshal(message, &state); err != nil {
				t.Fatal(err)
			}
			return state, pictures
		}
	}
}

func TestOnlyTheAttemptsKeyGetsIn(t *testing.T) {
	t.Parallel()
	_, s, endpoint := serve(t, time.Hour)
	for name, key := range map[string][]byte{"no": nil, "the next attempt's": live.KeyFor([]byte("secret"), "uid", 2), "another Run's": live.KeyFor([]byte("secret"), "other", 1)} {
		if _, err := live.Dial(t.Context(), live.Endpoint{Address: endpoint.Address, Key: key}, live.Person{}); !errors.Is(err, live.ErrNoStream) {
			t.Errorf("with %s key: %v", name, err)
		}
	}
	// This caller does not mind whom it reaches, so the refusal is the runner's.
	careless := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}}
	for _, scheme := range []string{"ws", "wss"} {
		//nolint:bodyclose // The library closes it.
		if _, _, err := websocket.Dial(t.Context(), scheme+"://"+endpoint.Address+"/v1/live", &websocket.DialOptions{HTTPClient: careless}); err == nil {
			t.Errorf("%s needed no key", scheme)
		}
	}
	if len(s.watching) > 0 {
		t.Error("the screen was watched")
	}
}

func TestASlowWatcherGetsTheLatestPictureAndTheLastToLeaveEndsTheStream(t *testing.T) {
	t.Parallel()
	_, s, endpoint := serve(t, time.Hour)
	conn := dial(t, endpoint)
	until(t, conn, string(live.NoFrames))
	for _, name := range []string{"first", "second"} {
		s.sights <- live.Sight{Tab: name, Picture: []byte(name)}
		until(t, conn, name)
	}
	for _, name := range []string{"third", "last"} {
		s.sights <- live.Sight{Tab: name, Picture: []byte(name)}
	}
	if _, pictures := until(t, conn, "last"); len(pictures) > 0 {
		t.Errorf("with two pictures unanswered, it got %q", pictures)
	}
	send(t, conn, live.Command{Type: live.Seen})
	send(t, conn, live.Command{Type: "marker"})
	if _, pictures := until(t, conn, "marker"); len(pictures) != 1 || pictures[0] != "last" {
		t.Errorf("it got %q, want only the last", pictures)
	}
	_ = conn.CloseNow()
	if !<-s.watching || <-s.watching {
		t.Error("the screen is not watched just while there is a watcher")
	}
}

func TestControlIsBounded(t *testing.T) {
	t.Parallel()
	server, _, endpoint := serve(t, 50*time.Millisecond)
	conn := dial(t, endpoint)
	send(t, conn, live.Command{Type: live.Acquire})
	until(t, conn, string(live.Pausing))
	server.Yield(t.Context(), func(string) error { return nil })
	if state, _ := until(t, conn, "50ms in all"); state.Control != live.Lost {
		t.Errorf("past the limit: %+v", state)
	}
	send(t, conn, live.Command{Type: live.Acquire})
	if state, _ := until(t, conn, string(live.Free)); !strings.Contains(state.Notice, "50ms in all") || server.Wanted() {
		t.Errorf("asking again: %+v", state)
	}
}

func TestNoControlWithoutLeave(t *testing.T) {
	t.Parallel()
	server, _, endpoint := serve(t, time.Hour)
	conn := dial(t, endpoint)
	send(t, conn, live.Command{Type: live.Acquire})
	send(t, conn, live.Command{Type: live.Send, Input: live.Input{Kind: live.MouseDown}})
	until(t, conn, string(live.Pausing))
	server.Yield(t.Context(), func(string) error { return errors.New("the ledger is down") })
	if state, _ := until(t, conn, "the ledger is down"); state.Control != live.Lost || server.Acts() > 0 {
		t.Errorf("%+v, after %d presses", state, server.Acts())
	}
}

package live

import (
	"context"
	"encoding/json"
	"net/http"
	"sync"
	"time"

	"github.com/coder/websocket"
)

func (s *Server) accept(rw http.ResponseWriter, r *http.Request) {
	conn, err := websocket.Accept(rw, r, nil)
	if err != nil {
		return
	}
	defer conn.CloseNow() //nolint:errcheck // It is closed already, unless the watcher has gone.
	conn.SetReadLimit(MaxCommand)
	w := &watcher{Person: Person{Name: clip(r.FormValue("name")), MayControl: r.FormValue("control") == "true"}, changed: make(chan struct{}, 1)}
	if refusal := s.join(w); refusal != "" {
		_ = conn.Close(websocket.StatusTryAgainLater, refusal)
		return
	}
	defer s.leave(w)
	// The connection outlasts the Server by a moment, in which the watcher learns of the end.
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	defer context.AfterFunc(s.ctx, func() { time.AfterFunc(closePatience, cancel) })()
	var reading sync.WaitGroup
	defer reading.Wait()
	reading.Go(func() {
		defer cancel()
		s.listen(ctx, conn, w)
	})
	if s.tell(ctx, conn, w) == nil {
		_ = conn.Close(websocket.StatusNormalClosure, "the attempt has ended")
	}
	cancel()
}

func (s *Server) join(w *watcher) (refusal string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() != nil {
		return "the attempt has ended"
	} else if len(s.watchers) >= MaxWatchers {
		return "the Run has as many watchers as it takes"
	}
	s.running.Add(1)
	s.watchers[w] = true
	s.record("watch", w.Name, "connected")
	if s.feed == nil {
		ctx, stop := context.WithCancel(s.ctx)
		f := &feed{stop: stop}
		s.feed = f
		s.running.Go(func() { s.config.Screen.Watch(ctx, func(sight Sight) { s.update(func() { f.show(sight) }) }) })
	}
	return ""
}

func (f *feed) show(sight Sight) {
	if sight.Picture != nil {
		f.number++
	} else {
		sight.Picture = f.Picture
	}
	f.Sight = sight
}

func (s *Server) leave(w *watcher) {
	defer s.running.Done()
	s.update(func() {
		delete(s.watchers, w)
		s.record("leave", w.Name, "disconnected")
		if len(s.watchers) == 0 {
			s.feed.stop()
			s.feed = nil
		}
	})
}

func (s *Server) listen(ctx context.Context, conn *websocket.Conn, w *watcher) {
	for {
		_, message, err := conn.Read(ctx)
		if err != nil {
			return
		}
		var c Command
		if json.Unmarshal(message, &c) != nil {
			_ = conn.Close(websocket.StatusUnsupportedData, "a command is a JSON object")
			return
		}
		if c.Type == Send {
			s.input(ctx, w, c.Input)
		} else {
			s.update(func() { s.obey(w, c) })
		}
	}
}

// tell sends the latest state and picture, so a slow watcher misses pictures and holds nothing up.
func (s *Server) tell(ctx context.Context, conn *websocket.Conn, w *watcher) error {
	write := func(kind websocket.MessageType, message []byte) error {
		ctx, cancel := context.WithTimeout(ctx, writeTimeout)
		defer cancel()
		return conn.Write(ctx, kind, message)
	}
	var told State
	for shown, beats := 0, time.Tick(heartbeat); ; {
		var picture []byte
		s.mu.Lock()
		state, over := s.stateFor(w), s.ctx.Err() != nil
		if s.feed.number != shown && w.unseen < maxUnseen {
			shown, picture = s.feed.number, s.feed.Picture
			w.unseen++
		}
		s.mu.Unlock()
		var err error
		if picture != nil {
			err = write(websocket.MessageBinary, picture)
		}
		if err == nil && state != told {
			text, _ := json.Marshal(state) // A State always encodes.
			told, err = state, write(websocket.MessageText, text)
		}
		if err != nil || over {
			return err
		}
		select {
		case <-w.changed:
		case <-beats:
			told = State{}
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (s *Server) stateFor(w *watcher) State {
	state := State{
		Version: Version, Stream: s.stream, Tab: s.feed.Tab, Health: Fresh, Trouble: s.feed.Trouble,
		MayControl: w.MayControl, Control: Free, Notice: w.notice,
	}
	if s.feed.Picture == nil {
		state.Health = NoFrames
	} else if state.Trouble != "" {
		state.Health = Stale
	}
	switch l := s.lease; {
	case l != nil && l.watcher == w:
		state.Control, state.Holder, state.Lease, state.LeaseMS = Pausing, l.holder, l.token, s.term().Milliseconds()
		if !l.since.IsZero() {
			state.Control = Yours
		}
	case l != nil:
		state.Control, state.Holder = Held, l.holder
	case w.lost:
		state.Control = Lost
	}
	return state
}

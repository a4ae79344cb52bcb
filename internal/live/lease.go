package live

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"time"
)

const (
	// DefaultTerm is how long a lease lasts unless it is renewed.
	DefaultTerm = 30 * time.Second

	inputTimeout = 5 * time.Second
)

// lease is one person's right to the mouse and the keyboard.
type lease struct {
	token, holder string
	// watcher is the connection that last showed the token.
	watcher *watcher
	expiry  *time.Timer
	// since is when the Run paused for it.
	since time.Time
	over  chan struct{}
	// why is the reason of its end.
	why string
}

func (l *lease) belongsTo(w *watcher, token string) bool {
	return l != nil && w.MayControl && l.holder == w.Name && subtle.ConstantTimeCompare([]byte(l.token), []byte(token)) == 1
}

func (s *Server) term() time.Duration { return cmp.Or(s.door.Term, DefaultTerm) }

func (s *Server) obey(w *watcher, c Command) {
	switch l := s.lease; {
	case c.Type == Seen:
		w.unseen = max(w.unseen-1, 0)
	case c.Type == Acquire:
		s.acquire(w, cmp.Or(clip(c.Reason), "asked for control"))
	case c.Type != Renew && c.Type != Release:
		w.notice = fmt.Sprintf("%.20q is not a command", c.Type)
	case !l.belongsTo(w, c.Lease):
		if w.lost, w.notice = true, "this attempt has no such lease"; s.ended.belongsTo(w, c.Lease) {
			w.notice = s.ended.why
		}
	case c.Type == Release:
		s.end(l, cmp.Or(clip(c.Reason), "released by its holder"), false)
	default:
		reason := "still in use"
		if l.watcher != w {
			l.watcher, w.lost, reason = w, false, "reconnected"
		}
		l.expiry.Reset(s.term())
		s.record("renew", l.holder, reason)
	}
}

func (s *Server) acquire(w *watcher, reason string) {
	switch w.lost, w.notice = false, ""; {
	case s.lease != nil && s.lease.watcher == w:
		return
	case !w.MayControl:
		w.notice = "you may watch this Run, but not control it"
	case s.config.Forbidden != "":
		w.notice = s.config.Forbidden
	case s.lease != nil:
		w.notice = s.lease.holder + " has control"
	case s.used >= s.config.Limit:
		w.notice = s.spent()
	case s.ctx.Err() != nil:
		w.notice = "the attempt has ended"
	}
	if w.notice != "" {
		s.record("refuse", w.Name, w.notice)
		return
	}
	l := &lease{token: rand.Text(), holder: w.Name, watcher: w, over: make(chan struct{})}
	l.expiry = time.AfterFunc(s.term(), func() { s.lose(l, fmt.Sprintf("the lease expired, since it was not renewed for %s", s.term())) })
	s.lease = l
	s.record("acquire", l.holder, reason)
	signal(s.wanted)
}

func (s *Server) spent() string {
	return fmt.Sprintf("an attempt may be under control for %s in all", s.config.Limit)
}

func (s *Server) lose(l *lease, why string) { s.update(func() { s.end(l, why, true) }) }

// end does nothing to a lease that has ended already.
func (s *Server) end(l *lease, why string, lost bool) {
	if l == nil || s.lease != l {
		return
	}
	if !l.since.IsZero() {
		s.used += time.Since(l.since)
	}
	for w := range s.watchers {
		w.notice = ""
	}
	if lost {
		l.watcher.lost, l.watcher.notice = true, why
	}
	s.lease, s.ended, l.why = nil, l, why
	l.expiry.Stop()
	close(l.over)
	s.record("release", l.holder, why)
}

func (s *Server) input(ctx context.Context, w *watcher, in Input) {
	s.hands.Lock()
	defer s.hands.Unlock()
	s.mu.Lock()
	allowed := s.lease != nil && s.lease.watcher == w && !s.lease.since.IsZero()
	s.mu.Unlock()
	if !allowed {
		return
	}
	err := in.check()
	if err == nil {
		if in.Acts() {
			s.acts.Add(1)
			s.update(func() { w.notice = "" })
		}
		ctx, cancel := context.WithTimeout(ctx, inputTimeout)
		defer cancel()
		err = s.config.Screen.Input(ctx, in)
	}
	if err != nil {
		s.update(func() { w.notice = err.Error() })
	}
}

// Wanted reports whether a person waits for the Run to pause. A nil Server is never wanted.
func (s *Server) Wanted() bool { return s != nil && len(s.wanted) > 0 }

// Acts counts the times that people have pressed or typed.
func (s *Server) Acts() int64 {
	if s == nil {
		return 0
	}
	return s.acts.Load()
}

// Yield gives the browser to whoever wants it, and returns when nobody does or ctx ends. The caller
// leaves the browser alone meanwhile. admit comes before each lease, and its error ends that lease.
func (s *Server) Yield(ctx context.Context, admit func(holder string) error) {
	for s.Wanted() && ctx.Err() == nil {
		<-s.wanted
		s.grant(ctx, admit)
	}
}

// Offer yields in the background, for a Run that waits anyway. Its function ends the offer, and waits for a lease under way.
func (s *Server) Offer(ctx context.Context, admit func(holder string) error) (withdraw func()) {
	if s == nil {
		return func() {}
	}
	withdrawn, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		for {
			select {
			case <-s.wanted:
				s.grant(ctx, admit)
			case <-withdrawn:
				return
			}
		}
	}()
	return func() { close(withdrawn); <-done }
}

func (s *Server) grant(ctx context.Context, admit func(holder string) error) {
	s.mu.Lock()
	l, left := s.lease, s.config.Limit-s.used
	s.mu.Unlock()
	if l == nil {
		return
	}
	if err := admit(l.holder); err != nil {
		s.lose(l, "control could not be given: "+err.Error())
		return
	}
	// The browser gives notice with its own lock held, which recording an event takes too.
	s.config.Screen.Open(func(notice string) { go s.update(func() { s.notify(l, notice) }) })
	s.update(func() { l.since = time.Now() })
	select {
	case <-l.over:
	case <-time.After(left):
		s.lose(l, s.spent())
	case <-ctx.Done():
		s.lose(l, "the attempt has ended")
	}
	s.hands.Lock()
	defer s.hands.Unlock()
	s.config.Screen.Shut()
}

func (s *Server) notify(l *lease, notice string) {
	if s.lease == l {
		l.watcher.notice = notice
	}
}

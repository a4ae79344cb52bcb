package browser

import (
	"context"
	"errors"
	"sync"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

var (
	// errGone says that the document or tab that a command was for no longer exists.
	errGone         = errors.New("the page has gone")
	errChromeExited = protocol.Fail(v1alpha1.ReasonBrowserFailed, "Chrome exited; it may have run out of memory")
)

// conn is the connection to Chrome. Commands can be sent without waiting for each other. Events
// are handled in order, so when a reply is seen, every event before it has been handled.
type conn struct {
	transport chromedp.Transport
	done      chan struct{}

	mu       sync.Mutex
	nextID   int64
	waiting  map[int64]*reply
	sessions map[target.SessionID]*session
}

// session is the part of the connection that speaks to one target: Chrome itself, a tab, or a
// frame in a process of its own.
type session struct {
	conn *conn
	id   target.SessionID
	// handle and ended run on the goroutine that reads the connection: they may send, but never wait.
	handle func(event)
	ended  func()
	// err is guarded by conn.mu.
	err error
}

type event struct {
	session *session
	method  string
	params  jsonv2.Value
}

type reply struct {
	session *session
	done    chan struct{}
	result  jsonv2.Value
	err     error
}

func connect(transport chromedp.Transport, handle func(event)) *session {
	c := &conn{transport: transport, done: make(chan struct{}), waiting: map[int64]*reply{}, sessions: map[target.SessionID]*session{}}
	root := c.open("")
	root.handle = handle
	go c.read()
	return root
}

func (c *conn) open(id target.SessionID) *session {
	s := &session{conn: c, id: id, handle: func(event) {}, ended: func() {}}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.sessions[id] = s
	return s
}

func (c *conn) close() {
	_ = c.transport.Close() // The reader sees any fault.
	<-c.done
}

func (c *conn) read() {
	defer close(c.done)
	for {
		var message cdproto.Message
		if c.transport.Read(context.Background(), &message) != nil {
			break
		}
		c.deliver(&message)
	}
	c.mu.Lock()
	sessions := c.sessions
	c.sessions = map[target.SessionID]*session{}
	c.mu.Unlock()
	for _, s := range sessions {
		s.fail(errChromeExited)
	}
}

func (c *conn) deliver(message *cdproto.Message) {
	c.mu.Lock()
	r, s := c.waiting[message.ID], c.sessions[message.SessionID]
	delete(c.waiting, message.ID)
	c.mu.Unlock()
	if r != nil {
		if r.result = message.Result; message.Error != nil {
			r.err = message.Error
		}
		close(r.done)
	}
	if s == nil || message.Method == "" {
		return
	}
	e := event{session: s, method: string(message.Method), params: message.Params}
	detached, ok := as(e, target.DetachedFromTarget)
	if !ok {
		s.handle(e)
		return
	}
	c.mu.Lock()
	child := c.sessions[detached.SessionID]
	delete(c.sessions, detached.SessionID)
	c.mu.Unlock()
	if child != nil {
		child.ended()
		child.fail(errGone)
	}
}

// fail ends the session's commands, now and to come, with an error.
func (s *session) fail(err error) {
	s.conn.mu.Lock()
	defer s.conn.mu.Unlock()
	s.err = err
	for id, r := range s.conn.waiting {
		if r.session == s {
			delete(s.conn.waiting, id)
			r.err = err
			close(r.done)
		}
	}
}

// send writes a command and does not wait. Once written, it may take effect whatever the reply says.
func send[P, R any](s *session, command cdp.Command[P, R], params P) *reply {
	r := &reply{session: s, done: make(chan struct{})}
	raw, err := jsonv2.Marshal(params, chromedp.DefaultMarshalOptions)
	c := s.conn
	c.mu.Lock()
	if r.err = errors.Join(err, s.err); r.err != nil {
		c.mu.Unlock()
		close(r.done)
		return r
	}
	c.nextID++
	id := c.nextID
	c.waiting[id] = r
	c.mu.Unlock()
	message := &cdproto.Message{ID: id, SessionID: s.id, Method: cdproto.MethodType(command.Method), Params: raw}
	if c.transport.Write(context.Background(), message) != nil {
		s.fail(errChromeExited)
	}
	return r
}

func (r *reply) wait(ctx context.Context) error {
	select {
	case <-r.done:
		return r.err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// call sends a command and returns its result.
func call[P, R any](ctx context.Context, s *session, command cdp.Command[P, R], params P) (R, error) {
	return start(ctx, s, command, params)()
}

// start sends a command, unless the context has ended, and returns the wait for its result.
func start[P, R any](ctx context.Context, s *session, command cdp.Command[P, R], params P) func() (R, error) {
	if ctx.Err() != nil {
		return func() (result R, err error) { return result, context.Cause(ctx) }
	}
	r := send(s, command, params)
	return func() (result R, err error) {
		if err := r.wait(ctx); err != nil {
			return result, err
		}
		return result, jsonv2.Unmarshal(r.result, &result, chromedp.DefaultUnmarshalOptions)
	}
}

func waitAll(ctx context.Context, replies ...*reply) error {
	for _, r := range replies {
		if err := r.wait(ctx); err != nil {
			return err
		}
	}
	return nil
}

// as decodes an event if it is of a kind.
func as[E any](e event, kind cdp.Event[E]) (*E, bool) {
	if e.method != kind.Method {
		return nil, false
	}
	params := new(E)
	return params, jsonv2.Unmarshal(e.params, params, chromedp.DefaultUnmarshalOptions) == nil
}

// on calls handle if the event is of a kind.
func on[E any](e event, kind cdp.Event[E], handle func(*E)) {
	if params, ok := as(e, kind); ok {
		handle(params)
	}
}

// refused reports whether Chrome answered a command with an error of its own.
func refused(err error) bool {
	_, ok := errors.AsType[*cdproto.Error](err)
	return ok
}

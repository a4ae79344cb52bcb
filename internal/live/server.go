package live

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"io"
	"log"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// MaxWatchers is how many connections an attempt takes at once.
	MaxWatchers = 16

	heartbeat     = time.Second
	writeTimeout  = 30 * time.Second
	closePatience = 500 * time.Millisecond
	maxUnseen     = 2
	maxWords      = 200
)

// Screen is the browser of one attempt.
type Screen interface {
	// Watch calls show with each change until ctx ends. It runs only while someone watches.
	Watch(ctx context.Context, show func(Sight))
	// Open lets a person's input through until Shut. notice is told what the browser refuses meanwhile, and must not block.
	Open(notice func(string))
	Input(ctx context.Context, in Input) error
	Shut()
	// Shown names the tab that is watched.
	Shown() string
}

// Sight is news of the screen. With neither a Picture nor Trouble, the last picture still holds.
type Sight struct {
	Tab     string
	Picture []byte
	Trouble string
}

// Event is a line for the trace: watch, leave, acquire, renew, release or refuse.
type Event struct{ Event, Reason, Holder, Stream, Tab, Pod string }

// Config is what a Server works with.
type Config struct {
	Screen Screen
	Record func(Event)
	// Limit is how long the attempt may be under control in all.
	Limit time.Duration
	// Forbidden, if set, says why nobody may take control.
	Forbidden string
}

// Server is one attempt's live view. Until someone connects, it does nothing.
type Server struct {
	config Config
	stream string
	ctx    context.Context //nolint:containedctx // It is the Server's life, which no one call spans.
	stop   context.CancelFunc
	// running counts the goroutines that may use the Screen or the trace.
	running sync.WaitGroup
	// wanted has a token once a lease waits for the Run to pause.
	wanted chan struct{}
	acts   atomic.Int64
	// hands is held while input is on its way, so that none follows the end of a lease.
	hands sync.Mutex

	mu       sync.Mutex
	door     Door
	watchers map[*watcher]bool
	feed     *feed
	lease    *lease
	// ended is the last lease, for a holder who comes back too late.
	ended *lease
	used  time.Duration
}

// feed is the Screen's stream, for as long as it has watchers.
type feed struct {
	Sight
	number int
	stop   context.CancelFunc
}

// watcher is one connection. Its fields are guarded by the Server's mu.
type watcher struct {
	Person
	changed chan struct{}
	unseen  int
	lost    bool
	notice  string
}

// NewServer returns a Server that has no Door yet.
func NewServer(config Config) *Server {
	ctx, stop := context.WithCancel(context.Background())
	return &Server{config: config, stream: rand.Text()[:12], ctx: ctx, stop: stop, wanted: make(chan struct{}, 1), watchers: map[*watcher]bool{}}
}

// Serve takes callers with the Door's key until Close, and closes the listener.
func (s *Server) Serve(door Door) error {
	defer door.Listener.Close()
	s.update(func() { s.door = door })
	config := sync.OnceValues(func() (*tls.Config, error) { return pinned(door.Key, runnerSide, callerSide) })
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+path, s.accept)
	// A page can knock as often as it likes, and must not fill the log.
	server := &http.Server{Handler: mux, ReadHeaderTimeout: dialTimeout, IdleTimeout: dialTimeout, ErrorLog: log.New(io.Discard, "", 0)}
	defer context.AfterFunc(s.ctx, func() { _ = server.Close() })()
	err := server.Serve(tls.NewListener(door.Listener, &tls.Config{GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) { return config() }}))
	if s.ctx.Err() != nil {
		return nil
	}
	return err
}

// Close ends the lease and the stream. Afterwards nothing is recorded, and the Screen is left alone.
func (s *Server) Close() {
	s.update(func() {
		s.end(s.lease, "the attempt has ended", true)
		s.stop()
	})
	s.running.Wait()
}

// update changes the state, and has each watcher told.
func (s *Server) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	for w := range s.watchers {
		signal(w.changed)
	}
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func (s *Server) record(event, who, reason string) {
	s.config.Record(Event{Event: event, Holder: who, Reason: reason, Stream: s.stream, Tab: s.config.Screen.Shown(), Pod: s.door.Pod})
}

func clip(text string) string {
	runes := []rune(text)
	return string(runes[:min(len(runes), maxWords)])
}

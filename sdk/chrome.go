package sdk

import (
	"context"
	"errors"
	"sync"

	"rote.dev/rote/internal/browser"
)

// launch is one Chrome, starting or started.
type launch struct {
	cancel context.CancelFunc
	done   chan struct{}
	chrome *browser.Chrome
	err    error
}

func (l *launch) wait(ctx context.Context) (*browser.Chrome, error) {
	select {
	case <-l.done:
		return l.chrome, l.err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (l *launch) close() error {
	defer l.cancel()
	select {
	case <-l.done:
	default:
		l.cancel()
		<-l.done
	}
	if l.err != nil {
		return nil
	}
	return l.chrome.Close()
}

// sharedChrome is the Chrome of a Client's Runs.
type sharedChrome struct {
	mu      sync.Mutex
	current *launch
	// Other Runs may still be using a retired Chrome, so it is kept until close.
	retired []*launch
	closed  bool
}

// start returns the current Chrome, launching it if there is none.
func (s *sharedChrome) start() *launch {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current != nil {
		return s.current
	}
	// Chrome outlives the Run that first asks for it.
	ctx, cancel := context.WithCancel(context.Background())
	l := &launch{cancel: cancel, done: make(chan struct{})}
	s.current = l
	go func(closed bool) {
		defer close(l.done)
		if closed {
			l.err = errors.New("the Client is closed; make another with sdk.New")
			return
		}
		l.chrome, l.err = browser.Launch(ctx, browser.Options{})
	}(s.closed)
	return l
}

// retire makes the next Run start another Chrome.
func (s *sharedChrome) retire(l *launch) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current == l {
		s.current, s.retired = nil, append(s.retired, l)
	}
}

func (s *sharedChrome) close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var errs []error
	for _, l := range append(s.retired, s.current) {
		if l != nil {
			errs = append(errs, l.close())
		}
	}
	s.current, s.retired, s.closed = nil, nil, true
	return errors.Join(errs...)
}

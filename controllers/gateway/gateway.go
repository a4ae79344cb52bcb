// Package gateway is the endpoint that runner pods talk to, and through which people look into a Run.
//
// It keeps no state: all that it is told goes to the Run's status.runner, by compare-and-swap on the
// uncached Run, and the controller draws the conclusions. Only the turn to repair goes to the
// Automation's status, in the same way. So any replica can serve any call.
package gateway

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rote.dev/rote/internal/blob"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/signin"
)

// +kubebuilder:rbac:groups=authentication.k8s.io,resources=tokenreviews,verbs=create

const (
	// maxCalls bounds the memory, and the load on the API server, that callers can cause. The rest try again.
	maxCalls    = 32
	callTimeout = 15 * time.Second
)

// Server serves the gateway. It is a manager.Runnable that needs no lease.
type Server struct {
	// Client must read from the API server, not from a cache.
	Client client.Client
	// Namespaces are the only ones served. Empty means all.
	Namespaces []string
	// Objects gives the lookups of a namespace.
	Objects     func(namespace string) plan.Objects
	Bucket      *blob.S3
	Vault       *signin.Vault
	Listener    net.Listener
	Certificate tls.Certificate
	Clock       clock.PassiveClock
	Log         logr.Logger
	// Offers wakes the runners of pooled Jobs.
	Offers *Offers

	reviews reviews
	lists   plan.Lists
}

// NeedLeaderElection is false, since every replica serves.
func (s *Server) NeedLeaderElection() bool { return false }

// Start serves until ctx ends, and then lets the calls under way finish.
func (s *Server) Start(ctx context.Context) error {
	slots := make(chan struct{}, maxCalls)
	mux := http.NewServeMux()
	mux.Handle("POST "+protocol.PathNext, s.next(ctx, slots))
	mux.Handle("POST "+protocol.PathClaim, route(s, slots, s.claim))
	mux.Handle("POST "+protocol.PathProgress, route(s, slots, s.progress))
	mux.Handle("POST "+protocol.PathCommit, route(s, slots, s.commit))
	mux.Handle("POST "+protocol.PathRecall, route(s, slots, s.recall))
	mux.Handle("POST "+protocol.PathRemember, route(s, slots, s.remember))
	mux.Handle("POST "+protocol.PathAsk, route(s, slots, s.ask))
	mux.Handle("POST "+protocol.PathTurn, route(s, slots, s.turn))
	mux.Handle("POST "+protocol.PathSignIn, route(s, slots, s.signIn))
	mux.Handle("POST "+protocol.PathVerdict, route(s, slots, s.verdict))
	mux.Handle("POST "+protocol.PathUpload, route(s, slots, s.upload))
	mux.Handle("POST "+protocol.PathResult, route(s, slots, s.result))
	mux.Handle("GET "+protocol.PathHealth, s.health(ctx))
	s.serveVisitors(ctx, mux)
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "the gateway has no such call; use the runner image of the manager's version", http.StatusNotFound)
	})
	server := &http.Server{
		Handler:           mux,
		TLSConfig:         &tls.Config{Certificates: []tls.Certificate{s.Certificate}, MinVersion: tls.VersionTLS13},
		Protocols:         new(http.Protocols),
		ReadHeaderTimeout: 5 * time.Second, ReadTimeout: callTimeout, WriteTimeout: 2 * callTimeout, IdleTimeout: time.Minute,
		MaxHeaderBytes: 32 << 10,
		// A TCP probe or a port scan would otherwise log a failed handshake each time.
		ErrorLog: log.New(io.Discard, "", 0),
	}
	server.Protocols.SetHTTP1(true)
	failed := make(chan error, 1)
	go func() { failed <- server.ServeTLS(s.Listener, "", "") }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), callTimeout)
	defer cancel()
	if err := server.Shutdown(closing); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	// Only a person's download lasts this long.
	return server.Close()
}

// route answers a call in JSON.
func route[In any](s *Server, slots chan struct{}, call func(context.Context, caller, In) (any, error)) http.HandlerFunc {
	serve := bounded(s, slots, call)
	return func(w http.ResponseWriter, r *http.Request) {
		if out, err := serve(w, r); !s.failed(w, r, err) {
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(out) // A caller that misses the answer asks again.
		}
	}
}

// bounded wraps a call with what all share: a bound on load, authentication, and JSON in.
func bounded[In, Out any](s *Server, slots chan struct{}, call func(context.Context, caller, In) (Out, error)) func(http.ResponseWriter, *http.Request) (Out, error) {
	return func(w http.ResponseWriter, r *http.Request) (none Out, _ error) {
		ctx, cancel := context.WithTimeout(r.Context(), callTimeout)
		defer cancel()
		if err := take(slots); err != nil {
			return none, err
		}
		defer func() { <-slots }()
		who, err := s.authenticate(ctx, r)
		if err != nil {
			return none, err
		}
		var in In
		if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, protocol.MaxRequestBytes)).Decode(&in); err != nil {
			return none, badBody(err)
		}
		return call(ctx, who, in)
	}
}

// failed answers with the error, if there is one.
func (s *Server) failed(w http.ResponseWriter, r *http.Request, err error) bool {
	if refusal, ok := errors.AsType[*protocol.Refusal](err); ok {
		http.Error(w, refusal.Message, refusal.Status)
	} else if err != nil {
		s.Log.Error(err, "A runner's call failed, and will be tried again", "path", r.URL.Path)
		http.Error(w, "the gateway could not serve the call; see the manager's log", http.StatusServiceUnavailable)
	}
	return err != nil
}

// take waits a moment for a slot.
func take(slots chan struct{}) error {
	select {
	case slots <- struct{}{}:
		return nil
	case <-time.After(time.Second):
		return refuse(http.StatusTooManyRequests, "the gateway is busy")
	}
}

func badBody(err error) error {
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return refuse(http.StatusRequestEntityTooLarge, "the request exceeds %d MiB", protocol.MaxRequestBytes>>20)
	}
	if _, ok := errors.AsType[net.Error](err); ok {
		return refuse(http.StatusRequestTimeout, "the request did not arrive whole")
	}
	return refuse(http.StatusBadRequest, "the request is not the JSON of this call: %v", err)
}

func refuse(status int, format string, args ...any) error {
	return &protocol.Refusal{Status: status, Message: fmt.Sprintf(format, args...)}
}

package gateway

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

// People's calls have bounds of their own, so that they take nothing from runners' calls.
const (
	maxChecks            = 8
	maxReads, maxStreams = 32, 32
	// maxEach keeps one person from taking all the reads, or all the streams.
	maxEach = 12
)

// visitor is a person who has shown a ticket for a Run.
type visitor struct {
	protocol.Ticket
	run    *v1alpha1.Run
	secret string
}

// serveVisitors adds the calls of people, who come through the API server's proxy. Streams end with ctx.
func (s *Server) serveVisitors(ctx context.Context, mux *http.ServeMux) {
	const run = "GET " + protocol.PathRuns + "{namespace}/{name}"
	checks, reads, streams := make(chan struct{}, maxChecks), &places{most: maxReads}, &places{most: maxStreams}
	mux.Handle(run+protocol.PathArtifacts, s.visit(checks, reads, s.listArtifacts))
	mux.Handle(run+protocol.PathArtifact, s.visit(checks, reads, s.readArtifact))
	mux.Handle(run+protocol.PathLive, s.visit(checks, streams, func(w http.ResponseWriter, r *http.Request, who visitor) error {
		return s.watch(ctx, w, r, who)
	}))
}

// visit wraps a call with what all of a person's share: the ticket, and the bounds.
func (s *Server) visit(checks chan struct{}, room *places, call func(http.ResponseWriter, *http.Request, visitor) error) http.HandlerFunc {
	serve := func(w http.ResponseWriter, r *http.Request) error {
		if err := take(checks); err != nil {
			return err
		}
		who, err := s.admit(r.Context(), client.ObjectKey{Namespace: r.PathValue("namespace"), Name: r.PathValue("name")}, r.Header.Get(protocol.HeaderTicket))
		<-checks
		if err != nil {
			return err
		}
		if !room.enter(who.Holder) {
			return refuse(http.StatusTooManyRequests, "the gateway serves %d such calls at once, and %d for one person; close a view, or try again", room.most, maxEach)
		}
		defer room.leave(who.Holder)
		return call(w, r, who)
	}
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set(protocol.HeaderGateway, "1")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		err := serve(w, r)
		if refusal, ok := errors.AsType[*protocol.Refusal](err); ok {
			http.Error(w, refusal.Message, refusal.Status)
		} else if err != nil && r.Context().Err() == nil {
			s.Log.Error(err, "A person's call failed", "path", r.URL.Path)
			http.Error(w, "the gateway could not serve the call; see the manager's log", http.StatusServiceUnavailable)
		}
	}
}

// admit finds a secret's ticket on the uncached Run. Its refusal does not tell whether there is such a Run.
func (s *Server) admit(ctx context.Context, key client.ObjectKey, secret string) (visitor, error) {
	refusal := refuse(http.StatusForbidden, "the call needs a ticket that holds for this Run")
	if len(secret) < minNonce || len(validation.IsDNS1123Label(key.Namespace))+len(validation.IsDNS1123Subdomain(key.Name)) > 0 {
		return visitor{}, refusal
	}
	if err := s.serves(key.Namespace); err != nil {
		return visitor{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	run := &v1alpha1.Run{}
	if err := s.Client.Get(ctx, key, run); apierrors.IsNotFound(err) {
		return visitor{}, refusal
	} else if err != nil {
		return visitor{}, err
	}
	ticket, holds := protocol.ParseTicket(run.Annotations[protocol.TicketKey(run, secret)], s.Clock.Now())
	if !holds {
		return visitor{}, refusal
	}
	return visitor{ticket, run, secret}, nil
}

// places counts the calls under way, in all and by person.
type places struct {
	most  int
	mu    sync.Mutex
	taken int
	by    map[string]int
}

func (p *places) enter(holder string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.taken >= p.most || p.by[holder] >= maxEach {
		return false
	}
	if p.by == nil {
		p.by = map[string]int{}
	}
	p.taken++
	p.by[holder]++
	return true
}

func (p *places) leave(holder string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.taken--
	if p.by[holder]--; p.by[holder] == 0 {
		delete(p.by, holder)
	}
}

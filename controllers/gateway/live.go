package gateway

import (
	"context"
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/coder/websocket"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/live"
	"rote.dev/rote/internal/protocol"
)

// recheckInterval is how soon a stream ends once its ticket is gone.
const recheckInterval = 3 * time.Second

// liveKey is the key of the Run's attempt. It follows from the gateway's own, so every replica has it and none keeps it.
func (s *Server) liveKey(run *v1alpha1.Run) ([]byte, error) {
	secret, err := x509.MarshalPKCS8PrivateKey(s.Certificate.PrivateKey)
	if err != nil {
		return nil, err
	}
	return live.KeyFor(secret, string(run.UID), run.Status.Attempt.Number), nil
}

// endpointOf takes the address from the pod that holds the claim. Should the address have passed to
// another pod since, that one lacks the key.
func (s *Server) endpointOf(ctx context.Context, run *v1alpha1.Run) (live.Endpoint, error) {
	claim := run.Status.Runner
	if run.Status.Phase.Finished() || (claim != nil && claim.Done) {
		return live.Endpoint{}, ended(run)
	} else if claim == nil || run.Status.Attempt == nil {
		return live.Endpoint{}, refuse(http.StatusGone, "Run %s has no runner yet", run.Name)
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	var pod corev1.Pod
	if err := s.Client.Get(ctx, client.ObjectKey{Namespace: run.Namespace, Name: claim.Pod}, &pod); client.IgnoreNotFound(err) != nil {
		return live.Endpoint{}, err
	}
	if string(pod.UID) != claim.PodUID || pod.Status.PodIP == "" {
		return live.Endpoint{}, refuse(http.StatusGone, "pod %s is gone, or has no address yet", claim.Pod)
	}
	key, err := s.liveKey(run)
	return live.Endpoint{Address: net.JoinHostPort(pod.Status.PodIP, strconv.Itoa(live.Port)), Key: key}, err
}

// watch relays between a person and the Run's runner, until either goes, or the ticket, or the server.
func (s *Server) watch(serving context.Context, w http.ResponseWriter, r *http.Request, who visitor) error {
	endpoint, err := s.endpointOf(r.Context(), who.run)
	if err != nil {
		return err
	}
	runner, err := live.Dial(r.Context(), endpoint, live.Person{Name: who.Holder, MayControl: who.Scope == protocol.ScopeControl})
	if err != nil {
		return refuse(http.StatusBadGateway, "%s; if that lasts, let the manager reach the port %d of runner pods",
			strings.TrimPrefix(err.Error(), live.ErrNoStream.Error()+": "), live.Port)
	}
	defer runner.CloseNow() //nolint:errcheck // The relay has closed it, if it began.
	person, err := websocket.Accept(w, r, nil)
	if err != nil {
		return nil //nolint:nilerr // Accept has answered.
	}
	s.Log.Info("A person watches a Run", "run", client.ObjectKeyFromObject(who.run), "holder", who.Holder, "scope", who.Scope)
	ctx, cancel := context.WithCancel(serving)
	defer cancel()
	go func() {
		if s.awaitLapse(ctx, who) {
			// The runner goes first, so that no input passes while the person's side takes its time to close.
			const reason = "the ticket was not renewed"
			_ = runner.Close(websocket.StatusPolicyViolation, reason)
			_ = person.Close(websocket.StatusPolicyViolation, reason)
		}
	}()
	_ = live.Relay(ctx, person, runner) // Both sides have been told why.
	return nil
}

// awaitLapse reports that the visitor's ticket no longer holds as it did, unless ctx ends first.
// While the API server does not answer, the ticket lasts as long as it last said.
func (s *Server) awaitLapse(ctx context.Context, who visitor) bool {
	for expiry := who.Expiry; ; {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(recheckInterval):
		}
		now, err := s.admit(ctx, client.ObjectKeyFromObject(who.run), who.secret)
		if err == nil {
			expiry = now.Expiry
		}
		_, refused := errors.AsType[*protocol.Refusal](err)
		if refused || s.Clock.Now().After(expiry) || (err == nil && (now.Scope != who.Scope || now.Holder != who.Holder)) {
			return true
		}
	}
}

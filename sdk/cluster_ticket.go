package sdk

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

// renewAfter leaves a ticket time for a renewal that fails.
const renewAfter = protocol.TicketLifetime / 3

// tickets are those that a Client has written and may use again.
type tickets struct {
	mu sync.Mutex
	// secret is the source of each ticket's own, so that a renewal or a new connection adds no ticket.
	secret  string
	written map[string]time.Time
}

// ticket returns the secret of a ticket for a Run, which it writes or renews if that is due.
func (c *cluster) ticket(ctx context.Context, run *v1alpha1.Run, scope string) (string, error) {
	t := &c.tickets
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.secret == "" {
		t.secret, t.written = rand.Text(), map[string]time.Time{}
	}
	// The wall clock counts, since the other stands still while a laptop sleeps.
	now := time.Now().Round(0)
	for key, at := range t.written {
		if now.Sub(at).Abs() >= renewAfter {
			delete(t.written, key)
		}
	}
	// What the gateway is shown for one Run is of no use for another.
	secret := protocol.Hash(t.secret, string(run.UID), scope)
	if _, fresh := t.written[secret]; !fresh {
		if err := c.writeTicket(ctx, run, scope, secret); err != nil {
			return "", err
		}
		t.written[secret] = now
	}
	return secret, nil
}

func (c *cluster) forgetTicket(secret string) {
	c.tickets.mu.Lock()
	defer c.tickets.mu.Unlock()
	delete(c.tickets.written, secret)
}

func (c *cluster) writeTicket(ctx context.Context, run *v1alpha1.Run, scope, secret string) error {
	user, now, err := c.whoAndWhen(ctx)
	if err != nil {
		return fmt.Errorf("asking %s who you are: %w", c.host, err)
	}
	ticket := protocol.Ticket{Scope: scope, Expiry: now.Add(protocol.TicketLifetime), Holder: user}
	patch, _ := json.Marshal(map[string]any{"metadata": map[string]any{ // These all encode.
		"uid": run.UID, "annotations": map[string]string{protocol.TicketKey(run, secret): ticket.String()},
	}})
	err = c.api.Patch(types.MergePatchType).Namespace(run.Namespace).Resource("runs").Name(run.Name).Timeout(requestTimeout).Body(patch).Do(ctx).Error()
	switch {
	case apierrors.IsNotFound(err), apierrors.IsConflict(err), apierrors.IsInvalid(err) && strings.Contains(err.Error(), "metadata.uid"):
		return deletedError(run.Name)
	case apierrors.IsForbidden(err) && strings.Contains(err.Error(), "tickets at a time"):
		return err
	case apierrors.IsForbidden(err):
		return asInputError(&deniedError{user, run, err})
	}
	return err
}

// deniedError is the API server's refusal of a ticket.
type deniedError struct {
	user  string
	run   *v1alpha1.Run
	cause error
}

func (e *deniedError) Error() string {
	return fmt.Sprintf("%s may not see the artifacts or the screen of Run %s: that takes the verbs %s and patch on runs; ask for Rote's inspector role in the namespace %s",
		e.user, e.run.Name, protocol.ScopeInspect, e.run.Namespace)
}

func (e *deniedError) Unwrap() error { return e.cause }

// whoAndWhen asks the API server for the user's name, and takes its time, since this machine's may be wrong.
func (c *cluster) whoAndWhen(ctx context.Context) (user string, now time.Time, err error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	address := c.api.Post().AbsPath("/apis/authentication.k8s.io/v1/selfsubjectreviews").URL()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address.String(), strings.NewReader(`{"apiVersion":"authentication.k8s.io/v1","kind":"SelfSubjectReview"}`))
	if err != nil {
		return "", now, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := c.http.Do(request)
	if err != nil {
		return "", now, err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return "", now, errors.New(messageOf(response))
	}
	var review struct {
		Status struct{ UserInfo struct{ Username string } }
	}
	if err := json.NewDecoder(response.Body).Decode(&review); err != nil {
		return "", now, err
	}
	if now, err = http.ParseTime(response.Header.Get("Date")); err != nil {
		now = time.Now()
	}
	return review.Status.UserInfo.Username, now, nil
}

package sdk

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/coder/websocket"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/blob"
	"rote.dev/rote/internal/live"
	"rote.dev/rote/internal/protocol"
)

// gatewayURL is the address of a call about a Run, through the API server's proxy for the gateway's Service.
func (c *cluster) gatewayURL(run *v1alpha1.Run, call string, query url.Values) string {
	namespace, name, _ := strings.Cut(run.Status.Gateway, "/")
	address := c.api.Get().AbsPath("/api/v1/namespaces", namespace, "services", "https:"+name+":gateway", "proxy", protocol.PathRuns, run.Namespace, run.Name, call).URL()
	address.RawQuery = query.Encode()
	return address.String()
}

// messageOf gives what a refusal says, whether the API server or the gateway wrote it.
func messageOf(response *http.Response) string {
	text, _ := io.ReadAll(io.LimitReader(response.Body, 4<<10))
	var status struct{ Message string }
	_ = json.Unmarshal(text, &status) // The gateway's is plain text.
	return cmp.Or(status.Message, strings.TrimSpace(string(text)), response.Status)
}

// refusalOf returns a *protocol.Refusal only for the gateway's own answer.
func refusalOf(run *v1alpha1.Run, response *http.Response) error {
	message := messageOf(response)
	switch {
	case response.Header.Get(protocol.HeaderGateway) != "":
		return &protocol.Refusal{Status: response.StatusCode, Message: message}
	case response.StatusCode == http.StatusForbidden:
		return inputErrorf("the gateway %s can be reached only with the verb get on its services/proxy, which Rote's gateway-proxy role has: %s", run.Status.Gateway, message)
	}
	return fmt.Errorf("the API server cannot reach the gateway %s: %s; check that the manager is ready, and that the API server may connect to its port 8443", run.Status.Gateway, message)
}

func refusedWith(err error, status int) bool {
	refusal, ok := errors.AsType[*protocol.Refusal](err)
	return ok && refusal.Status == status
}

// fetch makes one of a person's calls. It waits a while for a busy gateway, and replaces a ticket that has been removed.
func (c *cluster) fetch(ctx context.Context, run *v1alpha1.Run, call string, query url.Values) (io.ReadCloser, error) {
	const firstDelay, lastDelay = 20 * time.Millisecond, 3 * time.Second
	replaced := false
	for delay := firstDelay; ; delay *= 2 {
		secret, err := c.ticket(ctx, run, protocol.ScopeInspect)
		if err != nil {
			return nil, err
		}
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.gatewayURL(run, call, query), nil)
		if err != nil {
			return nil, err
		}
		request.Header.Set(protocol.HeaderTicket, secret)
		response, err := c.http.Do(request)
		if err != nil {
			return nil, err
		} else if response.StatusCode == http.StatusOK {
			return response.Body, nil
		}
		err = refusalOf(run, response)
		response.Body.Close()
		if refusedWith(err, http.StatusForbidden) && !replaced {
			c.forgetTicket(secret)
			replaced = true
		} else if !refusedWith(err, http.StatusTooManyRequests) || delay > lastDelay {
			return nil, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(delay):
		}
	}
}

func (c *cluster) listArtifacts(ctx context.Context, run *v1alpha1.Run) (objects []blob.Object, err error) {
	// A Run that has had no attempt names no gateway, and has stored nothing.
	if run.Status.Gateway == "" {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	body, err := c.fetch(ctx, run, protocol.PathArtifacts, nil)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	return objects, json.NewDecoder(body).Decode(&objects)
}

func (c *cluster) readArtifact(ctx context.Context, run *v1alpha1.Run, name string, offset, length int64) (io.ReadCloser, error) {
	absent := &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	if run.Status.Gateway == "" {
		return nil, absent
	}
	body, err := c.fetch(ctx, run, protocol.PathArtifact, url.Values{"name": {name}, "offset": {strconv.FormatInt(offset, 10)}, "length": {strconv.FormatInt(length, 10)}})
	if refusedWith(err, http.StatusNotFound) {
		return nil, absent
	}
	return body, err
}

// live connects with the wider ticket that the user may have, and renews that while the connection is open.
func (c *cluster) live(ctx context.Context, run *v1alpha1.Run) (*websocket.Conn, error) {
	run, err := c.reread(ctx, run)
	if err != nil {
		return nil, err
	} else if run.Status.Gateway == "" || run.Status.Runner == nil {
		return nil, fmt.Errorf("%w: Run %s has no runner at the moment", live.ErrNoStream, run.Name)
	}
	scope := protocol.ScopeControl
	secret, err := c.ticket(ctx, run, scope)
	if _, denied := errors.AsType[*deniedError](err); denied {
		scope = protocol.ScopeInspect
		secret, err = c.ticket(ctx, run, scope)
	}
	if err != nil {
		return nil, err
	}
	open, closed := context.WithCancel(context.WithoutCancel(ctx))
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	//nolint:bodyclose // The library closes it.
	conn, response, err := websocket.Dial(ctx, c.gatewayURL(run, protocol.PathLive, nil), &websocket.DialOptions{
		HTTPClient: &http.Client{Transport: closeNotifier{c.http.Transport, closed}}, HTTPHeader: http.Header{protocol.HeaderTicket: {secret}},
	})
	if err != nil {
		closed()
		if response != nil && response.Body != nil {
			err = refusalOf(run, response)
		}
		if refusedWith(err, http.StatusForbidden) {
			c.forgetTicket(secret)
		}
		return nil, fmt.Errorf("%w: %w", live.ErrNoStream, err)
	}
	conn.SetReadLimit(live.MaxFrame)
	go func() {
		for {
			select {
			case <-open.Done():
				return
			case <-time.After(renewAfter / 4):
				_, _ = c.ticket(open, run, scope) // The gateway ends a stream whose ticket has lapsed.
			}
		}
	}()
	return conn, nil
}

// closeNotifier tells when an upgraded connection is closed, which a websocket.Conn does not.
type closeNotifier struct {
	next   http.RoundTripper
	closed func()
}

func (n closeNotifier) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := n.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if stream, upgraded := response.Body.(io.ReadWriteCloser); upgraded {
		response.Body = notifyingStream{stream, n.closed}
	}
	return response, nil
}

type notifyingStream struct {
	io.ReadWriteCloser
	closed func()
}

func (s notifyingStream) Close() error {
	s.closed()
	return s.ReadWriteCloser.Close()
}

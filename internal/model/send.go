package model

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/origin"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/secret"
)

const (
	// retries is how often the SDKs repeat a request after a 408, 409, 429, 5xx or a lost connection.
	retries = 4
	// callTimeout limits a call with its retries.
	callTimeout = 10 * time.Minute
	// maxRetryAfter is the longest pause that a server may ask for and still be waited for.
	maxRetryAfter    = time.Minute
	maxResponseBytes = 8 << 20
	maxRedirects     = 5
	maxQuoted        = 300
)

// exchange is the HTTP side of one call. It keeps the last response, so that a failure is explained
// in one way for every provider, and for proxies that answer in no provider's format.
type exchange struct {
	client *Client
	// abort ends the call with no further retry.
	abort  context.CancelCauseFunc
	status int
	body   []byte
}

func (c *Client) send(ctx context.Context, request Request, maxTokens int64) (*Reply, error) {
	limited, cancel := context.WithTimeoutCause(ctx, callTimeout,
		unavailable("the model %s did not answer within %s; check the server at %s", c.Name(), callTimeout, origin.Of(c.spec.BaseURL)))
	defer cancel()
	call, abort := context.WithCancelCause(limited)
	defer abort(nil)

	e := &exchange{client: c, abort: abort}
	reply, err := c.provider.complete(call, &http.Client{Transport: e, CheckRedirect: e.checkRedirect}, request, maxTokens)
	switch {
	case err == nil:
		return reply, nil
	case call.Err() != nil:
		return nil, context.Cause(call)
	}
	return nil, e.explain(err)
}

// mayCall reports whether a request, which carries the key and the page, may go to the address.
func (c *Client) mayCall(address string) bool {
	if c.spec.APIKey.Text == "" {
		return origin.Of(address) == origin.Of(c.spec.BaseURL)
	}
	return c.spec.APIKey.Origins.Allows(address)
}

func (e *exchange) checkRedirect(next *http.Request, via []*http.Request) error {
	var err error
	switch c, address := e.client, next.URL.String(); {
	case !c.mayCall(address):
		err = protocol.Fail(v1alpha1.ReasonOriginNotAllowed, "the server of the model %s redirects to %q, where its key may not go; "+
			"set the base URL to the final address", c.Name(), e.quote(origin.Of(address)))
	case len(via) > maxRedirects:
		err = unavailable("the server of the model %s keeps redirecting; set the base URL to the final address", c.Name())
	default:
		return nil
	}
	e.abort(err)
	return err
}

// RoundTrip implements http.RoundTripper.
func (e *exchange) RoundTrip(request *http.Request) (*http.Response, error) {
	e.status, e.body = 0, nil
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxResponseBytes+1))
	_ = response.Body.Close()
	if len(body) > maxResponseBytes {
		err = unavailable("the answer of the model %s is over %d MiB; check its base URL", e.client.Name(), maxResponseBytes>>20)
		e.abort(err)
	}
	if err != nil {
		return nil, err
	}
	e.status, e.body = response.StatusCode, body
	response.Body = io.NopCloser(bytes.NewReader(body))
	if seconds, err := strconv.ParseFloat(response.Header.Get("Retry-After"), 64); err == nil && seconds > maxRetryAfter.Seconds() {
		response.Header.Set("X-Should-Retry", "false")
	}
	return response, nil
}

func (e *exchange) explain(err error) error {
	name, server := e.client.Name(), origin.Of(e.client.spec.BaseURL)
	if e.status == 0 {
		if cause := errors.Unwrap(err); cause != nil {
			err = cause
		}
		return unavailable("cannot reach the model %s at %s: %s; check its base URL and the network", name, server, e.quote(err.Error()))
	}
	cure := "check the model's name, and that it takes tools and images"
	switch {
	case e.status < http.StatusBadRequest:
		cure = fmt.Sprintf("that is not a reply of the %s API, so check the provider and the base URL", e.client.spec.Provider)
	case e.status == http.StatusUnauthorized, e.status == http.StatusForbidden:
		cure = "check the API key, and that it may use this model"
	case e.status == http.StatusNotFound, e.status == http.StatusMethodNotAllowed:
		cure = "check the model's name and the base URL, which ends in /v1 for openai and not for anthropic"
	case e.status == http.StatusTooManyRequests, e.status == http.StatusPaymentRequired:
		cure = "check the account's rate limit and credit, or try again later"
	case e.status >= http.StatusInternalServerError:
		cure = "the provider is failing, so try again later"
	}
	return unavailable("the model %s at %s answered %d: %q; %s", name, server, e.status, e.quote(e.said()), cure)
}

// said returns the message in an error of either API, or else the whole body.
func (e *exchange) said() string {
	var body struct {
		Error struct {
			Message string `json:"message"`
		} `json:"error"`
	}
	if json.Unmarshal(e.body, &body) == nil && body.Error.Message != "" {
		return body.Error.Message
	}
	return string(e.body)
}

// quote makes a server's words fit for a message. Servers repeat a key that they refuse.
func (e *exchange) quote(text string) string {
	text = secret.NewRedactor(e.client.spec.APIKey).String(e.client.redactor.String(text))
	return fmt.Sprintf("%.*s", maxQuoted, strings.Join(strings.Fields(text), " "))
}

var errNoMessage = errors.New("the reply holds no message")

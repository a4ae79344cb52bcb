// Package webhook tells a receiver of a Run's event, signed by the Standard Webhooks scheme.
// It makes one try; plan says when, and keeps the count.
package webhook

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sync/semaphore"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/blob"
	"rote.dev/rote/internal/plan"
)

// Timeout is how long a receiver has to answer.
const Timeout = 15 * time.Second

// Store holds the artifacts of Runs.
type Store interface {
	blob.Store
	blob.Reader
}

// Sender sends events. It is safe for concurrent use.
type Sender struct {
	store     Store
	transport *http.Transport
	// large bounds the memory that large outputs take together.
	large *semaphore.Weighted
	// shares has the part of that which each namespace may take.
	shares sync.Map
}

// NewSender returns a Sender for the Runs whose artifacts are in store.
func NewSender(store Store, reach Reach) *Sender {
	// There is no proxy: it would be the only address that the dialer saw.
	transport := &http.Transport{DialContext: reach.dial, DisableKeepAlives: true, DisableCompression: true, MaxResponseHeaderBytes: 64 << 10}
	return &Sender{store: store, transport: transport, large: semaphore.NewWeighted(8 * MaxOutput)}
}

// hold waits for room for an output. Receivers that hang can fill only their own namespace's share.
func (s *Sender) hold(ctx context.Context, namespace string, size int64) (release func(), err error) {
	stored, _ := s.shares.LoadOrStore(namespace, semaphore.NewWeighted(2*MaxOutput))
	share := stored.(*semaphore.Weighted)
	if err := share.Acquire(ctx, size); err != nil {
		return func() {}, err
	}
	if err := s.large.Acquire(ctx, size); err != nil {
		return func() { share.Release(size) }, err
	}
	return func() { s.large.Release(size); share.Release(size) }, nil
}

// Send makes one try. On the last, an output that cannot be read is left out rather than the event lost.
func (s *Sender) Send(ctx context.Context, to plan.Receiver, run *v1alpha1.Run, event *v1alpha1.Delivery, last bool) plan.Try {
	body, release, err := s.payload(ctx, run, event, last)
	defer release()
	if err != nil {
		return plan.Try{Problem: "the payload could not be made: " + err.Error()}
	}
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, to.URL, bytes.NewReader(body))
	if err != nil {
		return plan.Try{Problem: "spec.webhook.url is not an address", Final: true}
	}
	timestamp := strconv.FormatInt(time.Now().Unix(), 10)
	request.Header = http.Header{
		"Content-Type": {"application/json"}, "User-Agent": {"Rote"},
		"Webhook-Id": {event.ID}, "Webhook-Timestamp": {timestamp}, "Webhook-Signature": {sign(to.Keys, event.ID, timestamp, body)},
	}
	// Unlike a Client, a Transport follows no redirect.
	response, err := s.transport.RoundTrip(request)
	if err != nil {
		_, refused := errors.AsType[refusal](err)
		return plan.Try{Problem: explain(err), Final: refused}
	}
	defer response.Body.Close()
	return judge(response, time.Now())
}

func sign(keys [][]byte, id, timestamp string, body []byte) string {
	signatures := make([]string, len(keys))
	for i, key := range keys {
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(id + "." + timestamp + "."))
		mac.Write(body)
		signatures[i] = "v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))
	}
	return strings.Join(signatures, " ")
}

func judge(response *http.Response, now time.Time) plan.Try {
	code := response.StatusCode
	problem := strings.TrimSpace(fmt.Sprintf("the receiver answered %d %s", code, http.StatusText(code)))
	switch {
	case code/100 == 2:
		return plan.Try{}
	case code == http.StatusGone:
		return plan.Try{Problem: problem + ", so it is not tried again", Final: true}
	case code/100 == 3:
		problem += "; redirects are not followed, so give the final address in spec.webhook.url"
	}
	return plan.Try{Problem: problem, RetryAfter: retryAfter(response.Header.Get("Retry-After"), now)}
}

// retryAfter reads seconds or a date. Anything else asks for no wait.
func retryAfter(header string, now time.Time) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(header); err == nil {
		return max(at.Sub(now), 0)
	}
	return 0
}

// explain uses words of its own, since the errors of net/http and crypto/tls quote what the other side sent.
func explain(err error) string {
	if refused, ok := errors.AsType[refusal](err); ok {
		return refused.Error()
	}
	_, lookup := errors.AsType[*net.DNSError](err)
	_, certificate := errors.AsType[*tls.CertificateVerificationError](err)
	operation, _ := errors.AsType[*net.OpError](err)
	switch {
	case lookup:
		return "the receiver's name could not be resolved"
	case certificate:
		return "the receiver's certificate is not trusted, has expired or is for another name"
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Sprintf("the receiver did not answer within %s", Timeout)
	case errors.Is(err, context.Canceled):
		return "the try was interrupted"
	case errors.Is(err, syscall.ECONNREFUSED):
		return "the receiver refused the connection"
	case operation != nil && operation.Op == "dial":
		return "the receiver could not be reached"
	}
	return "the receiver broke off, or did not answer in the protocol of its address"
}

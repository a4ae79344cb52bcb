package protocol

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	mathrand "math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"time"
)

const (
	// claimPatience is short of the controller's, so that the runner's own error is what the Run shows.
	claimPatience = 90 * time.Second
	// callPatience outlasts a restart or an upgrade of the manager.
	callPatience   = 5 * time.Minute
	uploadPatience = 45 * time.Second
	callTimeout    = 20 * time.Second
	// progressInterval bounds a Run's writes to the API server, however fast its steps go.
	progressInterval = time.Second
)

// Client is the Host of a runner pod: it talks to the gateway, and uploads to the bucket.
type Client struct {
	url, run, tokenFile, nonce string
	gateway, bucket            *http.Client
	progress                   atomic.Pointer[Progress]
	progressed                 chan struct{}
	// adopted is the digest of the last Script that Turn returned.
	adopted string
}

// NewClient returns a Client for the named Run. It reads tokenFile for each call, since the kubelet renews it.
func NewClient(endpoint Endpoint, run, tokenFile string) (*Client, error) {
	roots := x509.NewCertPool()
	if !strings.HasPrefix(endpoint.URL, "https://") || run == "" || !roots.AppendCertsFromPEM([]byte(endpoint.CA)) {
		return nil, fmt.Errorf("%s, %s or %s is missing or wrong; a runner is started by the manager, for a Run", EnvRun, EnvGatewayURL, EnvGatewayCA)
	}
	return &Client{
		url: endpoint.URL, run: run, tokenFile: tokenFile, nonce: rand.Text(), progressed: make(chan struct{}, 1),
		gateway: &http.Client{Timeout: callTimeout, Transport: &http.Transport{
			DialContext: dial, IdleConnTimeout: 30 * time.Second, MaxIdleConnsPerHost: 8,
			TLSClientConfig: &tls.Config{RootCAs: roots, ServerName: endpoint.Name, MinVersion: tls.VersionTLS13},
		}},
		bucket: newBucketClient(),
	}, nil
}

var dial = (&net.Dialer{Timeout: 5 * time.Second}).DialContext

func newBucketClient() *http.Client {
	return &http.Client{Transport: &http.Transport{
		DialContext: dial, Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: 8,
		TLSHandshakeTimeout: 10 * time.Second, ResponseHeaderTimeout: time.Minute,
	}}
}

// Claim takes the attempt for this process, and returns its Work.
func (c *Client) Claim(ctx context.Context) (Work, error) {
	var work Work
	if err := persist(ctx, claimPatience, func() error { return c.call(ctx, PathClaim, struct{}{}, &work) }); err != nil {
		return Work{}, fmt.Errorf("claiming the Run at %s: %w", c.url, err)
	}
	return work, nil
}

// Report keeps the newest progress for SendProgress. It never blocks.
func (c *Client) Report(progress Progress) {
	c.progress.Store(&progress)
	c.wake()
}

func (c *Client) wake() {
	select {
	case c.progressed <- struct{}{}:
	default:
	}
}

// SendProgress sends what Report keeps, until ctx ends. It returns an error only when the gateway
// says that the attempt is over, and the runner must then stop.
func (c *Client) SendProgress(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-c.progressed:
		}
		err := c.call(ctx, PathProgress, c.progress.Load(), nil)
		if refusal, ok := errors.AsType[*Refusal](err); ok && refusal.Status == http.StatusGone {
			return err
		}
		if err != nil {
			c.wake()
		}
		pause(ctx, progressInterval)
	}
}

// Record keeps the verdict on the Run.
func (c *Client) Record(ctx context.Context, verdict Result) error {
	return c.hand(ctx, PathVerdict, verdict)
}

// Finish hands in the Result, which makes the Run final.
func (c *Client) Finish(ctx context.Context, result Result) error {
	return c.hand(ctx, PathResult, result)
}

func (c *Client) hand(ctx context.Context, path string, result Result) error {
	result.Files = result.Files[:min(len(result.Files), MaxListedFiles)]
	return persist(ctx, callPatience, func() error { return c.call(ctx, path, result, nil) })
}

// Upload stores an artifact, through a URL that is presigned afresh for each try.
func (c *Client) Upload(ctx context.Context, name string, body io.ReadSeeker, size int64) error {
	err := persist(ctx, uploadPatience, func() error {
		var grant UploadGrant
		err := persist(ctx, callPatience, func() error { return c.call(ctx, PathUpload, UploadRequest{Name: name, Size: size}, &grant) })
		if err != nil {
			return err
		}
		return c.put(ctx, grant, body, size)
	})
	if err != nil {
		return fmt.Errorf("storing %s: %w", name, err)
	}
	return nil
}

func (c *Client) put(ctx context.Context, grant UploadGrant, body io.ReadSeeker, size int64) error {
	if _, err := body.Seek(0, io.SeekStart); err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPut, grant.URL, http.NoBody)
	if err != nil {
		return errors.New("the gateway granted an address that is not a URL")
	}
	request.Header, request.ContentLength = grant.Header, size
	if size > 0 {
		// The transport may go on reading after it has returned an error. A pipe cuts it off
		// before the next try rewinds the body.
		reader, writer := io.Pipe()
		copied := make(chan struct{})
		go func() {
			defer close(copied)
			_, err := io.CopyN(writer, body, size)
			writer.CloseWithError(err)
		}()
		defer func() {
			reader.Close()
			<-copied
		}()
		request.Body = reader
	}
	response, err := askBucket(c.bucket, request)
	if err != nil {
		return err
	}
	return response.Body.Close()
}

// askBucket sends a presigned request, and returns its response if that is a success.
func askBucket(client *http.Client, request *http.Request) (*http.Response, error) {
	response, err := client.Do(request)
	if err != nil {
		return nil, fmt.Errorf("the runner cannot reach the bucket at %s: %w", request.URL.Host, withoutURL(err))
	}
	if response.StatusCode/100 != 2 {
		// The body is left out: S3 repeats the signed request in it.
		defer response.Body.Close()
		return nil, &Refusal{Status: response.StatusCode, Message: fmt.Sprintf("the bucket at %s answered %s", request.URL.Host, response.Status)}
	}
	return response, nil
}

// withoutURL keeps a presigned URL, which is a credential, out of an error.
func withoutURL(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err
	}
	return err
}

func (c *Client) call(ctx context.Context, path string, in, out any) error {
	response, err := c.post(ctx, c.gateway, path, in)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	// A body that is left unread takes its connection with it.
	defer io.Copy(io.Discard, response.Body) //nolint:errcheck // The call has been answered.
	if out == nil {
		return nil
	}
	return json.NewDecoder(response.Body).Decode(out)
}

// post returns the gateway's response if that is a success.
func (c *Client) post(ctx context.Context, through *http.Client, path string, in any) (*http.Response, error) {
	body, err := json.Marshal(in)
	if err != nil {
		return nil, &Refusal{Status: http.StatusBadRequest, Message: err.Error()}
	}
	token, err := os.ReadFile(c.tokenFile)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+strings.TrimSpace(string(token)))
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set(HeaderRun, c.run)
	request.Header.Set(HeaderNonce, c.nonce)
	response, err := through.Do(request)
	if err != nil {
		return nil, withoutURL(err)
	}
	if response.StatusCode/100 != 2 {
		defer response.Body.Close()
		text, _ := io.ReadAll(io.LimitReader(response.Body, 4<<10))
		return nil, &Refusal{Status: response.StatusCode, Message: strings.TrimSpace(string(text))}
	}
	return response, nil
}

// persist tries until it succeeds, is refused for good, or has been failing for longer than patience.
func persist(ctx context.Context, patience time.Duration, try func() error) error {
	var giveUp time.Time
	for delay := 50 * time.Millisecond; ; delay = min(2*delay, 2*time.Second) {
		err := try()
		if refusal, ok := errors.AsType[*Refusal](err); err == nil || (ok && refusal.Final()) {
			return err
		}
		if giveUp.IsZero() {
			giveUp = time.Now().Add(patience)
		}
		if time.Now().After(giveUp) || !pause(ctx, delay+mathrand.N(delay/2)) {
			return err
		}
	}
}

// pause reports whether the whole time passed before ctx ended.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

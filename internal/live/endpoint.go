// Package live lets a person watch an attempt's screen, and take control of it. It knows neither Chrome nor Kubernetes.
package live

import (
	"context"
	"crypto/ed25519"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"math/big"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"

	"github.com/coder/websocket"
)

const (
	// Port is where a runner pod listens, if its Work has a LiveKey.
	Port = 7683
	// KeySize is the length of an attempt's key.
	KeySize = sha256.Size
	// MaxFrame bounds a message from the runner.
	MaxFrame = 16 << 20
	// MaxCommand bounds a message to it.
	MaxCommand = 256 << 10

	path        = "/v1/live"
	dialTimeout = 5 * time.Second
)

// ErrNoStream says that no runner with the key listens: the attempt has not begun, has ended, or cannot be reached.
var ErrNoStream = errors.New("there is no stream")

// Endpoint is where an attempt can be watched. The certificates of both sides follow from the key, and
// each side pins the other's, so the key itself is never sent.
type Endpoint struct {
	// Address is a host and a port.
	Address string `json:"address"`
	Key     []byte `json:"key"`
}

// Person is who watches, on the word of whoever holds the key.
type Person struct {
	Name       string
	MayControl bool
}

// Door is the runner's side of an Endpoint: a plain TCP listener, and the key.
type Door struct {
	Listener net.Listener
	Key      []byte
	// Pod is empty outside a cluster.
	Pod string
	// Term is how long a lease lasts unless it is renewed; DefaultTerm if 0.
	Term time.Duration
}

// KeyFor derives an attempt's key from a secret, so that each replica of the manager has it without keeping it.
func KeyFor(secret []byte, runUID string, attempt int32) []byte {
	return derive(secret, fmt.Sprintf("key %s %d", runUID, attempt))
}

func derive(secret []byte, purpose string) []byte {
	mac := hmac.New(sha256.New, secret)
	mac.Write([]byte("rote.dev/live " + purpose))
	return mac.Sum(nil)
}

const runnerSide, callerSide = "runner", "caller"

// pinned is the TLS configuration of one side, which accepts only the other.
func pinned(key []byte, own, other string) (*tls.Config, error) {
	if len(key) != KeySize {
		return nil, fmt.Errorf("the live view's key has %d bytes, not %d", len(key), KeySize)
	}
	private, peer := ed25519.NewKeyFromSeed(derive(key, own)), ed25519.NewKeyFromSeed(derive(key, other)).Public().(ed25519.PublicKey)
	template := &x509.Certificate{SerialNumber: big.NewInt(1)}
	certificate, err := x509.CreateCertificate(nil, template, template, private.Public(), private)
	if err != nil {
		return nil, err
	}
	return &tls.Config{
		MinVersion:   tls.VersionTLS13,
		Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: private}},
		ClientAuth:   tls.RequireAnyClientCert,
		// The pin below takes the place of names and authorities.
		InsecureSkipVerify: true,
		VerifyConnection: func(state tls.ConnectionState) error {
			if len(state.PeerCertificates) == 0 || !peer.Equal(state.PeerCertificates[0].PublicKey) {
				return errors.New("the other side does not have the attempt's key")
			}
			return nil
		},
	}, nil
}

// Dial connects a person to an attempt. Its error wraps ErrNoStream. The context bounds only the connecting.
func Dial(ctx context.Context, to Endpoint, person Person) (*websocket.Conn, error) {
	config, err := pinned(to.Key, callerSide, runnerSide)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoStream, err)
	}
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	query := url.Values{"name": {person.Name}, "control": {strconv.FormatBool(person.MayControl)}}
	address := url.URL{Scheme: "wss", Host: to.Address, Path: path, RawQuery: query.Encode()}
	//nolint:bodyclose // The library closes it.
	conn, _, err := websocket.Dial(ctx, address.String(), &websocket.DialOptions{HTTPClient: &http.Client{Transport: &http.Transport{TLSClientConfig: config}}})
	if err != nil {
		if cause, ok := errors.AsType[*url.Error](err); ok {
			err = cause.Err
		}
		return nil, fmt.Errorf("%w: the runner cannot be reached: %w", ErrNoStream, err)
	}
	conn.SetReadLimit(MaxFrame)
	return conn, nil
}

// Relay passes messages both ways until either side or the context ends, and then closes both
// with the status of the first to go. An orderly end is no error.
func Relay(ctx context.Context, a, b *websocket.Conn) error {
	ended := make(chan error, 2)
	var passing sync.WaitGroup
	defer passing.Wait()
	for from, to := range map[*websocket.Conn]*websocket.Conn{a: b, b: a} {
		from.SetReadLimit(MaxFrame)
		passing.Go(func() { ended <- pass(ctx, from, to) })
	}
	err := <-ended
	status := websocket.CloseError{Code: websocket.StatusGoingAway}
	orderly := errors.As(err, &status) || ctx.Err() != nil
	// One of the two is closed already.
	go func() { _ = a.Close(status.Code, status.Reason) }()
	_ = b.Close(status.Code, status.Reason)
	if orderly {
		return nil
	}
	return err
}

// pass never holds a whole message, so that a relay's memory does not depend on what either side sends.
func pass(ctx context.Context, from, to *websocket.Conn) error {
	buffer := make([]byte, 32<<10)
	for {
		kind, message, err := from.Reader(ctx)
		if err != nil {
			return err
		}
		out, err := to.Writer(ctx, kind)
		if err != nil {
			return err
		}
		if _, err := io.CopyBuffer(out, message, buffer); err != nil {
			return err
		}
		if err := out.Close(); err != nil {
			return err
		}
	}
}

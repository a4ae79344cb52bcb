package protocol

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"
)

const (
	// PathNext takes a NextRequest, and stays open until it can give an Offer.
	PathNext = "/v1/next"
	// EnvRuns takes the place of EnvRun in a pooled Job. It says how many Runs the Job may take.
	EnvRuns = "ROTE_RUNS"
	// AnnotationSeat holds the Seat of a pooled Job.
	AnnotationSeat = "rote.dev/seat"
	// Heartbeat is how often the gateway sends white space to a runner that waits.
	Heartbeat = 15 * time.Second

	seatVersion = 1
)

// NextRequest says that a runner has Chrome up, and is done with all earlier Runs.
type NextRequest struct {
	// Key is known only to the process, which shows it before Chrome has seen any page.
	Key string `json:"key"`
	// Turn counts the process's Runs from 1, this one included.
	Turn int32 `json:"turn"`
}

// Offer names the Run that a waiting runner may claim.
type Offer struct {
	Run string `json:"run"`
}

// Seat says which process speaks for a pooled Job, and which nonce may claim the Run of its present turn.
type Seat struct {
	Version     int       `json:"version"`
	PodUID      string    `json:"podUID"`
	KeyDigest   string    `json:"keyDigest"`
	NonceDigest string    `json:"nonceDigest"`
	Turn        int32     `json:"turn"`
	Since       time.Time `json:"since"`
}

// SeatOf reads a Job's annotations. The Turn is 0 until a runner has called.
func SeatOf(annotations map[string]string) (seat Seat) {
	if json.Unmarshal([]byte(annotations[AnnotationSeat]), &seat) != nil || seat.Version != seatVersion {
		return Seat{}
	}
	return seat
}

// Annotation is the value that SeatOf reads.
func (s Seat) Annotation() (string, error) {
	s.Version = seatVersion
	text, err := json.Marshal(s)
	return string(text), err
}

// Waiter is the runner of a pooled Job, between its Runs.
type Waiter struct {
	connections *Client
	request     NextRequest
}

// NewWaiter is NewClient for a runner that has no Run yet.
func NewWaiter(endpoint Endpoint, tokenFile string) (*Waiter, error) {
	client, err := NewClient(endpoint, "none", tokenFile)
	return &Waiter{connections: client, request: NextRequest{Key: rand.Text()}}, err
}

// Next waits for the Run of the next turn. Its Client shares nothing but connections with the one before.
func (w *Waiter) Next(ctx context.Context) (*Client, error) {
	w.request.Turn++
	shared := w.connections
	c := &Client{url: shared.url, tokenFile: shared.tokenFile, gateway: shared.gateway, bucket: shared.bucket, nonce: rand.Text(), progressed: make(chan struct{}, 1)}
	for {
		var offer Offer
		if err := persist(ctx, callPatience, func() error { return c.await(ctx, w.request, &offer) }); err != nil {
			return nil, fmt.Errorf("claiming the Run at %s: %w", c.url, err)
		}
		if c.run = offer.Run; c.run != "" {
			return c, nil
		}
		if !pause(ctx, 100*time.Millisecond) {
			return nil, context.Cause(ctx)
		}
	}
}

// await leaves the offer empty, with no error, when a wait that had begun breaks off: its replica has gone.
func (c *Client) await(ctx context.Context, request NextRequest, offer *Offer) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	silence := time.AfterFunc(callTimeout, cancel)
	defer silence.Stop()
	response, err := c.post(ctx, &http.Client{Transport: c.gateway.Transport}, PathNext, request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	for decoder := json.NewDecoder(heard{response.Body, silence}); err == nil; {
		err = decoder.Decode(offer) // Reading to the end keeps the connection for the claim.
	}
	return nil
}

// heard puts off a timer for as long as something arrives.
type heard struct {
	io.Reader
	silence *time.Timer
}

func (h heard) Read(p []byte) (int, error) {
	h.silence.Reset(2 * Heartbeat)
	return h.Reader.Read(p)
}

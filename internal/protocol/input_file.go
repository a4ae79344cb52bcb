package protocol

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"

	"rote.dev/rote/internal/origin"
)

// MaxInputFileBytes bounds the file inputs of one Run, together.
const MaxInputFileBytes = 1 << 30

const fetchPatience = 45 * time.Second

// InputFile is a file input. Its content is at Path, at URL, or else in Data.
type InputFile struct {
	// Input is the input's name, and Name the file's, as a site will see it.
	Input string `json:"input"`
	Name  string `json:"name"`
	Data  []byte `json:"data,omitempty"`
	// Key is the file's key in the store. The host gives such a file its Path or URL.
	Key string `json:"key,omitempty"`
	// Path has no meaning on another machine, so it is never sent.
	Path string `json:"-"`
	// URL is presigned, and so is a credential.
	URL string `json:"url,omitempty"`
	// Origins is set for a secret file, which may go nowhere else.
	Origins *origin.Set `json:"origins,omitempty"`
}

// Read streams the content to consume. If the bucket fails on the way, it calls consume again, from the start.
func (f *InputFile) Read(ctx context.Context, consume func(io.Reader) error) error {
	switch {
	case f.Path != "":
		file, err := os.Open(f.Path)
		if err != nil {
			return err
		}
		defer file.Close()
		return consume(file)
	case f.URL != "":
		client := newBucketClient()
		defer client.CloseIdleConnections()
		return persist(ctx, fetchPatience, func() error { return f.fetch(ctx, client, consume) })
	case f.Key != "":
		return fmt.Errorf("the runner was given no address for %s", f.Key)
	}
	return consume(bytes.NewReader(f.Data))
}

func (f *InputFile) fetch(ctx context.Context, client *http.Client, consume func(io.Reader) error) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, f.URL, http.NoBody)
	if err != nil {
		return &Refusal{Status: http.StatusBadRequest, Message: "the gateway granted an address that is not a URL"}
	}
	// The object is wanted as it is stored, even if it is marked as compressed.
	request.Header.Set("Accept-Encoding", "identity")
	response, err := askBucket(client, request)
	if err != nil {
		return fmt.Errorf("%s: %w", f.Key, err)
	}
	defer response.Body.Close()
	return consume(response.Body)
}

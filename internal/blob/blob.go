// Package blob keeps artifacts in an S3 bucket or a folder.
package blob

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"mime"
	"path"
)

// Store is a place for objects, by keys with forward slashes.
type Store interface {
	// Put stores an object whole, or not at all.
	Put(ctx context.Context, key string, body io.ReadSeeker, size int64) error
	// Create stores an object unless its key is taken, when the error is fs.ErrExist.
	Create(ctx context.Context, key string, content []byte) error
	// Get opens an object. The error for an absent one is fs.ErrNotExist.
	Get(ctx context.Context, key string) (io.ReadCloser, error)
	// Size returns the size of an object. The error for an absent one is fs.ErrNotExist.
	Size(ctx context.Context, key string) (int64, error)
	// URL returns the address of a key, or of a prefix that ends in a slash.
	URL(key string) string
	// Check reports why objects cannot be stored, with the cure.
	Check(ctx context.Context) error
}

// ErrOverwrites is the error of a store that cannot keep a key from being written twice.
var ErrOverwrites = errors.New("it does not honour If-None-Match, so it cannot hold the ledger; use an S3 server that does")

// CheckCreate reports why Create cannot be relied on. Some S3 servers take the condition, and overwrite all the same.
func CheckCreate(ctx context.Context, store Store) error {
	const key, text = "ledger/.create-check", "Rote writes this object to check that it cannot be written twice.\n"
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	for range 2 {
		if err := store.Create(ctx, key, []byte(text)); errors.Is(err, fs.ErrExist) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return fmt.Errorf("bucket %s: %w", store.URL(""), ErrOverwrites)
}

func checkKey(key string) error {
	if key == "." || !fs.ValidPath(key) {
		return fmt.Errorf("%q is not a key; use a relative path with no empty or dot parts", key)
	}
	return nil
}

// contentType never says HTML or SVG: a download is a stranger's file, and must not run as a page of the bucket.
func contentType(key string) string {
	switch extension := path.Ext(key); extension {
	case ".json", ".pdf", ".jpg", ".png":
		return mime.TypeByExtension(extension)
	}
	return "application/octet-stream"
}

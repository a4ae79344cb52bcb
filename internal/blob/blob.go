// Package blob keeps artifacts in an S3 bucket or a folder.
package blob

import (
	"context"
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
	// Get opens an object. The error for an absent one is fs.ErrNotExist.
	Get(ctx context.Context, key string) (io.ReadCloser, error)
	// Size returns the size of an object. The error for an absent one is fs.ErrNotExist.
	Size(ctx context.Context, key string) (int64, error)
	// URL returns the address of a key, or of a prefix that ends in a slash.
	URL(key string) string
	// Check reports why objects cannot be stored, with the cure.
	Check(ctx context.Context) error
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

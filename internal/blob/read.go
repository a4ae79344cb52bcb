package blob

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// MaxListed is the most objects that one listing may hold.
const MaxListed = 100_000

// ErrTooMany is the error of a listing with more than MaxListed objects.
var ErrTooMany = fmt.Errorf("it holds more than %d objects, which is too many to list", MaxListed)

// Object is an entry of a listing.
type Object struct {
	// Name is the key without the prefix that was listed.
	Name string `json:"name"`
	Size int64  `json:"size"`
}

// Reader reads what is under a prefix, which ends in a slash, and nothing outside it.
type Reader interface {
	// List returns the objects under the prefix, at any depth.
	List(ctx context.Context, prefix string) ([]Object, error)
	// Read opens at most length bytes of an object from offset; a negative length means all the rest.
	// Past the end there are no bytes. The error for an absent object is fs.ErrNotExist.
	Read(ctx context.Context, prefix, name string, offset, length int64) (io.ReadCloser, error)
}

func checkPrefix(prefix string) error {
	key, ok := strings.CutSuffix(prefix, "/")
	if !ok {
		return fmt.Errorf("the prefix %q must end in a slash", prefix)
	}
	return checkKey(key)
}

func checkRead(prefix, name string, offset int64) error {
	if offset < 0 {
		return fmt.Errorf("cannot read %s from the offset %d", name, offset)
	}
	return errors.Join(checkPrefix(prefix), checkKey(name))
}

type readCloser struct {
	io.Reader
	io.Closer
}

func limited(body io.ReadCloser, length int64) io.ReadCloser {
	if length < 0 {
		return body
	}
	return readCloser{io.LimitReader(body, length), body}
}

// List returns the ordinary files under a prefix. It follows no link.
func (f *Folder) List(ctx context.Context, prefix string) (objects []Object, err error) {
	if err := checkPrefix(prefix); err != nil {
		return nil, err
	}
	err = fs.WalkDir(os.DirFS(f.Path(prefix)), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && !strings.HasPrefix(entry.Name(), partial) {
			var info fs.FileInfo
			if info, err = entry.Info(); err == nil {
				objects = append(objects, Object{name, info.Size()})
			}
		}
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case len(objects) > MaxListed:
			return fmt.Errorf("%s: %w", f.Path(prefix), ErrTooMany)
		}
		return errors.Join(err, ctx.Err())
	})
	return objects, err
}

// Read opens part of a file. A link that leads out of the prefix's folder is refused.
func (f *Folder) Read(_ context.Context, prefix, name string, offset, length int64) (io.ReadCloser, error) {
	if err := checkRead(prefix, name, offset); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(f.Path(prefix))
	if err != nil {
		return nil, err
	}
	defer root.Close()
	// Opening a pipe would block.
	info, err := root.Stat(name)
	if err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, notAFileError(f.Path(prefix + name))
	}
	file, err := root.Open(name)
	if err != nil {
		return nil, err
	}
	if _, err := file.Seek(min(offset, info.Size()), io.SeekStart); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return limited(file, length), nil
}

// List returns the objects under a prefix, from as many pages as that takes.
func (s *S3) List(ctx context.Context, prefix string) (objects []Object, err error) {
	for entry, err := range s.Walk(ctx, prefix) {
		if err != nil {
			return nil, err
		}
		if objects = append(objects, entry.Object); len(objects) > MaxListed {
			return nil, fmt.Errorf("%s: %w", s.URL(prefix), ErrTooMany)
		}
	}
	return objects, nil
}

// Read opens part of an object.
func (s *S3) Read(ctx context.Context, prefix, name string, offset, length int64) (io.ReadCloser, error) {
	if err := checkRead(prefix, name, offset); err != nil {
		return nil, err
	}
	var span *string
	if offset > 0 || length >= 0 {
		span = new(fmt.Sprintf("bytes=%d-", offset))
		if length >= 0 && length <= MaxObjectSize && offset <= MaxObjectSize {
			// A range cannot be empty.
			*span += strconv.FormatInt(offset+max(length, 1)-1, 10)
		}
	}
	body, err := s.get(ctx, prefix+name, span)
	if err != nil {
		return nil, err
	}
	return limited(body, length), nil
}

func (s *S3) get(ctx context.Context, key string, span *string) (io.ReadCloser, error) {
	object, err := s.client.GetObject(ctx, &s3.GetObjectInput{Bucket: &s.bucket, Key: new(s.prefix + key), Range: span})
	switch code := errorCode(err); {
	case code == "NoSuchKey":
		return nil, fmt.Errorf("%s: %w", s.URL(key), fs.ErrNotExist)
	case code == "InvalidRange":
		return http.NoBody, nil
	case err != nil:
		return nil, s.explain(err)
	}
	return object.Body, nil
}

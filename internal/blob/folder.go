package blob

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// partial starts the name of a file that is still being written.
const partial = ".partial-"

// Folder is a Store on this machine. Only its owner can read what it holds.
type Folder struct{ root string }

// NewFolder returns the Store at dir, which is made when it is first written to.
func NewFolder(dir string) (*Folder, error) {
	root, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	return &Folder{root: root}, nil
}

// Path returns the file or folder of a key.
func (f *Folder) Path(key string) string { return filepath.Join(f.root, filepath.FromSlash(key)) }

// Put stores an object whole.
func (f *Folder) Put(ctx context.Context, key string, body io.ReadSeeker, size int64) error {
	return f.write(ctx, key, body, size, os.Rename)
}

// Create stores an object unless its key is taken. It is on the disk when Create returns.
func (f *Folder) Create(ctx context.Context, key string, content []byte) error {
	if err := f.write(ctx, key, bytes.NewReader(content), int64(len(content)), os.Link); err != nil || runtime.GOOS == "windows" {
		return err
	}
	dir, err := os.Open(filepath.Dir(f.Path(key)))
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// write writes beside the final name and then places the file, so that a reader or a crash never meets half of it.
func (f *Folder) write(ctx context.Context, key string, body io.ReadSeeker, size int64, place func(from, to string) error) error {
	if err := errors.Join(ctx.Err(), checkKey(key)); err != nil {
		return err
	}
	file, err := temporary(filepath.Dir(f.Path(key)))
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }() // A rename has taken it away.
	written, err := io.Copy(file, body)
	if err == nil && written != size {
		err = fmt.Errorf("got %d bytes of %d", written, size)
	}
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return fmt.Errorf("writing %s: %w", f.Path(key), err)
	}
	return place(file.Name(), f.Path(key))
}

func temporary(dir string) (*os.File, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	return os.CreateTemp(dir, partial+"*")
}

// Get opens an object.
func (f *Folder) Get(_ context.Context, key string) (io.ReadCloser, error) {
	if err := checkKey(key); err != nil {
		return nil, err
	}
	return os.Open(f.Path(key))
}

// Size returns the size of an object.
func (f *Folder) Size(_ context.Context, key string) (int64, error) {
	if err := checkKey(key); err != nil {
		return 0, err
	}
	return FileSize(f.Path(key))
}

// FileSize returns the size of a file that can be read. Anything else, such as a folder or a pipe, counts as absent.
func FileSize(path string) (int64, error) {
	info, err := os.Stat(path)
	if err != nil {
		return 0, err
	}
	if !info.Mode().IsRegular() {
		return 0, notAFileError(path)
	}
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	return info.Size(), file.Close()
}

type notAFileError string

func (e notAFileError) Error() string { return string(e) + " is not an ordinary file" }

func (notAFileError) Unwrap() error { return os.ErrNotExist }

// URL returns a file: URL.
func (f *Folder) URL(key string) string {
	name := "/" + strings.TrimPrefix(filepath.ToSlash(f.Path(key)), "/")
	if strings.HasSuffix(key, "/") {
		name += "/"
	}
	return (&url.URL{Scheme: "file", Path: name}).String()
}

// Check writes a file, links it as Create does, and removes it.
func (f *Folder) Check(context.Context) error {
	file, err := temporary(f.root)
	if err != nil {
		return fmt.Errorf("cannot write to the folder %s: %w; correct its permissions, or choose another", f.root, err)
	}
	link := file.Name() + "-link"
	if err = os.Link(file.Name(), link); err != nil {
		err = fmt.Errorf("the folder %s has no hard links, which the ledger needs: %w; choose one on another file system", f.root, err)
	} else {
		err = os.Remove(link)
	}
	return errors.Join(err, file.Close(), os.Remove(file.Name()))
}

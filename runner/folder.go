package runner

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/secret"
	"rote.dev/rote/internal/trace"
)

const parallelUploads = 5

// folder holds an attempt's artifacts until they are uploaded.
type folder struct {
	dir              string
	events, pictures *os.File
	trace            *trace.Writer
	checkpoints      *checkpoints
	output           []byte
	// files are in the order of their upload.
	files []artifact
}

type artifact struct{ name, path string }

func newFolder(redactor *secret.Redactor) (_ *folder, err error) {
	f := &folder{}
	if f.dir, err = os.MkdirTemp("", "rote-run-"); err != nil {
		return nil, err
	}
	if f.events, err = os.Create(filepath.Join(f.dir, protocol.TraceFile)); err == nil {
		f.pictures, err = os.Create(filepath.Join(f.dir, protocol.PicturesFile))
	}
	if err != nil {
		f.remove()
		return nil, err
	}
	f.trace = trace.New(f.events, f.pictures, redactor)
	return f, nil
}

func (f *folder) add(name, path string) { f.files = append(f.files, artifact{name, path}) }

func (f *folder) remove() {
	// Nothing here outlives the attempt, so a fault in tidying loses nothing.
	_ = errors.Join(f.events.Close(), f.pictures.Close(), os.RemoveAll(f.dir))
}

// store uploads everything, and goes on past a failure so that as little as possible is lost.
func (f *folder) store(ctx context.Context, host protocol.Host, result *protocol.Result) error {
	traceErr := f.trace.Close()
	f.add(protocol.TraceFile, f.events.Name())
	f.add(protocol.PicturesFile, f.pictures.Name())
	small := map[string][]byte{protocol.OutputFile: f.output}
	if result.Failure != nil {
		small[protocol.LastPictureFile] = f.trace.LastPicture()
	}

	var uploads errgroup.Group
	uploads.SetLimit(parallelUploads)
	uploads.Go(func() error { return f.checkpoints.stop(ctx, result.MayBeRetried()) })
	for name, content := range small {
		if content != nil {
			uploads.Go(func() error {
				return named(name, host.Upload(ctx, name, bytes.NewReader(content), int64(len(content))))
			})
		}
	}
	for _, file := range f.files {
		uploads.Go(func() error { return named(file.name, upload(ctx, host, file)) })
	}
	return errors.Join(uploads.Wait(), named(protocol.TraceFile, traceErr))
}

func upload(ctx context.Context, host protocol.Host, a artifact) error {
	file, err := os.Open(a.path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	return host.Upload(ctx, a.name, file, info.Size())
}

func named(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", name, err)
}

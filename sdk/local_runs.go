package sdk

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"rote.dev/rote/api/v1alpha1"
)

func (l local) runs(ctx context.Context, name string) ([]*v1alpha1.Run, error) {
	if _, err := l.state.checkFormat(); err != nil {
		return nil, l.state.unusable(err)
	}
	folders, _ := fs.Glob(os.DirFS(l.state.Path("")), "runs/*/*/*") // The pattern is well formed.
	if i := slices.IndexFunc(folders, func(folder string) bool { return path.Base(folder) == name }); i >= 0 {
		folders = folders[i : i+1]
	}
	type kept struct {
		run     *v1alpha1.Run
		written time.Time
	}
	found, workers := make([]kept, len(folders)), runtime.GOMAXPROCS(0)
	group, ctx := errgroup.WithContext(ctx)
	for first := range workers {
		group.Go(func() (err error) {
			var buffer bytes.Buffer
			for i := first; i < len(folders) && err == nil; i += workers {
				found[i].run, found[i].written, err = l.state.candidate(ctx, folders[i], name, &buffer)
				err = errors.Join(l.state.unusable(err), ctx.Err())
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	found = slices.DeleteFunc(found, func(k kept) bool { return k.run == nil })
	// This orders Runs that were created within one second.
	slices.SortFunc(found, func(a, b kept) int { return a.written.Compare(b.written) })
	runs := make([]*v1alpha1.Run, len(found))
	for i, k := range found {
		runs[i] = k.run
	}
	return runs, nil
}

// candidate returns the Run of a folder, unless there is none or name cannot mean it. Decoding is most of the
// cost of a list, and is spared for a file in which no text starts with the name.
func (s *state) candidate(ctx context.Context, folder, name string, buffer *bytes.Buffer) (run *v1alpha1.Run, written time.Time, err error) {
	key := path.Join(folder, runFile)
	file, err := os.Open(s.Path(key))
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, written, nil
	} else if err != nil {
		return nil, written, err
	}
	defer file.Close()
	buffer.Reset()
	if _, err := buffer.ReadFrom(file); err != nil {
		return nil, written, err
	}
	if !bytes.Contains(buffer.Bytes(), []byte(`"`+name[strings.LastIndex(name, "/")+1:])) && name != "" {
		return nil, written, nil
	}
	info, err := file.Stat()
	if err != nil {
		return nil, written, err
	}
	if run = new(v1alpha1.Run); json.Unmarshal(buffer.Bytes(), run) != nil || !run.Status.Phase.Finished() {
		// This names the damage, or ends a Run whose process has died.
		run, err = s.readRun(ctx, key)
	}
	return run, info.ModTime(), err
}

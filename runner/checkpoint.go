package runner

import (
	"context"
	"io"
	"os"
	"time"

	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/trace"
)

// The first checkpoint spares a short attempt any upload. Later ones are a twentieth of the attempt's age apart,
// within these bounds, so that a long one does not leave thousands of pieces.
const (
	firstCheckpoint = 3 * time.Second
	minCheckpoint   = 2 * time.Second
	maxCheckpoint   = 20 * time.Second
)

// checkpoints store what the trace has gained, piece by piece, so that it outlives a runner that is killed.
type checkpoints struct {
	folder  *folder
	host    protocol.Host
	attempt int32
	// events and pictures count the bytes that are stored.
	events, pictures int64
	cancel           context.CancelFunc
	stopped          chan struct{}
}

// startCheckpoints goes on until stop, off the steps' path.
func startCheckpoints(ctx context.Context, f *folder, host protocol.Host, attempt int32) *checkpoints {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	c := &checkpoints{folder: f, host: host, attempt: max(attempt, 1), cancel: cancel, stopped: make(chan struct{})}
	go func() {
		defer close(c.stopped)
		for began, wait := time.Now(), firstCheckpoint; ; wait = min(max(time.Since(began)/20, minCheckpoint), maxCheckpoint) {
			select {
			case <-ctx.Done():
				return
			case <-time.After(wait):
				_ = c.store(ctx) // The next piece then holds this one's bytes too.
			}
		}
	}()
	return c
}

// stop ends the checkpoints. With rest, it stores what remains, for an attempt whose whole files a later one may replace.
func (c *checkpoints) stop(ctx context.Context, rest bool) error {
	c.cancel()
	if <-c.stopped; !rest {
		return nil
	}
	return c.store(ctx)
}

func (c *checkpoints) store(ctx context.Context) error {
	events, pictures := c.folder.trace.Flush()
	// Pictures go first, so that no stored event names one that is still to come.
	if err := c.piece(ctx, trace.PicturesFile, c.folder.pictures, &c.pictures, pictures); err != nil {
		return err
	}
	return c.piece(ctx, trace.EventsFile, c.folder.events, &c.events, events)
}

func (c *checkpoints) piece(ctx context.Context, name string, file *os.File, stored *int64, size int64) error {
	if size == *stored {
		return nil
	}
	name = trace.PieceName(c.attempt, name, *stored)
	err := c.host.Upload(ctx, name, io.NewSectionReader(file, *stored, size-*stored), size-*stored)
	if err == nil {
		*stored = size
	}
	return named(name, err)
}

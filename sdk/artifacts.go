package sdk

import (
	"context"
	"fmt"
	"io"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/blob"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/trace"
)

// Artifacts gives a Run's stored files, and no others. On a cluster it takes the verb inspect on the Run,
// and no credentials of the bucket.
func (c *Client) Artifacts(run *v1alpha1.Run) trace.Artifacts { return artifacts{c.backend, run} }

// Trace reads the trace of one of a Run's attempts or, with 0, of the last.
func (c *Client) Trace(ctx context.Context, run *v1alpha1.Run, attempt int32) (*trace.Trace, error) {
	return trace.Open(ctx, run, c.Artifacts(run), attempt)
}

type artifacts struct {
	backend backend
	run     *v1alpha1.Run
}

func (a artifacts) List(ctx context.Context) ([]trace.Artifact, error) {
	if err := a.expired(); err != nil {
		return nil, err
	}
	objects, err := a.backend.listArtifacts(ctx, a.run)
	listed := make([]trace.Artifact, len(objects))
	for i, object := range objects {
		listed[i] = trace.Artifact{Name: object.Name, Size: object.Size}
	}
	return listed, err
}

func (a artifacts) Open(ctx context.Context, name string, offset, length int64) (io.ReadCloser, error) {
	if err := protocol.CheckArtifactName(name); err != nil {
		return nil, asInputError(err)
	}
	if err := a.expired(); err != nil {
		return nil, err
	}
	return a.backend.readArtifact(ctx, a.run, name, offset, length)
}

// ErrExpired is the error for the artifacts of a Run once retention has deleted them.
var ErrExpired = trace.ErrExpired

func (a artifacts) expired() error {
	if plan.ArtifactsExpired(a.run) == "" {
		return nil
	}
	return fmt.Errorf("%w; the status of Run %s is all that is left", ErrExpired, a.run.Name)
}

func (l local) listArtifacts(ctx context.Context, run *v1alpha1.Run) ([]blob.Object, error) {
	return l.state.List(ctx, plan.Prefix(run))
}

func (l local) readArtifact(ctx context.Context, run *v1alpha1.Run, name string, offset, length int64) (io.ReadCloser, error) {
	return l.state.Read(ctx, plan.Prefix(run), name, offset, length)
}

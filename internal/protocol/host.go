package protocol

import (
	"context"
	"io"

	"rote.dev/rote/api/v1alpha1"
)

// Host is what a runner needs from the outside: the gateway on a cluster, the state folder on a laptop.
type Host interface {
	// Report says which step has begun. It is called on the step's path, so it must not block.
	Report(Progress)
	// Record keeps the verdict. The runner calls it once, before it uploads any artifact.
	Record(ctx context.Context, verdict Result) error
	// Upload stores one artifact under the Run's prefix. Several calls may run at once.
	Upload(ctx context.Context, name string, body io.ReadSeeker, size int64) error
}

// Progress is the step under way, redacted.
type Progress struct {
	// Step counts the steps begun so far, from 1.
	Step int `json:"step"`
	// Of is the number of steps, or 0 where it is not known.
	Of      int            `json:"of,omitempty"`
	Message string         `json:"message"`
	Usage   v1alpha1.Usage `json:"usage"`
}

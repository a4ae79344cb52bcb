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
	// Commit checks that the attempt is still the Run's and is not cancelled, and writes an approval
	// step's entry in the ledger. With an error, or a Standing that is not Fresh, the step is not taken.
	Commit(ctx context.Context, commit Commit) (Standing, error)
	// Recall looks a key up in the ledger.
	Recall(ctx context.Context, key string) (Standing, error)
	// Remember marks at most MaxRemembered keys as Done. It is called after Record.
	Remember(ctx context.Context, keys []string) error
	// Ask waits for a person's answer, until ctx ends.
	Ask(ctx context.Context, question Question) (Answer, error)
	// Turn waits until this Run may repair its Script with a model, or another Run has done so.
	Turn(ctx context.Context) (Turn, error)
	// Record keeps the verdict. The runner calls it once, before it uploads the artifacts.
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

// Package ledger remembers consequential steps in the artifact store, so that each happens at most once.
// Its keys hold no UID, so an entry outlives a re-created Run or Automation, and a restored etcd.
package ledger

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"time"

	"golang.org/x/sync/errgroup"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
)

// Version is the version of an entry's format.
const Version = 1

const (
	doneSuffix     = ".done"
	parallelWrites = 8
	maxEntryBytes  = 64 << 10
)

// Store is where the entries are kept.
type Store interface {
	// Create stores an object unless its key is taken, when the error is fs.ErrExist. Of several racers at most one succeeds.
	Create(ctx context.Context, key string, content []byte) error
	Put(ctx context.Context, key string, body io.ReadSeeker, size int64) error
	Get(ctx context.Context, key string) (io.ReadCloser, error)
}

// Ledger is the part of the ledger that one Run may use: that of its Automation.
type Ledger struct {
	store Store
	run   *v1alpha1.Run
}

// For returns a Run's ledger.
func For(store Store, run *v1alpha1.Run) Ledger { return Ledger{store, run} }

type entry struct {
	Version int       `json:"version"`
	Run     string    `json:"run"`
	UID     string    `json:"uid"`
	Time    time.Time `json:"time"`
	Step    string    `json:"step,omitempty"`
	Nonce   string    `json:"nonce,omitempty"`
}

// path hashes the key, which may hold any text of the user's.
func (l Ledger) path(key string) string {
	return path.Join("ledger", l.run.Namespace, l.run.Spec.AutomationRef.Name, plan.ItemFolder(plan.ItemName(l.run)), fmt.Sprintf("%x", sha256.Sum256([]byte(key))))
}

func (l Ledger) encode(step, nonce string) []byte {
	content, _ := json.Marshal(entry{Version, l.run.Name, string(l.run.UID), time.Now().UTC(), step, nonce}) // It always encodes.
	return content
}

// Begin writes the entry of an approval step. Only with the state Fresh may the step be taken.
// It may be repeated with the same Commit, as when its answer was lost.
func (l Ledger) Begin(ctx context.Context, commit protocol.Commit) (protocol.Standing, error) {
	at := l.path(commit.Key)
	if plan.Forced(l.run) {
		// The override has an entry of its own, so that it too happens once.
		first, err := l.create(ctx, at+".forced-"+path.Base(l.path(l.run.Name)), commit)
		if err != nil {
			return protocol.Standing{}, err
		} else if first.Nonce != commit.Nonce {
			return protocol.Standing{State: protocol.Begun, Run: first.Run}, nil
		}
	}
	first, err := l.create(ctx, at, commit)
	if err != nil {
		return protocol.Standing{}, err
	}
	if first.Nonce != commit.Nonce && !plan.Forced(l.run) {
		// The entry stands even if a second read should miss it.
		standing, err := l.Recall(ctx, commit.Key)
		return cmp.Or(standing, protocol.Standing{State: protocol.Begun, Run: first.Run}), err
	}
	if commit.Approvals > 1 {
		return protocol.Standing{}, nil
	}
	return protocol.Standing{}, l.put(ctx, l.marks(), "")
}

func (l Ledger) marks() []string {
	return protocol.Marks(l.run.Name, plan.Series(l.run), plan.Forced(l.run))
}

// Earlier returns how the Run must end because an earlier one of its name came to an approval step, or nil.
func (l Ledger) Earlier(ctx context.Context) (*protocol.Result, error) {
	return protocol.Earlier(ctx, l.Recall, l.marks(), plan.ItemName(l.run) != "")
}

// create returns the entry that stands, whether or not it is the commit's.
func (l Ledger) create(ctx context.Context, at string, commit protocol.Commit) (*entry, error) {
	if commit.Nonce == "" {
		return nil, errors.New("the commit has no nonce")
	}
	createErr := l.store.Create(ctx, at, l.encode(commit.Step, commit.Nonce))
	if createErr == nil {
		return &entry{Nonce: commit.Nonce}, nil
	}
	// A write that fails may have taken effect, and the loser of a race may be told anything.
	found, err := l.read(ctx, at)
	if found == nil {
		return nil, errors.Join(createErr, err)
	}
	return found, nil
}

// read returns nil for an entry that is absent. One that cannot be decoded still stands.
func (l Ledger) read(ctx context.Context, at string) (*entry, error) {
	body, err := l.store.Get(ctx, at)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer body.Close()
	content, err := io.ReadAll(io.LimitReader(body, maxEntryBytes))
	if err != nil {
		return nil, err
	}
	found := &entry{}
	_ = json.Unmarshal(content, found)
	return found, nil
}

// Recall says what has become of a key.
func (l Ledger) Recall(ctx context.Context, key string) (protocol.Standing, error) {
	if done, err := l.read(ctx, l.path(key)+doneSuffix); err != nil {
		return protocol.Standing{}, err
	} else if done != nil {
		return protocol.Standing{State: protocol.Done, Run: done.Run}, nil
	}
	begun, err := l.read(ctx, l.path(key))
	if begun == nil {
		return protocol.Standing{}, err
	}
	return protocol.Standing{State: protocol.Begun, Run: begun.Run}, nil
}

// Remember marks keys as Done.
func (l Ledger) Remember(ctx context.Context, keys []string) error {
	return l.put(ctx, keys, doneSuffix)
}

func (l Ledger) put(ctx context.Context, keys []string, suffix string) error {
	var writes errgroup.Group
	writes.SetLimit(parallelWrites)
	content := l.encode("", "")
	for _, key := range keys {
		writes.Go(func() error {
			return l.store.Put(ctx, l.path(key)+suffix, bytes.NewReader(content), int64(len(content)))
		})
	}
	return writes.Wait()
}

package sdk

import (
	"context"
	"crypto/ecdh"
	"crypto/hpke"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"time"

	"github.com/gofrs/flock"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
)

const (
	// liveFolder has a folder for each Run that is under way, through which other processes reach it:
	//
	//	lock         held by the Run's process; the system frees it if that dies
	//	owner.json   where the Run is kept, and the key to seal answers with
	//	cancel       made to cancel the Run
	//	answer-<id>  the first answer to a question
	liveFolder   = "live"
	pollInterval = 50 * time.Millisecond
)

type owner struct {
	Run       string `json:"run"`
	PublicKey []byte `json:"publicKey"`
}

func liveKey(run *v1alpha1.Run, file string) string {
	return path.Join(liveFolder, string(run.UID), file)
}

// claim is this process's hold on a Run. Its key is only ever in memory, so an answer is never legible on the disk.
type claim struct {
	state *state
	run   *v1alpha1.Run
	lock  *flock.Flock
	key   hpke.PrivateKey
}

// claim must come before the Run is first saved, or a reader would take it for lost.
func (s *state) claim(ctx context.Context, run *v1alpha1.Run) (*claim, error) {
	key, err := hpke.DHKEM(ecdh.X25519()).GenerateKey()
	if err != nil {
		return nil, err
	}
	c := &claim{state: s, run: run, key: key, lock: flock.New(s.Path(liveKey(run, "lock")))}
	if err = os.MkdirAll(s.Path(liveKey(run, "")), 0o700); err == nil {
		err = c.lock.Lock()
	}
	if err == nil {
		err = s.writeJSON(ctx, liveKey(run, "owner.json"), owner{runKey(run), key.PublicKey().Bytes()})
	}
	if err != nil {
		c.release()
		return nil, s.unusable(err)
	}
	return c, nil
}

// release leaves what it cannot remove to the next sweep.
func (c *claim) release() {
	_ = c.lock.Unlock()
	_ = os.RemoveAll(c.state.Path(liveKey(c.run, "")))
}

func (c *claim) cancelled() bool {
	_, err := os.Stat(c.state.Path(liveKey(c.run, "cancel")))
	return err == nil
}

// response returns the answer to a question, or nil.
func (c *claim) response(id string) (*v1alpha1.Response, error) {
	sealed, err := os.ReadFile(c.state.Path(liveKey(c.run, "answer-"+id)))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	text, err := hpke.Open(c.key, hpke.HKDFSHA256(), hpke.AES256GCM(), []byte(id), sealed)
	if err != nil {
		return nil, fmt.Errorf("the answer cannot be read: %w", err)
	}
	response := &v1alpha1.Response{}
	return response, json.Unmarshal(text, response)
}

// post leaves an answer for the Run's process. The error is fs.ErrExist if another came first.
func (s *state) post(ctx context.Context, run *v1alpha1.Run, response v1alpha1.Response) error {
	var to owner
	if found, err := s.readJSON(liveKey(run, "owner.json"), &to); err != nil {
		return err
	} else if !found {
		return inputErrorf("Run %s has ended", run.Name)
	}
	key, err := hpke.DHKEM(ecdh.X25519()).NewPublicKey(to.PublicKey)
	if err != nil {
		return err
	}
	text, _ := json.Marshal(response) // A Response always encodes.
	sealed, err := hpke.Seal(key, hpke.HKDFSHA256(), hpke.AES256GCM(), []byte(response.ID), text)
	if err != nil {
		return err
	}
	return s.Create(ctx, liveKey(run, "answer-"+response.ID), sealed)
}

// abandoned reports whether no process holds the Run of a live folder.
func (s *state) abandoned(folder string) (bool, error) {
	lock := flock.New(s.Path(path.Join(folder, "lock")), flock.SetFlag(os.O_RDONLY))
	free, err := lock.TryRLock()
	if errors.Is(err, fs.ErrNotExist) {
		return true, nil
	}
	return free, errors.Join(err, lock.Unlock())
}

// readRun returns a Run, or nil. One whose process has died is ended first, so that no reader sees it as under way.
func (s *state) readRun(ctx context.Context, key string) (*v1alpha1.Run, error) {
	run := &v1alpha1.Run{}
	if found, err := s.readJSON(key, run); !found {
		return nil, err
	} else if run.Status.Phase.Finished() {
		return run, nil
	}
	if lost, err := s.abandoned(liveKey(run, "")); err != nil || !lost {
		return run, err
	}
	// The process may have written more before it let go.
	run = &v1alpha1.Run{}
	if found, err := s.readJSON(key, run); !found {
		return nil, err
	} else if run.Status.Phase.Finished() {
		return run, nil
	}
	lost := protocol.Result{Failure: protocol.Fail(v1alpha1.ReasonRunnerLost, "the rote process that carried out the Run is gone")}
	if run.Status.Items == nil {
		plan.Fail(run, plan.Judge(run, lost).Failure, time.Now())
	} else if err := s.salvage(ctx, run, lost.Failure); err != nil {
		plan.Fail(run, protocol.Fail(lost.Failure.Reason, "%s, and its table could not be made: %v", lost.Failure.Message, err), time.Now())
	}
	run.Status.Runner = nil
	// If this cannot be written, the next reader comes to the same verdict.
	_ = s.writeJSON(ctx, key, run)
	return run, nil
}

// sweep ends the Runs of processes that have died, for those who read run.json themselves.
// What it cannot tidy must not stop another Run.
func (s *state) sweep(ctx context.Context) {
	entries, _ := os.ReadDir(s.Path(liveFolder))
	for _, entry := range entries {
		var of owner
		folder := path.Join(liveFolder, entry.Name())
		// A folder with no owner is being claimed.
		if found, _ := s.readJSON(path.Join(folder, "owner.json"), &of); !found {
			continue
		}
		if lost, _ := s.abandoned(folder); lost {
			if _, err := s.readRun(ctx, of.Run); err == nil {
				_ = os.RemoveAll(s.Path(folder))
			}
		}
	}
}

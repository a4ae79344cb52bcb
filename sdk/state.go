package sdk

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/blob"
	"rote.dev/rote/internal/manifest"
	"rote.dev/rote/internal/plan"
)

const (
	stateVersion = 1
	formatFile   = "format.json"
	runFile      = "run.json"
)

// state is the state folder. No secret value is ever given to it, and each file is replaced whole.
//
//	format.json
//	automations/<namespace>/<name>/status.json, and own.json
//	inputs/<namespace>/, which the user fills
//	ledger/
//	live/<uid>/, while a Run is under way
//	scripts/<namespace>/<name>.yaml
//	runs/<namespace>/<automation>/<uid>/run.json, beside the Run's artifacts
type state struct{ *blob.Folder }

type format struct {
	Version int `json:"version"`
}

func newState(dir string) (*state, error) {
	if dir == "" {
		data, err := dataFolder()
		if err != nil {
			return nil, fmt.Errorf("there is no data folder to keep the state in (%w); name one with --state", err)
		}
		dir = filepath.Join(data, "rote")
	}
	folder, err := blob.NewFolder(dir)
	return &state{folder}, err
}

func dataFolder() (string, error) {
	if dir := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(dir) {
		return dir, nil
	}
	switch runtime.GOOS {
	case "darwin":
		return os.UserConfigDir()
	case "windows":
		// This is %LocalAppData%, which does not roam.
		return os.UserCacheDir()
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "share"), err
}

// open makes the folder if it is new, and refuses one of another format.
func (s *state) open(ctx context.Context) error {
	found, err := s.checkFormat()
	if err == nil && !found {
		err = s.writeJSON(ctx, formatFile, format{stateVersion})
	}
	return s.unusable(err)
}

func (s *state) checkFormat() (found bool, err error) {
	var written format
	if found, err = s.readJSON(formatFile, &written); found && written.Version != stateVersion {
		err = fmt.Errorf("it is of format %d, and this rote reads format %d", written.Version, stateVersion)
	}
	return found, err
}

func (s *state) unusable(err error) error {
	if err == nil {
		return nil
	}
	return asInputError(fmt.Errorf("cannot use the state folder %s: %w; correct that, or name another with --state", s.Path(""), err))
}

func (s *state) readJSON(key string, into any) (found bool, err error) {
	data, err := os.ReadFile(s.Path(key))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err == nil && json.Unmarshal(data, into) != nil {
		err = fmt.Errorf("its file %s is damaged and must be deleted", key)
	}
	return err == nil, err
}

func (s *state) writeJSON(ctx context.Context, key string, value any) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return s.write(ctx, key, append(data, '\n'))
}

// write goes on after a cancellation, which is itself something to record.
func (s *state) write(ctx context.Context, key string, data []byte) error {
	return s.Put(context.WithoutCancel(ctx), key, bytes.NewReader(data), int64(len(data)))
}

func automationKey(a *v1alpha1.Automation, file string) string {
	return path.Join("automations", a.Namespace, a.Name, file)
}

func (s *state) loadStatus(a *v1alpha1.Automation) error {
	a.Status = v1alpha1.AutomationStatus{}
	_, err := s.readJSON(automationKey(a, statusFile), &a.Status)
	return s.unusable(err)
}

// scriptKey shortens a long name, which would not fit a file's.
func scriptKey(namespace, name string) string {
	return path.Join("scripts", namespace, plan.LabelValue(name)+".yaml")
}

// script returns a learned Script, or nil.
func (s *state) script(namespace, name string) (*v1alpha1.Script, error) {
	file := s.Path(scriptKey(namespace, name))
	if _, err := os.Stat(file); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	set, err := manifest.Load([]string{file}, nil)
	if err == nil && len(set.Scripts) != 1 {
		err = errors.New("it holds no Script")
	}
	if err != nil {
		return nil, asInputError(fmt.Errorf("%w\nthe learned Script %s is damaged; delete it to explore again", err, file))
	}
	return set.Scripts[0], nil
}

func runKey(run *v1alpha1.Run) string { return plan.Prefix(run) + runFile }

func (s *state) saveRun(ctx context.Context, run *v1alpha1.Run) error {
	return s.writeJSON(ctx, runKey(run), run)
}

// lock makes the caller the only holder, in any process, of one of the Automation's locks.
// It calls waiting if it has to wait. The system frees the lock of a process that dies.
func (s *state) lock(ctx context.Context, a *v1alpha1.Automation, name string, waiting func()) (unlock func(), err error) {
	const retry = 50 * time.Millisecond
	file := s.Path(automationKey(a, name))
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return nil, s.unusable(err)
	}
	lock := flock.New(file)
	held, err := lock.TryLock()
	if err == nil && !held {
		waiting()
		_, err = lock.TryLockContext(ctx, retry)
	}
	if err != nil {
		return nil, s.unusable(err)
	}
	return func() { _ = lock.Unlock() }, nil
}

// ScriptFile returns the path of the learned Script that a Run made or replayed, or "" if it has none.
func (c *Client) ScriptFile(run *v1alpha1.Run) string {
	ref := cmp.Or(run.Status.Learned, run.Status.Script)
	if _, here := c.backend.(local); !here || ref == nil {
		return ""
	}
	file := c.state.Path(scriptKey(run.Namespace, ref.Name))
	if _, err := os.Stat(file); err != nil {
		return ""
	}
	return file
}

package sdk

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/signin"
)

const vaultKeyFile = "sign-in.key"

// vault makes the state folder's key when it is first needed. Only its owner can read the file.
func (s *state) vault(ctx context.Context) (*signin.Vault, error) {
	file := s.Path(vaultKeyFile)
	key, err := os.ReadFile(file) //nolint:gosec // It is in the user's own state folder.
	if errors.Is(err, fs.ErrNotExist) {
		if err = s.Create(ctx, vaultKeyFile, signin.NewKey()); err == nil || errors.Is(err, fs.ErrExist) {
			key, err = os.ReadFile(file) //nolint:gosec // As above.
		}
	}
	if err != nil {
		return nil, s.unusable(err)
	}
	vault, err := signin.Open(s, key)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; restore it, or delete it to start afresh", file, err)
	}
	return vault, nil
}

// holdProfile waits until no other Run has the Work's profile. The lock ends with the process, so a lost attempt holds nothing.
func (l local) holdProfile(ctx context.Context, h *host, work *protocol.Work) (unlock func(), err error) {
	unlock = func() {}
	if !signin.Needed(work) {
		return unlock, nil
	}
	if h.vault, err = l.state.vault(ctx); err != nil {
		return nil, err
	}
	run, waited := h.request.Run, false
	if run.Status.Profile = h.vault.ProfileID(work); run.Status.Profile == "" {
		return unlock, nil
	}
	unlock, err = l.state.lock(ctx, h.request.Automation, "profiles/"+run.Status.Profile+".lock", func() {
		const message = "Another Run has the profile of this account; waiting for it to end"
		plan.Wait(run, v1alpha1.ReasonWaitingForProfile, message, time.Now())
		_, waited = h.save(ctx), true // Nothing depends on it, and the next save reports the fault.
		h.Report(Progress{Message: message})
	})
	if err == nil && waited {
		if *work, err = l.resolve(ctx, h); err != nil {
			unlock()
		}
	}
	return unlock, err
}

func (h *host) prepareSignIn(ctx context.Context, work *protocol.Work) error {
	if h.vault == nil {
		return nil
	}
	return h.vault.Prepare(ctx, work)
}

func (h *host) SignIn(ctx context.Context, call protocol.SignInCall) (protocol.SignInAnswer, error) {
	return h.vault.Serve(ctx, string(h.request.Run.UID), call, time.Now())
}

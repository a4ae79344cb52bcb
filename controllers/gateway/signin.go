package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/blob"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/signin"
)

// LoadVault reads the key of profiles from a Secret of its own. If that is absent it makes one; of replicas that race, one wins.
func LoadVault(ctx context.Context, c client.Client, key client.ObjectKey, store blob.Store) (*signin.Vault, error) {
	const field = "key"
	secret := &corev1.Secret{}
	err := c.Get(ctx, key, secret)
	if apierrors.IsNotFound(err) {
		secret = &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}, Data: map[string][]byte{field: signin.NewKey()}}
		if err = c.Create(ctx, secret); apierrors.IsAlreadyExists(err) {
			err = c.Get(ctx, key, secret)
		}
	}
	var vault *signin.Vault
	if err == nil {
		vault, err = signin.Open(store, secret.Data[field])
	}
	if err != nil {
		return nil, fmt.Errorf("the key of profiles, in Secret %s: %w", key, err)
	}
	return vault, nil
}

func (s *Server) holdsProfile(ctx context.Context, run *v1alpha1.Run) (bool, error) {
	if run.Status.Profile == "" {
		return false, nil
	}
	holder, err := s.Vault.Holder(ctx, run)
	return holder.UID == string(run.UID) && holder.Attempt == run.Status.Attempt.Number, err
}

// prepareSignIn hands a profile only to the attempt that was admitted with it.
func (s *Server) prepareSignIn(ctx context.Context, run *v1alpha1.Run, work *protocol.Work) error {
	if id := s.Vault.ProfileID(work); id != "" {
		if holds, err := s.holdsProfile(ctx, run); err != nil {
			return err
		} else if !holds || id != run.Status.Profile {
			return protocol.Fail(v1alpha1.ReasonRunnerLost, "the profile, or who has it, changed while the runner started")
		}
	}
	return s.Vault.Prepare(ctx, work)
}

func (s *Server) signIn(ctx context.Context, who caller, call protocol.SignInCall) (any, error) {
	var uid string
	err := s.update(ctx, who, func(run *v1alpha1.Run) error {
		switch uid = string(run.UID); {
		case call.Code != "" || call.Password == protocol.PasswordDue:
			return checkActing(who, run)
		case call.Save != nil:
			return s.maySave(ctx, who, run)
		}
		// A refusal must be kept even if the Run has been cancelled since.
		return checkHolder(who, run)
	})
	if err != nil {
		return nil, err
	}
	answer, err := s.Vault.Serve(ctx, uid, call, s.Clock.Now())
	if errors.Is(err, signin.ErrBadCall) {
		return nil, refuse(http.StatusBadRequest, "%v", err)
	}
	return answer, err
}

// maySave is the fence. An attempt whose verdict is a pass is never revoked, and keeps the profile until its Run ends.
func (s *Server) maySave(ctx context.Context, who caller, run *v1alpha1.Run) error {
	if err := checkHolder(who, run); err != nil {
		return err
	}
	var verdict protocol.Result
	passed := json.Unmarshal([]byte(run.Status.Runner.Verdict), &verdict) == nil && verdict.Failure == nil && !run.Spec.DryRun
	holds, err := s.holdsProfile(ctx, run)
	if err == nil && (!passed || !holds) {
		return refuse(http.StatusForbidden, "only an attempt that has the profile, and has passed, may save it")
	}
	return err
}

package signin

import (
	"context"
	"encoding/json"
	"errors"
	"path"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

type storedProfile struct {
	Lineage string            `json:"lineage"`
	Profile *protocol.Profile `json:"profile"`
}

// ProfileID names the Work's profile without giving its key away. It is "" if there is none.
func (v *Vault) ProfileID(work *protocol.Work) string {
	if work.Account.ProfileKey == "" {
		return ""
	}
	return v.name("profile", work.Run.Namespace, work.Run.Automation, work.Account.ProfileKey)[:32]
}

func profilePath(namespace, automation, id string) string {
	return path.Join("profiles", version, namespace, automation, id)
}

func (v *Vault) load(ctx context.Context, work *protocol.Work, t *ticket, in *protocol.SignIn) error {
	var stored storedProfile
	err := v.get(ctx, profilePath(t.Run.Namespace, t.Run.Automation, t.Profile), &stored)
	if errors.Is(err, ErrUnreadable) {
		in.Note = "the stored profile cannot be read, since " + err.Error() + "; "
	} else if err != nil {
		return err
	}
	seed := work.Account.ProfileSeed
	if t.Lineage = stored.Lineage; seed != nil {
		t.Lineage = v.name("seed", seed)
	}
	switch in.Keeps = !work.DryRun; {
	case t.Lineage != stored.Lineage:
		in.Profile, in.Note = seed.Within(work.Allowed), in.Note+"the profile starts from its seed"
	case stored.Profile == nil:
		in.Note += "there is no profile to restore, so the Run starts signed out"
	case work.Mode == v1alpha1.ModeExplore && seed == nil:
		in.Note = "the exploration starts signed out, so that its Script has the sign-in"
	default:
		in.Profile, in.Note = stored.Profile.Within(work.Allowed), "the profile is that of the last Run that passed"
	}
	return nil
}

func (v *Vault) save(ctx context.Context, t *ticket, profile *protocol.Profile) error {
	if encoded, _ := json.Marshal(profile); t.Profile == "" || len(encoded) > protocol.MaxProfileBytes {
		return ErrBadCall
	}
	return v.put(ctx, profilePath(t.Run.Namespace, t.Run.Automation, t.Profile), storedProfile{t.Lineage, profile})
}

// Holder is the attempt that was last given a profile on a cluster.
type Holder struct {
	Run     string `json:"run"`
	UID     string `json:"uid"`
	Attempt int32  `json:"attempt"`
}

func holderPath(run *v1alpha1.Run) string {
	return profilePath(run.Namespace, run.Spec.AutomationRef.Name, run.Status.Profile) + ".holder"
}

// Holder says who was last given the profile in the Run's status. It is zero if nobody was.
func (v *Vault) Holder(ctx context.Context, run *v1alpha1.Run) (holder Holder, err error) {
	err = v.peek(ctx, holderPath(run), &holder)
	return holder, err
}

// Hold gives the profile in the Run's status to one of its attempts.
func (v *Vault) Hold(ctx context.Context, run *v1alpha1.Run, attempt int32) error {
	return v.put(ctx, holderPath(run), Holder{run.Name, string(run.UID), attempt})
}

package signin

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"time"

	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/totp"
)

// ticket is what the Host knew as the attempt began. The runner carries it sealed, so a call reads no
// Secret, and what it says of a password is never put down to one that has since replaced it.
type ticket struct {
	Run   protocol.RunID       `json:"run"`
	Force bool                 `json:"force"`
	Seeds map[string]totp.Seed `json:"seeds"`
	// Credentials is where the standing of the Run's secrets is kept.
	Credentials string `json:"credentials"`
	// Profile is its ProfileID, and Lineage names the seed that it descends from.
	Profile string `json:"profile"`
	Lineage string `json:"lineage"`
}

// ErrBadCall is the error for a call that no runner makes.
var ErrBadCall = errors.New("the call does not fit the Run's sign-in")

// Needed reports whether a Work has anything to sign in with.
func Needed(work *protocol.Work) bool { return len(work.Secrets) > 0 || work.Account.ProfileKey != "" }

// Prepare gives a Work its SignIn. The caller must hold the profile. A refused password is a *protocol.Failure.
func (v *Vault) Prepare(ctx context.Context, work *protocol.Work) error {
	if !Needed(work) {
		return nil
	}
	if err := v.CheckPassword(ctx, work); err != nil {
		return err
	}
	t := ticket{Run: work.Run, Force: work.Force || work.TryPassword, Seeds: work.Account.Seeds, Credentials: v.credentials(work), Profile: v.ProfileID(work)}
	in := &protocol.SignIn{Codes: slices.Sorted(maps.Keys(t.Seeds))}
	if t.Profile != "" {
		if err := v.load(ctx, work, &t, in); err != nil {
			return err
		}
	}
	in.Ticket, work.SignIn = v.seal("ticket/"+work.Run.UID, t), in
	return nil
}

// Serve answers a call from the runner of the Run with that UID. The caller checks that the attempt is
// still the Run's and, for a profile, that it has passed.
func (v *Vault) Serve(ctx context.Context, uid string, call protocol.SignInCall, now time.Time) (answer protocol.SignInAnswer, err error) {
	var t ticket
	switch {
	case v.unseal("ticket/"+uid, call.Ticket, &t) != nil:
		return answer, ErrBadCall
	case call.Code != "":
		return v.code(ctx, t.Seeds[call.Code], now)
	case call.Save != nil:
		return answer, v.save(ctx, &t, call.Save)
	case call.Password == protocol.PasswordDue:
		return v.try(ctx, &t, call.User, now)
	}
	return answer, v.judge(ctx, &t, call, now)
}

// code gives each period's code once. The mark goes by the seed alone, as the site does.
func (v *Vault) code(ctx context.Context, seed totp.Seed, now time.Time) (protocol.SignInAnswer, error) {
	if seed.Key == nil {
		return protocol.SignInAnswer{}, ErrBadCall
	}
	code, end, err := seed.At(now)
	left := end.Sub(now)
	if err != nil || left < seed.Margin() {
		return protocol.SignInAnswer{Wait: left}, err
	}
	mark := path.Join("codes", version, strconv.FormatInt(end.Unix(), 10)+"-"+v.name("code", seed.Key))
	if err := v.store.Create(ctx, mark, []byte(version)); errors.Is(err, fs.ErrExist) {
		return protocol.SignInAnswer{Wait: left}, nil
	} else if err != nil {
		return protocol.SignInAnswer{}, fmt.Errorf("marking the code as used: %w", err)
	}
	return protocol.SignInAnswer{Code: code, Life: left - seed.Margin()/2}, nil
}

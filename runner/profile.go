package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/trace"
)

// profileTimeout bounds restoring a profile, and reading it back.
const profileTimeout = 20 * time.Second

func (a *attempt) note(format string, args ...any) {
	a.folder.trace.Add(trace.KindNote, "", trace.Note{Text: fmt.Sprintf(format, args...)})
}

// restored is the profile that the attempt starts with, or nil.
func (a *attempt) restored() *protocol.Profile {
	if a.work.SignIn == nil {
		return nil
	}
	return a.work.SignIn.Profile
}

// restoreProfile never fails the attempt, which can sign in instead.
func (a *attempt) restoreProfile(ctx context.Context, b *browser.Browser) {
	in := a.work.SignIn
	if in == nil || !in.Keeps && in.Profile == nil {
		return
	}
	ctx, cancel := browser.WithTimeout(ctx, profileTimeout)
	defer cancel()
	profile := cmp.Or(in.Profile, &protocol.Profile{})
	b.Give(profile.Tokens()...)
	a.note("%s (%s)", in.Note, profile)
	if err := b.Restore(ctx, profile); err != nil {
		a.note("the profile could not all be restored, so the Run may have to sign in: %v", err)
	}
}

// readProfile takes the profile from the browser of an attempt that has passed.
func (a *attempt) readProfile(ctx context.Context, b *browser.Browser) {
	if a.work.SignIn == nil || !a.work.SignIn.Keeps {
		return
	}
	ctx, cancel := browser.WithTimeout(ctx, profileTimeout)
	defer cancel()
	profile, err := b.Profile(ctx, cmp.Or(a.restored(), &protocol.Profile{}))
	switch encoded, _ := json.Marshal(profile); {
	case err != nil:
		a.note("the profile is not saved, since it could not be read: %v", err)
	case len(encoded) > protocol.MaxProfileBytes:
		a.note("the profile is not saved, since it exceeds %d MiB", protocol.MaxProfileBytes>>20)
	default:
		a.profile = profile
	}
}

// saveProfile comes after the verdict, by which the Host knows that the attempt has passed.
func (a *attempt) saveProfile(ctx context.Context) error {
	if a.profile == nil || a.result.Failure != nil {
		return nil
	}
	_, err := a.actor.CallKeeper(ctx, protocol.SignInCall{Save: a.profile})
	return named("the profile", err)
}

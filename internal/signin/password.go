package signin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"time"

	"rote.dev/rote/internal/protocol"
)

const (
	// trialLife is how long a Run that was lost in its trial holds the others up.
	trialLife = 2 * time.Minute
	trialPoll = 250 * time.Millisecond
)

// standing is what a site last made of an account's secrets.
type standing struct {
	News protocol.PasswordNews `json:"news"`
	Run  string                `json:"run"`
	UID  string                `json:"uid"`
	Time time.Time             `json:"time"`
	// Trials counts those that have ended.
	Trials int `json:"trials"`
}

// credentials goes by content, so any change of a secret is a fresh start, and Automations that share an account share its standing.
func (v *Vault) credentials(work *protocol.Work) string {
	var texts []string
	for _, value := range work.Secrets {
		if seed, isCode := work.Account.Seeds[value.Name]; isCode {
			value.Text = v.name("code", seed)
		}
		texts = append(texts, value.Text)
	}
	slices.Sort(texts)
	return path.Join("passwords", version, work.Run.Namespace, v.name("password", work.Run.Namespace, work.Allowed.Sites, texts))
}

func (v *Vault) standingPath(credentials string, user map[string]json.RawMessage) string {
	if len(user) == 0 {
		user = nil
	}
	return credentials + "." + v.name("user", credentials, user)[:32]
}

// CheckPassword returns a *protocol.Failure if the site has refused the Work's secrets.
func (v *Vault) CheckPassword(ctx context.Context, work *protocol.Work) error {
	if len(work.Secrets) == 0 {
		return nil
	}
	// A refusal leaves word of which plain inputs name the user, since only a runner sees that.
	var names *[]string
	at := v.credentials(work)
	if err := v.peek(ctx, at, &names); err != nil || names == nil {
		return err
	}
	user := maps.Clone(work.Inputs)
	maps.DeleteFunc(user, func(name string, _ json.RawMessage) bool { return !slices.Contains(*names, name) })
	var s standing
	if err := v.peek(ctx, v.standingPath(at, user), &s); err != nil {
		return err
	}
	if refusal := s.refusal(work.Run.UID, work.Force || work.TryPassword); refusal != nil {
		return refusal
	}
	return nil
}

// refusal lets a forced Run past any refusal but its own.
func (s *standing) refusal(uid string, force bool) *protocol.Failure {
	if s.News != protocol.PasswordRefused || force && s.UID != uid {
		return nil
	}
	return protocol.Refused(fmt.Sprintf("the site refused this sign-in in Run %s, at %s", s.Run, s.Time.UTC().Format(time.RFC3339)))
}

// try gives leave to type a password. Until the site has accepted it, one Run at a time has leave.
func (v *Vault) try(ctx context.Context, t *ticket, user map[string]json.RawMessage, now time.Time) (answer protocol.SignInAnswer, err error) {
	var s standing
	at := v.standingPath(t.Credentials, user)
	if err := v.peek(ctx, at, &s); err != nil || s.News == protocol.PasswordAccepted {
		return answer, err
	}
	if answer.Refusal = s.refusal(t.Run.UID, t.Force); answer.Refusal != nil {
		return answer, nil
	}
	for n := s.Trials; ; n++ {
		trial, other := at+".trial-"+strconv.Itoa(n), standing{}
		if err := v.store.Create(ctx, trial, v.seal(trial, standing{UID: t.Run.UID, Time: now})); !errors.Is(err, fs.ErrExist) {
			return answer, err
		}
		if err := v.peek(ctx, trial, &other); err != nil {
			return answer, err
		}
		switch {
		case other.News != "" || now.Sub(other.Time) > trialLife:
		case other.UID == t.Run.UID:
			return answer, nil
		default:
			return protocol.SignInAnswer{Wait: trialPoll}, nil
		}
	}
}

// judge keeps what came of a password, and ends the Run's trial of it.
func (v *Vault) judge(ctx context.Context, t *ticket, call protocol.SignInCall, now time.Time) error {
	var s standing
	at := v.standingPath(t.Credentials, call.User)
	if err := v.peek(ctx, at, &s); err != nil {
		return err
	}
	told := standing{News: call.Password, Run: t.Run.Name, UID: t.Run.UID, Time: now, Trials: s.Trials + 1}
	switch call.Password {
	case protocol.PasswordRefused:
		names := append([]string{}, slices.Sorted(maps.Keys(call.User))...)
		return errors.Join(v.put(ctx, at, told), v.put(ctx, t.Credentials, names))
	case protocol.PasswordAccepted:
		if s.News == protocol.PasswordAccepted {
			return nil
		}
		return v.put(ctx, at, told)
	case protocol.PasswordUnjudged:
		return v.endTrial(ctx, at, s.Trials, told)
	default:
		return ErrBadCall
	}
}

// endTrial leaves the standing alone, so that it cannot undo another Run's refusal.
func (v *Vault) endTrial(ctx context.Context, at string, from int, told standing) error {
	for n := from; ; n++ {
		trial, found := at+".trial-"+strconv.Itoa(n), standing{}
		if err := v.peek(ctx, trial, &found); err != nil || found.UID == "" {
			return err
		}
		if found.UID == told.UID && found.News == "" {
			return v.put(ctx, trial, told)
		}
	}
}

package protocol

import (
	"context"
	"encoding/json"
	"time"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/totp"
)

// PathSignIn takes a SignInCall, and gives a SignInAnswer.
const PathSignIn = "/v1/sign-in"

// Account is what a Host needs for a Run's sign-in. It is never sent to a runner pod.
type Account struct {
	// Seeds are those of the totp inputs, by name.
	Seeds map[string]totp.Seed
	// ProfileKey is "" if there is no profile.
	ProfileKey  string
	ProfileSeed *Profile
}

// SignIn is a runner's part in signing in.
type SignIn struct {
	// Ticket goes with each call. Only the Host can read it.
	Ticket []byte `json:"ticket"`
	// Codes names the secrets that are one-time codes. Their texts in the Work only stand in for codes.
	Codes []string `json:"codes,omitempty"`
	// Keeps says that a passing Run saves a profile, and Profile is the one to start with, if any.
	Keeps   bool     `json:"keeps,omitempty"`
	Profile *Profile `json:"profile,omitempty"`
	// Note says where the profile came from, or why there is none.
	Note string `json:"note,omitempty"`
}

// Keeper is a Host that gives its Work a SignIn.
type Keeper interface {
	SignIn(ctx context.Context, call SignInCall) (SignInAnswer, error)
}

// SignInCall asks for one thing: a code, the saving of a profile, or else a change of the password's standing.
type SignInCall struct {
	Ticket []byte `json:"ticket"`
	// Code names a totp input.
	Code     string       `json:"code,omitempty"`
	Save     *Profile     `json:"save,omitempty"`
	Password PasswordNews `json:"password,omitempty"`
	// User holds the inputs that are not secret and were typed with the password. They tell accounts apart that share one.
	User map[string]json.RawMessage `json:"user,omitempty"`
}

// PasswordNews is what a runner says of a password.
type PasswordNews string

// A runner asks for leave with PasswordDue, and follows with one of the others.
const (
	PasswordDue      PasswordNews = "Due"
	PasswordAccepted PasswordNews = "Accepted"
	PasswordRefused  PasswordNews = "Refused"
	PasswordUnjudged PasswordNews = "Unjudged"
)

// SignInAnswer answers a SignInCall.
type SignInAnswer struct {
	// Wait, if positive, says to ask again after so long.
	Wait time.Duration `json:"wait,omitempty"`
	// Code may be typed within Life.
	Code string        `json:"code,omitempty"`
	Life time.Duration `json:"life,omitempty"`
	// Refusal says why the password may not be typed.
	Refusal *Failure `json:"refusal,omitempty"`
}

// Refused is the failure of a Run whose password or code the site has refused.
func Refused(how string) *Failure {
	return Fail(v1alpha1.ReasonPasswordRefused,
		"%s. It is not tried again, lest the account be locked. Correct the Secret; or, if it is right, use rote retry --force", how)
}

// SignIn makes one call about the sign-in.
func (c *Client) SignIn(ctx context.Context, call SignInCall) (answer SignInAnswer, err error) {
	err = persist(ctx, callPatience, func() error { return c.call(ctx, PathSignIn, call, &answer) })
	return answer, err
}

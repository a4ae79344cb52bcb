package act

import (
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/script"
	"rote.dev/rote/internal/trace"
)

// lookPatience bounds a look for the sign-in form.
const lookPatience = 3 * time.Second

var (
	passwordField = &v1alpha1.Target{Locator: v1alpha1.Locator{CSS: "input[type=password]"}}
	// refusalText is what a site says that refuses on a page with no form.
	refusalText = &v1alpha1.Target{Locator: v1alpha1.Locator{
		Match: v1alpha1.MatchRegex, Text: `(?i)\b((wrong|incorrect|invalid) ((user ?name|e-?mail|login) (or|and) )?(password|credentials)|password (is|was) (wrong|incorrect|invalid))\b`,
	}}
	// refusalCode tells an outcome such as BadPassword from one such as NoInvoiceYet or SignInUnavailable.
	refusalCode = regexp.MustCompile(`(?i)(bad|wrong|invalid|incorrect|expired)(password|credential|login|signin|otp)|accountlocked|lockedout|` +
		`(password|credentials?|login|logon|signin|authentication|^auth)(failed|refused|rejected|denied|wrong|invalid|incorrect|expired)`)
)

// signIn follows the attempt's passwords and codes from the field to the site's answer.
type signIn struct {
	// first is the field that was filled last before the password, and user the plain inputs typed on its page.
	first     *v1alpha1.Target
	firstPage string
	user      map[string]json.RawMessage
	// leave says that the Host lets the password be typed, and told is what it has heard since.
	leave bool
	told  protocol.PasswordNews
	// last is the password or code typed last, and earlier holds the page on which each was sent.
	last    *credential
	earlier map[string]string
	// proved says that an assertion, an extraction or a download has passed behind the sign-in.
	proved  bool
	refused bool
}

type credential struct {
	name, page string
	tab        *browser.Tab
	field      *v1alpha1.Target
	// pressed says that a button or Enter was pressed after it, and button names one that submits its form.
	pressed bool
	button  string
	// passed says that the flow has gone on beyond the form.
	passed bool
}

// sent reports whether the site has had the credential. The field for a code may send it unasked.
func (a *Actor) sent(c *credential) bool {
	return c != nil && (c.button != "" || (c.pressed || a.IsCode(c.name)) && c.tab.Submission().Sent > 0)
}

// credentialName names the password or code that the action types, or is "".
func (a *action) credentialName() string {
	if a.step.Action != v1alpha1.ActionFill || a.element == nil {
		return ""
	}
	for _, value := range a.carried() {
		if a.IsCode(value.Name) || a.element.Facts.Type == "password" {
			return value.Name
		}
	}
	return ""
}

// presses reports whether the action may send a form, and names its button if it surely does.
func (a *action) presses() (may bool, button string) {
	if a.element == nil {
		return false, ""
	}
	e := &a.element.Facts
	enter := a.step.Action == v1alpha1.ActionPress && strings.HasSuffix(a.values[0].Value, "Enter")
	may = enter || a.step.Action == v1alpha1.ActionClick && !e.Editable && e.Role != "checkbox"
	if may && e.Form != nil && (enter || e.Submits) {
		button = "button " + e.Form.Button
	}
	return may, button
}

func (a *action) page() string {
	page, _, _ := strings.Cut(a.tab.URL(), "?")
	return page
}

// readySignIn comes just before an action is sent. It keeps a refused password from being sent again, and makes codes.
func (a *action) readySignIn(ctx context.Context) error {
	if a.config.Work.SignIn == nil {
		return nil
	}
	s, name := &a.signIn, a.credentialName()
	// A step that leaves the page finds nothing on it, so this is the last chance to see that the form has gone.
	if c := s.last; a.takesAddress() && a.sent(c) && !c.passed && c.tab.Settle(ctx) == nil {
		a.passSignIn(ctx)
	}
	if a.repeats(ctx, name) {
		if s.last.outage() {
			return protocol.Fail(v1alpha1.ReasonSiteUnavailable, "the site did not answer the sign-in; try again later")
		}
		s.refused = true
		return protocol.Refused("the sign-in was sent, and the site asks for it again")
	}
	if name != "" && !s.leave {
		if _, err := a.askKeeper(protocol.SignInCall{Password: protocol.PasswordDue, User: s.user}); err != nil {
			return err
		}
		if s.leave = true; ctx.Err() != nil {
			return errAgain
		}
	}
	return a.freshCodes(ctx)
}

// repeats reports whether the action would give the site a credential that it has had, and has not accepted.
func (a *action) repeats(ctx context.Context, name string) bool {
	s := &a.signIn
	if !a.sent(s.last) {
		return false
	}
	s.earlier[s.last.name] = s.last.page
	if page, had := s.earlier[name]; had {
		// A Script may sign in anew. The agent could have wandered back from an error page.
		return s.refused || !s.last.passed || page == a.page() && !s.proved && !a.recovery.allowed
	}
	_, button := a.presses()
	return button != "" && button == s.last.button && !s.last.passed && a.facesForm(ctx)
}

// noteSignIn follows a step that has worked, or has at least reached the page.
func (a *action) noteSignIn(ctx context.Context, worked bool) {
	if a.config.Work.SignIn == nil || !worked && !a.dispatched {
		return
	}
	s, c := &a.signIn, a.signIn.last
	may, button := a.presses()
	proves := slices.Contains([]v1alpha1.Action{v1alpha1.ActionAssert, v1alpha1.ActionExtract, v1alpha1.ActionDownload}, a.step.Action) && a.step.That == ""
	switch {
	case c == nil:
		a.noteUser()
	case proves && worked:
		a.passSignIn(ctx)
		s.proved = s.proved || c.passed
		s.refused = s.refused && !c.passed
	case may && !c.passed:
		if c.pressed = true; button != "" {
			c.button = button
		}
	}
}

// passSignIn is called once a step has found what it needs. If that is not the form, the site has let the flow in.
func (a *action) passSignIn(ctx context.Context) {
	if c := a.signIn.last; a.sent(c) && !c.passed && a.credentialName() == "" && !c.outage() && !a.facesForm(ctx) {
		c.passed = true
		a.tell(ctx, protocol.PasswordAccepted)
	}
}

// beginSignIn starts to follow a credential, as it is typed.
func (a *action) beginSignIn() {
	s, name := &a.signIn, a.credentialName()
	if a.config.Work.SignIn == nil || name == "" {
		return
	}
	if s.earlier == nil {
		s.earlier = map[string]string{}
	}
	s.last, s.refused = &credential{name: name, page: a.page(), tab: a.tab, field: a.query.Target}, false
	a.tab.WatchSubmission()
}

func (a *action) noteUser() {
	s := &a.signIn
	if a.step.Action != v1alpha1.ActionFill || a.step.Value == nil {
		return
	}
	if s.first = a.query.Target; s.firstPage != a.page() {
		s.firstPage, s.user = a.page(), map[string]json.RawMessage{}
	}
	for name, value := range a.config.Work.Inputs {
		if script.Reads(name, *a.step.Value) {
			s.user[name] = value
		}
	}
}

func (c *credential) outage() bool {
	s := c.tab.Submission()
	return s.Broken || s.Sent > 0 && s.Answered == 0
}

// facesForm reports whether the page asks for the last credential, or for the sign-in from its start, or says that the password is wrong.
func (a *Actor) facesForm(ctx context.Context) bool {
	ctx, cancel := browser.WithTimeout(ctx, lookPatience)
	defer cancel()
	s := &a.signIn
	fields := []*v1alpha1.Target{s.last.field, refusalText}
	if a.IsCode(s.last.name) {
		fields = append(fields, passwordField)
	}
	if s.first != nil && s.firstPage != s.last.page && !a.IsCode(s.last.name) {
		fields = append(fields, s.first)
	}
	return slices.ContainsFunc(fields, func(field *v1alpha1.Target) bool {
		shows, _ := s.last.tab.Shows(ctx, field) // A page that cannot be read shows no form.
		return shows
	})
}

// SignInRefused reports whether the site has had a password or a code, has answered, and still shows the form.
func (a *Actor) SignInRefused(ctx context.Context) bool {
	s := &a.signIn
	if c := s.last; !s.refused && a.sent(c) && !c.passed && !c.outage() {
		// A Run that is cut short may have left the page no time to take the answer in.
		s.refused = (ctx.Err() == nil || c.tab.Submission().Answered > 0 && c.tab.Settled()) && a.facesForm(context.WithoutCancel(ctx))
	}
	return s.refused
}

// SignedIn reports whether this attempt has typed a password or a code.
func (a *Actor) SignedIn() bool { return a.signIn.last != nil }

func (a *Actor) tell(ctx context.Context, news protocol.PasswordNews) {
	s := &a.signIn
	if s.told == news {
		return
	}
	if _, err := a.CallKeeper(context.WithoutCancel(ctx), protocol.SignInCall{Password: news, User: s.user}); err != nil {
		a.config.Trace.Add(trace.KindNote, "", trace.Note{Text: "what came of the password could not be kept: " + err.Error()})
		return
	}
	s.told = news
}

// JudgeSignIn tells the Host what came of the password, given the attempt's error and outcome. It returns the error to end with.
func (a *Actor) JudgeSignIn(ctx context.Context, err error, outcome string) error {
	s := &a.signIn
	if !s.leave {
		return err
	}
	later := slices.ContainsFunc(a.config.Work.Outcomes, func(o v1alpha1.Outcome) bool { return o.Code == outcome && o.Result == v1alpha1.ResultRetry })
	failure, _ := errors.AsType[*protocol.Failure](err)
	switch sent := a.sent(s.last); {
	case sent && err != nil && !s.proved && refusalCode.MatchString(outcome), err != nil && !later && a.SignInRefused(ctx):
		a.tell(ctx, protocol.PasswordRefused)
		if outcome == "" && ctx.Err() == nil && (failure == nil || failure.Reason != v1alpha1.ReasonPasswordRefused) {
			return protocol.Refused("the site had the secret " + s.last.name + ", and did not let the Run in (" + err.Error() + ")")
		}
	case sent && err == nil && outcome == "":
		a.tell(ctx, protocol.PasswordAccepted)
	case s.told == "":
		a.tell(ctx, protocol.PasswordUnjudged)
		if sent && outcome == "" && failure != nil && failure.Reason == v1alpha1.ReasonTargetNotFound && s.last.outage() {
			return protocol.Fail(v1alpha1.ReasonSiteUnavailable, "the site did not answer the sign-in, so try again later: %v", err)
		}
	}
	return err
}

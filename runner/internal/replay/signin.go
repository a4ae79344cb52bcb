package replay

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/script"
	"rote.dev/rote/internal/trace"
	"rote.dev/rote/runner/internal/act"
)

// maxGap is how many steps of a sign-in may come before one that types a credential.
const maxGap = 4

var (
	credentialWords = regexp.MustCompile(`(?i)pass|pwd|\bpin\b|kennwort|contrase|senha|wachtwoord|user|log.?in|sign.?in|otp|2fa|mfa|one.time|authenticat`)
	// leadInWords are those of the steps that may come before a sign-in's first credential, and be skipped with it.
	leadInWords  = regexp.MustCompile(credentialWords.String() + `|e-?mail|account|customer|member|cookie|consent|\b(next|continue)\b|anmeld|weiter|connexion|sesi[oó]n|inloggen`)
	signInFields = &v1alpha1.Target{Locator: v1alpha1.Locator{
		CSS: "input:is([type=password], [autocomplete~=username], [autocomplete~=one-time-code], [name*=user i], [name*=login i])",
	}}
)

// shortcut is the way round a sign-in, from the step under way.
type shortcut struct {
	*Player
	steps []v1alpha1.Step
	at    int
	// ends are the places at which the flow may go on, in order: after the password, after the code.
	ends []int
	// first is the place of the first credential.
	first int
	// to is the one that the page has borne out, or 0.
	to int
}

// shortcutAt returns nil unless a profile was restored, and the step leads into the attempt's first sign-in.
func (p *Player) shortcutAt(steps []v1alpha1.Step, at int) *shortcut {
	if !p.Restored || p.actor.SignedIn() || p.actor.Committed() != "" || steps[at].Target == nil {
		return nil
	}
	s := &shortcut{Player: p, steps: steps, at: at, first: len(steps)}
	typed := false
	for i, last := at, at-1; i < len(steps) && i-last <= maxGap+1 && skippable(&steps[i]); i++ {
		switch step := &steps[i]; {
		case p.typesCredential(step):
			s.first = min(s.first, i)
			// The field for a code may send it unasked, with no button after it.
			if typed, last = true, i; p.typesCode(step) && (i+1 == len(steps) || !presses(&steps[i+1])) {
				typed, s.ends = false, append(s.ends, i+1)
			}
		case i < s.first && step.Target != nil && step.Action != v1alpha1.ActionAssert && !leadInWords.MatchString(step.Intent+" "+browser.Describe(step.Target)):
			return nil
		case typed && presses(step):
			typed, s.ends = false, append(s.ends, i+1)
		}
	}
	if len(s.ends) == 0 {
		return nil
	}
	return s
}

func presses(step *v1alpha1.Step) bool {
	return step.Action == v1alpha1.ActionClick || step.Action == v1alpha1.ActionPress && step.Value != nil && strings.HasSuffix(*step.Value, "Enter")
}

// skippable reports a step that a sign-in may have. An assertion there is never the last word, since a credential follows it.
func skippable(step *v1alpha1.Step) bool {
	if step.Once != "" || step.OpensTab != "" || step.Risk == v1alpha1.RiskApproval {
		return false
	}
	switch step.Action {
	case v1alpha1.ActionClick:
		return script.Assess(step, &script.Element{Role: "button", Name: step.Target.Name + " " + step.Target.Text}).Risk != v1alpha1.RiskApproval
	case v1alpha1.ActionAssert:
		return step.That == "" && step.Guard == ""
	case v1alpha1.ActionFinish:
		return step.WhenVisible != nil
	case v1alpha1.ActionFill, v1alpha1.ActionPress, v1alpha1.ActionCheck, v1alpha1.ActionUncheck, v1alpha1.ActionSelect, v1alpha1.ActionHover, v1alpha1.ActionHuman:
		return true
	default:
		return false
	}
}

func (p *Player) secretsOf(step *v1alpha1.Step) (names []string) {
	if step.Action != v1alpha1.ActionFill || step.Value == nil {
		return nil
	}
	text, _ := p.actor.Scope().Expand(*step.Value) // A value that is still to be saved is no input.
	for _, value := range text.Secrets {
		names = append(names, value.Name)
	}
	return names
}

func (p *Player) typesCode(step *v1alpha1.Step) bool {
	return slices.ContainsFunc(p.secretsOf(step), p.actor.IsCode)
}

// typesCredential tells a password, a user's name or a code from another secret, such as a card's number.
func (p *Player) typesCredential(step *v1alpha1.Step) bool {
	if step.Action != v1alpha1.ActionFill || step.Value == nil {
		return false
	}
	answered := slices.ContainsFunc(slices.Collect(script.Steps(p.spec)), func(s *v1alpha1.Step) bool {
		return s.Action == v1alpha1.ActionHuman && s.SaveAs != "" && script.Reads(s.SaveAs, *step.Value)
	})
	names := p.secretsOf(step)
	return answered || p.typesCode(step) || len(names) > 0 && credentialWords.MatchString(fmt.Sprint(names, step.Intent, browser.Describe(step.Target)))
}

// shows reports whether the page has a step's target, in any of its designs.
func (s *shortcut) shows(ctx context.Context, tab *browser.Tab, step *v1alpha1.Step) bool {
	return slices.ContainsFunc(append([]v1alpha1.Target{*step.Target}, step.Alternatives...), func(t v1alpha1.Target) bool {
		target, _, _, err := s.actor.Scope().ExpandTarget(&t)
		if err != nil {
			return false
		}
		shows, _ := tab.Shows(ctx, target) // The step's own wait reports a page that cannot be read.
		return shows
	})
}

// asks reports whether the page has the step under way, a way into the sign-in, or one of its fields up to an end.
func (s *shortcut) asks(ctx context.Context, tab *browser.Tab, end int) bool {
	for i := s.at; i < end; i++ {
		if step := &s.steps[i]; (i == s.at || i < s.first && presses(step) || step.Action == v1alpha1.ActionFill) && step.Target != nil && s.shows(ctx, tab, step) {
			return true
		}
	}
	return false
}

// landmark returns the first step from an end that needs something of the page, or nil if the flow leaves the page first.
func (s *shortcut) landmark(end int) *v1alpha1.Step {
	for i := end; i < len(s.steps); i++ {
		step := &s.steps[i]
		absence := step.Expect != nil && step.Expect.Visible != nil && !*step.Expect.Visible
		switch {
		case step.Optional, step.WhenVisible != nil, step.When != "", absence, step.Action == v1alpha1.ActionHuman:
		case step.Target != nil:
			return step
		case step.Action != v1alpha1.ActionAssert:
			return nil
		}
	}
	return nil
}

func bare(ctx context.Context, tab *browser.Tab) bool {
	shows, err := tab.Shows(ctx, signInFields)
	return err == nil && !shows
}

// look is called while the step's target is absent. It returns act.ErrSkip if the page is behind the sign-in.
func (s *shortcut) look(ctx context.Context, tab *browser.Tab) error {
	if err := tab.Settle(ctx); err != nil || tab.ShowsError() {
		return err
	}
	for i, end := range s.ends {
		if s.asks(ctx, tab, end) {
			return nil
		}
		if next := s.landmark(end); next != nil && s.shows(ctx, tab, next) || next == nil && i == len(s.ends)-1 && bare(ctx, tab) {
			s.to = end
			return act.ErrSkip
		}
	}
	return nil
}

// lastResort takes a page with neither the sign-in nor the step after it for a signed-in one that has
// changed, if it has nothing like a sign-in. Then it is that step which gets repaired.
func (s *shortcut) lastResort(ctx context.Context, done act.Done, err error) {
	failure, failed := errors.AsType[*protocol.Failure](err)
	step, end := &s.steps[s.at], s.ends[len(s.ends)-1]
	if !failed || failure.Reason != v1alpha1.ReasonTargetNotFound || done.Dispatched || done.Blocked || step.Action != v1alpha1.ActionFill {
		return
	}
	ctx, cancel := browser.WithTimeout(ctx, act.TimeoutOf(step))
	defer cancel()
	if tab, err := s.actor.Browser().Tab(step.Tab); err == nil && !tab.ShowsError() && bare(ctx, tab) && !s.asks(ctx, tab, end) {
		s.to = end
	}
}

// stepOrSkip takes a step of a list, and says how many steps from it on were skipped as a sign-in that is not needed.
func (p *Player) stepOrSkip(ctx context.Context, steps []v1alpha1.Step, at int, position string, own act.Option) (done act.Done, skipped int, err error) {
	s := p.shortcutAt(steps, at)
	if s == nil {
		done, err = p.step(ctx, &steps[at], position, own)
		return done, 0, err
	}
	done, err = p.step(ctx, &steps[at], position, own, act.WhenAbsent(s.look))
	if s.lastResort(ctx, done, err); s.to == 0 {
		return done, 0, err
	}
	p.Restored, p.proof.shown = false, false
	p.actor.Trace().Add(trace.KindNote, "", trace.Note{Text: fmt.Sprintf("the profile is signed in, so %s to step %d are skipped", position, s.to)})
	return act.Done{Skipped: true}, s.to - at, nil
}

package act

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

// errWanted unwinds a step that is waiting, and has sent nothing, for a person who wants control.
var errWanted = errors.New("a person wants control")

// control is what people have done to the attempt.
type control struct {
	committed bool
	// invited counts the presses during human steps, and checked those before the guards were last taken.
	invited, checked int64
}

// Helped reports whether a person has done something that no step asked for. The steps alone may then not lead to this end.
func (a *Actor) Helped() bool { return a.config.Live.Acts() > a.control.invited }

// yielding runs part of a step. It first gives way to a person who wants control, and again whenever the step
// is stuck. The part then starts over, with its whole timeout, so that nothing it had found is used.
func (a *action) yielding(ctx context.Context, part func() error) error {
	if a.config.Live == nil {
		return part()
	}
	for values, stuck, recovery := a.values, a.stuck, a.recovery; ; a.values, a.stuck, a.recovery = values, stuck, recovery {
		a.config.Browser.Show(a.tabName)
		if a.config.Live.Wanted() {
			resume, before := a.config.Pause(), a.config.Live.Acts()
			a.config.Live.Yield(ctx, a.admit)
			a.noteInvited(before)
			a.handled = a.handled || a.config.Live.Acts() > before
			resume()
		}
		if err := part(); !errors.Is(err, errWanted) {
			return err
		}
	}
}

// giveWay has the step's waits end when a person wants control.
func (a *action) giveWay() {
	stuck := a.stuck
	if a.config.Live == nil {
		return
	}
	a.stuck = func(ctx context.Context, absent bool) error {
		if a.config.Live.Wanted() && !a.dispatched {
			return errWanted
		} else if stuck == nil {
			return nil
		}
		return stuck(ctx, absent)
	}
}

// askOffering waits for an answer, and lets a person take control meanwhile. After a yes, it waits for their release too.
func (a *action) askOffering(ctx context.Context, question protocol.Question) (protocol.Answer, error) {
	defer a.noteInvited(a.config.Live.Acts())
	offered, revoke := context.WithCancel(a.outer)
	defer revoke()
	defer a.config.Live.Offer(offered, a.admit)()
	answer, err := a.config.Host.Ask(ctx, question)
	if err != nil || !answer.Approve {
		revoke()
	}
	return answer, err
}

func (a *action) noteInvited(before int64) {
	if a.step.Action == v1alpha1.ActionHuman {
		a.control.invited += a.config.Live.Acts() - before
	}
}

// admit commits the attempt's first lease as it would an approval step, since a person may click Buy.
func (a *action) admit(holder string) error {
	if err := a.reserve(); err != nil || a.control.committed {
		return err
	}
	b, run := &a.book, a.config.Work.Run
	commit := protocol.Commit{
		Step: a.config.Redactor.String(fmt.Sprintf("what %s did in control at %s", holder, a.title())), Control: true,
		Approvals: b.approvals + 1, Nonce: rand.Text(),
	}
	// No other Run can come to the same, so the key is the commit's own.
	commit.Key = protocol.Hash("control", run.UID, commit.Nonce)
	if _, err := a.config.Host.Commit(a.outer, commit); err != nil {
		return err
	}
	a.control.committed, b.reviewed, b.approvals, b.last, b.entries = true, true, commit.Approvals, commit.Step, append(b.entries, commit.Key)
	return nil
}

// reserve writes the entry of the step's once key ahead of the step, since a person may take that step by hand.
func (a *action) reserve() error {
	b, once := &a.book, a.scopeKey()
	if own, err := a.config.Scope.Expand(a.step.Once); err == nil && own.Value != "" {
		once = own.Value // The step may not have come as far as filling its key in.
	}
	key := a.entryKeyUnder(once)
	if once == "" || a.committed || key == b.reserved {
		return nil
	}
	err := a.getLeave(key)
	if err == nil {
		b.reserved = key
	}
	return err
}

// outdated reports, once, that an approval step rests on guards that were taken before a person changed the page.
func (a *action) outdated(risk v1alpha1.Risk) bool {
	acts := a.config.Live.Acts()
	if risk != v1alpha1.RiskApproval || acts == a.control.checked {
		return false
	}
	a.control.checked = acts
	return true
}

package act

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"time"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/trace"
)

// book is what an attempt has committed to, and what it will have the ledger remember.
type book struct {
	reviewed  bool
	approvals int32
	// last names the last approval step that was committed.
	last string
	// entries are the keys of those steps, and counts how many there were under each once key.
	entries []string
	counts  map[string]int
	// reserved is an entry that was written when a person took control, ahead of its step.
	reserved string
	// finished holds the keys of the once steps that are done, each with whether that is so even if the Run fails.
	finished map[string]bool
	// seen tells a once step that comes round again from another step with the same key.
	seen map[Once]bool
	// within is the innermost step with a block and a once key.
	within *Once
}

func newBook() book {
	return book{counts: map[string]int{}, finished: map[string]bool{}, seen: map[Once]bool{}}
}

// Once is a step with its once key filled in.
type Once struct {
	step       any
	action     v1alpha1.Action
	block, key string
}

// finishedKey keeps a download and a purchase apart that have the same key. It is hashed, since a key may be long.
func (o *Once) finishedKey() string {
	return protocol.Hash("finished", o.action, o.block, o.key)
}

// scopeKey is the once key that the step falls under, or "".
func (a *action) scopeKey() string {
	if once := cmp.Or(a.once, a.book.within); once != nil {
		return once.key
	}
	return ""
}

// entryKey is the key in the ledger that the step has if it is an approval step.
func (a *action) entryKey() string { return a.entryKeyUnder(a.scopeKey()) }

func (a *action) entryKeyUnder(once string) string {
	return protocol.EntryKey(a.config.Work.Run.Series, once, a.book.counts[once]+1)
}

// recall reports whether the step is done already under its once key.
func (a *action) recall(ctx context.Context) (bool, error) {
	key, err := a.config.Scope.Expand(a.step.Once)
	if err == nil && strings.TrimSpace(key.Value) == "" {
		err = errors.New("the key is empty, so it would stand for every Run; give it a value")
	}
	if err != nil {
		return false, BadExpression("once", err)
	}
	a.once = &Once{a.identity, a.step.Action, a.step.Block, key.Value}
	if a.book.seen[*a.once] {
		return true, nil
	}
	standing, err := a.config.Host.Recall(ctx, a.once.finishedKey())
	if err != nil {
		return false, unreachableLedger(err)
	}
	if standing.State == protocol.Done || a.step.Block != "" {
		a.done.Once = a.once
		return standing.State == protocol.Done, nil
	}
	// The page may no longer offer what has been bought, so this comes before the search for it.
	return false, a.checkLedger(ctx, a.entryKey())
}

func (a *action) checkLedger(ctx context.Context, key string) error {
	if a.config.Work.Force || a.committed || key == a.book.reserved {
		return nil
	}
	standing, err := a.config.Host.Recall(ctx, key)
	if err != nil {
		return unreachableLedger(err)
	}
	return refusal(standing)
}

func refusal(standing protocol.Standing) error {
	switch standing.State {
	case protocol.Fresh:
		return nil
	case protocol.Done:
		return &End{Outcome: v1alpha1.OutcomeAlreadyDone, Message: "Run " + standing.Run + " has done this"}
	default:
		return protocol.Fail(v1alpha1.ReasonOutcomeUnknown,
			"Run %s came to this step and did not go on to pass, so it may have taken effect. %s", standing.Run, protocol.ForceCure)
	}
}

func unreachableLedger(err error) error {
	if _, ok := errors.AsType[*protocol.Failure](err); ok {
		return err
	}
	return protocol.Fail(v1alpha1.ReasonCommitFailed, "the step was not taken, since the ledger or the Run could not be reached: %v", err)
}

// commit gets the Host's leave for the first review step, and for each approval step.
func (a *action) commit(ctx context.Context, d *trace.Decision) error {
	b, approval := &a.book, d.Risk == v1alpha1.RiskApproval
	if a.committed || !approval && (b.reviewed || d.Risk == v1alpha1.RiskSafe) {
		return nil
	}
	d.Checks = append(d.Checks, "commit")
	began, key := time.Now(), ""
	if approval && a.entryKey() != b.reserved {
		key = a.entryKey()
	}
	if err := a.getLeave(key); err != nil {
		return err
	}
	if approval {
		a.committed, b.last = true, a.config.Redactor.String(a.title())
		b.counts[a.scopeKey()]++
	}
	if time.Since(began) > staleAfter || ctx.Err() != nil {
		return errAgain
	}
	return nil
}

// getLeave asks the Host for leave and, given a key, for its entry in the ledger.
func (a *action) getLeave(key string) error {
	b, commit := &a.book, protocol.Commit{Step: a.config.Redactor.String(a.title())}
	if key != "" {
		commit.Approvals, commit.Key, commit.Nonce = b.approvals+1, key, rand.Text()
	}
	// The step's timeout is for the page. A manager that is restarting may take longer.
	standing, err := a.config.Host.Commit(a.outer, commit)
	if err != nil {
		return unreachableLedger(err)
	}
	if err := refusal(standing); err != nil {
		return err
	}
	if b.reviewed = true; key != "" {
		b.approvals, b.last, b.entries = commit.Approvals, commit.Step, append(b.entries, key)
	}
	return nil
}

// staleAfter is how long a commit may take before the element and the guards are looked at again.
const staleAfter = time.Second

// noteFinished books a once step that has no block. An approval step has its entry instead.
func (a *action) noteFinished() {
	if a.once == nil || a.step.Block != "" {
		return
	}
	if a.book.seen[*a.once] = true; !a.committed {
		a.book.finished[a.once.finishedKey()] = true
	}
}

// Once runs the block of a step under its once key, which may be nil. run reports whether the page has
// confirmed each approval step in it. If not, the step counts as finished only if the Run passes.
func (a *Actor) Once(once *Once, run func() (confirmed bool, err error)) error {
	outer := a.book.within
	a.book.within = cmp.Or(once, outer)
	confirmed, err := run()
	a.book.within = outer
	if once != nil && err == nil {
		a.book.seen[*once], a.book.finished[once.finishedKey()] = true, confirmed
	}
	return err
}

// Committed names the last approval step that may have been sent, or is "".
func (a *Actor) Committed() string { return a.book.last }

// Keys returns what the ledger may now mark as done: the entries of approval steps, and the once steps that finished.
func (a *Actor) Keys(passed bool) (entries, finished []string) {
	for key, sure := range a.book.finished {
		if sure || passed {
			finished = append(finished, key)
		}
	}
	if passed && len(a.book.entries) > 0 {
		entries = slices.Concat(a.book.entries, a.config.Work.Marks())
	}
	return entries, finished
}

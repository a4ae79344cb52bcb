package protocol

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strconv"

	"rote.dev/rote/api/v1alpha1"
)

// Hash makes one short key of several texts, none of which can pass for another.
func Hash(parts ...any) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}

// EntryKey is the ledger's key for the nth approval step under a once key or, with none, of a series.
func EntryKey(series, once string, n int) string {
	if once != "" {
		return Hash("once", once, strconv.Itoa(n))
	}
	return Hash("run", series, strconv.Itoa(n))
}

// Marks are the keys that say that a Run has come to an approval step, whatever key the step itself has.
// The first is the one that stops the Run if it is created again: a forced Run ignores its series' mark.
func Marks(name, series string, force bool) []string {
	if force {
		return []string{Hash("forced", name), Hash("series", series)}
	}
	return []string{Hash("series", series)}
}

// Earlier returns how a Run must end because an earlier one of its name came to an approval step, or nil.
// Without this, a Run that is created again and fails on its way would look safe to repeat.
func Earlier(ctx context.Context, recall func(context.Context, string) (Standing, error), marks []string, item bool) (*Result, error) {
	standing, err := recall(ctx, marks[0])
	// A parent is forced for all its doubtful items at once, and one may have been settled by itself since.
	if item && len(marks) > 1 && err == nil && standing.State == Fresh {
		if series, err := recall(ctx, marks[1]); err != nil {
			return nil, err
		} else if series.State == Done {
			standing = series
		}
	}
	switch {
	case err != nil || standing.State == Fresh:
		return nil, err
	case standing.State == Done:
		return &Result{Outcome: v1alpha1.OutcomeAlreadyDone, Message: "an earlier Run " + standing.Run + " has done this"}, nil
	}
	return &Result{Failure: Fail(v1alpha1.ReasonOutcomeUnknown,
		"an earlier Run %s came to an approval step and did not go on to pass, so that step may have taken effect. %s", standing.Run, ForceCure)}, nil
}

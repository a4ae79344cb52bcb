package trace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"rote.dev/rote/api/v1alpha1"
)

// Trace is one attempt of a Run, as far as it is known.
type Trace struct {
	Version int   `json:"version"`
	Attempt int32 `json:"attempt"`
	// Attempts are all that Open can be asked for.
	Attempts []int32  `json:"attempts"`
	Events   []Event  `json:"events"`
	Steps    []Window `json:"steps"`
	// Missing says, in sentences, what is cut off, corrupt or absent.
	Missing []string `json:"missing,omitempty"`

	artifacts Artifacts
	pictures  map[string]*Picture
	// archives are the ways in which the pictures are stored: whole, and in pieces.
	archives [][]piece
}

// ErrExpired is the error of Artifacts that retention has deleted.
var ErrExpired = errors.New("the artifacts have expired under the manager's retention")

// maxAttempts is above what a Run's retries and repeats come to.
const maxAttempts = 1000

// Open reads an attempt of a Run, or with 0 the last. It fails only if the artifacts cannot be listed, or the
// Run has no such attempt, which is fs.ErrNotExist. What a runner has not stored is told from the Run itself.
func Open(ctx context.Context, run *v1alpha1.Run, artifacts Artifacts, attempt int32) (*Trace, error) {
	listed, err := artifacts.List(ctx)
	expired := errors.Is(err, ErrExpired)
	if err != nil && !expired {
		return nil, fmt.Errorf("listing the artifacts of Run %s: %w", run.Name, err)
	}
	stored := shelve(listed)
	// The whole files are those of the last attempt that came to its end, which only their events can name.
	var whole reading
	if file, ok := stored.whole[EventsFile]; ok {
		whole = readPieces(ctx, artifacts, []piece{file})
	}
	last := slices.Max(append(slices.Collect(maps.Keys(stored.pieces)), whole.attempt(), currentAttempt(run)))
	t := &Trace{Version: Version, Attempt: cmp.Or(attempt, last), artifacts: artifacts, Events: []Event{}}
	if t.Attempt < 1 || t.Attempt > last {
		return nil, fmt.Errorf("attempt %d of Run %s, which has had %d: %w", attempt, run.Name, last, fs.ErrNotExist)
	}
	for n := range min(last, maxAttempts) {
		t.Attempts = append(t.Attempts, n+1)
	}

	var found reading
	if cmp.Or(whole.attempt(), last) == t.Attempt {
		found = whole
		if file, ok := stored.whole[PicturesFile]; ok {
			t.archives = append(t.archives, []piece{file})
		}
	}
	pieces := stored.pieces[t.Attempt]
	if t.archives = append(t.archives, pieces[PicturesFile]); len(pieces[EventsFile]) > 0 && (!found.ended() || len(found.faults) > 0) {
		if joined := readPieces(ctx, artifacts, pieces[EventsFile]); len(joined.events) > len(found.events) {
			found = joined
		}
	}
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	t.Events, t.Missing = append(t.Events, found.events...), found.faults
	t.checkVersion()
	t.complete(run, found.ended(), t.Attempt == last)
	if expired {
		t.Missing = []string{"The trace has expired under the manager's retention, with the rest of the artifacts."}
	}
	t.indexPictures()
	t.link(t.Attempt == last && !run.Status.Phase.Finished())
	return t, nil
}

// reading is what one file of events has yielded.
type reading struct {
	events []Event
	faults []string
}

func readPieces(ctx context.Context, artifacts Artifacts, pieces []piece) reading {
	text, absent := fetch(ctx, artifacts, pieces)
	events, corrupt := decode(text)
	return reading{events, append(absent, corrupt...)}
}

// attempt is 0 if no event names one.
func (r reading) attempt() int32 {
	for _, e := range r.events {
		if e.Attempt > 0 && e.Attempt <= maxAttempts {
			return e.Attempt
		}
	}
	return 0
}

func (r reading) ended() bool {
	return slices.ContainsFunc(r.events, func(e Event) bool { return e.Kind == KindEnd })
}

func currentAttempt(run *v1alpha1.Run) int32 {
	if run.Status.Attempt == nil {
		return 1
	}
	return max(run.Status.Attempt.Number, 1)
}

func (t *Trace) checkVersion() {
	if len(t.Events) == 0 || t.Events[0].Kind != KindStart {
		return
	}
	// Only this field is sure to mean the same in every version.
	if start := DataOf[struct{ Version int }](t.Events[0]); start != nil {
		t.Version = start.Version
	}
	if t.Version > Version {
		t.miss("The trace is of version %d, and this rote knows versions up to %d, so parts of it may not show; upgrade rote.", t.Version, Version)
	}
}

func (t *Trace) miss(format string, args ...any) {
	t.Missing = append(t.Missing, fmt.Sprintf(format, args...))
}

// Start returns the data of the first event. Open makes sure that there is one.
func (t *Trace) Start() *Start {
	if len(t.Events) == 0 || t.Events[0].Kind != KindStart {
		return &Start{}
	}
	return cmp.Or(DataOf[Start](t.Events[0]), &Start{})
}

// End returns how the attempt ended, or nil if that is not known.
func (t *Trace) End() *End {
	for _, e := range slices.Backward(t.Events) {
		if e.Kind == KindEnd {
			return DataOf[End](e)
		}
	}
	return nil
}

package trace_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/trace"
)

func TestAPictureIsReadByItsRange(t *testing.T) {
	b := longTape(50)
	opened := b.open(t, runIn(v1alpha1.PhaseSucceeded, "", 1), 0)
	wantMissing(t, opened)
	if read := b.read.Swap(0); read != int64(len(b.files[trace.EventsFile])) {
		t.Errorf("Open read %d bytes, which is not the events alone", read)
	}
	if got := pictureOf(t, opened, opened.Steps[39].After); got != "picture 40" || b.read.Load() != int64(len(got)) {
		t.Errorf("got %q for %d bytes read", got, b.read.Load())
	}
	if _, err := opened.Picture(t.Context(), "../run.json"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("an unknown picture gave %v", err)
	}
}

func TestPiecesShowARunUnderWayAndOneThatWasKilled(t *testing.T) {
	b, tp := newBucket(), newTape(1)
	for _, page := range []string{"one", "two"} {
		tp.clicks()
		tp.shows(page)
		tp.checkpoint(b)
	}
	tp.BeginStep("", "main", trace.Step{Action: v1alpha1.ActionClick})
	tp.checkpoint(b)

	running := b.open(t, runIn(v1alpha1.PhaseRunning, "", 1), 0)
	wantMissing(t, running, "has not ended")
	if running.Steps[2].Class != trace.ClassRunning || running.Failure() != nil || pictureOf(t, running, running.Steps[1].After) != "two" {
		t.Errorf("under way: %+v", running.Steps)
	}
	killed := b.open(t, runIn(v1alpha1.PhaseFailed, v1alpha1.ReasonRunnerLost, 1), 0)
	wantMissing(t, killed, "before the attempt's end")
	if w := killed.Failure(); w == nil || w.Step != 3 || w.Class != trace.ClassFailed || killed.End().Failure.Reason != v1alpha1.ReasonRunnerLost {
		t.Errorf("killed at %+v", w)
	}

	delete(b.files, trace.PieceName(1, trace.EventsFile, 0))
	gapped := b.open(t, runIn(v1alpha1.PhaseRunning, "", 1), 0)
	if wantMissing(t, gapped, "are not stored", "start of the trace is lost", "has not ended"); len(gapped.Steps) != 2 {
		t.Errorf("after a gap: %+v", gapped.Steps)
	}
}

func TestEachAttemptKeepsItsTrace(t *testing.T) {
	b := newBucket()
	first := newTape(1)
	first.clicks()
	first.shows("first")
	first.ends("the site is down")
	first.store(b)
	first.checkpoint(b)
	// The second attempt stores nothing, and the third is killed between its two whole files.
	third := newTape(3)
	third.clicks()
	third.shows("third")
	third.checkpoint(b)
	third.ends("")
	third.store(b).files[trace.PicturesFile] = first.pictures.Bytes()

	run := runIn(v1alpha1.PhaseSucceeded, "", 3)
	for attempt, want := range map[int32]string{0: "third", 1: "first", 3: "third"} {
		opened := b.open(t, run, attempt)
		wantMissing(t, opened)
		if got := pictureOf(t, opened, opened.Steps[0].After); got != want || !slices.Equal(opened.Attempts, []int32{1, 2, 3}) {
			t.Errorf("attempt %d of %v shows %q", attempt, opened.Attempts, got)
		}
	}
	wantMissing(t, b.open(t, run, 2), "Attempt 2 stored no trace")
	if _, err := trace.Open(t.Context(), run, b, 4); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("attempt 4 gave %v", err)
	}
}

func TestARunWithNoRunnerExplainsItself(t *testing.T) {
	run := runIn(v1alpha1.PhaseFailed, v1alpha1.ReasonRunnerLost, 1)
	run.ManagedFields = []metav1.ManagedFieldsEntry{{Manager: "manager", Subresource: "status"}, {Manager: "kubectl-create"}}
	if err := json.Unmarshal([]byte(`{"inputs":[{"name":"password","value":"hunter2"}]}`), &run.Spec); err != nil {
		t.Fatal(err)
	}
	opened := newBucket().open(t, run, 0)
	wantMissing(t, opened, "No runner stored a trace")
	told, _ := json.Marshal(opened)
	for _, want := range []string{`"by":"object","client":"kubectl-create"`, "Job invoices-1-1", "Failed: RunnerLost: as the status says", "password"} {
		if !bytes.Contains(told, []byte(want)) || bytes.Contains(told, []byte("hunter2")) {
			t.Errorf("want %s and no value in %s", want, told)
		}
	}
}

func TestDamageIsNamed(t *testing.T) {
	edit := func(name string, change func([]byte) []byte) func(*bucket) {
		return func(b *bucket) { b.files[name] = change(b.files[name]) }
	}
	replace := func(old, with string) func(*bucket) {
		return edit(trace.EventsFile, func(text []byte) []byte { return bytes.Replace(text, []byte(old), []byte(with), 1) })
	}
	for name, c := range map[string]struct {
		damage  func(*bucket)
		steps   int
		missing []string
	}{
		"cut off": {
			edit(trace.EventsFile, func(text []byte) []byte { return bytes.Split(text, []byte(`"step":3`))[0] }), 2,
			[]string{"cut off within line 14", "before the attempt's end"},
		},
		"a corrupt step":  {replace(`"kind":"step"`, "\x00\xff"), 4, []string{"Line 2 "}},
		"a corrupt start": {replace(`{`, ""), 4, []string{"Line 1 ", "start of the trace is lost"}},
		"a newer version": {replace(`"version":2`, `"version":3,"mode":{}`), 4, []string{"version 3"}},
		"empty":           {edit(trace.EventsFile, func([]byte) []byte { return nil }), 0, []string{"No runner stored"}},
		"a cut archive":   {edit(trace.PicturesFile, func(tar []byte) []byte { return tar[:1500] }), 4, []string{"3 of the 4 pictures"}},
		"no archive":      {func(b *bucket) { delete(b.files, trace.PicturesFile) }, 4, []string{"4 of the 4 pictures"}},
	} {
		t.Run(name, func(t *testing.T) {
			b := longTape(4)
			c.damage(b)
			opened := b.open(t, runIn(v1alpha1.PhaseSucceeded, "", 1), 0)
			if wantMissing(t, opened, c.missing...); len(opened.Steps) != c.steps {
				t.Errorf("%d steps, want %d", len(opened.Steps), c.steps)
			}
			for _, w := range opened.Steps {
				pictureOf(t, opened, w.After)
			}
		})
	}
	b := longTape(1)
	b.files[trace.PicturesFile][512]++
	if _, err := b.open(t, runIn(v1alpha1.PhaseSucceeded, "", 1), 0).Picture(t.Context(), "00001.jpg"); err == nil || !strings.Contains(err.Error(), "corrupt") {
		t.Errorf("a changed picture gave %v", err)
	}
}

func FuzzOpen(f *testing.F) {
	seed := longTape(2)
	f.Add(seed.files[trace.EventsFile], seed.files[trace.PicturesFile][:600], uint16(0))
	f.Add([]byte(`{"kind":"picture","step":-1,"data":{"name":"a","offset":9223372036854775807,"size":1}}`+"\n"+`{"kind":"result","step":2,"data":null}`), []byte("x"), uint16(9))
	f.Fuzz(func(t *testing.T, events, pictures []byte, split uint16) {
		b := &bucket{files: map[string][]byte{trace.EventsFile: events, trace.PicturesFile: pictures}}
		if at := min(int(split), len(events)); at > 0 {
			b.files = map[string][]byte{
				trace.PieceName(1, trace.EventsFile, 0): events[:at], trace.PieceName(1, trace.EventsFile, int64(split/2)): events[at:],
				trace.PieceName(1, trace.PicturesFile, int64(split%3)): pictures,
			}
		}
		opened := b.open(t, runIn(v1alpha1.PhaseFailed, v1alpha1.ReasonRunnerLost, 1), 0)
		if _, err := json.Marshal(opened); err != nil || opened.Events[0].Kind != trace.KindStart {
			t.Fatalf("it begins with %s, and encodes with %v", opened.Events[0].Kind, err)
		}
		opened.Failure()
		for _, w := range opened.Steps {
			if slices.Max(append(w.Events, w.Structure)) >= len(opened.Events) {
				t.Fatalf("step %d points past the events", w.Step)
			}
			if _, err := opened.Picture(t.Context(), w.After); w.After != "" && errors.Is(err, fs.ErrNotExist) {
				t.Fatalf("step %d links a picture that is not there", w.Step)
			}
		}
	})
}

func BenchmarkOpen(b *testing.B) {
	for _, steps := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(steps, " steps"), func(b *testing.B) {
			stored := longTape(steps)
			for b.Loop() {
				stored.open(b, runIn(v1alpha1.PhaseSucceeded, "", 1), 0)
			}
		})
	}
}

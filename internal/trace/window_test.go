package trace_test

import (
	"fmt"
	"slices"
	"testing"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/trace"
)

func (tp *tape) opened(t *testing.T) *trace.Trace {
	return tp.store(newBucket()).open(t, runIn(v1alpha1.PhaseFailed, v1alpha1.ReasonAssertionFailed, 1), 0)
}

func TestStepsAreClassed(t *testing.T) {
	const click, assert = v1alpha1.ActionClick, v1alpha1.ActionAssert
	type step struct {
		action  v1alpha1.Action
		verdict trace.Verdict
		result  trace.Result
	}
	failure := trace.Result{Reason: v1alpha1.ReasonAssertionFailed, Error: "it failed"}
	clicked, held := step{click, trace.VerdictAllowed, trace.Result{Dispatched: true}}, step{assert, trace.VerdictAllowed, trace.Result{}}
	refuted := step{assert, trace.VerdictAllowed, failure}
	for want, steps := range map[string][]step{
		"[passed wrong failed] at 3":  {clicked, clicked, refuted},
		"[passed passed failed] at 3": {clicked, held, refuted},
		"[passed failed] at 2":        {clicked, {click, "", failure}},
		"[wrong] at 1":                {{click, trace.VerdictAllowed, trace.Result{Dispatched: true, Reason: v1alpha1.ReasonValueRejected, Error: "it failed"}}},
		"[skipped blocked] at 2":      {{click, "", trace.Result{Skipped: true}}, {click, trace.VerdictBlocked, failure}},
		"[escalated] at 1":            {{click, trace.VerdictEscalated, failure}},
		"[failed passed] at 1":        {{click, "", failure}, clicked},
	} {
		tp := newTape(1)
		for _, s := range steps {
			tp.takes(s.action, s.verdict, s.result)
		}
		tp.ends("it failed")
		opened := tp.opened(t)
		var classes []trace.Class
		for _, w := range opened.Steps {
			classes = append(classes, w.Class)
		}
		if got := fmt.Sprint(classes, " at ", opened.Failure().Step); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestWindowsLinkTheNearestPictures(t *testing.T) {
	tp := newTape(1)
	tp.clicks()
	tp.shows("loading")
	tp.shows("form")
	tp.Picture("other", []byte("another tab"), trace.Size{}, false)
	tp.clicks()
	tp.clicks()
	tp.takes(v1alpha1.ActionAssert, trace.VerdictAllowed, trace.Result{})
	tp.shows("sent")
	tp.clicks()
	opened := tp.opened(t)
	var got []string
	stale := map[bool]string{true: " (stale)"}
	for _, w := range opened.Steps {
		got = append(got, pictureOf(t, opened, w.Before)+stale[w.BeforeStale]+" > "+pictureOf(t, opened, w.After)+stale[w.AfterStale])
		if w.Viewport.Width != 800 {
			t.Errorf("step %d has the viewport %v", w.Step, w.Viewport)
		}
	}
	if want := []string{" > form", "form > sent (stale)", "form (stale) > sent", "sent > sent", "sent > sent (stale)"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAModelCallBelongsToTheStepThatItLedTo(t *testing.T) {
	tp := newTape(1)
	for range 2 {
		tp.Add(trace.KindModel, "", trace.Model{})
		tp.clicks()
	}
	tp.Add(trace.KindModel, "", trace.Model{})
	tp.ends("")
	if steps := tp.opened(t).Steps; fmt.Sprint(steps[0].Events, steps[1].Events) != "[1 2 3 4 5] [6 7 8 9 10 11 12]" {
		t.Errorf("the windows hold %v and %v", steps[0].Events, steps[1].Events)
	}
}

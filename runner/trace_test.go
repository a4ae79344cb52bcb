package runner_test

import (
	"bytes"
	"context"
	"fmt"
	"image/jpeg"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/trace"
	"rote.dev/rote/runner"
	"rote.dev/rote/test/site"
)

// uploaded is what a host had at one moment.
type uploaded map[string]string

func (u uploaded) List(context.Context) (all []trace.Artifact, _ error) {
	for name, content := range u {
		all = append(all, trace.Artifact{Name: name, Size: int64(len(content))})
	}
	return all, nil
}

func (u uploaded) Open(_ context.Context, name string, offset, length int64) (io.ReadCloser, error) {
	return io.NopCloser(strings.NewReader(u[name][offset : offset+length])), nil
}

func (h *host) traced(t *testing.T, attempt int32) *trace.Trace {
	t.Helper()
	h.mu.Lock()
	defer h.mu.Unlock()
	opened, err := trace.Open(t.Context(), &v1alpha1.Run{}, uploaded(maps.Clone(h.artifacts)), attempt)
	if err != nil {
		t.Fatal(err)
	}
	return opened
}

func dataIn[T any](opened *trace.Trace, kind trace.Kind) (all []*T) {
	for _, e := range opened.Events {
		if e.Kind == kind {
			all = append(all, trace.DataOf[T](e))
		}
	}
	return all
}

func outlineOf(opened *trace.Trace, w *trace.Window) string {
	return trace.DataOf[trace.Structure](opened.Events[w.Structure]).Outline
}

func placed(left int) string {
	return fmt.Sprintf(`style="position:absolute;left:%dpx;top:40px;width:90px;height:30px;margin:0"`, left)
}

func TestAFailedStepShowsWhatThePageHad(t *testing.T) {
	shows := func(class trace.Class, element float64, rivals ...float64) func(*testing.T, *host) {
		return func(t *testing.T, h *host) {
			opened := h.traced(t, 0)
			w := opened.Failure()
			var lefts []float64
			for _, rival := range w.Proposal.Rivals {
				lefts = append(lefts, rival.Box.X)
			}
			if found := w.Proposal.Element; !slices.Equal(lefts, rivals) || (found != nil) != (element > 0) || found != nil && found.Box.X != element {
				t.Errorf("proposed %+v with %+v", w.Proposal, found)
			}
			if before := opened.Steps[w.Step-2]; w.Class != trace.ClassFailed || before.Class != class || !strings.Contains(outlineOf(opened, w), `[button "Open"`) {
				t.Errorf("%s after %s, on %s", w.Class, before.Class, outlineOf(opened, w))
			}
			picture, err := opened.Picture(t.Context(), w.After)
			if err != nil {
				t.Fatal(err)
			}
			if size, err := jpeg.DecodeConfig(bytes.NewReader(picture)); err != nil || size.Width != w.Viewport.Width || w.AfterStale {
				t.Errorf("the picture is %d wide (%v) in %+v", size.Width, err, w)
			}
		}
	}
	open := "<button " + placed(100) + ">Open</button>"
	runFlows(t, flow{
		name: "two matches", page: open + "<button " + placed(200) + ">Open</button>", steps: click("Open") + finished,
		reason: v1alpha1.ReasonTargetAmbiguous, check: shows(trace.ClassPassed, 0, 100, 200),
	}, flow{
		name: "no match", page: open, steps: "- {action: click, target: {role: button, name: Archive}, timeout: 1s}" + finished,
		reason: v1alpha1.ReasonTargetNotFound, check: shows(trace.ClassPassed, 0, 100),
	}, flow{
		name: "covered", page: open + "<div " + strings.Replace(placed(99), "90px", "99px", 1) + ">Wait</div>", steps: "- {action: click, target: {text: Open}, timeout: 1s}" + finished,
		reason: v1alpha1.ReasonTargetNotFound, check: shows(trace.ClassPassed, 100, 99),
	}, flow{
		name: "a check fails", page: open + "<p " + placed(300) + ">Closed</p>", steps: click("Open") + "\n- {action: assert, target: {css: p}, expect: {text: Opened}, timeout: 1s}",
		reason: v1alpha1.ReasonAssertionFailed, check: shows(trace.ClassWrong, 300),
	})
}

func TestEachEventSaysWhereItBelongs(t *testing.T) {
	runFlows(t, flow{
		name: "in a frame", page: `<iframe src=/inner></iframe>`, secrets: withCanary, inputs: map[string]any{"month": "2026-11"},
		pages: site.Pages{
			"/inner": `<label>Word <input id=word></label><button onclick="console.log(word.value); fetch('/api').then(() => parent.end())">Show</button>`,
			"/api": func(c *site.Call) {
				maps.Copy(c.Header(), map[string][]string{"Set-Cookie": {"id=oatmeal"}, "X-Auth-Token": {"oatmeal"}, "X-Other": {"oatmeal"}, "X-Request-Id": {canary}})
				c.Status(503, "")
			},
		},
		steps: `- {action: fill, target: {label: Word, within: [{css: iframe}]}, value: "{{ word }}"}
- {action: click, target: {text: Show, within: [{css: iframe}]}}` + finished,
		work: func(w *protocol.Work, _ *site.Site) {
			w.Run.Name, w.Run.Attempt, w.Prompt, w.Call.By = "invoices-1", 2, "Show {{ word }}", trace.ByCLI
		},
		check: func(t *testing.T, h *host) {
			wantNoCanary(t, h)
			opened := h.traced(t, 0)
			if s := opened.Start(); s.Call.By != trace.ByCLI || s.Prompt != "Show {{ word }}" || string(s.Inputs["month"]) != `"2026-11"` || !slices.Equal(s.Secrets, []string{"word"}) {
				t.Errorf("it starts with %+v", s)
			}
			var stages []string
			for _, stage := range dataIn[trace.Lifecycle](opened, trace.KindLifecycle) {
				stages = append(stages, stage.Stage)
			}
			if fmt.Sprint(stages) != "[chrome attach cleanup]" {
				t.Errorf("the stages are %v", stages)
			}
			frame, inFrame := opened.Steps[2].Frame, 0
			for _, e := range opened.Events {
				if e.Run != "invoices-1" || e.Attempt != 2 || e.Kind == trace.KindPicture && (!e.Redacted || !trace.DataOf[trace.Picture](e).Masked) || e.Kind == trace.KindStep && e.Redacted {
					t.Errorf("%+v", e)
				}
				if api := bytes.Contains(e.Data, []byte(`"x-auth-token":"[withheld]","x-request-id":"[secret word]"`)); (api || e.Kind == trace.KindConsole) && e.Frame == frame && e.Redacted {
					inFrame++
				}
			}
			if text := h.artifacts[protocol.TraceFile]; frame == trace.MainFrame || inFrame != 2 || strings.Contains(text, "oatmeal") {
				t.Error(text)
			}
		},
	}, flow{
		name: "a request that is never answered", page: `<script>fetch('/hangs')</script>`, pages: site.Pages{"/hangs": site.Slow(time.Hour, "")},
		steps: "- {action: assert, target: {text: Finished}, expect: {visible: true}, timeout: 1s}", reason: v1alpha1.ReasonAssertionFailed,
		check: func(t *testing.T, h *host) {
			if !slices.ContainsFunc(dataIn[trace.Network](h.traced(t, 0), trace.KindNetwork), func(n *trace.Network) bool { return strings.HasSuffix(n.URL, "/hangs") && n.Error != "" }) {
				t.Error(h.artifacts[protocol.TraceFile])
			}
		},
	}, flow{
		name: "an outline of a page that echoes a secret", page: echoes, pages: framePages, secrets: withCanary, work: asking, answer: says(protocol.Answer{}),
		steps: typeWord + click("Show") + finished + "\n- {action: click, target: {text: Question}, risk: approval}" + finished, reason: v1alpha1.ReasonApprovalDenied,
		check: func(t *testing.T, h *host) {
			wantNoCanary(t, h)
			if !slices.ContainsFunc(events(t, h, trace.KindStructure), func(e trace.Event) bool { return e.Redacted }) {
				t.Error("no outline has had the secret taken out")
			}
		},
	}, flow{
		name: "a guard between a question and its step", page: `<p>$49.00</p><button onclick="end()">Place order</button>`, work: asking, answer: says(protocol.Answer{Approve: true}),
		steps: "- {action: assert, target: {css: p}, expect: {text: $49.00}}" + click("Place order") + finished,
		check: func(t *testing.T, h *host) {
			opened := h.traced(t, 0)
			order, guard := &opened.Steps[2], opened.Steps[3]
			if order.Class != trace.ClassEscalated || !order.Result.Dispatched || guard.Result.Dispatched || !strings.Contains(outlineOf(opened, order), "$49.00") {
				t.Errorf("%+v, then %+v", order, guard)
			}
		},
	})
}

func TestARepairShowsItsCandidates(t *testing.T) {
	t.Parallel()
	const page = `<h1>Orders</h1><form onsubmit="end();return false"><button id=%s name=go class=main>Search</button><button type=button class=main>Search help</button></form>`
	s, work := flow{page: fmt.Sprintf(page, "find"), steps: `- {action: click, target: {css: "#find"}}` + finished}.serve(t)
	work.Recovery = v1alpha1.RecoverySelector
	first, second := newHost(t), newHost(t)
	first.run(t.Context(), work)
	s.Set("/", fmt.Sprintf(page, "seek"))
	work.Script = first.result.Script
	second.run(t.Context(), work)
	opened := second.traced(t, 0)
	w := &opened.Steps[1]
	if p := w.Proposal; p == nil || p.Rung != v1alpha1.RecoverySelector || p.Element.Score <= 0 || slices.ContainsFunc(p.Rivals, func(r trace.Element) bool { return r.Score >= p.Element.Score || r.Box.Width == 0 }) {
		t.Fatal(second.artifacts[protocol.TraceFile])
	}
	if w.Key != first.traced(t, 0).Steps[1].Key || w.Key == opened.Steps[2].Key || !strings.Contains(outlineOf(opened, w), "# Orders") {
		t.Errorf("%+v on %s", w, outlineOf(opened, w))
	}
}

func TestATraceIsStoredWhileItGrows(t *testing.T) {
	t.Parallel()
	s, work := flow{page: `<h1>Queue</h1><script>fetch('/release').then(() => end())</script>`, steps: finished}.serve(t)
	h, release, ended := newHost(t), make(chan struct{}), make(chan struct{})
	s.Set("/release", func(c *site.Call) {
		select {
		case <-release:
		case <-c.Request.Context().Done():
		}
	})
	go func() { defer close(ended); h.run(t.Context(), work) }()
	var opened *trace.Trace
	err := wait.PollUntilContextTimeout(t.Context(), 50*time.Millisecond, 25*time.Second, true, func(context.Context) (bool, error) {
		opened = h.traced(t, 0)
		return len(opened.Steps) == 2 && opened.Steps[1].After != "" && opened.Steps[1].Structure > 0, nil
	})
	close(release)
	if <-ended; err != nil || opened.Steps[1].Class != trace.ClassRunning || !strings.Contains(outlineOf(opened, &opened.Steps[1]), "# Queue") {
		t.Fatalf("%v: %+v", err, opened.Steps)
	}
	if _, err := opened.Picture(t.Context(), opened.Steps[1].After); err != nil {
		t.Error(err)
	}
	var joined string
	for piece := "start"; piece != ""; joined += piece {
		piece = h.artifacts[trace.PieceName(1, trace.EventsFile, int64(len(joined)))]
	}
	if whole := h.traced(t, 0); len(whole.Missing) > 0 || joined == "" || !strings.HasPrefix(h.artifacts[protocol.TraceFile], joined) {
		t.Errorf("the pieces are not the start of the whole, which lacks %q", whole.Missing)
	}
}

func TestARetryLeavesTheEarlierTrace(t *testing.T) {
	t.Parallel()
	s, work := flow{steps: finished, pages: site.Pages{"/": func(c *site.Call) { c.Status(503, "Down") }}}.serve(t)
	h := newHost(t)
	work.Run.Attempt = 1
	h.run(t.Context(), work)
	s.Set("/", "<p>Finished</p>")
	work.Run.Attempt = 2
	h.run(t.Context(), work)
	first, last := h.traced(t, 1), h.traced(t, 0)
	if end := first.End(); end == nil || end.Failure.Reason != v1alpha1.ReasonSiteUnavailable || last.Attempt != 2 || last.End().Failure != nil {
		t.Fatalf("the first ended with %+v, and attempt %d with %+v", end, last.Attempt, last.End())
	}
	if _, err := first.Picture(t.Context(), first.Failure().After); err != nil {
		t.Error(err)
	}
}

func TestAChromeThatDoesNotStartIsInTheTrace(t *testing.T) {
	t.Parallel()
	_, work := flow{steps: finished}.serve(t)
	h := newHost(t)
	runner.Run(t.Context(), work, h, runner.WithStages(trace.Lifecycle{Stage: trace.StagePod}), runner.WithChrome(func(ctx context.Context) (*browser.Chrome, error) {
		return browser.Launch(ctx, browser.Options{Path: "false"})
	}))
	stages := dataIn[trace.Lifecycle](h.traced(t, 0), trace.KindLifecycle)
	if len(stages) != 2 || stages[0].Stage != trace.StagePod || !strings.Contains(stages[1].Error, "did not start") {
		t.Error(h.artifacts[protocol.TraceFile])
	}
}

package runner_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/trace"
	"rote.dev/rote/test/site"
)

func events(t *testing.T, h *host, kind trace.Kind) []trace.Event {
	t.Helper()
	all, err := trace.Read(strings.NewReader(h.artifacts[protocol.TraceFile]))
	if err != nil {
		t.Fatal(err)
	}
	return slices.DeleteFunc(all, func(e trace.Event) bool { return e.Kind != kind })
}

func TestBasics(t *testing.T) {
	const odd = `D'Arcy "q" \ {{ 2 + 2 }} 007 京都`
	runFlows(t, flow{
		name:  "a body with no height shows its text",
		page:  `<p style="position:absolute">Well done</p>`,
		steps: `- {action: assert, target: {css: body}, expect: {containsText: ell do}}`,
	}, flow{
		name: "a form is filled in and sent",
		page: `<form action=/sent><label>Note <input name=n value=old></label><label><input type=checkbox name=c> Agree</label>
			<label>Size <select name=s><option>Small<option value=l>Large</select></label><button>Continue</button></form>`,
		pages: site.Pages{"/sent": func(c *site.Call) {
			c.Log(c.Param("n") + "|" + c.Param("c") + "|" + c.Param("s"))
			c.HTML("<p>Finished</p><script>console.log('arrived')</script>")
		}},
		inputs: map[string]any{"note": odd},
		steps: `
- {action: fill, target: {label: Note}, value: "{{ note }}"}
- {action: check, target: {label: Agree}}
- {action: select, target: {label: Size}, value: Large}` + click("Continue") + finished,
		log: []string{odd + "|on|l"},
		check: func(t *testing.T, h *host) {
			for kind, want := range map[trace.Kind]int{trace.KindResult: 6, trace.KindDecision: 6, trace.KindNavigation: 2, trace.KindConsole: 1} {
				if got := len(events(t, h, kind)); got != want {
					t.Errorf("the trace has %d %s events, want %d", got, kind, want)
				}
			}
			if h.calls[0] != "record" {
				t.Errorf("the verdict was not recorded before the uploads: %v", h.calls)
			}
		},
	}, flow{
		name:   "two matches stop the Run",
		page:   `<button onclick="end(1)">Open</button><button onclick="end(2)">Open</button>`,
		steps:  click("Open") + finished,
		reason: v1alpha1.ReasonTargetAmbiguous, message: `step 2 .*2 elements match button "Open"`,
	}, flow{
		name:   "a missing row says which rows there are",
		page:   `<table><tr><td>INV-12<td><button onclick="end(12)">Open</button></table>`,
		steps:  `- {action: click, intent: Open it, timeout: 1s, target: {role: button, name: Open, within: [{role: row, hasText: INV-1}]}}` + finished,
		reason: v1alpha1.ReasonTargetNotFound, message: `step 2 "Open it": no button "Open" in row with "INV-1" after 1s.*INV-12`,
	}, flow{
		name:   "a false assertion says both values",
		page:   `<p data-testid=total>$51.00</p>`,
		steps:  `- {action: assert, timeout: 1s, target: {testId: total}, expect: {text: $49.00}}`,
		reason: v1alpha1.ReasonAssertionFailed, message: `\$49\.00.*\$51\.00`,
		check: func(t *testing.T, h *host) {
			if !strings.HasPrefix(h.artifacts[protocol.LastPictureFile], "\xff\xd8") {
				t.Error("the failure has no picture")
			}
		},
	}, flow{
		name:    "a secret that the page echoes is kept nowhere",
		page:    `<form action=/in><label>Password <input type=password name=p></label><button>Sign in</button></form>`,
		pages:   site.Pages{"/in": `<p>Finished</p><script>console.log(location.href); log(new URLSearchParams(location.search).get('p'))</script>`},
		secrets: map[string]string{"password": "heron&Quillfeather 42"},
		steps:   `- {action: fill, target: {label: Password}, value: "{{ password }}"}` + click("Sign in") + finished,
		log:     []string{"heron&Quillfeather 42"},
	}, flow{
		name:   "a link to another site is not followed",
		page:   `<a href=$OTHER/in>Onward</a>`,
		pages:  site.Pages{"/in": func(c *site.Call) { c.Log("reached") }},
		steps:  `- {action: click, target: {role: link, name: Onward}}` + finished,
		reason: v1alpha1.ReasonOriginNotAllowed, message: "allowedOrigins",
	}, flow{
		name:   "a purchase is refused by default",
		page:   `<button onclick="end('bought')">Place order</button>`,
		steps:  click("Place order") + finished,
		work:   func(w *protocol.Work, _ *site.Site) { w.Approval = v1alpha1.ApprovalAsk },
		reason: v1alpha1.ReasonApprovalRequired,
	}, flow{
		name:   "the Run's timeout ends a waiting step",
		steps:  finished,
		work:   func(w *protocol.Work, _ *site.Site) { w.Timeout = time.Second },
		reason: v1alpha1.ReasonDeadlineExceeded, message: "spec.timeout",
	})
}

func TestAFailedUploadLeavesTheVerdict(t *testing.T) {
	t.Parallel()
	_, work := flow{page: "<p>Finished</p>", steps: finished}.serve(t)
	h := newHost(t)
	h.uploadErr = errors.New("the bucket is full")
	h.run(t.Context(), work)
	if h.result.Failure != nil || !strings.Contains(h.result.StoreError, "the bucket is full") {
		t.Errorf("got %+v", h.result)
	}
}

func TestCancellingEndsTheRunWithItsTrace(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, work := flow{page: "<img src=/seen>", pages: site.Pages{"/seen": func(*site.Call) { cancel() }}, steps: finished}.serve(t)
	h := newHost(t)
	h.run(ctx, work)
	if h.result.Failure == nil || h.result.Failure.Reason != v1alpha1.ReasonCancelled || len(events(t, h, trace.KindEnd)) != 1 {
		t.Errorf("got %+v", h.result)
	}
}

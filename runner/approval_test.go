package runner_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/trace"
	"rote.dev/rote/test/site"
)

// shop shows its price and its button as the site gives them, and looks again all the time.
const shop = `<p id=price>$49.00</p><button id=buy onclick="end('bought '+price.textContent)">Place order</button>
	<script>(async()=>{for(;;){const now=await(await fetch('/now')).text();if(now[0]=='$')[price.textContent,buy.textContent]=now.split('|');await fetch('/shown?is='+now.slice(0,30))}})()</script>`

func asking(w *protocol.Work, _ *site.Site) {
	w.Approval = v1alpha1.ApprovalAsk
	w.Outcomes = []v1alpha1.Outcome{{Code: "PriceChanged", Result: v1alpha1.ResultFailed}}
}

type person = func(context.Context, *site.Site, protocol.Question) (protocol.Answer, error)

func says(answer protocol.Answer) person {
	return func(context.Context, *site.Site, protocol.Question) (protocol.Answer, error) { return answer, nil }
}

// approvesAfter changes the shop while the person thinks, and approves only the first question.
func approvesAfter(change string) person {
	return func(ctx context.Context, s *site.Site, q protocol.Question) (protocol.Answer, error) {
		if strings.Contains(q.Message, "has changed") {
			return protocol.Answer{}, nil
		}
		shown, seen := context.WithCancel(ctx)
		s.Set("/shown", func(c *site.Call) {
			if c.Param("is") == change {
				seen()
			}
		})
		s.Set("/now", func(c *site.Call) { _, _ = c.Write([]byte(change)) })
		<-shown.Done()
		return protocol.Answer{Approve: true}, nil
	}
}

func TestApproval(t *testing.T) {
	pages := site.Pages{"/now": site.Slow(20*time.Millisecond, "")}
	buy := "\n- {action: click, target: {css: '#buy'}}" + finished
	const readPrice = `- {action: extract, target: {css: "#price"}, fields: [{name: price, type: money}]}`
	runFlows(t, flow{
		name: "approved", page: shop, pages: pages, steps: readPrice + buy, work: asking, answer: says(protocol.Answer{Approve: true}),
		log: []string{"bought $49.00"},
		check: func(t *testing.T, h *host) {
			q := h.questions[0]
			if len(h.questions) != 1 || !strings.Contains(q.Message, `click button "Place order"`) || !strings.Contains(q.Message, `{"price":49}`) || h.artifacts[q.Picture] == "" {
				t.Errorf("asked %+v", h.questions)
			}
			if len(h.commits) != 1 || h.commits[0].Approvals != 1 {
				t.Errorf("committed %+v", h.commits)
			}
			if decisions := events(t, h, trace.KindDecision); !strings.Contains(string(decisions[2].Data), `"escalated"`) {
				t.Errorf("decided %s", decisions[2].Data)
			}
		},
	}, flow{
		name: "refused", page: shop, pages: pages, steps: buy, work: asking, answer: says(protocol.Answer{}), reason: v1alpha1.ReasonApprovalDenied,
	}, flow{
		name: "Deny asks no one", page: shop, pages: pages, steps: buy, answer: says(protocol.Answer{Approve: true}),
		work:   func(w *protocol.Work, _ *site.Site) { w.Approval = v1alpha1.ApprovalDeny },
		reason: v1alpha1.ReasonApprovalDenied,
	}, flow{
		name: "a dry run", page: shop, pages: pages, steps: buy, check: endsWith("DryRun"),
		work: func(w *protocol.Work, _ *site.Site) { w.DryRun = true },
	}, flow{
		name: "the guard is checked again", page: shop, pages: pages, work: asking, answer: approvesAfter("$99.00|Place order"),
		inputs: map[string]any{"expected": 49},
		steps:  readPrice + "\n" + `- {action: assert, that: price == expected, outcome: PriceChanged}` + buy,
		reason: "PriceChanged", message: "price is 99, expected is 49",
	}, flow{
		name: "another price needs another approval", page: shop, pages: pages, work: asking, answer: approvesAfter("$99.00|Place order"),
		steps: readPrice + buy, reason: v1alpha1.ReasonApprovalDenied,
	}, flow{
		name: "another button needs another approval", page: shop, pages: pages, work: asking, answer: approvesAfter("$49.00|Buy ten"),
		steps: buy, reason: v1alpha1.ReasonApprovalDenied,
	}, flow{
		name: "the Run's timeout stands still, and the wait has its own", page: "<button>Place order</button>", steps: click("Place order") + finished,
		work: func(w *protocol.Work, s *site.Site) {
			asking(w, s)
			w.Timeout, w.WaitTimeout = 8*time.Second, 9*time.Second
		},
		answer: func(ctx context.Context, _ *site.Site, _ protocol.Question) (protocol.Answer, error) {
			<-ctx.Done()
			return protocol.Answer{}, ctx.Err()
		},
		reason: v1alpha1.ReasonWaitTimeout,
	}, flow{
		name: "a person's answer is a secret", page: `<input aria-label=Code oninput="console.log(value);end(value)">`,
		steps:  "- {action: human, value: Enter the texted code, saveAs: code}\n" + `- {action: fill, target: {label: Code}, value: "{{ code }}"}` + finished,
		answer: says(protocol.Answer{Approve: true, Value: "493021\n"}), log: []string{"493021"}, output: "{}",
		check: func(t *testing.T, h *host) {
			if strings.Contains(h.artifacts[protocol.TraceFile], "493021") {
				t.Error("the answer is in the trace")
			}
		},
	}, flow{
		name: "no one to ask", steps: "- {action: human, value: Solve the puzzle}" + finished, reason: v1alpha1.ReasonAnswerRequired,
	})
}

func TestRiskComesFromTheLiveElement(t *testing.T) {
	refused := func(name, page, step string) flow {
		return flow{name: name, page: page, steps: step + finished, work: asking, reason: v1alpha1.ReasonApprovalRequired}
	}
	const card = `<form method=post action=/x onsubmit="end('sent');return false"><input aria-label=Number autocomplete=cc-number><button>Continue</button></form>`
	runFlows(t,
		refused("a child of the button", `<button onclick="end('sent')"><img alt="" width=40 height=40 id=i>Buy</button>`, `- {action: click, target: {css: "#i"}}`),
		refused("a box around the button", `<span id=b><button onclick="end('sent')">Buy</button></span>`, `- {action: click, target: {css: "#b"}}`),
		refused("a label for the button", `<label for=b>More</label><button id=b onclick="end('sent')">Buy</button>`, `- {action: click, target: {text: More}}`),
		refused("Enter in a payment form", card, `- {action: press, target: {label: Number}, value: Enter}`),
		refused("a download that buys", `<button onclick="end('sent')">Buy report</button>`, `- {action: download, target: {text: Buy report}}`),
		refused("a fill that would click", `<button onclick="end('sent')">Buy</button>`, `- {action: fill, target: {text: Buy}, value: x}`),
		refused("a pager that submits", card, "- {action: paginate, target: {text: Continue}, block: b}").with(`blocks: [{name: b, steps: [{action: assert, that: "true"}]}]`),
	)
}

func (f flow) with(rest string) flow {
	f.rest = rest
	return f
}

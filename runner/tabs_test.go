package runner_test

import (
	"testing"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/test/site"
)

func TestTabs(t *testing.T) {
	logged := func(name, html string) site.Handler {
		return func(c *site.Call) { c.Log(name); c.HTML(html) }
	}
	runFlows(t, flow{
		name:  "a pop-up that closes itself, beside an advert",
		page:  `<button onclick="window.open('$OTHER/ad');window.open('/sso')">Use SSO</button>`,
		pages: site.Pages{"/sso": `<button onclick="opener.end('sso');window.close()">Allow</button>`, "/ad": logged("ad", "")},
		steps: `
- {action: click, target: {role: button, name: Use SSO}, opensTab: sso, timeout: 10s}
- {action: click, target: {role: button, name: Allow}, tab: sso}
- {action: closeTab, tab: sso}` + finished,
		log: []string{"sso"},
	}, flow{
		name:   "a pop-up on another site",
		page:   `<a href=$OTHER/in target=_blank>Open</a>`,
		pages:  site.Pages{"/in": logged("in", "")},
		steps:  `- {action: click, target: {text: Open}, opensTab: other}` + finished,
		reason: v1alpha1.ReasonOriginNotAllowed,
	}, flow{
		name:   "a tab that no step named",
		page:   `<a href=/in target=_blank>Open</a>`,
		pages:  site.Pages{"/in": "<p>Finished"},
		steps:  "- {action: click, target: {text: Open}}\n- {action: assert, target: {text: Finished}, expect: {visible: true}, timeout: 2s}",
		reason: v1alpha1.ReasonAssertionFailed, message: "name it with opensTab",
	}, flow{
		name: "a new tab, back and reload",
		page: `<p>Finished</p>`,
		pages: site.Pages{
			"/a": logged("a", `<a href=/b>On</a>`), "/b": logged("b", `<button onclick="history.pushState(1,'','/c')">Push</button>`),
		},
		steps: `
- {action: newTab, opensTab: second, value: $SITE/a}
- {action: click, tab: second, target: {text: "On"}}
- {action: click, tab: second, target: {text: Push}}
- {action: back, tab: second}
- {action: reload, tab: second}
- {action: back, tab: second}
- {action: assert, tab: second, expect: {url: /a}}
- {action: closeTab, tab: second}` + finished,
		log: []string{"a", "b", "b", "a"},
	}, flow{
		name:   "a reload that would send a form again needs approval",
		page:   `<form method=post action=/in><button>Next</button></form>`,
		pages:  site.Pages{"/in": logged("sent", "<p>Finished")},
		steps:  click("Next") + "\n- {action: reload}" + finished,
		work:   func(w *protocol.Work, _ *site.Site) { w.Approval = v1alpha1.ApprovalDeny },
		log:    []string{"sent"},
		reason: v1alpha1.ReasonApprovalDenied, message: "sends its form again",
	})
}

func TestDialogs(t *testing.T) {
	runFlows(t, flow{
		name:   "a prompt that comes late is answered",
		page:   `<script>alert('Hello')</script><button onclick="setTimeout(()=>end(prompt('Name?')),200)">Go</button>`,
		inputs: map[string]any{"who": "Kim"},
		steps:  `- {action: click, target: {text: Go}, dialog: {accept: true, text: "{{ who }}"}}` + finished,
		log:    []string{"Kim"},
	}, flow{
		name:  "a question is declined",
		page:  `<button onclick="end(confirm('Sure?'))">Go</button>`,
		steps: `- {action: click, target: {text: Go}, dialog: {accept: false}}` + finished,
		log:   []string{"false"},
	}, flow{
		name:   "only the first question is expected",
		page:   `<button onclick="confirm('Sure?')&&confirm('And close the account?')&&log('closed');end()">Go</button>`,
		steps:  `- {action: click, target: {text: Go}, dialog: {accept: true}}` + finished,
		reason: v1alpha1.ReasonUnexpectedDialog, message: "close the account",
	})
}

package runner_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/trace"
	"rote.dev/rote/test/site"
)

func withBrowser(b protocol.Browser) func(*protocol.Work, *site.Site) {
	return func(w *protocol.Work, _ *site.Site) { w.Browser = b }
}

// reporter is a page that logs what the server and its own first script see.
func reporter(who, then string) site.Handler {
	return func(c *site.Call) {
		c.Log(fmt.Sprint(who, " asks as ", c.Request.UserAgent(), " ", c.Request.Header.Get("Accept-Language")))
		c.HTML(`<script>log(['` + who + `', navigator.userAgent, navigator.language, (1234.5).toLocaleString(), new Date(0).getHours()].join(' '))</script>` + then)
	}
}

func openerLeaves(how, step string) flow {
	return flow{
		name:  "after the opener has " + how,
		page:  `<button onclick="window.open('/child')">Open</button>`,
		pages: site.Pages{"/child": `<button onclick="end((1234.5).toLocaleString() + ' ' + new Date(0).getHours())">Tell</button>`},
		steps: `
- {action: newTab, value: $SITE/, opensTab: opener}
- {action: click, tab: opener, target: {text: Open}, opensTab: child}
- {` + step + `, tab: opener}
- {action: reload, tab: child}
- {action: click, tab: child, target: {text: Tell}}
- {action: assert, tab: child, target: {text: Finished}, expect: {visible: true}}`,
		work: func(w *protocol.Work, s *site.Site) {
			w.Browser, w.Allowed.Origins = protocol.Browser{Locale: "de-DE", TimeZone: "Asia/Tokyo"}, []string{s.Other}
		},
		log: []string{"1.234,5 9"},
	}
}

func TestSettings(t *testing.T) {
	const size = `<script>log(innerWidth + 'x' + innerHeight)</script>`
	seen := func(who string, more ...string) []string {
		return append([]string{who + " asks as Clerk/1 de-DE,de;q=0.9", who + " Clerk/1 de-DE 1.234,5 9"}, more...)
	}
	var everywhere []string
	for _, part := range [][]string{seen("page", "800x600"), seen("frame"), seen("pop-up", "800x600"), seen("link", "800x600"), seen("tab", "800x600")} {
		everywhere = append(everywhere, part...)
	}
	runFlows(t,
		flow{
			name: "in every tab and frame",
			pages: site.Pages{
				"/": reporter("page", size+`<iframe src=$OTHER/frame></iframe>
					<button onclick="window.open('/popup', '', 'width=300,height=300')">Open</button><a href=/link target=_blank>Link</a>`),
				"/frame": reporter("frame", "<p>Framed"), "/popup": reporter("pop-up", size+"<p>Shown"),
				"/link": reporter("link", size+"<p>Shown"), "/tab": reporter("tab", size+"<p>Shown"),
			},
			steps: `
- {action: assert, target: {text: Framed, within: [{css: iframe}]}, expect: {visible: true}}
- {action: click, target: {role: button, name: Open}, opensTab: popup}
- {action: assert, tab: popup, target: {text: Shown}, expect: {visible: true}}
- {action: click, target: {role: link, name: Link}, opensTab: link}
- {action: assert, tab: link, target: {text: Shown}, expect: {visible: true}}
- {action: newTab, value: $SITE/tab, opensTab: tab}
- {action: assert, tab: tab, target: {text: Shown}, expect: {visible: true}}`,
			work: withBrowser(protocol.Browser{Viewport: &v1alpha1.Viewport{Width: 800, Height: 600}, Locale: "de-DE", TimeZone: "Asia/Tokyo", UserAgent: "Clerk/1"}),
			log:  everywhere,
		},
		openerLeaves("closed", "action: closeTab"),
		openerLeaves("gone to another site", "action: goto, value: $OTHER/"),
		flow{
			name: "a locale alone keeps the user agent", steps: finished, work: withBrowser(protocol.Browser{Locale: "fr"}),
			page: `<body><script>end(navigator.language + ' ' + navigator.userAgent.includes('Chrome'))</script>`, log: []string{"fr true"},
		},
		flow{
			name: "now is in the time zone", steps: `- {action: assert, that: "true"}`, rest: `output: "[string(now).endsWith('+05:45'), (int(now.formatDate('mm')) - now.getMinutes('UTC') + 60) % 60]"`,
			work: withBrowser(protocol.Browser{TimeZone: "Asia/Kathmandu"}), output: "[true, 45]",
		},
	)
}

func TestAZoneThatChromeLacks(t *testing.T) {
	_, err := chrome.Open(t.Context(), browser.Settings{
		TimeZone: "Mars/Olympus", Downloads: t.TempDir(), Trace: trace.New(io.Discard, io.Discard, nil),
	})
	if err == nil || !strings.Contains(err.Error(), "spec.browser.timeZone") {
		t.Errorf("got %v", err)
	}
}

// witness logs the test's headers, and then redirects to the parameter to, or answers with html.
func witness(html string) site.Handler {
	return func(c *site.Call) {
		c.Header().Set("Access-Control-Allow-Origin", "*")
		if c.Request.Method == http.MethodOptions {
			c.Log("preflight")
		}
		token := c.Request.Header.Get("Authorization")
		c.Log(fmt.Sprintf("%s %s|%t", c.Param("as"), c.Request.Header.Get("X-Tenant"), token == "Bearer marigold-Thistlewood"))
		if to := c.Param("to"); to != "" {
			http.Redirect(c, c.Request, to, http.StatusFound)
			return
		}
		c.HTML(html)
	}
}

func TestHeaders(t *testing.T) {
	headers := func(f flow, alsoOther bool) flow {
		f.inputs, f.secrets = map[string]any{"tenant": "acme"}, map[string]string{"token": "marigold-Thistlewood"}
		f.pages = site.Pages{
			"/w":     witness(`<body><script>end()</script>`),
			"/frame": witness(`<script>fetch('$SITE/w?as=from-frame', {mode: 'no-cors'}).then(() => parent.postMessage('', '*'))</script>`),
		}
		f.work = func(w *protocol.Work, s *site.Site) {
			w.Browser.Headers = map[string]string{"X-Tenant": "{{ tenant }}", "Authorization": "Bearer {{ token }}"}
			if alsoOther {
				w.Allowed.Origins = []string{s.Other}
			}
		}
		return f
	}
	script := func(code string) string { return `<body><script type=module>` + code + `; end()</script>` }
	injected := headers(flow{name: "a value cannot add a line", steps: finished, reason: v1alpha1.ReasonInvalidInput, message: `headers\[X-Tenant\].*line break`}, false)
	injected.inputs = map[string]any{"tenant": "acme\r\nX-Admin: yes"}
	runFlows(t,
		headers(flow{
			name: "not to third parties", steps: finished,
			page: script(`await fetch('/w?as=own'); await fetch('$OTHER/w?as=asset')
				await fetch('/w?as=hop&to=' + encodeURIComponent('$OTHER/w?as=away&to=' + encodeURIComponent('$SITE/w?as=back')), {mode: 'no-cors'})
				document.body.insertAdjacentHTML('beforeend', '<iframe src="$OTHER/frame?as=frame"></iframe>')
				await new Promise(done => onmessage = done)`),
			log: []string{"own acme|true", "asset |false", "hop acme|true", "away |false", "back acme|true", "frame |false", "from-frame |false"},
		}, false),
		headers(flow{
			name: "a secret one only to its origins", steps: `- {action: goto, value: "$SITE/w?as=first&to=$OTHER/w%3Fas=second"}` + finished,
			log: []string{"first acme|true", "second acme|false"},
		}, true),
		headers(flow{
			name: "between allowed origins", steps: finished, page: script(`await fetch('$OTHER/w?as=api')`), log: []string{"api acme|false"},
		}, true),
		headers(flow{
			name: "in a pop-up's first request", page: `<a href="/w?as=tab" target=_blank>Link</a>`, log: []string{"tab acme|true"},
			steps: "- {action: click, target: {text: Link}, opensTab: new}\n- {action: assert, tab: new, target: {text: Finished}, expect: {visible: true}}",
		}, false),
		headers(flow{
			name: "in a worker", steps: finished, log: []string{"worker acme|true"},
			page: script(`const worker = new Worker(URL.createObjectURL(new Blob(["fetch('$SITE/w?as=worker').then(() => postMessage(''))"])))
				await new Promise(done => worker.onmessage = done)`),
		}, false),
		injected,
	)
}

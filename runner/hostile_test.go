package runner_test

import (
	"bytes"
	"net/http"
	"os"
	"strconv"
	"strings"
	"testing"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/trace"
	"rote.dev/rote/runner"
	"rote.dev/rote/test/site"
)

func traced(t *testing.T, h *host) {
	if len(events(t, h, trace.KindEnd)) != 1 {
		t.Error("the trace has no end")
	}
}

func zeros(size int) site.Handler {
	return func(c *site.Call) {
		c.Header().Set("Content-Disposition", "attachment; filename=big.bin")
		c.Header().Set("Content-Length", strconv.Itoa(size))
		for chunk, sent := bytes.Repeat([]byte{0}, 1<<20), 0; sent < size; sent += len(chunk) {
			if _, err := c.Write(chunk); err != nil {
				return
			}
		}
	}
}

func TestHostilePages(t *testing.T) {
	const soon = "\n- {action: assert, target: {text: Finished}, expect: {visible: true}, timeout: 2s}"
	runFlows(t, flow{
		name: "a hung script", page: `<button onclick="for(;;);">Go</button>`, check: traced,
		steps:  `- {action: click, target: {text: Go}, timeout: 2s}` + finished,
		reason: v1alpha1.ReasonPageUnresponsive, message: "step 2.*stuck",
	}, flow{
		name: "a tab that runs out of memory", check: traced,
		page:   `<button onclick="setTimeout(()=>{const all=[];for(;;)all.push(new Array(3e7).fill(1.5))})">Go</button>`,
		steps:  `- {action: click, target: {text: Go}, timeout: 100s}` + strings.Replace(soon, "2s", "100s", 1),
		reason: v1alpha1.ReasonBrowserFailed, message: "crashed",
	}, flow{
		name: "endless redirects by the server", pages: site.Pages{"/": site.Redirect("/")}, steps: finished, check: traced,
		reason: v1alpha1.ReasonSiteUnavailable, message: "redirects without end",
	}, flow{
		name: "endless redirects by a script", page: `<script>location.search=Math.random()</script>`, steps: finished, check: traced,
		reason: v1alpha1.ReasonSiteUnavailable, message: "keeps redirecting",
	}, flow{
		name: "a page that never comes", page: `<a href=/never>Go</a>`, pages: site.Pages{"/never": site.Never}, check: traced,
		steps:  `- {action: click, target: {text: Go}, timeout: 2s}` + finished,
		reason: v1alpha1.ReasonSiteUnavailable, message: "/never did not load within 2s",
	}, flow{
		name: "an outage", pages: site.Pages{"/": func(c *site.Call) { c.Status(http.StatusBadGateway, "Bad gateway") }}, steps: finished,
		reason: v1alpha1.ReasonSiteUnavailable, message: "502",
	}, flow{
		name: "tabs without end", page: `<button onclick="for(let i=0;i<40;i++)window.open()">Go</button>`, check: traced,
		steps:  `- {action: click, target: {text: Go}, timeout: 100s}` + finished,
		reason: v1alpha1.ReasonLimitExceeded, message: "more than 32 tabs",
	}, flow{
		name: "a download of 1 GiB", pages: site.Pages{"/big": zeros(1 << 30)},
		steps: `- {action: download, value: /big, timeout: 100s}`,
		files: map[string]string{"big.bin": strings.Repeat("\x00", 16<<20)},
		check: func(t *testing.T, h *host) {
			const sumOfZeros = "49bc20df15e412a64472421e13fe86ff1c5165e18b2afccf160d4dc19fe68a14"
			if len(h.result.Files) != 1 || h.result.Files[0].SHA256 != sumOfZeros {
				t.Errorf("got %v", h.result.Files)
			}
		},
	}, flow{
		name: "a download past the limit", pages: site.Pages{"/big": zeros(3 << 30)}, steps: `- {action: download, value: /big}`,
		reason: v1alpha1.ReasonLimitExceeded, message: "2 GiB",
	}, flow{
		name:  "a page of 100,000 elements",
		page:  strings.Repeat("<div><span>Cell</span><a href=#>Link</a><b>1</b></div>", 25_000) + `<button onclick="end('go')">Go</button>`,
		steps: click("Go") + finished, log: []string{"go"},
	})
}

func TestAFailedRunLeavesNoChrome(t *testing.T) {
	_, work := flow{page: `<script>for(;;);</script>`, steps: finished}.serve(t)
	work.Timeout /= 60
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	if result := runner.Run(t.Context(), work, newHost(t)); result.Failure == nil {
		t.Error("the Run did not fail")
	}
	if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
		t.Errorf("left behind: %v %v", left, err)
	}
	processes, _ := os.ReadDir("/proc")
	for _, process := range processes {
		if command, _ := os.ReadFile("/proc/" + process.Name() + "/cmdline"); bytes.Contains(command, []byte(dir)) {
			t.Errorf("still running: %q", command)
		}
	}
}

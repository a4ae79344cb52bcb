package runner_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"rote.dev/rote/test/site"
)

func TestWaiting(t *testing.T) {
	runFlows(t, flow{
		name: "enabled late, covered, then moving",
		page: `<style>@keyframes slide{from{margin-left:600px}}</style><button id=b disabled onclick="end('go')">Go</button>
			<div id=veil onclick="log('veil')" style="position:fixed;inset:0"></div>
			<script>setTimeout(()=>b.disabled=false,150);setTimeout(()=>{veil.remove();b.style.animation='slide .4s'},400)</script>`,
		steps: click("Go") + finished, log: []string{"go"},
	}, flow{
		name:  "look-alike pages of a slow single-page wizard",
		page:  `<b id=n>1</b><button onclick="log(n.textContent);fetch('/save').then(()=>++n.textContent>2&&end())">Next</button>`,
		pages: site.Pages{"/save": site.Slow(800*time.Millisecond, "")},
		steps: click("Next") + click("Next") + finished, log: []string{"1", "2"},
	}, flow{
		name: "long polls and tickers hold nothing up",
		page: `<b id=clock></b><button onclick="fetch('/poll');end('go')">Go</button>
			<script>fetch('/poll');setInterval(()=>{clock.textContent=Date.now();fetch('/tick')},30)</script>`,
		pages: site.Pages{"/poll": site.Never, "/tick": site.Slow(100*time.Millisecond, "")},
		steps: click("Go") + "\n- {action: assert, target: {text: Error}, expect: {visible: false}}" + finished, log: []string{"go"},
	}, flow{
		name: "the first result is that of the new search",
		page: `<input aria-label=Search oninput="clearTimeout(window.t);t=setTimeout(()=>fetch('/find').then(()=>r.textContent=value),300)">
			<ul><li><button id=r onclick="end(textContent)">old</button></ul>`,
		pages: site.Pages{"/find": site.Slow(700*time.Millisecond, "")},
		steps: "- {action: fill, target: {label: Search}, value: new}\n- {action: click, target: {role: button, nth: 0}}" + finished,
		log:   []string{"new"},
	}, flow{
		name: "an answer that comes in two parts is read whole",
		page: `<button onclick="fetch('/parts').then(r=>r.text()).then(t=>p.textContent=t)">Go</button><p id=p>old</p>`,
		pages: site.Pages{"/parts": func(c *site.Call) {
			_, _ = c.Write([]byte(strings.Repeat(" ", 2000) + "new"))
			_ = http.NewResponseController(c.ResponseWriter).Flush()
			c.Delay(700 * time.Millisecond)
			_, _ = c.Write([]byte("er"))
		}},
		steps: click("Go") + "\n- {action: extract, target: {css: p}, saveAs: text}", output: "{text: newer}",
	}, flow{
		name: "a frame of another site, far down, in a frame",
		page: `<div style="height:1400px"></div><iframe title=Shop src=/shop style="margin-left:150px;border:15px solid"></iframe><script>onmessage=()=>end()</script>`,
		pages: site.Pages{
			"/shop": `<div style="height:600px"></div><iframe title=Card src=$OTHER/card></iframe>`,
			"/card": `<input id=h aria-label=Holder><div style="height:400px"></div><button onclick="log(h.value);top.postMessage(1,'*')">Keep</button>`,
		},
		steps: `
- {action: fill, target: {label: Holder, within: [{title: Shop}, {title: Card}]}, value: Kim}
- {action: click, target: {text: Keep, within: [{title: Shop}, {title: Card}]}}` + finished,
		log: []string{"Kim"},
	})
}

package browser

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"

	"rote.dev/rote/internal/origin"
)

// A slow answer and a long poll look alike, so each request is waited for only so long.
const (
	// freshPatience holds up any next step. The others hold up one that reads the page, or
	// whose element is left over from before the action.
	freshPatience   = 500 * time.Millisecond
	writePatience   = 30 * time.Second
	readPatience    = 10 * time.Second
	loadingPatience = 3 * time.Second
	foreignPatience = 2 * time.Second
	pollPatience    = 200 * time.Millisecond
	// Chrome never reports the end of an uncached fetch whose body the page does not read. So a fetch
	// counts as answered after a silence: a short one once its stated length has come, or a longer one.
	unreadPatience  = 30 * time.Millisecond
	silencePatience = 2 * time.Second
)

var pollPath = regexp.MustCompile(`(?i)(long-?poll|\bpoll(ing)?\b|\bcomet|socket\.io|sockjs|signalr|\bheartbeat|\bkeep-?alive|\bbeacon|\bcollect\b|\btelemetry)`)

var awaitedTypes = []network.ResourceType{network.ResourceTypeXHR, network.ResourceTypeFetch, network.ResourceTypeScript, network.ResourceTypeStylesheet}

type request struct {
	frame       *frame
	method, url string
	resource    network.ResourceType
	status      int64
	headers     network.Headers
	began       time.Time
	// caused says that the last action may have led to the request. It is waited for until giveUp.
	caused bool
	giveUp time.Time
	// quietAt is when an answered fetch counts as ended, unless more of its body comes. missing is how much should, or below 0.
	quietAt time.Time
	missing int64
}

// kind is what the repeats of a poll have in common.
func (r *request) kind() string {
	path, _, _ := strings.Cut(r.url, "?")
	return r.method + " " + path
}

// heard notes that so many bytes of a fetch's body have come.
func (r *request) heard(bytes int64) {
	if r.missing > 0 {
		r.missing = max(r.missing-bytes, 0)
	}
	switch {
	case r.missing == 0:
		r.quietAt = time.Now().Add(unreadPatience)
	case bytes == 0:
		// Nothing may ever be reported of a body that is not read.
		r.quietAt = time.Now().Add(freshPatience)
	default:
		r.quietAt = time.Now().Add(silencePatience)
	}
}

// statedLength is the length of a body as the page gets it, or -1.
func statedLength(headers network.Headers) int64 {
	length := int64(-1)
	for name, value := range headers {
		if strings.EqualFold(name, "Content-Encoding") {
			return -1
		} else if stated, err := strconv.ParseInt(fmt.Sprint(value), 10, 64); err == nil && strings.EqualFold(name, "Content-Length") {
			length = stated
		}
	}
	return length
}

// traffic is what a tab remembers of requests that have ended.
type traffic struct {
	// repeats counts the requests for each address since the last action.
	repeats map[string]int
	// answered says that a caused request has ended, and the page may not have handled it yet.
	answered bool
	// lastPoll is the kind of the last background request to end. A long poll starts again at once.
	lastPoll   string
	lastPollAt time.Time
}

func (t *Tab) handleRequests(e event) {
	on(e, network.RequestWillBeSent, t.requestBegan)
	on(e, network.ResponseReceived, func(received *network.EventResponseReceived) {
		r := t.requests[received.RequestID]
		if r == nil {
			return
		}
		r.answered(received.Response)
		switch {
		case r.resource == network.ResourceTypeDocument:
			r.frame.nextStatus = r.status
		case received.Response.MimeType == "text/event-stream":
			r.caused = false
		case r.resource == network.ResourceTypeFetch:
			r.missing = statedLength(received.Response.Headers)
			r.heard(0)
			t.traffic.answered = t.traffic.answered || r.caused
		}
	})
	on(e, network.DataReceived, func(data *network.EventDataReceived) {
		if r := t.requests[data.RequestID]; r != nil && !r.quietAt.IsZero() {
			r.heard(data.DataLength)
		}
	})
	on(e, network.LoadingFinished, func(done *network.EventLoadingFinished) { t.requestEnded(done.RequestID, "") })
	on(e, network.LoadingFailed, func(failed *network.EventLoadingFailed) {
		if r := t.requests[failed.RequestID]; r != nil && r.resource == network.ResourceTypeDocument {
			r.frame.nextFailure = failed.ErrorText
			if failed.Canceled && strings.HasPrefix(r.frame.destination, r.url) {
				r.frame.started = false
			}
		}
		t.requestEnded(failed.RequestID, failed.ErrorText)
	})
}

func (t *Tab) requestBegan(sent *network.EventRequestWillBeSent) {
	if strings.HasPrefix(sent.Request.URL, "data:") {
		return
	}
	if sent.Type == network.ResourceTypeDocument {
		t.frame(sent.FrameID, "").nextMethod = sent.Request.Method
	}
	if r := t.requests[sent.RequestID]; r != nil && sent.RedirectResponse != nil {
		r.answered(sent.RedirectResponse)
		t.traceRequest(r, "")
		if r.method, r.url = sent.Request.Method, sent.Request.URL; r.resource == network.ResourceTypeDocument {
			r.frame.destination = r.url
		}
		return
	}
	r := &request{frame: t.frame(sent.FrameID, ""), method: sent.Request.Method, url: sent.Request.URL, resource: sent.Type, began: time.Now()}
	t.requests[sent.RequestID] = r
	if r.caused = t.mayHaveCaused(r, sent.Initiator); r.caused {
		r.giveUp = r.began.Add(t.patienceFor(r))
		t.settled = false
	}
}

func (t *Tab) mayHaveCaused(r *request, initiator *network.Initiator) bool {
	if !slices.Contains(awaitedTypes, r.resource) || t.browser.endless[r.kind()] || fromTicker(initiator) {
		return false
	}
	if r.frame != t.main && r.frame != t.actedIn && origin.Site(r.frame.url) != origin.Site(t.main.url) {
		return false
	}
	if r.kind() == t.traffic.lastPoll && time.Since(t.traffic.lastPollAt) < 50*time.Millisecond {
		return false
	}
	if t.traffic.repeats == nil {
		t.traffic.repeats = map[string]int{}
	}
	t.traffic.repeats[r.url]++
	// One address can serve many different writes, as GraphQL's does.
	return t.traffic.repeats[r.url] <= 2 || r.method != "GET" && t.traffic.repeats[r.url] <= 10
}

func fromTicker(initiator *network.Initiator) bool {
	return initiator != nil && initiator.Stack != nil &&
		slices.ContainsFunc(initiator.Stack.CallFrames, func(f *runtime.CallFrame) bool { return f.FunctionName == "roteTicker" })
}

func (t *Tab) patienceFor(r *request) time.Duration {
	switch {
	case pollPath.MatchString(r.kind()):
		return pollPatience
	case origin.Site(r.url) != origin.Site(r.frame.url):
		return foreignPatience
	case t.loads > 0:
		return loadingPatience
	case r.method == "GET":
		return readPatience
	}
	return writePatience
}

func (t *Tab) requestEnded(id network.RequestID, failure string) {
	r := t.requests[id]
	if r == nil {
		return
	}
	delete(t.requests, id)
	if r.caused {
		t.traffic.answered = true
	} else if r.resource != network.ResourceTypeDocument && time.Since(r.began) > freshPatience {
		t.traffic.lastPoll, t.traffic.lastPollAt = r.kind(), time.Now()
	}
	t.traceRequest(r, failure)
}

// forgetRequests drops those of a document that has gone. Chrome does not report their end.
func (t *Tab) forgetRequests(f *frame) {
	for id, r := range t.requests {
		if (r.frame == f || f == t.main) && r.resource != network.ResourceTypeDocument {
			delete(t.requests, id)
			t.traceRequest(r, "")
		}
	}
}

// busy is how much longer the requests that the last action caused are worth waiting for.
func (t *Tab) busy() time.Duration {
	var longest time.Duration
	for _, r := range t.requests {
		switch left := time.Until(r.giveUp); {
		case !r.caused:
		case !r.quietAt.IsZero() && left > 0:
			longest = max(longest, min(left, time.Until(r.quietAt)))
		case left > 0:
			longest = max(longest, left)
		default:
			t.abandon(r)
		}
	}
	return longest
}

// abandon stops waiting for a request. One that only reads is taken for a long poll from now on.
func (t *Tab) abandon(r *request) {
	if r.caused && r.status == 0 && (r.method == "GET" || origin.Site(r.url) != origin.Site(r.frame.url)) {
		t.browser.endless[r.kind()] = true
	}
	r.caused = false
}

package browser

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/network"

	"rote.dev/rote/internal/trace"
)

// keptHeaders help to explain an answer, and carry no credential.
var keptHeaders = []string{
	"content-type", "content-length", "cache-control", "age", "retry-after", "server", "via",
	"x-request-id", "x-correlation-id", "x-cache", "cf-ray", "cf-mitigated", "x-ratelimit-remaining", "x-ratelimit-reset",
}

// withheldHeader matches those of which it is worth knowing only that they came.
var withheldHeader = regexp.MustCompile(`^[\w-]{0,30}(cookie|auth|token|session|[cx]srf|api-?key)[\w-]{0,30}$`)

const maxTracedHeaders = 24

// answered notes a response. The headers of a picture, a script or a style that came are of no interest.
func (r *request) answered(response *network.Response) {
	r.status, r.headers = response.Status, nil
	if r.status >= 400 || slices.Contains([]network.ResourceType{network.ResourceTypeDocument, network.ResourceTypeXHR, network.ResourceTypeFetch}, r.resource) {
		r.headers = response.Headers
	}
}

// traceOpenRequests records those that Chrome has not reported the end of, one of which may be why a step waited in vain.
func (b *Browser) traceOpenRequests() {
	for _, t := range b.tabs {
		for _, r := range slices.SortedFunc(maps.Values(t.requests), func(a, b *request) int { return a.began.Compare(b.began) }) {
			t.traceRequest(r, "")
		}
		clear(t.requests)
	}
}

func (t *Tab) traceRequest(r *request, failure string) {
	if r.status == 0 && failure == "" {
		failure = "no answer had come"
	}
	b, headers := t.browser, map[string]string{}
	for name, value := range r.headers {
		switch name = strings.ToLower(name); {
		case slices.Contains(keptHeaders, name):
			headers[name] = b.clip(fmt.Sprint(value), 200)
		case len(headers) < maxTracedHeaders && withheldHeader.MatchString(name):
			headers[name] = trace.Withheld
		}
	}
	r.headers = nil
	b.settings.Trace.AddIn(trace.KindNetwork, t.name, r.frame.traced(), trace.Network{
		Method: r.method, URL: b.clip(r.url, 2000), Type: string(r.resource), Status: r.status, Error: failure,
		MS: time.Since(r.began).Milliseconds(), Headers: headers,
	})
}

// Package site serves pages for tests on two loopback sites, and logs what really happened on them.
package site

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// Pages maps a path to its HTML, or to a Handler. In HTML, $SITE and $OTHER are the two origins,
// log(x) adds x to the site's log, end(x) also shows "Finished", and /npm/ serves node_modules.
type Pages map[string]any

// Handler answers one request.
type Handler func(*Call)

// Call is one request to a Handler.
type Call struct {
	http.ResponseWriter
	*Site
	Request *http.Request
}

// Site is a running site.
type Site struct {
	// URL and Other are two origins, on different sites, that serve the same pages.
	URL, Other string

	mu          sync.Mutex
	pages       Pages
	log         []string
	first, last time.Time
}

// The request is synchronous, so that the log has each entry before the page goes on.
const prelude = `<!doctype html><meta charset=utf-8><script>
function log(entry) { const request = new XMLHttpRequest(); request.open('GET', '/log?entry=' + encodeURIComponent(entry), false); request.send() }
function end(entry) { if (entry !== undefined) log(entry); document.getElementById('finished') || document.body.insertAdjacentHTML('beforeend', '<p id=finished>Finished</p>') }
</script>`

// Serve starts a site that lasts as long as the test.
func Serve(t testing.TB, pages Pages) *Site {
	t.Helper()
	s := &Site{pages: pages}
	start := func() (port int) {
		server := httptest.NewServer(s)
		t.Cleanup(func() { server.CloseClientConnections(); server.Close() })
		return server.Listener.Addr().(*net.TCPAddr).Port
	}
	s.URL, s.Other = fmt.Sprintf("http://127.0.0.1:%d", start()), fmt.Sprintf("http://localhost:%d", start())
	return s
}

// Root is the project's folder.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// NeedPackages fails a test if the npm packages are not installed.
func NeedPackages(t testing.TB) {
	t.Helper()
	if _, err := os.Stat(filepath.Join(Root(), "node_modules", "playwright-core")); err != nil {
		t.Fatalf("%v\nThis test needs the npm packages; run it with `make test`.", err)
	}
}

func (s *Site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	if s.first.IsZero() {
		s.first = time.Now()
	}
	page := s.pages[r.URL.Path]
	s.mu.Unlock()
	if file, ok := strings.CutPrefix(r.URL.Path, "/npm/"); ok {
		http.ServeFileFS(w, r, os.DirFS(filepath.Join(Root(), "node_modules")), file)
		return
	}
	w.Header().Set("Cache-Control", "no-store")
	c := &Call{w, s, r}
	switch page := page.(type) {
	case string:
		c.HTML(page)
	case Handler:
		page(c)
	case func(*Call):
		page(c)
	default:
		if r.URL.Path == "/log" {
			s.Log(r.FormValue("entry"))
		} else {
			http.NotFound(w, r)
		}
	}
}

// Expand fills in $SITE and $OTHER.
func (s *Site) Expand(text string) string {
	return strings.NewReplacer("$SITE", s.URL, "$OTHER", s.Other).Replace(text)
}

// Log adds an entry to the log.
func (s *Site) Log(entry string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.log, s.last = append(s.log, entry), time.Now()
}

// Take returns the log, and the time from the first request to its last entry, and starts both afresh.
func (s *Site) Take() ([]string, time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	log, took := slices.Clone(s.log), s.last.Sub(s.first)
	s.log, s.first = nil, time.Time{}
	return log, took
}

// Set replaces one page.
func (s *Site) Set(path string, page any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pages[path] = page
}

// HTML answers with a page.
func (c *Call) HTML(html string) { c.Status(http.StatusOK, html) }

// Status answers with a page and a status.
func (c *Call) Status(status int, html string) {
	c.Header().Set("Content-Type", "text/html; charset=utf-8")
	c.WriteHeader(status)
	fmt.Fprint(c, prelude+c.Expand(html))
}

// Param is a parameter of the query or the form.
func (c *Call) Param(name string) string { return c.Request.FormValue(name) }

// Delay stands for a slow server. It returns early if the browser gives up.
func (c *Call) Delay(d time.Duration) {
	select {
	case <-time.After(d):
	case <-c.Request.Context().Done():
	}
}

// Slow serves a page after a delay.
func Slow(d time.Duration, html string) Handler {
	return func(c *Call) {
		c.Delay(d)
		c.HTML(html)
	}
}

// Never is a request that is never answered, such as a long poll.
func Never(c *Call) { <-c.Request.Context().Done() }

// File serves a body with a type and, unless it is empty, a Content-Disposition. It logs each fetch.
func File(kind, disposition, body string) Handler {
	return func(c *Call) {
		c.Log(c.Request.Method + " " + c.Request.URL.Path)
		c.Header().Set("Content-Type", kind)
		if disposition != "" {
			c.Header().Set("Content-Disposition", disposition)
		}
		fmt.Fprint(c, body)
	}
}

// Redirect sends the browser to an address.
func Redirect(to string) Handler {
	return func(c *Call) { http.Redirect(c, c.Request, c.Expand(to), http.StatusFound) }
}

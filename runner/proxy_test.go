package runner_test

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/secret"
	"rote.dev/rote/runner"
	"rote.dev/rote/test/site"
)

const proxyUser, proxyPassword = "gatekeeper", "juniper:Wällflower"

// proxy forwards requests and tunnels, to the test's own servers only, for those who know its password.
type proxy struct {
	targets []string
	mu      sync.Mutex
	carried []string
	wrong   int
}

func (p *proxy) admit(r *http.Request) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	given := r.Header.Get("Proxy-Authorization")
	if given == "Basic "+base64.StdEncoding.EncodeToString([]byte(proxyUser+":"+proxyPassword)) {
		p.carried = append(p.carried, r.Method+" "+r.Host)
		return true
	}
	if given != "" {
		p.wrong++
	}
	return false
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case !slices.ContainsFunc(p.targets, func(target string) bool { return strings.HasSuffix(target, "//"+r.Host) }):
		w.WriteHeader(http.StatusForbidden)
	case !p.admit(r):
		w.Header().Set("Proxy-Authenticate", `Basic realm="proxy"`)
		w.WriteHeader(http.StatusProxyAuthRequired)
	case r.Method == http.MethodConnect:
		tunnel(w, r)
	default:
		(&httputil.ReverseProxy{Rewrite: func(*httputil.ProxyRequest) {}, Transport: &http.Transport{DisableKeepAlives: true}}).ServeHTTP(w, r)
	}
}

func tunnel(w http.ResponseWriter, r *http.Request) {
	far, err := (&net.Dialer{}).DialContext(r.Context(), "tcp", r.Host)
	if err != nil {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	defer far.Close()
	near, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer near.Close()
	fmt.Fprint(near, "HTTP/1.1 200 OK\r\n\r\n")
	go func() { _, _ = io.Copy(far, near); far.Close() }()
	_, _ = io.Copy(near, far)
}

// trustingChrome starts a Chrome that accepts the certificate of httptest's servers.
func trustingChrome(t *testing.T) *browser.Chrome {
	server := httptest.NewTLSServer(nil)
	server.Close()
	key := sha256.Sum256(server.Certificate().RawSubjectPublicKeyInfo)
	program, err := browser.Find()
	if err != nil {
		t.Fatal(err)
	}
	wrapper := filepath.Join(t.TempDir(), "chrome")
	text := fmt.Sprintf("#!/bin/sh\nexec '%s' --ignore-certificate-errors-spki-list=%s \"$@\"\n", program, base64.StdEncoding.EncodeToString(key[:]))
	if err := os.WriteFile(wrapper, []byte(text), 0o700); err != nil { //nolint:gosec // It is a program.
		t.Fatal(err)
	}
	own, err := browser.Launch(t.Context(), browser.Options{Path: wrapper})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = own.Close() })
	return own
}

func TestProxy(t *testing.T) {
	own := trustingChrome(t)
	const page = `<body><script type=module>await fetch('$OTHER/log?entry=asset', {mode: 'no-cors'}); end()</script>`
	challenge := site.Handler(func(c *site.Call) {
		c.Log("offered " + c.Request.Header.Get("Authorization") + c.Request.Header.Get("Proxy-Authorization"))
		c.Header().Set("WWW-Authenticate", `Basic realm="proxy"`)
		c.Status(http.StatusUnauthorized, "<body><script>end()</script>")
	})
	asset, refused := []string{"asset"}, v1alpha1.ReasonProxyRefused
	for _, c := range []struct {
		flow
		proxyTLS, siteTLS, bypass, down bool
		password                        string
	}{
		{flow: flow{name: "http", log: asset}, password: proxyPassword},
		{flow: flow{name: "a tunnel", log: asset}, password: proxyPassword, siteTLS: true},
		{flow: flow{name: "https", log: asset}, password: proxyPassword, proxyTLS: true},
		{flow: flow{name: "a tunnel in https", log: asset}, password: proxyPassword, proxyTLS: true, siteTLS: true},
		{flow: flow{name: "bypass", log: asset}, password: proxyPassword, bypass: true},
		{flow: flow{name: "a site's own challenge", pages: site.Pages{"/": challenge}, log: []string{"offered "}}, password: proxyPassword},
		{flow: flow{name: "a wrong password", reason: refused, message: `refused the credentials.*Secret "egress"`}, password: "mistaken"},
		{flow: flow{name: "a wrong password for a tunnel", reason: refused, message: "refused the credentials"}, password: "mistaken", siteTLS: true},
		{flow: flow{name: "no credentials", reason: refused, message: "asks for credentials"}},
		{flow: flow{name: "no credentials for a tunnel", reason: refused, message: "asks for credentials"}, siteTLS: true},
		{flow: flow{name: "a proxy that is down", reason: v1alpha1.ReasonSiteUnavailable, message: "the proxy failed"}, down: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.page, c.steps = page+"<script>console.log('"+proxyUser+" "+proxyPassword+"')</script>", finished
			s, work := c.serve(t)
			start, first := s.URL, "GET "
			if c.siteTLS {
				secure := httptest.NewTLSServer(s)
				defer secure.Close()
				start, first = secure.URL, "CONNECT "
			}
			work.Script.Steps[0].Value = &start
			p := &proxy{targets: []string{start, s.Other}}
			server := map[bool]func(http.Handler) *httptest.Server{false: httptest.NewServer, true: httptest.NewTLSServer}[c.proxyTLS](p)
			defer server.Close()
			if c.down {
				server.Close()
			}
			work.Browser.Proxy = &protocol.Proxy{Server: server.URL}
			if c.bypass {
				work.Browser.Proxy.Bypass = []string{"127.0.0.1"}
			}
			if c.password != "" {
				work.Browser.Proxy.Credentials = &protocol.Credentials{
					Secret: "egress", Username: secret.Value{Name: "proxyUsername", Text: proxyUser}, Password: secret.Value{Name: "proxyPassword", Text: c.password},
				}
			}
			h := newHost(t)
			h.result = runner.Run(t.Context(), work, h, runner.WithChrome(func(context.Context) (*browser.Chrome, error) { return own, nil }))
			c.secrets = map[string]string{"username": proxyUser, "password": c.password}
			c.verify(t, s, h)

			p.mu.Lock()
			defer p.mu.Unlock()
			_, address, _ := strings.Cut(start, "//")
			if slices.Contains(p.carried, first+address) != (c.reason == "" && !c.bypass) || p.wrong > 1 {
				t.Errorf("the proxy carried %q, and got wrong credentials %d times", p.carried, p.wrong)
			}
			if slices.Equal(c.log, asset) && !slices.Contains(p.carried, "GET "+strings.TrimPrefix(s.Other, "http://")) {
				t.Errorf("the asset went round the proxy, which carried %q", p.carried)
			}
		})
	}
}

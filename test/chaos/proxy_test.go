//go:build e2e

package chaos

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/url"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/test/e2e/harness"
)

const proxyEndpoint = `
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata:
  name: chaos
  labels: {kubernetes.io/service-name: rote-gateway, endpointslice.kubernetes.io/managed-by: chaos}
addressType: IPv4
endpoints: [{addresses: [%s]}]
ports: [{name: gateway, port: %s}]
`

// proxy stands between the runners and the gateway, where it holds calls and drops replies.
type proxy struct {
	plan    []*purchase
	gateway *http.Client
}

// interpose points the gateway's Service at a proxy until the test ends.
func interpose(t *testing.T, plan []*purchase) {
	t.Helper()
	system := harness.System(t)
	pair := harness.Get[corev1.Secret](system, "secret", "rote-gateway-tls").Data
	certificate, err := tls.X509KeyPair(pair[corev1.TLSCertKey], pair[corev1.TLSPrivateKeyKey])
	if err != nil {
		t.Fatal(err)
	}
	roots := x509.NewCertPool()
	roots.AddCert(certificate.Leaf)
	manager := system.Forward("deployment/rote-manager", 8443)
	origin, err := url.Parse(harness.ServeTLS(t, certificate, &proxy{plan, &http.Client{Timeout: 20 * time.Second, Transport: &http.Transport{
		MaxIdleConnsPerHost: 32,
		TLSClientConfig:     &tls.Config{RootCAs: roots, ServerName: certificate.Leaf.DNSNames[0]},
		DialContext:         func(ctx context.Context, _, _ string) (net.Conn, error) { return manager.Dial(ctx) },
	}}}))
	if err != nil {
		t.Fatal(err)
	}
	// One more label in the selector leaves the Service with no pod of its own.
	selectAlso := func(value string) {
		system.Kubectl("patch", "service/rote-gateway", "--type=merge", "--field-manager=helm", `--patch={"spec":{"selector":{"chaos":`+value+`}}}`)
	}
	t.Cleanup(func() {
		selectAlso("null")
		system.Kubectl("delete", "endpointslice/chaos", "--ignore-not-found")
	})
	system.Apply(proxyEndpoint, origin.Hostname(), origin.Port())
	selectAlso(`"proxy"`)
}

// pointsOf returns the points on each side of a call, or -1.
func pointsOf(path string, body []byte) (before, after point) {
	var commit protocol.Commit
	switch {
	case path == protocol.PathClaim:
		return -1, claimed
	case path == protocol.PathCommit && json.Unmarshal(body, &commit) == nil && commit.Key != "":
		return committing, committed
	case path == protocol.PathVerdict:
		return reporting, reported
	case path == protocol.PathRemember:
		return -1, remembered
	case path == protocol.PathResult:
		return -1, finished
	}
	return -1, -1
}

func (x *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	p := find(x.plan, r.Header.Get(protocol.HeaderRun))
	before, after := pointsOf(r.URL.Path, body)
	p.pass(r.Context(), before)
	status, reply, err := x.forward(r, body)
	if err != nil || status == http.StatusOK && p.pass(r.Context(), after) {
		panic(http.ErrAbortHandler)
	}
	w.WriteHeader(status)
	_, _ = w.Write(reply) // The runner may be dead.
}

// forward delivers a call even if its runner has died meanwhile, as a slow network would.
func (x *proxy) forward(r *http.Request, body []byte) (status int, reply []byte, err error) {
	call, err := http.NewRequestWithContext(context.WithoutCancel(r.Context()), r.Method, "https://gateway"+r.URL.Path, bytes.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	call.Header = r.Header
	response, err := x.gateway.Do(call)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	reply, err = io.ReadAll(response.Body)
	return response.StatusCode, reply, err
}

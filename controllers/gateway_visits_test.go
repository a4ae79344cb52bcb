package controllers

import (
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	corev1 "k8s.io/api/core/v1"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

// visitor plays the API server's proxy, for a person with a ticket.
type visitor struct {
	space  *space
	client *http.Client
	secret string
}

func (s *space) visitor(pod *corev1.Pod, run *v1alpha1.Run, scope string, lifetime time.Duration) visitor {
	s.Helper()
	gateway, roots := endpoint(pod, gatewayAddress), x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(gateway.CA))
	v := visitor{s, &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots, ServerName: gateway.Name}}}, rand.Text()}
	s.Cleanup(v.client.CloseIdleConnections)
	v.renew(run, scope, lifetime)
	return v
}

func (v visitor) renew(run *v1alpha1.Run, scope string, lifetime time.Duration) {
	ticket := protocol.Ticket{Scope: scope, Expiry: skewed.Now().Add(lifetime), Holder: "ann of " + v.space.name}
	v.space.ok(v.space.patch(run, fmt.Sprintf(`metadata: {annotations: {%q: %q}}`, protocol.TicketKey(run, v.secret), ticket)))
}

func (v visitor) url(run, call string) string {
	return "https://" + gatewayAddress + protocol.PathRuns + v.space.name + "/" + run + call
}

func (v visitor) want(status int, run, call, part string) {
	v.space.Helper()
	request := must(http.NewRequestWithContext(v.space.Context(), http.MethodGet, v.url(run, call), nil))
	request.Header.Set(protocol.HeaderTicket, v.secret)
	response, err := v.client.Do(request)
	v.space.ok(err)
	defer response.Body.Close()
	if answer := string(must(io.ReadAll(response.Body))); response.StatusCode != status || !strings.Contains(answer, part) {
		v.space.Errorf("%s%s: got %s (%s), want %d with %q", run, call, response.Status, answer, status, part)
	}
}

func (v visitor) watch(run *v1alpha1.Run) *websocket.Conn {
	v.space.Helper()
	//nolint:bodyclose // The library closes it.
	conn, _, err := websocket.Dial(v.space.Context(), v.url(run.Name, protocol.PathLive), &websocket.DialOptions{HTTPClient: v.client, HTTPHeader: http.Header{protocol.HeaderTicket: {v.secret}}})
	v.space.ok(err)
	v.space.Cleanup(func() { _ = conn.CloseNow() })
	return conn
}

func twoRuns(t *testing.T) *space {
	s := newSpace(t)
	s.apply(portalSecret, ownScript, scripted, runOf("a", ""), runOf("b", ""))
	return s
}

func TestATicketOpensOneRunsArtifacts(t *testing.T) {
	s := twoRuns(t)
	pod, runner, _ := s.claim("a")
	_, other, _ := s.claim("b")
	s.ok(errors.Join(runner.Upload(t.Context(), "files/a.txt", strings.NewReader("0123456789"), 10), other.Upload(t.Context(), "b.txt", strings.NewReader("b"), 1)))
	a, b := s.run("a", v1alpha1.PhaseRunning, ""), s.run("b", v1alpha1.PhaseRunning, "")
	if a.Status.Gateway != "default/gateway" {
		t.Errorf("the Run names the gateway %q", a.Status.Gateway)
	}
	ann := s.visitor(pod, a, protocol.ScopeInspect, time.Minute)
	ann.want(http.StatusOK, "a", "/artifacts", `[{"name":"files/a.txt","size":10}]`)
	ann.want(http.StatusOK, "a", "/artifact?name=files/a.txt&offset=2&length=3", "234")
	ann.want(http.StatusNotFound, "a", "/artifact?name=b.txt", "no artifact")
	ann.want(http.StatusBadRequest, "a", "/artifact?name=../"+string(b.UID)+"/b.txt", "cannot name")
	ann.want(http.StatusBadRequest, "a", "/artifact?name=files/a.txt&offset=-1", "offset")

	key := protocol.TicketKey(a, ann.secret)
	s.ok(s.patch(b, fmt.Sprintf(`metadata: {annotations: {%q: %q}}`, key, a.Annotations[key])))
	early := s.visitor(pod, a, protocol.ScopeInspect, time.Hour)
	for _, call := range []string{"/artifacts", "/artifact?name=b.txt", "/live"} {
		ann.want(http.StatusForbidden, "b", call, "needs a ticket")
		ann.want(http.StatusForbidden, "absent", call, "needs a ticket")
		early.want(http.StatusForbidden, "a", call, "needs a ticket")
		visitor{s, ann.client, ""}.want(http.StatusForbidden, "a", call, "needs a ticket")
	}
	await(s, "a", func(run *v1alpha1.Run) bool { return len(run.Annotations) == 1 && run.Annotations[key] != "" })

	s.skip(time.Minute, a)
	ann.want(http.StatusForbidden, "a", "/artifacts", "needs a ticket")
	await(s, "a", func(run *v1alpha1.Run) bool { return run.Annotations[key] == "" })
}

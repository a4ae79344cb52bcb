package controllers

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rote.dev/rote/internal/protocol"
)

// The helpers with which a test plays a runner, or another replica of the gateway.

// token returns a real token of the namespace's service account, bound to the pod unless that is nil.
func (s *space) token(pod *corev1.Pod, audiences ...string) string {
	s.Helper()
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{Audiences: audiences}}
	if pod != nil {
		request.Spec.BoundObjectRef = &authenticationv1.BoundObjectReference{Kind: "Pod", APIVersion: "v1", Name: pod.Name, UID: pod.UID}
	}
	s.ok(api.SubResource("token").Create(s.Context(), &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: s.name, Name: "default"}}, request))
	return request.Status.Token
}

// endpoint is the gateway as a pod is told of it, but for the address: nothing routes a cluster IP here.
func endpoint(pod *corev1.Pod, address string) protocol.Endpoint {
	env := map[string]string{}
	for _, v := range pod.Spec.Containers[0].Env {
		env[v.Name] = v.Value
	}
	return protocol.Endpoint{URL: "https://" + address, Name: env[protocol.EnvGatewayName], CA: env[protocol.EnvGatewayCA]}
}

// process returns the client of a new process in a pod.
func (s *space) process(pod *corev1.Pod, run string) *protocol.Client {
	s.Helper()
	return s.processAt(gatewayAddress, pod, run)
}

func (s *space) processAt(address string, pod *corev1.Pod, run string) *protocol.Client {
	s.Helper()
	file := filepath.Join(s.TempDir(), "token")
	s.ok(os.WriteFile(file, []byte(s.token(pod, protocol.Audience)), 0o600))
	return must(protocol.NewClient(endpoint(pod, address), run, file))
}

func (s *space) claim(run string) (*corev1.Pod, *protocol.Client, protocol.Work) {
	s.Helper()
	pod := s.pod(run)
	runner := s.process(pod, run)
	work, err := runner.Claim(s.Context())
	s.ok(err)
	return pod, runner, work
}

func (s *space) tryClaim(runner *protocol.Client) error {
	_, err := runner.Claim(s.Context())
	return err
}

func (s *space) refused(err error, status int) {
	s.Helper()
	if refusal, ok := errors.AsType[*protocol.Refusal](err); !ok || refusal.Status != status {
		s.Errorf("want the status %d, got %#v", status, err)
	}
}

// replica serves one more gateway until stop, or the end of the test.
func (s *space) replica(c client.Client, address string) (listening string, stop func()) {
	ctx, cancel := context.WithCancel(s.Context())
	server, _ := newGateway(ctx, c, address)
	done := make(chan error)
	go func() { done <- server.Start(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		s.ok(<-done)
	})
	s.Cleanup(stop)
	return server.Listener.Addr().String(), stop
}

// wire makes calls that protocol.Client never would.
type wire struct {
	space             *space
	gateway           protocol.Endpoint
	token, run, nonce string
}

func (s *space) wire(pod *corev1.Pod, run string) wire {
	s.Helper()
	return wire{space: s, gateway: endpoint(pod, gatewayAddress), token: s.token(pod, protocol.Audience), run: run, nonce: "the nonce of " + pod.Name}
}

// want makes a call, checks its status, and returns the answer.
func (w wire) want(status int, path, body string) string {
	w.space.Helper()
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(w.gateway.CA))
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots, ServerName: w.gateway.Name, MinVersion: tls.VersionTLS13}}
	defer transport.CloseIdleConnections()
	request := must(http.NewRequestWithContext(w.space.Context(), http.MethodPost, w.gateway.URL+path, strings.NewReader(body)))
	request.Header = http.Header{"Authorization": {"Bearer " + w.token}, protocol.HeaderRun: {w.run}, protocol.HeaderNonce: {w.nonce}}
	response, err := transport.RoundTrip(request)
	w.space.ok(err)
	defer response.Body.Close()
	answer := string(must(io.ReadAll(response.Body)))
	if response.StatusCode != status {
		w.space.Errorf("%s with %.80s: got %s (%s), want %d", path, body, response.Status, answer, status)
	}
	return answer
}

// wantAll checks that every call that needs a claim gets the status.
func (w wire) wantAll(status int) {
	w.space.Helper()
	for _, path := range []string{protocol.PathProgress, protocol.PathVerdict, protocol.PathUpload, protocol.PathResult} {
		w.want(status, path, `{"name": "a", "step": 1}`)
	}
}

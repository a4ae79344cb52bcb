//go:build e2e

// Package harness drives Rote on the throwaway cluster as a user would: with kubectl, helm and an S3 client.
//
// `make e2e` starts the cluster and installs the chart. A test takes a Namespace of its own, serves
// sites and models from its own process, applies manifests, and waits on what the objects show.
package harness

import (
	"bytes"
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

// Patience bounds each wait. It is generous, since a slow machine is no failure.
const Patience = 4 * time.Minute

// host returns the address at which pods reach this process. Only hack/cluster.sh sets it,
// which also keeps these tests away from whatever cluster the user's own kubeconfig names.
func host(tb testing.TB) string {
	tb.Helper()
	address := os.Getenv("ROTE_CLUSTER_HOST")
	if address == "" {
		tb.Fatal("these tests need the throwaway cluster; run them with `make e2e`")
	}
	return address
}

// Path returns the place of a file of the repository.
func Path(name string) string {
	_, self, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(self), "..", "..", "..", name)
}

// command returns a program's standard output. Its error holds the standard error.
func command(tb testing.TB, input, program string, args ...string) (string, error) {
	tb.Helper()
	host(tb)
	// Not the test's context, which has ended when its cleanups run.
	ctx, cancel := context.WithTimeout(context.Background(), 2*Patience)
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s %s: %w\n%s", program, strings.Join(args, " "), err, &stderr)
	}
	return string(out), err
}

func listen(tb testing.TB) (net.Listener, string) {
	tb.Helper()
	listener, err := net.Listen("tcp", net.JoinHostPort(host(tb), "0"))
	if err != nil {
		// Under Docker Desktop the address is a virtual machine's, which forwards to our loopback.
		listener, err = net.Listen("tcp", "127.0.0.1:0")
	}
	if err != nil {
		tb.Fatal(err)
	}
	return listener, fmt.Sprintf("http://%s:%d", host(tb), listener.Addr().(*net.TCPAddr).Port)
}

// Serve serves a handler until the test ends, and returns its origin as pods see it.
func Serve(tb testing.TB, handler http.Handler) string {
	tb.Helper()
	listener, origin := listen(tb)
	serve(tb, listener, handler)
	return origin
}

// ServeTLS is Serve with a certificate.
func ServeTLS(tb testing.TB, certificate tls.Certificate, handler http.Handler) string {
	tb.Helper()
	listener, origin := listen(tb)
	serve(tb, tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{certificate}}), handler)
	return strings.Replace(origin, "http", "https", 1)
}

func serve(tb testing.TB, listener net.Listener, handler http.Handler) {
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: handler}}
	server.Start()
	tb.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
}

// Closed returns an origin on this host at which nothing listens.
func Closed(tb testing.TB) string {
	tb.Helper()
	listener, origin := listen(tb)
	if err := listener.Close(); err != nil {
		tb.Fatal(err)
	}
	return origin
}

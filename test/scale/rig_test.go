// Package scale takes a fan-out through a real manager process, API server and bucket, with simulated runners.
package scale

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/yaml"

	"rote.dev/rote/controllers"
	"rote.dev/rote/internal/blob"
	"rote.dev/rote/internal/blob/blobtest"
)

// system is the manager's own namespace, as the generated Role names it.
const system = "system"

var (
	restConfig    *rest.Config
	api           client.Client
	bucket        *blob.S3
	bucketOptions blob.S3Options
	// folder holds the manager's binary and its kubeconfig.
	folder string
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestMain(m *testing.M) {
	if os.Getenv("KUBEBUILDER_ASSETS") == "" {
		log.Fatal("KUBEBUILDER_ASSETS is not set; run the tests with make test")
	}
	ctrl.SetLogger(logr.Discard())
	ctx := context.Background()
	folder = must(os.MkdirTemp("", "rote-scale-"))
	defer os.RemoveAll(folder)
	if out, err := exec.CommandContext(ctx, "go", "build", "-o", folder, "rote.dev/rote/cmd/manager").CombinedOutput(); err != nil {
		log.Panicf("%v: %s", err, out)
	}
	s3 := must(blobtest.Start())
	defer s3.Stop()
	bucket, bucketOptions = must(blob.NewS3(ctx, s3.Options)), s3.Options
	env := &envtest.Environment{CRDDirectoryPaths: []string{"../../config/crd/bases"}, ErrorIfCRDPathMissing: true, ControlPlaneStartTimeout: 2 * time.Minute}
	defer env.Stop() //nolint:errcheck // The tests are over.
	restConfig = must(env.Start())
	restConfig.QPS = -1
	scheme := controllers.NewScheme()
	must(0, rbacv1.AddToScheme(scheme))
	api = must(client.New(restConfig, client.Options{Scheme: scheme}))
	install(ctx)
	user := must(env.AddUser(envtest.User{Name: "manager"}, nil))
	must(0, os.WriteFile(filepath.Join(folder, "kubeconfig"), must(user.KubeConfig()), 0o600))
	m.Run()
}

// install gives the manager the chart's rights and no others.
func install(ctx context.Context) {
	must(0, api.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: system}}))
	apply(ctx, system, `{apiVersion: v1, kind: Service, metadata: {name: rote-gateway}, spec: {ports: [{port: 443}]}}`)
	for role := range strings.SplitSeq(strings.TrimPrefix(string(must(os.ReadFile("../../charts/rote/generated/role.yaml"))), "---\n"), "---\n") {
		apply(ctx, system, role)
	}
	for _, kind := range []string{"ClusterRole", "Role"} {
		apply(ctx, system, fmt.Sprintf(`{apiVersion: rbac.authorization.k8s.io/v1, kind: %sBinding, metadata: {name: manager},
			roleRef: {kind: %[1]s, name: manager}, subjects: [{kind: User, name: manager}]}`, kind))
	}
}

func apply(ctx context.Context, namespace, manifest string) {
	object := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "rote.dev/v1alpha1"}}
	must(0, yaml.Unmarshal([]byte(strings.ReplaceAll(manifest, "\t", " ")), &object.Object))
	object.SetNamespace(namespace)
	must(0, api.Create(ctx, object, client.FieldValidation("Strict")))
}

func until(tb testing.TB, patience time.Duration, what string, holds func() bool) {
	tb.Helper()
	if err := wait.PollUntilContextTimeout(tb.Context(), 100*time.Millisecond, patience, true, func(context.Context) (bool, error) { return holds() || tb.Failed(), nil }); err != nil || tb.Failed() {
		tb.Fatalf("%s: %v", what, err)
	}
}

// manager is a process that can be killed and started again, with what all its lives have cost.
type manager struct {
	tb               testing.TB
	gateway, metrics string
	flags            []string
	log              *os.File
	process          *exec.Cmd

	requests, peakMiB, cpuSeconds float64
}

func freeAddress(tb testing.TB) string {
	listener := must(new(net.ListenConfig).Listen(tb.Context(), "tcp", "127.0.0.1:0"))
	defer listener.Close()
	return listener.Addr().String()
}

func newManager(tb testing.TB, flags ...string) *manager {
	m := &manager{tb: tb, gateway: freeAddress(tb), metrics: freeAddress(tb), flags: flags, log: must(os.Create(filepath.Join(tb.TempDir(), "manager.log")))}
	tb.Cleanup(func() {
		if m.end(); tb.Failed() {
			logged := regexp.MustCompile(`(?m)^.*"level":"INFO".*\n`).ReplaceAll(must(os.ReadFile(m.log.Name())), nil)
			tb.Logf("the manager's errors end:\n%s", logged[max(0, len(logged)-8<<10):])
		}
		m.log.Close()
	})
	return m
}

func (m *manager) start() {
	m.process = exec.CommandContext(m.tb.Context(), filepath.Join(folder, "manager"), append(m.flags,
		"--kubeconfig="+filepath.Join(folder, "kubeconfig"), "--runner-image=runner:test",
		"--bucket="+bucketOptions.Bucket, "--s3-endpoint="+bucketOptions.Endpoint, "--s3-region="+bucketOptions.Region,
		"--gateway-bind-address="+m.gateway, "--metrics-bind-address="+m.metrics, "--health-probe-bind-address=0")...)
	m.process.Env, m.process.Stderr = append(os.Environ(), "POD_NAMESPACE="+system), m.log
	must(0, m.process.Start())
	until(m.tb, time.Minute, "the manager's start", func() bool {
		connection, err := new(net.Dialer).DialContext(m.tb.Context(), "tcp", m.metrics)
		return err == nil && connection.Close() == nil
	})
}

var (
	requestCounts = regexp.MustCompile(`(?m)^rest_client_requests_total\S* (\S+)$`)
	cpuTime       = regexp.MustCompile(`(?m)^process_cpu_seconds_total (\S+)$`)
	peakMemory    = regexp.MustCompile(`(?m)^VmHWM:\s+(\d+) kB$`)
)

func (m *manager) sum(pattern *regexp.Regexp, text []byte) (total float64) {
	found := pattern.FindAllSubmatch(text, -1)
	if len(found) == 0 {
		m.tb.Fatalf("nothing matches %s", pattern)
	}
	for _, match := range found {
		total += must(strconv.ParseFloat(string(match[1]), 64))
	}
	return total
}

// cost is what the manager has cost so far, its earlier lives included.
func (m *manager) cost() (requests, peakMiB, cpuSeconds float64) {
	response, err := http.DefaultClient.Do(must(http.NewRequestWithContext(m.tb.Context(), http.MethodGet, "http://"+m.metrics+"/metrics", http.NoBody)))
	if err != nil {
		m.tb.Fatal(err)
	}
	defer response.Body.Close()
	metrics, status := must(io.ReadAll(response.Body)), must(os.ReadFile(fmt.Sprintf("/proc/%d/status", m.process.Process.Pid)))
	return m.requests + m.sum(requestCounts, metrics), max(m.peakMiB, m.sum(peakMemory, status)/1024), m.cpuSeconds + m.sum(cpuTime, metrics)
}

// kill gives the process no chance to tidy up.
func (m *manager) kill() {
	m.requests, m.peakMiB, m.cpuSeconds = m.cost()
	m.end()
}

func (m *manager) end() {
	if m.process != nil {
		_, _ = m.process.Process.Kill(), m.process.Wait() // It may have ended by itself.
		m.process = nil
	}
}

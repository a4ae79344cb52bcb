//go:build e2e

package harness

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rote.dev/rote/api/v1alpha1"
)

const managers = "--selector=app.kubernetes.io/component=manager"

// System returns the namespace that the chart is installed in. A test that changes anything
// there cannot be parallel.
func System(tb testing.TB) *Namespace { return &Namespace{Name: "rote-system", tb: tb} }

// Client returns a client of the API server, for a test that makes too many calls for kubectl.
func Client(tb testing.TB) client.WithWatch {
	tb.Helper()
	host(tb)
	scheme := runtime.NewScheme()
	config, err := clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG"))
	if err := errors.Join(err, corev1.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)); err != nil {
		tb.Fatal(err)
	}
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	c, err := client.NewWithWatch(config, client.Options{Scheme: scheme})
	if err != nil {
		tb.Fatal(err)
	}
	return c
}

// Upgrade upgrades the release to the cluster's usual values and the given helm flags, and
// returns when a new manager has taken over.
func Upgrade(tb testing.TB, flags ...string) {
	tb.Helper()
	if _, err := command(tb, "", Path("hack/install.sh"), flags...); err != nil {
		tb.Fatal(err)
	}
}

// Uninstall removes the release. Upgrade installs it again.
func Uninstall(tb testing.TB) {
	tb.Helper()
	if _, err := command(tb, "", "helm", "uninstall", "rote", "--namespace="+System(tb).Name, "--wait"); err != nil {
		tb.Fatal(err)
	}
}

// Leader returns the name of the manager's pod that holds the lease.
func Leader(tb testing.TB) (pod string) {
	tb.Helper()
	system := System(tb)
	pods := strings.Fields(system.Kubectl("get", "pods", managers, "--output=jsonpath={.items[*].metadata.name}"))
	Await(system, "a leader", func(lease *coordinationv1.Lease) bool {
		pod, _, _ = strings.Cut(ptr.Deref(lease.Spec.HolderIdentity, ""), "_")
		return slices.Contains(pods, pod)
	}, "lease/manager.rote.dev")
	return pod
}

// ManagerLogs returns all that every manager has said.
func ManagerLogs(tb testing.TB) string {
	tb.Helper()
	return System(tb).Kubectl("logs", managers, "--container=manager", "--tail=-1")
}

// ManagerPeakMemory returns the most resident memory that the leading manager has had, in bytes.
func ManagerPeakMemory(tb testing.TB) int64 {
	tb.Helper()
	system := System(tb)
	pod := Get[corev1.Pod](system, "pod", Leader(tb))
	if restarts := pod.Status.ContainerStatuses[0].RestartCount; restarts > 0 {
		tb.Fatalf("the manager has restarted %d times, so its peak is lost", restarts)
	}
	// The manager's image has no shell, so a second container reads the kernel's figure.
	probe := fmt.Sprint("memory-", len(pod.Spec.EphemeralContainers))
	system.Kubectl("debug", pod.Name, "--container="+probe, "--target=manager", "--profile=restricted",
		"--image=localhost/rote-runner:dev", "--", "cat", "/proc/1/status")
	Await(system, "the memory probe", func(p *corev1.Pod) bool {
		for _, status := range p.Status.EphemeralContainerStatuses {
			if status.Name == probe {
				return status.State.Terminated != nil
			}
		}
		return false
	}, "pod", pod.Name)
	status := system.Kubectl("logs", pod.Name, "--container="+probe)
	_, figure, _ := strings.Cut(status, "VmHWM:")
	var kib int64
	if _, err := fmt.Sscan(figure, &kib); err != nil || !strings.HasPrefix(status, "Name:\tmanager\n") {
		tb.Fatalf("this is not the manager's peak memory:\n%s", status)
	}
	return kib << 10
}

// Bucket reads the chart's SeaweedFS with the plain AWS SDK, and none of Rote's code.
type Bucket struct {
	// Endpoint is the server's address, which only HTTP reaches.
	Endpoint string
	HTTP     *http.Client
	client   *s3.Client
	tb       testing.TB
}

// OpenBucket connects to SeaweedFS until the test ends.
func OpenBucket(tb testing.TB) *Bucket {
	tb.Helper()
	system := System(tb)
	keys := Get[corev1.Secret](system, "secret", "rote-seaweedfs").Data

	tunnel := system.Forward("service/rote-seaweedfs", 8333)
	web := &http.Client{Transport: &http.Transport{DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) { return tunnel.Dial(ctx) }}}
	endpoint := "http://rote-seaweedfs"
	return &Bucket{Endpoint: endpoint, HTTP: web, tb: tb, client: s3.New(s3.Options{
		BaseEndpoint: &endpoint, HTTPClient: web, UsePathStyle: true, Region: "us-east-1", DisableLogOutputChecksumValidationSkipped: true,
		Credentials: credentials.NewStaticCredentialsProvider(string(keys["AWS_ACCESS_KEY_ID"]), string(keys["AWS_SECRET_ACCESS_KEY"]), ""),
	})}
}

func (b *Bucket) split(url string) (bucket, key string) {
	b.tb.Helper()
	path, ok := strings.CutPrefix(url, "s3://")
	if !ok {
		b.tb.Fatalf("%q is not an s3: address", url)
	}
	bucket, key, _ = strings.Cut(path, "/")
	return bucket, key
}

// Write stores an object at an s3: address.
func (b *Bucket) Write(url, content string) {
	b.tb.Helper()
	bucket, key := b.split(url)
	if _, err := b.client.PutObject(b.tb.Context(), &s3.PutObjectInput{Bucket: &bucket, Key: &key, Body: strings.NewReader(content)}); err != nil {
		b.tb.Fatalf("writing %s: %v", url, err)
	}
}

// Read returns the object at an s3: address.
func (b *Bucket) Read(url string) []byte {
	b.tb.Helper()
	bucket, key := b.split(url)
	object, err := b.client.GetObject(b.tb.Context(), &s3.GetObjectInput{Bucket: &bucket, Key: &key})
	if err != nil {
		b.tb.Fatalf("reading %s: %v", url, err)
	}
	defer object.Body.Close()
	content, err := io.ReadAll(object.Body)
	if err != nil {
		b.tb.Fatalf("reading %s: %v", url, err)
	}
	return content
}

// List returns the names of the objects under an s3: address, relative to it.
func (b *Bucket) List(url string) []string {
	b.tb.Helper()
	bucket, prefix := b.split(url)
	var names []string
	for pages := s3.NewListObjectsV2Paginator(b.client, &s3.ListObjectsV2Input{Bucket: &bucket, Prefix: &prefix}); pages.HasMorePages(); {
		page, err := pages.NextPage(b.tb.Context())
		if err != nil {
			b.tb.Fatalf("listing %s: %v", url, err)
		}
		for _, object := range page.Contents {
			names = append(names, strings.TrimPrefix(*object.Key, prefix))
		}
	}
	return names
}

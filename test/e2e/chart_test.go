//go:build e2e

package e2e

import (
	"net/http"
	"strings"
	"testing"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/demo"
	"rote.dev/rote/test/e2e/harness"
)

func TestImageCannotBePulled(t *testing.T) {
	image := strings.TrimPrefix(harness.Closed(t), "http://") + "/rote-runner"
	t.Cleanup(func() { harness.Upgrade(t) })
	harness.Upgrade(t, "--set=runner.image.repository="+image)

	ns := harness.NewNamespace(t)
	wantRun(t, ns, startWithRunner(t, ns, demo.Portal(), "{}"), v1alpha1.PhasePending, v1alpha1.ReasonImagePullFailed, image, "pull secrets")
}

func TestBucketOutageAndUpgradeLoseNothing(t *testing.T) {
	ns, system := harness.NewNamespace(t), harness.System(t)
	ns.Apply("%s", demo.ScriptManifests(harness.Serve(t, demo.Portal())))
	earlier := ns.Finished(ns.FirstRun(scripted))
	secrets := func() string {
		return system.Kubectl("get", "secret", "rote-seaweedfs", "rote-gateway-tls", "--output=jsonpath={.items[*].data}")
	}
	before := secrets()

	restore := func() { system.Kubectl("scale", "statefulset/rote-seaweedfs", "--replicas=1") }
	t.Cleanup(restore)
	system.Kubectl("scale", "statefulset/rote-seaweedfs", "--replicas=0")
	system.Kubectl("wait", "pod/rote-seaweedfs-0", "--for=delete", "--timeout=2m")
	// A new manager has no memory of the bucket as it was.
	system.Kubectl("delete", "pods", "--selector=app.kubernetes.io/component=manager")
	ns.Apply(monthRun, scripted, "2026-07")
	wantRun(t, ns, "month-2026-07", v1alpha1.PhasePending, v1alpha1.ReasonBucketUnavailable, "s3://rote", "rote-seaweedfs")

	restore()
	harness.Upgrade(t)
	// The other tests can start while SeaweedFS still holds up its writes.
	t.Parallel()
	if secrets() != before {
		t.Error("the upgrade changed the bucket's keys or the gateway's certificate")
	}
	bucket := harness.OpenBucket(t)
	wantInvoice(t, bucket, ns.Finished("month-2026-07"), v1alpha1.ModeReplay, "2026-07")
	wantInvoice(t, bucket, earlier, v1alpha1.ModeReplay, "2026-12")
}

func TestBucketNeedsItsKeys(t *testing.T) {
	t.Parallel()
	bucket := harness.OpenBucket(t)
	response, err := bucket.HTTP.Get(bucket.Endpoint + "/rote")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusForbidden {
		t.Errorf("listing the bucket with no keys gave %s", response.Status)
	}
}

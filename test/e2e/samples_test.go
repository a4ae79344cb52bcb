//go:build e2e

package e2e

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/demo"
	"rote.dev/rote/test/e2e/harness"
)

// applySamples applies files of config/samples, with only the portal's address replaced.
func applySamples(t *testing.T, ns *harness.Namespace, portal string, names ...string) {
	t.Helper()
	for _, name := range names {
		text, err := os.ReadFile(harness.Path("config/samples/" + name))
		if err != nil {
			t.Fatal(err)
		}
		ns.Apply("%s", strings.ReplaceAll(string(text), demo.SampleAddress, portal))
	}
}

func startRun(ns *harness.Namespace, name, automation, inputs string) {
	ns.Apply("{apiVersion: rote.dev/v1alpha1, kind: Run, metadata: {name: %s}, spec: {automationRef: {name: %s}, inputs: [%s]}}", name, automation, inputs)
}

// The samples invoices.yaml and purchase.yaml are run by the tests of Argo CD.
func TestPermitSample(t *testing.T) {
	t.Parallel()
	ns, site := harness.NewNamespace(t), demo.Portal()
	applySamples(t, ns, harness.Serve(t, site), "permit.yaml")
	first := ns.FirstRun("permit")
	startRun(ns, "business", "permit", "{name: applicant, value: business}")
	for name, want := range map[string][]string{first: {`"R-100`, `"fee":45`}, "business": {`"B-100`, `"fee":320`}} {
		run := ns.Finished(name)
		wantSuccess(t, run)
		output, _ := json.Marshal(run.Status.Output)
		wantText(t, string(output), want...)
	}
	if site.Permits() != 2 {
		t.Errorf("the council has %d applications", site.Permits())
	}
}

func TestWebhookSample(t *testing.T) {
	t.Parallel()
	ns, site := harness.NewNamespace(t), demo.Portal()
	applySamples(t, ns, harness.Serve(t, site), "secret.yaml", "webhook.yaml")
	name := ns.FirstRun("due")
	wantSuccess(t, ns.Finished(name))
	run := harness.Await(ns, "a try at the webhook", func(r *v1alpha1.Run) bool {
		return r.Status.Webhook != nil && len(r.Status.Webhook.Deliveries) > 0 && r.Status.Webhook.Deliveries[0].Tries > 0
	}, "runs.rote.dev/"+name)
	if site.Delivered() == nil {
		t.Fatalf("the portal has had no webhook: %+v", run.Status.Webhook)
	}
	wantText(t, string(site.Delivered()), "run.succeeded", `"read":12`, `"number":"LP-49717"`, `"issued":"2026-12-31"`, `"total":324.05`)
}

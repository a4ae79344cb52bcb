//go:build unix

package cli

import (
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rote.dev/rote/internal/demo"
)

// TestSamples runs the files of config/samples as their README says, with only the portal's address replaced.
func TestSamples(t *testing.T) {
	t.Parallel()
	d, site := newDesk(t), demo.Portal()
	portal := httptest.NewServer(site)
	defer portal.Close()
	for _, path := range must(filepath.Glob("../../config/samples/*.yaml")) {
		d.write(filepath.Base(path), strings.ReplaceAll(string(must(os.ReadFile(path))), demo.SampleAddress, portal.URL))
	}
	d.write("check.yaml", string(must(os.ReadFile("../../argocd/example/hooks/check.yaml"))))
	d.start("rote validate -f .").exits(0, "4 Automations, 4 Scripts, 1 Run")

	if d.start("rote run -f secret.yaml -f invoices.yaml").exits(0); !gotInvoice(d.latest(), "2026-12") {
		t.Errorf("the files are %+v", d.latest().Status.Files)
	}

	d.start("rote run -f purchase.yaml").exits(1, "ApprovalRequired")
	d.start("rote run -f purchase.yaml --approve --input product=Thermostat").exits(1, "TooExpensive", "139")
	d.start("rote run -f purchase.yaml --approve").exits(0)
	d.start("rote run -f purchase.yaml --approve").exits(0, "AlreadyDone")
	if site.Orders() != 1 {
		t.Errorf("the shop has %d orders", site.Orders())
	}

	d.start("rote run -f permit.yaml").exits(0, `"R-1001"`, `"fee":45`)
	d.start("rote run -f permit.yaml --input applicant=business").exits(0, `"B-1002"`, `"fee":320`)
	d.start("rote run -f permit.yaml --input applicant=business --input loading=false").exits(0, `"B-1003"`, `"fee":240`)

	d.start("rote run -f secret.yaml -f webhook.yaml").exits(0, `"read":12`)
	if body := string(site.Delivered()); !strings.Contains(body, `"total":324.05`) {
		t.Errorf("the portal was sent %q", body)
	}
}

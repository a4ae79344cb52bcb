package sdk

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"rote.dev/rote/api/v1alpha1"
)

const keptRun = `
metadata: {namespace: default, creationTimestamp: "2026-12-01T06:00:00Z", labels: {rote.dev/automation: invoices}}
spec: {automationRef: {name: invoices}, inputs: [{name: month, value: "2026-11"}]}
status:
  phase: Succeeded
  mode: Replay
  startTime: "2026-12-01T06:00:00Z"
  completionTime: "2026-12-01T06:00:04Z"
  conditions:
  - {type: Ready, status: "True", reason: Succeeded, message: The Run succeeded, lastTransitionTime: "2026-12-01T06:00:04Z"}
  - {type: ArtifactsStored, status: "True", reason: Stored, message: The artifacts are stored, lastTransitionTime: "2026-12-01T06:00:04Z"}
  script: {name: invoices-3f9a1c, digest: "sha256:3f9a1c003f9a1c003f9a1c003f9a1c003f9a1c003f9a1c003f9a1c003f9a1c00"}
  output: {total: 41.5, currency: EUR}
  files: [{name: 2026-11.pdf, size: 18211, sha256: 3f9a1c003f9a1c003f9a1c003f9a1c003f9a1c003f9a1c003f9a1c003f9a1c00, url: "file:///state/runs/default/invoices/uid/files/2026-11.pdf"}]
  artifacts: file:///state/runs/default/invoices/uid/
  usage: {modelCalls: 0, inputTokens: 0, outputTokens: 0}
  recoveries: {selector: 0, model: 0, agent: 0}
`

// withRuns returns a Client whose state folder has a finished Run for each UID, of the name beside it.
func withRuns(tb testing.TB, names map[string]string) *Client {
	c, err := New(Options{StateDir: tb.TempDir()})
	run := &v1alpha1.Run{}
	if err == nil {
		err = yaml.UnmarshalStrict([]byte(keptRun), run)
	}
	for uid, name := range names {
		run.UID, run.Name = types.UID(uid), name
		text, _ := json.MarshalIndent(run, "", "  ")
		if file := c.state.Path(runKey(run)); err == nil {
			if err = os.MkdirAll(filepath.Dir(file), 0o700); err == nil {
				err = os.WriteFile(file, text, 0o600)
			}
		}
	}
	if err != nil {
		tb.Fatal(err)
	}
	return c
}

func TestFindRunByHowItsUIDStarts(t *testing.T) {
	c := withRuns(t, map[string]string{"ab12": "monthly", "ab34": "monthly", "cd56": "weekly", "ef78": "cd-order"})
	for given, want := range map[string]string{
		"ab12": "ab12", "ab3": "ab34", "week": "cd56", "default/week": "cd56", "cd": "ef78", "cd5": "cd56",
		"ab": "any of 2 Runs", "12": "there is no Run", "invoices": "there is no Run",
	} {
		run, err := c.FindRun(t.Context(), given)
		if (err == nil && string(run.UID) != want) || (err != nil && !strings.Contains(err.Error(), want)) {
			t.Errorf("%q gave %v, %v; want %s", given, run, err, want)
		}
	}
}

func BenchmarkTenThousandRuns(b *testing.B) {
	const count = 10_000
	names := map[string]string{}
	for i := range count {
		names[fmt.Sprintf("%08x-0000-4000-8000-000000000000", i)] = fmt.Sprintf("invoices-%05d", i)
	}
	c := withRuns(b, names)
	b.Run("list", func(b *testing.B) {
		for b.Loop() {
			if runs, err := c.Runs(b.Context()); len(runs) != count {
				b.Fatal(len(runs), err)
			}
		}
	})
	for by, name := range map[string]string{"name": "invoices-04242", "prefix": "00001092", "UID": "00001092-0000-4000-8000-000000000000"} {
		b.Run("find by "+by, func(b *testing.B) {
			for b.Loop() {
				if _, err := c.FindRun(b.Context(), name); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"rote.dev/rote/sdk"
	"rote.dev/rote/test/e2e/harness"
)

func TestDoctor(t *testing.T) {
	t.Parallel()
	ns := harness.NewNamespace(t)
	administrator, err := sdk.New(sdk.Options{StateDir: t.TempDir(), Cluster: &sdk.Cluster{Namespace: ns.Name}})
	if err != nil {
		t.Fatal(err)
	}
	for client, skipped := range map[*sdk.Client]string{administrator: "", ns.Person("viewer"): "Policy Manager Leader Model"} {
		var unchecked []string
		for _, finding := range client.Doctor(t.Context()) {
			if t.Logf("%+v", finding); finding.Err != nil {
				t.Errorf("%s: %v", finding.Subject, finding.Err)
			} else if finding.Skipped {
				unchecked = append(unchecked, finding.Subject)
			}
		}
		if got := strings.Join(unchecked, " "); got != skipped {
			t.Errorf("the checks %q were not made; want %q", got, skipped)
		}
	}
}

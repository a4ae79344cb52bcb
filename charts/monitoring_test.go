package charts_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func promtool(t *testing.T, args ...string) {
	t.Helper()
	if out, err := exec.CommandContext(t.Context(), "promtool", args...).CombinedOutput(); err != nil {
		t.Errorf("promtool %s: %v\n%s", args[0], err, out)
	}
}

func checkRules(t *testing.T, rules any) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "rules.json")
	must(0, os.WriteFile(file, must(json.Marshal(rules)), 0o600))
	promtool(t, "check", "rules", file)
}

func TestAlertsFireWhenTheyShould(t *testing.T) {
	promtool(t, "test", "rules", "testdata/alerts_test.yaml")
}

func TestMonitoringIsOptInAndPrometheusReadsIt(t *testing.T) {
	byKind := func(values string) map[string]*unstructured.Unstructured {
		found := map[string]*unstructured.Unstructured{}
		for _, object := range chart(t, values) {
			if strings.HasPrefix(object.GetAPIVersion(), "monitoring.") || object.GetLabels()["grafana_dashboard"] != "" {
				found[object.GetKind()] = object
			}
		}
		return found
	}
	if found := byKind("{}"); len(found) > 0 {
		t.Fatalf("the defaults give %v", found)
	}
	found := byKind("monitoring: {podMonitor: true, alerts: true, dashboard: true, labels: {release: watch}}")
	for _, kind := range []string{"PodMonitor", "PrometheusRule", "ConfigMap"} {
		if found[kind] == nil || found[kind].GetLabels()["release"] != "watch" {
			t.Fatalf("%s: got %v", kind, found[kind])
		}
	}
	checkRules(t, found["PrometheusRule"].Object["spec"])

	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	text, _, _ := unstructured.NestedString(found["ConfigMap"].Object, "data", "rote.json")
	must(0, json.Unmarshal([]byte(strings.NewReplacer("$__rate_interval", "5m", "$__range", "1d").Replace(text)), &dashboard))
	var queries []any
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			queries = append(queries, map[string]any{"record": "panel" + strings.Repeat("_", len(queries)), "expr": target.Expr})
		}
	}
	if len(queries) == 0 {
		t.Fatal("the dashboard has no query")
	}
	checkRules(t, map[string]any{"groups": []any{map[string]any{"name": "dashboard", "rules": queries}}})
}

func TestWebhookAndRetentionValuesBecomeFlags(t *testing.T) {
	objects := chart(t, `{retention: 30d, webhooks: {allow: [10.20.0.0/16, "*.billing.svc", "fd12::/64"], internal: [34.118.224.0/20]}}`)
	manager := objects[slices.IndexFunc(objects, func(o *unstructured.Unstructured) bool {
		return o.GetKind() == "Deployment" && o.GetName() == "rote-manager"
	})]
	for _, flag := range []string{"--retention=30d", "--webhook-allow=10.20.0.0/16,*.billing.svc,fd12::/64", "--webhook-internal=34.118.224.0/20"} {
		if !strings.Contains(string(must(manager.MarshalJSON())), `"`+flag+`"`) {
			t.Errorf("the manager lacks %s", flag)
		}
	}
}

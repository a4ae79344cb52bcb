package argo

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

const kinds = "../../argocd/resource_customizations/rote.dev"

func read[T any](t *testing.T, path ...string) (value T) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	if err == nil {
		err = yaml.UnmarshalStrict(text, &value)
	}
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func shipped(t *testing.T) Scripts {
	t.Helper()
	scripts, err := Load("../../argocd/argocd-cm.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return scripts
}

func TestHealth(t *testing.T) {
	type cases struct {
		Tests []struct {
			InputPath    string
			HealthStatus Health
		}
	}
	for _, kind := range []string{"Automation", "Script", "Run"} {
		tests := read[cases](t, kinds, kind, "health_test.yaml").Tests
		if captured, _ := os.ReadDir(filepath.Join(kinds, kind, "testdata")); len(captured) != len(tests) {
			t.Errorf("%s has %d objects and %d tests", kind, len(captured), len(tests))
		}
		for _, test := range tests {
			if got, err := shipped(t).Health(read[Object](t, kinds, kind, test.InputPath)); err != nil || got != test.HealthStatus {
				t.Errorf("%s/%s is %+v, %v; want %+v", kind, test.InputPath, got, err, test.HealthStatus)
			}
		}
	}
}

func TestActions(t *testing.T) {
	type cases struct {
		DiscoveryTests []struct {
			InputPath string
			Result    []Offer
		}
		ActionTests []struct {
			Action, InputPath, ExpectedOutputPath, ExpectedErrorMessage string
			Parameters                                                  map[string]string
		}
	}
	for _, kind := range []string{"Automation", "Run"} {
		dir := filepath.Join(kinds, kind, "actions")
		tests := read[cases](t, dir, "action_test.yaml")
		for _, test := range tests.DiscoveryTests {
			if got, err := shipped(t).Discover(read[Object](t, dir, test.InputPath)); err != nil || !reflect.DeepEqual(got, test.Result) {
				t.Errorf("%s/%s offers %+v, %v; want %+v", kind, test.InputPath, got, err, test.Result)
			}
		}
		for _, test := range tests.ActionTests {
			got, err := shipped(t).Act(test.Action, read[Object](t, dir, test.InputPath), test.Parameters)
			if test.ExpectedErrorMessage != "" {
				if err == nil || !strings.Contains(err.Error(), test.ExpectedErrorMessage) {
					t.Errorf("%s on %s gave the error %v; want %q", test.Action, test.InputPath, err, test.ExpectedErrorMessage)
				}
				continue
			}
			var want []Change
			if patched, ok := read[any](t, dir, test.ExpectedOutputPath).(Object); ok {
				want = []Change{{"patch", patched}}
			} else {
				want = read[[]Change](t, dir, test.ExpectedOutputPath)
			}
			if err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%s on %s gave %v, %v; want %v", test.Action, test.InputPath, got, err, want)
			}
		}
	}
}

func TestTheStandardLibrariesAreClosed(t *testing.T) {
	for _, script := range []string{`return {string.len("a")}`, `return {("a"):len()}`, `return {math.floor(1)}`} {
		if err := run(script, nil, nil, new(any)); err == nil {
			t.Errorf("%s ran", script)
		}
	}
}

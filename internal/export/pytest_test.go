package export_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/demo"
	"rote.dev/rote/sdk"
)

const password = `hunter"2 ü`

var live = []string{"ROTE_LIVE=1", "ROTE_ALLOW_SIDE_EFFECTS=1"}

// manifests makes a Script of a spec, with an Automation that runs it.
func manifests(t *testing.T, spec, site string) *sdk.Manifests {
	t.Helper()
	m, err := sdk.Parse("flow", `apiVersion: rote.dev/v1alpha1
kind: Automation
metadata: {name: flow}
spec:
  scriptRef: {name: flow}
  policy: {approval: Allow}
  outcomes: [{code: Closed, result: Succeeded}]
---
apiVersion: rote.dev/v1alpha1
kind: Script
metadata: {name: flow}
spec:
  `+strings.NewReplacer("$SITE", site, "\n", "\n  ").Replace(spec))
	if err != nil {
		t.Fatal(err)
	}
	for _, input := range m.Scripts[0].Spec.Inputs {
		m.Automations[0].Spec.Inputs = append(m.Automations[0].Spec.Inputs, v1alpha1.AutomationInput{Input: v1alpha1.Input{Name: input.Name}, Secret: input.Secret})
	}
	return m
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// pytest exports the manifests' Script and runs its test, with its results in the folder that it returns.
func pytest(t *testing.T, m *sdk.Manifests, env ...string) (dir, printed string, passed bool) {
	t.Helper()
	chrome, err := browser.Find()
	if err != nil {
		t.Fatalf("%v; make test finds or installs Chrome", err)
	}
	dir = t.TempDir()
	if _, err := sdk.WriteBundle(dir, m.Scripts[0], m.Automations[0]); err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), "pytest", "-q", "--showlocals", "--basetemp", filepath.Join(dir, "tmp"))
	command.Dir = dir
	command.Env = slices.Concat(os.Environ(), []string{"ROTE_LIVE=", "ROTE_ALLOW_SIDE_EFFECTS=", "ROTE_CHROME=" + chrome, "ROTE_OUTPUT_DIR=" + dir}, env)
	output, err := command.CombinedOutput()
	if _, ran := errors.AsType[*exec.ExitError](err); err != nil && !ran {
		t.Fatalf("%v; make test installs pytest and Playwright", err)
	}
	return dir, string(output), err == nil
}

func TestAnExportedTestDoesWhatAReplayDoes(t *testing.T) {
	t.Parallel()
	client, err := sdk.New(sdk.Options{StateDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = client.Close() })
	for name, c := range map[string]struct {
		flow    string
		inputs  map[string]string
		effects int
		fails   string
	}{
		"tabs, frames, dialogs and files": {"tour", map[string]string{"user": "ada", "password": password, "note": "a/b & {{ c }}?"}, 9, ""},
		"widgets":                         {"widgets", map[string]string{"id": `a"b`}, 7, ""},
		"one branch":                      {"branches", map[string]string{"kind": "llc"}, 2, ""},
		"another branch, with no proof":   {"branches", map[string]string{"kind": "unproven"}, 2, "nothing on the page has shown"},
		"an outcome":                      {"branches", map[string]string{"kind": "none"}, 1, ""},
		"loops":                           {"loops", map[string]string{"first": "INV-1"}, 8, ""},
		"expressions":                     {"expressions", map[string]string{"month": "2026-11"}, 0, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			spec, replayed, tested := read(t, "testdata", c.flow+".yaml"), newShop(t), newShop(t)
			run, err := client.Run(t.Context(), sdk.Request{Manifests: manifests(t, spec, replayed.URL), Inputs: c.inputs})
			if err != nil {
				t.Fatal(err)
			} else if succeeded := run.Status.Phase == v1alpha1.PhaseSucceeded; succeeded != (c.fails == "") || !strings.Contains(run.Status.Message, c.fails) {
				t.Fatalf("the replay ended as %s: %s", run.Status.Phase, run.Status.Message)
			}
			env := slices.Clone(live)
			for name, value := range c.inputs {
				env = append(env, "ROTE_INPUT_"+strings.ToUpper(name)+"="+value)
			}
			dir, printed, passed := pytest(t, manifests(t, spec, tested.URL), env...)
			if passed != (c.fails == "") || !strings.Contains(printed, c.fails) {
				t.Fatal(printed)
			}
			if want, got := replayed.noted(), tested.noted(); len(want) != c.effects || !slices.Equal(want, got) {
				t.Errorf("want %d effects; the replay had\n%s\nand the test\n%s", c.effects, strings.Join(want, "\n"), strings.Join(got, "\n"))
			}
			if passed {
				sameResult(t, &run.Status, read(t, dir, "result.json"))
			}
		})
	}
}

func TestAnImportedRecordingExports(t *testing.T) {
	t.Parallel()
	portal := httptest.NewServer(demo.Portal())
	t.Cleanup(portal.Close)
	imported, err := sdk.Import(demo.RecordingFile, []byte(demo.Recording(portal.URL)), sdk.ImportOptions{})
	if err != nil {
		t.Fatal(err)
	}
	// Whatever the recording's month has been named, it is the one input that is no credential.
	env := slices.Clone(live)
	for _, input := range imported.Script.Spec.Inputs {
		value := cmp.Or(map[string]string{"username": demo.Username, "password": demo.Password}[input.Name], "2026-11")
		env = append(env, "ROTE_INPUT_"+strings.ToUpper(input.Name)+"="+value)
	}
	m := &sdk.Manifests{Scripts: []*v1alpha1.Script{imported.Script}, Automations: []*v1alpha1.Automation{imported.Automation}}
	dir, printed, passed := pytest(t, m, env...)
	if !passed {
		t.Fatal(printed)
	}
	if read(t, dir, "files", demo.InvoiceFileName("2026-11")) != string(demo.InvoicePDF("2026-11")) {
		t.Error("the download is not the invoice")
	}
}

func sameResult(t *testing.T, status *v1alpha1.RunStatus, result string) {
	t.Helper()
	var want, got struct {
		Outcome string
		Output  any
	}
	replayed, _ := json.Marshal(status)
	if err := errors.Join(json.Unmarshal(replayed, &want), json.Unmarshal([]byte(result), &got)); err != nil {
		t.Fatal(err)
	}
	if want.Output == nil {
		want.Output = map[string]any{}
	}
	if !reflect.DeepEqual(want, got) {
		t.Errorf("the replay gave\n%v\nand the test\n%v", want, got)
	}
}

func TestAnExportedTestIsGuarded(t *testing.T) {
	t.Parallel()
	const spec = `inputs: [{name: password, secret: true}]
steps:
- {action: goto, value: "$SITE/do/open?next=/login"}
- {action: fill, intent: Enter it, target: {role: button}, value: "{{ password }}", timeout: 3s}
- {action: assert, expect: {url: /home}}`
	for name, c := range map[string]struct {
		env     []string
		passes  bool
		prints  string
		effects int
	}{
		"off by default":          {live[1:], true, "1 skipped", 0},
		"side effects need leave": {live[:1], false, "step 2 (Enter it): review", 0},
		"inputs are needed":       {live, false, "set ROTE_INPUT_PASSWORD", 0},
		"a failure hides secrets": {append([]string{"ROTE_INPUT_PASSWORD=" + password}, live...), false, `fill("{{ password }}")`, 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site := newShop(t)
			_, printed, passed := pytest(t, manifests(t, spec, site.URL), c.env...)
			if passed != c.passes || !strings.Contains(printed, c.prints) || strings.Contains(printed, "hunter") || len(site.noted()) != c.effects {
				t.Errorf("the site had %q, and pytest said:\n%s", site.noted(), printed)
			}
		})
	}
}

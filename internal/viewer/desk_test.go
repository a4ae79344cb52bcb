package viewer

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"k8s.io/apimachinery/pkg/util/uuid"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/sdk"
	"rote.dev/rote/test/site"
)

// desk is a state folder with its viewer.
type desk struct {
	testing.TB
	dir    string
	client *sdk.Client
	server *Server
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newDesk(t testing.TB) *desk {
	t.Setenv("ROTE_MODEL", "")
	d := &desk{TB: t, dir: t.TempDir()}
	d.client = must(sdk.New(sdk.Options{StateDir: d.dir}))
	d.server = must(Listen(d.client, 0))
	served := make(chan error)
	go func() { served <- d.server.Serve(t.Context()) }()
	t.Cleanup(func() {
		if err := <-served; err != nil {
			t.Error(err)
		}
		_ = d.client.Close()
	})
	return d
}

// scripted gives manifests for a Script's spec, which is YAML at an indent of two.
func scripted(name, spec string) string {
	return fmt.Sprintf(`{apiVersion: rote.dev/v1alpha1, kind: Automation, metadata: {name: %[1]s}, spec: {scriptRef: {name: %[1]s}}}
---
apiVersion: rote.dev/v1alpha1
kind: Script
metadata: {name: %[1]s}
spec:%s`, name, spec)
}

func (d *desk) run(manifests string, want v1alpha1.Phase) *v1alpha1.Run {
	d.Helper()
	run := must(d.client.Run(d.Context(), sdk.Request{Manifests: must(sdk.Parse("test", manifests))}))
	if run.Status.Phase != want {
		d.Fatalf("Run %s is %s, not %s: %s", run.Name, run.Status.Phase, want, run.Status.Message)
	}
	return run
}

// start begins a Run whose questions wait for the viewer. end waits for the Run.
func (d *desk) start(manifests string) (run *v1alpha1.Run, end func() *v1alpha1.Run) {
	started, done := make(chan *v1alpha1.Run, 1), make(chan struct{})
	var ended *v1alpha1.Run
	go func() {
		defer close(done)
		ended = must(d.client.Run(d.Context(), sdk.Request{Manifests: must(sdk.Parse("test", manifests)), Wait: true, Started: func(r *v1alpha1.Run) { started <- r }}))
	}()
	d.Cleanup(func() { <-done })
	return <-started, func() *v1alpha1.Run { <-done; return ended }
}

func (d *desk) path(run *v1alpha1.Run, name string) string {
	return filepath.Join(d.dir, plan.Prefix(run), name)
}

func (d *desk) write(path string, content []byte) {
	d.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		d.Fatal(err)
	}
	if err := os.WriteFile(path, content, 0o600); err != nil {
		d.Fatal(err)
	}
}

// twin stores a Run again under another name, with no artifacts.
func (d *desk) twin(run *v1alpha1.Run, name string, change func(*v1alpha1.Run)) *v1alpha1.Run {
	twin := run.DeepCopy()
	twin.Name, twin.UID = name, uuid.NewUUID()
	if change != nil {
		change(twin)
	}
	d.write(d.path(twin, "run.json"), must(json.MarshalIndent(twin, "", "  ")))
	return twin
}

// browse runs a file of testdata, which drives Chrome, and gives it the viewer's link beside other facts.
func (d *desk) browse(file string, given map[string]any) []byte {
	d.Helper()
	site.NeedPackages(d)
	given["viewer"], given["chrome"] = d.server.URL(nil), must(browser.Find())
	node := exec.CommandContext(d.Context(), "node", filepath.Join("testdata", file))
	node.Env = append(os.Environ(), "GIVEN="+string(must(json.Marshal(given))))
	output, err := node.CombinedOutput()
	if err != nil {
		d.Fatalf("%s: %v\n%s", file, err, output)
	}
	return output
}

//go:build e2e

package harness

import (
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"rote.dev/rote/api/v1alpha1"
)

// Namespace is a namespace as one test uses it.
type Namespace struct {
	Name string
	tb   testing.TB
}

// NewNamespace creates a restricted namespace that lasts for the test. If the test fails, what
// the namespace held and what the manager said go in its log.
func NewNamespace(tb testing.TB) *Namespace {
	tb.Helper()
	name, err := command(tb, `
apiVersion: v1
kind: Namespace
metadata:
  generateName: e2e-
  labels: {pod-security.kubernetes.io/enforce: restricted}
`, "kubectl", "create", "--filename=-", "--output=jsonpath={.metadata.name}")
	if err != nil {
		tb.Fatal(err)
	}
	n := &Namespace{Name: name, tb: tb}
	tb.Cleanup(func() {
		if tb.Failed() {
			n.report("get", "rote,jobs,pods,events", "--output=wide")
			n.report("logs", "--selector=batch.kubernetes.io/job-name", "--prefix", "--tail=40")
			System(tb).report("logs", managers, "--tail=40")
		}
		n.Kubectl("delete", "namespace", name, "--wait=false", "--ignore-not-found")
	})
	return n
}

func (n *Namespace) report(args ...string) {
	out, err := n.Try("", args...)
	if err != nil {
		out += err.Error()
	}
	n.tb.Logf("kubectl --namespace=%s %s\n%s", n.Name, strings.Join(args, " "), out)
}

// Try runs kubectl in the namespace, with input on its standard input.
func (n *Namespace) Try(input string, args ...string) (string, error) {
	n.tb.Helper()
	return command(n.tb, input, "kubectl", append([]string{"--namespace=" + n.Name}, args...)...)
}

// Kubectl runs kubectl in the namespace, and fails the test if it fails.
func (n *Namespace) Kubectl(args ...string) string {
	n.tb.Helper()
	out, err := n.Try("", args...)
	if err != nil {
		n.tb.Fatal(err)
	}
	return out
}

// Apply formats manifests as fmt.Sprintf does, and applies them.
func (n *Namespace) Apply(format string, args ...any) {
	n.tb.Helper()
	if _, err := n.Try(fmt.Sprintf(format, args...), "apply", "--filename=-"); err != nil {
		n.tb.Fatal(err)
	}
}

// Await watches what `kubectl get` selects with args, and returns the first object that is done.
// The object need not exist yet if args select it by a label or a field.
func Await[T any](n *Namespace, what string, done func(*T) bool, args ...string) *T {
	n.tb.Helper()
	host(n.tb)
	ctx, cancel := context.WithTimeout(n.tb.Context(), Patience)
	var stderr strings.Builder
	watch := exec.CommandContext(ctx, "kubectl", append([]string{"get", "--namespace=" + n.Name, "--watch", "--output=json"}, args...)...)
	watch.Stderr = &stderr
	stop := func() {
		cancel()
		_ = watch.Wait() // A watch ends only by being killed.
	}
	defer stop()
	stream, err := watch.StdoutPipe()
	if err == nil {
		err = watch.Start()
	}
	var last *T
	for decoder := json.NewDecoder(stream); err == nil; {
		object := new(T)
		if err = decoder.Decode(object); err == nil {
			if done(object) {
				return object
			}
			last = object
		}
	}
	stop()
	seen, _ := yaml.Marshal(last)
	n.tb.Fatalf("gave up waiting for %s: %v %s\nlast seen:\n%s", what, err, &stderr, seen)
	return nil
}

// Get returns the object that `kubectl get` selects with args.
func Get[T any](n *Namespace, args ...string) *T {
	n.tb.Helper()
	object := new(T)
	if err := json.Unmarshal([]byte(n.Kubectl(append([]string{"get", "--output=json"}, args...)...)), object); err != nil {
		n.tb.Fatal(err)
	}
	return object
}

// Finished waits for a Run to end, however it does.
func (n *Namespace) Finished(run string) *v1alpha1.Run {
	n.tb.Helper()
	return n.AwaitRun(run, "end", func(*v1alpha1.Run) bool { return false })
}

// AwaitRun waits until a Run is in the given state, or has ended and so never will be.
func (n *Namespace) AwaitRun(run, state string, reached func(*v1alpha1.Run) bool) *v1alpha1.Run {
	n.tb.Helper()
	done := func(r *v1alpha1.Run) bool { return reached(r) || r.Status.Phase.Finished() }
	return Await(n, fmt.Sprintf("Run %s to %s", run, state), done, "runs.rote.dev", "--field-selector=metadata.name="+run)
}

// FirstRun waits for an Automation to have a Run, and returns the Run's name.
func (n *Namespace) FirstRun(automation string) string {
	n.tb.Helper()
	exists := func(*v1alpha1.Run) bool { return true }
	return Await(n, "a Run of "+automation, exists, "runs.rote.dev", "--field-selector=spec.automationRef.name="+automation).Name
}

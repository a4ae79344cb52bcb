//go:build e2e

package e2e

import (
	"bytes"
	"fmt"
	"image/jpeg"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/test/e2e/harness"
)

const buyer = `
apiVersion: rote.dev/v1alpha1
kind: Script
metadata: {name: buy}
spec:
  steps:
  - {action: goto, value: "%s/"}
  %s
  - {action: click, target: {role: button, name: Place order}}
  - {action: assert, target: {text: Thank you}, expect: {visible: true}}
---
apiVersion: rote.dev/v1alpha1
kind: Automation
metadata: {name: buy}
spec: {scriptRef: {name: buy}, suspend: true}
`

const buyRun = `
apiVersion: rote.dev/v1alpha1
kind: Run
metadata: {name: %s}
spec: {automationRef: {name: buy}, responses: [%s]}
`

// till takes orders, and keeps the code of each.
type till struct {
	mu    sync.Mutex
	codes []string
}

func (s *till) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/html")
	if r.Method != http.MethodPost {
		fmt.Fprint(w, `<form method=post><label>Code <input name=code></label><button>Place order</button></form>`)
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.codes = append(s.codes, r.FormValue("code"))
	fmt.Fprint(w, "<p>Thank you")
}

func (s *till) want(t *testing.T, codes ...string) {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Equal(s.codes, codes) {
		t.Fatalf("the shop has orders with the codes %q; want %q", s.codes, codes)
	}
}

// openTill applies an Automation, with the default policy, that takes the given steps and then places an order.
func openTill(t *testing.T, steps ...string) (*harness.Namespace, *till) {
	t.Helper()
	ns, shop := harness.NewNamespace(t), &till{}
	ns.Apply(buyer, harness.Serve(t, shop), strings.Join(steps, "\n  "))
	return ns, shop
}

// wantWaiting waits for a Run to ask a question.
func wantWaiting(t *testing.T, ns *harness.Namespace, name string, reason v1alpha1.Reason, parts ...string) *v1alpha1.Waiting {
	t.Helper()
	waiting := wantRun(t, ns, name, v1alpha1.PhaseWaiting, reason, parts...).Status.Waiting
	if waiting == nil || waiting.ID == "" {
		t.Fatalf("Run %s waits, with the question %+v", name, waiting)
	}
	return waiting
}

func respond(ns *harness.Namespace, name string, question *v1alpha1.Waiting, answer string) {
	ns.Kubectl("patch", "runs.rote.dev/"+name, "--type=merge", fmt.Sprintf(`--patch={"spec":{"responses":[{"id":%q,%s}]}}`, question.ID, answer))
}

func wantSuccess(t *testing.T, run *v1alpha1.Run) {
	t.Helper()
	if status := run.Status; status.Phase != v1alpha1.PhaseSucceeded || status.Outcome != "" || status.Waiting != nil {
		t.Fatalf("Run %s should have plainly succeeded: %+v", run.Name, status)
	}
}

func TestApproval(t *testing.T) {
	t.Parallel()
	ns, shop := openTill(t)
	ns.Apply(buyRun, "order", "")
	first := wantWaiting(t, ns, "order", v1alpha1.ReasonApprovalRequired, `button "Place order"`)
	if _, err := jpeg.Decode(bytes.NewReader(harness.OpenBucket(t).Read(first.Screenshot))); err != nil {
		t.Errorf("%s is no picture: %v", first.Screenshot, err)
	}
	respond(ns, "order", first, `"approve":false`)
	wantRun(t, ns, "order", v1alpha1.PhaseFailed, v1alpha1.ReasonApprovalDenied, "refused")
	shop.want(t)

	// The best guess at an id is the one that the same step of a Run of the same name had.
	ns.Kubectl("delete", "runs.rote.dev/order")
	ns.Apply(buyRun, "order", fmt.Sprintf("{id: %q, approve: true}", first.ID))
	second := wantWaiting(t, ns, "order", v1alpha1.ReasonApprovalRequired)
	shop.want(t)
	respond(ns, "order", second, `"approve":true`)
	wantSuccess(t, ns.Finished("order"))
	shop.want(t, "")
}

func TestHumanStep(t *testing.T) {
	t.Parallel()
	const code = "qv-493021"
	ns, shop := openTill(t, "- {action: human, value: Enter the texted code, saveAs: code}", `- {action: fill, target: {label: Code}, value: "{{ code }}"}`)
	ns.Apply(buyRun, "order", "")
	respond(ns, "order", wantWaiting(t, ns, "order", v1alpha1.ReasonAnswerRequired, "Enter the texted code"), `"value":"`+code+`"`)
	// This also takes the code out of the spec, which is the one place where it may be.
	respond(ns, "order", wantWaiting(t, ns, "order", v1alpha1.ReasonApprovalRequired), `"approve":true`)
	run := ns.Finished("order")
	wantSuccess(t, run)
	shop.want(t, code)
	wantNowhere(t, allKept(t, ns, run), code)
}

func TestCancel(t *testing.T) {
	t.Parallel()
	ns, shop := openTill(t)
	ns.Apply(buyRun, "order", "")
	question := wantWaiting(t, ns, "order", v1alpha1.ReasonApprovalRequired)
	// A cancel outweighs an approval that comes with it.
	ns.Kubectl("patch", "runs.rote.dev/order", "--type=merge", fmt.Sprintf(`--patch={"spec":{"cancel":true,"responses":[{"id":%q,"approve":true}]}}`, question.ID))
	if status := ns.Finished("order").Status; status.Phase != v1alpha1.PhaseCancelled || status.Waiting != nil {
		t.Errorf("the Run should be cancelled, and ask nothing: %+v", status)
	}
	ns.Kubectl("wait", "pods", "--for=delete", "--field-selector=status.phase="+string(corev1.PodRunning), "--timeout=2m")
	shop.want(t)
}

//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/model/modeltest"
	"rote.dev/rote/test/e2e/harness"
)

const billing = `
apiVersion: rote.dev/v1alpha1
kind: Script
metadata: {name: billing}
spec:
  steps:
  - {action: goto, value: "%s"}
  - {action: click, intent: Open the invoices, target: {role: link, name: Billing}, timeout: 10s}
  - {action: assert, target: {role: heading, name: Your invoices}, expect: {visible: true}}
---
apiVersion: rote.dev/v1alpha1
kind: Automation
metadata: {name: billing}
spec:
  scriptRef: {name: billing}
`

func TestTwentyRunsMeetOneBreak(t *testing.T) {
	const runs = 20
	var changed atomic.Bool
	var visits atomic.Int32
	ns := harness.NewNamespace(t)
	model := modeltest.New(func(r modeltest.Request) modeltest.Reply {
		return modeltest.Use("answer", map[string]any{"ref": r.Ref("Papers"), "why": "it is the only way on"})
	})
	ns.Apply(modelSecret, harness.Serve(t, model))
	ns.Apply(billing, harness.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		switch {
		case r.URL.Path == "/bills" || r.URL.Path == "/papers":
			visits.Add(1)
			fmt.Fprint(w, "<h1>Your invoices</h1>")
		case changed.Load():
			fmt.Fprint(w, `<main><button onclick="location='/papers'">Papers</button> <a href=/help>Help</a></main>`)
		default:
			fmt.Fprint(w, `<nav><a href=/bills>Billing</a> <a href=/help>Help</a></nav>`)
		}
	})))
	if first := ns.Finished(ns.FirstRun("billing")); first.Status.Phase != v1alpha1.PhaseSucceeded {
		t.Fatalf("before the change: %+v", first.Status)
	}

	changed.Store(true)
	var manifests string
	for i := range runs {
		manifests += fmt.Sprintf("---\n{apiVersion: rote.dev/v1alpha1, kind: Run, metadata: {name: run-%d}, spec: {automationRef: {name: billing}}}\n", i)
	}
	ns.Apply("%s", manifests)
	repairs := 0
	for i := range runs {
		status := ns.Finished(fmt.Sprint("run-", i)).Status
		if status.Phase != v1alpha1.PhaseSucceeded {
			t.Fatalf("run-%d: %+v", i, status)
		}
		if status.Recoveries != nil {
			repairs += int(status.Recoveries.Model)
		}
	}
	if calls := len(model.Requests()); calls != 1 || repairs != 1 || visits.Load() != runs+1 {
		t.Errorf("%d Runs made %d model calls and %d repairs, and opened the invoices %d times", runs, calls, repairs, visits.Load()-1)
	}
}

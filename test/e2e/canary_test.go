//go:build e2e

package e2e

import (
	"encoding/base64"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/test/e2e/harness"
)

// canaryCore is the part of the canary that no escaping changes.
const (
	canaryCore = "Kestrel7Bramble"
	canary     = `a&b "` + canaryCore + `" <c>/d`
)

const echoed = `
apiVersion: v1
kind: Secret
metadata:
  name: canary
  annotations: {rote.dev/origins: "%[1]s"}
stringData: {password: '` + canary + `'}
---
apiVersion: rote.dev/v1alpha1
kind: Script
metadata: {name: echo}
spec:
  inputs: [{name: password, secret: true}]
  steps:
  - {action: goto, value: "%[1]s/"}
  - {action: fill, target: {label: Password}, value: "{{ password }}"}
  - {action: click, target: {role: button, name: Sign in}}
  - {action: extract, target: {css: p}, saveAs: echo}
  - {action: download, target: {role: link}}
  - {action: click, target: {css: "#buy"}}
  - {action: assert, target: {css: p}, expect: {text: Thank you}, timeout: 2s}
---
apiVersion: rote.dev/v1alpha1
kind: Automation
metadata: {name: echo}
spec:
  scriptRef: {name: echo}
  inputs: [{name: password, valueFrom: {secretKeyRef: {name: canary, key: password}}}]
`

// echo repeats a password wherever a site can: address, title, text, names, console, dialog, requests and a file's name.
func echo(received *atomic.Value) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		password := r.FormValue("password")
		switch {
		case r.Method == http.MethodPost:
			received.Store(password)
			http.Redirect(w, r, "/home?password="+url.QueryEscape(password), http.StatusSeeOther)
		case r.URL.Path == "/file":
			w.Header().Set("Content-Type", "text/csv")
			w.Header().Set("Content-Disposition", "attachment; filename*=UTF-8''"+url.PathEscape(password)+".csv")
			fmt.Fprint(w, "1,2\n")
		case r.URL.Path == "/home":
			fmt.Fprintf(w, `<title>%[1]s</title><p>Echo: %[1]s %[2]s %[3]s</p><a href="/file?password=%[4]s">%[1]s</a>
				<button id=buy onclick="alert(document.title)">Buy as %[1]s</button>
				<script>console.log(document.title, JSON.stringify(document.title)); fetch('/seen/%[4]s'); throw Error(document.title)</script>`,
				html.EscapeString(password), html.EscapeString(strings.ToUpper(password)), base64.StdEncoding.EncodeToString([]byte(password)), url.QueryEscape(password))
		default:
			fmt.Fprint(w, `<form method=post><label>Password <input name=password type=password></label><button>Sign in</button></form>`)
		}
	}
}

const rotesObjects = "rote,jobs,pods,events,configmaps"

// allKept returns everything that Rote has kept of finished Runs, by where it is.
func allKept(t *testing.T, ns *harness.Namespace, runs ...*v1alpha1.Run) map[string]string {
	t.Helper()
	kept := map[string]string{
		"the objects":        ns.Kubectl("get", rotesObjects, "--output=yaml"),
		"the runners' logs":  ns.Kubectl("logs", "--selector=batch.kubernetes.io/job-name", "--tail=-1"),
		"the managers' logs": harness.ManagerLogs(t),
	}
	for place, text := range kept {
		if text == "" {
			t.Errorf("there is nothing to search in %s", place)
		}
	}
	bucket := harness.OpenBucket(t)
	for _, run := range runs {
		if names := bucket.List(run.Status.Artifacts); !slices.Contains(names, "trace.jsonl") {
			t.Errorf("%s holds no trace: %q", run.Status.Artifacts, names)
		}
		for _, folder := range []string{run.Status.Artifacts, "s3://rote/ledger/" + ns.Name + "/"} {
			for _, name := range bucket.List(folder) {
				kept[folder+name] = name + "\n" + string(bucket.Read(folder+name))
			}
		}
	}
	return kept
}

// wantNowhere looks for secrets in any letter case.
func wantNowhere(t *testing.T, kept map[string]string, secrets ...string) {
	t.Helper()
	for place, text := range kept {
		text = strings.ToLower(text)
		for _, secret := range secrets {
			if i := strings.Index(text, strings.ToLower(secret)); i >= 0 {
				t.Errorf("a secret is in %s: %q", place, text[max(0, i-200):i+len(secret)])
			}
		}
	}
}

func TestCanary(t *testing.T) {
	t.Parallel()
	ns := harness.NewNamespace(t)
	var received atomic.Value
	ns.Apply(echoed, harness.Serve(t, echo(&received)))
	name := ns.FirstRun("echo")
	// The question and the failure both quote the page, so they show that the echo got as far as the status.
	question := wantWaiting(t, ns, name, v1alpha1.ReasonApprovalRequired, "Buy as")
	meanwhile := ns.Kubectl("get", rotesObjects, "--output=yaml")
	respond(ns, name, question, `"approve":true`)
	run := wantRun(t, ns, name, v1alpha1.PhaseFailed, v1alpha1.ReasonOutcomeUnknown, "Echo:")
	if received.Load() != canary {
		t.Errorf("the site got the password %q", received.Load())
	}
	kept := allKept(t, ns, run)
	kept["the objects of the waiting Run"] = meanwhile
	wantNowhere(t, kept, canaryCore, base64.StdEncoding.EncodeToString([]byte(canary))[8:24])
}

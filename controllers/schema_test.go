package controllers

import (
	"encoding/json"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/script"
)

const everyField = `
inputs: [{name: month}, {name: password, secret: true}]
steps:
- {action: goto, intent: Open, value: "https://portal.test", timeout: 1m30s, risk: safe}
- {action: click, target: {role: button, name: Open, hasText: a, nth: -1, match: contains, within: [{css: iframe}]}, button: right, count: 2,
   modifiers: [Shift], position: {left: 1, top: 2}, opensTab: side, dialog: {accept: true, text: a}}
- {action: drag, tab: side, target: {altText: a}, to: {title: b}, when: "month != ''", whenVisible: {testId: c}, optional: true}
- {action: select, target: {label: Size, fingerprint: {role: combobox, name: Size, risk: review, marks: "1"}}, alternatives: [{label: Fit}], values: [a, b]}
- {action: fill, target: {placeholder: Password}, value: "{{ password }}"}
- {action: download, target: {xpath: //a}, fileName: a.pdf, once: a, saveAs: pdf}
- {action: extract, file: "{{ pdf }}", saveAs: text}
- {action: forEach, block: closed, as: each, over: "[]"}
- {action: paginate, block: page, target: {text: Next}, until: "false", limit: 5}
- {action: assert, that: "true", message: a, outcome: Closed}
- {action: assert, that: "true", guard: month, task: check}
- {action: assert, target: {css: input}, expect: {visible: true, text: a, containsText: a, value: a, checked: false, count: 1, url: /a, title: a, aria: "- textbox"}}
blocks:
- {name: closed, steps: [{action: finish, outcome: Closed}]}
- {name: page, steps: [{action: forEach, block: row, as: row, target: {role: row}}]}
- name: row
  steps:
  - {action: extract, target: {role: cell, within: [{ref: row}]}, saveAs: cells, all: true, min: 0,
     fields: [{name: sum, target: {css: b}, attribute: title, pattern: "(.+)", type: money, locale: de-DE, optional: true}]}
interrupts: [{target: {text: Closed}, block: closed}]
output: cells
explored: [{}, {month: "1"}]
tasks: [{name: check, digest: a}]`

// keysOf lists the JSON keys of a type of this API, at any depth.
func keysOf(t reflect.Type) (keys []string) {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct || !strings.HasPrefix(t.PkgPath(), "rote.dev/") {
		return nil
	}
	for field := range t.Fields() {
		if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); key != "" {
			keys = append(keys, key)
		}
		keys = append(keys, keysOf(field.Type)...)
	}
	return keys
}

func TestAScriptWithEveryField(t *testing.T) {
	s, spec := newSpace(t), parse[v1alpha1.ScriptSpec](everyField)
	encoded := string(must(json.Marshal(spec)))
	for _, key := range keysOf(reflect.TypeOf(spec)) {
		if !strings.Contains(encoded, `"`+key+`":`) {
			t.Errorf("the Script lacks the field %s", key)
		}
	}
	s.apply(`{kind: Script, metadata: {name: every}, spec: ` + encoded + `}`)
	status := await(s, "every", func(o *v1alpha1.Script) bool { return o.Status.Digest != "" }).Status
	if status.Digest != script.Digest(&spec) || status.Steps != 15 || status.Conditions[0].Reason != string(v1alpha1.ReasonValid) {
		t.Errorf("%+v", status)
	}

	spec.Blocks[2].Steps[0].Fields[0].Target.Text = "both"
	wrong := &v1alpha1.Script{Spec: spec}
	wrong.Namespace, wrong.Name = s.name, "wrong"
	if err := api.Create(t.Context(), wrong, client.DryRunAll); err == nil || !strings.Contains(err.Error(), "spec.blocks[2].steps[0].fields[0].target") {
		t.Errorf("a target of two kinds: %v", err)
	}
}

func TestFilesAndSettingsReachTheRunner(t *testing.T) {
	s := newSpace(t)
	s.apply(`{apiVersion: v1, kind: ConfigMap, metadata: {name: brand}, binaryData: {logo.png: /wA=}}`,
		`{apiVersion: v1, kind: Secret, metadata: {name: egress, annotations: {rote.dev/origins: "http://proxy.test:3128"}}, stringData: {username: ada, password: `+password+`}}`,
		ownScript, `{kind: Automation, metadata: {name: invoices}, spec: {scriptRef: {name: mine}, outputSchema: {type: object},
  outcomes: [{code: NoInvoiceYet, result: Succeeded}],
  browser: {viewport: {width: 800, height: 600}, locale: de-DE, timeZone: Europe/Berlin, userAgent: Clerk, headers: {X-Month: "{{ month }}"},
    proxy: {server: "http://proxy.test:3128/", bypass: [10.0.0.0/8], credentialsSecretRef: {name: egress}}},
  inputs: [{name: month, value: "2026-12"}, {name: logo, valueFrom: {file: {configMapKeyRef: {name: brand, key: logo.png}}}}, {name: doc, valueFrom: {file: {}}}]}}`,
		runOf("local", `inputs: [{name: doc, valueFrom: {file: {path: a.pdf}}}]`),
		runOf("outside", `inputs: [{name: doc, valueFrom: {file: {key: ../default/a.pdf}}}]`),
		runOf("stored", `inputs: [{name: doc, valueFrom: {file: {key: "2026/März 100%+.pdf"}}}]`))
	s.run("local", v1alpha1.PhaseFailed, v1alpha1.ReasonInvalidInput)
	s.run("outside", v1alpha1.PhaseFailed, v1alpha1.ReasonInvalidSpec)
	if waiting := s.run("stored", v1alpha1.PhasePending, v1alpha1.ReasonFileNotFound); waiting.Status.Attempt != nil {
		t.Error("a Job was started without the file")
	}
	s.ok(bucket.Put(t.Context(), "inputs/"+s.name+"/2026/März 100%+.pdf", strings.NewReader("report"), 6))

	_, runner, work := s.claim("stored")
	var files []string
	for _, file := range work.Files {
		s.ok(file.Read(t.Context(), func(content io.Reader) error {
			files = append(files, file.Name, string(must(io.ReadAll(content))))
			return nil
		}))
	}
	if !slices.Equal(files, []string{"logo.png", "\xff\x00", "März 100%+.pdf", "report"}) {
		t.Errorf("the runner read %q", files)
	}
	if b := work.Browser; b.Proxy.Server != "http://proxy.test:3128" || b.Proxy.Credentials.Password.Text != password || b.Viewport.Width != 800 ||
		b.Headers["X-Month"] == "" || len(work.Outcomes) != 1 || work.OutputSchema == nil {
		t.Errorf("%+v", work)
	}
	s.ok(runner.Finish(t.Context(), protocol.Result{Outcome: "NoInvoiceYet", Message: "none for 2026-12"}))
	if status := s.run("stored", v1alpha1.PhaseSucceeded, "").Status; status.Outcome != "NoInvoiceYet" || status.Message != "none for 2026-12" {
		t.Errorf("%+v", status)
	}
}

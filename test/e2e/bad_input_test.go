//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/demo"
	"rote.dev/rote/test/e2e/harness"
)

// scripted is the sample Automation that needs no model.
const scripted = "invoices-scripted"

func wantText(t *testing.T, message string, parts ...string) {
	t.Helper()
	t.Log(message)
	for _, part := range parts {
		if !strings.Contains(message, part) {
			t.Errorf("that message should say %q", part)
		}
	}
}

// wantRun waits for a Run to give a reason, and checks its phase and what its message names.
func wantRun(t *testing.T, ns *harness.Namespace, name string, phase v1alpha1.Phase, reason v1alpha1.Reason, parts ...string) *v1alpha1.Run {
	t.Helper()
	run := ns.AwaitRun(name, "say "+string(reason), func(r *v1alpha1.Run) bool { return r.Status.Reason == reason && r.Status.Phase == phase })
	if status := run.Status; status.Phase != phase || status.Reason != reason {
		t.Fatalf("the Run is %s with %s (%s); want %s with %s", status.Phase, status.Reason, status.Message, phase, reason)
	}
	wantText(t, run.Status.Message, parts...)
	return run
}

// wantNotReady waits for an Automation or a Script to give a reason, and checks what its message names.
func wantNotReady(t *testing.T, ns *harness.Namespace, object string, reason v1alpha1.Reason, parts ...string) {
	t.Helper()
	type conditioned struct{ Status v1alpha1.AutomationStatus }
	seen := harness.Await(ns, object+" to say "+string(reason), func(o *conditioned) bool {
		ready := meta.FindStatusCondition(o.Status.Conditions, v1alpha1.ConditionReady)
		return ready != nil && ready.Status == "False" && ready.Reason == string(reason)
	}, object)
	wantText(t, meta.FindStatusCondition(seen.Status.Conditions, v1alpha1.ConditionReady).Message, parts...)
}

// edit changes the first place where the sample manifests hold a text.
func edit(t *testing.T, manifests, text, replacement string) string {
	t.Helper()
	if !strings.Contains(manifests, text) {
		t.Fatalf("the sample manifests no longer hold %q", text)
	}
	return strings.Replace(manifests, text, replacement, 1)
}

func TestRefusedAtApply(t *testing.T) {
	t.Parallel()
	ns, manifests := harness.NewNamespace(t), demo.PromptManifests(harness.Closed(t))
	for _, c := range []struct{ text, replacement, want string }{
		{"  prompt:", "  timout: 5m\n  prompt:", `unknown field "spec.timout"`},
		{"  prompt:", "  # prompt:", "give url and prompt, url and tasks, or scriptRef"},
		{`value: "2026-12"`, "value: 01234", "spec.inputs[0].value"},
	} {
		_, err := ns.Try(edit(t, manifests, c.text, c.replacement), "apply", "--filename=-")
		if err == nil {
			t.Fatalf("a manifest with %q was accepted", c.replacement)
		}
		wantText(t, err.Error(), c.want)
	}
}

func TestBadTemplates(t *testing.T) {
	t.Parallel()
	ns, site := harness.NewNamespace(t), harness.Closed(t)
	ns.Apply("%s", edit(t, demo.PromptManifests(site), "{{ month }}", "{{ mnth }}"))
	wantNotReady(t, ns, "automation/invoices", v1alpha1.ReasonInvalidSpec, "spec.prompt", "mnth")

	ns.Apply("%s", edit(t, demo.ScriptManifests(site), `hasText: "{{ month }}"`, `hasText: "{{ month + }}"`))
	wantNotReady(t, ns, "script/"+scripted, v1alpha1.ReasonInvalidScript, "hasText", "month +")
	wantNotReady(t, ns, "automation/"+scripted, v1alpha1.ReasonInvalidScript, "hasText")
}

func TestSecretMissingThenUnannotatedThenRight(t *testing.T) {
	t.Parallel()
	ns := harness.NewNamespace(t)
	secret, rest, _ := strings.Cut(demo.ScriptManifests(harness.Serve(t, demo.Portal())), "---\n")

	ns.Apply("%s", rest)
	ns.Apply(monthRun, scripted, "2026-05")
	wantNotReady(t, ns, "automation/"+scripted, v1alpha1.ReasonSecretNotFound, `Secret "portal"`, "create it")
	wantRun(t, ns, "month-2026-05", v1alpha1.PhasePending, v1alpha1.ReasonSecretNotFound, `Secret "portal"`)

	ns.Apply("%s", edit(t, secret, v1alpha1.AnnotationOrigins, "example.com/note"))
	wantNotReady(t, ns, "automation/"+scripted, v1alpha1.ReasonSecretNotAllowed, `Secret "portal"`, v1alpha1.AnnotationOrigins)
	wantRun(t, ns, "month-2026-05", v1alpha1.PhasePending, v1alpha1.ReasonSecretNotAllowed, v1alpha1.AnnotationOrigins)

	ns.Apply("%s", secret)
	wantInvoice(t, harness.OpenBucket(t), ns.Finished("month-2026-05"), v1alpha1.ModeReplay, "2026-05")
}

func TestUnreachableSite(t *testing.T) {
	t.Parallel()
	ns, site := harness.NewNamespace(t), harness.Closed(t)
	ns.Apply("%s", demo.ScriptManifests(site))
	wantRun(t, ns, ns.FirstRun(scripted), v1alpha1.PhaseFailed, v1alpha1.ReasonSiteUnavailable, site)
}

func TestModelMissingThenUnreachable(t *testing.T) {
	t.Parallel()
	ns := harness.NewNamespace(t)
	ns.Apply("%s", demo.PromptManifests(harness.Serve(t, demo.Portal())))
	wantNotReady(t, ns, "automation/invoices", v1alpha1.ReasonModelNotConfigured, v1alpha1.ModelSecretName)

	model := harness.Closed(t)
	ns.Apply(modelSecret, model)
	wantRun(t, ns, ns.FirstRun("invoices"), v1alpha1.PhaseFailed, v1alpha1.ReasonModelUnavailable, model)
	wantNotReady(t, ns, "automation/invoices", v1alpha1.ReasonModelUnavailable, model, "spec.trigger")
}

//go:build e2e

package e2e

import (
	"encoding/json"
	"flag"
	"os"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/demo"
	"rote.dev/rote/test/argo"
	"rote.dev/rote/test/e2e/harness"
)

var capture = flag.Bool("capture", false, "rewrite the testdata in argocd/ from the objects that the tests see")

// argoServer does with live objects what Argo CD's server does, under its name and with its rights.
type argoServer struct {
	*testing.T
	ns      *harness.Namespace
	scripts argo.Scripts
	// steady pairs what differs between test runs with what the testdata has in its place.
	steady []string
}

func (s *argoServer) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *argoServer) keep(path string, value any) {
	if *capture {
		text, err := yaml.Marshal(value)
		s.check(err)
		s.check(os.WriteFile(harness.Path("argocd/resource_customizations/rote.dev/"+path+".yaml"), []byte(strings.NewReplacer(s.steady...).Replace(string(text))), 0o644))
	}
}

// sees checks an object's health, and keeps the object under a name.
func (s *argoServer) sees(name string, object argo.Object, want string) argo.Object {
	s.Helper()
	health, err := s.scripts.Health(object)
	if err != nil || health.Status != want {
		s.Fatalf("%s is %+v, %v; want %s", name, health, err, want)
	}
	kept := (&unstructured.Unstructured{Object: object}).DeepCopy()
	kept.SetManagedFields(nil)
	kept.SetAnnotations(nil)
	s.keep(kept.GetKind()+"/testdata/"+name, kept.Object)
	return kept.Object
}

// becomes waits for an object to have a health whose message holds a text.
func (s *argoServer) becomes(name, object, want, text string) argo.Object {
	s.Helper()
	return s.sees(name, *harness.Await(s.ns, object+" to be "+want, func(o *argo.Object) bool {
		health, err := s.scripts.Health(*o)
		return err != nil || health.Status == want && strings.Contains(health.Message, text)
	}, object), want)
}

func (s *argoServer) decoded(text string, err error) (object argo.Object) {
	s.Helper()
	s.check(err)
	s.check(json.Unmarshal([]byte(text), &object))
	return object
}

// act runs an action on the object as it is now, sends the result, and returns the API server's answer.
func (s *argoServer) act(action, object string, params map[string]string) (string, error) {
	s.Helper()
	const as = "--as=system:serviceaccount:argocd:argocd-server"
	live := s.ns.Kubectl("get", object, "--output=json", "--show-managed-fields", as)
	changes, err := s.scripts.Act(action, s.decoded(live, nil), params)
	if err != nil {
		return "", err
	}
	wanted, err := json.Marshal(changes[0].Object)
	s.check(err)
	if changes[0].Operation == "create" {
		return s.ns.Try(string(wanted), "create", "--filename=-", "--output=json", as)
	}
	patch, err := jsonpatch.CreateMergePatch([]byte(live), wanted)
	s.check(err)
	if fields := s.decoded(string(patch), nil); len(fields) != 1 || len(fields["spec"].(argo.Object)) != 1 {
		s.Fatalf("%s changes more than one field: %s", action, patch)
	}
	return s.ns.Try("", "patch", object, "--type=merge", "--patch="+string(patch), "--output=json", as)
}

// keepResult keeps what an action makes of a kept object.
func (s *argoServer) keepResult(action string, object argo.Object, params map[string]string) {
	changes, err := s.scripts.Act(action, object, params)
	s.check(err)
	if path := object["kind"].(string) + "/actions/testdata/" + action; changes[0].Operation == "patch" {
		s.keep(path, changes[0].Object)
	} else {
		s.keep(path, changes)
	}
}

func newArgoServer(t *testing.T, samples ...string) (*argoServer, *demo.Site) {
	t.Parallel()
	ns, site := harness.NewNamespace(t), demo.Portal()
	portal := harness.Serve(t, site)
	scripts, err := argo.Load(harness.Path("argocd/argocd-cm.yaml"))
	s := &argoServer{t, ns, scripts, []string{ns.Name, "billing", portal, demo.SampleAddress}}
	s.check(err)
	applySamples(t, ns, portal, samples...)
	// These are the rights that Argo CD's own installation gives its server, on every kind.
	ns.Kubectl("create", "role", "argocd", "--verb=get,patch,delete", "--resource=runs.rote.dev,automations.rote.dev")
	ns.Kubectl("create", "rolebinding", "argocd", "--role=argocd", "--serviceaccount=argocd:argocd-server")
	return s, site
}

func nameOf(object argo.Object) string { return (&unstructured.Unstructured{Object: object}).GetName() }

func TestArgoCDWithTheInvoicesSample(t *testing.T) {
	s, _ := newArgoServer(t, "invoices.yaml")
	ns := s.ns
	const automation = "automations.rote.dev/invoices"
	s.becomes("valid", "scripts.rote.dev/invoices", "Healthy", "")
	s.becomes("no-secret", automation, "Progressing", "Secret")
	applySamples(t, ns, s.steady[2], "secret.yaml")
	// An edit has the Secret looked for at once.
	s.sees("edited", s.decoded(ns.Try("", "patch", automation, "--type=merge", `--patch={"spec":{"timeout":"10m"}}`, "--output=json")), "Progressing")
	ready := s.becomes("ready", automation, "Healthy", "")
	first := ns.FirstRun("invoices")

	s.keepResult("suspend", ready, nil)
	s.decoded(s.act("suspend", automation, nil))
	s.keepResult("resume", s.becomes("suspended", automation, "Healthy", "Suspended"), nil)

	ns.Kubectl("apply", "--filename", harness.Path("argocd/rbac-run-now.yaml"))
	s.keepResult("run-now", ready, nil)
	now := nameOf(s.sees("new", s.decoded(s.act("run-now", automation, nil)), "Progressing"))
	hook := nameOf(s.decoded(ns.Try("", "create", "--filename", harness.Path("argocd/example/hooks"), "--output=json")))
	s.decoded(s.act("resume", automation, nil))
	if a := harness.Get[v1alpha1.Automation](ns, automation); a.Spec.Suspend || a.Generation != 4 {
		t.Errorf("after one edit, suspend, run-now and resume, the generation is %d and the spec %+v", a.Generation, a.Spec)
	}
	bucket := harness.OpenBucket(t)
	for name, month := range map[string]string{first: "2026-12", now: "2026-12", hook: "2026-11"} {
		wantInvoice(t, bucket, ns.Finished(name), v1alpha1.ModeReplay, month)
	}
	s.becomes("succeeded", "runs.rote.dev/"+hook, "Healthy", "")

	broken := `{apiVersion: rote.dev/v1alpha1, kind: Script, metadata: {name: broken}, spec: {steps: [{action: call, block: absent}]}}`
	s.sees("new", s.decoded(ns.Try(broken, "create", "--filename=-", "--output=json")), "Progressing")
	s.becomes("invalid", "scripts.rote.dev/broken", "Degraded", "absent")
	ns.Apply(`{apiVersion: rote.dev/v1alpha1, kind: Automation, metadata: {name: broken}, spec: {url: "%s", prompt: "{{ absent }}"}}`, s.steady[2])
	s.becomes("invalid", "automations.rote.dev/broken", "Degraded", "absent")
}

func TestArgoCDWithThePurchaseSample(t *testing.T) {
	s, site := newArgoServer(t, "purchase.yaml")
	ns := s.ns
	name := ns.FirstRun("purchase")
	run := "runs.rote.dev/" + name
	startRun(ns, "dear", "purchase", "{name: order, value: PO-1002}, {name: product, value: Thermostat}")
	id := wantWaiting(t, ns, name, v1alpha1.ReasonApprovalRequired, "Place order").ID
	s.steady = append(s.steady, id, "5d1f0c6b7a9e2f43")
	shown := map[string]string{"id": id}
	s.keepResult("approve", s.becomes("waiting", run, "Suspended", "Question "+id), shown)

	refused := func(params map[string]string, why string) {
		t.Helper()
		if _, err := s.act("approve", run, params); err == nil || !strings.Contains(err.Error(), why) || site.Orders() != 0 {
			t.Fatalf("approve gave %v and %d orders; want %q", err, site.Orders(), why)
		}
	}
	ns.Kubectl("apply", "--filename", harness.Path("argocd/rbac-run-now.yaml"))
	refused(shown, "only with the verb")
	ns.Kubectl("apply", "--filename", harness.Path("argocd/rbac-approve.yaml"))
	refused(map[string]string{"id": "another"}, "does not wait on that question")
	s.sees("answered", s.decoded(s.act("approve", run, shown)), "Suspended")
	wantSuccess(t, ns.Finished(name))
	s.becomes("failed", "runs.rote.dev/dear", "Degraded", "TooExpensive")

	again := nameOf(s.decoded(s.act("run-now", "automations.rote.dev/purchase", nil)))
	s.becomes("already-done", "runs.rote.dev/"+again, "Healthy", v1alpha1.OutcomeAlreadyDone)
	if site.Orders() != 1 {
		t.Errorf("the shop has %d orders", site.Orders())
	}
	startRun(ns, "orphan", "absent", "")
	s.becomes("pending", "runs.rote.dev/orphan", "Progressing", "AutomationNotFound")
	ns.Kubectl("patch", "runs.rote.dev/orphan", "--type=merge", `--patch={"spec":{"cancel":true}}`)
	s.becomes("cancelled", "runs.rote.dev/orphan", "Degraded", "Cancelled")
}

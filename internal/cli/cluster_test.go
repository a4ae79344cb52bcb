//go:build unix

package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/demo"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/sdk"
)

// stage is a namespace of a real API server, in which the test plays the controller.
type stage struct {
	*desk
	api       client.Client
	namespace string
	seen      []string
}

// created waits for a Run that it has not returned before.
func (s *stage) created() (run *v1alpha1.Run) {
	s.Helper()
	s.until("a new Run", func() bool {
		var list v1alpha1.RunList
		must(0, s.api.List(s.Context(), &list, client.InNamespace(s.namespace)))
		for i := range list.Items {
			if !slices.Contains(s.seen, list.Items[i].Name) {
				run = &list.Items[i]
			}
		}
		return run != nil
	})
	s.seen = append(s.seen, run.Name)
	return run
}

func (s *stage) await(run *v1alpha1.Run, holds func() bool) {
	s.Helper()
	s.until("a change of the spec", func() bool {
		*run = v1alpha1.Run{ObjectMeta: metav1.ObjectMeta{Namespace: run.Namespace, Name: run.Name}}
		must(0, s.api.Get(s.Context(), client.ObjectKeyFromObject(run), run))
		return holds()
	})
}

func (s *stage) set(run *v1alpha1.Run, change func()) {
	must(0, retry.RetryOnConflict(retry.DefaultRetry, func() error {
		s.await(run, func() bool { return true })
		change()
		return s.api.Status().Update(s.Context(), run)
	}))
}

func (s *stage) ask(run *v1alpha1.Run, id string, approval bool) {
	s.set(run, func() {
		run.Status.Mode, run.Status.Script = v1alpha1.ModeReplay, &v1alpha1.ScriptRef{Name: "shop"}
		plan.Await(run, &v1alpha1.Waiting{ID: id, Approval: approval, Message: "About " + id, Until: metav1.Now()}, time.Now())
	})
}

func (s *stage) answered(run *v1alpha1.Run, id string, want protocol.Answer) {
	s.Helper()
	var got protocol.Answer
	s.await(run, func() (given bool) {
		got, given = plan.AnswerTo(run, protocol.Question{ID: id})
		return given
	})
	if got != want {
		s.Fatalf("%s was answered %+v, not %+v", id, got, want)
	}
}

func (s *stage) end(run *v1alpha1.Run, failure *protocol.Failure) {
	s.set(run, func() {
		run.Status.Mode = v1alpha1.ModeReplay
		plan.Conclude(run, protocol.Result{Failure: failure}, func(key string) string { return "s3://bucket/" + key }, time.Now())
	})
}

func TestCluster(t *testing.T) {
	if os.Getenv("KUBEBUILDER_ASSETS") == "" {
		t.Fatal("KUBEBUILDER_ASSETS is not set; run the tests with make test")
	}
	env := &envtest.Environment{
		CRDDirectoryPaths: []string{"../../config/crd/bases"}, ErrorIfCRDPathMissing: true,
		ControlPlaneStartTimeout: 2 * time.Minute, UseExistingCluster: new(false),
	}
	defer env.Stop() //nolint:errcheck // The test is over.
	scheme := runtime.NewScheme()
	must(0, v1alpha1.AddToScheme(scheme))
	must(0, corev1.AddToScheme(scheme))
	api := must(client.New(must(env.Start()), client.Options{Scheme: scheme}))
	const spec = "inputs: [{name: count, json: {b: 1, a: 2}}, {name: password, secret: true}]"
	scene := func(name string, play func(*stage)) {
		t.Run(name, func(t *testing.T) {
			s := &stage{desk: newDesk(t), api: api, namespace: name}
			s.write("kubeconfig", string(env.KubeConfig))
			s.env = append(s.env, "KUBECONFIG="+filepath.Join(s.dir, "kubeconfig"))
			s.automate(spec, buy)
			m := must(sdk.Load([]string{filepath.Join(s.dir, "shop.yaml")}, nil))
			m.Automations[0].Namespace, m.Scripts[0].Namespace = name, name
			for _, object := range []client.Object{&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}, m.Automations[0], m.Scripts[0]} {
				must(0, api.Create(t.Context(), object))
			}
			play(s)
		})
	}
	yes, code := protocol.Answer{Approve: true}, protocol.Answer{Approve: true, Value: textedCode}

	scene("fan-out", playFanOut)
	scene("import", func(s *stage) {
		imported := must(sdk.Import(demo.RecordingFile, []byte(demo.Recording(demo.SampleAddress)), sdk.ImportOptions{SuccessText: "Invoices"}))
		m := must(sdk.Parse("imported", string(must(imported.YAML()))))
		for _, object := range []client.Object{m.Scripts[0], m.Automations[0]} {
			object.SetNamespace(s.namespace)
			must(0, api.Create(s.Context(), object, client.FieldValidation("Strict")))
		}
		if missing := plan.Unfilled(plan.Inputs(m.Automations[0], m.Scripts[0])); len(missing) != 3 {
			s.Fatalf("the inputs that hold back a Run are %v, want all three", missing)
		}
	})

	scene("revisions", func(s *stage) {
		a, own := &v1alpha1.Automation{}, &v1alpha1.Script{}
		must(0, api.Get(s.Context(), client.ObjectKey{Namespace: s.namespace, Name: "shop"}, a))
		must(0, api.Get(s.Context(), client.ObjectKey{Namespace: s.namespace, Name: a.Spec.ScriptRef.Name}, own))
		revised := &v1alpha1.Script{ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: "shop-2"}, Spec: *own.Spec.DeepCopy()}
		revised.Spec.Steps[1].Target.Name = "Pay"
		must(0, api.Create(s.Context(), revised))
		a.Status.ActiveScript = plan.RefTo(own)
		a.Status.Revisions = []v1alpha1.Revision{{ScriptRef: *plan.RefTo(revised), Parent: plan.RefTo(own), Time: metav1.Now(), Review: "it is new"}}
		a.Status.Statistics.Steps = []v1alpha1.StepStatistics{{Title: "step 2", Reached: 3, Taken: 1, Skipped: 2, Failed: 1, When: "count > 1"}}
		must(0, api.Status().Update(s.Context(), a))

		s.start("rote script show --cluster -n revisions").exits(0, "in review: it is new")
		s.start("rote script diff --cluster -n revisions shop").exits(0, "changed target", `+ target: {"name":"Pay"`)
		s.start("rote insights --cluster -n revisions").exits(0, "of 3 replays: 1 failed", "1 took it, 2 skipped it; when count > 1")
		s.start("rote script rollback --cluster -n revisions").exits(2, "is no revision")
		p := s.start("rote script promote --cluster -n revisions -o json")
		var order plan.Order
		s.until("an order", func() bool {
			must(0, api.Get(s.Context(), client.ObjectKeyFromObject(a), a))
			return json.Unmarshal([]byte(a.Annotations[plan.AnnotationOrder]), &order) == nil
		})
		if order.Verb != plan.Promote || order.Script != *plan.RefTo(revised) || a.Generation != 1 {
			s.Errorf("%+v, in generation %d", order, a.Generation)
		}
		a.Status.ActiveScript, a.Status.LastOrder = &order.Script, &v1alpha1.OrderStatus{ID: order.ID}
		must(0, api.Status().Update(s.Context(), a))
		p.exits(0, "\"active\": {\n    \"name\": \"shop-2\"")
	})

	scene("resend", func(s *stage) {
		run := &v1alpha1.Run{ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: "may"}, Spec: v1alpha1.RunSpec{AutomationRef: v1alpha1.AutomationRef{Name: "shop"}}}
		must(0, api.Create(s.Context(), run))
		s.start("kubectl-rote resend -n resend may").exits(2, "no event to send")
		s.end(run, nil)
		s.start("kubectl-rote resend -n resend may").exits(2, "has no spec.webhook")
		a := &v1alpha1.Automation{}
		must(0, api.Get(s.Context(), client.ObjectKey{Namespace: s.namespace, Name: "shop"}, a))
		a.Spec.Webhook = &v1alpha1.Webhook{URL: "https://hooks.test", SigningSecretRef: v1alpha1.KeyRef{Name: "hook", Key: "key"}}
		must(0, api.Update(s.Context(), a))
		for code, problem := range []string{"", "the receiver answered 503"} {
			p := s.start("kubectl-rote resend -n resend may")
			s.await(run, func() bool { return plan.ResendAsked(run) })
			s.set(run, func() { plan.Resend(run, time.Now()) })
			s.set(run, func() { plan.ClusterPace.Record(plan.NextDelivery(run), plan.Try{Problem: problem}, time.Now()) })
			p.exits(code, "run.succeeded", problem)
		}

		s.set(run, func() {
			plan.RunConditions(run, time.Now()).Set(v1alpha1.ConditionArtifactsStored, false, v1alpha1.ReasonExpired, "the artifacts expired")
		})
		s.start("kubectl-rote show -n resend may").exits(0, "Succeeded", "The trace has expired")
	})

	scene("follow", func(s *stage) {
		p := s.atTerminal("rote run --cluster -n follow shop --input count=3 --dry-run -o json")
		run := s.created()
		if !run.Spec.DryRun || string(run.Spec.Inputs[0].JSON.Raw) != "3" {
			s.Errorf("got %+v", run.Spec)
		}
		s.ask(run, "first", true)
		p.shows("About first").shows("[y/N]").types("y\r")
		s.answered(run, "first", yes)
		s.set(run, func() { plan.Start(run, time.Now()); run.Status.Message = "Choose the month" })
		p.shows("Choose the month")
		s.ask(run, "second", false)
		p.shows("Answer (hidden").types(textedCode + "\r")
		s.answered(run, "second", code)
		s.end(run, nil)
		if printed := p.exits(0, "s3://bucket/").hidesCode().printedRun(); printed.Kind != "Run" || printed.UID != run.UID {
			s.Errorf("got %+v", printed)
		}
	})

	scene("answer", func(s *stage) {
		p := s.start("kubectl-rote run -n answer -f shop.yaml --approve")
		run := s.created()
		s.ask(run, "first", false)
		p.shows("Waiting for kubectl rote answer " + run.Name + " -n answer: ")
		s.pipe(textedCode, "kubectl-rote answer -n answer sh").exits(0)
		s.answered(run, "first", code)
		s.start("kubectl-rote deny -n answer sh").exits(2, "answered already")
		s.ask(run, "second", true)
		if s.answered(run, "second", yes); len(run.Spec.Responses) != 1 {
			s.Errorf("a used value was kept: %+v", run.Spec.Responses)
		}
		s.end(run, protocol.Fail(v1alpha1.ReasonOutcomeUnknown, "no confirmation"))
		p.exits(1, "OutcomeUnknown")

		s.start("kubectl-rote retry -n answer sh").exits(2, "--force")
		p = s.start("kubectl-rote retry -n answer sh --force")
		again := s.created()
		if *again.Spec.RetryOf != (v1alpha1.RetryOf{Name: run.Name, Force: true}) || again.Spec.Responses != nil {
			s.Errorf("got %+v", again.Spec)
		}
		s.ask(again, "third", true)
		late := s.atTerminal("kubectl-rote approve -n answer " + again.Name).shows("[y/N]")
		s.ask(again, "fourth", true)
		late.types("y\r").exits(2, "does not wait on the question third")
		s.start("kubectl-rote approve -n answer --id fourth "+again.Name).exits(0, "About fourth")
		s.answered(again, "fourth", yes)
		s.ask(again, "fifth", true)
		s.start("kubectl-rote deny -n answer " + again.Name).exits(0)
		s.answered(again, "fifth", protocol.Answer{})
		must(0, api.Delete(s.Context(), again))
		p.exits(1, "has been deleted")
	})

	scene("plugin", playPlugin)
	scene("completion", playCompletion)
	scene("doctor", func(s *stage) { playDoctor(s, env) })

	scene("cancel", func(s *stage) {
		for _, byCommand := range []bool{false, true} {
			p := s.atTerminal("rote run --cluster -n cancel shop")
			run := s.created()
			s.ask(run, "first", true)
			if p.shows("[y/N]"); byCommand {
				defer s.start("rote cancel --cluster -n cancel "+run.Name).exits(0, ": Cancelled")
			} else {
				p.types("\x03")
			}
			s.await(run, func() bool { return run.Spec.Cancel })
			s.end(run, protocol.Fail(v1alpha1.ReasonCancelled, "the Run was cancelled"))
			p.exits(1, "Cancelled")
		}
	})

	scene("refuse", func(s *stage) {
		s.start("rote run --cluster shop").exits(2, `no Automation "shop" in the namespace default`)
		s.start("rote run --cluster").exits(2, "name one Automation")
		s.start("rote run -n refuse -f shop.yaml").exits(2, "add --cluster")
		s.start("rote run --cluster --context other shop").exits(2, `"other" does not exist`)
		s.start("rote run --cluster --kubeconfig absent shop").exits(2, "absent")
		s.start("rote demo --cluster").exits(2, "this machine only")
		s.start("kubectl-rote validate -f shop.yaml --cluster=false").exits(0)
		s.start("kubectl-rote run -n refuse shop --input password="+textedCode).exits(2, "must come from a Secret").hidesCode()
		s.pipe(`{apiVersion: rote.dev/v1alpha1, kind: Run, metadata: {name: mine, namespace: default}, spec: {automationRef: {name: shop}}}`,
			"kubectl-rote run -n refuse -f -").exits(2, "in the namespace default, not refuse")
		s.automate(spec, buyOnce)
		s.start("kubectl-rote run -n refuse -f shop.yaml").exits(2, "Script shop", "apply the file")
		s.automate(spec+", policy: {approval: Deny}", buy)
		s.start("kubectl-rote run -n refuse -f shop.yaml").exits(2, "Automation shop", "apply the file")
		s.start("kubectl-rote cancel -n refuse s").exits(2, `no Run "s"`)
	})
}

package controllers

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
)

// kubectlIn returns the real kubectl, set to the space's namespace.
func kubectlIn(s *space) func(input string, args ...string) string {
	dir := s.TempDir()
	s.ok(clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:  map[string]*clientcmdapi.Cluster{"test": {Server: restConfig.Host, CertificateAuthorityData: restConfig.CAData}},
		AuthInfos: map[string]*clientcmdapi.AuthInfo{"test": {ClientCertificateData: restConfig.CertData, ClientKeyData: restConfig.KeyData}},
		Contexts:  map[string]*clientcmdapi.Context{"test": {Cluster: "test", AuthInfo: "test", Namespace: s.name}}, CurrentContext: "test",
	}, filepath.Join(dir, "config")))
	return func(input string, args ...string) string {
		s.Helper()
		command := exec.CommandContext(s.Context(), "kubectl", args...)
		command.Env, command.Stdin = append(os.Environ(), "KUBECONFIG="+filepath.Join(dir, "config"), "KUBECACHEDIR="+dir), strings.NewReader(input)
		out, err := command.CombinedOutput()
		if err != nil {
			s.Fatalf("kubectl %v: %v\n%s", args, err, out)
		}
		return string(out)
	}
}

func TestASecondApplyChangesNothing(t *testing.T) {
	var manifests string
	for _, object := range []string{runOf("hook", ""), strings.Replace(scripted, "spec: {", `spec: {schedule: "0 0 29 2 *", timeout: 90m, `, 1), ownScript} {
		manifests += "---\n{apiVersion: rote.dev/v1alpha1, " + object[1:] + "\n"
	}
	for _, serverSide := range []string{"--server-side=false", "--server-side=true"} {
		s := newSpace(t)
		kubectl := kubectlIn(s)
		s.apply(portalSecret)
		kubectl(manifests, "apply", serverSide, "-f", "-")
		_, runner, _ := s.claim("hook")
		s.reads(s.run("hook", v1alpha1.PhaseRunning, ""), kstatus.InProgressStatus)
		s.ok(runner.Finish(t.Context(), repaired("Finished")))
		kubectl(manifests, "wait", "--for=condition=Ready", "-f", "-")
		kubectl("", "wait", "--for=condition=Drifted", "automation/invoices")
		a := await(s, "invoices", func(a *v1alpha1.Automation) bool { return a.Status.LastSuccessfulTime != nil })

		const versions = `-o=jsonpath={range .items[*]}{.metadata.generation}:{.metadata.resourceVersion} {end}`
		before := kubectl(manifests, "get", "-f", "-", versions)
		kubectl(manifests, "apply", serverSide, "-f", "-")
		if after := kubectl(manifests, "get", "-f", "-", versions); after != before || strings.Count(" "+after, " 1:") != 3 {
			t.Errorf("%s: the generations and versions went from %s to %s", serverSide, before, after)
		}
		if table := kubectl("", "get", "automations"); !strings.Contains(table, "0 0 29 2 *") || !strings.Contains(table, a.Status.NextScheduleTime.UTC().Format(time.RFC3339)) {
			t.Error(table)
		}

		// A Run that has ended is still found ready after an edit.
		kubectl("", "patch", "run/hook", "--type=merge", `-p={"spec":{"cancel":true}}`)
		kubectl("", "wait", "--for=condition=Ready", "run/hook")
	}
}

func TestKstatusReadsEveryState(t *testing.T) {
	s := newSpace(t)
	resume := pauseManager(t)
	s.apply(portalSecret, ownScript, suspended(scripted), runOf("r", ""))
	a, script := await(s, "invoices", func(*v1alpha1.Automation) bool { return true }), await(s, "mine", func(*v1alpha1.Script) bool { return true })
	for _, unseen := range []client.Object{a, script, s.run("r", "", "")} {
		s.reads(unseen, kstatus.InProgressStatus)
	}
	resume()
	s.reads(s.automation(v1alpha1.ReasonScriptReady), kstatus.CurrentStatus)
	s.ok(s.patch(a, `spec: {timeout: 5m}`))
	s.reads(a, kstatus.InProgressStatus)

	run, now := s.run("r", v1alpha1.PhasePending, v1alpha1.ReasonStarting), time.Now()
	for _, c := range []struct {
		move func()
		want kstatus.Status
	}{
		{func() { plan.Start(run, now) }, kstatus.InProgressStatus},
		{func() { plan.Await(run, &v1alpha1.Waiting{Approval: true}, now) }, kstatus.InProgressStatus},
		{func() { plan.Wait(run, v1alpha1.ReasonRetrying, "", now) }, kstatus.InProgressStatus},
		{func() { plan.Fail(run, cancelledEarly(), now) }, kstatus.FailedStatus},
		{func() { plan.Fail(run, protocol.Fail(v1alpha1.ReasonOutcomeUnknown, "lost"), now) }, kstatus.FailedStatus},
		{func() { plan.Forestall(run, protocol.Result{Outcome: v1alpha1.OutcomeAlreadyDone}, now) }, kstatus.CurrentStatus},
		{func() { plan.Conclude(run, protocol.Result{StoreError: "full"}, bucket.URL, now) }, kstatus.CurrentStatus},
		{func() { run.DeletionTimestamp = new(metav1.Now()) }, kstatus.TerminatingStatus},
	} {
		c.move()
		s.reads(run, c.want)
	}
}

func TestDriftTellsARepairFromFingerprints(t *testing.T) {
	s := newSpace(t)
	s.apply(portalSecret, ownScript, suspended(scripted))
	shows := func(reason v1alpha1.Reason, status metav1.ConditionStatus) {
		t.Helper()
		s.reads(await(s, "invoices", func(a *v1alpha1.Automation) bool {
			drifted := meta.FindStatusCondition(a.Status.Conditions, v1alpha1.ConditionDrifted)
			return drifted != nil && drifted.Reason == string(reason) && drifted.Status == status
		}), kstatus.CurrentStatus)
	}
	fingerprinted := func(text string) protocol.Result {
		spec := repaired(text).Script
		spec.Steps[1].Target.Fingerprint = &v1alpha1.Fingerprint{Name: text}
		return protocol.Result{Script: spec}
	}
	shows(v1alpha1.ReasonInSync, metav1.ConditionFalse)
	s.play("first", fingerprinted("Done"))
	shows(v1alpha1.ReasonFingerprintsOnly, metav1.ConditionFalse)
	s.tells(corev1.EventTypeNormal, v1alpha1.ReasonFingerprintsOnly, `"mine"`)

	s.play("repair", repaired("Finished"))
	run, _ := s.play("fingerprints-of-the-repair", fingerprinted("Finished"))
	s.tells(corev1.EventTypeWarning, v1alpha1.ReasonScriptRevised, run.Status.Learned.Name)
	shows(v1alpha1.ReasonScriptRevised, metav1.ConditionTrue)

	s.ok(s.patch(await(s, "mine", func(*v1alpha1.Script) bool { return true }), `spec: `+strings.Replace(scriptSpec, "Done", "Finished", 1)))
	shows(v1alpha1.ReasonInSync, metav1.ConditionFalse)
	s.tells(corev1.EventTypeNormal, v1alpha1.ReasonInSync, `"mine"`)
}

type tripper func(*http.Request) (*http.Response, error)

func (t tripper) RoundTrip(r *http.Request) (*http.Response, error) { return t(r) }

func TestAnIdleManagerWritesOnlyItsLease(t *testing.T) {
	s := newTimed(t, ``)
	for name, spec := range map[string]string{"stalled": `scriptRef: {name: mine}, schedule: "0 0 30 2 *"`, "blocked": `scriptRef: {name: none}`} {
		s.apply(fmt.Sprintf(`{kind: Automation, metadata: {name: %s}, spec: {%s}}`, name, spec))
		await(s.space, name, func(a *v1alpha1.Automation) bool { return a.Status.ObservedGeneration == 1 })
	}
	s.play("failed", failedRepair)
	s.goTo(s.slot(0))
	_, runner, _ := s.claim(s.runAt(0))
	s.ok(runner.Finish(t.Context(), repaired("Finished")))
	learned := s.run(s.runAt(0), v1alpha1.PhaseSucceeded, "").Status.Learned
	await(s.space, learned.Name, func(script *v1alpha1.Script) bool { return script.Status.Digest != "" })
	await(s.space, "invoices", func(a *v1alpha1.Automation) bool { return a.Status.LastSuccessfulTime != nil })
	pauseManager(t)

	// A new manager looks at everything, and again at each resync, with the clock moving on.
	var renewals, looks atomic.Int32
	cfg := rest.CopyConfig(restConfig)
	cfg.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return tripper(func(r *http.Request) (*http.Response, error) {
			switch path := r.URL.Path; {
			case r.Method == http.MethodGet && strings.HasSuffix(path, "/scripts/"+learned.Name):
				looks.Add(1)
				skewed.skipped.Add(int64(time.Minute))
			case r.Method == http.MethodGet:
			case strings.Contains(path, "/leases"):
				renewals.Add(1)
			case strings.HasPrefix(path, "/api/v1/namespaces/default/events"): // The election's own, beside its lease.
			default:
				t.Errorf("%s %s", r.Method, path)
			}
			return next.RoundTrip(r)
		})
	})
	otherManager(t, cfg, s.name, ctrl.Options{
		LeaderElection: true, LeaderElectionID: s.name, LeaderElectionNamespace: "default", RetryPeriod: new(500 * time.Millisecond), Cache: cache.Options{SyncPeriod: new(time.Second)},
	})
	until(t, "three rounds", func() bool { return looks.Load() >= 3 && renewals.Load() >= 3 })
}

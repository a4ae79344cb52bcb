package controllers

import (
	"context"
	"net/http"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

// The gateway's tests are in this package because they need Runs that the controller has admitted.

// interrupted returns a client that calls between once, after its user has read a Run and before it writes.
func interrupted(between func()) client.Client {
	between = sync.OnceFunc(between)
	return interceptor.NewClient(api, interceptor.Funcs{
		SubResourceUpdate: func(ctx context.Context, c client.Client, name string, object client.Object, options ...client.SubResourceUpdateOption) error {
			between()
			return c.SubResource(name).Update(ctx, object, options...)
		},
	})
}

func TestAClaimIsACompareAndSwap(t *testing.T) {
	s := replaying(t)
	slowPod, quickPod := s.pod(firstRun), s.pod(firstRun)
	quick, won := s.process(quickPod, firstRun), make(chan error, 1)
	address, _ := s.replica(interrupted(func() { won <- s.tryClaim(quick) }), "127.0.0.1:0")

	work, err := s.processAt(address, slowPod, firstRun).Claim(t.Context())
	s.refused(err, http.StatusConflict)
	s.ok(<-won)
	if holder := s.run(firstRun, v1alpha1.PhaseRunning, "").Status.Runner.Pod; holder != quickPod.Name || work.Secrets != nil {
		t.Errorf("%s holds the Run, not %s; the loser got %+v", holder, quickPod.Name, work)
	}
}

func TestAClaimLosesToTheEndOfItsRun(t *testing.T) {
	s := replaying(t)
	pod := s.pod(firstRun)
	end := client.RawPatch("application/merge-patch+json", []byte(`{"status": {"phase": "Failed", "reason": "Unschedulable"}}`))
	ended := make(chan error, 1)
	address, _ := s.replica(interrupted(func() {
		ended <- api.Status().Patch(t.Context(), &v1alpha1.Run{ObjectMeta: metav1.ObjectMeta{Namespace: s.name, Name: firstRun}}, end)
	}), "127.0.0.1:0")

	s.refused(s.tryClaim(s.processAt(address, pod, firstRun)), http.StatusGone)
	s.ok(<-ended)
	if claim := s.run(firstRun, v1alpha1.PhaseFailed, v1alpha1.ReasonUnschedulable).Status.Runner; claim != nil {
		t.Errorf("the Run was claimed after its end: %+v", claim)
	}
}

func TestOneOfManyClaimsWins(t *testing.T) {
	s := replaying(t)
	second, _ := s.replica(api, "127.0.0.1:0")
	var racers []*protocol.Client
	for range 4 {
		pod := s.pod(firstRun)
		racers = append(racers, s.process(pod, firstRun), s.processAt(second, pod, firstRun))
	}
	errs := make([]error, len(racers))
	var race sync.WaitGroup
	for i, racer := range racers {
		race.Go(func() { errs[i] = s.tryClaim(racer) })
	}
	race.Wait()
	winners := 0
	for i, err := range errs {
		if err == nil {
			winners++
			s.ok(s.tryClaim(racers[i])) // as after a lost answer
		} else {
			s.refused(err, http.StatusConflict)
		}
	}
	if winners != 1 {
		t.Errorf("%d processes got the Work", winners)
	}
}

func TestOnlyAPodsTokenForTheGatewayIsTaken(t *testing.T) {
	s := replaying(t)
	pod := s.pod(firstRun)
	good := s.wire(pod, firstRun)
	for name, change := range map[string]func(*wire){
		"no token":              func(w *wire) { w.token = "" },
		"not a token":           func(w *wire) { w.token = "token" },
		"the API server's":      func(w *wire) { w.token = s.token(pod) },
		"another audience":      func(w *wire) { w.token = s.token(pod, "vault") },
		"bound to no pod":       func(w *wire) { w.token = s.token(nil, protocol.Audience) },
		"a short nonce":         func(w *wire) { w.nonce = "1" },
		"a path for Run's name": func(w *wire) { w.run = "../" + firstRun },
	} {
		t.Log(name)
		bad := good
		change(&bad)
		bad.want(http.StatusUnauthorized, protocol.PathClaim, `{}`)
	}
	if work := good.want(http.StatusOK, protocol.PathClaim, `{}`); !strings.Contains(work, password) {
		t.Errorf("the Work lacks its secret: %s", work)
	}
}

func TestOnlyThePodOfARunsJobMayClaim(t *testing.T) {
	s := replaying(t)
	s.apply(runOf("other", ""))
	pod := s.pod(firstRun)
	lookalike := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: s.name, Name: "lookalike", Labels: pod.Labels, Annotations: pod.Annotations}, Spec: pod.Spec}
	s.ok(api.Create(t.Context(), lookalike))
	s.refused(s.tryClaim(s.process(lookalike, firstRun)), http.StatusForbidden)
	s.refused(s.tryClaim(s.process(s.pod("other"), firstRun)), http.StatusForbidden)

	// The namespace is the token's, so a Run elsewhere cannot even be named.
	elsewhere := replaying(t)
	elsewhere.refused(elsewhere.tryClaim(elsewhere.process(elsewhere.pod(firstRun), "other")), http.StatusGone)

	// With no garbage collector here, the first Job and its pod outlive their Run.
	s.apply(runOf("again", ""))
	old := s.pod("again")
	s.ok(api.Delete(t.Context(), &v1alpha1.Run{ObjectMeta: metav1.ObjectMeta{Namespace: s.name, Name: "again"}}))
	s.apply(runOf("again", ""))
	s.job("again")
	s.refused(s.tryClaim(s.process(old, "again")), http.StatusForbidden)

	s.claim("again")
	s.claim("other")
	s.ok(s.tryClaim(s.process(pod, firstRun)))
}

func TestOnlyTheClaimantSpeaksForARun(t *testing.T) {
	s := replaying(t)
	s.apply(runOf("other", ""))
	pod := s.pod(firstRun)
	holder, other := s.wire(pod, firstRun), s.wire(s.pod("other"), "other")
	holder.wantAll(http.StatusForbidden)
	holder.want(http.StatusOK, protocol.PathClaim, `{}`)
	other.want(http.StatusOK, protocol.PathClaim, `{}`)

	// Chrome can read the token file, but not the nonce.
	chrome := holder
	chrome.nonce = "a guess at the runner's nonce"
	chrome.want(http.StatusConflict, protocol.PathClaim, `{}`)
	chrome.wantAll(http.StatusForbidden)
	other.run, other.nonce = holder.run, holder.nonce
	other.want(http.StatusForbidden, protocol.PathClaim, `{}`)
	other.wantAll(http.StatusForbidden)
	if claim := s.run(firstRun, v1alpha1.PhaseRunning, "").Status.Runner; claim.Pod != pod.Name || claim.Progress != "" || claim.Verdict != "" || claim.Done {
		t.Errorf("a refused call changed the Run: %+v", claim)
	}

	holder.want(http.StatusOK, protocol.PathResult, `{}`)
	s.run(firstRun, v1alpha1.PhaseSucceeded, "")
	for _, path := range []string{protocol.PathClaim, protocol.PathProgress, protocol.PathVerdict, protocol.PathUpload} {
		holder.want(http.StatusGone, path, `{"name": "late"}`)
	}
}

package controllers

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

const (
	totpSeed   = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ"
	seedSecret = `{apiVersion: v1, kind: Secret, metadata: {name: seed, annotations: {rote.dev/origins: "https://portal.test"}}, stringData: {seed: ` + totpSeed + `}}`
)

func signingIn(more string) string {
	return strings.Replace(scripted, "inputs: [", "suspend: true, "+more+"inputs: [{name: code, valueFrom: {totp: {secretKeyRef: {name: seed, key: seed}}}}, ", 1)
}

func (s *space) signIn(runner *protocol.Client, work protocol.Work, call protocol.SignInCall) (protocol.SignInAnswer, error) {
	call.Ticket = work.SignIn.Ticket
	return runner.SignIn(s.Context(), call)
}

func TestOneAttemptAtATimeHasAProfile(t *testing.T) {
	s := newSpace(t)
	s.apply(portalSecret, seedSecret, ownScript, signingIn(`profile: {key: "{{ password }}"}, retry: {limit: 1, backoff: 1h}, `), runOf("lost", ""))
	save := protocol.SignInCall{Save: &protocol.Profile{Cookies: []protocol.Cookie{{Name: "session", Value: "otter-Windlass", Domain: "portal.test"}}}}
	_, lost, lostWork := s.claim("lost")
	s.apply(runOf("passes", ""))
	if waiting := s.run("passes", v1alpha1.PhasePending, v1alpha1.ReasonWaitingForProfile); waiting.Status.Attempt != nil {
		t.Errorf("a waiting Run has the attempt %v", waiting.Status.Attempt)
	}
	_, err := s.signIn(lost, lostWork, save)
	s.refused(err, http.StatusForbidden)
	s.ok(lost.Finish(t.Context(), failed(v1alpha1.ReasonSiteUnavailable)))

	_, runner, work := s.claim("passes")
	if work.SignIn.Profile != nil {
		t.Errorf("a failed attempt saved %v", work.SignIn.Profile)
	}
	s.ok(runner.Record(t.Context(), protocol.Result{}))
	must(s.signIn(runner, work, save))
	_, err = s.signIn(lost, lostWork, protocol.SignInCall{Save: &protocol.Profile{}})
	s.refused(err, http.StatusForbidden)
	s.ok(runner.Finish(t.Context(), protocol.Result{}))
	id := s.run("passes", v1alpha1.PhaseSucceeded, "").Status.Profile
	if stored := s.stored("profiles/v1/" + s.name + "/invoices/" + id); strings.Contains(stored, "otter") {
		t.Errorf("the bucket has %q", stored)
	}

	s.apply(runOf("next", ""))
	replica, _ := s.replica(api, "127.0.0.1:0")
	work = must(s.processAt(replica, s.pod("next"), "next").Claim(t.Context()))
	if got := work.SignIn.Profile; got == nil || got.Cookies[0].Value != "otter-Windlass" {
		t.Errorf("the next Run got %v", got)
	}
}

func TestTheGatewayGivesEachCodeOnce(t *testing.T) {
	s := newSpace(t)
	s.apply(portalSecret, seedSecret, ownScript, signingIn(""), runOf("a", ""), runOf("b", ""))
	_, a, workA := s.claim("a")
	_, b, workB := s.claim("b")
	if sent := string(must(json.Marshal(workA))); strings.Contains(sent, totpSeed) || workA.Account.Seeds != nil {
		t.Errorf("the pod has the seed: %s", sent)
	}
	const period = 30 * time.Second
	skewed.skipped.Add(int64(skewed.Now().Truncate(period).Add(period).Sub(skewed.Now())))
	ask := protocol.SignInCall{Code: "code"}
	first, second := must(s.signIn(a, workA, ask)), must(s.signIn(b, workB, ask))
	skewed.skipped.Add(int64(second.Wait))
	if third := must(s.signIn(b, workB, ask)); len(first.Code) != 6 || second.Code != "" || len(third.Code) != 6 || third.Code == first.Code {
		t.Errorf("got %+v, %+v and %+v", first, second, third)
	}
}

func TestARefusedPasswordStartsNoJob(t *testing.T) {
	s := newSpace(t)
	s.apply(portalSecret, seedSecret, ownScript, signingIn(""), runOf("first", ""))
	_, runner, work := s.claim("first")
	must(s.signIn(runner, work, protocol.SignInCall{Password: protocol.PasswordRefused}))
	s.apply(runOf("later", ""))
	if later := s.run("later", v1alpha1.PhaseFailed, v1alpha1.ReasonPasswordRefused).Status; later.Attempt != nil || !strings.Contains(later.Message, "Run first") {
		t.Errorf("got %+v", later)
	}
	s.apply(runOf("forced", "retryOf: {name: later, force: true}"))
	s.claim("forced")
	s.ok(s.patch(await(s, "portal", func(*corev1.Secret) bool { return true }), "stringData: {password: corrected}"))
	s.apply(runOf("cured", ""))
	s.claim("cured")
}

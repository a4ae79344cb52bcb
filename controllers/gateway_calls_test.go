package controllers

import (
	"encoding/json"
	"errors"
	"io/fs"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/controllers/gateway"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
)

func (s *space) claimedWire(run string) wire {
	s.Helper()
	w := s.wire(s.pod(run), run)
	w.want(http.StatusOK, protocol.PathClaim, `{}`)
	return w
}

func TestAGrantIsForOneObjectOfItsOwnRun(t *testing.T) {
	s := replaying(t)
	s.apply(runOf("other", ""))
	w := s.claimedWire(firstRun)
	own, other := s.run(firstRun, v1alpha1.PhaseRunning, ""), s.run("other", v1alpha1.PhasePending, v1alpha1.ReasonStarting)
	for _, name := range []string{"", ".", "/a", "a/", "a//b", "../" + string(other.UID) + "/a", "files/../../a", `..\a`, "a\nb", strings.Repeat("a", 401)} {
		w.want(http.StatusBadRequest, protocol.PathUpload, string(must(json.Marshal(protocol.UploadRequest{Name: name, Size: 1}))))
	}
	w.want(http.StatusBadRequest, protocol.PathUpload, `{"name": "a", "size": -1}`)
	w.want(http.StatusBadRequest, protocol.PathUpload, `{"name": "a", "size": 6000000000}`)

	grant := func(name string) (g protocol.UploadGrant) {
		s.ok(json.Unmarshal([]byte(w.want(http.StatusOK, protocol.PathUpload, `{"name": "`+name+`", "size": 4}`)), &g))
		return g
	}
	put := func(g protocol.UploadGrant, body string, want int) {
		t.Helper()
		request := must(http.NewRequestWithContext(t.Context(), http.MethodPut, g.URL, strings.NewReader(body)))
		request.Header = g.Header
		response, err := http.DefaultClient.Do(request)
		s.ok(err)
		defer response.Body.Close()
		if response.StatusCode != want {
			t.Errorf("%q to %s: got %s, want %d", body, request.URL.Path, response.Status, want)
		}
	}
	granted := grant("a")
	put(protocol.UploadGrant{URL: strings.Replace(granted.URL, string(own.UID), string(other.UID), 1), Header: granted.Header}, "mine", http.StatusForbidden)
	put(granted, "more than was granted", http.StatusForbidden)
	put(granted, "mine", http.StatusOK)
	if got := s.stored(plan.Prefix(own) + "a"); got != "mine" {
		t.Errorf("the object holds %q", got)
	}

	// A name is text, whatever it would mean in a URL.
	escaped := url.PathEscape("../"+string(other.UID)) + "/a"
	put(grant(escaped), "text", http.StatusOK)
	if got := s.stored(plan.Prefix(own) + escaped); got != "text" {
		t.Errorf("the object holds %q", got)
	}
	if _, err := bucket.Get(t.Context(), plan.Prefix(other)+"a"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the other Run's prefix was written to: %v", err)
	}
}

func TestAResultIsChecked(t *testing.T) {
	s := replaying(t)
	sum := `"sha256": "` + strings.Repeat("a", 64) + `"`
	for name, result := range map[string]string{
		"path":    `{"files": [{"name": "../../other/files/a", ` + sum + `}]}`,
		"address": `{"files": [{"name": "a", "url": "s3://artifacts/team/runs/other/a", ` + sum + `}]}`,
		"reason":  `{"failure": {"reason": "not a reason"}}`,
	} {
		s.apply(runOf(name, ""))
		s.claimedWire(name).want(http.StatusOK, protocol.PathResult, result)
		if files := s.run(name, v1alpha1.PhaseFailed, v1alpha1.ReasonInvalidResult).Status.Files; files != nil {
			t.Errorf("%s: the Run lists %+v", name, files)
		}
	}

	w := s.claimedWire(firstRun)
	w.want(http.StatusBadRequest, protocol.PathResult, `{"files": 3}`)
	w.want(http.StatusRequestEntityTooLarge, protocol.PathResult, `{"output": "`+strings.Repeat("a", protocol.MaxRequestBytes)+`"}`)
	w.want(http.StatusNotFound, "/v2/result", `{}`)
	// Only an exploration may leave a Script.
	w.want(http.StatusOK, protocol.PathResult, string(must(json.Marshal(protocol.Result{Script: new(parse[v1alpha1.ScriptSpec](scriptSpec))}))))
	run := s.run(firstRun, v1alpha1.PhaseSucceeded, "")
	var scripts v1alpha1.ScriptList
	s.ok(api.List(t.Context(), &scripts, client.InNamespace(s.name)))
	if len(scripts.Items) != 1 || run.Status.Script.Name != "mine" {
		t.Errorf("the replay names %+v, of %d Scripts", run.Status.Script, len(scripts.Items))
	}
}

func TestTheFirstVerdictStands(t *testing.T) {
	s := replaying(t)
	_, runner, _ := s.claim(firstRun)
	s.ok(runner.Record(t.Context(), protocol.Result{Failure: protocol.Fail(v1alpha1.ReasonAssertionFailed, "no")}))
	s.refused(s.tryClaim(runner), http.StatusGone)
	s.ok(runner.Record(t.Context(), protocol.Result{}))
	s.ok(runner.Finish(t.Context(), protocol.Result{}))
	s.run(firstRun, v1alpha1.PhaseFailed, v1alpha1.ReasonAssertionFailed)
}

func TestEachCallMayMeetANewGateway(t *testing.T) {
	s := replaying(t)
	address, stop := s.replica(api, "127.0.0.1:0")
	runner := s.processAt(address, s.pod(firstRun), firstRun)
	for _, call := range []func() error{
		func() error { return s.tryClaim(runner) },
		func() error { return s.tryClaim(runner) },
		func() error { return runner.Record(t.Context(), protocol.Result{Output: []byte(`"kept"`)}) },
		func() error { return runner.Upload(t.Context(), "a", strings.NewReader("kept"), 4) },
		func() error { return runner.Finish(t.Context(), protocol.Result{}) },
	} {
		stop()
		answer := make(chan error)
		go func() { answer <- call() }()
		_, stop = s.replica(api, address)
		s.ok(<-answer)
	}
	run := s.run(firstRun, v1alpha1.PhaseSucceeded, "")
	if run.Status.Output == nil || string(run.Status.Output.Raw) != `"kept"` || s.stored(plan.Prefix(run)+"a") != "kept" {
		t.Errorf("%+v", run.Status)
	}
}

func TestReplicasShareOneCertificate(t *testing.T) {
	s := newSpace(t)
	service := client.ObjectKey{Namespace: s.name, Name: "gateway"}
	identities, errs := make([]*gateway.Identity, 6), make([]error, 6)
	var race sync.WaitGroup
	for i := range identities {
		race.Go(func() { identities[i], errs[i] = gateway.LoadIdentity(t.Context(), api, service, "tls") })
	}
	race.Wait()
	s.ok(errors.Join(errs...))
	for _, identity := range identities {
		if !identity.Certificate.Leaf.Equal(identities[0].Certificate.Leaf) {
			t.Fatal("the replicas have different certificates")
		}
	}
	if _, err := identities[0].Endpoint(t.Context()); err == nil || !strings.Contains(err.Error(), "--gateway-service") {
		t.Errorf("with no Service: %v", err)
	}

	s.apply(`{apiVersion: v1, kind: Secret, metadata: {name: junk}, stringData: {` + corev1.TLSCertKey + `: junk}}`)
	for secret, service := range map[string]client.ObjectKey{"junk": service, "tls": {Namespace: s.name, Name: "renamed"}} {
		if _, err := gateway.LoadIdentity(t.Context(), api, service, secret); err == nil || !strings.Contains(err.Error(), "delete it") {
			t.Errorf("Secret %s for %s: %v", secret, service, err)
		}
	}
}

package controllers

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	signer "github.com/aws/aws-sdk-go-v2/aws/signer/v4"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/blob"
	"rote.dev/rote/internal/protocol"
)

// recreate deletes a Run, and makes another of its name.
func (s *space) recreate(name, more string) {
	s.Helper()
	s.ok(api.Delete(s.Context(), await(s, name, func(*v1alpha1.Run) bool { return true })))
	s.apply(runOf(name, more))
}

func TestARecreatedRunEndsAsItsEarlierSelfLeftIt(t *testing.T) {
	s := replaying(t)
	s.apply(runOf("begun", ""), runOf("once", ""), runOf("done", ""), runOf("idle", ""))
	_, old, work := s.claim("begun")
	s.commits(old, purchase(work, "n"), protocol.Fresh)
	_, runner, _ := s.claim("once")
	s.commits(runner, protocol.Commit{Approvals: 1, Key: protocol.EntryKey("once", "november", 1), Nonce: "n"}, protocol.Fresh)
	_, runner, done := s.claim("done")
	s.commits(runner, purchase(done, "n"), protocol.Fresh)
	s.ok(runner.Record(t.Context(), protocol.Result{}))
	s.ok(runner.Remember(t.Context(), append(done.Marks(), purchase(done, "").Key)))
	_, runner, _ = s.claim("idle")
	s.commits(runner, review, protocol.Fresh)

	// None of these could get as far as a pod.
	for _, name := range []string{"begun", "once", "done", "idle"} {
		s.recreate(name, `inputs: [{name: mnth, value: x}]`)
	}
	s.run("begun", v1alpha1.PhaseFailed, v1alpha1.ReasonOutcomeUnknown)
	s.run("once", v1alpha1.PhaseFailed, v1alpha1.ReasonOutcomeUnknown)
	s.run("idle", v1alpha1.PhaseFailed, v1alpha1.ReasonInvalidInput)
	if run := s.run("done", v1alpha1.PhaseSucceeded, ""); run.Status.Outcome != v1alpha1.OutcomeAlreadyDone || run.Status.Attempt != nil {
		t.Errorf("%+v", run.Status)
	}
	s.fenced(old, purchase(work, "later"), http.StatusForbidden)

	s.apply(runOf("again", "retryOf: {name: begun}"), runOf("dry", "retryOf: {name: begun}, dryRun: true"))
	s.run("again", v1alpha1.PhaseFailed, v1alpha1.ReasonOutcomeUnknown)
	_, runner, work = s.claim("dry")
	s.fenced(runner, purchase(work, "n"), http.StatusBadRequest)
}

func TestAForcedRunAlsoActsOnce(t *testing.T) {
	s := replaying(t)
	const forced = "retryOf: {name: original, force: true}"
	// The first finds no entry to override, and the second does.
	for _, name := range []string{"first", "second"} {
		s.apply(runOf(name, forced))
		_, runner, work := s.claim(name)
		s.commits(runner, purchase(work, name), protocol.Fresh)
		s.commits(runner, purchase(work, name), protocol.Fresh)
		s.commits(runner, purchase(work, "another"), protocol.Begun)
		s.recreate(name, forced)
		s.run(name, v1alpha1.PhaseFailed, v1alpha1.ReasonOutcomeUnknown)
	}
}

func TestALedgerBelongsToOneAutomation(t *testing.T) {
	s, abroad := replaying(t), replaying(t)
	s.apply(strings.Replace(scripted, "invoices", "receipts", 1), strings.Replace(runOf("neighbour", ""), "invoices", "receipts", 1), runOf("sibling", ""))
	commit := protocol.Commit{Approvals: 1, Key: "../invoices/november", Nonce: "n"}
	pod, runner, _ := s.claim(firstRun)
	s.commits(runner, commit, protocol.Fresh)

	commit.Nonce = "another"
	_, neighbour, _ := s.claim("neighbour")
	s.commits(neighbour, commit, protocol.Fresh)
	s.ok(neighbour.Remember(t.Context(), []string{commit.Key}))
	_, foreigner, _ := abroad.claim(firstRun)
	abroad.commits(foreigner, commit, protocol.Fresh)
	_, sibling, _ := s.claim("sibling")
	s.commits(sibling, commit, protocol.Begun)

	w := s.wire(pod, "neighbour")
	for path, body := range map[string]string{
		protocol.PathCommit: `{"key": "k", "approvals": 1, "nonce": "n"}`, protocol.PathRecall: `"k"`, protocol.PathRemember: `["k"]`, protocol.PathAsk: `{"id": "q"}`,
	} {
		w.want(http.StatusForbidden, path, body)
	}
}

func TestABucketThatOverwritesTakesNoApprovalStep(t *testing.T) {
	s := replaying(t)
	upstream := must(url.Parse(bucketOptions.Endpoint))
	careless := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(upstream)
		r.Out.Header.Del("If-None-Match")
		keys := aws.Credentials{AccessKeyID: os.Getenv("AWS_ACCESS_KEY_ID"), SecretAccessKey: os.Getenv("AWS_SECRET_ACCESS_KEY")}
		must(0, signer.NewSigner().SignHTTP(r.In.Context(), keys, r.Out, r.In.Header.Get("X-Amz-Content-Sha256"), "s3", bucketOptions.Region, time.Now()))
	}})
	defer careless.Close()
	options := bucketOptions
	options.Endpoint = careless.URL
	server, _ := newGateway(t.Context(), api, "127.0.0.1:0")
	server.Bucket = must(blob.NewS3(t.Context(), options))
	go server.Start(t.Context()) //nolint:errcheck // It ends with the test.

	runner := s.processAt(server.Listener.Addr().String(), s.pod(firstRun), firstRun)
	work := must(runner.Claim(t.Context()))
	s.commits(runner, review, protocol.Fresh)
	s.fenced(runner, purchase(work, "n"), http.StatusPreconditionFailed)
	s.ok(runner.Finish(t.Context(), failed(v1alpha1.ReasonCommitFailed)))
	s.run(firstRun, v1alpha1.PhaseFailed, v1alpha1.ReasonCommitFailed)
}

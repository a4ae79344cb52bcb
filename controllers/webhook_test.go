package controllers

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	standard "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/webhook"
)

const signingKey = "whsec_dHdlbnR5LWZvdXItYnl0ZXMtb2Yta2V5"

// testReach lets the manager of the tests reach the receivers that they start.
var testReach = must(webhook.ParseReach([]string{"127.0.0.1"}, nil))

type message struct {
	id string
	webhook.Payload
}

// receiver is a webhook that checks each message with the scheme's own library.
type receiver struct {
	url      string
	status   atomic.Int32
	messages chan message
}

// receiver starts one, with its Secret. hold, if it is set, is called before each answer.
func (s *space) receiver(hold func()) *receiver {
	r := &receiver{messages: make(chan message, 100)}
	r.status.Store(http.StatusOK)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		m, body := message{id: request.Header.Get("webhook-id")}, must(io.ReadAll(request.Body))
		if err := must(standard.NewWebhook(signingKey)).Verify(body, request.Header); err != nil {
			s.Error(err)
		}
		must(0, json.Unmarshal(body, &m.Payload))
		status := int(r.status.Load())
		if r.messages <- m; hold != nil {
			hold()
		}
		w.Header().Set("Retry-After", "600")
		w.WriteHeader(status)
	}))
	s.Cleanup(func() {
		// Otherwise a pending event would go to whoever has the port next.
		s.ok(api.DeleteAllOf(context.Background(), &v1alpha1.Automation{}, client.InNamespace(s.name)))
		server.Close()
	})
	r.url = server.URL
	s.apply(fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {name: %s, annotations: {rote.dev/origins: %q}}, stringData: {key: %s}}`, r.secret(), r.url, signingKey))
	return r
}

func (r *receiver) secret() string { return "hook-" + r.url[strings.LastIndex(r.url, ":")+1:] }

func (r *receiver) field() string {
	return fmt.Sprintf(`webhook: {url: "%s/in", signingSecretRef: {name: %s, key: key}}`, r.url, r.secret())
}

func (s *space) next(r *receiver) message {
	s.Helper()
	select {
	case m := <-r.messages:
		return m
	case <-time.After(30 * time.Second):
		s.Fatal("no message came")
		return message{}
	}
}

// delivery waits until a Run's last event is in a state after so many tries.
func (s *space) delivery(name string, state v1alpha1.DeliveryState, tries int32) (run *v1alpha1.Run, last v1alpha1.Delivery) {
	s.Helper()
	run = await(s, name, func(run *v1alpha1.Run) bool {
		if all := plan.Deliveries(run); len(all) > 0 {
			last = all[len(all)-1]
		}
		return !plan.ResendAsked(run) && last.State == state && last.Tries == tries
	})
	return run, last
}

func onDemand(name, more string) string {
	return `{kind: Automation, metadata: {name: ` + name + `}, spec: {suspend: true, scriptRef: {name: mine}, inputs: [{name: month, value: may}], ` + more + `}}`
}

func cancelledRun(name, automation string) string {
	return `{kind: Run, metadata: {name: ` + name + `}, spec: {automationRef: {name: ` + automation + `}, cancel: true}}`
}

func (s *space) fetch(url string) string {
	s.Helper()
	response, err := http.DefaultClient.Do(must(http.NewRequestWithContext(s.Context(), http.MethodGet, url, nil)))
	s.ok(err)
	defer response.Body.Close()
	return string(must(io.ReadAll(response.Body)))
}

func TestAWebhookHearsOfAWaitAndAnEndAcrossARestart(t *testing.T) {
	s := newSpace(t)
	hook := s.receiver(nil)
	s.apply(ownScript, onDemand("invoices", hook.field()), runOf("a", ""))
	_, runner, _ := s.claim("a")
	s.ok(runner.Upload(t.Context(), "waiting/1-1.jpg", strings.NewReader("JPEG"), 4))
	_, answers := s.ask(runner, "a", "q")
	waiting := s.next(hook)
	if waiting.Type != "run.waiting" || waiting.Data.Waiting.ID != "q" || s.fetch(waiting.Data.Waiting.Screenshot) != "JPEG" {
		t.Errorf("got %+v", waiting)
	}
	s.edit("a", `{responses: [{id: q, approve: true}]}`)
	<-answers

	hook.status.Store(http.StatusServiceUnavailable)
	output := `{"id":12345678901234567890123,"rows":"` + strings.Repeat("x", 2*protocol.MaxInlineOutput) + `"}`
	result := protocol.Result{Output: []byte(output), Files: []v1alpha1.File{{Name: "März 1.pdf", Size: 4, SHA256: strings.Repeat("a", 64)}}}
	s.ok(runner.Record(t.Context(), result))
	s.ok(runner.Upload(t.Context(), "files/März 1.pdf", strings.NewReader("%PDF"), 4))
	s.ok(runner.Upload(t.Context(), protocol.OutputFile, strings.NewReader(output), int64(len(output))))
	s.ok(runner.Finish(t.Context(), result))
	first := s.next(hook)
	run, pending := s.delivery("a", v1alpha1.DeliveryPending, 1)
	if pending.NextTryTime.Sub(pending.LastTryTime.Time) < 10*time.Minute || !plan.WebhookPending(run) {
		t.Errorf("Retry-After is not honoured: %+v", pending)
	}

	stopManager()
	hook.status.Store(http.StatusNoContent)
	startManager()
	s.skip(15*time.Minute, run)
	second := s.next(hook)
	if data := second.Data; second.id != first.id || first.id == waiting.id || second.Version != 1 || second.Type != "run.succeeded" ||
		string(data.Output) != output || s.fetch(data.OutputURL) != output || s.fetch(data.Files[0].URL) != "%PDF" || !strings.Contains(data.Files[0].URL, "X-Amz-Expires=3600") {
		t.Errorf("got %+v", second)
	}
	if run, _ = s.delivery("a", v1alpha1.DeliveryDelivered, 2); plan.WebhookPending(run) || len(hook.messages) > 0 {
		t.Errorf("%d more messages, with %+v", len(hook.messages), run.Status.Webhook)
	}
}

func TestANewWebhookHearsOfOldRunsOnlyWhenAsked(t *testing.T) {
	s := newSpace(t)
	hook := s.receiver(nil)
	s.apply(ownScript, onDemand("invoices", ""), cancelledRun("old", "invoices"))
	old := s.run("old", v1alpha1.PhaseCancelled, v1alpha1.ReasonCancelled)
	s.ok(s.patch(s.automation(v1alpha1.ReasonScriptReady), `spec: {`+hook.field()+`}`))
	s.skip(0, old)

	hook.status.Store(http.StatusGone)
	s.apply(cancelledRun("new", "invoices"))
	gone := s.next(hook)
	run, _ := s.delivery("new", v1alpha1.DeliveryFailed, 1)
	s.told(v1alpha1.ReasonWebhookFailed, "410 Gone")
	if old = s.run("old", v1alpha1.PhaseCancelled, v1alpha1.ReasonCancelled); gone.Data.Run != "new" || gone.Type != "run.cancelled" || old.Status.Webhook != nil {
		t.Errorf("got %+v, and %+v on the old Run", gone, old.Status.Webhook)
	}

	hook.status.Store(http.StatusOK)
	for _, run := range []*v1alpha1.Run{run, old} {
		s.ok(s.patch(run, `metadata: {annotations: {rote.dev/resend: "1"}}`))
		s.delivery(run.Name, v1alpha1.DeliveryDelivered, 1)
		if m := s.next(hook); m.Data.Run != run.Name || (m.id == gone.id) != (run.Name == "new") {
			t.Errorf("%s: got %+v", run.Name, m)
		}
	}
}

func TestAKeyGoesOnlyToItsOrigins(t *testing.T) {
	s := newSpace(t)
	own, stranger := s.receiver(nil), s.receiver(nil)
	s.apply(ownScript, onDemand("invoices", strings.Replace(own.field(), own.url, stranger.url, 1)), cancelledRun("a", "invoices"))
	a := s.automation(v1alpha1.ReasonSecretNotAllowed)
	run := await(s, "a", func(run *v1alpha1.Run) bool {
		return len(plan.Deliveries(run)) > 0 && plan.Deliveries(run)[0].Tries > 0
	})
	if d := plan.Deliveries(run)[0]; !strings.Contains(d.Message, "may go only to") || len(stranger.messages) > 0 {
		t.Errorf("got %+v", d)
	}
	s.ok(s.patch(a, `spec: {`+own.field()+`}`))
	s.next(own)
}

func TestASlowReceiverHoldsUpNothingElse(t *testing.T) {
	s := newSpace(t)
	gate := make(chan struct{})
	slow, quick := s.receiver(func() { <-gate }), s.receiver(nil)
	open := sync.OnceFunc(func() { close(gate) })
	defer open()
	s.apply(ownScript, onDemand("slow", slow.field()), onDemand("quick", quick.field()))
	const backlog = 3 * perReceiver
	for i := range backlog {
		s.apply(cancelledRun(fmt.Sprint("slow-", i), "slow"))
	}
	for range perReceiver {
		s.next(slow)
	}
	s.apply(cancelledRun("quick", "quick"))
	if s.delivery("quick", v1alpha1.DeliveryDelivered, 1); len(slow.messages) > 0 {
		t.Errorf("the slow receiver has more than %d at once", perReceiver)
	}
	open()
	for i := range backlog {
		s.delivery(fmt.Sprint("slow-", i), v1alpha1.DeliveryDelivered, 1)
	}
	if got := perReceiver + len(slow.messages); got != backlog {
		t.Errorf("%d events made %d messages", backlog, got)
	}
}

func TestLanesHoldARunOnceAndLeaveNothingBehind(t *testing.T) {
	gate, freed := make(chan struct{}), make(chan client.ObjectKey, 2)
	l := newLanes(func(client.ObjectKey) { <-gate }, func(run client.ObjectKey) { freed <- run })
	l.add("one", client.ObjectKey{Name: "a"})
	l.add("another", client.ObjectKey{Name: "a"})
	close(gate)
	<-freed
	(&space{T: t}).until("the lanes close", func() bool {
		l.mutex.Lock()
		defer l.mutex.Unlock()
		return len(l.byKey)+len(l.shares)+len(l.taken) == 0
	})
	if len(freed) > 0 {
		t.Error("the Run was worked on twice")
	}
}

package cli

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
)

func TestAKilledFanOutLosesNoRecord(t *testing.T) {
	d := newDesk(t)
	d.write("accounts.csv", "\ufeffAccount;City\r\n001;Köln\r\n002;Bonn\r\n003;Jena\r\n")
	d.automate("forEach: {key: account, parallelism: 1, itemsFrom: {path: accounts.csv}}", buy)
	p := d.atTerminal("rote run -f shop.yaml").shows("? ").shows("001: ").shows("[y/N]").types("y\r").shows("002: ")
	d.until("the second prompt", func() bool { return strings.Count(p.screen.String(), "[y/N]") > 1 })
	d.silent.Store(true)
	p.types("y\r").shows("█░")
	d.until("the second order", func() bool { return d.orders.Load() == 2 })
	p.signal(os.Kill).exits(-1)
	d.silent.Store(false)

	var listed []v1alpha1.Run
	printed := d.start("rote list -o json").exits(0).stdout.String()
	must(0, json.Unmarshal([]byte(printed), &listed))
	if len(listed) != 1 || listed[0].Status.Reason != v1alpha1.ReasonRunnerLost {
		t.Fatalf("the list is %+v", listed)
	}
	name := listed[0].Name
	d.start("rote show "+name[:len(name)-1]).exits(0, "1 of 3 items succeeded, 1 failed, 1 not started", "002    Failed (OutcomeUnknown)", "003    NotStarted")
	d.start("rote retry "+name+" -f shop.yaml --approve").exits(1, "2 of 3 items succeeded, 1 failed", "OutcomeUnknown: 002", "--force", "items.csv")
	d.start("rote run -f shop.yaml --item 1").exits(2, `accounts.csv has no item "1"`)
	d.ordered(3)
}

func playFanOut(s *stage) {
	p := s.start("rote run --cluster -n " + s.namespace + " shop --approve")
	parent := s.created()
	counts := func(c v1alpha1.ItemCounts) {
		s.set(parent, func() { plan.Start(parent, time.Now()); parent.Status.Items = &c })
	}
	child := &v1alpha1.Run{
		ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: "child", Labels: map[string]string{v1alpha1.LabelParent: string(parent.UID)}},
		Spec:       v1alpha1.RunSpec{AutomationRef: parent.Spec.AutomationRef, Item: &v1alpha1.RunItem{Name: "ann", Parent: parent.Name}},
	}
	must(0, s.api.Create(s.Context(), child))
	s.ask(child, "q1", true)
	counts(v1alpha1.ItemCounts{Total: 2, Active: 1, Waiting: 1, Pending: 1})
	s.answered(child, "q1", protocol.Answer{Approve: true})
	s.start("rote show --cluster -n "+s.namespace+" "+parent.Name).exits(0, "ann    Waiting")
	counts(v1alpha1.ItemCounts{Total: 2, Succeeded: 1, Active: 1})
	p.shows("1 of 2 items succeeded, 1 running")
	counts(v1alpha1.ItemCounts{Total: 2, Succeeded: 2})
	s.end(parent, nil)
	p.exits(0, "ann: About q1", "2 of 2 items succeeded")
}

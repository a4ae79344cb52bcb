package controllers

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

// slots drives a capacity as the Run controller does. A Run is named namespace/automation/name.
type slots struct {
	*capacity
	version int
	woken   []string
}

func newSlots(caps Caps) *slots {
	s := &slots{capacity: newCapacity(caps)}
	s.wake = func(run client.ObjectKey) { s.woken = append(s.woken, run.Name) }
	return s
}

func (s *slots) next(name string, status v1alpha1.RunStatus) *v1alpha1.Run {
	s.version++
	parts := strings.Split(name, "/")
	return &v1alpha1.Run{
		ObjectMeta: metav1.ObjectMeta{Namespace: parts[0], Name: parts[2], ResourceVersion: strconv.Itoa(s.version)},
		Spec:       v1alpha1.RunSpec{AutomationRef: v1alpha1.AutomationRef{Name: parts[1]}}, Status: status,
	}
}

func (s *slots) ask(name string) string { return s.take(s.next(name, v1alpha1.RunStatus{})) }

func (s *slots) end(name string) {
	s.observe(s.next(name, v1alpha1.RunStatus{Phase: v1alpha1.PhaseSucceeded}))
}

func TestAutomationsTakeTurnsAtTheSlots(t *testing.T) {
	for _, overall := range []int{1, 3} {
		s := newSlots(Caps{Overall: overall})
		for i := range 10_000 {
			s.ask(fmt.Sprintf("a/batch/%05d", i))
		}
		s.end("a/batch/00000")
		s.ask("a/nightly/slot")
		s.end("a/batch/00001")
		s.end("a/batch/00002")
		// With one slot, the batch had been waiting for longer. With more, it holds more.
		if at := slices.Index(s.woken, "slot"); at != map[int]int{1: 2, 3: 1}[overall] || s.held != overall {
			t.Errorf("with %d slots, %d are held, and were given to %v", overall, s.held, s.woken)
		}
	}
}

func TestAFullNamespaceHoldsUpNoOther(t *testing.T) {
	s := newSlots(Caps{Overall: 2, PerNamespace: 1})
	got := []string{s.ask("a/x/a1"), s.ask("a/y/a2"), s.ask("b/x/b1"), s.ask("c/x/c1")}
	if got[0] != "" || !strings.Contains(got[1], "the namespace is at its cap of 1") || got[2] != "" || !strings.Contains(got[3], "the cluster is at its cap of 2") {
		t.Errorf("%q", got)
	}
	for _, name := range []string{"b/x/b1", "a/x/a1", "a/y/a2"} {
		s.end(name)
	}
	s.forget(client.ObjectKey{Namespace: "c", Name: "c1"})
	if !slices.Equal(s.woken, []string{"c1", "a2"}) || s.held+len(s.places)+len(s.tenants)+len(s.inNamespace) != 0 {
		t.Errorf("woke %v, and left %+v", s.woken, s.capacity)
	}
}

func TestAStaleRunFreesNoSlot(t *testing.T) {
	s := newSlots(Caps{Overall: 1})
	older, admitted := s.next("a/x/first", v1alpha1.RunStatus{}), s.next("a/x/first", v1alpha1.RunStatus{})
	s.take(admitted)
	s.ask("a/x/second")
	if s.observe(older, admitted); len(s.woken) > 0 {
		t.Fatalf("woke %v", s.woken)
	}
	s.observe(s.next("a/x/first", v1alpha1.RunStatus{Attempt: &v1alpha1.Attempt{}, RetryTime: &metav1.Time{}}))
	if !slices.Equal(s.woken, []string{"second"}) {
		t.Errorf("a revoked attempt woke %v", s.woken)
	}
}

// capped has the manager serve only this namespace, with one slot.
func (s *space) capped() {
	restart := func(options func(*Options)) {
		stopManager()
		adjustOptions = options
		startManager()
	}
	restart(func(o *Options) { o.Caps, o.Namespaces = Caps{PerNamespace: 1}, []string{s.name} })
	s.Cleanup(func() { restart(func(*Options) {}) })
}

func TestOneSlotAcrossARestartAndAnExploration(t *testing.T) {
	s := newSpace(t)
	s.capped()
	s.apply(portalSecret, modelSecret, ownScript, strings.Replace(scripted, "invoices", "other", 1))
	other := await(s, "other", func(a *v1alpha1.Automation) bool { return a.Status.LastRun != nil }).Status.LastRun.Name
	s.job(other)
	s.apply(prompted)
	explorer := s.run(firstRun, v1alpha1.PhasePending, v1alpha1.ReasonWaitingForCapacity)
	if s.reads(explorer, kstatus.InProgressStatus); !strings.Contains(explorer.Status.Message, "--max-active-runs-per-namespace") {
		t.Error(explorer.Status.Message)
	}
	s.apply(runOf("a-follower", ""))
	s.run("a-follower", v1alpha1.PhasePending, v1alpha1.ReasonWaitingForExploration)

	stopManager()
	s.apply(strings.Replace(runOf("late", ""), "invoices", "other", 1))
	startManager()
	s.ok(s.patch(s.run("late", v1alpha1.PhasePending, v1alpha1.ReasonWaitingForCapacity), `spec: {cancel: true}`))
	s.run("late", v1alpha1.PhaseCancelled, v1alpha1.ReasonCancelled)
	s.run(firstRun, v1alpha1.PhasePending, v1alpha1.ReasonWaitingForCapacity)

	s.pass(other)
	_, runner, _ := s.claim(firstRun)
	s.ok(runner.Finish(t.Context(), protocol.Result{Script: parse[*v1alpha1.ScriptSpec](scriptSpec)}))
	s.pass("a-follower")
	s.run("a-follower", v1alpha1.PhaseSucceeded, "")
}

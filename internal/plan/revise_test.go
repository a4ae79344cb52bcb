package plan

import (
	"fmt"
	"strings"
	"testing"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

func TestWhichRevisionsWaitForReview(t *testing.T) {
	none, review := func(*world) {}, spec(`policy: {learning: Review}`)
	pin := func(w *world) { w.Automation.Spec.ScriptRef = RefTo(w.scripts["mine"]) }
	approval := func(w *world) { w.scripts["mine"].Spec.Steps[1].Risk = v1alpha1.RiskApproval }
	committed := func(w *world) { w.Run.Status.Runner = &v1alpha1.RunnerStatus{Approvals: 1} }
	const newClick = `{action: click, target: {text: OK}}`
	for name, c := range map[string]struct {
		world func(*world)
		edit  func(*v1alpha1.ScriptSpec)
		why   string
	}{
		"a new target":               {none, retarget(1, "Start"), ""},
		"a new click":                {none, insert(newClick), ""},
		"an approval step's target":  {approval, retarget(1, "Start"), ""},
		"a new target, with a yes":   {committed, retarget(1, "Start"), ""},
		"fingerprints, under Review": {review, fingerprint("Open"), ""},
		"under Review":               {review, retarget(1, "Start"), "learning is Review"},
		"another fingerprint":        {func(w *world) { review(w); fingerprint("Old")(&w.scripts["mine"].Spec) }, fingerprint("New"), "learning is Review"},
		"pinned":                     {pin, fingerprint("Open"), "pins a digest"},
		"a new approval step":        {none, insert(`{action: click, target: {text: Buy}, risk: approval}`), "step 2 is a new approval step"},
		"a new click, with a yes":    {committed, insert(newClick), "may be the approval step"},
		"a lowered risk":             {approval, func(s *v1alpha1.ScriptSpec) { s.Steps[1].Risk = "" }, "lost its risk"},
		"a secret":                   {none, insert(`{action: fill, target: {label: Note}, value: "{{ password }}"}`), "secret password"},
	} {
		s := newSchool(t, spec(`scriptRef: {name: mine}`), c.world)
		learned := s.revise(c.edit)
		why := s.Automation.Status.Revisions[0].Review
		if !strings.Contains(why, c.why) || (s.replays() == learned.Name) != (c.why == "") {
			t.Errorf("%s: Runs replay %s, and the review is for %q", name, s.replays(), why)
		}
	}
}

func TestNothingIsKeptUnderNever(t *testing.T) {
	s := ownSchool(t, spec(`policy: {learning: Never}`))
	if s.revise(retarget(1, "Start")) != nil || s.revise(fingerprint("Open")) != nil || s.replays() != "mine" {
		t.Errorf("%+v", s.Automation.Status)
	}
}

func TestConcurrentRevisions(t *testing.T) {
	s := ownSchool(t)
	a, b, clash, same := s.begin(), s.begin(), s.begin(), s.begin()
	first := s.end(a, a.edited(retarget(1, "Start")))
	merged := s.end(b, b.edited(retarget(2, "On")))
	if s.end(clash, clash.edited(retarget(1, "Begin"))) != nil || s.end(same, same.edited(retarget(2, "On"))) != nil {
		t.Error("a clash, or a change that is there already, made a revision")
	}
	steps := s.begin().work.Script.Steps
	if steps[1].Target.Text != "Start" || steps[2].Target.Text != "On" || b.Run.Status.Learned.Name != merged.Name || clash.Run.Status.Learned != nil ||
		!strings.HasPrefix(merged.Annotations[AnnotationParent], first.Name+"@sha256:") || !strings.HasPrefix(merged.Annotations[AnnotationChanges], "it was renamed\n") {
		t.Errorf("%+v", merged)
	}
}

func (s *school) play(record string) {
	for _, mark := range record {
		s.end(s.begin(), map[rune]protocol.Result{'F': failed("AssertionFailed", v1alpha1.Usage{}), 'o': failed("SiteUnavailable", v1alpha1.Usage{})}[mark])
	}
}

func TestARevisionThatDoesWorseIsRolledBack(t *testing.T) {
	for _, c := range []struct {
		before, after string
		back          bool
	}{
		{"PPPP", "FFF", true}, {"PPPP", "FPFPF", true}, {"PPPP", "FF", false}, {"PPPP", "oooF", false},
		{"FFFFFF", "PFFF", false}, {"PPPP", "PPPPPPPPFFFFFFFFF", false},
	} {
		s := ownSchool(t)
		s.play(c.before)
		s.revise(retarget(1, "Start"))
		if s.play(c.after); (s.replays() == "mine") != c.back {
			t.Errorf("%s and then %s: Runs replay %s", c.before, c.after, s.replays())
		}
	}
	s := ownSchool(t)
	s.revise(retarget(1, "Start"))
	s.revise(fingerprint("Start"))
	s.play("FFF")
	again := s.revise(func(spec *v1alpha1.ScriptSpec) { retarget(1, "Start")(spec); fingerprint("Other")(spec) })
	if again != nil || s.replays() != "mine" {
		t.Errorf("Runs replay %s", s.replays())
	}
	if other := s.revise(retarget(1, "Begin")); s.replays() != other.Name {
		t.Error("another repair was refused too")
	}
}

func TestOrders(t *testing.T) {
	s := ownSchool(t, spec(`policy: {learning: Review}`))
	good, bad := s.revise(retarget(1, "Start")), s.revise(retarget(1, "Stop"))
	if s.revise(retarget(1, "Start")) != nil {
		t.Error("the same change waits twice")
	}
	for i, c := range []struct {
		verb             string
		script           *v1alpha1.Script
		refusal, replays string
	}{
		{Promote, s.scripts["mine"], "no revision", "mine"},
		{Rollback, bad, "", "mine"},
		{Rollback, bad, "neither active nor in review", "mine"},
		{Promote, good, "", good.Name},
		{Rollback, good, "", "mine"},
		{Promote, good, "", good.Name},
	} {
		err := Obey(t.Context(), s.Request, Order{Verb: c.verb, Script: *RefTo(c.script)})
		if (err == nil) != (c.refusal == "") || !strings.Contains(fmt.Sprint(err), c.refusal) || s.replays() != c.replays {
			t.Fatalf("order %d: Runs replay %s (%v)", i, s.replays(), err)
		}
	}
	s.Automation.Spec.ScriptRef = RefTo(s.scripts["mine"])
	if err := Obey(t.Context(), s.Request, Order{Verb: Promote, Script: *RefTo(bad)}); !strings.Contains(fmt.Sprint(err), "pins a digest") {
		t.Errorf("under a pin: %v", err)
	}
}

func TestPruneKeepsWhatIsNeeded(t *testing.T) {
	s := ownSchool(t)
	used, reviewed := s.revise(retarget(1, "Used")), s.revise(retarget(1, "Reviewed"))
	waiting := s.revise(insert(`{action: click, target: {text: Buy}, risk: approval}`))
	var parent, active *v1alpha1.Script
	for i := range 20 {
		parent, active = active, s.revise(retarget(1, fmt.Sprint("Name ", i)))
		Prune(s.Automation, func(name string) bool { return name == used.Name })
	}
	status := &s.Automation.Status
	for _, needed := range []*v1alpha1.Script{used, reviewed, waiting, parent, active} {
		if FindRevision(status, RefTo(needed)) == nil || len(status.Revisions) != maxRevisions {
			t.Fatalf("%s is not among %d revisions", needed.Spec.Steps[1].Target.Text, len(status.Revisions))
		}
	}
}

func TestAFailedRepairIsTriedOnlyOnceMore(t *testing.T) {
	s := ownSchool(t)
	runs := []*pupil{s.begin(), s.begin(), s.begin()}
	ask := func(p *pupil) *protocol.Turn {
		turn, err := TakeTurn(t.Context(), p.Request, p.Run.Status.Script, p.decision.Source)
		s.ok(err)
		return turn
	}
	for i, p := range runs[:2] {
		if turn := ask(p); turn == nil || *turn != (protocol.Turn{}) || ask(runs[2]) != nil {
			t.Fatalf("Run %d got %+v, or not alone", i, turn)
		}
		s.end(p, failed("TargetNotFound", paid))
	}
	if turn := ask(runs[2]); !strings.Contains(turn.Refused, "2 Runs paid") {
		t.Errorf("%+v", turn)
	}
}

func TestStatisticsAreBoundedAndKeepTheTroubled(t *testing.T) {
	s := ownSchool(t)
	for range 2 {
		var result protocol.Result
		for i := range 1000 {
			result.Steps = append(result.Steps, protocol.StepFacts{Key: fmt.Sprint(i), Title: strings.Repeat("x", 1000), Taken: 3})
		}
		result.Steps[500].Rung = v1alpha1.RecoveryModel
		s.end(s.begin(), result)
	}
	steps := s.Automation.Status.Statistics.Steps
	if first := steps[0]; len(steps) != maxStepStatistics || first.Key != "500" || first.Recoveries.Model != 2 || first.Taken != 2 || len(first.Title) > maxTitle {
		t.Errorf("%d steps, the first being %+v", len(steps), first)
	}
}

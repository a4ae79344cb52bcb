package plan

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

// school takes an Automation through many Runs, as either host does.
type school struct {
	*world
	t    *testing.T
	runs int
}

// pupil is a Run that has begun.
type pupil struct {
	Request
	decision Decision
	work     protocol.Work
}

var paid = v1alpha1.Usage{ModelCalls: 2, InputTokens: 900, OutputTokens: 100}

func newSchool(t *testing.T, changes ...func(*world)) *school {
	s := &school{world: newWorld(), t: t}
	s.Now = time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	s.scripts["mine"].Spec.Steps = slices.Insert(s.scripts["mine"].Spec.Steps, 1, click("Open"), click("Next"))
	for _, change := range changes {
		change(s.world)
	}
	return s
}

func ownSchool(t *testing.T, changes ...func(*world)) *school {
	return newSchool(t, append(changes, spec(`scriptRef: {name: mine}`))...)
}

func click(name string) v1alpha1.Step {
	return v1alpha1.Step{Action: v1alpha1.ActionClick, Intent: name, Target: &v1alpha1.Target{Locator: v1alpha1.Locator{Text: name}}}
}

func (s *school) ok(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *school) begin() *pupil {
	s.t.Helper()
	s.runs++
	p := &pupil{Request: s.Request}
	p.Run = s.Run.DeepCopy()
	p.Run.Name, p.Run.UID = fmt.Sprint("run-", s.runs), types.UID(fmt.Sprint("uid-", s.runs))
	var err error
	p.decision, err = Decide(s.t.Context(), p.Request)
	s.ok(err)
	p.work, err = Resolve(s.t.Context(), p.Request, p.decision)
	s.ok(err)
	Pin(p.Run, p.decision)
	return p
}

func (s *school) end(p *pupil, result protocol.Result) *v1alpha1.Script {
	s.t.Helper()
	learned, err := Learn(s.t.Context(), p.Request, Lesson{Source: p.decision.Source, Result: Judge(p.Run, result), Took: time.Second})
	s.ok(err)
	if learned != nil {
		s.scripts[learned.Name] = learned
	}
	return learned
}

// edited is the Result of a Run that passed with a change to its Script.
func (p *pupil) edited(edit func(*v1alpha1.ScriptSpec)) protocol.Result {
	spec := p.work.Script.DeepCopy()
	edit(spec)
	return protocol.Result{Script: spec, Changes: []string{"it was\nrenamed"}}
}

func (s *school) revise(edit func(*v1alpha1.ScriptSpec)) *v1alpha1.Script {
	s.t.Helper()
	p := s.begin()
	return s.end(p, p.edited(edit))
}

func (s *school) replays() string {
	s.t.Helper()
	return s.begin().decision.Script.Name
}

func retarget(step int, text string) func(*v1alpha1.ScriptSpec) {
	return func(s *v1alpha1.ScriptSpec) { s.Steps[step].Target.Text = text }
}

func fingerprint(name string) func(*v1alpha1.ScriptSpec) {
	return func(s *v1alpha1.ScriptSpec) { s.Steps[1].Target.Fingerprint = &v1alpha1.Fingerprint{Name: name} }
}

func insert(step string) func(*v1alpha1.ScriptSpec) {
	return func(s *v1alpha1.ScriptSpec) { s.Steps = slices.Insert(s.Steps, 1, parse[v1alpha1.Step](step)) }
}

func failed(reason v1alpha1.Reason, usage v1alpha1.Usage) protocol.Result {
	return protocol.Result{Failure: protocol.Fail(reason, "no"), Usage: usage}
}

const twoTasks = `{url: "", prompt: "", tasks: [{name: sign-in, url: "https://a.test", prompt: "Use {{ password }}"}, {name: get, url: "https://b.test", prompt: "Get {{ sign_in.id }}"}]}`

func TestTasksAreChecked(t *testing.T) {
	for says, change := range map[string]func(*v1alpha1.AutomationSpec){
		"either prompt or tasks": func(s *v1alpha1.AutomationSpec) { s.Prompt = "p" },
		"url and tasks":          func(s *v1alpha1.AutomationSpec) { s.Tasks[0].URL = "" },
		"an earlier task is":     func(s *v1alpha1.AutomationSpec) { s.Tasks[1].Name = "sign_in" },
		"an input is called":     func(s *v1alpha1.AutomationSpec) { s.Tasks[1].Name = "month" },
		"a meaning of its own":   func(s *v1alpha1.AutomationSpec) { s.Tasks[1].Name = "previous" },
		`"get" is not declared`:  func(s *v1alpha1.AutomationSpec) { s.Tasks[0].Prompt = "{{ get.id }}" },
		"tasks[1].url":           func(s *v1alpha1.AutomationSpec) { s.Tasks[1].URL = "b.test" },
		"tasks[1].prompt":        func(s *v1alpha1.AutomationSpec) { s.Tasks[1].Prompt = " " },
		"tasks[1].outputSchema":  func(s *v1alpha1.AutomationSpec) { s.Tasks[1].OutputSchema = parse[*v1alpha1.JSON](`{type: nothing}`) },
		"must have at most 32":   func(s *v1alpha1.AutomationSpec) { s.Tasks = slices.Repeat(s.Tasks, 17) },
		"both prices or neither": func(s *v1alpha1.AutomationSpec) {
			s.Model = parse[*v1alpha1.Model](`{provider: openai, name: m, inputPrice: "1"}`)
		},
		"spec.policy.learning: U": func(s *v1alpha1.AutomationSpec) { s.Policy.Learning = "auto" },
	} {
		a := newSchool(t, spec(twoTasks)).Automation
		change(&a.Spec)
		if got := Describe(ValidateAutomation(a)); !strings.Contains(got, says) {
			t.Errorf("want %q, got %q", says, got)
		}
	}
}

func TestAnEditedTaskIsExploredWithTheEarlierScript(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*school)
		reused bool
	}{
		"edited":                     {func(*school) {}, true},
		"after a failed exploration": {func(s *school) { s.end(s.begin(), failed("ExplorationFailed", paid)) }, true},
		"asked to explore":           {func(s *school) { s.Run.Spec.Explore = true }, false},
		"an input fewer":             {func(s *school) { s.Automation.Spec.Inputs = s.Automation.Spec.Inputs[:2] }, false},
	} {
		s := newSchool(t, spec(twoTasks))
		first, learned := s.begin(), s.scripts["mine"].Spec.DeepCopy()
		if len(first.work.Tasks) != 2 || first.work.Allowed.String() != "a.test, b.test" || first.work.Script != nil {
			t.Fatalf("%+v", first.work)
		}
		learned.Inputs, learned.Tasks = append(learned.Inputs, v1alpha1.ScriptInput{Name: "count"}), []v1alpha1.LearnedTask{{Name: "sign-in", Digest: "d"}}
		s.end(first, protocol.Result{Script: learned})
		s.Automation.Spec.Tasks[1].Prompt = "Other"
		c.change(s)
		if work := s.begin().work; work.Mode != v1alpha1.ModeExplore || (work.Script != nil) != c.reused {
			t.Errorf("%s: %s with %v", name, work.Mode, work.Script)
		}
	}
}

func TestOnlyAnotherSchemaRetiresAScript(t *testing.T) {
	s := newSchool(t)
	for i, c := range []struct {
		schema string
		want   v1alpha1.Mode
	}{{`{"type":"object","title":"a"}`, "Explore"}, {`{"title": "a", "type": "object"}`, "Replay"}, {`{"type":"array"}`, "Explore"}} {
		s.Automation.Spec.OutputSchema = &v1alpha1.JSON{Raw: []byte(c.schema)}
		p := s.begin()
		if s.end(p, protocol.Result{Script: &s.scripts["mine"].Spec}); p.work.Mode != c.want {
			t.Errorf("schema %d: %s", i, p.work.Mode)
		}
	}
}

func TestAFailingOutcomeTeachesOnce(t *testing.T) {
	s := newSchool(t)
	p, result := s.begin(), protocol.Result{Outcome: "Locked", Failure: protocol.Fail("Locked", "x"), Script: &s.scripts["mine"].Spec, Usage: paid}
	learned := s.end(p, result)
	p.Run.Status.Learned, p.Run.Status.Script = nil, nil
	if again := s.end(p, result); again != nil || s.replays() != learned.Name || p.Run.Status.Learned.Name != learned.Name ||
		s.Automation.Status.Statistics.Explorations.Count != 1 || s.Automation.Status.Backoff != nil {
		t.Errorf("%+v", s.Automation.Status)
	}
}

func TestALessonForAnOlderPromptIsDropped(t *testing.T) {
	s := newSchool(t)
	p := s.begin()
	spec(`prompt: Other`)(s.world)
	if s.end(p, protocol.Result{Script: &s.scripts["mine"].Spec}) != nil || s.Automation.Status.ActiveScript != nil {
		t.Errorf("%+v", s.Automation.Status)
	}
}

func TestBackoff(t *testing.T) {
	s := newSchool(t)
	held := func() bool { p := s.begin(); return HeldBack(p.Request, p.decision) != nil }
	s.end(s.begin(), failed("SiteUnavailable", v1alpha1.Usage{}))
	s.end(s.begin(), failed("Cancelled", paid))
	for _, minutes := range []time.Duration{0, 5, 10, 20, 40, 80, 160, 320, 640, 1280, 1440, 1440} {
		s.Now = s.Now.Add(time.Second)
		if held() {
			t.Fatalf("held back before the wait of %d minutes began", minutes)
		}
		s.end(s.begin(), failed("ExplorationFailed", paid))
		if s.Now = s.Now.Add(minutes*time.Minute - time.Second); minutes > 0 && !held() {
			t.Fatalf("not held back for %d minutes", minutes)
		}
	}
	if s.Run.Spec.Explore = true; held() {
		t.Error("a Run that asks to explore is held back")
	}
	s.Run.Spec.Explore = false
	if spec(`budget: {modelCalls: 80}`)(s.world); held() {
		t.Error("a new spec is held back")
	}
	if s.end(s.begin(), failed("ExplorationFailed", paid)); held() {
		t.Error("a new spec did not start afresh")
	}
}

func TestFailedRepairsTakeTheModelFromReplays(t *testing.T) {
	for name, asks := range map[string]bool{"a repair": false, "an ask step": true} {
		s := ownSchool(t)
		if asks {
			insert(`{action: ask, value: Why, saveAs: why}`)(&s.scripts["mine"].Spec)
		}
		s.end(s.begin(), failed("TargetNotFound", paid))
		s.end(s.begin(), protocol.Result{})
		s.end(s.begin(), failed("TargetNotFound", paid))
		if work := s.begin().work; (work.Model != nil) != asks || (work.Recovery == v1alpha1.RecoveryAgent) != asks {
			t.Errorf("%s: %s, with %v", name, work.Recovery, work.Model)
		}
	}
}

func TestCostsAreExactAndAddUp(t *testing.T) {
	s := newSchool(t)
	s.secrets["rote-model"].StringData["inputPrice"], s.secrets["rote-model"].StringData["outputPrice"] = "0.10\n", "15"
	p := s.begin()
	usage := protocol.Priced(paid, p.work.Model.Prices)
	p.Run.Status.Attempt = &v1alpha1.Attempt{EarlierUsage: v1alpha1.Usage{Cost: "9.99841"}}
	if usage.Cost != "0.00159" || TotalUsage(p.Run, usage).Cost != "10" || AcceptUsage(v1alpha1.Usage{Cost: "1e999999"}).Cost != "" {
		t.Errorf("%+v, and %+v in all", usage, TotalUsage(p.Run, usage))
	}
}

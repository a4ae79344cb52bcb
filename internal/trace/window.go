package trace

import (
	"cmp"
	"slices"

	"rote.dev/rote/api/v1alpha1"
)

// Window is one step, with the model calls that led to it and all that happened from its start until the next step's.
type Window struct {
	Step     int    `json:"step"`
	Position string `json:"position"`
	// Key is the same for the step in every Run and revision. The passes of a loop share it.
	Key    string `json:"key"`
	Task   string `json:"task,omitempty"`
	Tab    string `json:"tab,omitempty"`
	Frame  string `json:"frame,omitempty"`
	Action string `json:"action"`
	Intent string `json:"intent,omitempty"`
	// From is when the step began, and To when it ended or was last heard of.
	From float64 `json:"from"`
	To   float64 `json:"to"`
	// Before and After name the tab's pictures that are nearest to the action on each side.
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
	// BeforeStale says that an earlier action came between that picture and this step. AfterStale
	// says that the picture is older than this step's action, or that a later action came before it.
	BeforeStale bool `json:"beforeStale,omitempty"`
	AfterStale  bool `json:"afterStale,omitempty"`
	// BeforeAt and AfterAt are the times of the pictures.
	BeforeAt float64 `json:"beforeAt,omitempty"`
	AfterAt  float64 `json:"afterAt,omitempty"`
	// Viewport is the size of the area that the pictures show and the boxes are in.
	Viewport Size `json:"viewport,omitzero"`
	// Structure is the index in Trace.Events of the tab's newest outline by the window's end, or 0 for none.
	// That event's Step says whether it is an earlier step's.
	Structure int   `json:"structure,omitempty"`
	Class     Class `json:"class"`
	// Proposal, Decision and Result are the last of their kinds.
	Proposal *Proposal `json:"proposal,omitempty"`
	Decision *Decision `json:"decision,omitempty"`
	Result   *Result   `json:"result,omitempty"`
	// Events are indexes into Trace.Events.
	Events []int `json:"events"`

	// acted is the index of the event after which the action was sent, or else of the step's last word.
	acted int
	// asked says that a person was asked.
	asked bool
}

// Class is how a step went.
type Class string

// The classes.
const (
	ClassPassed  Class = "passed"
	ClassSkipped Class = "skipped"
	// ClassWrong is a step that was confident and allowed, and then it or the check after it failed.
	ClassWrong     Class = "wrong"
	ClassBlocked   Class = "blocked"
	ClassEscalated Class = "escalated"
	ClassFailed    Class = "failed"
	// ClassRunning is the last step of an attempt that is under way.
	ClassRunning Class = "running"
)

const mainTab = "main"

// link groups the events into windows.
func (t *Trace) link(underWay bool) {
	t.Steps = []Window{}
	outlines := map[string]int{}
	places := map[int]int{}
	// thoughts are the model calls since the last step ended. They belong to the step that they led to.
	var thoughts []int
	var w *Window
	for i, e := range t.Events {
		if e.Kind == KindStructure {
			outlines[e.Tab] = i
		}
		if e.Kind == KindModel && (w == nil || w.Result != nil) {
			thoughts = append(thoughts, i)
			continue
		}
		if e.Step <= 0 {
			continue
		}
		// A window does not depend on its first event, which may be the corrupt one.
		if _, known := places[e.Step]; !known {
			tab := cmp.Or(e.Tab, mainTab)
			places[e.Step] = len(t.Steps)
			t.Steps = append(t.Steps, Window{Step: e.Step, Task: e.Task, Tab: tab, Frame: MainFrame, From: e.At, Structure: outlines[tab], Events: thoughts, acted: i})
			thoughts = nil
		}
		w = &t.Steps[places[e.Step]]
		w.take(i, e)
	}
	if w != nil {
		w.Events = append(w.Events, thoughts...)
		slices.Sort(w.Events)
	}
	t.classify(underWay)
	t.illustrate()
}

func (w *Window) take(i int, e Event) {
	w.Events = append(w.Events, i)
	if w.Result == nil {
		w.To = max(e.At, w.From)
	}
	switch e.Kind {
	case KindStep:
		if step := DataOf[Step](e); step != nil {
			w.Position, w.Key, w.Action, w.Intent = step.Position, cmp.Or(step.Key, step.Position), string(step.Action), step.Intent
		}
	case KindProposal:
		if w.Proposal, w.Frame, w.acted = DataOf[Proposal](e), cmp.Or(e.Frame, MainFrame), i; w.Proposal != nil {
			w.Viewport = w.Proposal.Viewport
		}
	case KindDecision:
		w.Decision, w.acted = DataOf[Decision](e), i
	case KindResult:
		if w.Result = DataOf[Result](e); !w.acts() {
			w.acted = i
		}
	case KindQuestion:
		w.asked = true
	case KindStructure:
		if e.Tab == w.Tab {
			w.Structure = i
		}
	}
}

// acts reports a step that may have changed the page.
func (w *Window) acts() bool {
	if w.Decision == nil || w.Decision.Verdict != VerdictAllowed {
		return false
	}
	return w.Result == nil || w.Result.Dispatched || len(w.Result.Changed) > 0
}

func (w *Window) failed() bool {
	return w.Result != nil && w.Result.Error != "" && w.Result.Outcome == ""
}

func (t *Trace) classify(underWay bool) {
	end := t.End()
	// suspect is the last action, until a check has borne it out.
	var suspect *Window
	for i := range t.Steps {
		w := &t.Steps[i]
		w.Class = w.class(end == nil && underWay)
		check := w.Action == string(v1alpha1.ActionAssert)
		switch {
		case check && w.failed() && suspect != nil && suspect.Class == ClassPassed:
			suspect.Class = ClassWrong
		case w.acts():
			suspect = w
		case check && w.Class == ClassPassed:
			suspect = nil
		}
	}
}

func (w *Window) class(open bool) Class {
	switch {
	case w.Decision != nil && w.Decision.Verdict == VerdictBlocked, w.Result != nil && w.Result.Reason == v1alpha1.ReasonOriginNotAllowed:
		return ClassBlocked
	case w.failed() && w.acts() && w.Result.Reason != "" && w.Result.Reason != v1alpha1.ReasonCancelled:
		return ClassWrong
	case w.asked, w.Decision != nil && w.Decision.Verdict == VerdictEscalated:
		return ClassEscalated
	case w.Result == nil && open:
		return ClassRunning
	case w.Result == nil, w.failed():
		return ClassFailed
	case w.Result.Skipped:
		return ClassSkipped
	}
	return ClassPassed
}

// illustrate gives each window its pictures.
func (t *Trace) illustrate() {
	// Both hold indexes into the events, by tab.
	shots, actions := map[string][]int{}, map[string][]int{}
	pictures := map[int]*Picture{}
	for i, e := range t.Events {
		if e.Kind != KindPicture {
			continue
		}
		if p := DataOf[Picture](e); p != nil && t.pictures[p.Name] != nil {
			shots[e.Tab], pictures[i] = append(shots[e.Tab], i), p
		}
	}
	for _, w := range t.Steps {
		if w.acts() {
			actions[w.Tab] = append(actions[w.Tab], w.acted)
		}
	}
	// A step's guards begin after it, and act before it.
	for _, acted := range actions {
		slices.Sort(acted)
	}
	for i := range t.Steps {
		w := &t.Steps[i]
		shots, actions := shots[w.Tab], actions[w.Tab]
		if len(shots) == 0 {
			continue
		}
		earlier, _ := slices.BinarySearch(actions, w.acted)
		later, _ := slices.BinarySearch(actions, w.acted+1)
		previous, next := -1, len(t.Events)
		if earlier > 0 {
			previous = actions[earlier-1]
		}
		if later < len(actions) {
			next = actions[later]
		}
		first, _ := slices.BinarySearch(shots, w.acted)
		beyond, _ := slices.BinarySearch(shots, next)
		before, after := first-1, min(first, len(shots)-1)
		if beyond > first {
			// The last picture before the next action shows the page when it had done most about this one.
			after = beyond - 1
		}
		if fresh := before >= 0 && shots[before] > previous; !w.acts() && beyond > first && !fresh {
			before = first
		} else if !w.acts() && beyond == first && fresh {
			after = before
		}
		if before >= 0 {
			at := shots[before]
			w.Before, w.BeforeAt, w.BeforeStale = pictures[at].Name, t.Events[at].At, at < previous
		}
		at := shots[after]
		w.After, w.AfterAt, w.AfterStale = pictures[at].Name, t.Events[at].At, at > next || at < previous || w.acts() && at < w.acted
		w.Viewport = cmp.Or(w.Viewport, pictures[at].Viewport)
	}
}

// Failure returns the step at which the attempt failed, or nil if it did not, or took no step.
func (t *Trace) Failure() *Window {
	end := t.End()
	if len(t.Steps) == 0 || end != nil && end.Failure == nil {
		return nil
	}
	last := &t.Steps[len(t.Steps)-1]
	if end == nil && !last.failed() {
		return nil
	}
	// A failure names its step, which is not the last if a recovery has taken more.
	for i := len(t.Steps) - 1; end != nil && i >= 0; i-- {
		if w := &t.Steps[i]; w.failed() && w.Result.Error == end.Failure.Message {
			return w
		}
	}
	return last
}

package trace

import (
	"encoding/json"
	"time"

	"rote.dev/rote/api/v1alpha1"
)

// Start is the first event: the call that started the Run, and what it asked for.
type Start struct {
	Version int           `json:"version"`
	Time    time.Time     `json:"time"`
	Run     RunID         `json:"run"`
	Mode    v1alpha1.Mode `json:"mode,omitempty"`
	Call    Call          `json:"call,omitzero"`
	// URL, Prompt and the tasks' are templates.
	URL    string          `json:"url,omitempty"`
	Prompt string          `json:"prompt,omitempty"`
	Tasks  []v1alpha1.Task `json:"tasks,omitempty"`
	// Inputs are those that are not secret. Secrets and Files name the others.
	Inputs  map[string]json.RawMessage `json:"inputs,omitempty"`
	Secrets []string                   `json:"secrets,omitempty"`
	Files   []string                   `json:"files,omitempty"`
	// Script is the digest of the Script that the attempt began with.
	Script string `json:"script,omitempty"`
	DryRun bool   `json:"dryRun,omitempty"`
}

// RunID names one attempt of a Run.
type RunID struct {
	Namespace  string `json:"namespace"`
	Automation string `json:"automation"`
	Name       string `json:"name"`
	UID        string `json:"uid"`
	Attempt    int32  `json:"attempt"`
	// Series is the name that the ledger knows the Run by: its own, or that of the Run which it retries.
	Series string `json:"series"`
}

// Call is what started a Run.
type Call struct {
	// By is one of the By constants.
	By string `json:"by,omitempty"`
	// Client is the program that made the call, in its own words.
	Client  string    `json:"client,omitempty"`
	RetryOf string    `json:"retryOf,omitempty"`
	Time    time.Time `json:"time,omitzero"`
}

// What can start a Run.
const (
	ByCLI     = "cli"
	BySDK     = "sdk"
	ByTrigger = "trigger"
	// ByObject is a Run that someone created on a cluster.
	ByObject = "object"
)

// Lifecycle is a stage of the attempt around its steps. One that was over before the trace began is at 0.
type Lifecycle struct {
	// Stage is one of the Stage constants.
	Stage string `json:"stage"`
	// Time is when it began, and MS how long it took.
	Time   time.Time `json:"time,omitzero"`
	MS     float64   `json:"ms,omitempty"`
	Detail string    `json:"detail,omitempty"`
	Error  string    `json:"error,omitempty"`
}

// Stage returns a stage that lasted from one time to another.
func Stage(name string, from, to time.Time, detail string) Lifecycle {
	return Lifecycle{Stage: name, Time: from.UTC(), MS: Milliseconds(max(to.Sub(from), 0)), Detail: detail}
}

// The stages, in their order.
const (
	StagePod     = "pod"
	StageClaim   = "claim"
	StageChrome  = "chrome"
	StageAttach  = "attach"
	StageCleanup = "cleanup"
	// StageStatus is what the Run's status says, where no runner could say it.
	StageStatus = "status"
)

// Step opens a step's window.
type Step struct {
	// Position is where the step stands in its Script, such as "step 5".
	Position string `json:"position"`
	// Key is the same for the step in every Run and revision. The passes of a loop share it.
	Key    string          `json:"key,omitempty"`
	Action v1alpha1.Action `json:"action"`
	Intent string          `json:"intent,omitempty"`
}

// Proposal is what an action would do, and to what.
type Proposal struct {
	Action v1alpha1.Action  `json:"action"`
	Target *v1alpha1.Target `json:"target,omitempty"`
	Values []string         `json:"values,omitempty"`
	// Element is the one that was chosen. A step that failed at its target has none, or the one that was not ready.
	Element *Element `json:"element,omitempty"`
	// Rivals are the other matches, what the page has in place of a missing target, or a repair's runners-up.
	Rivals []Element `json:"rivals,omitempty"`
	// Viewport is the size of the area that the boxes are in.
	Viewport Size `json:"viewport,omitzero"`
	// Candidates counts the elements that were considered, Confidence is from 0 to 1, and Evidence says what it rests on.
	Candidates int               `json:"candidates,omitempty"`
	Confidence float64           `json:"confidence,omitempty"`
	Evidence   string            `json:"evidence,omitempty"`
	Rung       v1alpha1.Recovery `json:"rung,omitempty"`
}

// Element is an element of a page.
type Element struct {
	Role string `json:"role,omitempty"`
	Tag  string `json:"tag,omitempty"`
	Name string `json:"name,omitempty"`
	// Near is the text of the row or dialog that it is in.
	Near   string `json:"near,omitempty"`
	Origin string `json:"origin,omitempty"`
	Box    Box    `json:"box,omitzero"`
	// Score is what a repair gave it.
	Score float64 `json:"score,omitempty"`
	// Why says what makes it a rival, or what is wrong with it.
	Why string `json:"why,omitempty"`
}

// Box is a place in the viewport, in CSS pixels.
type Box struct {
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
}

// Size is that of a viewport, in CSS pixels.
type Size struct {
	Width  int `json:"width"`
	Height int `json:"height"`
}

// Verdict is whether an action was let through.
type Verdict string

// The verdicts.
const (
	VerdictAllowed   Verdict = "allowed"
	VerdictBlocked   Verdict = "blocked"
	VerdictEscalated Verdict = "escalated"
)

// Decision is whether an action was let through, and why.
type Decision struct {
	Risk    v1alpha1.Risk `json:"risk"`
	Why     string        `json:"why"`
	Checks  []string      `json:"checks,omitempty"`
	Verdict Verdict       `json:"verdict"`
	Because string        `json:"because,omitempty"`
}

// Result is what came of a step.
type Result struct {
	MS         float64 `json:"ms"`
	Skipped    bool    `json:"skipped,omitempty"`
	Dispatched bool    `json:"dispatched"`
	URL        string  `json:"url,omitempty"`
	// Changed says what the step changed, and Repeatable whether it could be tried again without harm.
	Changed    []string `json:"changed,omitempty"`
	Repeatable bool     `json:"repeatable"`
	// Outcome is set by a step that ends the Run with one. Error then says what led to it.
	Outcome string          `json:"outcome,omitempty"`
	Reason  v1alpha1.Reason `json:"reason,omitempty"`
	Error   string          `json:"error,omitempty"`
}

// Failure is why an attempt failed.
type Failure struct {
	Reason  v1alpha1.Reason `json:"reason"`
	Message string          `json:"message"`
}

// End is the last event.
type End struct {
	Failure *Failure       `json:"failure,omitempty"`
	Outcome string         `json:"outcome,omitempty"`
	Usage   v1alpha1.Usage `json:"usage"`
}

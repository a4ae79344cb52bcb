package protocol

import "rote.dev/rote/api/v1alpha1"

// MaxStepFacts is how many steps a Result tells of.
const MaxStepFacts = 600

// StepFacts is how one step of a replayed Script went, over all its passes in an attempt.
type StepFacts struct {
	// Key stays the same when a revision moves the step or gives it another target.
	Key string `json:"key"`
	// Title is the step's position and intent, as templates.
	Title string `json:"title"`
	// Taken, Skipped and Failed count its passes.
	Taken   int32 `json:"taken,omitempty"`
	Skipped int32 `json:"skipped,omitempty"`
	Failed  int32 `json:"failed,omitempty"`
	// When is the condition under which it is taken.
	When string `json:"when,omitempty"`
	// Rung is the highest that it needed, if any.
	Rung v1alpha1.Recovery `json:"rung,omitempty"`
	// Alternative counts from 1 the alternative target that it used, if any.
	Alternative int32 `json:"alternative,omitempty"`
	MS          int64 `json:"ms"`
}

// Turn is the answer to a Run that wants to repair its Script with a model.
type Turn struct {
	// Script is what another Run has learned meanwhile. If it is nil, and Refused is empty, the turn is this Run's.
	Script *v1alpha1.ScriptSpec `json:"script,omitempty"`
	// Refused says why the Run must do without the model, as after another's repair has just failed.
	Refused string `json:"refused,omitempty"`
	// Budget, if set, replaces that of the Work. It is what the batch of a child Run has left.
	Budget *Budget `json:"budget,omitempty"`
}

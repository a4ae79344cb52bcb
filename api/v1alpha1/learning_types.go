package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Learning says whether a repaired Script becomes the active one.
//
// +kubebuilder:validation:Enum=Auto;Review;Never
type Learning string

// The learning policies.
const (
	LearningAuto   Learning = "Auto"
	LearningReview Learning = "Review"
	LearningNever  Learning = "Never"
)

// Revision is a Script that a Run of the Automation has learned.
type Revision struct {
	ScriptRef `json:",inline"`
	// Parent is the Script that it was made from, or that it was to replace.
	// +optional
	Parent *ScriptRef `json:"parent,omitempty"`
	// Source is the digest of what it was learned from.
	Source string `json:"source"`
	// Run is the Run that learned it.
	Run  string      `json:"run"`
	Time metav1.Time `json:"time"`
	// Essence is its digest apart from fingerprints. A revision that only adds fingerprints has none.
	// +optional
	Essence string `json:"essence,omitempty"`
	// Review says why it waits for a person to promote it.
	// +optional
	Review string `json:"review,omitempty"`
	// RolledBack says why it was taken out of use.
	// +optional
	RolledBack string `json:"rolledBack,omitempty"`
	// Fallback is the Script that it took the place of, not counting those that differ only in fingerprints.
	// +optional
	Fallback *ScriptRef `json:"fallback,omitempty"`
	// Baseline is how the last Runs of Fallback went, as in status.recent.
	// +optional
	Baseline string `json:"baseline,omitempty"`
}

// OrderStatus says how an order to promote or roll back went.
type OrderStatus struct {
	ID string `json:"id"`
	// Refused says why it was not carried out.
	// +optional
	Refused string `json:"refused,omitempty"`
}

// Backoff holds the model back after Runs that paid for it and failed.
type Backoff struct {
	// Failures counts those Runs.
	Failures int32 `json:"failures"`
	// Until is when a Run may use the model again.
	Until metav1.Time `json:"until"`
	// Run is the last of them, and Reason is why it failed.
	Run    RunRef `json:"run"`
	Reason Reason `json:"reason"`
	// Spec is the digest of the spec that they had. Another spec starts afresh.
	Spec string `json:"spec"`
}

// Statistics sum up the attempts since the prompt or the user's Script last changed.
type Statistics struct {
	// Explorations are those that yielded a Script.
	// +optional
	Explorations Tally `json:"explorations,omitzero"`
	// Replays are those that passed.
	// +optional
	Replays Tally `json:"replays,omitzero"`
	// FailedReplays are the others.
	// +optional
	FailedReplays Tally `json:"failedReplays,omitzero"`
	// Steps holds at most 100 steps, and prefers those that have failed, been recovered or been skipped.
	// +optional
	Steps []StepStatistics `json:"steps,omitempty"`
}

// Tally is what some attempts took together.
type Tally struct {
	Count        int64 `json:"count"`
	Milliseconds int64 `json:"milliseconds"`
	// +optional
	Usage Usage `json:"usage,omitzero"`
}

// StepStatistics counts the replays in which one step went each way.
type StepStatistics struct {
	// Key stays the same when a revision moves the step or gives it another target.
	Key   string `json:"key"`
	Title string `json:"title"`
	// When is the condition under which it is taken.
	// +optional
	When string `json:"when,omitempty"`
	// Reached counts the replays that came to it.
	Reached int64 `json:"reached"`
	// +optional
	Taken int64 `json:"taken,omitempty"`
	// +optional
	Skipped int64 `json:"skipped,omitempty"`
	// +optional
	Failed int64 `json:"failed,omitempty"`
	// Alternative counts the replays that used one of its alternative targets.
	// +optional
	Alternative int64 `json:"alternative,omitempty"`
	// +optional
	Recoveries   Recoveries `json:"recoveries,omitzero"`
	Milliseconds int64      `json:"milliseconds"`
	// LastReplay is the number of the last replay that came to it.
	LastReplay int64 `json:"lastReplay"`
}

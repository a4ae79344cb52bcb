package protocol

import (
	"encoding/json"
	"fmt"
	"slices"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/trace"
)

// The artifacts of a Run, by their names under its prefix.
const (
	TraceFile    = trace.EventsFile
	PicturesFile = trace.PicturesFile
	// LastPictureFile shows the page as a failed Run left it.
	LastPictureFile = "last.jpg"
	OutputFile      = "output.json"
	// FilesFolder holds the downloads.
	FilesFolder = "files/"
)

// MaxInlineOutput is the most output, in bytes, that a Result and a Run's status hold.
const MaxInlineOutput = 4 << 10

// Result is how an attempt ended. Everything in it is redacted.
type Result struct {
	// Failure is nil when the attempt succeeded.
	Failure *Failure `json:"failure,omitempty"`
	// Outcome is the code with which the attempt ended, if any. One that is no success comes with a Failure.
	Outcome string `json:"outcome,omitempty"`
	// Message says what led to an Outcome that is a success.
	Message string `json:"message,omitempty"`
	// Script is what the attempt learned: by exploring, or as a revision of the Script that it replayed.
	// An attempt that failed has one only if it ended in a declared outcome.
	Script *v1alpha1.ScriptSpec `json:"script,omitempty"`
	// Adopted is the digest of the Script from a Turn that the attempt went on with, if any.
	Adopted string `json:"adopted,omitempty"`
	// Changes gives the reason for each change of a revision. Fingerprints alone have none.
	Changes    []string            `json:"changes,omitempty"`
	Recoveries v1alpha1.Recoveries `json:"recoveries,omitzero"`
	// Steps tells how the steps of a replay went.
	Steps []StepFacts `json:"steps,omitempty"`
	// Output is left out above MaxInlineOutput. OutputFile always has it.
	Output json.RawMessage `json:"output,omitempty"`
	// Files are stored under FilesFolder, and have no URL yet.
	Files []v1alpha1.File `json:"files,omitempty"`
	Usage v1alpha1.Usage  `json:"usage"`
	// StoreError says why the artifacts were not all stored. A verdict never has one.
	StoreError string `json:"storeError,omitempty"`
}

// Failure is an error with the reason that a Run shows for it.
type Failure struct {
	Reason  v1alpha1.Reason `json:"reason"`
	Message string          `json:"message"`
}

// Fail returns a Failure with a formatted message.
func Fail(reason v1alpha1.Reason, format string, args ...any) *Failure {
	return &Failure{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

func (f *Failure) Error() string { return f.Message }

// Passing reports a failure that a later attempt may not meet.
func (f *Failure) Passing() bool {
	return slices.Contains([]v1alpha1.Reason{v1alpha1.ReasonSiteUnavailable, v1alpha1.ReasonModelUnavailable, v1alpha1.ReasonRunnerLost, v1alpha1.ReasonCommitFailed}, f.Reason)
}

// ForceCure ends the message of every OutcomeUnknown.
const ForceCure = "Check on the site; to do it again, use rote retry --force"

// Declared reports whether the Result's failure is an outcome that the page showed.
func (r *Result) Declared() bool {
	return r.Failure != nil && r.Outcome != "" && string(r.Failure.Reason) == r.Outcome
}

// MayBeRetried reports whether another attempt could follow. To a runner, the end of its pod is a cancellation.
func (r *Result) MayBeRetried() bool {
	return r.Failure != nil && (r.Failure.Passing() || r.Declared() || r.Failure.Reason == v1alpha1.ReasonCancelled)
}

// Unknown is the failure of a Run that had committed to an approval step, so that it may have done its job.
func Unknown(step string, cause *Failure) *Failure {
	if cause.Reason == v1alpha1.ReasonOutcomeUnknown {
		return cause
	}
	return Fail(v1alpha1.ReasonOutcomeUnknown, "%s may have taken effect, and then the Run ended with %s: %s. %s", step, cause.Reason, cause.Message, ForceCure)
}

package protocol

import (
	"errors"
	"time"
)

// Commit asks for leave to go on: before an attempt's first review step, and before each approval step.
type Commit struct {
	// Step names the step, for people.
	Step string `json:"step"`
	// Approvals counts the attempt's approval steps, this one included. It is 0 for a review step.
	Approvals int32 `json:"approvals,omitempty"`
	// Key is an approval step's key in the ledger, and Nonce tells a repeat of this very Commit from any other.
	Key   string `json:"key,omitempty"`
	Nonce string `json:"nonce,omitempty"`
	// Control says that the step is a person's taking control, which may pause the attempt for MaxControl.
	Control bool `json:"control,omitempty"`
}

// MaxControl is how long one attempt may be under people's control, in all.
const MaxControl = 30 * time.Minute

// State is what the ledger knows of a key.
type State string

// The states.
const (
	// Fresh is a key that no other Commit has used.
	Fresh State = ""
	// Begun is a step that was sent, or was about to be, by a Run that did not go on to pass.
	Begun State = "Begun"
	// Done is a step that a Run finished.
	Done State = "Done"
)

// Standing is a key's State, with the Run that left it so.
type Standing struct {
	State State  `json:"state,omitempty"`
	Run   string `json:"run,omitempty"`
}

// MaxRemembered is how many keys one call of Remember takes.
const MaxRemembered = 200

// Question is what a Run waits for a person to answer. It is redacted.
type Question struct {
	// ID is a hash of the attempt, the step, its target and values, and a random number, so no answer can be given in advance.
	ID string `json:"id"`
	// Approval says that the answer is yes or no. Otherwise it is a value, or only "go on".
	Approval bool   `json:"approval,omitempty"`
	Message  string `json:"message"`
	// Picture is the name of an artifact that shows the page, if there is one.
	Picture string `json:"picture,omitempty"`
	// Timeout is how long the runner will wait.
	Timeout time.Duration `json:"timeout"`
}

// Answer is a person's answer to a Question.
type Answer struct {
	// Approve is false if the person refused.
	Approve bool   `json:"approve"`
	Value   string `json:"value,omitempty"`
}

// ErrNoOneToAsk is the error of Ask where no person can be reached.
var ErrNoOneToAsk = errors.New("there is no one to ask")

// Package trace records what happens in a Run, redacted as it is captured, and reads it back.
package trace

import "encoding/json"

// Version is the version of the trace format. The first event of a trace states it.
const Version = 2

// The files of the last attempt, by their names under the Run's prefix.
const (
	EventsFile   = "trace.jsonl"
	PicturesFile = "pictures.tar"
)

// Kind says what an event's data is.
type Kind string

// The kinds of event. The data of each is the struct of the same name.
const (
	KindStart      Kind = "start"
	KindLifecycle  Kind = "lifecycle"
	KindStep       Kind = "step"
	KindProposal   Kind = "proposal"
	KindDecision   Kind = "decision"
	KindResult     Kind = "result"
	KindQuestion   Kind = "question"
	KindAnswer     Kind = "answer"
	KindChoice     Kind = "choice"
	KindModel      Kind = "model"
	KindPicture    Kind = "picture"
	KindStructure  Kind = "structure"
	KindNavigation Kind = "navigation"
	KindDialog     Kind = "dialog"
	KindConsole    Kind = "console"
	KindNetwork    Kind = "network"
	KindLive       Kind = "live"
	KindNote       Kind = "note"
	KindEnd        Kind = "end"
)

// Event is one line of a trace.
type Event struct {
	// At is the time since the trace began, in milliseconds.
	At   float64 `json:"at"`
	Kind Kind    `json:"kind"`
	// Run is the Run's name.
	Run     string `json:"run,omitempty"`
	Attempt int32  `json:"attempt,omitempty"`
	Task    string `json:"task,omitempty"`
	// Step counts the steps begun so far. It links the events of one step.
	Step int    `json:"step,omitempty"`
	Tab  string `json:"tab,omitempty"`
	// Frame is MainFrame, or Chrome's id of an iframe.
	Frame string `json:"frame,omitempty"`
	// Redacted says that something was taken out of the data, or that the picture is masked.
	Redacted bool            `json:"redacted"`
	Data     json.RawMessage `json:"data,omitempty"`
}

// MainFrame is the frame of a tab's top-level page.
const MainFrame = "main"

// DataOf decodes an event's data. It returns nil if that is not a T.
func DataOf[T any](e Event) *T {
	data := new(T)
	if json.Unmarshal(e.Data, data) != nil {
		return nil
	}
	return data
}

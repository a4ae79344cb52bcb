package act

import (
	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

// Stop is a replay that cannot go on, as it is handed to the agent.
type Stop struct {
	// Steps is the list of the step that failed: the Script's own, or that of Block. The agent may replace it.
	Steps *[]v1alpha1.Step
	Block string
	At    int
	// Dispatched says that the page may have got the step.
	Dispatched bool
	// Blocked says that its element was there, but not ready.
	Blocked bool
	Failure *protocol.Failure
	// Taken are the last steps that worked.
	Taken []*v1alpha1.Step
}

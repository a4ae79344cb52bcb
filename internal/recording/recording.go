// Package recording turns a demonstration of a flow into a Script, or refuses what it cannot keep faithfully. It never runs a file.
package recording

import (
	"fmt"
	"strings"

	"rote.dev/rote/api/v1alpha1"
)

// MaxBytes is the size of the largest recording.
const MaxBytes = 2 << 20

// Flow is a recording as steps, before its values have become inputs.
type Flow struct {
	// File names the recording in messages.
	File  string
	Steps []Step
	// Browser holds what the recording set up, such as its locale and its viewport.
	Browser v1alpha1.Browser
	// Visited lists addresses that steps led to, whose sites a Run must be allowed.
	Visited []string
	// Dropped lists what was left out because it changes nothing.
	Dropped []Note
}

// Step is a step whose texts are all literal: none is a template yet. The values of an upload are the recorded paths.
type Step struct {
	v1alpha1.Step
	// Line is 0 for a step that came from no file.
	Line int
	// Password says that the step is known to type into a password field.
	Password bool
}

// Note is a remark on one line of a recording. Its text never holds a value that was typed.
type Note struct {
	Line int
	Text string
}

// RefusedError lists all that keeps a recording from being imported, each with what to do.
type RefusedError struct {
	File  string
	Notes []Note
}

func (e *RefusedError) Error() string {
	lines := make([]string, len(e.Notes))
	for i, note := range e.Notes {
		lines[i] = note.In(e.File)
	}
	return strings.Join(lines, "\n")
}

// In gives the note after its place in a file.
func (n Note) In(file string) string {
	if n.Line == 0 {
		return file + ": " + n.Text
	}
	return fmt.Sprintf("%s:%d: %s", file, n.Line, n.Text)
}

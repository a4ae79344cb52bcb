// Package secret binds protected values to their origins, and redacts them from text.
package secret

import "rote.dev/rote/internal/origin"

// Value is a protected value with the places that it may go to.
type Value struct {
	// Name is the input's name, which stands for the value wherever it is shown.
	Name    string     `json:"name"`
	Text    string     `json:"text"`
	Origins origin.Set `json:"origins"`
}

// String keeps the text out of logs and errors.
func (v Value) String() string { return "[secret " + v.Name + "]" }

// GoString does the same for %#v.
func (v Value) GoString() string { return v.String() }

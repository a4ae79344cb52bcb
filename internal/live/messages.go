package live

import (
	"errors"
	"fmt"
	"slices"
)

// Version is that of the messages. The runner sends each State as JSON text, and each picture as a binary JPEG.
const Version = 1

// Health says whether the last picture shows the page as it is.
type Health string

// The kinds of Health. A page that stands still sends no pictures, and stays Fresh.
const (
	// NoStream is said by the viewer, for a runner that it cannot reach.
	NoStream Health = "noStream"
	NoFrames Health = "noFrames"
	Fresh    Health = "fresh"
	Stale    Health = "stale"
)

// Control is how one watcher stands to the lease.
type Control string

// The kinds of Control.
const (
	Free Control = "free"
	// Pausing is a lease that waits for the step under way.
	Pausing Control = "pausing"
	Yours   Control = "yours"
	// Held is someone else's lease.
	Held Control = "held"
	// Lost is a lease that ended without its holder's release.
	Lost Control = "lost"
)

// State is all that a watcher is told. It is sent when it changes, and at least every heartbeat.
type State struct {
	Version int    `json:"version"`
	Stream  string `json:"stream"`
	Tab     string `json:"tab,omitempty"`
	Health  Health `json:"health"`
	// Trouble says why the Health is not Fresh.
	Trouble string `json:"trouble,omitempty"`

	MayControl bool    `json:"mayControl"`
	Control    Control `json:"control"`
	Holder     string  `json:"holder,omitempty"`
	// Lease is told only to its holder, who renews it within LeaseMS, also from a new connection.
	Lease   string `json:"lease,omitempty"`
	LeaseMS int64  `json:"leaseMs,omitempty"`
	// Notice says why a lease was lost, or what was refused.
	Notice string `json:"notice,omitempty"`
}

// The types of Command. A watcher answers each picture with Seen, and gets no more while two are unanswered.
const (
	Seen    = "seen"
	Acquire = "acquire"
	Renew   = "renew"
	Release = "release"
	Send    = "input"
)

// Command is a message from a watcher.
type Command struct {
	Type  string `json:"type"`
	Lease string `json:"lease,omitempty"`
	// Reason goes into the trace.
	Reason string `json:"reason,omitempty"`
	Input  Input  `json:"input,omitzero"`
}

// The kinds of Input.
const (
	MouseMove = "move"
	MouseDown = "down"
	MouseUp   = "up"
	Wheel     = "wheel"
	KeyDown   = "keyDown"
	KeyUp     = "keyUp"
	Text      = "text"
)

// Input is one event of the mouse or the keyboard, or a pasted text.
type Input struct {
	Kind string `json:"kind"`
	// X and Y are fractions of the picture's width and height.
	X float64 `json:"x,omitempty"`
	Y float64 `json:"y,omitempty"`
	// Right is for the right button, and Clicks is 2 for the second click of a double click.
	Right  bool    `json:"right,omitempty"`
	Clicks int64   `json:"clicks,omitempty"`
	DeltaX float64 `json:"deltaX,omitempty"`
	DeltaY float64 `json:"deltaY,omitempty"`
	// Key is a KeyboardEvent's key. Modifiers adds up Alt 1, Control 2, Meta 4 and Shift 8.
	Key       string `json:"key,omitempty"`
	Modifiers int64  `json:"modifiers,omitempty"`
	Text      string `json:"text,omitempty"`
}

const maxText = 16 << 10

// Acts reports whether the input presses or types, and does not only look around.
func (in Input) Acts() bool { return in.Kind == MouseDown || in.Kind == KeyDown || in.Kind == Text }

func (in Input) check() error {
	switch {
	case !slices.Contains([]string{MouseMove, MouseDown, MouseUp, Wheel, KeyDown, KeyUp, Text}, in.Kind):
		return fmt.Errorf("%.20q is not a kind of input", in.Kind)
	case min(in.X, in.Y) < 0 || max(in.X, in.Y) > 1:
		return errors.New("the point is outside the picture")
	case len(in.Text) > maxText:
		return fmt.Errorf("a pasted text may have %d KiB", maxText>>10)
	}
	return nil
}

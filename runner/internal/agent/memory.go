package agent

import (
	"crypto/sha256"
	"encoding/json"
	"slices"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
)

type key [sha256.Size]byte

func keyOf(parts ...any) key {
	encoded, _ := json.Marshal(parts)
	return sha256.Sum256(encoded)
}

// memory is what keeps an exploration from going in circles.
type memory struct {
	// visits counts how often each thing has been done on a page that looked the same.
	visits map[key]int
	// sent holds the subjects of the approval steps that have been taken.
	sent map[key]bool
}

func newMemory() memory {
	return memory{visits: map[key]int{}, sent: map[key]bool{}}
}

// reached grows whenever the exploration does something new.
func (m *memory) reached() int { return len(m.visits) }

func (m *memory) visit(page *browser.Snapshot, deed any) { m.visits[keyOf(page.Outline(), deed)]++ }

func (m *memory) times(page *browser.Snapshot, deed any) int {
	return m.visits[keyOf(page.Outline(), deed)]
}

// deedOf is a step apart from what the model says about it.
func deedOf(step *v1alpha1.Step) key {
	return keyOf(step.Action, placeOf(step), step.Value, step.Expect, step.Fields)
}

// subjectOf is the same for every way of working one element, such as a click and a key press.
func subjectOf(step *v1alpha1.Step) key {
	if step.Target == nil {
		return deedOf(step)
	}
	return keyOf(placeOf(step))
}

// placeOf is a step's target without its fingerprint.
func placeOf(step *v1alpha1.Step) any {
	if step.Target == nil {
		return nil
	}
	return append(slices.Clone(step.Target.Within), step.Target.Locator)
}

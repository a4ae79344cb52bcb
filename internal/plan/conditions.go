package plan

import (
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"rote.dev/rote/api/v1alpha1"
)

// MaxMessage is the longest message, in bytes, that a status holds.
const MaxMessage = 4 << 10

// Clip cuts a message to MaxMessage.
func Clip(message string) string { return clip(message, MaxMessage) }

func clip(text string, limit int) string {
	const ellipsis = "…"
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit-len(ellipsis)], "") + ellipsis
}

// Health is the state of an object, as kstatus tells them apart.
type Health int

// The states.
const (
	Progressing Health = iota
	Healthy
	Stalled
)

// Conditions writes the conditions of one generation of an object.
type Conditions struct {
	List       *[]metav1.Condition
	Generation int64
	Now        time.Time
}

// Set sets one condition.
func (c Conditions) Set(kind string, holds bool, reason v1alpha1.Reason, message string) {
	status := metav1.ConditionFalse
	if holds {
		status = metav1.ConditionTrue
	}
	meta.SetStatusCondition(c.List, metav1.Condition{
		Type: kind, Status: status, Reason: string(reason), Message: Clip(message),
		ObservedGeneration: c.Generation, LastTransitionTime: metav1.NewTime(c.Now),
	})
}

// Mark sets Ready, and whichever of Reconciling and Stalled applies.
func (c Conditions) Mark(health Health, reason v1alpha1.Reason, message string) {
	c.Set(v1alpha1.ConditionReady, health == Healthy, reason, message)
	for kind, applies := range map[string]bool{v1alpha1.ConditionReconciling: health == Progressing, v1alpha1.ConditionStalled: health == Stalled} {
		if applies {
			c.Set(kind, true, reason, message)
		} else {
			meta.RemoveStatusCondition(c.List, kind)
		}
	}
}

// Carry marks every condition as holding for this generation. kubectl wait ignores one that is for an older.
func (c Conditions) Carry() {
	for i := range *c.List {
		(*c.List)[i].ObservedGeneration = c.Generation
	}
}

// RunConditions returns the writer of a Run's conditions.
func RunConditions(run *v1alpha1.Run, now time.Time) Conditions {
	return Conditions{List: &run.Status.Conditions, Generation: run.Generation, Now: now}
}

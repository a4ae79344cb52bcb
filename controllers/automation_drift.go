package controllers

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/script"
)

// drift is how the active Script stands to the user's own. It is zero where that is not known.
type drift struct {
	reason  v1alpha1.Reason
	message string
}

// driftOf compares the Scripts themselves: a revision that only adds fingerprints may stand on one that repairs.
func driftOf(ctx context.Context, req plan.Request, own *v1alpha1.Script) (drift, error) {
	ref := req.Automation.Status.ActiveScript
	if own == nil || ref == nil {
		return drift{}, nil
	}
	if ref.Name == own.Name {
		return drift{v1alpha1.ReasonInSync, fmt.Sprintf("Runs replay Script %q as it is written", own.Name)}, nil
	}
	active, err := req.Objects.Script(ctx, ref.Name)
	if active == nil {
		return drift{}, err
	}
	if script.OnlyAddsFingerprints(&own.Spec, &active.Spec) {
		return drift{v1alpha1.ReasonFingerprintsOnly, fmt.Sprintf("Runs replay %q, which has the steps of Script %q and only adds fingerprints; nothing needs copying", ref.Name, own.Name)}, nil
	}
	return drift{v1alpha1.ReasonScriptRevised, fmt.Sprintf("Runs replay %q, which differs from Script %q; to keep the change, put in its place what this prints: rote script export %s",
		ref.Name, own.Name, req.Automation.Name)}, nil
}

// show sets the condition, and returns the event of a change. Ready is not affected, since Runs work.
func (d drift) show(a *v1alpha1.Automation, conditions plan.Conditions) []event {
	if d.reason == "" {
		meta.RemoveStatusCondition(conditions.List, v1alpha1.ConditionDrifted)
		return nil
	}
	var was metav1.Condition
	if found := meta.FindStatusCondition(a.Status.Conditions, v1alpha1.ConditionDrifted); found != nil {
		was = *found
	}
	drifted := d.reason == v1alpha1.ReasonScriptRevised
	conditions.Set(v1alpha1.ConditionDrifted, drifted, d.reason, d.message)
	if was.Message == d.message || d.reason == v1alpha1.ReasonInSync && was.Status != metav1.ConditionTrue {
		return nil
	}
	return []event{{drifted, d.reason, d.message}}
}

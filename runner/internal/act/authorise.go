package act

import (
	"cmp"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/origin"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/script"
)

// authorise decides whether the action may be sent, and records the decision.
func (a *action) authorise() error {
	var facts *script.Element
	if a.element != nil {
		facts = &a.element.Facts
	}
	d := decision{Assessment: script.Assess(a.step, facts, valuesOf(a.values)...), Verdict: allowed}
	if a.step.Action == v1alpha1.ActionReload && a.step.Risk == "" && a.tab.Posted() {
		d.Assessment = script.Assessment{Risk: v1alpha1.RiskApproval, Why: "reloading this page sends its form again"}
	}
	a.done.Risk = d.Risk
	err := a.checkSecrets(&d)
	if err == nil {
		err = a.checkApproval(&d)
	}
	if err != nil {
		d.Verdict, d.Because = blocked, err.Error()
	}
	a.recordDecision(d)
	return err
}

// checkSecrets checks each secret against the frame or the address that would receive it.
func (a *action) checkSecrets(d *decision) error {
	for _, value := range a.values {
		for _, s := range value.Secrets {
			var receiver string
			if a.takesAddress() {
				receiver = a.address()
			} else if a.element != nil {
				receiver = a.element.Origin
			}
			d.Checks = append(d.Checks, "origins of "+s.Name)
			if !s.Origins.Allows(receiver) {
				return protocol.Fail(v1alpha1.ReasonOriginNotAllowed,
					"the secret %s may go only to %s, and this step would give it to %s. If that is right, add the origin to the Secret's annotation %s",
					s.Name, s.Origins, cmp.Or(origin.Of(receiver), "a page with no origin"), v1alpha1.AnnotationOrigins)
			}
		}
	}
	return nil
}

func (a *action) checkApproval(d *decision) error {
	if d.Risk != v1alpha1.RiskApproval {
		return nil
	}
	policy := a.config.Work.Approval
	d.Checks = append(d.Checks, "approval: "+string(policy))
	switch policy {
	case v1alpha1.ApprovalAllow:
		return nil
	case v1alpha1.ApprovalDeny:
		return protocol.Fail(v1alpha1.ReasonApprovalDenied, "it needs approval, since %s, and spec.policy.approval is Deny", d.Why)
	}
	return protocol.Fail(v1alpha1.ReasonApprovalRequired,
		"it needs approval, since %s. Set spec.policy.approval to Allow, or, if the step is harmless, give it risk: review", d.Why)
}

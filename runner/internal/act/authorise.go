package act

import (
	"cmp"
	"context"
	"errors"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/origin"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/script"
)

// ReasonBarred is the reason of a step that Barring refused. No Run ends with it.
const ReasonBarred v1alpha1.Reason = "Barred"

// authorise decides whether the action may be sent, and records the decision.
func (a *action) authorise(ctx context.Context) error {
	d := decision{Assessment: a.assess(), Verdict: allowed}
	err := a.checkSecrets(&d)
	if err == nil {
		err = a.checkApproval(&d)
	}
	if err == nil {
		err = a.commit(ctx, &d)
	}
	switch {
	case errors.Is(err, errAsk):
		d.Verdict, d.Because = escalated, "a person must approve it"
	case err != nil && !errors.Is(err, errAgain):
		d.Verdict, d.Because = blocked, err.Error()
	default:
		a.done.Risk = d.Risk
	}
	a.recordDecision(d)
	if d.Verdict == escalated {
		return a.seekApproval(ctx, d.Why)
	}
	return err
}

func (a *action) assess() script.Assessment {
	switch {
	case a.step.Block != "":
		// The risk of a paginate is that of its clicks.
		return script.Assess(&v1alpha1.Step{}, nil)
	case a.step.Action == v1alpha1.ActionReload && a.step.Risk == "" && a.tab.Posted():
		return script.Assessment{Risk: v1alpha1.RiskApproval, Why: "reloading this page sends its form again"}
	case a.element == nil:
		return script.Assess(a.step, nil, valuesOf(a.values)...)
	}
	return script.Assess(a.step, &a.element.Facts, valuesOf(a.values)...)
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
	switch {
	case a.barred != "":
		return protocol.Fail(ReasonBarred, "it needs approval, since %s, and %s", d.Why, a.barred)
	case a.config.Work.DryRun:
		return &End{Outcome: v1alpha1.OutcomeDryRun, Message: "the dry run stops here, since " + d.Why}
	case policy == v1alpha1.ApprovalDeny:
		return protocol.Fail(v1alpha1.ReasonApprovalDenied, "it needs approval, since %s, and spec.policy.approval is Deny", d.Why)
	case policy == v1alpha1.ApprovalAllow:
		return nil
	case a.approved == a.subject():
		d.Checks = append(d.Checks, "approved by a person")
		return nil
	}
	// No one is asked about a step that the ledger would refuse.
	return cmp.Or(a.checkLedger(a.outer, a.entryKey()), errAsk)
}

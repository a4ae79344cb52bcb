package act

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/script"
	"rote.dev/rote/internal/secret"
	"rote.dev/rote/internal/trace"
)

// ReasonBarred is the reason of a step that Barring refused. No Run ends with it.
const ReasonBarred v1alpha1.Reason = "Barred"

// authorise decides whether the action may be sent, and records the decision.
func (a *action) authorise(ctx context.Context) error {
	assessed := a.assess()
	d := trace.Decision{Risk: assessed.Risk, Why: assessed.Why, Verdict: trace.VerdictAllowed}
	if a.outdated(d.Risk) {
		return errAgain
	}
	err := a.checkSecrets(ctx, &d)
	if err == nil {
		err = a.checkApproval(&d)
	}
	if err == nil {
		err = a.commit(ctx, &d)
	}
	switch {
	case errors.Is(err, errAsk):
		d.Verdict, d.Because = trace.VerdictEscalated, "a person must approve it"
	case err != nil && !errors.Is(err, errAgain):
		d.Verdict, d.Because = trace.VerdictBlocked, err.Error()
	default:
		a.done.Risk = d.Risk
	}
	a.recordDecision(d)
	if d.Verdict == trace.VerdictEscalated {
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
	return a.riskBefore(script.Assess(a.step, &a.element.Facts, valuesOf(a.values)...))
}

// checkSecrets checks each secret against the frame or the address that would receive it, and the form that would send it on.
func (a *action) checkSecrets(ctx context.Context, d *trace.Decision) error {
	secrets, err := a.secrets()
	if len(secrets) == 0 {
		return err
	}
	receivers := []string{""}
	if a.takesAddress() {
		receivers[0] = a.address()
	} else if a.element != nil {
		if receivers, err = a.element.Receivers(ctx); err != nil {
			return err
		}
	}
	for _, s := range secrets {
		d.Checks = append(d.Checks, "origins of "+s.Name)
		for _, receiver := range receivers {
			if refusal := s.Refusal(receiver); refusal != "" {
				return protocol.Fail(v1alpha1.ReasonOriginNotAllowed, "%s", refusal)
			}
		}
	}
	a.config.Browser.Give(secrets...)
	return nil
}

// secrets are those that the action may carry.
func (a *action) secrets() (secrets []secret.Value, err error) {
	for _, value := range a.values {
		if name := a.config.Redactor.Marked(value.Value); name != "" && a.step.Action != v1alpha1.ActionHuman && a.step.Action != v1alpha1.ActionUpload {
			return nil, protocol.Fail(v1alpha1.ReasonValueRejected, "the value was read from a page that showed the secret %s, which is taken out of what is read; write {{ %s }} where it belongs", name, name)
		}
		secrets = append(secrets, value.Secrets...)
	}
	if a.step.Action != v1alpha1.ActionPress {
		return secrets, nil
	}
	if len(secrets) > 0 {
		return nil, protocol.Fail(v1alpha1.ReasonInvalidScript, "the secret %s is not the name of a key; to type it, use fill", secrets[0].Name)
	}
	// Whatever a page has been given may have been copied from it.
	if chord, err := browser.ParseChord(a.values[0].Value); err == nil && chord.Pastes() {
		secrets = a.config.Browser.Given()
	}
	return secrets, nil
}

func (a *action) checkApproval(d *trace.Decision) error {
	if d.Risk != v1alpha1.RiskApproval {
		return nil
	}
	policy := a.config.Work.Approval
	d.Checks = append(d.Checks, "approval: "+string(policy))
	// Allow was given for the step as it was.
	if was := a.recovery.renamed; was != "" && policy == v1alpha1.ApprovalAllow {
		policy, d.Why = v1alpha1.ApprovalAsk, fmt.Sprintf("%s, and its element was called %q before", d.Why, was)
	}
	if a.handled && policy == v1alpha1.ApprovalAllow {
		policy, d.Why = v1alpha1.ApprovalAsk, d.Why+", and a person in control may have done it already"
	}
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

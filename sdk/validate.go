package sdk

import (
	"context"
	"errors"
	"slices"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/manifest"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/script"
)

// Validate checks every Automation, Script and Run, and what they refer to. It starts and writes nothing.
// It does not ask for a model, nor for the inputs that an Automation leaves to its Runs.
// On a cluster, what the files refer to need not be in them, and the API server tries each object in a dry run.
func (c *Client) Validate(ctx context.Context, m *Manifests) error {
	if len(m.Automations)+len(m.Scripts)+len(m.Runs) == 0 {
		return asInputError(errors.New("the files hold no Automation, Script or Run; name the files that do"))
	}
	on, onCluster := c.backend.(*cluster)
	var faults []error
	// An Automation meets the faults of its Script again, and a Run those of its Automation.
	var add func(error)
	add = func(err error) {
		if joined, ok := err.(interface{ Unwrap() []error }); ok {
			for _, part := range joined.Unwrap() {
				add(part)
			}
		} else if err != nil && (!onCluster || !elsewhere(err)) && !slices.ContainsFunc(faults, func(seen error) bool { return seen.Error() == err.Error() }) {
			faults = append(faults, err)
		}
	}
	for _, s := range m.Scripts {
		add(located(m, s, script.Validate(&s.Spec)))
	}
	for _, a := range m.Automations {
		add(c.check(ctx, m, a))
	}
	for _, run := range m.Runs {
		if onCluster && find(m.Automations, run.Namespace, run.Spec.AutomationRef.Name) == nil {
			add(located(m, run, plan.ValidateRun(run)))
		} else {
			add(c.check(ctx, m, run))
		}
	}
	if onCluster && len(faults) == 0 {
		return on.dryRunAll(ctx, m)
	}
	return asInputError(errors.Join(faults...))
}

func (c *Client) check(ctx context.Context, m *Manifests, object manifest.Object) error {
	s, err := c.subjectOf(m, object)
	if err != nil {
		return err
	}
	req, err := s.request(ctx, Request{})
	if err != nil {
		return err
	}
	// It has no Store: a key may be meant for a cluster's bucket, which cannot be seen from here.
	if err := plan.Check(ctx, req); err != nil {
		return s.refused(err)
	}
	if err := exceptNoModel(plan.CheckModel(ctx, req)); err != nil || s.run == nil {
		return s.refused(err)
	}
	if plan.IsParent(req.Automation, req.Run) {
		names, err := plan.ListItems(ctx, req)
		if err != nil {
			return s.refused(err)
		}
		req.Run = forItem(req.Run, names[0])
	}
	decision, err := plan.Decide(ctx, req)
	if err == nil {
		_, err = plan.Resolve(ctx, req, decision)
	}
	return refused(m, s.run, exceptNoModel(err))
}

// exceptNoModel passes over a missing model, which the environment or the namespace can give later.
func exceptNoModel(err error) error {
	if failure, ok := errors.AsType[*protocol.Failure](err); ok && failure.Reason == v1alpha1.ReasonModelNotConfigured {
		return nil
	}
	return err
}

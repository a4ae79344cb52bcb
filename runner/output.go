package runner

import (
	"cmp"
	"encoding/json"
	"slices"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/script"
	"rote.dev/rote/runner/internal/act"
)

// end records the outcome that a step ended the Run with, and returns the failure that the Automation makes of it.
func (a *attempt) end(end *act.End) error {
	if end.Outcome == "" {
		return nil
	}
	if end.Outcome == v1alpha1.OutcomeDryRun || end.Outcome == v1alpha1.OutcomeAlreadyDone {
		a.result.Outcome, a.result.Message = end.Outcome, end.Message
		return nil
	}
	i := slices.IndexFunc(a.work.Outcomes, func(o v1alpha1.Outcome) bool { return o.Code == end.Outcome })
	if i < 0 {
		return protocol.Fail(v1alpha1.ReasonInvalidScript, "%s. The outcome %s is not in the Automation's spec.outcomes", end.Message, end.Outcome)
	}
	a.result.Outcome = end.Outcome
	if a.work.Outcomes[i].Result != v1alpha1.ResultSucceeded {
		return &protocol.Failure{Reason: v1alpha1.Reason(end.Outcome), Message: end.Message}
	}
	a.result.Message = end.Message
	return nil
}

// keepOutput stores the output, and checks it against the schema unless an outcome cut the Run short.
func (a *attempt) keepOutput(output any) error {
	raw, err := json.Marshal(output)
	if err != nil {
		return act.BadExpression("output", err)
	}
	a.folder.output = a.redactor.JSON(raw)
	if len(a.folder.output) <= protocol.MaxInlineOutput && string(raw) != "{}" {
		a.result.Output = a.folder.output
	}
	if a.result.Outcome != "" {
		return nil
	}
	// A message quotes values and cuts them short, after which a secret could not be recognised.
	errs := []error{satisfies(a.folder.output, a.work.OutputSchema, "spec.outputSchema")}
	var parts map[string]json.RawMessage
	_ = json.Unmarshal(a.folder.output, &parts) // An output that is no object has no task's part.
	for _, task := range a.work.Tasks {
		if task.OutputSchema != nil {
			errs = append(errs, satisfies(parts[task.Name], task.OutputSchema.Raw, "the outputSchema of task "+task.Name))
		}
	}
	return cmp.Or(errs...)
}

func satisfies(output, rawSchema json.RawMessage, name string) error {
	if rawSchema == nil {
		return nil
	}
	schema, err := script.CompileSchema(rawSchema)
	if err == nil {
		err = schema.Check(output)
	}
	if err != nil {
		return protocol.Fail(v1alpha1.ReasonInvalidOutput, "the output does not satisfy %s: %v", name, err)
	}
	return nil
}

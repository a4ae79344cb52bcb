package plan

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"rote.dev/rote/api/v1alpha1"
)

const maxOutcomes = 50

// ownOutcomes are the outcomes that Rote gives by itself.
var ownOutcomes = []string{v1alpha1.OutcomeDryRun, v1alpha1.OutcomeAlreadyDone}

// isOwnReason keeps a failing outcome's code, which goes in status.reason too, from passing for one of Rote's.
func isOwnReason(code string) bool {
	return slices.Contains(v1alpha1.OwnReasons, v1alpha1.Reason(code))
}

func (p *problems) outcomes(path *field.Path, outcomes []v1alpha1.Outcome) {
	if !p.count(path, len(outcomes), maxOutcomes) {
		return
	}
	seen := map[string]bool{}
	for i, outcome := range outcomes {
		at, code := path.Index(i), outcome.Code
		switch {
		case !reasonPattern.MatchString(code):
			p.invalid(at.Child("code"), "give up to 63 letters and digits that start with a capital, such as NoInvoiceYet")
		case isOwnReason(code) || slices.Contains(ownOutcomes, code):
			p.invalid(at.Child("code"), "Rote gives the code %s by itself; choose another", code)
		case seen[code]:
			p.add(field.Duplicate(at.Child("code"), code))
		}
		seen[code] = true
		p.length(at.Child("description"), outcome.Description, 1024)
		if outcome.Result == "" {
			p.add(field.Required(at.Child("result"), "give Succeeded, Failed or Retry"))
		}
		p.oneOf(at.Child("result"), string(outcome.Result), string(v1alpha1.ResultSucceeded), string(v1alpha1.ResultFailed), string(v1alpha1.ResultRetry))
		if outcome.RetryAt != "" && outcome.Result != v1alpha1.ResultRetry {
			p.invalid(at.Child("retryAt"), "it goes with result: Retry")
		} else if outcome.RetryAt != "" {
			_, err := parseCron(outcome.RetryAt)
			p.check(at.Child("retryAt"), err)
		}
	}
}

// ValidateOutcomes checks that a Script names only outcomes that the Automation declares. The errors are about the Script's fields.
func ValidateOutcomes(a *v1alpha1.Automation, s *v1alpha1.ScriptSpec) field.ErrorList {
	var p problems
	var codes []string
	for _, outcome := range a.Spec.Outcomes {
		codes = append(codes, outcome.Code)
	}
	check := func(path *field.Path, steps []v1alpha1.Step) {
		for i := range steps {
			if code := steps[i].Outcome; code != "" && !slices.Contains(codes, code) {
				p.invalid(path.Index(i).Child("outcome"), "Automation %q has no outcome %.63q (it has %s); correct the code, or add it to the Automation's spec.outcomes",
					a.Name, code, listed(codes))
			}
		}
	}
	check(field.NewPath("spec", "steps"), s.Steps)
	for i, block := range s.Blocks {
		check(field.NewPath("spec", "blocks").Index(i).Child("steps"), block.Steps)
	}
	return field.ErrorList(p)
}

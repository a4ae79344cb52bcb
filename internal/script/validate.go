package script

import (
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"rote.dev/rote/api/v1alpha1"
)

// These repeat the limits of the CRD, since a laptop has no API server to apply them.
const (
	maxInputs       = 500
	maxSteps        = 500
	maxBlocks       = 32
	maxBlockSteps   = 100
	maxValuesOfStep = 100
	maxWithin       = 4
	maxIntentLength = 1024
	maxValueLength  = 65536
)

// Validate returns everything that is wrong with a Script. Paths start at "spec".
func Validate(spec *v1alpha1.ScriptSpec) field.ErrorList {
	root := field.NewPath("spec")
	inputs, steps := root.Child("inputs"), root.Child("steps")
	switch {
	case len(spec.Inputs) > maxInputs:
		return field.ErrorList{field.TooMany(inputs, len(spec.Inputs), maxInputs)}
	case len(spec.Steps) > maxSteps:
		return field.ErrorList{field.TooMany(steps, len(spec.Steps), maxSteps)}
	case len(spec.Steps) == 0:
		return field.ErrorList{field.Required(steps, "a Script needs steps; start with a goto")}
	}

	if errs := validateBlocks(root, spec); len(errs) > 0 {
		return errs
	}
	return append(validateInputs(inputs, spec.Inputs), checkFlow(root, spec)...)
}

func validateBlocks(root *field.Path, spec *v1alpha1.ScriptSpec) (errs field.ErrorList) {
	switch {
	case len(spec.Blocks) > maxBlocks:
		return field.ErrorList{field.TooMany(root.Child("blocks"), len(spec.Blocks), maxBlocks)}
	case len(spec.Interrupts) > maxBlocks:
		return field.ErrorList{field.TooMany(root.Child("interrupts"), len(spec.Interrupts), maxBlocks)}
	}
	seen := map[string]bool{}
	for i, block := range spec.Blocks {
		switch path := root.Child("blocks").Index(i); {
		case block.Name == "" || len(block.Name) > maxNameLength || seen[block.Name]:
			errs = append(errs, field.Invalid(path.Child("name"), clip(block.Name), "give each block a name of its own, of at most 63 characters"))
		case len(block.Steps) == 0:
			errs = append(errs, field.Required(path.Child("steps"), "a block needs steps"))
		case len(block.Steps) > maxBlockSteps:
			errs = append(errs, field.TooMany(path.Child("steps"), len(block.Steps), maxBlockSteps))
		}
		seen[block.Name] = true
	}
	return errs
}

// nameStep counts from 1, as a Run's messages do.
func nameStep(index int, step *v1alpha1.Step) string {
	if step.Intent == "" {
		return fmt.Sprintf("step %d", index+1)
	}
	return fmt.Sprintf("step %d, %q", index+1, clip(step.Intent))
}

func validateInputs(path *field.Path, inputs []v1alpha1.ScriptInput) field.ErrorList {
	var errs field.ErrorList
	seen := map[string]bool{}
	for i, input := range inputs {
		err := CheckName(input.Name)
		if err == nil && seen[input.Name] {
			err = fmt.Errorf("%q is declared twice; remove one", input.Name)
		}
		if err != nil {
			errs = append(errs, field.Invalid(path.Index(i).Child("name"), field.OmitValueType{}, err.Error()))
		}
		seen[input.Name] = true
	}
	return errs
}

// CheckStep reports what is wrong with one step, given the inputs and the names that earlier steps saved.
// refs name the element loops that it is in.
func CheckStep(step *v1alpha1.Step, inputs []v1alpha1.ScriptInput, saved []string, refs ...string) error {
	checker := stepChecker{step: step, inputs: inputs, refs: refs, names: declare(inputs, saved)}
	checker.run()
	if len(checker.errs) == 0 {
		return nil
	}
	problems := make([]string, len(checker.errs))
	for i, err := range checker.errs {
		problems[i] = err.Field + ": " + err.Detail
	}
	return errors.New(strings.Join(problems, "\n"))
}

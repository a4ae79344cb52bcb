package cli

import (
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"rote.dev/rote/api/v1alpha1"
)

const inputVariablePrefix = "ROTE_INPUT_"

// parseInputs reads the --input flags. Its errors quote no value, which may be a secret.
func parseInputs(flags []string) (map[string]string, error) {
	inputs := map[string]string{}
	for i, flag := range flags {
		name, value, ok := strings.Cut(flag, "=")
		_, repeated := inputs[name]
		switch {
		case !ok || name == "":
			return nil, usagef("--input number %d is not name=value; write it as --input month=2026-11", i+1)
		case repeated:
			return nil, usagef("--input %s is given twice; remove one", name)
		case !utf8.ValidString(value):
			return nil, usagef("--input %s is not UTF-8 text; convert it", name)
		}
		inputs[name] = value
	}
	return inputs, nil
}

// addEnvironmentInputs adds each ROTE_INPUT_<NAME> that no flag has given.
func (a *app) addEnvironmentInputs(inputs map[string]string, declared []v1alpha1.AutomationInput) error {
	for _, entry := range os.Environ() {
		variable, value, _ := strings.Cut(entry, "=")
		name, ok := strings.CutPrefix(variable, inputVariablePrefix)
		if !ok {
			continue
		}
		matches := inputsNamed(declared, name)
		if len(matches) == 0 {
			a.notice("%s is ignored, since the Automation has no such input", variable)
			continue
		}
		input := matches[0]
		switch _, given := inputs[input.Name]; {
		case len(matches) > 1:
			return usagef("%s could be the input %s or %s; write the name exactly, as %s%s", variable, input.Name, matches[1].Name, inputVariablePrefix, input.Name)
		case given:
		case input.Secret && value == "":
			// A CI system gives a missing secret as an empty one, and sites lock accounts after a few of those.
			return usagef("%s is empty; give it the secret, or unset it", variable)
		case !utf8.ValidString(value):
			return usagef("%s is not UTF-8 text; convert it", variable)
		default:
			inputs[input.Name] = value
		}
	}
	return nil
}

// inputsNamed lets API_KEY and APIKEY both stand for apiKey.
func inputsNamed(declared []v1alpha1.AutomationInput, name string) []v1alpha1.AutomationInput {
	if i := slices.IndexFunc(declared, func(in v1alpha1.AutomationInput) bool { return in.Name == name }); i >= 0 {
		return declared[i : i+1]
	}
	return slices.DeleteFunc(slices.Clone(declared), func(in v1alpha1.AutomationInput) bool {
		return !strings.EqualFold(strings.ReplaceAll(in.Name, "_", ""), strings.ReplaceAll(name, "_", ""))
	})
}

package script

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"rote.dev/rote/api/v1alpha1"
)

const (
	maxNameLength = 63
	nowName       = "now"
	// PreviousName is the output of the last Run that passed, or null.
	PreviousName = "previous"
	// ItemName is the item of a fan-out, which needs no declaring. Elsewhere it is a name like any other.
	ItemName = "item"
)

var (
	celKeywords = sets.New("as", "break", "const", "continue", "else", "false", "for", "function", "if", "import",
		"in", "let", "loop", "namespace", "null", "package", "return", "true", "var", "void", "while")
	celTypes  = sets.New("bool", "bytes", "double", "int", "list", "map", "null_type", "optional_type", "string", "type", "uint")
	roteNames = sets.New(nowName, PreviousName)
)

// CheckName reports whether a name can be given to an input or a saved value.
func CheckName(name string) error {
	switch {
	case name == "":
		return errors.New("the name is empty; give one such as month")
	case !isIdentifier(name):
		return fmt.Errorf("%q cannot be a name; use letters, digits and _, and do not start with a digit", clip(name))
	case len(name) > maxNameLength:
		return fmt.Errorf("%q is longer than %d characters; shorten it", clip(name), maxNameLength)
	case celKeywords.Has(name) || celTypes.Has(name) || roteNames.Has(name):
		return fmt.Errorf("%q has a meaning of its own in expressions; choose another name, such as %sValue", name, name)
	}
	return nil
}

func isIdentifier(text string) bool {
	for i, r := range text {
		letter := r == '_' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
		if !letter && (i == 0 || r < '0' || r > '9') {
			return false
		}
	}
	return text != ""
}

// isBareName reports an expression that is only a name, and so needs no CEL.
func isBareName(expression string) bool {
	return isIdentifier(expression) && !celKeywords.Has(expression) && !celTypes.Has(expression)
}

// names are the names that an expression may use, each with whether it is a secret.
type names map[string]bool

func declare(inputs []v1alpha1.ScriptInput, saved []string) names {
	declared := names{nowName: false, PreviousName: false, ItemName: false}
	for _, name := range saved {
		declared[name] = false
	}
	for _, input := range inputs {
		declared[input.Name] = input.Secret
	}
	return declared
}

// checkUse reports why an expression cannot compute with the name.
func (n names) checkUse(name string) error {
	secret, declared := n[name]
	switch {
	case secret:
		return fmt.Errorf("%s is a secret, which no expression can compute with; write it alone, as {{ %s }}", name, name)
	case declared:
		return nil
	}
	known := slices.DeleteFunc(slices.Sorted(maps.Keys(n)), func(name string) bool { return roteNames.Has(name) || name == ItemName })
	if len(known) == 0 {
		return fmt.Errorf("%q is not declared, and nor is any other input; add it to inputs", name)
	}
	const most = 20
	if len(known) > most {
		known = append(known[:most], "…")
	}
	return fmt.Errorf("%q is not declared; add it to inputs, or use one of: %s", name, strings.Join(known, ", "))
}

func (n names) checkExpression(expression string) error {
	if isBareName(expression) {
		return n.checkUse(expression)
	}
	_, err := n.compile(expression)
	return err
}

// compile returns the program of an expression that uses only these names.
func (n names) compile(expression string) (*program, error) {
	compiled, err := compile(expression)
	if err != nil {
		return nil, err
	}
	for _, name := range compiled.names {
		if err := n.checkUse(name); err != nil {
			return nil, err
		}
	}
	return compiled, nil
}

// checkTemplate also returns the secrets that the template uses.
func (n names) checkTemplate(template string) (secrets []string, err error) {
	pieces, err := parseTemplate(template)
	if err != nil {
		return nil, err
	}
	for _, p := range pieces {
		switch {
		case !p.expression:
		case n[p.text]:
			secrets = append(secrets, p.text)
		default:
			if err := n.checkExpression(p.text); err != nil {
				return nil, err
			}
		}
	}
	return secrets, nil
}

// CheckTemplate reports why a template cannot be expanded with these inputs.
func CheckTemplate(template string, inputs []v1alpha1.ScriptInput) error {
	_, err := declare(inputs, nil).checkTemplate(template)
	return err
}

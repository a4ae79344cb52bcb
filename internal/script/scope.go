package script

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"rote.dev/rote/internal/secret"
)

// maxTextBytes is the most that a template may expand to.
const maxTextBytes = 4 << 20

// Text is an expanded template.
type Text struct {
	Value string
	// Shown is Value with "{{ name }}" in the place of each secret.
	Shown string
	// Secrets are the secrets in Value.
	Secrets []secret.Value
}

// String keeps secrets out of logs and errors.
func (t Text) String() string { return t.Shown }

// Scope holds the values that one Run's expressions see. It is not safe for concurrent use with Set.
type Scope struct {
	names  names
	values map[string]any
	// Secrets are kept apart from values, so that CEL never holds one.
	secrets map[string]secret.Value
}

// NewScope returns a Scope of the inputs, the secrets and now.
func NewScope(inputs map[string]json.RawMessage, secrets []secret.Value, now time.Time) (*Scope, error) {
	s := &Scope{names: names{}, values: map[string]any{}, secrets: map[string]secret.Value{}}
	for name, raw := range inputs {
		if err := s.SetJSON(name, raw); err != nil {
			return nil, fmt.Errorf("input %s is not JSON: %w", name, err)
		}
	}
	s.Set(nowName, now)
	s.Set(PreviousName, nil)
	for _, value := range secrets {
		s.SetSecret(value)
	}
	return s, nil
}

// Set saves a value: nil, a bool, string, int64 or float64, or a []any or map[string]any of those.
func (s *Scope) Set(name string, value any) {
	s.names[name], s.values[name] = false, value
}

// SetJSON saves a value that is given as JSON.
func (s *Scope) SetJSON(name string, raw json.RawMessage) error {
	value, err := decodeJSON(raw)
	s.Set(name, value)
	return err
}

// SetSecret saves a value that only a bare template can use.
func (s *Scope) SetSecret(value secret.Value) {
	s.names[value.Name], s.secrets[value.Name] = true, value
}

// Eval returns the value of a bare expression, in the types that Set takes.
func (s *Scope) Eval(expression string) (any, error) {
	expression = strings.TrimSpace(expression)
	if isBareName(expression) {
		if err := s.names.checkUse(expression); err != nil {
			return nil, err
		}
		if date, ok := s.values[expression].(time.Time); ok {
			return date.Format(time.RFC3339), nil
		}
		return s.values[expression], nil
	}
	compiled, err := s.names.compile(expression)
	if err != nil {
		return nil, err
	}
	return compiled.eval(s.values)
}

// Holds evaluates a condition.
func (s *Scope) Holds(expression string) (bool, error) {
	value, err := s.Eval(expression)
	if err != nil {
		return false, err
	}
	holds, ok := value.(bool)
	if !ok {
		return false, fmt.Errorf("`%s` is neither true nor false; compare it with something", clip(expression))
	}
	return holds, nil
}

// Expand fills in a template of plain text.
func (s *Scope) Expand(template string) (Text, error) {
	return s.expand(template, joinPlain)
}

// ExpandURL fills in an address. Each value is escaped for the part of the address that it lands in.
func (s *Scope) ExpandURL(template string) (Text, error) {
	return s.expand(strings.TrimSpace(template), joinURL)
}

// chunk is a piece of a template with its expression evaluated.
type chunk struct {
	text string
	// source is the expression that gave the text, or "" for the template's own text.
	source string
	secret bool
}

func (c chunk) isValue() bool { return c.source != "" }

// refuse never quotes the value, which may be a secret.
func (c chunk) refuse(why string) error {
	return fmt.Errorf("{{ %s }} %s", clip(c.source), why)
}

// joiner puts chunks together in one syntax, so that the values among them stay data.
type joiner func([]chunk) (string, error)

func joinPlain(chunks []chunk) (string, error) {
	var text strings.Builder
	for _, c := range chunks {
		text.WriteString(c.text)
	}
	return text.String(), nil
}

func (s *Scope) expand(template string, join joiner) (Text, error) {
	if !strings.Contains(template, "{{") {
		return Text{Value: template, Shown: template}, nil
	}
	chunks, secrets, err := s.evaluate(template)
	if err != nil {
		return Text{}, err
	}
	value, err := join(chunks)
	if err != nil {
		return Text{}, err
	}
	if len(secrets) == 0 {
		return Text{Value: value, Shown: value}, nil
	}
	for i, c := range chunks {
		if c.secret {
			chunks[i] = chunk{text: "{{ " + c.source + " }}"}
		}
	}
	shown, err := join(chunks)
	if err != nil {
		// What a secret held gave the text its shape, so the other values have no place to be shown in.
		shown = template
	}
	return Text{Value: value, Shown: shown, Secrets: secrets}, nil
}

func (s *Scope) evaluate(template string) (chunks []chunk, secrets []secret.Value, err error) {
	pieces, err := parseTemplate(template)
	if err != nil {
		return nil, nil, err
	}
	size := 0
	for _, p := range pieces {
		c := chunk{text: p.text}
		switch {
		case !p.expression:
		case s.names[p.text]:
			c = chunk{text: s.secrets[p.text].Text, source: p.text, secret: true}
			secrets = withSecrets(secrets, s.secrets[p.text])
		default:
			value, err := s.Eval(p.text)
			if err != nil {
				return nil, nil, err
			}
			c.source = p.text
			if c.text, err = toText(value); err != nil {
				return nil, nil, fmt.Errorf("in `%s`: %w", clip(p.text), err)
			}
		}
		if size += len(c.text); size > maxTextBytes {
			return nil, nil, fmt.Errorf("the template expands to more than %d MiB; give it less data", maxTextBytes>>20)
		}
		chunks = append(chunks, c)
	}
	return chunks, secrets, nil
}

func withSecrets(secrets []secret.Value, more ...secret.Value) []secret.Value {
	for _, value := range more {
		if !slices.ContainsFunc(secrets, func(held secret.Value) bool { return held.Name == value.Name }) {
			secrets = append(secrets, value)
		}
	}
	return secrets
}

// Names returns the names that the scope has a value for, apart from secrets.
func (s *Scope) Names() []string { return slices.Sorted(maps.Keys(s.values)) }

// Literal returns the value of an expression as CEL writes it, or "" if it has none.
func (s *Scope) Literal(expression string) string {
	value, err := s.Eval(expression)
	if err != nil {
		return ""
	}
	if text, ok := value.(string); ok {
		return strconv.Quote(text)
	}
	encoded, _ := json.Marshal(value) // It came from JSON.
	return string(encoded)
}

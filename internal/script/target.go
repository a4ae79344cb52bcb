package script

import (
	"fmt"
	"strings"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/secret"
)

// locatorText is one of a Locator's templates.
type locatorText struct {
	name string
	text *string
	join joiner
}

// textsOf lists a Locator's templates, each with the syntax that it is written in.
func textsOf(l *v1alpha1.Locator) []locatorText {
	whole, part := joinPlain, filled(joinPlain)
	switch l.Match {
	case v1alpha1.MatchRegex:
		whole, part = filled(joinRegex), filled(joinRegex)
	case v1alpha1.MatchContains:
		whole = part
	case v1alpha1.MatchExact:
	}
	return []locatorText{
		{"name", &l.Name, whole},
		{"label", &l.Label, whole},
		{"text", &l.Text, whole},
		{"placeholder", &l.Placeholder, whole},
		{"altText", &l.AltText, whole},
		{"title", &l.Title, whole},
		{"testId", &l.TestID, whole},
		{"css", &l.CSS, filled(joinCSS)},
		{"xpath", &l.XPath, filled(joinXPath)},
		{"hasText", &l.HasText, part},
	}
}

// filled refuses an empty value in a text that is matched in part: "Order {{ id }}" would match every order.
func filled(join joiner) joiner {
	return func(chunks []chunk) (string, error) {
		for _, c := range chunks {
			if c.isValue() && strings.TrimSpace(c.text) == "" {
				return "", c.refuse("is empty, so the target could match the wrong element; give it a value")
			}
		}
		return join(chunks)
	}
}

// ExpandTarget fills in a target, escaping values for css, xpath and match: regex (in JavaScript's syntax).
// Shown is the same target with "{{ name }}" in the place of each secret.
func (s *Scope) ExpandTarget(t *v1alpha1.Target) (expanded, shown *v1alpha1.Target, secrets []secret.Value, err error) {
	if t == nil {
		return nil, nil, nil, nil
	}
	expanded, shown = t.DeepCopy(), t.DeepCopy()
	expanded.Fingerprint, shown.Fingerprint = nil, nil
	shownLevels := levelsOf(shown)
	for level, locator := range levelsOf(expanded) {
		shownTexts := textsOf(shownLevels[level])
		for i, field := range textsOf(locator) {
			if *field.text == "" {
				continue
			}
			text, err := s.expand(*field.text, field.join)
			if err != nil {
				return nil, nil, nil, fmt.Errorf("the target's %s: %w", field.name, err)
			}
			if strings.TrimSpace(text.Value) == "" {
				return nil, nil, nil, fmt.Errorf("the target's %s, %q, is empty, so it could match the wrong element; give it a value",
					field.name, clip(*field.text))
			}
			*field.text, *shownTexts[i].text = text.Value, text.Shown
			secrets = withSecrets(secrets, text.Secrets...)
		}
	}
	return expanded, shown, secrets, nil
}

func levelsOf(t *v1alpha1.Target) []*v1alpha1.Locator {
	levels := []*v1alpha1.Locator{&t.Locator}
	for i := range t.Within {
		levels = append(levels, &t.Within[i])
	}
	return levels
}

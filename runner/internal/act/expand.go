package act

import (
	"net/url"
	"strings"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/script"
)

// expand fills in the step's intent, target and values.
func (a *action) expand() error {
	scope, step := a.config.Scope, a.step
	// An intent only describes, so one that cannot be filled in is shown as it is written.
	a.intent = step.Intent
	if intent, err := scope.Expand(step.Intent); err == nil {
		a.intent = intent.Shown
	}
	if step.Target != nil {
		var err error
		if a.query.Target, a.query.Shown, _, err = scope.ExpandTarget(step.Target); err != nil {
			return BadExpression("target", err)
		}
	}
	expand, templates := scope.Expand, step.Values
	if step.Value != nil {
		templates = []string{*step.Value}
	}
	if a.takesAddress() {
		expand = scope.ExpandURL
	}
	for _, template := range templates {
		text, err := expand(template)
		if err != nil {
			return BadExpression("value", err)
		}
		a.values = append(a.values, text)
	}
	return nil
}

// BadExpression is the failure for a field whose expression cannot be evaluated.
func BadExpression(field string, err error) error {
	return protocol.Fail(v1alpha1.ReasonExpressionFailed, "%s: %v", field, err)
}

func (a *action) takesAddress() bool {
	return a.step.Value != nil && (a.step.Action == v1alpha1.ActionGoto || a.step.Action == v1alpha1.ActionDownload)
}

// address is the step's value as a whole address. One with no scheme is relative to the tab's page.
func (a *action) address() string {
	value := strings.TrimSpace(a.values[0].Value)
	base, err := url.Parse(a.tab.URL())
	if err != nil || base.Host == "" {
		return value
	}
	if relative, err := url.Parse(value); err == nil && !relative.IsAbs() {
		return base.ResolveReference(relative).String()
	}
	return value
}

func valuesOf(texts []script.Text) []string {
	values := make([]string, len(texts))
	for i, text := range texts {
		values[i] = text.Value
	}
	return values
}

func shownOf(texts []script.Text) []string {
	shown := make([]string, len(texts))
	for i, text := range texts {
		shown[i] = text.Shown
	}
	return shown
}

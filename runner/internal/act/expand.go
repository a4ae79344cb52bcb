package act

import (
	"net/url"
	"strings"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/script"
	"rote.dev/rote/internal/secret"
)

// expand fills in the step's targets and values.
func (a *action) expand() (err error) {
	step := a.step
	if a.query, err = a.queryFor("target", step.Target); err != nil {
		return err
	}
	if a.to, err = a.queryFor("to", step.To); err != nil {
		return err
	}
	a.query.Need = a.verb.need
	if step.Action == v1alpha1.ActionDrag {
		a.to.Position = a.offset()
	} else if step.Action != v1alpha1.ActionScroll {
		a.query.Position = a.offset()
	}
	return a.expandValues()
}

func (a *action) expandValues() error {
	scope, step := a.config.Scope, a.step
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

func (a *action) queryFor(field string, target *v1alpha1.Target) (q browser.Query, err error) {
	var secrets []secret.Value
	if q.Target, q.Shown, secrets, err = a.config.Scope.ExpandTarget(target); err != nil {
		return q, BadExpression(field, err)
	}
	a.seek(secrets)
	return q, nil
}

// seek keeps the secrets that the step looks for from the documents that they may not go to.
func (a *action) seek(secrets []secret.Value) {
	a.sought = append(a.sought, secrets...)
	a.config.Browser.Seek(a.sought)
}

func (a *action) offset() *browser.Point {
	if p := a.step.Position; p != nil {
		return &browser.Point{X: float64(p.Left), Y: float64(p.Top)}
	}
	return nil
}

// BadExpression is the failure for a field whose expression cannot be evaluated.
func BadExpression(field string, err error) error {
	return protocol.Fail(v1alpha1.ReasonExpressionFailed, "%s: %v", field, err)
}

func (a *action) takesAddress() bool {
	return a.step.Value != nil && (a.step.Action == v1alpha1.ActionGoto || a.step.Action == v1alpha1.ActionNewTab || a.step.Action == v1alpha1.ActionDownload)
}

// address is the step's value as a whole address. One with no scheme is relative to the tab's page.
func (a *action) address() string {
	value := strings.TrimSpace(a.values[0].Value)
	if a.tab == nil {
		return value
	}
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

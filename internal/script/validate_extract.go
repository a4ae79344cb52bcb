package script

import (
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/extract"
)

const (
	maxFields = 32
	// MaxMatches is how many elements one step may go through, and how many passes one loop may make.
	MaxMatches = 200_000
)

func (c *stepChecker) extraction() {
	switch step := c.step; {
	case step.SaveAs == "" && (step.All || len(step.Fields) == 0):
		c.required(c.path.Child("saveAs"), "extract needs a name for what it reads; add one such as saveAs: rows")
	case !step.All && step.Limit != nil:
		c.forbidden(c.path.Child("limit"), "without all, extract reads one match; add all: true, or remove limit")
	case step.Min != nil && step.Limit != nil && *step.Min > *step.Limit:
		c.invalid(c.path.Child("min"), "it is above limit; lower it")
	case !step.All && step.Min != nil && *step.Min > 1:
		c.invalid(c.path.Child("min"), "without all, extract reads one match; add all: true, or remove min")
	}
}

func (c *stepChecker) extractedFields() {
	path := c.path.Child("fields")
	if count := len(c.step.Fields); count > maxFields {
		c.invalid(path, "it has %d fields; give at most %d", count, maxFields)
		return
	}
	seen := map[string]bool{}
	for i, f := range c.step.Fields {
		at := path.Index(i)
		switch {
		case seen[f.Name] || f.Name == "":
			c.invalid(at.Child("name"), "give each field a name of its own")
		case c.step.SaveAs == "":
			c.newName(at.Child("name"), f.Name)
		}
		seen[f.Name] = true
		c.fieldSource(at, f)
		c.fieldPattern(at.Child("pattern"), f.Pattern)
		if f.Type != "" {
			oneOf(c, at.Child("type"), f.Type, v1alpha1.FieldString, v1alpha1.FieldNumber, v1alpha1.FieldInteger, v1alpha1.FieldBoolean, v1alpha1.FieldMoney, v1alpha1.FieldDate)
		}
		if err := extract.CheckLocale(f.Locale); f.Locale != "" && err != nil {
			c.invalid(at.Child("locale"), "%s", err)
		}
	}
}

func (c *stepChecker) fieldSource(at *field.Path, f v1alpha1.Field) {
	switch {
	case c.step.File != "" && (f.Target != nil || f.Attribute != ""):
		c.forbidden(at, "a file has no elements; use pattern in place of target and attribute")
	case c.step.File != "" && f.Pattern == "":
		c.required(at.Child("pattern"), `a field of a file needs a pattern; add one such as pattern: 'Total (\S+)'`)
	case f.Target == nil:
	case slices.ContainsFunc(levelsOf(f.Target), func(l *v1alpha1.Locator) bool { return l.Ref != "" }):
		c.forbidden(at.Child("target"), "a field is found inside the step's match; put the ref in the step's target")
	default:
		c.target(at.Child("target"), f.Target)
	}
}

func (c *stepChecker) fieldPattern(at *field.Path, pattern string) {
	before := len(c.errs)
	if secrets := c.template(at, pattern, maxValueLength); len(secrets) > 0 {
		c.forbidden(at, "%s is a secret, which a pattern would copy into the output; match the text around it", secrets[0])
	}
	if len(c.errs) > before {
		return
	}
	sample, err := withSamples(pattern, joinRegex)
	if err == nil {
		_, err = regexp.Compile(sample)
	}
	if err != nil {
		c.invalid(at, "%s; patterns are in RE2's syntax", err)
	}
}

// withSamples fills a template in with a value that suits any place, so that the syntax around it can be checked.
func withSamples(template string, join joiner) (string, error) {
	pieces, err := parseTemplate(template)
	if err != nil {
		return "", err
	}
	chunks := make([]chunk, len(pieces))
	for i, p := range pieces {
		if chunks[i] = (chunk{text: p.text}); p.expression {
			chunks[i] = chunk{text: "1", source: p.text}
		}
	}
	return join(chunks)
}

// ExpandField fills in a field's target and pattern. A value in the pattern matches only itself.
func (s *Scope) ExpandField(f v1alpha1.Field) (_ v1alpha1.Field, err error) {
	if f.Target, _, _, err = s.ExpandTarget(f.Target); err != nil {
		return f, err
	}
	pattern, err := s.expand(f.Pattern, filled(joinRegex))
	f.Pattern = pattern.Value
	return f, err
}

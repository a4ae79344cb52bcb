package script

import (
	"regexp"

	"rote.dev/rote/api/v1alpha1"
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
		if f.Target != nil {
			c.target(at.Child("target"), f.Target)
		}
		if _, err := regexp.Compile(f.Pattern); err != nil {
			c.invalid(at.Child("pattern"), "%s", err)
		}
		if f.Type != "" {
			oneOf(c, at.Child("type"), f.Type, v1alpha1.FieldString, v1alpha1.FieldNumber, v1alpha1.FieldInteger, v1alpha1.FieldBoolean, v1alpha1.FieldMoney, v1alpha1.FieldDate)
		}
	}
}

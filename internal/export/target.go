package export

import (
	"regexp"
	"slices"
	"strings"

	"rote.dev/rote/api/v1alpha1"
)

// foreignRegex finds what JavaScript or RE2 reads, and Python reads otherwise or not at all.
var foreignRegex = regexp.MustCompile(`\\[pPkzQc]|\\[ux]\{|\(\?<[^=!]|\[\[:|\(\?[a-z]*[uU]|.\(\?[ims]+\)|\[\^?\]|\[[^\]]*\{\{|\{[0-9,]*\{\{`)

func templated(text string) bool { return strings.Contains(text, "{{") }

func (w *writer) target(t *v1alpha1.Target) string {
	var levels []string
	for _, level := range append(slices.Clone(t.Within), t.Locator) {
		levels = append(levels, w.level(level))
	}
	return strings.Join(levels, ".")
}

// ownTarget writes a step's target with its alternatives, or nothing if it has none.
func (w *writer) ownTarget(step *v1alpha1.Step) string {
	if step.Target == nil {
		return ""
	}
	var alternatives []string
	for i := range step.Alternatives {
		alternatives = append(alternatives, w.target(&step.Alternatives[i]))
	}
	if len(alternatives) == 0 {
		return w.target(step.Target)
	}
	return call(w.target(step.Target)+".otherwise", alternatives...)
}

func (w *writer) level(l v1alpha1.Locator) string {
	text := func(name, template string) string {
		switch {
		case l.Match == v1alpha1.MatchRegex:
			return named(template != "", name, w.regex(template))
		case l.Match == v1alpha1.MatchContains || name == "has_text":
			return named(template != "", name, w.template("text", template, "filled"))
		case templated(template):
			return name + "=" + call("filled", w.template("text", template))
		}
		return named(template != "", name, quote(template))
	}
	if templated(l.XPath) {
		w.refuse("its xpath holds a template; use css or hasText")
	}
	return call("by", named(l.Role != "", "role", quote(strings.ToLower(l.Role))), text("name", l.Name), text("label", l.Label), text("text", l.Text),
		text("placeholder", l.Placeholder), text("alt_text", l.AltText), text("title", l.Title), text("test_id", l.TestID),
		named(l.CSS != "", "css", w.template("css", l.CSS, "filled")), named(l.XPath != "", "xpath", quote(l.XPath)),
		named(l.Ref != "", "ref", "v["+quote(l.Ref)+"]"), text("has_text", l.HasText), counted("nth", l.Nth),
		named(l.Match != "", "match", quote(string(l.Match))))
}

func (w *writer) regex(template string) string {
	if foreignRegex.MatchString(template) {
		w.refuse("Python would read the regular expression %q differently", template)
	}
	return w.template("regex", template, "filled")
}

package script

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"rote.dev/rote/api/v1alpha1"
)

// roles are the concrete roles of WAI-ARIA 1.2, with those that 1.3 adds.
var roles = strings.Fields(`alert alertdialog application article banner blockquote button caption cell checkbox code
	columnheader combobox comment complementary contentinfo definition deletion dialog directory document emphasis feed
	figure form generic grid gridcell group heading image img insertion link list listbox listitem log main mark marquee
	math menu menubar menuitem menuitemcheckbox menuitemradio meter navigation none note option paragraph presentation
	progressbar radio radiogroup region row rowgroup rowheader scrollbar search searchbox sectionfooter sectionheader
	separator slider spinbutton status strong subscript suggestion superscript switch tab table tablist tabpanel term
	textbox time timer toolbar tooltip tree treegrid treeitem`)

// rolesOfTags gives the role that people mean when they write an element's tag.
var rolesOfTags = map[string]string{
	"a": "link", "input": "textbox", "textarea": "textbox", "select": "combobox", "dropdown": "combobox", "tr": "row",
	"td": "cell", "th": "columnheader", "li": "listitem", "ul": "list", "nav": "navigation", "p": "paragraph",
	"h1": "heading", "h2": "heading", "h3": "heading",
}

func (c *stepChecker) target(path *field.Path, target *v1alpha1.Target) {
	c.locator(path, &target.Locator)
	if len(target.Within) > maxWithin {
		c.invalid(path.Child("within"), "it has %d levels; keep the %d that tell the element apart", len(target.Within), maxWithin)
		return
	}
	for i, l := range append(slices.Clone(target.Within), target.Locator) {
		if l.Ref != "" && i > 0 {
			c.invalid(path, "ref names one element, so nothing encloses it; put it first in within")
		}
	}
	for i := range target.Within {
		c.locator(path.Child("within").Index(i), &target.Within[i])
	}
}

func (c *stepChecker) locator(path *field.Path, l *v1alpha1.Locator) {
	var kinds []string
	if l.Role != "" {
		kinds = append(kinds, "role")
		c.role(path.Child("role"), l.Role)
	}
	if l.Ref != "" {
		kinds = append(kinds, "ref")
		if !slices.Contains(c.refs, l.Ref) {
			c.invalid(path.Child("ref"), "the step is in no forEach over elements whose as is %q", clip(l.Ref))
		} else if l.Nth != nil || l.HasText != "" {
			c.forbidden(path, "ref names one element, so it takes no nth or hasText; to choose among the loop's items, use when")
		}
	}
	for _, f := range textsOf(l) {
		if *f.text == "" {
			continue
		}
		if f.name != "name" && f.name != "hasText" {
			kinds = append(kinds, f.name)
		}
		if strings.TrimSpace(*f.text) == "" {
			c.invalid(path.Child(f.name), "it is only spaces; give the text to match")
		}
		c.template(path.Child(f.name), *f.text, maxValueLength)
	}
	switch {
	case l.Name != "" && l.Role == "":
		c.required(path.Child("role"), "name goes with role; add one such as role: button, or use label or text in place of name")
	case len(kinds) == 0:
		c.required(path, "give one of role, label, text, placeholder, altText, title, testId, css, xpath and ref")
	case len(kinds) > 1:
		c.forbidden(path, "it has both %s; keep one, and narrow it with name, hasText or within", strings.Join(kinds, " and "))
	}
	if l.Match != "" {
		oneOf(c, path.Child("match"), l.Match, v1alpha1.MatchContains, v1alpha1.MatchExact, v1alpha1.MatchRegex)
	}
}

// Roles returns the roles that a target may name, beside those that start with doc- or graphics-.
func Roles() []string { return slices.Clone(roles) }

func (c *stepChecker) role(path *field.Path, role string) {
	if slices.Contains(roles, role) || strings.HasPrefix(role, "doc-") || strings.HasPrefix(role, "graphics-") {
		return
	}
	meant := strings.ToLower(role)
	if !slices.Contains(roles, meant) {
		meant = rolesOfTags[meant]
	}
	if meant == "" {
		meant = "one such as button, link, textbox, checkbox, radio, combobox, heading, row or cell"
	}
	c.invalid(path, "%q is not an ARIA role; use %s", clip(role), meant)
}

// MaxAlternatives is how many other targets a step may keep.
const MaxAlternatives = 2

func (c *stepChecker) alternatives() {
	path := c.path.Child("alternatives")
	if c.step.Target == nil || len(c.step.Alternatives) > MaxAlternatives {
		c.invalid(path, "give at most %d, beside a target", MaxAlternatives)
		return
	}
	for i := range c.step.Alternatives {
		c.target(path.Index(i), &c.step.Alternatives[i])
	}
}

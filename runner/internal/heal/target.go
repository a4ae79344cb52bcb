package heal

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/script"
	"rote.dev/rote/runner/internal/act"
)

// search is one Lost step, with what its target says.
type search struct {
	*act.Lost
	reader reader
	// target has its templates expanded.
	target *v1alpha1.Target
	// picks are the texts by which the target picks one of many: what came from an input, and the text of a row.
	picks browser.Bindings
}

func newSearch(lost *act.Lost) (*search, error) {
	s := &search{Lost: lost}
	s.reader = reader{page: lost.Tab.URL(), clean: func(text string) string { return lost.Tab.Redact(s.template(text, true)) }}
	var err error
	if s.target, _, _, err = lost.Scope.ExpandTarget(lost.Target); err != nil {
		return nil, err
	}
	for i, level := range levelsOf(lost.Target) {
		templates := script.Placeholder.FindAllString(strings.Join(textsOf(level), " "), -1)
		if level.HasText != "" && level.Match != v1alpha1.MatchRegex && i < len(lost.Target.Within) {
			templates = append(without(templates, script.Placeholder.FindAllString(level.HasText, -1)), level.HasText)
		}
		for _, template := range templates {
			text, err := lost.Scope.Expand(template)
			if err != nil {
				return nil, err
			}
			s.picks = append(s.picks, browser.Binding{Template: template, Text: text.Value, Secret: len(text.Secrets) > 0, Required: true})
		}
	}
	return s, nil
}

func levelsOf(t *v1alpha1.Target) []v1alpha1.Locator {
	return append(slices.Clone(t.Within), t.Locator)
}

func textsOf(l v1alpha1.Locator) []string {
	return []string{l.Name, l.Label, l.Text, l.Placeholder, l.AltText, l.Title, l.TestID, l.CSS, l.XPath, l.HasText}
}

func templated(l v1alpha1.Locator) bool {
	return strings.Contains(strings.Join(textsOf(l), " "), "{{")
}

// template puts the inputs' templates in a text. A secret's stays out of a text that is stored as it is.
func (s *search) template(text string, secrets bool) string {
	if text == "" {
		return ""
	}
	var present browser.Bindings
	for _, b := range slices.Concat(s.picks, s.Bindings) {
		if (secrets || !b.Secret) && strings.Contains(b.Template, "{{") && strings.Contains(text, b.Text) {
			b.Required = false
			present = append(present, b)
		}
	}
	return present.Template(text)
}

func outsideTemplates(text string, change func(string) string) string {
	var out strings.Builder
	done := 0
	for _, span := range script.Placeholder.FindAllStringIndex(text, -1) {
		out.WriteString(change(text[done:span[0]]) + text[span[0]:span[1]])
		done = span[1]
	}
	return out.String() + change(text[done:])
}

// worded returns the words by which the target names its element, if it does.
func (s *search) worded() string {
	t := s.target
	return cmp.Or(t.Name, t.Label, t.Text, t.Placeholder, t.AltText, t.Title)
}

// fixed counts the outer levels that reach as far as the last that an input or a loop decides.
func (s *search) fixed() (levels int) {
	for i, level := range s.Target.Within {
		if level.Ref != "" || templated(level) {
			levels = i + 1
		}
	}
	return levels
}

// picksItem reports a target whose element is in another row for another input.
func (s *search) picksItem() bool {
	return s.fixed() > 0 || s.Target.Ref != "" || templated(s.Target.Locator)
}

func (s *search) byPosition() bool {
	return slices.ContainsFunc(levelsOf(s.Target), func(l v1alpha1.Locator) bool { return l.Nth != nil })
}

// outer returns the first levels of a target as a target, or nil for none.
func outer(t *v1alpha1.Target, levels int) *v1alpha1.Target {
	if levels == 0 {
		return nil
	}
	return &v1alpha1.Target{Locator: t.Within[levels-1], Within: t.Within[:levels-1]}
}

// bears reports whether an element or its row shows each text that the target picks by.
func bears(t *browser.Traits, picks browser.Bindings) bool {
	return !slices.ContainsFunc(picks, func(pick browser.Binding) bool {
		wanted := " " + strings.Join(wordsOf(pick.Text), " ") + " "
		return !slices.ContainsFunc(append([]string{t.Name}, t.Item...), func(text string) bool {
			return strings.Contains(" "+strings.Join(wordsOf(text), " ")+" ", wanted)
		})
	})
}

// picksBelow returns the picks that are not made by the target's first levels.
func (s *search) picksBelow(levels int) browser.Bindings {
	return slices.DeleteFunc(slices.Clone(s.picks), func(pick browser.Binding) bool {
		return !mentions(levelsOf(s.Target)[levels:], pick)
	})
}

func mentions(levels []v1alpha1.Locator, pick browser.Binding) bool {
	return slices.ContainsFunc(levels, func(l v1alpha1.Locator) bool {
		return slices.ContainsFunc(textsOf(l), func(text string) bool { return strings.Contains(text, pick.Template) })
	})
}

// follows reports whether a new target depends on each input that the old one did.
func (s *search) follows(target *v1alpha1.Target) bool {
	return !slices.ContainsFunc(s.picks, func(pick browser.Binding) bool { return !mentions(levelsOf(target), pick) })
}

// bindings are those that a new target may use. Only what the old one depended on decides anything, so that an
// input which happens to be a word of a name does not. Secrets are kept out.
func (s *search) bindings(picks browser.Bindings) browser.Bindings {
	return slices.Concat(picks, slices.DeleteFunc(slices.Clone(s.Bindings), func(b browser.Binding) bool {
		return !b.Secret && (s.Target.Fingerprint == nil || !strings.Contains(s.Target.Fingerprint.Name, b.Template))
	}))
}

// name returns a target for an element that keeps the old one's first levels, or nil if there is no good one.
func (s *search) name(ctx context.Context, survey *browser.Survey, e *browser.Traits, kept int, value bool) *v1alpha1.Target {
	bindings := s.bindings(s.picksBelow(kept))
	var targets []*v1alpha1.Target
	switch {
	case kept > 0:
		locators, _ := survey.SuggestInside(ctx, e, outer(s.target, kept), bindings)
		for _, l := range locators {
			if !value || cmp.Or(l.Name, l.Text, l.HasText, l.Title, l.AltText) == "" {
				targets = append(targets, &v1alpha1.Target{Locator: l, Within: slices.Clone(s.Target.Within[:kept])})
			}
		}
	case value:
		target, _ := survey.SuggestValue(ctx, e, bindings)
		targets = append(targets, target)
	default:
		target, _ := survey.Suggest(ctx, e, bindings)
		targets = append(targets, target)
	}
	for _, target := range targets {
		if target != nil && s.follows(target) && s.finds(ctx, target, e) {
			return target
		}
	}
	return nil
}

// finds reports whether a target, with its templates, means an element and no other.
func (s *search) finds(ctx context.Context, target *v1alpha1.Target, e *browser.Traits) bool {
	expanded, _, _, err := s.Scope.ExpandTarget(target)
	if err != nil {
		return false
	}
	matches, err := s.Tab.Matches(ctx, expanded, s.Need)
	return err == nil && len(matches.Handles) == 1 && (matches.Has(e) || s.Need == browser.NeedLook)
}

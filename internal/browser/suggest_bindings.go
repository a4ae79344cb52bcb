package browser

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// minBound is the least length of a value that counts when it is only a part of a text.
// "Address line 2" owes nothing to an input that happens to be 2.
const minBound = 3

// Binding says that a text comes from an input. It is only ever compared here, and never sent to a page.
type Binding struct {
	Template, Text string
	// Secret says that the text must not stand in a target, and that its template is a last resort.
	Secret bool
	// Required says that a target which does not use the template is no use.
	Required bool
}

// Bindings are the texts of all inputs. Of two that are as long, the earlier is preferred.
type Bindings []Binding

// Template returns a template that expands to exactly the text, and that uses a binding
// wherever one's text is the whole of it, or whole words of it.
func (all Bindings) Template(text string) string {
	template, _ := all.apply(text, false)
	return template
}

// apply is Template, and also returns the bindings that it used. Loosely, it ignores case and spacing as targets do.
func (all Bindings) apply(text string, loosely bool) (string, Bindings) {
	candidates := all.longestFirst(loosely)
	var template strings.Builder
	var used Bindings
	for i := 0; i < len(text); {
		found := slices.IndexFunc(candidates, func(b Binding) bool { return b.standsAt(text, i, loosely) })
		switch {
		case found >= 0:
			template.WriteString(candidates[found].Template)
			used = append(used, candidates[found])
			i += len(candidates[found].Text)
		case text[i] == '{' && i+1 < len(text) && (text[i+1] == '{' ||
			slices.ContainsFunc(candidates, func(b Binding) bool { return b.standsAt(text, i+1, loosely) })):
			template.WriteString("{{ '{' }}")
			i++
		default:
			template.WriteByte(text[i])
			i++
		}
	}
	return template.String(), used
}

func (all Bindings) longestFirst(collapse bool) Bindings {
	var sorted Bindings
	for _, b := range all {
		if collapse {
			b.Text = strings.Join(strings.Fields(b.Text), " ")
		}
		if strings.TrimSpace(b.Text) != "" {
			sorted = append(sorted, b)
		}
	}
	slices.SortStableFunc(sorted, func(a, b Binding) int { return len(b.Text) - len(a.Text) })
	return sorted
}

func (b Binding) standsAt(text string, start int, loosely bool) bool {
	end := start + len(b.Text)
	if end > len(text) || text[start:end] != b.Text && (!loosely || !strings.EqualFold(text[start:end], b.Text)) {
		return false
	}
	length := utf8.RuneCountInString(b.Text)
	// The redactor finds a longer secret inside a word too, and would break a target that held it.
	if len(b.Text) == len(text) || loosely && b.Secret && length > minBound {
		return true
	}
	return (length >= minBound || b.Secret || b.Required) && !splitsWord(text, start) && !splitsWord(text, end)
}

func splitsWord(text string, at int) bool {
	inWord := func(char rune, _ int) bool { return unicode.IsLetter(char) || unicode.IsDigit(char) }
	return inWord(utf8.DecodeLastRuneInString(text[:at])) && inWord(utf8.DecodeRuneInString(text[at:]))
}

func (all Bindings) anySecret() bool {
	return slices.ContainsFunc(all, func(b Binding) bool { return b.Secret })
}

func (all Bindings) anyRequired() bool {
	return slices.ContainsFunc(all, func(b Binding) bool { return b.Required })
}

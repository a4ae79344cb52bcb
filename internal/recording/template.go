package recording

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"rote.dev/rote/api/v1alpha1"
)

const (
	// longestText is as long as a Script's texts may be.
	longestText = 65536
	// longestSelector keeps the search for echoes quick, since each one reads the selector up to it.
	longestSelector = 2048
)

// template returns the step in hand with a template in the place of each value and each echo.
func (c *compiler) template() v1alpha1.Step {
	step := *c.steps[c.at].DeepCopy()
	// What is asserted comes first, since the target may repeat it.
	if step.Expect != nil {
		c.expectation(step.Expect, labelsOf(&step), cmp.Or(step.Target, &v1alpha1.Target{}).Role)
	}
	targets := []*v1alpha1.Target{step.Target, step.To, step.WhenVisible}
	for i := range step.Alternatives {
		targets = append(targets, &step.Alternatives[i])
	}
	for _, target := range targets {
		if target != nil {
			c.target(target, step.Action == v1alpha1.ActionAssert)
		}
	}
	for i, value := range valuesOf(&step) {
		switch entered := c.entered[c.at]; {
		case entered != nil && entered[i] != nil:
			*value = c.use(entered[i], "")
		case hasAddress(&step):
			c.allow(*value)
			*value = c.address(*value)
		default:
			*value = asTemplate(*value)
		}
	}
	if step.Dialog != nil {
		if in := c.add(input{value: step.Dialog.Text, fallback: "answer"}); in != nil {
			step.Dialog.Text = c.use(in, "")
		}
	}
	step.FileName = c.text(step.FileName, place{})
	step.Message = c.text(step.Message, place{caseless: true})
	step.Intent = c.text(step.Intent, place{caseless: true})
	return step
}

func (c *compiler) target(t *v1alpha1.Target, asserted bool) {
	t.Fingerprint = nil
	for i := range t.Within {
		c.locator(&t.Within[i], place{asserted: asserted})
	}
	c.locator(&t.Locator, place{asserted: asserted, except: c.namesake()})
}

// namesake returns the input whose value is only what the step's field is called, such as "password" in Password.
// The field had that name before anything was typed, so it is no echo.
func (c *compiler) namesake() *input {
	labels := labelsOf(&c.steps[c.at].Step)
	for _, in := range c.inputs {
		if in.field == nil || len(labels) == 0 || len(in.labels) == 0 || in.labels[0] != labels[0] {
			continue
		}
		if slices.ContainsFunc(labels, func(label string) bool {
			return strings.EqualFold(strings.Trim(label, " *:"), in.value) || strings.EqualFold(in.value, "password")
		}) {
			c.warnings = append(c.warnings, Note{c.steps[in.step].Line, "the value of " + in.name + " is also the name of its field, which stays in the Script"})
			return in
		}
	}
	return nil
}

func (c *compiler) locator(l *v1alpha1.Locator, p place) {
	words := p
	words.caseless, words.partial = l.Match == "" || l.Match == v1alpha1.MatchContains, l.Match == v1alpha1.MatchContains
	if l.Match == v1alpha1.MatchRegex {
		words.syntax = regexText
	}
	for _, text := range []*string{&l.Name, &l.Label, &l.Text, &l.Placeholder, &l.AltText, &l.Title, &l.HasText} {
		*text = c.text(*text, words)
	}
	l.TestID = c.text(l.TestID, place{syntax: words.syntax, except: p.except})
	l.CSS = c.text(l.CSS, place{syntax: cssText, except: p.except})
	l.XPath = c.text(l.XPath, place{syntax: xpathText, except: p.except})
}

func (c *compiler) expectation(e *v1alpha1.Expect, labels []string, role string) {
	text := input{labels: labels, fallback: cmp.Or(role, "text")}
	for _, asserted := range []struct {
		text *string
		like input
		place
	}{
		{e.Text, text, place{caseless: true}},
		{e.ContainsText, text, place{caseless: true, partial: true}},
		{e.Value, input{labels: labels, fallback: "value", secret: looksSecret(labels...)}, place{}},
		{e.Title, input{fallback: "title"}, place{}},
		{e.URL, input{fallback: "url"}, place{syntax: addressText}},
		{e.Aria, input{}, place{syntax: ariaText}},
	} {
		text, like, p := asserted.text, asserted.like, asserted.place
		if text == nil || strings.TrimSpace(*text) == "" {
			continue
		}
		// An order's number is data wherever it comes again. A heading's word is not.
		p.asserted, like.value, like.asserted = true, *text, true
		like.local = len(*text) < 4 || !strings.ContainsFunc(*text, unicode.IsDigit)
		var template string
		if p.syntax == addressText {
			c.allow(*text)
			template = c.address(*text)
		} else {
			template = c.text(*text, p)
		}
		// An outline has a structure, which no value may give.
		if template == asTemplate(*text) && p.syntax != ariaText && (!c.options.KeepAsserted || like.secret) {
			template = c.use(c.add(like), "")
		}
		*text = template
	}
}

// text makes a template of a literal text.
func (c *compiler) text(text string, p place) string {
	if text == "" {
		return ""
	}
	limit := longestText
	if p.syntax == cssText || p.syntax == xpathText {
		limit = longestSelector
	}
	if len(text) > limit {
		c.refuse("a text is longer than %d bytes; shorten it", limit)
		return "…"
	}
	var out strings.Builder
	done := 0
	for _, e := range c.echoesIn(text, p) {
		if p.syntax == regexText && !literalInRegex(text, e) {
			c.refuse("a regular expression holds the value of %s, but not as plain text; escape it, or match by text", e.input.name)
		}
		out.WriteString(asTemplate(text[done:e.start]))
		out.WriteString(c.expression(e, unescaped(text[e.start:e.end], p.syntax), p))
		done = e.end
	}
	return out.String() + asTemplate(text[done:])
}

// rewriting is an expression's tail, with what it does to a value.
type rewriting struct {
	tail string
	do   func(string) string
}

func asciiOnly(change func(rune) rune) func(string) string {
	return func(text string) string {
		return strings.Map(func(r rune) rune {
			if r > unicode.MaxASCII {
				return r
			}
			return change(r)
		}, text)
	}
}

func spacesAs(separator string) rewriting {
	return rewriting{".replace(' ', '" + separator + "')", func(text string) string { return strings.ReplaceAll(text, " ", separator) }}
}

var (
	unchanged = rewriting{"", func(text string) string { return text }}
	casings   = []rewriting{unchanged, {".lowerAscii()", asciiOnly(unicode.ToLower)}, {".upperAscii()", asciiOnly(unicode.ToUpper)}}
	spacings  = []rewriting{unchanged, spacesAs("-"), spacesAs("_")}
)

// expression returns the template that gives an echo, as seen, from its input.
func (c *compiler) expression(e echo, seen string, p place) string {
	in, base := e.input, ""
	if in.file {
		base = ".name"
	}
	fits := func(text string) bool {
		return text == seen || e.cut || p.syntax == addressText && text == strings.ReplaceAll(seen, "+", " ") ||
			p.caseless && strings.EqualFold(strings.Join(strings.Fields(text), " "), strings.Join(strings.Fields(seen), " "))
	}
	for _, spacing := range spacings {
		for _, casing := range casings {
			// No expression may compute with a secret.
			if tail := casing.tail + spacing.tail; (tail == "" || !in.secret) && fits(spacing.do(casing.do(in.shown()))) {
				return c.use(in, base+tail)
			}
		}
	}
	how := "as_shown"
	if e.encoded {
		how = "encoded"
	}
	if p.syntax == addressText && !e.encoded {
		seen = strings.ReplaceAll(seen, "+", " ")
	}
	return c.use(c.variant(in, seen, how), "")
}

var regexEscapes = regexp.MustCompile(`\\s\+|\\.`)

// literalInRegex reports whether an echo matches only itself, so that a value can take its place.
func literalInRegex(pattern string, e echo) bool {
	bare := func(text string) string { return regexEscapes.ReplaceAllString(text, "") }
	before := bare(pattern[:e.start])
	return !strings.ContainsAny(bare(pattern[e.start:e.end]), `.*+?()[]{}|^$`) && strings.IndexAny(pattern[e.end:], "*+?{") != 0 &&
		strings.LastIndex(before, "[") <= strings.LastIndex(before, "]")
}

// asTemplate returns the template that gives a text, whatever template comes after it.
func asTemplate(text string) string {
	text = strings.ReplaceAll(text, "{{", "{{ '{{' }}")
	if rest, ok := strings.CutSuffix(text, "{"); ok {
		return rest + "{{ '{' }}"
	}
	return text
}

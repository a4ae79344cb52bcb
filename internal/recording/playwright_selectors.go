package recording

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"rote.dev/rote/api/v1alpha1"
)

const quotedText = `"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`

var (
	selectorLink   = regexp.MustCompile(quotedText + `|>>`)
	selectorEngine = regexp.MustCompile(`(?s)^([a-z][\w:-]*)\s*=(.*)$`)
	selectorPseudo = regexp.MustCompile(quotedText + `|\\.|:(has-text|text-is|text)\(\s*(` + quotedText + `)\s*\)|:(visible)\b|:(text-matches|has-text|near|above|below|left-of|right-of|light|nth-match)\(|([(),])`)
	selectorNth    = regexp.MustCompile(`(?s)^:nth-match\((.+),\s*(\d{1,6})\s*\)$`)
	selectorRole   = regexp.MustCompile(`^([a-z]+)(?:\[name=(` + quotedText + `)([is]?)\])?$`)
	selectorRegex  = regexp.MustCompile(`(?s)^/(.+)/([a-z]*)$`)
	selectorQuoted = regexp.MustCompile(`^(?:` + quotedText + `)$`)
	selectorEscape = regexp.MustCompile(`(?s)\\(.)`)
)

func unquoted(text string) string { return selectorEscape.ReplaceAllString(text[1:len(text)-1], "$1") }

// selector adds the levels of a selector in Playwright's own language, such as `tr:has-text("May") >> text=PDF`.
func (c *invocation) selector(on object, selector string) object {
	from := 0
	for _, link := range selectorLink.FindAllStringIndex(selector, -1) {
		if selector[link[0]] == '>' {
			on, from = c.selectorPart(on, selector[from:link[0]]), link[1]
		}
	}
	return c.selectorPart(on, selector[from:])
}

func (c *invocation) unknownSelector() object {
	return c.refuse(c.line, "this selector has a form that a Script lacks; use a role, a label, a text or plain CSS")
}

func (c *invocation) selectorPart(on object, part string) object {
	engine, body := "css", strings.TrimSpace(part)
	if found := selectorEngine.FindStringSubmatch(body); found != nil {
		engine, body = found[1], strings.TrimSpace(found[2])
	} else if selectorQuoted.MatchString(body) {
		engine = "text"
	} else if path := strings.TrimLeft(body, "("); strings.HasPrefix(path, "//") || strings.HasPrefix(path, "..") {
		engine = "xpath"
	}
	level, text := v1alpha1.Locator{Match: v1alpha1.MatchContains}, body
	if selectorQuoted.MatchString(body) {
		text = unquoted(body)
	}
	n, notNumber := strconv.ParseInt(body, 10, 32)
	role, pattern := selectorRole.FindStringSubmatch(body), selectorRegex.FindStringSubmatch(body)
	switch {
	case on.kind == aRefusal:
		return on
	case text == "":
		return c.unknownSelector()
	case engine == "css":
		return c.css(on, body)
	case engine == "nth" && notNumber == nil:
		return c.nth(on, int32(n))
	case engine == "visible" && body == "true":
		return c.visible(on)
	case engine == "internal:control" && body == "enter-frame":
		return on
	case engine == "xpath":
		level.XPath = body
	case engine == "data-testid":
		level.TestID = text
	case engine == "id" || engine == "data-test" || engine == "data-test-id":
		level.CSS = "[" + engine + `="` + cssQuotes.Replace(text) + `"]`
	case engine == "text" && pattern != nil:
		level.Text, level.Match = c.pattern(c.line, pattern[1], pattern[2]).text, v1alpha1.MatchRegex
	case engine == "text":
		if level.Text = text; text != body {
			level.Match = v1alpha1.MatchExact
		}
	case engine == "role" && role != nil:
		if level.Role = role[1]; role[2] != "" {
			level.Name, level.Match = unquoted(role[2]), map[bool]v1alpha1.Match{false: v1alpha1.MatchExact}[role[3] == "i"]
		}
	default:
		return c.unknownSelector()
	}
	return c.below(on, level)
}

// css ends a level at each of Playwright's own pseudo-classes, which a browser does not know.
func (c *invocation) css(on object, css string) object {
	if found := selectorNth.FindStringSubmatch(css); found != nil && !strings.HasPrefix(found[1], ":nth-match") {
		n, _ := strconv.ParseInt(found[2], 10, 32) // The pattern has checked the digits.
		return c.nth(c.css(on, strings.TrimSpace(found[1])), int32(n)-1)
	}
	from, depth, listed := 0, 0, false
	for _, at := range selectorPseudo.FindAllStringSubmatchIndex(css, -1) {
		group := func(i int) string { return css[max(at[2*i], 0):max(at[2*i+1], 0)] }
		depth += strings.Count(group(5), "(") - strings.Count(group(5), ")")
		listed = listed || depth == 0 && group(5) == ","
		name := cmp.Or(group(1), group(3))
		if group(4) != "" || name != "" && depth > 0 || listed && (name != "" || from > 0) {
			return c.unknownSelector()
		} else if name != "" {
			on, from = c.pseudo(on, css[from:at[0]], from > 0, name, group(2)), at[1]
		}
	}
	if rest := css[from:]; from == 0 || strings.TrimSpace(rest) != "" {
		return c.plainCSS(on, rest, from > 0)
	}
	return on
}

func (c *invocation) plainCSS(on object, css string, continues bool) object {
	if continues && !strings.HasPrefix(css, " ") && !strings.HasPrefix(css, ">") || continues && strings.IndexAny(strings.TrimSpace(css), "+~") == 0 {
		return c.unknownSelector()
	}
	if css = strings.TrimSpace(css); strings.HasPrefix(css, ">") {
		css = ":scope " + css
	}
	return c.below(on, v1alpha1.Locator{CSS: css, Match: v1alpha1.MatchContains})
}

func (c *invocation) pseudo(on object, before string, continues bool, name, quoted string) object {
	// With nothing right before it, a pseudo-class stands for an element of its own.
	alone := before == "" && !continues || strings.HasSuffix(before, " ")
	if alone && (name == "text" || name == "text-is") && !strings.HasSuffix(strings.TrimSpace(before), ">") {
		if strings.TrimSpace(before) != "" {
			on = c.plainCSS(on, before, continues)
		}
		return c.below(on, v1alpha1.Locator{Text: unquoted(quoted), Match: map[string]v1alpha1.Match{"text": v1alpha1.MatchContains, "text-is": v1alpha1.MatchExact}[name]})
	}
	if alone {
		before += "*"
	}
	if before != "" {
		on = c.plainCSS(on, before, continues)
	}
	switch name {
	case "visible":
		return c.visible(on)
	case "text-is":
		return c.withText(on, wholeText(unquoted(quoted)))
	}
	return c.withText(on, object{kind: aText, text: unquoted(quoted)})
}

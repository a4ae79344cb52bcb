package script

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

const afterBackslash = "follows a backslash, which would change its first character; remove or double the backslash"

var (
	inNthArgument = regexp.MustCompile(`(?i):nth-[a-z-]+\([-+n0-9\s]*$`)
	inQuantifier  = regexp.MustCompile(`(^|[^\\])\{[0-9]*,?$`)
	wholeNumber   = regexp.MustCompile(`^(0|[1-9][0-9]*)$`)
)

// enclosure follows a selector's or a regex's own text, to know what a value lands in.
type enclosure struct {
	// closer is the character that ends the open string or class, or 0 outside one.
	closer  rune
	escaped bool
}

func (e *enclosure) read(text string, closers map[rune]rune) {
	for _, r := range text {
		switch {
		case e.escaped:
			e.escaped = false
		case r == '\\':
			e.escaped = true
		case e.closer == 0:
			e.closer = closers[r]
		case r == e.closer:
			e.closer = 0
		}
	}
}

// joinEscaped joins chunks in a syntax with backslash escapes. Place writes one value.
func joinEscaped(chunks []chunk, closers map[rune]rune, place func(before string, c chunk, enclosed bool) (string, error)) (string, error) {
	var out strings.Builder
	var state enclosure
	for _, c := range chunks {
		if !c.isValue() {
			state.read(c.text, closers)
			out.WriteString(c.text)
			continue
		}
		if state.escaped {
			return "", c.refuse(afterBackslash)
		}
		text, err := place(out.String(), c, state.closer != 0)
		if err != nil {
			return "", err
		}
		out.WriteString(text)
	}
	return out.String(), nil
}

func countOf(c chunk) (string, error) {
	if !digits.MatchString(c.text) {
		return "", c.refuse("stands for a count, so it must be a whole number")
	}
	return c.text, nil
}

func joinCSS(chunks []chunk) (string, error) {
	return joinEscaped(chunks, map[rune]rune{'"': '"', '\'': '\''}, func(before string, c chunk, quoted bool) (string, error) {
		if !quoted && inNthArgument.MatchString(before) {
			return countOf(c)
		}
		var out strings.Builder
		for i, r := range c.text {
			plain := unicode.IsLetter(r) || r == '_' || i > 0 && (r == '-' || unicode.IsDigit(r))
			if plain || quoted && unicode.IsPrint(r) && !strings.ContainsRune(`"'\`, r) {
				out.WriteRune(r)
			} else {
				fmt.Fprintf(&out, `\%x `, r)
			}
		}
		return out.String(), nil
	})
}

func joinRegex(chunks []chunk) (string, error) {
	return joinEscaped(chunks, map[rune]rune{'[': ']'}, func(before string, c chunk, inClass bool) (string, error) {
		quoted := strings.ReplaceAll(regexp.QuoteMeta(c.text), "/", `\/`)
		switch {
		case inClass:
			return strings.ReplaceAll(quoted, "-", `\-`), nil
		case inQuantifier.MatchString(before):
			return countOf(c)
		}
		// The group keeps a quantifier that follows on the whole value.
		return "(?:" + quoted + ")", nil
	})
}

// joinXPath writes each string anew once it is whole, since XPath has no escapes.
func joinXPath(chunks []chunk) (string, error) {
	var out, open strings.Builder
	var quote rune
	for _, c := range chunks {
		switch {
		case c.isValue() && quote != 0:
			open.WriteString(c.text)
		case c.isValue():
			text, err := placeInXPath(out.String(), c)
			if err != nil {
				return "", err
			}
			out.WriteString(text)
		default:
			for _, r := range c.text {
				switch {
				case quote == 0 && (r == '"' || r == '\''):
					quote = r
				case quote == 0:
					out.WriteRune(r)
				case r == quote:
					out.WriteString(xpathString(open.String()))
					open.Reset()
					quote = 0
				default:
					open.WriteRune(r)
				}
			}
		}
	}
	if quote != 0 {
		return "", fmt.Errorf("a string never ends; close its %c", quote)
	}
	return out.String(), nil
}

func placeInXPath(before string, c chunk) (string, error) {
	before = strings.TrimSpace(before)
	if strings.HasSuffix(before, "=") || strings.HasSuffix(before, ",") {
		// As a number, 7 would also equal "007". XPath converts the string where it needs a number.
		return xpathString(c.text), nil
	}
	if !wholeNumber.MatchString(c.text) {
		return "", c.refuse("stands for a position, so it must be a whole number; to match text, put it in quotes")
	}
	return c.text, nil
}

func xpathString(text string) string {
	switch {
	case !strings.Contains(text, "'"):
		return "'" + text + "'"
	case !strings.Contains(text, `"`):
		return `"` + text + `"`
	}
	return "concat('" + strings.ReplaceAll(text, "'", `', "'", '`) + "')"
}

package syntax

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
)

var escapes = map[Language]*regexp.Regexp{
	Python:     regexp.MustCompile(`(?s)\\(?:u[dD][89abAB][[:xdigit:]]{2}\\u[[:xdigit:]]{4}|u[[:xdigit:]]{4}|U[[:xdigit:]]{8}|x[[:xdigit:]]{2}|[0-7]{1,3}|[\n\\'"abfnrtv])`),
	JavaScript: regexp.MustCompile(`(?s)\\(?:u[dD][89abAB][[:xdigit:]]{2}\\u[[:xdigit:]]{4}|u[[:xdigit:]]{4}|u\{[[:xdigit:]]{1,6}\}|x[[:xdigit:]]{2}|[0-7]{1,3}|.)`),
}

// readString reads a literal. One that has a placeholder is Dynamic.
func (l *lexer) readString(t *token, prefix string) {
	quote := l.text[:1]
	if triple := strings.Repeat(quote, 3); l.language == Python && strings.HasPrefix(l.text, triple) {
		quote = triple
	}
	l.take(len(quote))
	end := 0
	for t.kind = String; !strings.HasPrefix(l.text[end:], quote); end++ {
		switch {
		case end < len(l.text)-1 && l.text[end] == '\\':
			end++
		case end == len(l.text) || l.text[end] == '\n' && (quote == `"` || quote == "'"):
			l.fail(t.line, "this text has no closing quote")
			return
		case quote == "`" && strings.HasPrefix(l.text[end:], "${"):
			t.kind = Dynamic
		}
	}
	t.text = l.take(end)
	l.take(len(quote))
	if strings.Contains(prefix, "f") && strings.ContainsAny(t.text, "{}") || l.language == Python && !strings.Contains(prefix, "r") && strings.Contains(t.text, `\N{`) {
		t.kind = Dynamic
	}
	if !strings.Contains(prefix, "r") && strings.Contains(t.text, `\`) {
		t.text = escapes[l.language].ReplaceAllStringFunc(t.text, l.unescape)
	}
}

func (l *lexer) unescape(escape string) string {
	code := func(digits string, base int) rune {
		n, _ := strconv.ParseInt(strings.Trim(digits, "{}"), base, 32) // The pattern has checked the digits.
		return rune(n)
	}
	switch c := escape[1]; {
	case c == '\n':
		return ""
	case c == 'u' && len(escape) == len(`\ud83d\ude00`):
		return string(utf16.DecodeRune(code(escape[2:6], 16), code(escape[8:], 16)))
	case (c == 'u' || c == 'U' || c == 'x') && len(escape) > 2:
		return string(code(escape[2:], 16))
	case c >= '0' && c <= '7':
		return string(code(escape[1:], 8))
	case c == 'a' && l.language == Python:
		return "\a"
	}
	if i := strings.IndexByte("bfnrtv", escape[1]); i >= 0 {
		return "\b\f\n\r\t\v"[i : i+1]
	}
	return escape[1:]
}

package recording

import (
	"html"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// textSyntax is the language that a text of a step is written in.
type textSyntax int

const (
	plainText textSyntax = iota
	addressText
	cssText
	xpathText
	regexText
	ariaText
)

// folded is a text with its escapes read, in lower case and with single spaces, so that a value is found however it was written.
type folded struct {
	text string
	// starts gives, for each byte of text and for its end, the offset in the original.
	starts []int
}

var (
	percentEscapes = regexp.MustCompile(`^(%(25)?[0-9A-Fa-f]{2}){1,4}`)
	entityEscape   = regexp.MustCompile(`^&#?\w{2,8};`)
	cssHexEscape   = regexp.MustCompile(`^\\([0-9A-Fa-f]{1,6}) ?`)
	unicodeEscape  = regexp.MustCompile(`^\\u([0-9A-Fa-f]{4})`)
)

func foldText(text string, syntax textSyntax) folded {
	var out []byte
	starts := make([]int, 0, len(text)+1)
	for i := 0; i < len(text); {
		r, size := ownEscape(text[i:], syntax)
		if size == 0 {
			r, size = webEscape(text[i:])
		}
		// A query writes a space as a plus.
		if unicode.IsSpace(r) || r == '+' {
			r = ' '
		}
		if r != ' ' || len(out) == 0 || out[len(out)-1] != ' ' {
			out = utf8.AppendRune(out, unicode.ToLower(unicode.ToUpper(r)))
		}
		for len(starts) < len(out) {
			starts = append(starts, i)
		}
		i += size
	}
	return folded{string(out), append(starts, len(text))}
}

// ownEscape reads one backslash escape of the text's own syntax. The size is 0 if there is none.
func ownEscape(text string, syntax textSyntax) (r rune, size int) {
	if len(text) < 2 || text[0] != '\\' || syntax != cssText && syntax != regexText && syntax != ariaText {
		return 0, 0
	}
	if syntax == regexText && strings.HasPrefix(text, `\s+`) {
		return ' ', len(`\s+`)
	}
	numbered := unicodeEscape
	if syntax == cssText {
		numbered = cssHexEscape
	}
	if match := numbered.FindStringSubmatch(text); match != nil {
		code, _ := strconv.ParseInt(match[1], 16, 32) // Six hex digits always fit.
		return rune(code), len(match[0])
	}
	r, size = utf8.DecodeRuneInString(text[1:])
	if syntax != cssText && inWord(r) {
		// A class such as \d stands for no one character.
		r = 0
	}
	return r, size + 1
}

// webEscape reads one character, which may be percent-encoded once or twice, an HTML entity, or a letter with a separate accent.
func webEscape(text string) (r rune, size int) {
	switch text[0] {
	case '%':
		if run := percentEscapes.FindString(text); run != "" {
			width := len("%20")
			decoded, _ := url.PathUnescape(run) // The pattern admits only whole escapes.
			if again, err := url.PathUnescape(decoded); err == nil && decoded[0] == '%' {
				decoded, width = again, len("%2520")
			}
			r, size = utf8.DecodeRuneInString(decoded)
			return r, min(size*width, len(run))
		}
	case '&':
		if entity := entityEscape.FindString(text); html.UnescapeString(entity) != entity {
			r, _ = utf8.DecodeRuneInString(html.UnescapeString(entity))
			return r, len(entity)
		}
	}
	r, size = utf8.DecodeRuneInString(text)
	if mark, n := utf8.DecodeRuneInString(text[size:]); unicode.Is(unicode.Mn, mark) {
		if joined := []rune(norm.NFC.String(text[:size+n])); len(joined) == 1 {
			return joined[0], size + n
		}
	}
	return r, size
}

// unescaped returns what a stretch of text stands for in its own syntax.
func unescaped(text string, syntax textSyntax) string {
	if syntax == addressText {
		if decoded, err := url.PathUnescape(text); err == nil {
			return decoded
		}
	}
	var out strings.Builder
	for text != "" {
		r, size := ownEscape(text, syntax)
		if size == 0 {
			r, size = utf8.DecodeRuneInString(text)
		}
		out.WriteRune(r)
		text = text[size:]
	}
	return out.String()
}

func inWord(r rune) bool { return unicode.In(r, unicode.L, unicode.N, unicode.M) }

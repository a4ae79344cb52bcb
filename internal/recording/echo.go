package recording

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// shortValue is the most characters of a value that turns up anywhere by chance.
	shortValue = 2
	// longValue is the fewest characters of a value that is no chance even inside a word.
	longValue = 8
	// cutValue is the fewest bytes by which a value is known when a recorder has cut a name short.
	cutValue = 16
)

// form is one way in which a page may write a value, folded.
type form struct {
	text    string
	encoded bool
}

func formsOf(value string) []form {
	plain := strings.TrimSpace(foldText(value, plainText).text)
	if plain == "" {
		return nil
	}
	forms := []form{{text: plain}}
	if strings.Contains(plain, " ") {
		forms = append(forms, form{text: strings.ReplaceAll(plain, " ", "-")}, form{text: strings.ReplaceAll(plain, " ", "_")})
	}
	if raw := []byte(value); len(raw) >= 6 {
		for _, text := range slices.Compact([]string{base64.RawStdEncoding.EncodeToString(raw), base64.RawURLEncoding.EncodeToString(raw), hex.EncodeToString(raw)}) {
			forms = append(forms, form{foldText(text, plainText).text, true})
		}
	}
	return forms
}

// place says where in a step a text stands.
type place struct {
	syntax textSyntax
	// caseless says that it is compared without regard to case.
	caseless bool
	// partial says that it need match only a part, so a recorder may have cut it short.
	partial bool
	// asserted says that it belongs to an assertion.
	asserted bool
	// except is an input that the text cannot be an echo of.
	except *input
}

// echo is a stretch of a text that repeats an input's value.
type echo struct {
	start, end   int
	input        *input
	encoded, cut bool
}

// echoesIn finds the echoes in a text, in order. Of two that overlap, the longer is taken.
func (c *compiler) echoesIn(text string, p place) []echo {
	f := foldText(text, p.syntax)
	var found []echo
	for _, in := range c.inputs {
		if in.local && in.step != c.at || p.except != nil && strings.EqualFold(in.value, p.except.value) {
			continue
		}
		for _, form := range in.forms {
			found = append(found, c.echoesOf(in, form, text, f, p)...)
		}
	}
	// Among equal values, the last one entered before this step is the likeliest source.
	distance := func(in *input) int {
		if in.step > c.at {
			return in.step
		}
		return c.at - in.step
	}
	slices.SortStableFunc(found, func(a, b echo) int {
		return cmp.Or(cmp.Compare(b.end-b.start, a.end-a.start), cmp.Compare(distance(a.input), distance(b.input)))
	})
	taken := make([]bool, len(text))
	found = slices.DeleteFunc(found, func(e echo) bool {
		if slices.Contains(taken[e.start:e.end], true) {
			return true
		}
		for i := e.start; i < e.end; i++ {
			taken[i] = true
		}
		return false
	})
	slices.SortFunc(found, func(a, b echo) int { return cmp.Compare(a.start, b.start) })
	return found
}

func (c *compiler) echoesOf(in *input, form form, text string, f folded, p place) (found []echo) {
	if p.partial && len(form.text) > cutValue {
		if i := strings.LastIndex(f.text, form.text[:cutValue]); i >= 0 && len(f.text)-i < len(form.text) && strings.HasPrefix(form.text, f.text[i:]) {
			found = append(found, echo{start: f.starts[i], end: len(text), input: in, cut: true})
		}
	}
	for from := 0; ; {
		i := strings.Index(f.text[from:], form.text)
		if i < 0 {
			return found
		}
		start, end := from+i, from+i+len(form.text)
		from = end
		e := echo{start: f.starts[start], end: f.starts[end], input: in, encoded: form.encoded}
		before, after := f.text[:start], f.text[end:]
		switch length := utf8.RuneCountInString(form.text); {
		case length <= shortValue && !unspaced(form.text):
			inQuery := p.syntax == addressText && strings.HasSuffix(before, "=") && (after == "" || after[0] == '&')
			if in.step > c.at || !inQuery && (!p.asserted || p.syntax != plainText && p.syntax != ariaText || !standsApart(before, after)) {
				continue
			}
		case length < longValue && (!in.secret || length < 6) && !wholeWord(before, form.text, after):
			continue
		}
		if isContent(text[:e.start], p.syntax) {
			found = append(found, e)
		}
	}
}

// unspaced reports a text in a script that has no spaces between its words.
func unspaced(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool {
		return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
	})
}

func wholeWord(before, word, after string) bool {
	joined := func(left, right string) bool {
		l, _ := utf8.DecodeLastRuneInString(left)
		r, _ := utf8.DecodeRuneInString(right)
		return inWord(l) && inWord(r) && !unspaced(string([]rune{l, r}))
	}
	return !joined(before, word) && !joined(word, after)
}

var joinedAfter = regexp.MustCompile(`^[-.,:/']?[\pL\pN]`)

// standsApart keeps 2 out of h2, 2.50 and 2/11.
func standsApart(before, after string) bool {
	if n := len(before); n > 0 && strings.ContainsRune("-.,:/'", rune(before[n-1])) {
		before = before[:n-1]
	}
	last, _ := utf8.DecodeLastRuneInString(before)
	return !inWord(last) && !joinedAfter.MatchString(after[:min(len(after), 8)])
}

var (
	quotedStrings = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`)
	inIDOrValue   = regexp.MustCompile(`[#.=][\pL\pN_\\-]*$`)
	inKind        = regexp.MustCompile(`\b(type|role)\s*=\s*["']?$`)
	inAriaState   = regexp.MustCompile(`\[[a-z]*=?$`)
)

// isContent reports whether what follows is data, and not a tag, a role or another word of the syntax.
func isContent(before string, syntax textSyntax) bool {
	switch syntax {
	case cssText, xpathText:
		quoted := strings.ContainsAny(quotedStrings.ReplaceAllString(before, ""), `"'`)
		return !inKind.MatchString(before) && (quoted || syntax == cssText && inIDOrValue.MatchString(before))
	case ariaText:
		line := before[strings.LastIndexByte(before, '\n')+1:]
		return (strings.ContainsAny(line, `":`) || strings.Contains(line, " /") && !strings.HasSuffix(line, "- /")) && !inAriaState.MatchString(line[max(len(line)-16, 0):])
	default:
		return true
	}
}

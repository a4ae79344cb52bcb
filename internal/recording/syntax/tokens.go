package syntax

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

var newlines = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// token is a word, a literal, a sign, or a pair of brackets with all that is between them.
type token struct {
	// kind is Name, String, Number, Regex or Dynamic, or else sign.
	kind        Kind
	text, flags string
	line        int
	// first says that it starts a line, which is indented by indent.
	first  bool
	indent int
	inner  []token
}

const sign Kind = -1

func (t token) is(text string) bool { return (t.kind == sign || t.kind == Name) && t.text == text }

// ends reports whether an expression can end with the token.
func (t token) ends() bool { return t.kind != sign || closers[t.text] != "" }

var (
	closers = map[string]string{"(": ")", "[": "]", "{": "}"}
	number  = regexp.MustCompile(`^\d[\w.]*`)
	pattern = regexp.MustCompile(`^/((?:[^/\\\[\n]|\\.|\[(?:[^\]\\\n]|\\.)*\])+)/([a-z]*)`)
	prefix  = regexp.MustCompile(`^(?i:[rbuf]|[bf]r|r[bf])$`)
	signs   = []string{"...", "===", "!==", "=>", "==", "!=", "<=", ">=", "**", "->", "+=", "-=", ":="}
)

type lexer struct {
	language     Language
	text         string
	line, indent int
	fresh        bool
	err          *Error
}

func (l *lexer) take(n int) string {
	taken := l.text[:n]
	l.text, l.line = l.text[n:], l.line+strings.Count(taken, "\n")
	return taken
}

func (l *lexer) fail(line int, text string) {
	if l.text = ""; l.err == nil {
		l.err = &Error{line, text}
	}
}

// skip passes spaces and comments, and measures the indent.
func (l *lexer) skip() {
	for l.text != "" {
		r, size := utf8.DecodeRuneInString(l.text)
		switch {
		case r == '\n':
			l.fresh, l.indent = true, 0
		case r == '\t':
			l.indent += 8 - l.indent%8
		case unicode.IsSpace(r) || r == '\ufeff':
			l.indent++
		case strings.HasPrefix(l.text, "\\\n"):
			size = 2
		case l.language == Python && r == '#', l.language == JavaScript && (strings.HasPrefix(l.text, "//") || strings.HasPrefix(l.text, "#!")):
			rest, _, _ := strings.Cut(l.text, "\n")
			size = len(rest)
		case l.language == JavaScript && strings.HasPrefix(l.text, "/*"):
			rest, _, closed := strings.Cut(l.text[2:], "*/")
			if size = len(rest) + 4; !closed {
				l.fail(l.line, "this comment is never closed")
				return
			}
		default:
			return
		}
		l.take(size)
	}
}

// group reads up to the bracket that closes an open one.
func (l *lexer) group(open string, depth int) (tokens []token) {
	line := l.line
	for l.skip(); l.text != ""; l.skip() {
		t := token{kind: sign, line: l.line, first: l.fresh, indent: l.indent}
		l.fresh = false
		l.read(&t, len(tokens) > 0 && tokens[len(tokens)-1].ends())
		switch {
		case t.kind != sign:
		case t.text == closers[open] && open != "":
			return tokens
		case t.text == ")" || t.text == "]" || t.text == "}":
			l.fail(t.line, "this "+t.text+" closes nothing; check the brackets")
		case closers[t.text] != "" && depth >= MaxDepth:
			l.fail(t.line, tooDeep(t.line).Text)
		case closers[t.text] != "":
			t.inner = l.group(t.text, depth+1)
		}
		tokens = append(tokens, t)
	}
	if open != "" {
		l.fail(line, "this "+open+" is never closed; the file may be cut short")
	}
	return tokens
}

func wordy(r rune) bool {
	return r == '_' || r == '$' || unicode.In(r, unicode.L, unicode.N, unicode.M)
}

func (l *lexer) quoted() bool {
	return l.text != "" && (l.text[0] == '"' || l.text[0] == '\'' || l.text[0] == '`' && l.language == JavaScript)
}

func (l *lexer) read(t *token, afterValue bool) {
	r, size := utf8.DecodeRuneInString(l.text)
	switch {
	case l.quoted():
		l.readString(t, "")
	case r >= '0' && r <= '9':
		t.kind, t.text = Number, l.take(len(number.FindString(l.text)))
	case wordy(r):
		t.kind, t.text = Name, l.take(len(l.text)-len(strings.TrimLeftFunc(l.text, wordy)))
		if l.language == Python && l.quoted() && prefix.MatchString(t.text) {
			l.readString(t, strings.ToLower(t.text))
		}
	case r == '/' && l.language == JavaScript && !afterValue:
		found := pattern.FindStringSubmatch(l.text)
		if found == nil {
			l.fail(t.line, "this regular expression is never closed")
			return
		}
		t.kind, t.text, t.flags = Regex, found[1], found[2]
		l.take(len(found[0]))
	default:
		for _, s := range signs {
			if size == 1 && strings.HasPrefix(l.text, s) {
				size = len(s)
			}
		}
		t.text = l.take(size)
	}
}

package script

import (
	"errors"
	"fmt"
	"iter"
	"regexp"
	"strings"
	"unicode/utf8"
)

// piece is a stretch of a template: literal text, or the expression between {{ and }}.
type piece struct {
	text       string
	expression bool
}

// parseTemplate splits a template. No literal piece is empty, and no two are adjacent.
func parseTemplate(template string) ([]piece, error) {
	var pieces []piece
	for rest := template; rest != ""; {
		literal, after, found := strings.Cut(rest, "{{")
		if literal != "" {
			pieces = append(pieces, piece{text: literal})
		}
		if !found {
			break
		}
		position := func() int { return utf8.RuneCountInString(template[:len(template)-len(after)]) - 1 }
		end, err := expressionEnd(after)
		if err != nil {
			return nil, fmt.Errorf("the {{ at character %d %w", position(), err)
		}
		expression := strings.TrimSpace(after[:end])
		if expression == "" {
			return nil, fmt.Errorf("the {{ }} at character %d is empty; put an input's name in it", position())
		}
		pieces = append(pieces, piece{text: expression, expression: true})
		rest = after[end+len("}}"):]
	}
	return pieces, nil
}

// Pieces yields the stretches of a valid template, each with whether it is an expression.
func Pieces(template string) iter.Seq2[string, bool] {
	pieces, _ := parseTemplate(template)
	return func(yield func(string, bool) bool) {
		for _, p := range pieces {
			if !yield(p.text, p.expression) {
				return
			}
		}
	}
}

// expressionEnd finds the }} that closes an expression, passing over its strings and maps.
func expressionEnd(text string) (int, error) {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"', '\'':
			if i = stringEnd(text, i); i < 0 {
				return 0, errors.New("holds a string that never ends; close its quote")
			}
		case '{':
			depth++
		case '}':
			if depth == 0 && strings.HasPrefix(text[i:], "}}") {
				return i, nil
			}
			depth = max(depth-1, 0)
		}
	}
	return 0, errors.New("is never closed; add }}, or write {{ '{{' }} for the braces themselves")
}

// stringEnd returns the index of the last byte of the CEL string whose quote is at start, or -1.
func stringEnd(text string, start int) int {
	quote := text[start : start+1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(text[start:], triple) {
		quote = triple
	}
	raw := start > 0 && (text[start-1] == 'r' || text[start-1] == 'R')
	for i := start + len(quote); i < len(text); i++ {
		switch {
		case text[i] == '\\' && !raw:
			i++
		case strings.HasPrefix(text[i:], quote):
			return i + len(quote) - 1
		}
	}
	return -1
}

// clip shortens a user's text for a message.
func clip(text string) string {
	const most = 80
	if utf8.RuneCountInString(text) <= most {
		return text
	}
	return fmt.Sprintf("%.*s…", most, text)
}

// Placeholder matches a {{ }} in a text that Rote has written or validated. It is no parser: Pieces is.
var Placeholder = regexp.MustCompile(`\{\{.*?\}\}`)

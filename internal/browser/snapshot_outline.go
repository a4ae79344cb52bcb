package browser

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"rote.dev/rote/internal/secret"
)

// Limits on an outline, in characters unless they say otherwise.
const (
	// maxPartBytes is about 8,000 tokens of an outline, which takes more tokens than prose does.
	maxPartBytes = 24_000
	maxLineBytes = 4000
	maxRunOfText = 600
	maxName      = 120
	maxHint      = 60
	maxOptions   = 40
)

// piece is a run of text or an element, as the page reports it.
type piece struct {
	Text    string   `json:"text"`
	Element *Control `json:"element"`
}

// outliner writes the lines of an outline. It redacts each text before it cuts it short.
type outliner struct {
	redactor *secret.Redactor
	lines    []string
	line     strings.Builder
}

func (o *outliner) clip(text string, most int) string {
	text = strings.Join(strings.Fields(o.redactor.String(text)), " ")
	if short := fmt.Sprintf("%.*s", most, text); short != text {
		return short + "…"
	}
	return text
}

// dropSplitSecrets leaves out the pieces that hold a part of a secret, which no one of them would be redacted for.
func (o *outliner) dropSplitSecrets(lines [][]piece) {
	var places []*string
	var texts []string
	for _, line := range lines {
		for i := range line {
			place := &line[i].Text
			if line[i].Element != nil {
				place = &line[i].Element.Value
			}
			places, texts = append(places, place), append(texts, o.redactor.String(*place))
		}
	}
	for i, hit := range o.redactor.Among(texts...) {
		if hit {
			*places[i] = "[part of a secret]"
		}
	}
}

// likeRef matches text that would pass for the start of an element.
var likeRef = regexp.MustCompile(`\[((?:f\d+)*e\d+ )`)

func (o *outliner) quote(text string, most int) string {
	return strconv.Quote(likeRef.ReplaceAllString(o.clip(text, most), "($1"))
}

func (o *outliner) text(text string) {
	o.write(likeRef.ReplaceAllString(o.clip(text, maxRunOfText), "($1"))
}

func (o *outliner) write(word string) {
	if o.line.Len()+len(word) > maxLineBytes {
		o.endLine()
	}
	if o.line.Len() > 0 && word != "" {
		o.line.WriteByte(' ')
	}
	o.line.WriteString(word)
}

func (o *outliner) endLine() {
	if o.line.Len() > 0 {
		o.lines = append(o.lines, o.line.String())
		o.line.Reset()
	}
}

func (o *outliner) element(ref string, e *Control) {
	words := []string{ref, e.Role}
	if e.Name != "" {
		words = append(words, o.quote(e.Name, maxName))
	} else if e.Hint != "" {
		words = append(words, "hint="+o.quote(e.Hint, maxHint))
	}
	if strings.TrimSpace(e.Value) != "" {
		words = append(words, "=", o.quote(e.Value, maxName))
	}
	if e.Checked {
		words = append(words, "checked")
	}
	for _, state := range e.States {
		if name, value, ok := strings.Cut(state, "="); ok {
			state = name + "=" + o.quote(value, maxHint)
		}
		words = append(words, state)
	}
	if len(e.Options) > 0 {
		words = append(words, "options:", o.options(e.Options))
	}
	o.write("[" + strings.Join(words, " ") + "]")
}

func (o *outliner) options(all []string) string {
	var shown []string
	for _, option := range all[:min(len(all), maxOptions)] {
		shown = append(shown, o.quote(option, maxHint))
	}
	if more := len(all) - len(shown); more > 0 {
		shown = append(shown, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(shown, ", ")
}

// parts joins the lines into texts of at most room bytes. There is always one.
func (o *outliner) parts(room int) []string {
	var parts []string
	start, size := 0, 0
	for i, line := range o.lines {
		if size += len(line) + 1; size > room && i > start {
			parts = append(parts, strings.Join(o.lines[start:i], "\n"))
			start, size = i, len(line)+1
		}
	}
	return append(parts, strings.Join(o.lines[start:], "\n"))
}

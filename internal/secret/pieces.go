package secret

import (
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"
)

// leastBare is how many letters and digits a value needs to be known by them alone.
const leastBare = 6

// Among reports which of the texts, read in order, hold a value or a part of one that runs on into
// its neighbours. Beyond the forms that String knows, it finds a value whose punctuation or spacing has changed.
func (r *Redactor) Among(texts ...string) []bool {
	hit := make([]bool, len(texts))
	if r == nil {
		return hit
	}
	r.matcher.Load().mark(texts, "", hit)
	r.matcher.Load().mark(texts, " ", hit)
	bared := make([]string, len(texts))
	for i, text := range texts {
		bared[i] = bare(text)
	}
	r.bareMatcher.Load().mark(bared, "", hit)
	return hit
}

func (m *matcher) mark(texts []string, between string, hit []bool) {
	spans, start := m.find(strings.Join(texts, between)), 0
	for i, text := range texts {
		for len(spans) > 0 && spans[0].end <= start {
			spans = spans[1:]
		}
		if len(spans) == 0 {
			return
		}
		hit[i] = hit[i] || text != "" && spans[0].start < start+len(text)
		start += len(text) + len(between)
	}
}

func bare(text string) string {
	return strings.Map(func(char rune) rune {
		if inWord(char) {
			return char
		}
		return -1
	}, text)
}

func bareValues(values []Value) (bared []Value) {
	for _, v := range values {
		if v.Text = bare(v.Text); utf8.RuneCountInString(v.Text) >= leastBare {
			bared = append(bared, v)
		}
	}
	return bared
}

// Marked returns the name of a value that has been redacted from a text or an address, or "".
func (r *Redactor) Marked(text string) string {
	if r == nil {
		return ""
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if i := slices.IndexFunc(r.values, func(v Value) bool {
		return strings.Contains(text, v.String()) || strings.Contains(text, url.PathEscape(v.String()))
	}); i >= 0 {
		return r.values[i].Name
	}
	return ""
}

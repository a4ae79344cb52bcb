package secret

import (
	"encoding/base64"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// shortValue is the length, in characters, under which a value counts only as a whole word.
const shortValue = 4

// matcher is an Aho-Corasick automaton over folded characters. Text cannot simply be decoded first, since
// "%41" may be an escape or three characters of a password; so find follows every reading at once.
type matcher struct {
	states []state
	// wakes marks the bytes at which a match or a marker can begin.
	wakes   [256]bool
	markers []string
}

type state struct {
	edges      []edge
	fallback   int
	afterSpace bool
	// ends holds the forms that end here, longest first.
	ends []form
}

type edge struct {
	char rune
	to   int
}

// form is one way of writing a value.
type form struct {
	marker    string
	length    int
	wholeWord bool
}

type span struct {
	start, end int
	marker     string
}

func newMatcher(values []Value) *matcher {
	m := &matcher{states: make([]state, 1)}
	for _, v := range values {
		m.markers = append(m.markers, v.String(), "{{ "+v.Name+" }}")
		plain := strings.Join(strings.Fields(v.Text), " ")
		short := utf8.RuneCountInString(plain) < shortValue
		// A page that shows text in capitals turns ß into two letters.
		forms := []string{plain, strings.ReplaceAll(plain, "ß", "SS")}
		for _, text := range slices.Concat(forms, base64Forms(v.Text, short), base64Forms(strings.TrimSpace(v.Text), short)) {
			m.insert(text, form{v.String(), utf8.RuneCountInString(text), short})
		}
	}
	m.link()
	for b := range m.wakes {
		m.wakes[b] = b >= utf8.RuneSelf || strings.ContainsRune(escapeStarts+"[{", rune(b)) || m.child(0, fold(rune(b))) != 0
	}
	return m
}

// base64Forms returns the text encoded alone and, unless it is short, the characters that depend on
// nothing but the text at each of the three alignments that it can have inside a longer one.
func base64Forms(text string, short bool) []string {
	var forms []string
	for _, alphabet := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
		alone := alphabet.EncodeToString([]byte(text))
		forms = append(forms, alone, strings.TrimRight(alone, "="))
		for shift := 0; shift < 3 && !short; shift++ {
			shifted := alphabet.EncodeToString(append(make([]byte, shift), text...))
			forms = append(forms, shifted[(shift*8+5)/6:(shift+len(text))*8/6])
		}
	}
	return forms
}

func (m *matcher) insert(text string, f form) {
	at := 0
	for _, char := range text {
		char = fold(char)
		next := m.child(at, char)
		if next == 0 {
			next = len(m.states)
			m.states = append(m.states, state{afterSpace: char == ' '})
			m.states[at].edges = append(m.states[at].edges, edge{char, next})
		}
		at = next
	}
	if !slices.Contains(m.states[at].ends, f) {
		m.states[at].ends = append(m.states[at].ends, f)
	}
}

func (m *matcher) link() {
	for queue := []int{0}; len(queue) > 0; queue = queue[1:] {
		for _, e := range m.states[queue[0]].edges {
			if child := &m.states[e.to]; queue[0] != 0 {
				child.fallback = m.step(m.states[queue[0]].fallback, e.char)
				child.ends = append(child.ends, m.states[child.fallback].ends...)
			}
			queue = append(queue, e.to)
		}
	}
}

func (m *matcher) child(at int, char rune) int {
	for _, e := range m.states[at].edges {
		if e.char == char {
			return e.to
		}
	}
	return 0
}

func (m *matcher) step(at int, char rune) int {
	for {
		if next := m.child(at, char); next != 0 || at == 0 {
			return next
		}
		at = m.states[at].fallback
	}
}

func fold(char rune) rune {
	if unicode.IsSpace(char) {
		return ' '
	}
	return unicode.ToLower(unicode.ToUpper(char))
}

// search is one pass over a text.
type search struct {
	*matcher
	text string
	// threads are the partial matches, each waiting at the offset where its next character starts.
	threads []thread
	// trail remembers where each character of a partial match started, since escapes vary in length.
	trail []footprint
	spans []span
}

type thread struct{ offset, state, trail int }

type footprint struct{ offset, previous int }

// find returns the occurrences in order. None lies inside another.
func (m *matcher) find(text string) []span {
	if m == nil {
		return nil
	}
	s := search{matcher: m, text: text}
	var here []thread
	var chars []reading
	for i := 0; i < len(text); {
		if len(s.threads) == 0 {
			s.trail = s.trail[:0]
			if !m.wakes[text[i]] {
				i++
				continue
			}
		}
		if length := m.markerAt(text[i:]); length > 0 {
			s.threads = s.threads[:0]
			i += length
			continue
		}
		here, chars = s.take(i, here[:0]), readings(text, i, chars[:0])
		for _, t := range here {
			for _, r := range chars {
				s.advance(t, r)
			}
		}
		i = chars[0].end
	}
	return s.spans
}

func (m *matcher) markerAt(text string) int {
	if text[0] == '[' || text[0] == '{' {
		for _, marker := range m.markers {
			if strings.HasPrefix(text, marker) {
				return len(marker)
			}
		}
	}
	return 0
}

// take moves the threads that wait at the offset into here, or starts one.
func (s *search) take(offset int, here []thread) []thread {
	waiting := s.threads[:0]
	for _, t := range s.threads {
		if t.offset == offset {
			here = append(here, t)
		} else {
			waiting = append(waiting, t)
		}
	}
	s.threads = waiting
	if len(here) == 0 {
		here = append(here, thread{offset: offset})
	}
	return here
}

func (s *search) advance(t thread, r reading) {
	next := thread{r.end, t.state, t.trail}
	if char := fold(r.char); char != ' ' || !s.states[t.state].afterSpace {
		if next.state = s.step(t.state, char); next.state == 0 {
			return
		}
		next.trail = len(s.trail)
		s.trail = append(s.trail, footprint{t.offset, t.trail})
		for _, f := range s.states[next.state].ends {
			if s.record(f, next) {
				break
			}
		}
	}
	for _, other := range s.threads {
		if other.offset == next.offset && other.state == next.state {
			return
		}
	}
	s.threads = append(s.threads, next)
}

// record notes the form that the thread has just completed, unless it had to be a whole word and is not.
func (s *search) record(f form, t thread) bool {
	var last span
	if len(s.spans) > 0 {
		last = s.spans[len(s.spans)-1]
	}
	first := s.trail[t.trail]
	for range f.length - 1 {
		// Stopping at an overlap keeps a value that repeats itself from costing its length at every character.
		if !f.wholeWord && last.marker == f.marker && first.offset < last.end {
			break
		}
		first = s.trail[first.previous]
	}
	if f.wholeWord && !isWholeWord(s.text, first.offset, t.offset) {
		return false
	}
	found := span{first.offset, t.offset, f.marker}
	for ; len(s.spans) > 0; s.spans = s.spans[:len(s.spans)-1] {
		last = s.spans[len(s.spans)-1]
		if last.start <= found.start && found.end <= last.end {
			return true
		}
		if found.start > last.start && (found.start >= last.end || found.marker != last.marker) {
			break
		}
		found.start, found.end = min(found.start, last.start), max(found.end, last.end)
	}
	s.spans = append(s.spans, found)
	return true
}

func isWholeWord(text string, start, end int) bool {
	if after, _ := utf8.DecodeRuneInString(text[end:]); inWord(after) {
		return false
	}
	if before, _ := utf8.DecodeLastRuneInString(text[:start]); !inWord(before) {
		return true
	}
	// The letter or digit before it may be the end of an escape, such as %20 or \n.
	for i := max(0, start-len("%25C2%25A0")); i < start; i++ {
		for _, r := range readings(text, i, nil)[1:] {
			if r.end == start && !inWord(r.char) {
				return true
			}
		}
	}
	return false
}

func inWord(char rune) bool { return unicode.IsLetter(char) || unicode.IsDigit(char) }

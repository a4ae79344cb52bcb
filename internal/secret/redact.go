package secret

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// Redactor replaces protected values in text. It finds a value in any letter case, with its white space
// collapsed, in base64, and under any mixture of URL, HTML, JSON and JavaScript escapes, up to three deep.
// It is safe for concurrent use, and a nil *Redactor redacts nothing.
type Redactor struct {
	mu      sync.Mutex
	values  []Value
	matcher atomic.Pointer[matcher]
	// bareMatcher knows the values by their letters and digits alone.
	bareMatcher atomic.Pointer[matcher]
}

// NewRedactor returns a Redactor of the values.
func NewRedactor(values ...Value) *Redactor {
	r := &Redactor{}
	r.add(values...)
	return r
}

// Add protects one more value. A value that is only white space protects nothing.
func (r *Redactor) Add(v Value) {
	if r != nil {
		r.add(v)
	}
}

func (r *Redactor) add(values ...Value) {
	r.mu.Lock()
	defer r.mu.Unlock()
	before := len(r.values)
	for _, v := range values {
		same := func(known Value) bool { return known.Name == v.Name && known.Text == v.Text }
		if strings.TrimSpace(v.Text) != "" && !slices.ContainsFunc(r.values, same) {
			r.values = append(r.values, v)
		}
	}
	if len(r.values) > before {
		r.matcher.Store(newMatcher(r.values))
		r.bareMatcher.Store(newMatcher(bareValues(r.values)))
	}
}

// Texts returns the protected texts.
func (r *Redactor) Texts() []string {
	if r == nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	texts := make([]string, len(r.values))
	for i, v := range r.values {
		texts[i] = v.Text
	}
	return texts
}

// String replaces each occurrence of a value with "[secret NAME]". A value of under four characters counts
// only as a whole word. What already stands for a value, that marker or "{{ NAME }}", is left as it is.
func (r *Redactor) String(s string) string {
	if r == nil {
		return s
	}
	spans := r.matcher.Load().find(s)
	if len(spans) == 0 {
		return s
	}
	var out strings.Builder
	out.Grow(len(s))
	done := 0
	for _, found := range spans {
		out.WriteString(s[done:max(done, found.start)])
		out.WriteString(found.marker)
		done = found.end
	}
	out.WriteString(s[done:])
	return out.String()
}

// JSON redacts inside the strings and keys of a document, and leaves every other byte as it is.
// The result is valid JSON: what was not comes back as one redacted string.
func (r *Redactor) JSON(doc []byte) []byte {
	if r == nil || len(doc) == 0 {
		return doc
	}
	if !json.Valid(doc) {
		return quote(r.String(string(doc)))
	}
	var out []byte
	done := 0
	for start := 0; start < len(doc); start++ {
		if doc[start] != '"' {
			continue
		}
		end := start + 1
		for ; doc[end] != '"'; end++ {
			if doc[end] == '\\' {
				end++
			}
		}
		text := unquote(doc[start : end+1])
		if redacted := r.String(text); redacted != text {
			out = append(append(out, doc[done:start]...), quote(redacted)...)
			done = end + 1
		}
		start = end
	}
	if out == nil {
		return doc
	}
	return append(out, doc[done:]...)
}

func quote(s string) []byte {
	literal, _ := json.Marshal(s)
	return literal
}

func unquote(literal []byte) string {
	var s string
	if bytes.IndexByte(literal, '\\') < 0 || json.Unmarshal(literal, &s) != nil {
		return string(literal[1 : len(literal)-1])
	}
	return s
}

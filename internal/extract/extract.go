// Package extract turns the texts of a page or a file into typed values. It never guesses: a
// text that can be read in two ways is an error until something says which is meant.
package extract

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"rote.dev/rote/api/v1alpha1"
)

// Table is the texts that were read for a step's fields.
type Table struct {
	// Rows have one text for each field, or nil where a match lacks it. With no fields, a row has one text.
	Rows [][]*string `json:"rows"`
	// Lang is the language that the page states for the rows.
	Lang string `json:"lang"`
	// Plain marks the fields that come from a control whose value has one form in every locale.
	Plain []bool `json:"plain"`
}

// Error is a field that cannot be read.
type Error struct {
	// Row counts from 1.
	Row   int
	Field string
	// Text is whole and not redacted. It is nil if there was none.
	Text *string
	// Why never quotes the text.
	Why string
}

func (e *Error) Error() string { return fmt.Sprintf("row %d, field %s: %s", e.Row, e.Field, e.Why) }

const mayLack = "; if it may be absent, make the field optional"

// Reader reads the fields of one step.
type Reader struct {
	fields []field
}

type field struct {
	v1alpha1.Field
	pattern *regexp.Regexp
	locale  locale
}

// New returns a Reader. With no fields, it gives each row's text.
func New(fields []v1alpha1.Field) (*Reader, error) {
	r := &Reader{fields: make([]field, len(fields))}
	for i, spec := range fields {
		f := field{Field: spec}
		var err error
		if spec.Pattern != "" {
			f.pattern, err = regexp.Compile("(?m)" + spec.Pattern)
		}
		if err == nil && spec.Locale != "" {
			f.locale, err = parseLocale(spec.Locale)
		}
		if err != nil {
			return nil, fmt.Errorf("field %s: %w", spec.Name, err)
		}
		r.fields[i] = f
	}
	return r, nil
}

// Read returns an object for each row, or its text if there are no fields. Its error is an *Error.
func (r *Reader) Read(table *Table) ([]any, error) {
	rows := make([]any, len(table.Rows))
	for i, texts := range table.Rows {
		if len(r.fields) > 0 {
			rows[i] = make(map[string]any, len(r.fields))
		} else if texts[0] != nil {
			rows[i] = *texts[0]
		}
	}
	// A page may state any nonsense as its language, which then says nothing.
	page, _ := parseLocale(table.Lang)
	parts := make([]string, len(rows))
	found := make([]bool, len(rows))
	for column, f := range r.fields {
		for i, texts := range table.Rows {
			parts[i], found[i] = f.part(texts[column])
		}
		parse := f.parser(parts, page, column < len(table.Plain) && table.Plain[column])
		for i, texts := range table.Rows {
			var value any
			var err error
			if found[i] {
				value, err = parse(parts[i])
			} else if !f.Optional {
				err = f.absence(texts[column])
			}
			if err != nil {
				return nil, &Error{Row: i + 1, Field: f.Name, Text: texts[column], Why: err.Error()}
			}
			rows[i].(map[string]any)[f.Name] = value
		}
	}
	return rows, nil
}

// blanks are what tables show in place of a value.
var blanks = []string{"", "-", "--", "–", "—", "−", "n/a"}

// part returns the part of a text that holds the field's value.
func (f *field) part(text *string) (string, bool) {
	if text == nil {
		return "", false
	}
	part := *text
	if f.pattern != nil {
		groups := f.pattern.FindStringSubmatch(part)
		if groups == nil {
			return "", false
		}
		part = captured(groups)
	}
	typed := f.Type != "" && f.Type != v1alpha1.FieldString
	return part, !typed || !slices.Contains(blanks, strings.ToLower(strings.TrimSpace(part)))
}

func captured(groups []string) string { return strings.TrimSpace(groups[min(1, len(groups)-1)]) }

func (f *field) absence(text *string) error {
	switch {
	case text == nil && f.Attribute != "":
		return fmt.Errorf("there is no element with the attribute %s for it%s", f.Attribute, mayLack)
	case text == nil:
		return errors.New("nothing matches its target" + mayLack)
	case f.pattern != nil && !f.pattern.MatchString(*text):
		return errors.New("its pattern does not match" + mayLack)
	}
	return errors.New("it is blank" + mayLack)
}

// parser returns how to read a column. A stated locale decides. Without one, the values that
// can be read in only one way speak for the others, and only then does the page's language.
func (f *field) parser(column []string, page locale, plain bool) func(string) (any, error) {
	if f.Attribute != "" {
		// An attribute is often written for programs, whatever the page's language.
		page = locale{}
	}
	switch f.Type {
	case v1alpha1.FieldNumber, v1alpha1.FieldInteger, v1alpha1.FieldMoney:
		style := numberStyle{kind: f.Type, stated: f.locale.decimal}
		if plain {
			style.stated = '.'
		} else if style.stated == 0 {
			style.likely, style.mixed = consensus(column, decimalShownBy, page.decimal)
		}
		return style.parse
	case v1alpha1.FieldDate:
		style := dateStyle{language: cmp.Or(f.locale.language, page.language), stated: f.locale.order}
		if style.stated == 0 {
			style.likely, _ = consensus(column, orderShownBy, page.order)
		}
		return style.parse
	case v1alpha1.FieldBoolean:
		return parseBoolean
	}
	return func(text string) (any, error) { return text, nil }
}

// consensus returns what the texts that show anything agree on, or a fallback if none does.
func consensus[T comparable](texts []string, shownBy func(string) T, fallback T) (agreed T, mixed bool) {
	var none T
	for _, text := range texts {
		if shown := shownBy(text); agreed == none {
			agreed = shown
		} else if shown != none && shown != agreed {
			return none, true
		}
	}
	return cmp.Or(agreed, fallback), false
}

var (
	truths     = strings.Fields("true yes y on 1 checked enabled ✓ ✔ ☑ ✅ ja oui sí si sì sim tak ano igen kyllä evet да так はい 是 예")
	falsehoods = strings.Fields("false no n off 0 unchecked disabled ✗ ✘ ☐ ❌ nein non não nao nee nej nei nie ne nem ei hayır нет ні いいえ 否 아니요")
)

func parseBoolean(text string) (any, error) {
	word := strings.ToLower(strings.TrimSpace(normalise(text)))
	if truth := slices.Contains(truths, word); truth || slices.Contains(falsehoods, word) {
		return truth, nil
	}
	return nil, errors.New("it is neither a yes nor a no; read it as a string, and compare it in an expression")
}

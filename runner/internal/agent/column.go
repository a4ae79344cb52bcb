package agent

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
)

// outputSchema is as much of a JSON Schema as says what type a value has.
type outputSchema struct {
	Type       any                      `json:"type"`
	Format     string                   `json:"format"`
	Properties map[string]*outputSchema `json:"properties"`
	Items      *outputSchema            `json:"items"`
	Required   []string                 `json:"required"`
}

// schemaOf returns the schema of a value that is saved now under a name. It is nil if there is none.
func (e *explorer) schemaOf(name string) *outputSchema {
	schema := &outputSchema{}
	if e.task.OutputSchema != nil {
		_ = json.Unmarshal(e.task.OutputSchema.Raw, schema) // What is not understood gives no type.
	}
	for _, l := range e.loops {
		if l.step.SaveAs != "" {
			schema = schema.property(l.step.SaveAs).item()
		}
	}
	if name == "" {
		return schema
	}
	return schema.property(name)
}

func (s *outputSchema) property(name string) *outputSchema {
	return cmp.Or(s, &outputSchema{}).Properties[name]
}

func (s *outputSchema) item() *outputSchema { return cmp.Or(s, &outputSchema{}).Items }

// ordered lists the names of values, with those that the schema requires first, in its order.
func (s *outputSchema) ordered(values map[string]any) []string {
	rank := func(name string) uint { return uint(slices.Index(cmp.Or(s, &outputSchema{}).Required, name)) } //nolint:gosec // -1 is meant to come last.
	return slices.SortedFunc(maps.Keys(values), func(a, b string) int { return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b)) })
}

func (s *outputSchema) allows(kind string) bool {
	return s != nil && strings.Contains(fmt.Sprint(s.Type), kind)
}

func (s *outputSchema) fieldType() v1alpha1.FieldType {
	for _, kind := range []v1alpha1.FieldType{v1alpha1.FieldNumber, v1alpha1.FieldInteger, v1alpha1.FieldBoolean} {
		if s.allows(string(kind)) {
			return kind
		}
	}
	if s != nil && s.Format == "date" {
		return v1alpha1.FieldDate
	}
	return ""
}

// column is one field, as the model has read it in each of some rows.
type column struct {
	field v1alpha1.Field
	// values and samples are nil where a row lacks the field.
	values  []any
	samples []*browser.Sample
}

// linkMark starts a value that stands for the address of a link, which the model is not shown.
const linkMark = "@href "

func columnsOf(rows []any, schema *outputSchema) (columns []*column, err error) {
	names := map[string]any{}
	for _, row := range rows {
		object, ok := row.(map[string]any)
		if !ok {
			return nil, errors.New("give every row in the same form")
		}
		maps.Copy(names, object)
	}
	for _, name := range schema.ordered(names) {
		values := make([]any, len(rows))
		for i, row := range rows {
			values[i] = row.(map[string]any)[name]
		}
		c, err := newColumn(name, values, schema.property(name))
		if err != nil {
			return nil, err
		}
		columns = append(columns, c)
	}
	return columns, nil
}

func newColumn(name string, values []any, schema *outputSchema) (*column, error) {
	c := &column{field: v1alpha1.Field{Name: name, Type: schema.fieldType()}, values: values, samples: make([]*browser.Sample, len(values))}
	for i, value := range values {
		switch value := value.(type) {
		case nil:
			c.field.Optional = true
		case json.Number:
			c.samples[i] = &browser.Sample{Text: strings.TrimPrefix(value.String(), "-"), Number: true}
			if !schema.allows("string") {
				c.field.Type = cmp.Or(c.field.Type, v1alpha1.FieldNumber)
			}
		case string:
			c.samples[i] = &browser.Sample{}
			if value, c.samples[i].Link = strings.CutPrefix(value, linkMark); c.samples[i].Link {
				c.field.Attribute = "href"
			}
			start, end, _ := strings.Cut(value, " … ")
			c.samples[i].Text, c.samples[i].End = strings.Join(strings.Fields(start), " "), end
		default:
			return nil, fmt.Errorf("give %s as the text or number that the page shows; extract a list or an object inside it by itself", name)
		}
	}
	if !slices.ContainsFunc(c.samples, func(s *browser.Sample) bool { return s != nil && s.Text != "" }) {
		return nil, fmt.Errorf("%s has no value to learn from; leave it out, or give a row that has one", name)
	}
	return c, nil
}

func (c *column) notFound() error {
	return fmt.Errorf("no place on the page gives %s as you read it; give it exactly as it is shown, or, if it takes judgement, extract the text and use ask", c.field.Name)
}

// choose returns the first field, over the places and the ways to read each, that gives the model's values.
func (c *column) choose(spots []browser.Spot, read func(v1alpha1.Field) []any) (v1alpha1.Field, bool) {
	for _, optional := range slices.Compact([]bool{c.field.Optional, true}) {
		for _, spot := range spots {
			for _, pattern := range c.patterns(spot) {
				for _, locale := range c.locales() {
					f := c.field
					f.Target, f.Pattern, f.Locale, f.Optional = spot.Target, pattern, locale, optional
					if c.reproduces(read(f)) {
						return f, true
					}
				}
			}
		}
	}
	return v1alpha1.Field{}, false
}

// locales settle a number such as 1,234 that the page leaves open, since the model has said which it is.
func (c *column) locales() []string {
	if slices.ContainsFunc(c.samples, func(s *browser.Sample) bool { return s != nil && s.Number }) {
		return []string{"", "en-US", "de-DE"}
	}
	return []string{""}
}

var (
	lastWords  = regexp.MustCompile(`(?:\pL+[^\pL\d]*|[^\pL\d\s]+\s*)$`)
	firstWords = regexp.MustCompile(`^(?:[^\pL\d]*\pL+|\s*[^\pL\d\s]+)`)
	spacing    = regexp.MustCompile(`\s+`)
)

// patterns lists the ways to pick the value out of a place's text, by the words on either side of it.
func (c *column) patterns(spot browser.Spot) []string {
	before, after, _ := strings.Cut(spot.Text, spot.Quote)
	numeric := c.field.Type == v1alpha1.FieldNumber || c.field.Type == v1alpha1.FieldInteger
	var patterns []string
	if numeric || c.field.Attribute != "" || before+after == "" || c.field.Type == v1alpha1.FieldDate {
		patterns = []string{""}
	}
	if before+after == "" || c.field.Attribute != "" {
		return patterns
	}
	value := `(.+?)`
	if numeric {
		// The sign and the currency belong to the number.
		value, before = `([-−(]?\p{Sc}?\s?[-−]?\d(?:[\d.,']*\d)?\)?)`, strings.TrimRightFunc(before, func(r rune) bool { return strings.ContainsRune("-−$€£¥₹ ", r) })
	}
	literal := func(text string) string {
		return browser.Bindings(nil).Template(spacing.ReplaceAllString(regexp.QuoteMeta(strings.TrimSpace(text)), `\s*`))
	}
	left, right := `^`, `$`
	if before != "" {
		left = literal(lastWords.FindString(before)) + `\s*`
	}
	if after != "" {
		// "1 point" is read as well as "2 points".
		right = `\s*` + strings.TrimSuffix(literal(firstWords.FindString(after)), "s")
	}
	if numeric {
		return append(patterns, strings.TrimPrefix(left, "^")+value+strings.TrimSuffix(right, "$"), left+value)
	}
	return append(patterns, left+value+right, left+`(\S+)`)
}

// reproduces reports whether rows that were read begin with the model's values.
func (c *column) reproduces(rows []any) bool {
	if len(rows) < len(c.values) {
		return false
	}
	for i, want := range c.values {
		got := rows[i].(map[string]any)[c.field.Name]
		if want == nil || got == nil {
			if want != nil || got != nil && got != "" {
				return false
			}
		} else if !c.agrees(got, want, c.samples[i]) {
			return false
		}
	}
	return true
}

var notDigits = regexp.MustCompile(`\D`)

func (c *column) agrees(got, want any, sample *browser.Sample) bool {
	text := strings.Join(strings.Fields(fmt.Sprint(got)), " ")
	switch number, isNumber := want.(json.Number); {
	case sample.Link || c.field.Type == v1alpha1.FieldDate || c.field.Type == v1alpha1.FieldBoolean:
		// The place was found by the model's text, and the value is a reading of that.
		return true
	case c.field.Type != "" && isNumber:
		wanted, _ := number.Float64()
		read, _ := json.Number(text).Float64()
		return math.Abs(wanted-read) <= 1e-9*math.Abs(wanted)
	case c.field.Type != "":
		return strings.Trim(notDigits.ReplaceAllString(text, ""), "0") == strings.Trim(notDigits.ReplaceAllString(sample.Text, ""), "0")
	case sample.End != "":
		return strings.Contains(text, sample.Text) && strings.Contains(text, sample.End)
	}
	return strings.EqualFold(text, sample.Text)
}

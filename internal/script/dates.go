package script

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
)

// dateField is one field of a date pattern, with Go's layout for it and the text that it matches.
type dateField struct{ token, layout, matches string }

// A longer token comes before the one that it starts with.
var dateFields = []dateField{
	{"YYYY", "2006", `\d{4}`}, {"YY", "06", `\d\d`},
	{"MMMM", "January", `[a-z]+`}, {"MMM", "Jan", `[a-z]{3}`}, {"MM", "01", `\d\d`}, {"M", "1", `\d\d?`},
	{"DD", "02", `\d\d`}, {"D", "2", `\d\d?`},
	{"dddd", "Monday", `[a-z]+`}, {"ddd", "Mon", `[a-z]{3}`},
	{"HH", "15", `\d\d?`}, {"hh", "03", `\d\d`}, {"h", "3", `\d\d?`},
	{"mm", "04", `\d\d`}, {"ss", "05", `\d\d`},
	{"A", "PM", `[ap]m`}, {"Z", "Z07:00", `Z|[-+]\d\d:\d\d`},
}

func dateFunctions() []cel.EnvOption {
	date, text := cel.TimestampType, cel.StringType
	return []cel.EnvOption{
		function("parseDate", date, cel.UnaryBinding(parseISODate), text),
		function("parseDate", date, cel.BinaryBinding(parseDate), text, text),
		function("formatDate", text, cel.BinaryBinding(formatDate), date, text),
		function("addDays", date, shift(func(t time.Time, n int) time.Time { return t.AddDate(0, 0, n) }), date, cel.IntType),
		function("addMonths", date, shift(addMonths), date, cel.IntType),
		function("startOfMonth", date, onDate(func(t time.Time) time.Time { return dayOfMonth(t, 0, 1) }), date),
		function("endOfMonth", date, onDate(func(t time.Time) time.Time { return dayOfMonth(t, 1, 0) }), date),
	}
}

// parseDatePattern splits a pattern into fields and literal text, which is a field with no layout.
func parseDatePattern(pattern string) ([]dateField, error) {
	var fields []dateField
next:
	for rest := pattern; rest != ""; {
		for _, field := range dateFields {
			if after, ok := strings.CutPrefix(rest, field.token); ok {
				fields, rest = append(fields, field), after
				continue next
			}
		}
		literal, after := rest[:1], rest[1:]
		if inside, beyond, closed := strings.Cut(after, "]"); literal == "[" && closed {
			literal, after = inside, beyond
		} else if literal == "%" || literal != "T" && literal != "_" && isIdentifier(literal) {
			return nil, fmt.Errorf("%q means nothing in the date pattern %q; write one such as YYYY-MM-DD or D MMMM YYYY, with plain words in [ ]",
				literal, clip(pattern))
		}
		fields, rest = append(fields, dateField{token: literal}), after
	}
	return fields, nil
}

func formatDate(date, pattern ref.Val) ref.Val {
	fields, err := parseDatePattern(string(pattern.(types.String)))
	if err != nil {
		return types.WrapErr(err)
	}
	var text strings.Builder
	for _, field := range fields {
		if field.layout == "" {
			text.WriteString(field.token)
		} else {
			text.WriteString(date.(types.Timestamp).Format(field.layout))
		}
	}
	return types.String(text.String())
}

// parseDate cuts the fields out first, since Go would read a digit in the pattern's literal text as a field.
func parseDate(value, pattern ref.Val) ref.Val {
	text := strings.Join(strings.Fields(string(value.(types.String))), " ")
	fields, err := parseDatePattern(string(pattern.(types.String)))
	if err != nil {
		return types.WrapErr(err)
	}
	var shape strings.Builder
	var layouts []string
	for _, field := range fields {
		if field.layout == "" {
			shape.WriteString(regexp.QuoteMeta(field.token))
		} else {
			shape.WriteString("(" + field.matches + ")")
			layouts = append(layouts, field.layout)
		}
	}
	matcher, err := regexp.Compile("(?i)^" + shape.String() + "$")
	if err != nil {
		return types.WrapErr(err)
	}
	if match := matcher.FindStringSubmatch(text); match != nil {
		if date, err := time.Parse(strings.Join(layouts, "|"), strings.ToUpper(strings.Join(match[1:], "|"))); err == nil {
			return types.Timestamp{Time: date}
		}
	}
	return types.NewErr("%q is not a date of the form %s", clip(text), pattern)
}

func parseISODate(value ref.Val) ref.Val {
	text := strings.TrimSpace(string(value.(types.String)))
	for _, layout := range []string{time.DateOnly, "2006-01", time.RFC3339} {
		if date, err := time.Parse(layout, text); err == nil {
			return types.Timestamp{Time: date}
		}
	}
	return types.NewErr("%q is not a date such as 2026-11-30 or 2026-11; give its pattern, as in parseDate(text, 'DD/MM/YYYY')", clip(text))
}

func onDate(change func(time.Time) time.Time) cel.OverloadOpt {
	return cel.UnaryBinding(func(date ref.Val) ref.Val { return types.Timestamp{Time: change(date.(types.Timestamp).Time)} })
}

func shift(by func(time.Time, int) time.Time) cel.OverloadOpt {
	const most = 100_000
	return cel.BinaryBinding(func(date, count ref.Val) ref.Val {
		n := count.(types.Int)
		if n < -most || n > most {
			return types.NewErr("cannot move a date by %d; the most is %d", n, most)
		}
		return types.Timestamp{Time: by(date.(types.Timestamp).Time, int(n))}
	})
}

// dayOfMonth is midnight on a day of a later month. Day 0 is the last of the month before it.
func dayOfMonth(t time.Time, months, day int) time.Time {
	return time.Date(t.Year(), t.Month()+time.Month(months), day, 0, 0, 0, 0, t.Location())
}

// addMonths stops at the end of a shorter month, so that a month before 31 March is in February.
func addMonths(t time.Time, months int) time.Time {
	lastDay := dayOfMonth(t, months+1, 0).Day()
	return t.AddDate(0, months, min(lastDay-t.Day(), 0))
}

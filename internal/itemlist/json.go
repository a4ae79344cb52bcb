package itemlist

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Text returns a string or a number as it was written.
func Text(value any) (string, bool) {
	switch value := value.(type) {
	case string:
		return value, true
	case json.Number:
		return value.String(), true
	}
	return "", false
}

// readJSON takes an array, or one object to a line.
func (l *List) readJSON(text string) error {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	array := strings.HasPrefix(strings.TrimSpace(text), "[")
	if array {
		var whole json.RawMessage
		if fault, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), &whole)); ok {
			before := text[:min(int(fault.Offset), len(text))]
			return fmt.Errorf("line %d, column %d: %w", 1+strings.Count(before, "\n"), utf8.RuneCountInString(before[1+strings.LastIndex(before, "\n"):]), fault)
		}
		_, _ = decoder.Token() // It is the bracket.
	}
	for !array || decoder.More() {
		var value any
		item, start := Item{Place: fmt.Sprintf("item %d", len(l.Items)+1)}, decoder.InputOffset()
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return fmt.Errorf("%s: %w", item.Place, err)
		}
		var isObject bool
		if item.Fields, isObject = keepDigits(value).(map[string]any); !isObject {
			item.Fields = map[string]any{l.key: keepDigits(value)}
		}
		if err := l.add(item, int(decoder.InputOffset()-start), fmt.Sprintf("field %q", l.key)); err != nil {
			return err
		}
	}
	return nil
}

// keepDigits turns into text each number that an expression would round.
func keepDigits(value any) any {
	const exactDigits = 15
	switch value := value.(type) {
	case map[string]any:
		for name, field := range value {
			value[name] = keepDigits(field)
		}
	case []any:
		for i, element := range value {
			value[i] = keepDigits(element)
		}
	case json.Number:
		_, tooLarge := strconv.ParseFloat(value.String(), 64)
		if digits := strings.TrimLeft(strings.Replace(value.String(), ".", "", 1), "-0"); len(digits) > exactDigits || tooLarge != nil {
			return value.String()
		}
	}
	return value
}

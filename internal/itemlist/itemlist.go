// Package itemlist reads the items of a fan-out from CSV or JSON, as spreadsheets and scripts save them.
package itemlist

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	utf "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/unicode/norm"
)

// The limits of a list.
const (
	MaxItems     = 10_000
	MaxBytes     = 16 << 20
	maxFields    = 200
	maxItemBytes = 64 << 10
	maxName      = 253
)

// Item is one entry of a list.
type Item struct {
	Name string
	// Fields holds JSON values, with json.Number for numbers. Those of a CSV list are all strings.
	Fields map[string]any
	// Place is where a person finds the item, such as "row 7".
	Place string
}

// Field returns the item's field of that name, whatever its letter case and spacing.
func (i *Item) Field(name string) (any, bool) {
	if value, ok := i.Fields[name]; ok {
		return value, true
	}
	wanted := fold(name)
	for _, field := range i.FieldNames() {
		if wanted != "" && fold(field) == wanted {
			return i.Fields[field], true
		}
	}
	return nil, false
}

// FieldNames returns the names of the item's fields, sorted.
func (i *Item) FieldNames() []string { return slices.Sorted(maps.Keys(i.Fields)) }

// List is items in their order, with distinct names.
type List struct {
	Items  []Item
	key    string
	byName map[string]int
}

// Find returns the item of that name, or nil.
func (l *List) Find(name string) *Item {
	if at, ok := l.byName[name]; ok {
		return &l.Items[at]
	}
	return nil
}

// Parse reads a list whose items are named by the field key, or else by name. The content says which format it has.
func Parse(data []byte, key string) (*List, error) {
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("it exceeds %d MiB; drop the columns that are not needed, or split it", MaxBytes>>20)
	}
	text, err := decode(data)
	if err != nil {
		return nil, err
	}
	list := &List{key: cmp.Or(key, "name"), byName: map[string]int{}}
	if jsonStart.MatchString(text) {
		err = list.readJSON(text)
	} else {
		err = list.readCSV(text)
	}
	if err == nil && len(list.Items) == 0 {
		err = errors.New("it has no items")
	}
	if err != nil {
		return nil, err
	}
	return list, nil
}

var (
	jsonStart = regexp.MustCompile(`^\s*(\{|\[\s*([\]\[{"0-9-]|$))`)
	// rounded is how a spreadsheet writes a long number once it has dropped digits.
	rounded = regexp.MustCompile(`^[0-9]([.,][0-9]+)?[Ee]\+[0-9]{2}$`)
)

func decode(data []byte) (string, error) {
	startsWith := func(mark string) bool { return bytes.HasPrefix(data, []byte(mark)) }
	var err error
	switch {
	case startsWith("PK\x03\x04"), startsWith("\xd0\xcf\x11\xe0"):
		return "", errors.New("it is a workbook; save the sheet as CSV")
	case startsWith("\xff\xfe"), len(data) > 1 && data[1] == 0:
		data, err = utf.UTF16(utf.LittleEndian, utf.UseBOM).NewDecoder().Bytes(data)
	case startsWith("\xfe\xff"), startsWith("\x00"):
		data, err = utf.UTF16(utf.BigEndian, utf.UseBOM).NewDecoder().Bytes(data)
	case !utf8.Valid(data) && !startsWith("\ufeff"):
		// Excel's plain CSV, in western Europe and the Americas.
		data, err = charmap.Windows1252.NewDecoder().Bytes(data)
	}
	if err != nil || bytes.IndexByte(data, 0) >= 0 || !utf8.Valid(data) {
		return "", errors.New("it is not text; save it as CSV or JSON, in UTF-8")
	}
	return strings.TrimLeft(string(data), "\ufeff"), nil
}

// add names an item and takes it in. where says what a message calls its key.
func (l *List) add(item Item, size int, where string) error {
	value, found := item.Field(l.key)
	name, isText := Text(value)
	// Two programs may spell the same accent differently, and the ledger must see one name.
	item.Name = norm.NFC.String(strings.TrimSpace(name))
	earlier := l.Find(item.Name)
	var fault string
	switch {
	case len(l.Items) == MaxItems:
		return fmt.Errorf("it has more than %d items; split it over several Automations", MaxItems)
	case size > maxItemBytes || len(item.Fields) > maxFields:
		return fmt.Errorf("%s: an item may have %d fields and %d KiB", item.Place, maxFields, maxItemBytes>>10)
	case !found:
		return fmt.Errorf("%s has no field %q (it has %.200s); add it, or name another in forEach.key", item.Place, l.key, strings.Join(item.FieldNames(), ", "))
	case item.Name == "" || !isText:
		fault = "the item has no name; give it a text or a number"
	case len(item.Name) > maxName || strings.ContainsFunc(item.Name, unicode.IsControl):
		fault = fmt.Sprintf("an item's name is one line of at most %d bytes", maxName)
	case rounded.MatchString(item.Name):
		fault = fmt.Sprintf("a spreadsheet has rounded %s; format the column as text, and enter it again", item.Name)
	case earlier != nil:
		fault = fmt.Sprintf("%q is also the name of %s; remove one, or name a unique column in forEach.key", item.Name, earlier.Place)
	default:
		l.byName[item.Name] = len(l.Items)
		l.Items = append(l.Items, item)
		return nil
	}
	return fmt.Errorf("%s, %s: %s", item.Place, where, fault)
}

// words splits a name, in lower case, at all that is neither letter nor digit.
func words(name string) []string {
	return strings.FieldsFunc(strings.ToLower(norm.NFC.String(name)), func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) })
}

func fold(name string) string { return strings.Join(words(name), "") }

package itemlist

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

var (
	separatorLine = regexp.MustCompile(`(?i)^"?sep=([^"\n])"?[,;\t ]*\n`)
	// asText is how an export keeps a spreadsheet from dropping leading zeros.
	asText     = regexp.MustCompile(`^="([^"]*)"$`)
	bareAsText = regexp.MustCompile(`(?m)(^|[,;\t|])="([0-9]+)"`)
	lineEnds   = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n")
)

// sheet reads rows, and numbers them as a spreadsheet does: an empty line is a row, and a quoted line break is none.
type sheet struct {
	reader *csv.Reader
	// row is the number of the last row read, and line is where it ended.
	row, line int
}

func newSheet(text string, separator rune) *sheet {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t' && separator != ' '
	return &sheet{reader: reader}
}

// next returns the next row that is not empty, or io.EOF.
func (s *sheet) next() ([]string, error) {
	for {
		cells, err := s.reader.Read()
		if fault, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, fmt.Errorf(`row %d, column %s: a quotation mark is out of place or never closed; quote the whole cell, and double the marks inside it`,
				s.row+fault.StartLine-s.line, letters(len(cells)))
		} else if err != nil {
			return nil, err
		}
		first, _ := s.reader.FieldPos(0)
		last, _ := s.reader.FieldPos(len(cells) - 1)
		s.row, s.line = s.row+first-s.line, last+strings.Count(cells[len(cells)-1], "\n")
		for i, cell := range cells {
			if cells[i] = strings.TrimSpace(cell); strings.HasPrefix(cells[i], "=") {
				cells[i] = asText.ReplaceAllString(cells[i], "$1")
			}
		}
		if slices.ContainsFunc(cells, func(cell string) bool { return cell != "" }) {
			return cells, nil
		}
	}
}

// letters is a spreadsheet's name for a column, counted from 0.
func letters(column int) string {
	if column < 26 {
		return string(rune('A' + column))
	}
	return letters(column/26-1) + letters(column%26)
}

// separatorOf prefers the separator under which the header has the key, and then the one that gives it most columns.
func separatorOf(text, key string) rune {
	best, most := ',', 0
	for _, separator := range ",;\t|" {
		header, _ := newSheet(text, separator).next()
		score := len(header)
		if slices.ContainsFunc(header, func(title string) bool { return fold(title) == fold(key) }) {
			score += maxFields
		}
		if score > most {
			best, most = separator, score
		}
	}
	return best
}

func (l *List) readCSV(text string) error {
	text = lineEnds.Replace(text)
	if strings.Contains(text, `="`) {
		text = bareAsText.ReplaceAllString(text, "$1$2")
	}
	var rows *sheet
	if given := separatorLine.FindStringSubmatch(text); given != nil {
		rows = newSheet(text[len(given[0]):], []rune(given[1])[0])
	} else {
		rows = newSheet(text, separatorOf(text, l.key))
	}
	titles, err := rows.next()
	if errors.Is(err, io.EOF) {
		return nil
	} else if err != nil {
		return err
	}
	fields, key, err := l.header(titles, rows.row)
	if err != nil {
		return err
	}
	for {
		cells, err := rows.next()
		if errors.Is(err, io.EOF) {
			return l.withoutTotal(key)
		} else if err != nil {
			return err
		}
		item, size := Item{Place: fmt.Sprintf("row %d", rows.row), Fields: make(map[string]any, len(fields))}, 0
		for at := range max(len(cells), len(fields)) {
			var cell string
			if at < len(cells) {
				cell = cells[at]
			}
			if at < len(fields) && fields[at] != "" {
				item.Fields[fields[at]], size = cell, size+len(cell)
			} else if cell != "" {
				return fmt.Errorf("%s, column %s: the column has no header; give it one, or quote a cell that holds a %q", item.Place, letters(at), rows.reader.Comma)
			}
		}
		if err := l.add(item, size, key); err != nil {
			return err
		}
	}
}

// header returns each column's name as expressions spell it, and what a message calls the key's column.
func (l *List) header(titles []string, row int) (fields []string, key string, err error) {
	for titles[len(titles)-1] == "" {
		titles = titles[:len(titles)-1]
	}
	if len(titles) > maxFields {
		return nil, "", fmt.Errorf("row %d: a list may have %d columns", row, maxFields)
	}
	seen := map[string]int{}
	for at, title := range titles {
		field, folded := strings.Join(words(title), "_"), fold(title)
		if field == "" {
			field, folded = title, title
		}
		if earlier, twice := seen[folded]; twice && title != "" {
			return nil, "", fmt.Errorf("row %d, column %s: %.100q is also the header of column %s; rename one", row, letters(at), title, letters(earlier))
		}
		seen[folded], fields = at, append(fields, field)
		if title == l.key || field != "" && folded == fold(l.key) {
			key = fmt.Sprintf("column %s (%.100s)", letters(at), title)
		}
	}
	if key == "" {
		return nil, "", fmt.Errorf("row %d has no column %q (it has %.300q); delete any rows above the header, or name the column that tells items apart in forEach.key", row, l.key, titles[:min(len(titles), 20)])
	}
	return fields, key, nil
}

// withoutTotal refuses the row in which a sheet sums up the others, which would be taken for one more account.
func (l *List) withoutTotal(key string) error {
	if n := len(l.Items); n > 1 && slices.Contains([]string{"total", "totals", "grandtotal", "sum"}, fold(l.Items[n-1].Name)) {
		return fmt.Errorf("%s, %s: %q looks like a sum of the rows above; delete the row, or move it up if it is an item", l.Items[n-1].Place, key, l.Items[n-1].Name)
	}
	return nil
}

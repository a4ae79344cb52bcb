package extract

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"rote.dev/rote/internal/extract/pdf"
)

// MaxText is how many bytes of text one step may read.
const MaxText = 16 << 20

// ErrTooLarge is the cause of every error for a file that is past a limit.
var ErrTooLarge = pdf.ErrTooLarge

// FileText returns the text of a PDF or a text file.
func FileText(ctx context.Context, path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	return textOf(ctx, io.NewSectionReader(file, 0, info.Size()))
}

func textOf(ctx context.Context, file *io.SectionReader) (string, error) {
	head := make([]byte, 1024)
	n, _ := file.ReadAt(head, 0) // A short file gives what it has.
	if at := bytes.Index(head[:n], []byte("%PDF-")); at >= 0 {
		if file.Size() > pdf.MaxSize {
			return "", fmt.Errorf("%w: a PDF may have %d MiB", ErrTooLarge, pdf.MaxSize>>20)
		}
		content := make([]byte, file.Size())
		if _, err := io.ReadFull(file, content); err != nil {
			return "", err
		}
		return pdf.Text(ctx, content[at:], MaxText)
	}
	if file.Size() > MaxText {
		return "", fmt.Errorf("%w: a text file may have %d MiB", ErrTooLarge, MaxText>>20)
	}
	content, err := io.ReadAll(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	switch {
	case err != nil:
		return "", err
	case bytes.IndexByte(content, 0) >= 0:
		return "", errors.New("it is neither a PDF nor text")
	case !utf8.Valid(content):
		// What spreadsheets export when they do not use Unicode. Every byte has a meaning in it.
		content, _ = charmap.Windows1252.NewDecoder().Bytes(content)
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ", "\u202f", " ").Replace(string(content)), nil
}

// Lines makes a row of each line that the first field's pattern matches, up to a limit. With no
// fields, each line that is not blank is one.
func (r *Reader) Lines(text string, limit int) *Table {
	table := &Table{}
	for line := range strings.SplitSeq(text, "\n") {
		if len(table.Rows) == limit {
			break
		}
		if strings.TrimSpace(line) != "" && (len(r.fields) == 0 || r.fields[0].pattern == nil || r.fields[0].pattern.MatchString(line)) {
			table.Rows = append(table.Rows, r.rowOf(line))
		}
	}
	return table
}

// Whole makes one row of a text. A pattern that finds two different values in it is an *Error.
func (r *Reader) Whole(text string) (*Table, error) {
	for _, f := range r.fields {
		if f.pattern == nil {
			continue
		}
		matches := f.pattern.FindAllStringSubmatch(text, 10_000)
		for _, match := range matches {
			if captured(match) != captured(matches[0]) {
				return nil, &Error{Row: 1, Field: f.Name, Text: &text, Why: fmt.Sprintf(
					"its pattern matches %d times, with different values; add the words around the one that is meant", len(matches))}
			}
		}
	}
	return &Table{Rows: [][]*string{r.rowOf(text)}}, nil
}

func (r *Reader) rowOf(text string) []*string {
	row := make([]*string, max(len(r.fields), 1))
	for i := range row {
		row[i] = &text
	}
	return row
}

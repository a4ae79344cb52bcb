package plan

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"rote.dev/rote/api/v1alpha1"
)

// The table of a fan-out, under its parent's Prefix.
const (
	TableVersion = 1
	TableFile    = "items.jsonl"
	TableCSVFile = "items.csv"
	// PhaseNotStarted is the phase of a Row with no Run.
	PhaseNotStarted v1alpha1.Phase = "NotStarted"

	maxRowMessage    = 500
	maxOutputColumns = 50
)

// Row is how one item ended.
type Row struct {
	Version int             `json:"version"`
	Item    string          `json:"item"`
	Phase   v1alpha1.Phase  `json:"phase"`
	Reason  v1alpha1.Reason `json:"reason,omitempty"`
	Message string          `json:"message,omitempty"`
	Outcome string          `json:"outcome,omitempty"`
	// Output and Files are as in the child's status. All is under Artifacts.
	Output     json.RawMessage     `json:"output,omitempty"`
	Files      []v1alpha1.File     `json:"files,omitempty"`
	Run        string              `json:"run,omitempty"`
	UID        string              `json:"uid,omitempty"`
	Artifacts  string              `json:"artifacts,omitempty"`
	Ended      time.Time           `json:"ended,omitzero"`
	Learned    string              `json:"learned,omitempty"`
	Usage      v1alpha1.Usage      `json:"usage,omitzero"`
	Recoveries v1alpha1.Recoveries `json:"recoveries,omitzero"`
	// Carried says that a retry took the Row over from an earlier table.
	Carried bool `json:"carried,omitempty"`
}

// RowOf returns a child's Row.
func RowOf(child *v1alpha1.Run) Row {
	status := &child.Status
	row := Row{
		Version: TableVersion, Item: ItemName(child), Phase: status.Phase, Reason: status.Reason, Message: clip(status.Message, maxRowMessage),
		Outcome: status.Outcome, Files: status.Files, Run: child.Name, UID: string(child.UID), Artifacts: status.Artifacts,
	}
	if status.Output != nil {
		row.Output = status.Output.Raw
	}
	if status.CompletionTime != nil {
		row.Ended = status.CompletionTime.UTC().Truncate(time.Second)
	}
	if status.Learned != nil {
		row.Learned = status.Learned.Name
	}
	if status.Usage != nil {
		row.Usage = *status.Usage
	}
	if status.Recoveries != nil {
		row.Recoveries = *status.Recoveries
	}
	return row
}

// EarlierTable returns the key of the table that a parent is to complete, or "" if it is no retry.
func EarlierTable(parent *v1alpha1.Run) string {
	if of := parent.Spec.RetryOf; of != nil && of.Table != "" {
		return path.Join(path.Dir(path.Clean(Prefix(parent))), path.Base(path.Clean("/"+of.Table)), TableFile)
	}
	return ""
}

// EncodeRows returns JSON lines.
func EncodeRows(rows ...Row) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	for i := range rows {
		_ = encoder.Encode(&rows[i]) // An output in a status is JSON.
	}
	return out.Bytes()
}

// DecodeRows reads JSON lines.
func DecodeRows(from io.Reader) (rows []Row, err error) {
	for decoder := json.NewDecoder(from); ; {
		var row Row
		switch err := decoder.Decode(&row); {
		case errors.Is(err, io.EOF):
			return rows, nil
		case err != nil:
			return nil, fmt.Errorf("line %d of the table: %w", len(rows)+1, err)
		case row.Version != TableVersion:
			return nil, fmt.Errorf("line %d of the table has version %d, and this Rote reads %d", len(rows)+1, row.Version, TableVersion)
		}
		rows = append(rows, row)
	}
}

// EncodeCSV returns the table for a spreadsheet, with a column for each field of the outputs.
func EncodeCSV(rows []Row) []byte {
	fieldsOf := func(row *Row) (fields map[string]json.RawMessage) {
		if len(row.Output) > 0 && json.Unmarshal(row.Output, &fields) != nil {
			return map[string]json.RawMessage{"": row.Output}
		}
		return fields
	}
	seen := map[string]bool{}
	for i := range rows {
		for name := range fieldsOf(&rows[i]) {
			seen[name] = true
		}
	}
	columns := slices.Sorted(maps.Keys(seen))
	if len(columns) > maxOutputColumns {
		columns, fieldsOf = []string{""}, func(row *Row) map[string]json.RawMessage { return map[string]json.RawMessage{"": row.Output} }
	}
	// Without the mark, Excel reads UTF-8 as a code page.
	out := bytes.NewBufferString("\ufeff")
	writer := csv.NewWriter(out)
	writer.UseCRLF = true
	cells := []string{"item", "phase", "reason", "outcome", "message"}
	for _, name := range columns {
		cells = append(cells, inert(strings.TrimSuffix("output."+name, ".")))
	}
	_ = writer.Write(append(cells, "files", "run", "artifacts")) // A buffer takes all.
	for i := range rows {
		row, fields := &rows[i], fieldsOf(&rows[i])
		cells = []string{inert(row.Item), string(row.Phase), string(row.Reason), row.Outcome, inert(row.Message)}
		for _, name := range columns {
			cells = append(cells, cellOf(fields[name]))
		}
		var files []string
		for _, file := range row.Files {
			files = append(files, file.URL)
		}
		_ = writer.Write(append(cells, inert(strings.Join(files, "\n")), row.Run, inert(row.Artifacts)))
	}
	writer.Flush()
	return out.Bytes()
}

func cellOf(raw json.RawMessage) string {
	var text string
	if json.Unmarshal(raw, &text) != nil {
		text = string(raw)
	}
	return inert(text)
}

var (
	plainNumber = regexp.MustCompile(`^-[0-9]+([.,][0-9]+)*$`)
	// formula also finds the start of a cell as a spreadsheet sees it that splits at semicolons or tabs.
	formula = regexp.MustCompile(`(^|[;\t\r\n])([\pZ"]*[=+@＝＋＠－-])`)
)

// inert keeps a spreadsheet from taking a page's text for a formula.
func inert(text string) string {
	if plainNumber.MatchString(text) {
		return text
	}
	return formula.ReplaceAllString(text, "$1'$2")
}

package act

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/extract"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/script"
)

func (a *action) extract(ctx context.Context) error {
	rows, err := a.readRows(ctx)
	if err != nil {
		return err
	}
	var only any
	if len(rows) > 0 {
		only = rows[0]
	}
	switch step := a.step; {
	case step.All:
		a.saveAll(step.SaveAs, rows)
	case step.SaveAs != "":
		a.Save(step.SaveAs, only)
	default:
		values, _ := only.(map[string]any)
		for _, name := range script.SavedBy(step) {
			a.Save(name, values[name])
		}
	}
	return nil
}

// Preview returns the rows that an extract step would read now, and neither saves nor records
// them. It waits as the step would, so a caller that tries several gives each a short timeout.
func (a *Actor) Preview(ctx context.Context, step *v1alpha1.Step) (rows []any, err error) {
	ctx, cancel := browser.WithTimeout(ctx, TimeoutOf(step))
	defer cancel()
	trial := &action{Actor: a, step: step}
	if step.File == "" {
		if trial.tab, err = a.config.Browser.Tab(step.Tab); err != nil {
			return nil, err
		}
	}
	if err := trial.expand(); err != nil {
		return nil, err
	}
	return trial.readRows(ctx)
}

func (a *action) readRows(ctx context.Context) (rows []any, err error) {
	x := browser.Extraction{Query: a.query, Fields: slices.Clone(a.step.Fields), All: a.step.All, Min: 1}
	if a.step.Min != nil {
		x.Min = int(*a.step.Min)
	}
	if a.step.Limit != nil {
		x.Limit = int(*a.step.Limit)
	}
	for i := range x.Fields {
		if _, err := a.queryFor("the field "+x.Fields[i].Name, x.Fields[i].Target); err != nil {
			return nil, err
		}
		if x.Fields[i], err = a.config.Scope.ExpandField(x.Fields[i]); err != nil {
			return nil, BadExpression("the field "+a.step.Fields[i].Name, err)
		}
	}
	reader, err := extract.New(x.Fields)
	if err != nil {
		return nil, protocol.Fail(v1alpha1.ReasonInvalidScript, "%v", err)
	}
	if a.step.File != "" {
		rows, err = a.readFile(ctx, reader, x)
	} else {
		err = a.tab.Extract(ctx, x, a.stuck, func(table *extract.Table) (err error) {
			rows, err = reader.Read(a.redacted(table))
			return err
		})
	}
	if bad, ok := errors.AsType[*extract.Error](err); ok {
		return nil, a.unreadable(bad)
	}
	return rows, err
}

// redacted takes secrets out before a pattern, a type or an expression can turn one into something that is not recognised.
func (a *action) redacted(table *extract.Table) *extract.Table {
	for _, row := range table.Rows {
		for _, text := range row {
			if text != nil {
				*text = a.config.Redactor.String(*text)
			}
		}
	}
	return table
}

func (a *action) readFile(ctx context.Context, reader *extract.Reader, x browser.Extraction) ([]any, error) {
	name, err := a.config.Scope.Expand(a.step.File)
	if err != nil {
		return nil, BadExpression("file", err)
	}
	file, err := a.fileNamed(name.Value)
	if err != nil {
		return nil, err
	}
	if file.Origins != nil {
		return nil, protocol.Fail(v1alpha1.ReasonExtractionFailed, "%q comes from a Secret, so it can be uploaded but not read", file.Name)
	}
	text, err := extract.FileText(ctx, file.Path)
	switch {
	case errors.Is(err, extract.ErrTooLarge):
		return nil, protocol.Fail(v1alpha1.ReasonLimitExceeded, "%q cannot be read: %v", file.Name, err)
	case err != nil:
		return nil, protocol.Fail(v1alpha1.ReasonExtractionFailed, "%q cannot be read: %v", file.Name, err)
	}
	text = a.config.Redactor.String(text)
	var table *extract.Table
	if x.All {
		table = reader.Lines(text, cmp.Or(x.Limit, script.MaxMatches+1))
	} else if table, err = reader.Whole(text); err != nil {
		return nil, err
	}
	switch count := len(table.Rows); {
	case count > script.MaxMatches:
		return nil, protocol.Fail(v1alpha1.ReasonLimitExceeded, "%q has more than %d lines that match; give a limit", file.Name, script.MaxMatches)
	case count < x.Min:
		return nil, protocol.Fail(v1alpha1.ReasonExtractionFailed, "min is %d, and %q has %d lines that match the first field's pattern. Its text is %s",
			x.Min, file.Name, count, a.quoted(text))
	}
	return reader.Read(table)
}

func (a *action) unreadable(bad *extract.Error) error {
	message := "the field " + bad.Field
	if a.step.All {
		message += fmt.Sprintf(" of row %d", bad.Row)
	}
	message += " cannot be read: " + bad.Why
	if bad.Text != nil {
		message += ". The text is " + a.quoted(*bad.Text)
	}
	return protocol.Fail(v1alpha1.ReasonExtractionFailed, "%s", message)
}

// quoted redacts a text before it cuts it short, since half of a secret cannot be recognised.
func (a *action) quoted(text string) string {
	const most = 300
	if text = strings.TrimSpace(a.config.Redactor.String(text)); len(text) > most {
		text = strings.ToValidUTF8(text[:most], "") + "…"
	}
	return fmt.Sprintf("%q", text)
}

package act

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/extract"
	"rote.dev/rote/internal/protocol"
)

var answerForms = map[v1alpha1.FieldType]string{
	v1alpha1.FieldNumber: "a number such as 1234.5", v1alpha1.FieldMoney: "a number such as 1234.5", v1alpha1.FieldInteger: "a whole number",
	v1alpha1.FieldBoolean: "true or false", v1alpha1.FieldDate: "a date as YYYY-MM-DD",
}

// consult is the ask step. The model gets the step's text and nothing of the page.
func (a *action) consult(context.Context) error {
	question, fields := a.values[0].Shown, a.step.Fields
	if len(fields) > 0 {
		question += "\n\nAnswer with only a JSON object of these keys:"
		for _, f := range fields {
			question += fmt.Sprintf("\n%s: %s", f.Name, cmp.Or(answerForms[f.Type], "a text"))
		}
	}
	// A model takes longer than a page, and has limits of its own.
	answer, err := a.config.Consult(a.outer, question)
	if err != nil {
		return err
	}
	if len(fields) == 0 {
		a.Save(a.step.SaveAs, strings.TrimSpace(answer))
		return nil
	}
	values, err := typed(answer, fields)
	if err != nil {
		return protocol.Fail(v1alpha1.ReasonExtractionFailed, "the model's answer %s does not give the fields: %v", a.quoted(answer), err)
	}
	for name, value := range values {
		a.Save(name, value)
	}
	return nil
}

func typed(answer string, fields []v1alpha1.Field) (map[string]any, error) {
	var object map[string]any
	decoder := json.NewDecoder(strings.NewReader(answer[max(strings.Index(answer, "{"), 0):]))
	decoder.UseNumber()
	if err := decoder.Decode(&object); err != nil {
		return nil, err
	}
	plain, row := make([]v1alpha1.Field, len(fields)), make([]*string, len(fields))
	for i, f := range fields {
		if plain[i] = (v1alpha1.Field{Name: f.Name, Type: f.Type, Optional: f.Optional, Locale: "en-US"}); object[f.Name] != nil {
			row[i] = new(fmt.Sprint(object[f.Name]))
		}
	}
	reader, err := extract.New(plain)
	if err != nil {
		return nil, err
	}
	rows, err := reader.Read(&extract.Table{Rows: [][]*string{row}})
	if err != nil {
		return nil, err
	}
	values, _ := rows[0].(map[string]any)
	return values, nil
}

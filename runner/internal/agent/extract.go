package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
)

// maxSampleRows is how many of the rows that a model gives are searched for. All of them are compared.
const maxSampleRows = 5

// extract learns how to read what the model has read, and keeps that only if it gives the model's answer.
func (e *explorer) extract(ctx context.Context, p *proposal) (err error) {
	var data any
	decoder := json.NewDecoder(strings.NewReader(string(p.Data)))
	decoder.UseNumber()
	if decoder.Decode(&data) != nil || data == nil {
		return errors.New("give as data what the page shows")
	}
	step := e.blank(p)
	switch data := data.(type) {
	case []any:
		err = e.learnRows(ctx, p, step, data)
	case map[string]any:
		err = e.learnValues(ctx, p, step, data, e.schemaOf(p.Name))
		step.SaveAs = p.Name
	default:
		err = e.learnValues(ctx, p, step, map[string]any{p.Name: data}, &outputSchema{Properties: map[string]*outputSchema{p.Name: e.schemaOf(p.Name)}})
	}
	if err == nil {
		err = e.check(step)
	}
	if err == nil && step.All {
		step, err = e.paged(ctx, p, step)
	}
	if err != nil {
		return err
	}
	return e.take(ctx, p, step)
}

// preview reads the page once with a step, and gives nil if that fails.
func (e *explorer) preview(ctx context.Context, step v1alpha1.Step) []any {
	step.Timeout = &metav1.Duration{Duration: time.Millisecond}
	rows, _ := e.Actor.Preview(ctx, &step) // A candidate that fails is no use, whatever the cause.
	return rows
}

func (e *explorer) learnValues(ctx context.Context, p *proposal, step *v1alpha1.Step, values map[string]any, schema *outputSchema) error {
	bindings, err := e.bindingsFor(p)
	if err != nil {
		return err
	}
	near, err := e.inputs.scope.Expand(e.inputs.generalise(p.By))
	if err != nil {
		return err
	}
	step.Target = &v1alpha1.Target{Locator: v1alpha1.Locator{CSS: "html"}}
	if l := e.currentItem(); l != nil {
		step.Target = &v1alpha1.Target{Locator: v1alpha1.Locator{Ref: l.step.As}}
		if fields := e.learnInItem(ctx, step, values, schema); fields != nil {
			step.Fields = fields
			return nil
		}
		step.Target = &v1alpha1.Target{Locator: v1alpha1.Locator{CSS: "html"}}
	}
	for _, name := range schema.ordered(values) {
		column, err := newColumn(name, []any{values[name]}, schema.property(name))
		if err != nil {
			return err
		}
		spots, err := withTab(ctx, e, func(ctx context.Context, _ *browser.Tab) ([]browser.Spot, error) {
			return e.page.FindValue(ctx, *column.samples[0], bindings)
		})
		if err == nil {
			spots, err = narrow(spots, near.Value, name)
		}
		if err != nil {
			return err
		}
		field, found := column.choose(spots, func(f v1alpha1.Field) []any { return e.preview(ctx, reading(step, f)) })
		if !found {
			return column.notFound()
		}
		step.Fields = append(step.Fields, field)
	}
	// One value needs no page around it.
	if len(step.Fields) == 1 {
		step.Target, step.Fields[0].Target = step.Fields[0].Target, nil
	}
	return nil
}

func (e *explorer) currentItem() *loop {
	if len(e.loops) > 0 && e.loops[len(e.loops)-1].onPage(e) {
		return e.loops[len(e.loops)-1]
	}
	return nil
}

// learnInItem returns fields relative to a loop's item, or nil if that does not show the values.
func (e *explorer) learnInItem(ctx context.Context, step *v1alpha1.Step, values map[string]any, schema *outputSchema) []v1alpha1.Field {
	_, fields, _ := e.findRows(ctx, step, []any{values}, schema, func(browser.Rows) *v1alpha1.Target { return step.Target })
	return fields
}

// narrow keeps the places beside the words that the model gave, or else those that follow an input.
// Of several that show the same value today, only one may be right tomorrow.
func narrow(spots []browser.Spot, near, name string) ([]browser.Spot, error) {
	keep := func(wanted func(browser.Spot) bool) {
		if some := slices.DeleteFunc(slices.Clone(spots), func(s browser.Spot) bool { return !wanted(s) }); len(some) > 0 {
			spots = some
		}
	}
	keep(func(s browser.Spot) bool {
		return near != "" && strings.Contains(strings.ToLower(s.Near), strings.ToLower(near))
	})
	keep(func(s browser.Spot) bool { return len(references(textsIn(s.Target)...)) > 0 })
	keep(func(s browser.Spot) bool { return s.Text == s.Quote })
	if len(spots) > 1 && near == "" && (len(spots[0].Quote) < 12 || !strings.ContainsFunc(spots[0].Quote, unicode.IsLetter)) {
		return nil, fmt.Errorf(`the page shows the value of %s in %d places; extract it by itself, with "by" set to words beside the right one`, name, len(spots))
	}
	return spots, nil
}

func reading(step *v1alpha1.Step, fields ...v1alpha1.Field) v1alpha1.Step {
	trial := *step
	trial.Fields = fields
	return trial
}

func (e *explorer) learnRows(ctx context.Context, p *proposal, step *v1alpha1.Step, rows []any) (err error) {
	if len(rows) == 0 {
		return errors.New("nothing can be learned from an empty list; give its first rows")
	}
	step.All, step.SaveAs = true, p.Name
	if p.Limit > 0 {
		step.Limit, rows = &p.Limit, rows[:min(len(rows), int(p.Limit))]
	}
	_, objects := rows[0].(map[string]any)
	schema := e.schemaOf(p.Name).item()
	if !objects {
		for i := range rows {
			rows[i] = map[string]any{"text": rows[i]}
		}
		schema = &outputSchema{}
	}
	filter := e.inputs.generalise(p.By)
	step.Target, step.Fields, err = e.findRows(ctx, step, rows, schema, func(list browser.Rows) *v1alpha1.Target {
		list.Target.HasText = cmp.Or(filter, list.Target.HasText)
		return list.Target
	})
	if err != nil || objects {
		return err
	}
	// A list of plain texts is read from the elements themselves.
	if field := step.Fields[0]; field.Pattern != "" || field.Type != "" || field.Attribute != "" {
		return errors.New("a list of plain values must be whole texts of the page; give objects instead")
	} else if field.Target != nil {
		field.Target.Within = append(slices.Clone(step.Target.Within), step.Target.Locator)
		step.Target = field.Target
	}
	step.Fields = nil
	return nil
}

// findRows returns the first list and fields that give the model's rows. rowsOf makes a list's target.
func (e *explorer) findRows(
	ctx context.Context, step *v1alpha1.Step, rows []any, schema *outputSchema, rowsOf func(browser.Rows) *v1alpha1.Target,
) (*v1alpha1.Target, []v1alpha1.Field, error) {
	columns, err := columnsOf(rows, schema)
	if err != nil {
		return nil, nil, err
	}
	samples := make([][]*browser.Sample, min(len(rows), maxSampleRows))
	for i := range samples {
		for _, c := range columns {
			samples[i] = append(samples[i], c.samples[i])
		}
	}
	lists, err := withTab(ctx, e, func(ctx context.Context, _ *browser.Tab) ([]browser.Rows, error) {
		return e.page.FindRows(ctx, samples, e.inputs.bindings)
	})
	if err != nil {
		return nil, nil, err
	}
	err = errors.New("no list on the page starts with those rows; give the first rows in their order, with each value exactly as it is shown")
	for _, list := range lists {
		trial := *step
		trial.Target, trial.Fields = rowsOf(list), nil
		for i, c := range columns {
			field, found := c.choose(list.Columns[i], func(f v1alpha1.Field) []any { return e.preview(ctx, reading(&trial, f)) })
			if !found {
				err = c.notFound()
				break
			}
			trial.Fields = append(trial.Fields, field)
		}
		if len(trial.Fields) == len(columns) {
			return trial.Target, trial.Fields, nil
		}
	}
	return nil, nil, err
}

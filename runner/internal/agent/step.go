package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/script"
	"rote.dev/rote/internal/trace"
)

const maxIntent = 200

// blank returns a step with what any proposal gives.
func (e *explorer) blank(p *proposal) *v1alpha1.Step {
	step := &v1alpha1.Step{Action: p.Action, Intent: e.inputs.generalise(clip(p.Intent, maxIntent)), When: unbraced(p.When)}
	if e.tab != browser.MainTab {
		step.Tab = e.tab
	}
	if len(e.loops) == 0 && (e.stop == nil || e.stop.Block == "") {
		step.Task = e.task.Name
	}
	return step
}

// unbraced takes a bare expression that a model has written as a template.
func unbraced(expression string) string {
	if inner, ok := strings.CutPrefix(strings.TrimSpace(expression), "{{"); ok {
		expression = strings.TrimSuffix(inner, "}}")
	}
	return strings.TrimSpace(expression)
}

// prepare turns a proposal into the step that a Script would hold.
func (e *explorer) prepare(ctx context.Context, p *proposal) (step *v1alpha1.Step, err error) {
	step = e.blank(p)
	// A stated risk replaces the one that the runner works out, so only the highest may be stated.
	if p.Risk == v1alpha1.RiskApproval && p.Ref != "" && p.Action != v1alpha1.ActionAssert {
		step.Risk = p.Risk
	}
	if p.Dialog != "" && p.Ref != "" {
		step.Dialog = &v1alpha1.Dialog{Accept: p.Dialog == "accept"}
	}
	switch p.Action {
	case v1alpha1.ActionAssert:
		err = e.prepareProof(ctx, p, step)
	case v1alpha1.ActionAsk, v1alpha1.ActionHuman:
		step.Value, step.SaveAs = p.Value, p.Name
		if kind := e.schemaOf(p.Name).fieldType(); kind != "" && p.Action == v1alpha1.ActionAsk {
			step.SaveAs, step.Fields = "", []v1alpha1.Field{{Name: p.Name, Type: kind}}
		}
	case v1alpha1.ActionBack, v1alpha1.ActionCloseTab:
	default:
		if step.Value, err = e.valueOf(p); err == nil && p.Ref != "" && p.Action != v1alpha1.ActionGoto {
			step.Target, err = e.targetOf(ctx, p)
		}
	}
	if err != nil {
		return nil, err
	}
	e.explain(p, step)
	return step, e.check(step)
}

// explain records the question on the page that a step answers, and its answer. They make the step's intent.
func (e *explorer) explain(p *proposal, step *v1alpha1.Step) {
	if p.Question == "" {
		return
	}
	answer := cmp.Or(step.Value, new(p.By))
	if element := e.page.Elements[p.Ref]; *answer == "" && element != nil {
		answer = new(e.inputs.generalise(e.Actor.Redactor().String(element.Name)))
	}
	// An intent names the input, and leaves the expression to the step.
	if read := e.inputs.among(references(*answer)); len(read) > 0 {
		answer = new("{{ " + read[0] + " }}")
	}
	question := e.inputs.generalise(clip(p.Question, maxIntent))
	step.Intent = cmp.Or(step.Intent, strings.TrimRight(question, "?: ")+"? "+clip(*answer, maxIntent))
	e.Actor.Trace().Add(trace.KindChoice, e.tab, trace.Choice{Question: question, Answer: *answer, Because: p.Because})
}

func (e *explorer) check(step *v1alpha1.Step) error {
	var refs []string
	for _, l := range e.loops {
		refs = append(refs, l.step.As)
	}
	declared := slices.Clone(e.Script.Inputs)
	for _, name := range e.answered {
		declared = append(declared, v1alpha1.ScriptInput{Name: name, Secret: true})
	}
	if script.CheckStep(&v1alpha1.Step{Action: v1alpha1.ActionBack, Intent: step.Intent}, declared, e.Actor.Scope().Names()) != nil {
		step.Intent = browser.Bindings(nil).Template(step.Intent)
	}
	return script.CheckStep(step, declared, e.Actor.Scope().Names(), refs...)
}

// valueOf passes over a value where the action has no use for one, since some models fill in every field.
func (e *explorer) valueOf(p *proposal) (*string, error) {
	switch {
	case p.Value == nil:
	case p.Action == v1alpha1.ActionPress, p.Action == v1alpha1.ActionUpload:
		return p.Value, nil
	case p.Action == v1alpha1.ActionGoto, p.Action == v1alpha1.ActionDownload && p.Ref == "":
		return new(e.inputs.generaliseURL(*p.Value)), nil
	case p.Action == v1alpha1.ActionFill, p.Action == v1alpha1.ActionSelect:
		value, err := e.inputs.generaliseValue(*p.Value)
		return &value, err
	}
	return nil, nil
}

func (e *explorer) targetOf(ctx context.Context, p *proposal) (*v1alpha1.Target, error) {
	if _, ok := e.page.Elements[p.Ref]; !ok {
		return nil, fmt.Errorf("the page has no ref %q", clip(p.Ref, 40))
	}
	bindings, err := e.bindingsFor(p)
	if err != nil {
		return nil, err
	}
	return e.suggest(ctx, p.Ref, bindings)
}

// bindingsFor puts the text that the model says picks the element ahead of the inputs' own.
func (e *explorer) bindingsFor(p *proposal) (browser.Bindings, error) {
	by := e.inputs.generalise(p.By)
	if !strings.Contains(by, "{{") {
		// An input that only leads to the element does not spell it, though "llc" stands in "Limited Company (LLC)".
		because, element := references("{{"+unbraced(p.Because)+"}}"), cmp.Or(e.page.Elements[p.Ref], &browser.Control{})
		return slices.DeleteFunc(slices.Clone(e.inputs.bindings), func(b browser.Binding) bool {
			return len(because) > 0 && b.Template == "{{ "+because[0]+" }}" && !strings.EqualFold(b.Text, element.Name) && !strings.EqualFold(b.Text, element.Context)
		}), nil
	}
	text, err := e.inputs.scope.Expand(by)
	if err != nil {
		return nil, errors.New(`"by": ` + err.Error())
	}
	return slices.Concat(browser.Bindings{{Template: by, Text: text.Value, Secret: len(text.Secrets) > 0, Required: true}}, e.inputs.bindings), nil
}

package export

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/script"
)

func (w *writer) step(p placed) {
	step := p.step
	w.at = p.title()
	defer func(depth int) { w.depth = depth }(w.depth)
	if step.Once != "" {
		w.refuse("once needs Rote's record of earlier Runs")
	}
	tab := named(step.Tab != "", "tab", quote(step.Tab))
	if step.When != "" {
		w.open("if %s:", w.condition(step.When))
	}
	if step.WhenVisible != nil {
		w.open("if %s:", call("f.shows", w.target(step.WhenVisible), tab))
	}
	if step.Optional && step.Target != nil {
		mayHide := step.Action == v1alpha1.ActionUpload || step.Action == v1alpha1.ActionCheck || step.Action == v1alpha1.ActionUncheck
		w.open("if %s:", call("f.shows", w.ownTarget(step), tab, named(mayHide, "hidden_too", "True")))
	}
	options := []string{tab, named(script.OpenedBy(step) != "", "opens_tab", quote(script.OpenedBy(step)))}
	if step.Timeout != nil {
		options = append(options, "timeout="+strconv.FormatFloat(step.Timeout.Seconds(), 'f', -1, 64))
	}
	if d := step.Dialog; d != nil {
		options = append(options, "dialog="+call("dict", "accept="+boolean(d.Accept), named(d.Text != "", "text", w.template("text", d.Text))))
	}
	kind := proofKind(step)
	header := call("f.step", append([]string{quote(w.at), named(kind != "acts", "kind", quote(kind))}, options...)...)
	if step.Block != "" {
		w.block(step, header, options)
		return
	}
	w.open("with %s:", header)
	w.line("%s", w.action(step))
}

// proofKind says what a step means for the proof of success, in the words of flow.py.
func proofKind(step *v1alpha1.Step) string {
	switch {
	case step.Block != "", step.Action == v1alpha1.ActionCloseTab, step.Action == v1alpha1.ActionFinish, step.That != "" && step.Guard != "":
		return "neutral"
	case step.That != "":
		return "computes"
	case script.Proves(nil, step):
		return "proves"
	case riskOf(step) == v1alpha1.RiskApproval:
		return "approval"
	}
	return "acts"
}

// block writes a step that runs a block.
func (w *writer) block(step *v1alpha1.Step, header string, options []string) {
	run := w.functions[step.Block] + "(f, v)"
	var collects []string
	if step.SaveAs != "" {
		body := script.Reach(w.spec, step.Block, func(inner *v1alpha1.Step) bool { return inner.SaveAs == "" })
		collects = []string{"save_as=" + quote(step.SaveAs), "saves=" + emptyValues(body)}
	}
	switch step.Action {
	case v1alpha1.ActionForEach:
		w.open("with %s:", header)
		switch {
		case step.Over == "":
			w.line("items = %s", call("f.rows", w.ownTarget(step), counted("least", step.Min), counted("limit", step.Limit)))
		case step.Limit != nil:
			w.line("items = elements(%s)[:%d]", w.structure(w.parse(step.Over), nil), *step.Limit)
		default:
			w.line("items = elements(%s)", w.structure(w.parse(step.Over), nil))
		}
		w.depth--
		proves := script.Proves(w.spec, step)
		w.open("for v[%s] in %s:", quote(cmp.Or(step.As, "_")), call("f.loop", append([]string{"items", named(proves, "proves", "True"),
			named(proves && (step.Min != nil || step.Over != ""), "proves_empty", "True")}, collects...)...))
	case v1alpha1.ActionPaginate:
		until := ""
		if step.Until != "" {
			until = "until=lambda: " + w.condition(step.Until)
		}
		w.line("pages = %s", call("f.pages", append([]string{w.ownTarget(step), quote(w.at), counted("limit", step.Limit), until}, options...)...))
		w.open("for _ in %s:", call("f.loop", append([]string{"pages", "paging=True"}, collects...)...))
	default:
		if step.WhenVisible != nil {
			w.open("with f.led_by_page():")
		}
	}
	w.line("%s", run)
}

// action writes the one statement of a step that has no block.
func (w *writer) action(step *v1alpha1.Step) string {
	target := w.ownTarget(step)
	found := call("f.find", target)
	value := func(function string) string {
		if step.Value == nil {
			return ""
		}
		return w.template(function, *step.Value)
	}
	position := ""
	if p := step.Position; p != nil {
		position = fmt.Sprintf(`position={"x": %d, "y": %d}`, p.Left, p.Top)
	}
	switch step.Action {
	case v1alpha1.ActionGoto:
		return call("f.goto", value("address"))
	case v1alpha1.ActionBack:
		return "f.page.go_back()"
	case v1alpha1.ActionReload:
		return "f.page.reload()"
	case v1alpha1.ActionNewTab:
		return call("f.new_tab", value("address"))
	case v1alpha1.ActionCloseTab:
		return "f.page.close()"
	case v1alpha1.ActionClick:
		return call(found+".click", named(step.Button != "", "button", quote(step.Button)), named(step.Count > 1, "click_count", fmt.Sprint(step.Count)),
			named(len(step.Modifiers) > 0, "modifiers", list(step.Modifiers)), position)
	case v1alpha1.ActionHover:
		return call(found+".hover", position)
	case v1alpha1.ActionDrag:
		return call(found+".drag_to", call("f.find", w.target(step.To)), strings.Replace(position, "position", "target_position", 1))
	case v1alpha1.ActionScroll:
		return w.scroll(step, target)
	case v1alpha1.ActionFill:
		return call("f.fill", target, cmp.Or(value("text"), `""`))
	case v1alpha1.ActionPress:
		if target == "" {
			found = "f.page.keyboard"
		}
		return call(found+".press", value("text"))
	case v1alpha1.ActionSelect, v1alpha1.ActionUpload:
		args := []string{target, value("text")}
		for _, one := range step.Values {
			args = append(args, w.template("text", one))
		}
		return call("f."+string(step.Action), args...)
	case v1alpha1.ActionCheck, v1alpha1.ActionUncheck:
		return call("f.set_checked", target, boolean(step.Action == v1alpha1.ActionCheck))
	case v1alpha1.ActionDownload:
		return saving(step, call("f.download", target, named(step.Value != nil, "address", value("address")),
			named(step.FileName != "", "name", w.template("text", step.FileName))))
	case v1alpha1.ActionAssert:
		return w.assert(step, target)
	case v1alpha1.ActionExtract:
		return w.extract(step, target)
	case v1alpha1.ActionFinish:
		return call("f.finish", named(step.Outcome != "", "outcome", quote(step.Outcome)), named(step.WhenVisible != nil, "shown", "True"))
	case v1alpha1.ActionAsk:
		w.refuse("ask needs a model")
	case v1alpha1.ActionHuman:
		w.refuse("human needs a person")
	default:
		w.refuse("%s has no translation to Playwright", step.Action)
	}
	return "pass"
}

func (w *writer) scroll(step *v1alpha1.Step, target string) string {
	args := []string{target}
	if step.Position != nil {
		args = append(args, fmt.Sprintf("left=%d, top=%d", step.Position.Left, step.Position.Top))
	}
	if step.To != nil {
		args = append(args, "to="+w.target(step.To))
	}
	return call("f.scroll", args...)
}

func saving(step *v1alpha1.Step, value string) string {
	if step.SaveAs == "" {
		return value
	}
	return call("f.save", quote(step.SaveAs), value, named(step.All, "appends", "True"))
}

func (w *writer) assert(step *v1alpha1.Step, target string) string {
	outcome := named(step.Outcome != "", "outcome", quote(step.Outcome))
	message := w.template("text", step.Message)
	if step.That != "" {
		if step.Expect != nil {
			w.refuse("it has both that and expect; make it two steps")
		}
		if step.Message == "" {
			message = quote(step.That + " does not hold")
		}
		return call("f.check", w.condition(step.That), "lambda: "+message, outcome)
	}
	e := cmp.Or(step.Expect, &v1alpha1.Expect{Visible: new(true)})
	text := func(name, function string, template *string) string {
		if template == nil {
			return ""
		}
		return name + "=" + w.template(function, *template)
	}
	flag := func(name string, value *bool) string {
		return named(value != nil, name, boolean(value != nil && *value))
	}
	if e.Aria != nil && templated(*e.Aria) {
		w.refuse("its aria outline holds a template")
	}
	return call("f.expect", target, flag("visible", e.Visible), text("text", "text", e.Text), text("contains_text", "text", e.ContainsText),
		text("value", "text", e.Value), flag("checked", e.Checked), counted("count", e.Count), text("url", "address", e.URL),
		text("title", "text", e.Title), text("aria", "text", e.Aria), outcome, named(step.Message != "", "message", "lambda: "+message))
}

func (w *writer) extract(step *v1alpha1.Step, target string) string {
	if step.File != "" {
		w.refuse("it reads a file, which takes Rote's own reader")
	}
	var fields []string
	for _, field := range step.Fields {
		if field.Locale != "" || field.Type == v1alpha1.FieldDate || field.Type == v1alpha1.FieldBoolean {
			w.refuse("the field %s is a date, a boolean or has a locale, which takes Rote's own reader; extract it as a string", field.Name)
		}
		within := ""
		if field.Target != nil {
			within = "target=" + w.target(field.Target)
		}
		fields = append(fields, quote(field.Name)+": "+call("dict", within, named(field.Attribute != "", "attribute", quote(field.Attribute)),
			named(field.Pattern != "", "pattern", w.regex(field.Pattern)), named(field.Type != "", "kind", quote(string(field.Type))),
			named(field.Optional, "optional", "True")))
	}
	read := call("f.extract", target, named(len(fields) > 0, "fields", "{"+strings.Join(fields, ", ")+"}"),
		named(step.All, "every", "True"), counted("least", step.Min), counted("limit", step.Limit))
	if step.SaveAs == "" {
		return call("f.save_each", read)
	}
	return saving(step, read)
}

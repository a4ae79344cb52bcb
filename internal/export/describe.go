package export

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/script"
)

// placed is a step, with where it is in its Script.
type placed struct {
	step   *v1alpha1.Step
	Number int
	Place  string
}

func place(block string, steps []v1alpha1.Step) []placed {
	prefix := ""
	if block != "" {
		prefix = "block " + block + ", "
	}
	all := make([]placed, len(steps))
	for i := range steps {
		all[i] = placed{&steps[i], i + 1, fmt.Sprintf("%sstep %d", prefix, i+1)}
	}
	return all
}

func (p placed) title() string {
	return fmt.Sprintf("%s (%s)", p.Place, oneLine(cmp.Or(p.step.Intent, string(p.step.Action))))
}

// Risk returns the step's risk, as far as it can be told with no page.
func (p placed) Risk() v1alpha1.Risk { return riskOf(p.step) }

// Summary gives the step's intent and then all that it says, as Markdown.
func (p placed) Summary() string {
	step := p.step.DeepCopy()
	step.Intent, step.Alternatives = "", nil
	for _, target := range []*v1alpha1.Target{step.Target, step.To, step.WhenVisible} {
		if target != nil {
			target.Fingerprint = nil
		}
	}
	return strings.TrimSpace(prose(p.step.Intent) + " " + codeOf(step))
}

// riskOf errs towards review, since there is no page to ask what a control does.
func riskOf(step *v1alpha1.Step) v1alpha1.Risk {
	if step.Risk != "" {
		return step.Risk
	}
	t := cmp.Or(step.Target, &v1alpha1.Target{})
	if t.Fingerprint != nil {
		switch risk := v1alpha1.Risk(t.Fingerprint.Risk); risk {
		case v1alpha1.RiskSafe, v1alpha1.RiskReview, v1alpha1.RiskApproval:
			return risk
		}
	}
	switch step.Action {
	case v1alpha1.ActionGoto, v1alpha1.ActionBack, v1alpha1.ActionNewTab, v1alpha1.ActionCloseTab, v1alpha1.ActionHover, v1alpha1.ActionScroll,
		v1alpha1.ActionAssert, v1alpha1.ActionExtract, v1alpha1.ActionCall, v1alpha1.ActionForEach, v1alpha1.ActionFinish:
		return v1alpha1.RiskSafe
	case v1alpha1.ActionClick, v1alpha1.ActionDownload:
		if step.Target == nil {
			return v1alpha1.RiskSafe
		}
		return script.Assess(step, &script.Element{Role: t.Role, Name: cmp.Or(t.Name, t.Text, t.Label, t.Title)}).Risk
	}
	return v1alpha1.RiskReview
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

var markup = strings.NewReplacer(`\`, `\\`, "`", "\\`", "*", `\*`, "[", `\[`, "]", `\]`, "<", `\<`, "#", `\#`, "|", `\|`)

// prose keeps a text from adding any structure to Markdown.
func prose(text string) string { return markup.Replace(oneLine(text)) }

// codeOf writes a value as JSON in a Markdown code span, which nothing in it can end.
func codeOf(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // The API's types always encode.
	return "`" + strings.ReplaceAll(strings.TrimSpace(text.String()), "`", `\u0060`) + "`"
}

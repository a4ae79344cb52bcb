package recording

import (
	"cmp"
	"strings"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/script"
)

// longestPhrase bounds what an intent quotes. A template cannot be cut, so a longer text is left out.
const longestPhrase = 120

var intentVerbs = map[v1alpha1.Action]string{
	v1alpha1.ActionClick: "Click", v1alpha1.ActionHover: "Point at", v1alpha1.ActionScroll: "Scroll", v1alpha1.ActionFill: "Fill in",
	v1alpha1.ActionSelect: "Choose in", v1alpha1.ActionCheck: "Check", v1alpha1.ActionUncheck: "Uncheck",
	v1alpha1.ActionUpload: "Upload a file to", v1alpha1.ActionDownload: "Download from", v1alpha1.ActionExtract: "Read",
}

// intentOf says what a step is for. It reads a step whose values are templates already, and so holds none of them.
func intentOf(step *v1alpha1.Step) string {
	what, value := phraseFor(step.Target), *cmp.Or(step.Value, new(""))
	switch step.Action {
	case v1alpha1.ActionGoto, v1alpha1.ActionNewTab:
		if page, _, _ := strings.Cut(value, "?"); page != "" && len(page) <= longestPhrase {
			return "Open " + page
		}
		return "Open a page"
	case v1alpha1.ActionBack:
		return "Go back"
	case v1alpha1.ActionReload:
		return "Reload the page"
	case v1alpha1.ActionCloseTab:
		return "Close the tab"
	case v1alpha1.ActionDrag:
		return "Drag " + what + " to " + phraseFor(step.To)
	case v1alpha1.ActionPress:
		if len(value) > longestPhrase {
			value = "keys"
		}
		return "Press " + value + " in " + what
	case v1alpha1.ActionAssert:
		return expectationIntent(cmp.Or(step.Expect, &v1alpha1.Expect{}), what)
	}
	switch {
	case step.Action == v1alpha1.ActionFill && value == "":
		return "Clear " + what
	case step.Count == 2:
		return "Double-click " + what
	case step.Button == "right":
		return "Right-click " + what
	}
	return cmp.Or(intentVerbs[step.Action], "Work") + " " + what
}

func expectationIntent(e *v1alpha1.Expect, what string) string {
	switch {
	case e.URL != nil:
		return "See that the page has the right address"
	case e.Title != nil:
		return "See that the page has the right title"
	case e.Visible != nil && !*e.Visible:
		return "See that " + what + " is gone"
	case e.Visible != nil:
		return "See " + what
	case e.Checked != nil && !*e.Checked:
		return "See that " + what + " is unchecked"
	case e.Checked != nil:
		return "See that " + what + " is checked"
	case e.Count != nil:
		return "Count the matches of " + what
	}
	return "See that " + what + " has the right content"
}

func captionOf(l *v1alpha1.Locator) string {
	return cmp.Or(l.Name, l.Label, l.Text, l.Placeholder, l.AltText, l.Title, l.HasText, l.TestID)
}

func phraseFor(t *v1alpha1.Target) string {
	if t == nil {
		return "the page"
	}
	phrase := func(l *v1alpha1.Locator) string {
		kind := "the " + cmp.Or(l.Role, "element")
		switch caption := cmp.Or(captionOf(l), l.CSS); {
		case caption == "" || len(caption) > longestPhrase:
			return kind
		case l.Role == "":
			return `"` + caption + `"`
		default:
			return kind + ` "` + caption + `"`
		}
	}
	if n := len(t.Within); n > 0 && captionOf(&t.Within[n-1]) != "" {
		return phrase(&t.Locator) + " in " + phrase(&t.Within[n-1])
	}
	return phrase(&t.Locator)
}

// stateRisk returns a step's risk, as far as the recording shows it. A stated risk takes the place of the live element's,
// so the step states one only where no element could make it higher.
func stateRisk(step *v1alpha1.Step) v1alpha1.Risk {
	if step.Risk == v1alpha1.RiskApproval {
		return step.Risk
	}
	step.Risk = ""
	switch step.Action {
	case v1alpha1.ActionAssert, v1alpha1.ActionHover, v1alpha1.ActionScroll, v1alpha1.ActionGoto, v1alpha1.ActionNewTab, v1alpha1.ActionBack, v1alpha1.ActionCloseTab:
		if step.Dialog == nil {
			step.Risk = v1alpha1.RiskSafe
			return step.Risk
		}
	}
	t := step.Target
	if t == nil || t.Role == "" && t.Text == "" {
		return v1alpha1.RiskReview
	}
	// The form is unknown. It is taken for a harmless one, so that the Submit of a sign-in is left to the live page.
	element := &script.Element{Role: t.Role, Name: script.Placeholder.ReplaceAllString(captionOf(&t.Locator), " "), Form: &script.Form{Search: true}}
	if t.Role == "link" || t.Role == "" {
		element.Href = "https://"
	}
	if step.Action == v1alpha1.ActionClick && script.Assess(step, element).Risk == v1alpha1.RiskApproval {
		step.Risk = v1alpha1.RiskApproval
	}
	return cmp.Or(step.Risk, v1alpha1.RiskReview)
}

package script

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"rote.dev/rote/api/v1alpha1"
)

// Element is what the live page says of the control that a step would work.
type Element struct {
	Tag  string `json:"tag"`
	Type string `json:"type"`
	Role string `json:"role"`
	Name string `json:"name"`
	// Text is whatever else the control says, such as the words on a button that has an aria-label.
	Text string `json:"text"`
	Href string `json:"href"`
	// Method is the method that a script gives a link.
	Method   string `json:"method"`
	Editable bool   `json:"editable"`
	// Opens says that the control opens a list or a menu.
	Opens bool `json:"opens"`
	// Submits says that the control is a submit button of Form.
	Submits bool  `json:"submits"`
	Form    *Form `json:"form"`
}

// Form is the form around a control.
type Form struct {
	// Method is empty where the page has no form element, only fields near the control.
	Method string `json:"method"`
	Action string `json:"action"`
	Search bool   `json:"search"`
	// Button is the name of the button that submits the form.
	Button string      `json:"button"`
	Fields []FormField `json:"fields"`
}

// FormField is one field of a Form, without its value.
type FormField struct {
	Type         string `json:"type"`
	Name         string `json:"name"`
	Autocomplete string `json:"autocomplete"`
	Label        string `json:"label"`
	Hidden       bool   `json:"hidden"`
}

// Assessment is a step's risk, with the reason for it.
type Assessment struct {
	Risk v1alpha1.Risk `json:"risk"`
	Why  string        `json:"why"`
}

func approval(format string, args ...any) Assessment {
	return Assessment{v1alpha1.RiskApproval, fmt.Sprintf(format, args...)}
}

var (
	reading  = Assessment{v1alpha1.RiskSafe, "it only reads"}
	entering = Assessment{v1alpha1.RiskReview, "it gives the page input"}
)

// Assess returns the risk that a step states, or else works it out. The element is nil for a
// step with none, and values are the step's keys or options.
func Assess(step *v1alpha1.Step, e *Element, values ...string) Assessment {
	switch {
	case step.Risk != "":
		return Assessment{step.Risk, "the step says so"}
	case e == nil:
		return reading
	}
	switch step.Action {
	case v1alpha1.ActionClick, v1alpha1.ActionDownload:
		return e.clicked()
	case v1alpha1.ActionPress:
		return e.pressed(strings.Join(values, "+"))
	case v1alpha1.ActionAssert, v1alpha1.ActionExtract, v1alpha1.ActionHover, v1alpha1.ActionScroll:
		return reading
	}
	// The other actions click whatever is not a field, so as to open it.
	if e.Submits || e.isButton() && e.Type != "file" && !e.Opens {
		if a := e.clicked(); a.Risk == v1alpha1.RiskApproval {
			return a
		}
	}
	if word := consequential.find(strings.Join(values, " ")); step.Action == v1alpha1.ActionSelect && e.isButton() && word != "" {
		return approval("the menu's entry says %q", word)
	}
	return entering
}

func (e *Element) isButton() bool { return e.Role == "button" || e.Role == "link" }

// passive are the roles that a click only focuses, chooses or opens.
var passive = strings.Fields("textbox searchbox combobox spinbutton slider checkbox radio switch option tab")

func (e *Element) clicked() Assessment {
	if e.Editable || slices.Contains(passive, e.Role) && !e.Submits {
		return entering
	}
	caption := e.Name + " . " + e.Text
	follows := strings.HasPrefix(e.Href, "http") && !strings.HasSuffix(e.Href, "#")
	if word := consequential.find(caption); word != "" && (!follows || !namesAPage(caption, word)) {
		return approval("%q says %q", cmp.Or(e.Name, e.Text), word)
	}
	switch {
	case e.Method != "" && !strings.EqualFold(e.Method, "get"):
		return approval("the link sends a %s request", strings.ToUpper(e.Method))
	case follows:
		return reading
	case e.Form != nil && (e.Submits || e.Name == e.Form.Button || onward.find(caption) != "" || committing.find(caption) != ""):
		return e.Form.submitted(caption, e.Submits)
	case committing.find(caption) != "":
		return approval("%q says %q", e.Name, committing.find(caption))
	}
	return entering
}

func (e *Element) pressed(keys string) Assessment {
	enter := strings.HasSuffix(keys, "Enter") || strings.ContainsAny(keys, "\r\n")
	switch {
	case !enter && !strings.HasSuffix(keys, "Space") && !strings.HasSuffix(keys, " "):
		return entering
	case e.Tag == "input" && e.Role != "button" || e.Editable || e.Tag == "select":
		if !enter || e.Form == nil {
			return entering
		}
	default:
		if a := e.clicked(); a.Risk == v1alpha1.RiskApproval {
			return a
		}
		return entering
	}
	// Enter in a text area starts a line, unless the page has no form and sends on Enter, as a chat does.
	if e.Tag != "input" && e.Tag != "select" && e.Form.Method != "" && keys == "Enter" {
		return entering
	}
	if word := consequential.find(e.Form.Button); word != "" {
		return approval("Enter works the button %q, which says %q", e.Form.Button, word)
	}
	return e.Form.submitted(e.Form.Button, e.Form.Method != "")
}

// submitted judges sending a form. Only what is recognised as harmless passes, so a language
// that Rote does not know fails safe.
func (f *Form) submitted(caption string, natively bool) Assessment {
	if i := slices.IndexFunc(f.Fields, FormField.takesPayment); i >= 0 {
		return approval("it submits a form with the payment field %q", cmp.Or(strings.TrimSpace(f.Fields[i].Label), f.Fields[i].Name))
	}
	switch {
	case f.signsIn(caption):
		return Assessment{v1alpha1.RiskReview, "it signs in"}
	case f.searches(caption):
		return Assessment{v1alpha1.RiskReview, "it searches"}
	case committing.find(caption) != "":
		return approval("it submits a form with a button that says %q", committing.find(caption))
	case onward.find(caption) != "":
		return Assessment{v1alpha1.RiskReview, "it moves to another page of a form"}
	case natively && f.Method == "post":
		return approval("it submits a POST form that is not recognisably a sign-in, a search or a move to the next page")
	}
	return entering
}

var (
	paymentName = regexp.MustCompile(`(?i)(^|[^a-z])(cc[-_ ]?(num|number|exp|csc)|card[-_ ]?(num|number|no|holder)|cv[cv]2?|csc|iban|routing[-_ ]?number|sort[-_ ]?code|payment[-_ ]?(method|token|nonce|intent))([^a-z]|$)`)
	userName    = regexp.MustCompile(`(?i)user|login|mail|account|benutzer|usuario|identifiant|uid`)
	signInPath  = regexp.MustCompile(`(?i)/(log[-_]?(in|on)|sign[-_]?(in|on)|sessions?|auth|authenticate|j_security_check)(\.\w+)?/?$`)
)

func (f FormField) takesPayment() bool {
	return strings.Contains(f.Autocomplete, "cc-") || strings.Contains(f.Autocomplete, "transaction-") ||
		paymentName.MatchString(f.Name) || paymentLabels.find(f.Label) != "" && f.Type != "radio" && f.Type != "checkbox"
}

// typed returns the fields that a person would see and type in.
func (f *Form) typed() []FormField {
	return slices.DeleteFunc(slices.Clone(f.Fields), func(field FormField) bool {
		return field.Hidden || slices.Contains([]string{"hidden", "checkbox", "radio", "iframe", "select"}, field.Type)
	})
}

func (f *Form) signsIn(caption string) bool {
	fields := f.typed()
	var passwords, users, codes int
	for _, field := range fields {
		switch {
		case strings.Contains(field.Autocomplete, "new-password") && signIn.find(caption) == "", field.Type == "textarea":
			return false
		case field.Type == "password":
			passwords++
		case strings.Contains(field.Autocomplete, "one-time-code"):
			codes++
		case field.Type == "email" || userName.MatchString(field.Name+" "+field.Autocomplete+" "+field.Label):
			users++
		}
	}
	action, _ := url.Parse(f.Action)
	switch {
	case passwords > 1 || signUp.find(caption) != "":
		return false
	case signIn.find(caption) != "":
		return len(fields) <= 8
	case action != nil && signInPath.MatchString(action.Path):
		return len(fields) <= 3 && passwords+users+codes > 0
	}
	return passwords == 1 && users == 1 && len(fields) == 2 || verifying.find(caption) != "" && (len(fields) == 1 || codes > 0)
}

func (f *Form) searches(caption string) bool {
	fields := f.typed()
	return f.Search || searching.find(caption) != "" || len(fields) == 1 && fields[0].Type == "search"
}

package script

import (
	"testing"

	"rote.dev/rote/api/v1alpha1"
)

func TestAssess(t *testing.T) {
	post := func(button string, fields ...FormField) *Form {
		return &Form{Method: "post", Button: button, Fields: fields}
	}
	submit := func(name string, fields ...FormField) *Element {
		return &Element{Tag: "button", Role: "button", Name: name, Submits: true, Form: post(name, fields...)}
	}
	button := func(name string) *Element { return &Element{Tag: "button", Role: "button", Name: name} }
	link := func(name string) *Element {
		return &Element{Tag: "a", Role: "link", Name: name, Href: "https://a.test/x"}
	}
	field := func(form *Form) *Element { return &Element{Tag: "input", Role: "textbox", Editable: true, Form: form} }
	note, card := FormField{Type: "text", Name: "note"}, FormField{Type: "text", Autocomplete: "cc-number"}
	user, password := FormField{Type: "text", Name: "user"}, FormField{Type: "password"}

	for want, elements := range map[v1alpha1.Risk][]*Element{
		v1alpha1.RiskSafe: {link("Find postcode"), link("Purchase history"), link("Sender details"), link("Payments")},
		v1alpha1.RiskReview: {
			button("Open"), button("Buyer's guide"), submit("Continue", note), submit("Weiter", note), submit("Sign in", user, password),
			submit("Skrá inn", user, password), submit("Search", note), submit("検索", note),
		},
		v1alpha1.RiskApproval: {
			button("Buy now"), button("DELETE"), button("Jetzt kaufen"), button("送金する"), button("Оплатить"), link("Delete history"), link("Cancel order"),
			submit("Continue", card), submit("Panta", note), submit("Sign up", user, password), submit("Submit", note),
			{Tag: "a", Role: "link", Name: "Archive", Href: "https://a.test/x", Method: "post"},
			{Tag: "button", Role: "button", Name: "Close", Text: "Pay now"},
		},
	} {
		for _, e := range elements {
			if got := Assess(&v1alpha1.Step{Action: v1alpha1.ActionClick}, e); got.Risk != want {
				t.Errorf("a click on %q is %v, want %s", e.Name, got, want)
			}
		}
	}
	for _, c := range []struct {
		key  string
		e    *Element
		want v1alpha1.Risk
	}{
		{"Enter", field(post("Continue", card)), v1alpha1.RiskApproval},
		{"Enter", field(post("Send", note)), v1alpha1.RiskApproval},
		{"Tab", field(post("Send", note)), v1alpha1.RiskReview},
		{"Enter", field(post("Log in", user, password)), v1alpha1.RiskReview},
		{"Space", button("Pay"), v1alpha1.RiskApproval},
	} {
		if got := Assess(&v1alpha1.Step{Action: v1alpha1.ActionPress}, c.e, c.key); got.Risk != c.want {
			t.Errorf("%s in %+v is %v, want %s", c.key, c.e.Form, got, c.want)
		}
	}
}

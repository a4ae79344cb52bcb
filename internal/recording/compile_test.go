package recording_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/manifest"
	"rote.dev/rote/internal/recording"
	"rote.dev/rote/internal/script"
)

// flowOf makes a Flow that opens a site on line 1, and has one step on each further line.
func flowOf(t testing.TB, steps ...string) *recording.Flow {
	t.Helper()
	flow := &recording.Flow{File: "flow.py"}
	for i, text := range append([]string{`{action: goto, value: "https://shop.example/"}`}, steps...) {
		step := recording.Step{Line: i + 1}
		if err := yaml.UnmarshalStrict([]byte(text), &step.Step); err != nil {
			t.Fatal(err)
		}
		flow.Steps = append(flow.Steps, step)
	}
	return flow
}

func fillStep(label, value string) string {
	return fmt.Sprintf("{action: fill, target: {label: %q}, value: %q}", label, value)
}

func inputsOf(result *recording.Result) string {
	var names []string
	for _, in := range result.Script.Spec.Inputs {
		names = append(names, in.Name+map[bool]string{true: "!"}[in.Secret])
	}
	return strings.Join(names, " ")
}

func TestValuesAndEchoesBecomeInputs(t *testing.T) {
	customer := fillStep("Customer", "Ada Quill")
	for _, c := range []struct {
		name  string
		steps []string
		keep  bool
		// inputs has a ! after each secret.
		inputs string
		want   []string
		// hidden must not be in the output, in any case.
		hidden string
	}{
		{"any case", []string{customer, `{action: click, target: {text: Papers of ADA QUILL, match: contains}}`}, false, "customer", []string{"Papers of {{ customer }}"}, "quill"},
		{"exact case", []string{customer, `{action: click, target: {text: ADA QUILL, match: exact}}`}, false, "customer", []string{"{{ customer.upperAscii() }}"}, "quill"},
		{"a case with no expression", []string{customer, `{action: click, target: {text: Ada QUILL, match: exact}}`}, false, "customer customer_as_shown", nil, "quill"},
		{"before it is typed", []string{`{action: goto, value: "/find?q=Ada+Quill&r=Ada%20Quill"}`, fillStep("Town", "Leeds"), customer}, false, "customer town", []string{"q={{ customer }}&r={{ customer }}"}, "quill"},
		{"slug", []string{customer, `{action: goto, value: /people/ada-quill/}`}, false, "customer", []string{"/people/{{ customer.lowerAscii().replace(' ', '-') }}/"}, "quill"},
		{"encoded twice", []string{customer, `{action: goto, value: "/in?to=Ada%2520Quill"}`}, false, "customer customer_as_shown", nil, "quill"},
		{"base64", []string{customer, `{action: goto, value: /p/QWRhIFF1aWxs}`}, false, "customer customer_encoded", nil, "QWRh"},
		{"not Latin", []string{fillStep("Имя", "Жанна"), `{action: goto, value: "/?q=%D0%96%D0%B0%D0%BD%D0%BD%D0%B0"}`}, false, "text", []string{"?q={{ text }}"}, "жанна"},
		{"selectors", []string{customer, `{action: click, target: {css: '[title="Ada Quill"] a', within: [{xpath: "//tr[td='Ada Quill']"}]}}`}, false, "customer", []string{`[title="{{ customer }}"] a`, "td='{{ customer }}'"}, "quill"},
		{"a tag is no echo", []string{fillStep("Thing", "table"), `{action: click, target: {css: table a}}`}, false, "thing", []string{"table a"}, ""},
		{"regex", []string{fillStep("E-mail", "ada@quill.example"), `{action: click, target: {text: '^To ada@quill\.example$', match: regex}}`}, false, "email", []string{"^To {{ email }}$"}, "quill"},
		{"regex with spaces", []string{customer, `{action: click, target: {text: '^\s*Ada\s+Quill\s*$', match: regex}}`}, false, "customer", []string{`^\s*{{ customer }}\s*$`}, "quill"},
		{"cut short", []string{fillStep("Title", "Minutes of the Quill society"), `{action: click, target: {text: Open Minutes of the Quill so, match: contains}}`}, false, "title", []string{"Open {{ title }}"}, "quill"},
		{"short", []string{fillStep("Adults", "2"), fillStep("Children", "2"), `{action: click, target: {text: Page 2}}`, `{action: assert, target: {css: h2}, expect: {text: "2 at 2.50, 12 left"}}`},
			false, "adults children", []string{"Page 2", "h2", "{{ children }} at 2.50, 12 left"}, ""},
		{"typed twice", []string{fillStep("Password", "hunter22"), fillStep("Repeat password", "hunter22")}, false, "password!", nil, "hunter"},
		{"half typed", []string{fillStep("PIN", "Qu"), `{action: press, target: {label: PIN}, value: CapsLock}`, fillStep("PIN", "Quill")}, false, "pin!", nil, "quill"},
		{"a label that is the value", []string{fillStep("Password", "password")}, false, "credential!", []string{"label: Password"}, ""},
		{"names", []string{customer, fillStep("Note for Ada Quill", "hello"), fillStep("Type", "big"), fillStep("Prénom *", "Zoe"), fillStep("Customer:", "Bob")}, false, "customer note_for text prenom customer_2", nil, "quill"},
		{"asserted", []string{`{action: assert, target: {testId: total}, expect: {text: $41.50}}`}, false, "expected_total", nil, "41.50"},
		{"asserted and kept", []string{`{action: assert, target: {testId: total}, expect: {text: $41.50}}`}, true, "", []string{"$41.50"}, ""},
		{"outline", []string{fillStep("Kind", "button"), `{action: assert, target: {css: main}, expect: {aria: '- button "One button"'}}`}, false, "kind", []string{`- button "One {{ kind }}"`}, ""},
		{"credentials", []string{`{action: goto, value: "https://ada:quill123@shop.example/a?api_key=quill456&page=3#access_token=quill789"}`}, false, "site_with_credentials! api_key! access_token!", []string{"&page=3"}, "quill"},
		{"upload", []string{`{action: upload, target: {label: Receipt}, value: /home/quill/quill.pdf}`, `{action: click, target: {text: Open quill.pdf}}`}, false, "receipt", []string{"Open {{ receipt.name }}", "file: {}"}, "quill"},
		{"dialog", []string{`{action: click, target: {text: Rename}, dialog: {accept: true, text: Quill}}`}, false, "answer", nil, "quill"},
	} {
		t.Run(c.name, func(t *testing.T) {
			flow, options := flowOf(t, c.steps...), recording.Options{SuccessText: "Done", KeepAsserted: c.keep}
			result, err := recording.Compile(flow, options)
			if err != nil {
				t.Fatal(err)
			}
			text, err := result.YAML()
			if err != nil {
				t.Fatal(err)
			}
			if got := inputsOf(result); got != c.inputs {
				t.Errorf("the inputs are %q, want %q", got, c.inputs)
			}
			for _, want := range c.want {
				if !strings.Contains(strings.ReplaceAll(string(text), "''", "'"), want) {
					t.Errorf("no %q in:\n%s", want, text)
				}
			}
			if all := fmt.Sprint(string(text), result.Dropped, result.Warnings); c.hidden != "" && strings.Contains(strings.ToLower(all), strings.ToLower(c.hidden)) {
				t.Errorf("%q is in:\n%s", c.hidden, all)
			}
			loaded, err := manifest.Parse("out.yaml", string(text))
			if err != nil {
				t.Fatal(err)
			}
			again, err := recording.Compile(flow, options)
			if err != nil || script.Digest(&again.Script.Spec) != script.Digest(&loaded.Scripts[0].Spec) || !reflect.DeepEqual(flow, flowOf(t, c.steps...)) {
				t.Errorf("a second import differs from the first one's YAML, or the Flow changed: %v", err)
			}
		})
	}
}

func TestBracesStayText(t *testing.T) {
	const text = "{{ 1 + 1 }} {{{ and {Quill}"
	result, err := recording.Compile(flowOf(t, fillStep("Customer", "Quill"), fmt.Sprintf("{action: click, target: {text: %q}}", text)), recording.Options{SuccessText: text})
	if err != nil {
		t.Fatal(err)
	}
	scope, err := script.NewScope(map[string]json.RawMessage{"customer": []byte(`"Marsh"`)}, nil, time.Time{})
	if err != nil {
		t.Fatal(err)
	}
	steps := result.Script.Spec.Steps
	for template, want := range map[string]string{steps[2].Target.Text: "{{ 1 + 1 }} {{{ and {Marsh}", *steps[3].Expect.ContainsText: text} {
		if got, err := scope.Expand(template); err != nil || got.Value != want {
			t.Errorf("%s gives %q, %v; want %q", template, got.Value, err, want)
		}
	}
}

func TestARiskIsStatedOnlyWhereNoElementCouldRaiseIt(t *testing.T) {
	for step, want := range map[string]v1alpha1.Risk{
		`{action: click, target: {role: button, name: Place order}}`:    v1alpha1.RiskApproval,
		`{action: click, target: {text: Delete account}}`:               v1alpha1.RiskApproval,
		`{action: click, target: {role: link, name: Purchase history}}`: "",
		`{action: click, target: {role: button, name: Submit}}`:         "",
		`{action: click, target: {css: "#go"}, risk: safe}`:             "",
		`{action: press, value: Enter}`:                                 "",
		`{action: reload}`:                                              "",
		`{action: hover, target: {role: button, name: Delete}}`:         v1alpha1.RiskSafe,
	} {
		result, err := recording.Compile(flowOf(t, step), recording.Options{SuccessText: "Done"})
		if err != nil {
			t.Fatal(err)
		}
		if got := result.Script.Spec.Steps[1]; got.Risk != want || got.Intent == "" || result.Risks[1] == "" {
			t.Errorf("%s: risk %q, shown as %q, and intent %q; want the risk %q", step, got.Risk, result.Risks[1], got.Intent, want)
		}
	}
}

func TestEveryFaultIsRefusedAtOnceWithNoValue(t *testing.T) {
	flow := flowOf(t, fillStep("Password", "quill.pen1"), `{action: click, target: {text: quill.pen1, match: regex}}`,
		`{action: goto, value: "file:///quill.pen1"}`, `{action: click, target: {text: x}, tab: other}`)
	for options, wants := range map[recording.Options][]string{
		{}: {"flow.py:3: a regular expression", "flow.py:4: a Run may go only", "flow.py:5: tab", "flow.py:5: the recording does not end"},
		{SuccessText: "Is QUILL.PEN1", Name: "No Name"}: {"the secret password", "--name takes"},
	} {
		_, err := recording.Compile(flow, options)
		if _, ok := errors.AsType[*recording.RefusedError](err); !ok || strings.Contains(strings.ToLower(err.Error()), "quill") {
			t.Fatalf("got %v", err)
		}
		for _, want := range wants {
			if !strings.Contains(err.Error(), want) {
				t.Errorf("no %q in:\n%v", want, err)
			}
		}
	}
}

func BenchmarkImport400Steps(b *testing.B) {
	text := "def test_example(page):\n    page.goto(\"https://shop.example/\")\n"
	for i := range 133 {
		text += fmt.Sprintf(`    page.get_by_role("textbox", name="Line %[1]d").fill("Part no. %[1]d-x")
    page.get_by_role("row", name="PART NO. %[1]d-X").get_by_role("button", name="Add").click()
    expect(page.locator("#total")).to_contain_text("$%[1]d.50")
`, i)
	}
	for b.Loop() {
		flow, err := recording.Parse("flow.py", []byte(text))
		if err != nil {
			b.Fatal(err)
		}
		result, err := recording.Compile(flow, recording.Options{})
		if err != nil || len(result.Script.Spec.Steps) != 400 {
			b.Fatal(err)
		}
		if _, err := result.YAML(); err != nil {
			b.Fatal(err)
		}
	}
}

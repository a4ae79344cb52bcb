package script

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"rote.dev/rote/api/v1alpha1"
)

func specOf(t *testing.T, text string) *v1alpha1.ScriptSpec {
	t.Helper()
	var spec v1alpha1.ScriptSpec
	if err := yaml.UnmarshalStrict([]byte(text), &spec); err != nil {
		t.Fatal(err)
	}
	return &spec
}

func TestValidateSteps(t *testing.T) {
	for steps, want := range map[string]string{
		`{action: goto, value: "https://a.test/{{ month }}"}, {action: fill, target: {label: A}, value: ""}`: "",
		`{action: fill, target: {css: "#p"}, value: "{{ password }}"}, {action: press, value: Enter}`:        "",
		`{action: download, value: /a, saveAs: file}, {action: assert, that: file.size > 0}`:                 "",
		`{action: select, target: {role: listbox}, values: [a, "{{ month }}"]}`:                              "",

		`{action: clik}`:                        `steps[0].action: Invalid value: "clik" is not known; use one of: ask, assert, back,`,
		`{action: click, intent: Sign in}`:      `click needs target; add one such as target: {role: button, name: Save} (step 1, "Sign in")`,
		`{action: fill, target: {label: A}}`:    "steps[0].value: Required value: fill needs value",
		`{action: goto, value: a.test/login}`:   "start it with https://",
		`{action: goto, value: "localhost:80"}`: "start it with https://",
		`{action: press, value: ""}`:            "press needs a key",

		`{action: click, target: {text: A}, value: x}`:                 "steps[0].value: Forbidden: click takes no value",
		`{action: select, target: {text: A}, value: x, values: [z]}`:   "only one of value and values",
		`{action: click, target: {text: A}, risk: none}`:               "use one of: safe, review, approval",
		`{action: click, target: {text: A}, timeout: 0s}`:              "not above zero",
		`{action: click, target: {}}`:                                  "give one of role, label",
		`{action: click, target: {name: A}}`:                           "name goes with role",
		`{action: click, target: {text: A, css: b}}`:                   "both text and css",
		`{action: click, target: {role: a}}`:                           `"a" is not an ARIA role; use link`,
		`{action: click, target: {role: Button}}`:                      "use button",
		`{action: click, target: {text: A, match: fuzzy}}`:             "contains, exact, regex",
		`{action: click, target: {text: A, within: [{css: "{{x}}"}]}}`: `within[0].css: Invalid value: "x" is not declared; add it to inputs, or use one of: month, password`,

		`{action: assert, target: {text: A}}`:                            "assert needs expect or that",
		`{action: assert, expect: {text: A}}`:                            "only url and title",
		`{action: assert, expect: {}}`:                                   "expect is empty",
		`{action: assert, target: {css: p}, expect: {containsText: ""}}`: "give the words",
		`{action: assert, that: "{{ month }}"}`:                          "take away the {{ }}",
		`{action: assert, that: "month == "}`:                            "at column 9",
		`{action: assert, that: "password.size() > 3"}`:                  "password is a secret",
		`{action: download, value: /a, fileName: "{{ password }}"}`:      "password is a secret",
		`{action: download, value: /a, saveAs: month}`:                   "is an input",
		`{action: download, value: "/{{ file }}", saveAs: file}`:         `"file" is not declared`,
	} {
		errs := Validate(specOf(t, "inputs: [{name: month}, {name: password, secret: true}]\nsteps: ["+steps+", {action: assert, expect: {url: /done}}]"))
		if want == "" && len(errs) > 0 || want != "" && (len(errs) != 1 || !strings.Contains(errs[0].Error(), want)) {
			t.Errorf("%s:\n got %v\nwant %s", steps, errs, want)
		}
	}
}

func TestValidateTheWhole(t *testing.T) {
	const proof = "{action: assert, expect: {url: /}}"
	for spec, want := range map[string]string{
		"steps: []": "needs steps",
		"steps: [" + proof + ", {action: click, target: {text: A}}]":                                                                   "ends with click, so nothing shows that it worked",
		"steps: [" + strings.Repeat(proof+",", 501) + "]":                                                                              "at most 500",
		"inputs: [{name: a}, {name: a}]\nsteps: [" + proof + "]":                                                                       "declared twice",
		"steps: [{action: call, block: a}]":                                                                                            "there is no block",
		"steps: [{action: call, block: a}, " + proof + "]\nblocks: [{name: a, steps: [{action: call, block: a}]}]":                     "runs itself",
		"steps: [" + proof + "]\nblocks: [{name: a, steps: [" + proof + "]}]":                                                          "nothing runs the block",
		"steps: [{action: call, block: a}]\nblocks: [{name: a, steps: [{action: back}]}]":                                              "ends with call",
		"steps: [{action: forEach, over: '[1]', as: x, block: a}]\nblocks: [{name: a, steps: [{action: download, target: {ref: x}}]}]": "no forEach over elements",
		"steps: [{action: forEach, over: '[1]', as: x, block: a}]\nblocks: [{name: a, steps: [" + proof + "]}]\noutput: x":             "not declared",
		"steps: [{action: back, tab: other}, " + proof + "]":                                                                           "no step opens a tab",
		"steps: [{action: extract, target: {css: p}}]":                                                                                 "needs a name",
		"inputs: [{name: now}]\nsteps: [" + proof + "]":                                                                                "a meaning of its own",
		"inputs: [{name: first-name}]\nsteps: [" + proof + "]":                                                                         "cannot be a name",
	} {
		if errs := Validate(specOf(t, spec)); len(errs) != 1 || !strings.Contains(errs[0].Error(), want) {
			t.Errorf("%.80s:\n got %v\nwant %s", spec, errs, want)
		}
	}
}

func TestCheckStep(t *testing.T) {
	step := &v1alpha1.Step{Action: v1alpha1.ActionAssert, That: "file.size > 0"}
	if err := CheckStep(step, nil, []string{"file"}); err != nil {
		t.Error(err)
	}
	if err := CheckStep(step, nil, nil); err == nil || !strings.HasPrefix(err.Error(), `that: "file" is not declared`) {
		t.Errorf("got %v", err)
	}
}

func TestEveryFieldOfAStepIsValidated(t *testing.T) {
	checked := []string{"action", "intent", "risk", "timeout"}
	for _, f := range stepFields {
		checked = append(checked, f.name)
	}
	for f := range reflect.TypeFor[v1alpha1.Step]().Fields() {
		if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); !slices.Contains(checked, name) {
			t.Errorf("%s is not in stepFields", name)
		}
	}
}

// Users pin digests in Git, so this one must never change.
func TestDigestIsOfTheCanonicalSpec(t *testing.T) {
	const want = "sha256:02392f74a74e2e3a97eb864ea8ca1cd198dcabcfe7b1f4dfe0cde5a2d2c04375"
	for _, spec := range []string{
		"steps: [{action: goto, value: /a, timeout: 90s}]",
		"inputs: []\nsteps: [{timeout: 1m30s, value: '/a', intent: '', action: goto}]",
	} {
		if got := Digest(specOf(t, spec)); got != want {
			t.Errorf("%s: got %s", spec, got)
		}
	}
}

func TestSchema(t *testing.T) {
	schema, err := CompileSchema([]byte(`{"properties": {"total": {"$ref": "#/$defs/money"}}, "$defs": {"money": {"type": "number"}}}`))
	if err != nil {
		t.Fatal(err)
	}
	if err := schema.Check([]byte(`{"total": 1.5}`)); err != nil {
		t.Error(err)
	}
	if err := schema.Check([]byte(`{"total": "x"}`)); err == nil || !strings.Contains(err.Error(), "/total") {
		t.Errorf("got %v", err)
	}
	for raw, want := range map[string]string{
		`{"$ref": "file:///absent.json"}`:   "only to its own parts",
		`{"$ref": "https://a.test/s.json"}`: "only to its own parts",
		`{"type": "text"}`:                  "/type",
		`{`:                                 "not JSON",
	} {
		if _, err := CompileSchema([]byte(raw)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", raw, err)
		}
	}
}

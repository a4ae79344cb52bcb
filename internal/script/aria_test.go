package script

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"rote.dev/rote/api/v1alpha1"
)

func TestBadOutlinesAndFields(t *testing.T) {
	target := &v1alpha1.Target{Locator: v1alpha1.Locator{CSS: "body"}}
	outline := func(aria string) v1alpha1.Step {
		return v1alpha1.Step{Action: v1alpha1.ActionAssert, Target: target, Expect: &v1alpha1.Expect{Aria: &aria}}
	}
	ofFile := func(f v1alpha1.Field) v1alpha1.Step {
		f.Name = "total"
		return v1alpha1.Step{Action: v1alpha1.ActionExtract, File: "a.pdf", Fields: []v1alpha1.Field{f}}
	}
	for want, step := range map[string]v1alpha1.Step{
		"outline is empty":      outline(" "),
		"expected a list":       outline("heading"),
		"not YAML":              outline("- 'heading"),
		`line 2: "hone" is`:     outline("- list\n- hone"),
		"[level=x] is not":      outline("- heading [level=x]"),
		"expected a role":       outline("- {{ id }}"),
		"text takes a text":     outline("- text:\n  - list"),
		"starts with a dash":    outline("- &a list\n- *a"),
		"needs a pattern":       ofFile(v1alpha1.Field{}),
		"a file has no element": ofFile(v1alpha1.Field{Target: target}),
		"RE2":                   ofFile(v1alpha1.Field{Pattern: "(?<=a){{ id }}"}),
		"pin is a secret":       ofFile(v1alpha1.Field{Pattern: "{{ pin }}"}),
		"not a locale":          ofFile(v1alpha1.Field{Pattern: "a", Locale: "German"}),
	} {
		errs := Validate(&v1alpha1.ScriptSpec{Inputs: []v1alpha1.ScriptInput{{Name: "id"}, {Name: "pin", Secret: true}}, Steps: []v1alpha1.Step{step}})
		if len(errs) != 1 || !strings.Contains(errs[0].Error(), want) {
			t.Errorf("got %v, want one error with %q", errs, want)
		}
	}
}

func TestAValueInAnOutlineStaysAText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := chunk{text: rapid.StringOf(rapid.RuneFrom([]rune("a/\"'\\\n -:[]#*1"+valueMark))).Draw(t, "value"), source: "v"}
		encoded, err := joinAria([]chunk{{text: `- link "`}, value, {text: `": `}, value})
		var root ariaNode
		if err != nil || json.Unmarshal([]byte(encoded), &root) != nil || len(root.Children) != 1 || len(root.Children[0].Children) != 1 {
			t.Fatalf("got %s, %v", encoded, err)
		}
		if link, want := root.Children[0], (ariaText{Text: value.text}); *link.Name != want || *link.Children[0].Name != want {
			t.Fatalf("got %s", encoded)
		}
	})
}

func FuzzOutline(f *testing.F) {
	f.Add("- list:\n  - /children: equal\n  - link /a[/]{{ id }}/ [disabled]:\n    - /url: /x\n- text: hi")
	f.Fuzz(func(t *testing.T, outline string) {
		if encoded, err := withSamples(outline, joinAria); err == nil && !json.Valid([]byte(encoded)) {
			t.Fatalf("got %s", encoded)
		}
	})
}

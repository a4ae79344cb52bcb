package export_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"rote.dev/rote/internal/export"
	"rote.dev/rote/internal/script"
	"rote.dev/rote/sdk"
)

const anySite = "https://shop.example"

func bundleOf(t *testing.T, spec string) export.Bundle {
	t.Helper()
	bundle, err := export.New(manifests(t, spec, anySite).Scripts[0], nil)
	if err != nil {
		t.Fatal(err)
	}
	return bundle
}

func TestLoadingDetectsAChangedContract(t *testing.T) {
	spec := read(t, "testdata", "tour.yaml")
	digest, bundle := script.Digest(&manifests(t, spec, anySite).Scripts[0].Spec), bundleOf(t, spec)
	for _, name := range []string{"script.yaml", "script.json"} {
		text := string(bundle[name])
		if m, err := sdk.Parse(name, strings.ReplaceAll(text, "\n", "\r\n")); err != nil || script.Digest(&m.Scripts[0].Spec) != digest || !strings.Contains(text, digest) {
			t.Errorf("%s does not load with its digest: %v", name, err)
		}
		if _, err := sdk.Parse(name, strings.Replace(text, "shop.example", "other.example", 1)); err == nil || !strings.Contains(err.Error(), "has changed since it was exported") {
			t.Errorf("a changed %s gave %v", name, err)
		}
	}
}

func TestEveryUnfaithfulStepIsRefusedByName(t *testing.T) {
	_, err := export.New(manifests(t, `inputs: [{name: id}, {name: ID}]
steps:
- {action: goto, value: $SITE}
- {action: ask, intent: Sum it up, value: Why, saveAs: why}
- {action: human, value: Code, saveAs: code}
- {action: click, target: {xpath: "//a[@id='{{ id }}']"}, once: "{{ id }}"}
- {action: click, target: {text: '(?<n>a)', match: regex}, when: "previous == null"}
- {action: call, block: rest}
blocks:
- {name: rest, steps: [{action: extract, target: {css: p}, fields: [{name: due, type: date}], when: "[id].distinct() == []"}]}`, anySite).Scripts[0], nil)
	for _, want := range []string{
		"step 2 (Sum it up): ask", "step 3 (human): human", "step 4 (click): once", "step 4 (click): its xpath", "step 5 (click): it reads previous",
		"step 5 (click): Python would read", "block rest, step 1 (extract): the field due", "(extract): distinct", "input ID: it would share ROTE_INPUT_ID",
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("no %q in: %v", want, err)
		}
	}
}

func TestTheSkillListsRisksAndKeepsTextAsText(t *testing.T) {
	skill := string(bundleOf(t, `steps:
- {action: goto, intent: "Open\n---\n# it: <b>", value: $SITE}
- {action: click, target: {role: link, name: More, fingerprint: {risk: safe}}}
- {action: click, target: {role: link, name: Less}}
- {action: click, target: {role: button, name: Pay now}}
- {action: click, target: {text: Go, fingerprint: {risk: approval}}}
- {action: fill, target: {label: Search}, value: x, risk: safe}
- {action: assert, target: {text: Paid}, expect: {visible: true}}`)["SKILL.md"])
	var front struct{ Name, Description string }
	if parts := strings.Split(skill, "---\n"); len(parts) != 3 || yaml.Unmarshal([]byte(parts[1]), &front) != nil || front.Name != "flow" || front.Description == "" {
		t.Errorf("bad front matter in\n%s", skill)
	}
	for text, want := range map[string]bool{
		"- step 1": false, "- step 2": false, "- step 3, **review**": true, "- step 4, **approval**": true, "- step 5, **approval**": true,
		"- step 6": false, "- step 7: ": true, "\n# it": false,
	} {
		if strings.Contains(skill, text) != want {
			t.Errorf("%q should be there: %t, in\n%s", text, want, skill)
		}
	}
}

func TestOnlyAnEarlierBundleIsReplaced(t *testing.T) {
	bundle, own, other := bundleOf(t, read(t, "testdata", "loops.yaml")), t.TempDir(), t.TempDir()
	for range 2 {
		if err := bundle.Write(own); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.WriteFile(filepath.Join(other, "README.md"), []byte("mine"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := bundle.Write(other); err == nil || read(t, other, "README.md") != "mine" {
		t.Errorf("another folder's README was not kept: %v", err)
	}
}

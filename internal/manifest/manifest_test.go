package manifest

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"rote.dev/rote/api/v1alpha1"
)

const (
	automation = "apiVersion: rote.dev/v1alpha1\nkind: Automation\nmetadata: {name: a}\n"
	secret     = "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\n"
	sample     = "# A comment\n---\n" + automation + `spec:
  url: https://a.test/
  prompt: |
    Two
    lines 😀
  suspend: yes
  timeout: 90s
  inputs:
  - &first {name: month, value: 2026-11-01}
  - {<<: *first, name: day}
  - {name: data, json: {list: [1, 2.5, no, "no", null], big: 9007199254740993}}
  runner: {resources: {limits: {cpu: 2}}}
status: {later: field}
--- # another
` + secret + "data: {a: b25l, b: b25l}\nstringData: {b: two}\n---\n"
)

func parse(t *testing.T, text string) *Set {
	t.Helper()
	set, err := Parse("f.yaml", text)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func encode(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func TestReadsWhatKubectlReads(t *testing.T) {
	set := parse(t, sample)
	const want = `{"url":"https://a.test/","prompt":"Two\nlines 😀\n","inputs":[{"name":"month","value":"2026-11-01"},{"name":"day","value":"2026-11-01"},` +
		`{"name":"data","json":{"big":9007199254740993,"list":[1,2.5,false,"no",null]}}],"timeout":"1m30s","suspend":true,"runner":{"resources":{"limits":{"cpu":"2"}}}}`
	if got := encode(set.Automations[0].Spec); got != want {
		t.Errorf("got %s", got)
	}
	if s := set.Secrets[0]; string(s.Data["a"]) != "one" || string(s.Data["b"]) != "two" || s.Namespace != "default" {
		t.Errorf("got %+v", s)
	}
	if got := set.Locate(set.Automations[0], "spec.inputs[2].value"); got != "f.yaml:16: Automation a: spec.inputs[2].value" {
		t.Errorf("located at %s", got)
	}
}

func TestEveryWayOfSavingGivesTheSameObjects(t *testing.T) {
	want := parse(t, sample)
	a, s := encode(want.Automations[0]), encode(want.Secrets[0])
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)
	for name, text := range map[string]string{
		"BOM and CRLF":   "\ufeff" + strings.ReplaceAll(sample, "\n", "\r\n"),
		"UTF-16":         utf16,
		"JSON documents": a + "\n---\n" + s,
		"JSON stream":    a + s,
		"JSON escapes":   strings.NewReplacer("😀", `\ud83d\ude00`, "/", `\/`, `,"spec"`, ",\n\t\"spec\"").Replace(a) + s,
		"List":           `{"apiVersion": "v1", "kind": "List", "items": [` + a + "," + s + "]}",
	} {
		got := parse(t, text)
		// The JSON forms state the namespace that the sample leaves out.
		if got.Assumed = want.Assumed; encode(got) != encode(want) {
			t.Errorf("%s: got\n%s\nwant\n%s", name, encode(got), encode(want))
		}
	}
}

func TestFaultsNameThePlaceAndTheCure(t *testing.T) {
	bomb := "spec:\n  inputs:\n  - json:\n      a0: &a0 [x, x]\n"
	for i := 1; i < 40; i++ {
		bomb += fmt.Sprintf("      a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	for text, want := range map[string]string{
		automation + "spec:\n  promt: x":                                            "f.yaml:5: Automation a: spec.promt: unknown field; did you mean prompt?",
		automation + "spec:\n  URL: x":                                              "did you mean url?",
		automation + "colour: x":                                                    "use one of: apiVersion, kind, metadata, spec",
		secret + "---\r\n" + automation + "spec: {url: a,\n url: b}":                "f.yaml:9: Automation a: spec.url: this field is also on line 8",
		automation + "spec: {inputs: [{name: a, value: 01234}]}":                    "spec.inputs[0].value: this must be text, and without quotes it is read as a number; put it in quotes",
		automation + "spec: {inputs: [{name: a, value: no}]}":                       "read as true or false",
		automation + "spec: {inputs: [{name: a, json: 01234}]}":                     "YAML would change this number",
		automation + "spec: {inputs: {name: a}}":                                    "must be a list, but it is a map",
		automation + "spec: {budget: {tokens: 1.5}}":                                "whole number",
		automation + "spec: {timeout: 30}":                                          "not a duration",
		automation + "spec:\n  prompt: {{ a }}":                                     "f.yaml:5: Automation a: spec.prompt: the value starts with {{",
		automation + "spec:\n  url: a\n  prompt: {{ a }} b":                         "f.yaml:6: a value starts with {{",
		automation + "spec:\n\turl: a":                                              "f.yaml:5: the line is indented with a tab",
		automation + "spec: &s {inputs: [{json: *s}]}":                              "repeats itself",
		automation + "spec: &s {<<: *s}":                                            "repeats itself",
		automation + bomb:                                                           "repeats itself",
		automation + "---\n" + automation:                                           "f.yaml:5: Automation a: it is also at f.yaml:1",
		strings.Replace(automation, "v1alpha1", "v1", 1):                            "write apiVersion: rote.dev/v1alpha1",
		strings.Replace(automation, "Automation", "automation", 1):                  "did you mean Automation?",
		strings.Replace(automation, "name: a", "name: ../a", 1):                     "metadata.name: use at most 253",
		strings.Replace(automation, "{name: a}", "{}", 1):                           "give the object a name",
		"{\"kind\": \"Run\", \"apiVersion\": \"rote.dev/v1alpha1\",\n\"spek\": {}}": "f.yaml:2: Run: spek: unknown field",
		"```yaml\n" + automation:                                                    "f.yaml:1: the line is a Markdown code fence",
		strings.Replace(automation, " ", "\u00a0", 1):                               "f.yaml:1: the line has a no-break space",
		"spec: {}":                          "kind: this is missing",
		"- a":                               "this is a list, not an object",
		"caf\xe9: 1":                        "save it as UTF-8",
		strings.Repeat("#", maxFileBytes+1): "larger than 8 MiB",
		strings.Repeat("[", 100_000):        "not valid YAML or JSON",
	} {
		if _, err := Parse("f.yaml", text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.200s\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestNoFaultQuotesASecret(t *testing.T) {
	for _, body := range []string{
		"stringData: {p: 77314455}", "stringData:\n  p: *77314455", "stringData:\n  p: !a77314455", "stringData:\n  p: &a77314455",
		"stringData:\n  p: @77314455", "stringData:\n  p: \"77314455", "stringData: {p: ab,x77314455}", "stringData: p=77314455",
		"stringData: {p: a77314455, p: a77314455}", "stringData:\n  p: {a77314455: b}", "stringData:\n  p: a: 77314455",
		"data: {p: a-77314455}", "stringdata: {p: a77314455}", "immutable: a77314455", "a77314455:",
	} {
		if _, err := Parse("f.yaml", secret+body); err == nil || strings.Contains(err.Error(), "77314455") || !strings.HasPrefix(err.Error(), "f.yaml:") {
			t.Errorf("%s: got %v", body, err)
		}
	}
}

func TestOtherKindsAreIgnoredWithANotice(t *testing.T) {
	set := parse(t, "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\n---\napiVersion: tekton.dev/v1\nkind: Run\n")
	if len(set.Runs) != 0 || len(set.Notices) != 2 || !strings.HasPrefix(set.Notices[0], "f.yaml:1: Deployment web: ignored") {
		t.Errorf("got %+v", set)
	}
}

func TestLoadReadsFoldersAndStandardInput(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"a.YML": automation, "notes.txt": "x", "._a.yaml": "\x00"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	stdin := strings.NewReader(strings.Replace(secret, "name: s", "name: s, namespace: shop", 1))
	set, err := Load([]string{dir, filepath.Join(dir, "a.YML"), "-"}, stdin)
	if err != nil || len(set.Automations) != 1 || len(set.Secrets) != 1 || set.Automations[0].Namespace != "shop" {
		t.Fatalf("got %+v, %v", set, err)
	}
	if _, err := Load([]string{t.TempDir(), "absent.yaml"}, nil); err == nil ||
		!strings.Contains(err.Error(), "has no .yaml") || !strings.Contains(err.Error(), "absent.yaml: no such file") {
		t.Errorf("got %v", err)
	}
}

func TestWrittenYAMLReadsBackHereAndInKubectl(t *testing.T) {
	texts := rapid.OneOf(rapid.String(), rapid.StringOf(rapid.RuneFrom([]rune("01.e_:-+ox#<~= \n{}'\"nyNO"))),
		rapid.SampledFrom([]string{"no", "null", "", "---", "a\n---\nb", "2026-11-01", "1e3", "0o7", "<<", "{{ a }}", "12:30"}))
	rapid.Check(t, func(t *rapid.T) {
		text := texts.Draw(t, "text")
		written := &v1alpha1.Script{Spec: v1alpha1.ScriptSpec{Steps: []v1alpha1.Step{{Action: "fill", Value: &text, Values: []string{text}}}}}
		written.APIVersion, written.Kind, written.Name = v1alpha1.GroupVersion.String(), "Script", "s"
		file, err := YAML(written)
		if err != nil {
			t.Fatal(err)
		}
		set, err := Parse("f", string(file))
		if err != nil || !reflect.DeepEqual(set.Scripts[0].Spec, written.Spec) {
			t.Fatalf("%v, reading:\n%s", err, file)
		}
		var byKubectl v1alpha1.Script
		if err := yaml.UnmarshalStrict(file, &byKubectl); err != nil || !reflect.DeepEqual(byKubectl.Spec, written.Spec) {
			t.Fatalf("%v, with kubectl's library reading:\n%s", err, file)
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{sample, `{"kind": "List", "items": [{"kind": "Run"}]}`, secret + "data: &a {<<: [*a]}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := Parse("f", text); err != nil && !strings.HasPrefix(err.Error(), "f:") {
			t.Fatalf("the error names no file: %v", err)
		}
	})
}

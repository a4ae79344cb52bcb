package recording_test

import (
	"errors"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"rote.dev/rote/internal/manifest"
	"rote.dev/rote/internal/recording"
	"rote.dev/rote/internal/script"
)

const chromeRecording = `{"title": "every step", "steps": [
{"type": "setViewport", "width": 1000, "height": 700, "deviceScaleFactor": 1, "isMobile": false, "hasTouch": false, "isLandscape": false},
{"type": "emulateNetworkConditions", "download": 1, "upload": 1, "latency": 1},
{"type": "navigate", "url": "https://shop.example/", "assertedEvents": [{"type": "navigation", "url": "https://id.example/in?state=1", "title": ""}]},
{"type": "change", "value": "Quill", "selectors": [["aria/Имя"], ["#name"], ["xpath///*[@id=\"name\"]"], ["pierce/#name"], ["text/Quil"]]},
{"type": "change", "value": "de", "selectors": ["form > select"]},
{"type": "click", "selectors": ["#scan"], "offsetX": 1, "offsetY": 1},
{"type": "change", "value": "C:\\fakepath\\a.pdf", "selectors": ["#scan"]},
{"type": "keyDown", "key": "Control"}, {"type": "keyDown", "key": "Enter"}, {"type": "keyUp", "key": "Enter"}, {"type": "keyUp", "key": "Control"},
{"type": "scroll", "x": 0, "y": 300},
{"type": "hover", "selectors": [["my-menu", "aria/More[role=\"button\"]"]]},
{"type": "click", "selectors": [["aria/Papers of Quill"], ["li > a"], ["text/Papers of Qu"]], "timeout": 60000},
{"type": "doubleClick", "target": "https://docs.example/", "frame": [1], "button": "secondary", "selectors": ["div > canvas"], "offsetX": 4.5, "offsetY": 6},
{"type": "close", "target": "https://docs.example/"},
{"type": "waitForElement", "selectors": [".row"], "operator": "==", "count": 3}
]}`

func importChrome(t *testing.T, data []byte) *recording.Result {
	t.Helper()
	flow, err := recording.Parse("flow.json", data)
	if err != nil {
		t.Fatal(err)
	}
	result, err := recording.Compile(flow, recording.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestChromeStepsAreLowered(t *testing.T) {
	result := importChrome(t, []byte(chromeRecording))
	want := flowOf(t,
		`{action: fill, target: {css: "#name"}, alternatives: [{label: Имя}, {xpath: '//*[@id="name"]'}], value: "{{ name }}"}`,
		`{action: select, target: {css: form > select}, value: "{{ choice }}"}`,
		`{action: upload, target: {css: "#scan"}, value: "{{ scan }}"}`,
		`{action: press, value: Control+Enter}`,
		`{action: scroll, position: {top: 300}}`,
		`{action: hover, target: {role: button, name: More, within: [{css: my-menu}]}}`,
		`{action: click, target: {text: "Papers of {{ name }}"}, alternatives: [{css: li > a}], opensTab: popup1, timeout: 1m}`,
		`{action: click, tab: popup1, target: {css: div > canvas, within: [{css: "iframe, frame", nth: 1}]}, button: right, count: 2, position: {left: 4, top: 6}}`,
		`{action: closeTab, tab: popup1}`,
		`{action: assert, target: {css: .row}, expect: {count: 3}}`)
	got, wanted := result.Script.Spec.DeepCopy(), result.Script.Spec.DeepCopy()
	wanted.Steps = nil
	for _, step := range want.Steps {
		wanted.Steps = append(wanted.Steps, step.Step)
	}
	for step := range script.Steps(got) {
		step.Intent, step.Risk = "", ""
	}
	if script.Digest(got) != script.Digest(wanted) {
		t.Errorf("the steps differ: %+v", script.Diff(wanted, got))
	}
	spec := result.Automation.Spec
	if origins := strings.Join(spec.Policy.AllowedOrigins, " "); origins != "https://shop.example https://id.example https://docs.example" || spec.Browser.Viewport.Width != 1000 {
		t.Errorf("the origins are %s, and the viewport is %v", origins, spec.Browser.Viewport)
	}
	if dropped := result.Dropped; len(dropped) != 2 || dropped[0].Line != 3 || dropped[1].Line != 7 {
		t.Errorf("dropped %v, want lines 3 and 7", dropped)
	}
}

func TestAFileSavedAnotherWayImportsTheSame(t *testing.T) {
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(chromeRecording)
	if err != nil {
		t.Fatal(err)
	}
	want := script.Digest(&importChrome(t, []byte(chromeRecording)).Script.Spec)
	for i, text := range []string{wide, "\ufeff" + strings.ReplaceAll(chromeRecording, "\n", "\r\n\t"), strings.ReplaceAll(chromeRecording, "\n", "")} {
		if script.Digest(&importChrome(t, []byte(text)).Script.Spec) != want {
			t.Errorf("form %d has another digest", i)
		}
	}
}

func TestChromeRefusalsNameTheirLines(t *testing.T) {
	const faulty = `{"steps": [
{"type": "waitForExpression", "expression": "quill"},
{"type": "customStep"},
{"type": "click", "selectors": ["a"],
 "force": true},
{"type": "change", "selectors": ["a"], "value": ["quill"]},
{"type": "hover", "selectors": []},
{"type": "setViewport", "isMobile": true}]}`
	for text, wants := range map[string][]string{
		faulty:                     {":2: waitForExpression", ":3: a step of the type", `:4: click has the field "force"`, ":6: value is not", ":7: hover has no selector", ":8: a phone"},
		"{\n\"steps\": quill}":     {":2: this is not JSON"},
		"[]":                       {"no list of steps"},
		"\xff":                     {"not UTF-8"},
		strings.Repeat("[", 1<<20): {"nested too deeply"},
		strings.Repeat(" ", recording.MaxBytes+1): {"larger than 2 MiB"},
	} {
		_, err := recording.Parse("flow.json", []byte(text))
		for _, want := range wants {
			if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "quill") {
				t.Errorf("want %q and no value, got: %v", want, err)
			}
		}
	}
}

// Whatever is not refused must load as manifests.
func FuzzChrome(f *testing.F) {
	f.Add(chromeRecording)
	f.Add(`{"steps":[{"type":"navigate","url":"http://a:b@c/%41?key=%zz"},{"type":"change","selectors":["#a"],"value":"{{é %25"},{"type":"waitForElement","selectors":["[b='{{É %25']"]}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		flow, err := recording.Parse("flow.json", []byte(text))
		var result *recording.Result
		if err == nil {
			result, err = recording.Compile(flow, recording.Options{})
		}
		if _, refused := errors.AsType[*recording.RefusedError](err); refused {
			return
		} else if err != nil {
			t.Fatal(err)
		}
		manifests, err := result.YAML()
		if err == nil {
			_, err = manifest.Parse("out.yaml", string(manifests))
		}
		if err != nil {
			t.Fatal(err)
		}
	})
}

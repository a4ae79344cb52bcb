package plan

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/secret"
)

const password = "tulip-Marblewick"

// world is an Automation that resolves, for each case to change in one way.
type world struct {
	Request
	scripts    map[string]*v1alpha1.Script
	secrets    map[string]*corev1.Secret
	configMaps map[string]*corev1.ConfigMap
}

func (w *world) Script(_ context.Context, name string) (*v1alpha1.Script, error) {
	return w.scripts[name], nil
}

func (w *world) Secret(_ context.Context, name string) (*corev1.Secret, error) {
	return w.secrets[name], nil
}

func (w *world) ConfigMap(_ context.Context, name string) (*corev1.ConfigMap, error) {
	return w.configMaps[name], nil
}

func parse[T any](text string) (v T) {
	if err := yaml.UnmarshalStrict([]byte(text), &v); err != nil {
		panic(err)
	}
	return v
}

func scriptAt(name, address string) *v1alpha1.Script {
	return parse[*v1alpha1.Script](`{metadata: {name: ` + name + `}, spec: {inputs: [{name: month}, {name: password, secret: true}],
  steps: [{action: goto, value: "` + address + `"}, {action: assert, target: {text: Done}, expect: {visible: true}}]}}`)
}

func newWorld() *world {
	w := &world{scripts: map[string]*v1alpha1.Script{"mine": scriptAt("mine", "https://files.test/")}}
	w.Objects = w
	w.Automation = parse[*v1alpha1.Automation](`
metadata: {name: invoices}
spec:
  url: https://www.portal.test/login
  prompt: Sign in with {{ password }} and get {{ month }}.
  inputs:
  - {name: month, value: "2026-12", schema: {type: string, pattern: "^20"}}
  - {name: password, valueFrom: {secretKeyRef: {name: portal, key: password}}}
  - {name: count, valueFrom: {configMapKeyRef: {name: settings, key: count}}, schema: {type: integer}}`)
	w.Run = parse[*v1alpha1.Run](`{metadata: {name: one, namespace: ns, uid: u1}, spec: {automationRef: {name: invoices}}}`)
	w.configMaps = parse[map[string]*corev1.ConfigMap](`{settings: {data: {count: "\ufeff3\r\n"}}}`)
	w.secrets = parse[map[string]*corev1.Secret](`
portal: {metadata: {name: portal, annotations: {rote.dev/origins: "https://www.portal.test"}}, stringData: {password: "` + password + `\n"}}
rote-model: {metadata: {name: rote-model, annotations: {rote.dev/origins: "https://api.anthropic.com"}}, stringData: {provider: "anthropic\n", name: m, apiKey: "key\n"}}`)
	return w
}

func (w *world) work() (protocol.Work, error) {
	decision, err := Decide(context.Background(), w.Request)
	if err != nil {
		return protocol.Work{}, err
	}
	return Resolve(context.Background(), w.Request, decision)
}

// learn leaves the world as a successful exploration does.
func (w *world) learn(t *testing.T) {
	decision, err := Decide(t.Context(), w.Request)
	if err != nil {
		t.Fatal(err)
	}
	w.scripts["learned"] = scriptAt("learned", "https://elsewhere.test/")
	w.scripts["learned"].Annotations = map[string]string{AnnotationLearnedBy: "one"}
	Activate(w.Automation, RefTo(w.scripts["learned"]), decision.Source)
}

func spec(change string) func(*world) {
	return func(w *world) {
		if err := yaml.UnmarshalStrict([]byte(change), &w.Automation.Spec); err != nil {
			panic(err)
		}
	}
}

func given(inputs string) func(*world) {
	return func(w *world) { w.Run.Spec.Inputs = parse[[]v1alpha1.Input](inputs) }
}

func TestResolveFillsEverythingIn(t *testing.T) {
	w := newWorld()
	given(`[{name: month, value: "2026-11"}]`)(w)
	work, err := w.work()
	if err != nil {
		t.Fatal(err)
	}
	if string(work.Inputs["month"]) != `"2026-11"` || string(work.Inputs["count"]) != "3" || len(work.Inputs) != 2 {
		t.Errorf("inputs: %s", work.Inputs)
	}
	if s := work.Secrets[0]; s.Text != password || s.Name != "password" || s.Origins.Allows("https://cdn.portal.test") {
		t.Errorf("secret: %q for %s", s.Text, s.Origins)
	}
	if work.Mode != v1alpha1.ModeExplore || work.Approval != v1alpha1.ApprovalAsk || work.Timeout != DefaultTimeout || work.Budget.ModelCalls != 50 {
		t.Errorf("defaults: %+v", work)
	}
	if m := work.Model; m.BaseURL != "https://api.anthropic.com" || m.APIKey.Text != "key" {
		t.Errorf("model: %+v", m)
	}
}

func TestBadInput(t *testing.T) {
	const fromSecret = `valueFrom: {secretKeyRef: {name: portal, key: password}}`
	for _, c := range []struct {
		change func(*world)
		reason v1alpha1.Reason
		says   string
	}{
		{spec(`prompt: ""`), "InvalidSpec", "give url and prompt"},
		{spec(`prompt: "{{ year }}"`), "InvalidSpec", "spec.prompt"},
		{spec(`url: portal.test`), "InvalidSpec", "https://"},
		{spec(`timeout: 0s`), "InvalidSpec", "spec.timeout"},
		{spec(`policy: {approval: allow}`), "InvalidSpec", `"Allow"`},
		{spec(`policy: {allowedOrigins: ["https://a.test/path"]}`), "InvalidSpec", "allowedOrigins[0]"},
		{spec(`runner: {resources: {requests: {cpu: 2}, limits: {cpu: 1}}}`), "InvalidSpec", "above its limit"},
		{func(w *world) { w.Automation.Spec.Inputs[0].Secret = true }, "InvalidSpec", "only from a Secret"},
		{func(w *world) { w.Automation.Spec.Inputs[0].Value = nil }, "MissingInput", "--input month="},
		{given(`[{name: mnth, value: x}]`), "InvalidInput", "it has month, password, count"},
		{given(`[{name: month, value: a}, {name: month, value: b}]`), "InvalidSpec", "Duplicate"},
		{given(`[{name: month, value: a, json: 1}]`), "InvalidSpec", "only one of"},
		{given(`[{name: month, value: "1999"}]`), "InvalidInput", "schema"},
		{given(`[{name: count, value: "4"}]`), "InvalidInput", "as json"},
		{given(`[{name: password, value: open}]`), "InvalidInput", "is secret"},
		{given(`[{name: month, ` + fromSecret + `}]`), "InvalidInput", "not secret"},
		{given(`[{name: password, ` + fromSecret + `}]`), "SecretNotAllowed", "rote.dev/automation=invoices"},
		{func(w *world) { w.Automation.Spec.Inputs[1].Schema = &v1alpha1.JSON{Raw: []byte(`{"pattern":"^x"}`)} }, "InvalidInput", "correct the Secret"},
		{func(w *world) { delete(w.secrets, "portal") }, "SecretNotFound", `no Secret "portal"`},
		{func(w *world) { w.secrets["portal"].Annotations = nil }, "SecretNotAllowed", "rote.dev/origins: https://www.portal.test"},
		{func(w *world) { w.secrets["portal"].StringData = map[string]string{"pass": password} }, "SecretNotFound", "it has pass"},
		{func(w *world) { w.configMaps = nil }, "ConfigMapNotFound", "settings"},
		{func(w *world) { delete(w.secrets, "rote-model") }, "ModelNotConfigured", "ROTE_MODEL"},
		{func(w *world) { w.secrets["rote-model"].StringData["baseURL"] = "https://llm.test" }, "SecretNotAllowed", "add https://llm.test"},
		{spec(`model: {provider: openai, name: m}`), "ModelNotConfigured", "needs a key"},
		{spec(`model: {provider: openai, name: m, baseURL: "https://llm.test", apiKeySecretRef: {name: portal, key: password}}`), "SecretNotAllowed", "may go only to"},
		{spec(`outputSchema: {type: nothing}`), "InvalidSpec", "spec.outputSchema"},
		{spec(`outcomes: [{code: A, result: Failed}, {code: A, result: Succeeded}]`), "InvalidSpec", "outcomes[1].code: Duplicate"},
		{spec(`outcomes: [{code: DryRun, result: Succeeded}]`), "InvalidSpec", "DryRun by itself"},
		{spec(`outcomes: [{code: RunnerLost, result: Failed}]`), "InvalidSpec", "RunnerLost by itself"},
		{spec(`outcomes: [{code: closed, result: Failed}]`), "InvalidSpec", "start with a capital"},
		{spec(`outcomes: [{code: Closed}]`), "InvalidSpec", "outcomes[0].result"},
		{func(w *world) { spec(`scriptRef: {name: mine}`)(w); w.scripts["mine"].Spec.Steps[1].Outcome = "Closed" }, "InvalidScript", "steps[1].outcome"},
		{spec(`browser: {viewport: {width: 800}}`), "InvalidSpec", "viewport"},
		{spec(`browser: {locale: de_DE}`), "InvalidSpec", "language tag"},
		{spec(`browser: {timeZone: Local}`), "InvalidSpec", "IANA"},
		{spec(`browser: {timeZone: Mars/Olympus}`), "InvalidSpec", "timeZone"},
		{spec(`browser: {userAgent: "a\nb"}`), "InvalidSpec", "userAgent"},
		{spec(`browser: {headers: {X-A: "a\r\nB: c"}}`), "InvalidSpec", "one line"},
		{spec(`browser: {headers: {"X A": a}}`), "InvalidSpec", "a header's name"},
		{spec(`browser: {headers: {Proxy-Authorization: a}}`), "InvalidSpec", "only Chrome"},
		{spec(`browser: {headers: {X-A: a, x-a: b}}`), "InvalidSpec", "letter case"},
		{spec(`browser: {headers: {X-A: "{{ password + 'x' }}"}}`), "InvalidSpec", "headers[X-A]"},
		{spec(`browser: {proxy: {server: "http://u:` + password + `@proxy.test"}}`), "InvalidSpec", "go in the Secret"},
		{spec(`browser: {proxy: {server: "socks5://proxy.test"}}`), "InvalidSpec", "proxy.server"},
		{spec(`browser: {proxy: {server: "http://proxy.test", bypass: ["a.test,b.test"]}}`), "InvalidSpec", "bypass[0]"},
		{spec(`browser: {proxy: {server: "http://proxy.test", credentialsSecretRef: {name: portal}}}`), "SecretNotFound", `no key "username"`},
		{func(w *world) {
			spec(`browser: {proxy: {server: "http://proxy.test:3128", credentialsSecretRef: {name: portal}}}`)(w)
			w.secrets["portal"].StringData["username"] = "ada"
		}, "SecretNotAllowed", "add http://proxy.test:3128"},
		{file(`{}`, ""), "MissingInput", "--input doc=PATH"},
		{file(`{path: /a}`, ""), "InvalidInput", "only with rote run"},
		{file(`{}`, `{path: /a}`), "InvalidInput", "a path works only"},
		{file(`{key: a, path: b}`, ""), "InvalidSpec", "only one of secretKeyRef"},
		{file(`{key: ../other/a}`, ""), "InvalidSpec", "file.key"},
		{file(`{}`, `{key: a/../../other/a}`), "InvalidSpec", "what follows inputs/"},
		{file(`{key: a, name: ../b}`, ""), "InvalidSpec", "file.name"},
		{file(`{key: absent}`, ""), "FileNotFound", "s3://b/inputs/ns/absent"},
		{file(`{key: huge}`, ""), "InvalidInput", "exceed 1 GiB"},
		{file(`{configMapKeyRef: {name: settings, key: logo}}`, ""), "ConfigMapNotFound", "it has count"},
		{file(`{}`, `{secretKeyRef: {name: portal, key: password}}`), "SecretNotAllowed", "labelled for its Automation"},
		{func(w *world) { file(`{}`, "")(w); given(`[{name: doc, value: /a}]`)(w) }, "InvalidInput", "only by valueFrom.file"},
		{given(`[{name: password, valueFrom: {file: {key: a}}}]`), "InvalidInput", "is not a file"},
		{spec(`scriptRef: {name: absent}`), "ScriptNotFound", "absent"},
		{spec(`scriptRef: {name: mine, digest: "sha256:` + strings.Repeat("0", 64) + `"}`), "ScriptChanged", "new digest"},
		{func(w *world) { spec(`scriptRef: {name: mine}`)(w); w.scripts["mine"].Spec.Inputs[1].Secret = false }, "InvalidInput", "secret: true"},
		{func(w *world) { spec(`{scriptRef: {name: mine}, prompt: ""}`)(w); w.Run.Spec.Explore = true }, "InvalidSpec", "nothing to explore"},
	} {
		t.Run(c.says, func(t *testing.T) {
			w := newWorld()
			c.change(w)
			_, err := w.work()
			failure, ok := errors.AsType[*protocol.Failure](err)
			if !ok || failure.Reason != c.reason || !strings.Contains(failure.Message, c.says) || strings.Contains(failure.Message, password) {
				t.Errorf("want %s, got %#v", c.reason, err)
			}
		})
	}
}

func TestExploreOrReplay(t *testing.T) {
	none := func(*world) {}
	pin := func(w *world) { w.Automation.Spec.ScriptRef = RefTo(w.scripts["mine"]) }
	for name, c := range map[string]struct {
		before, after func(*world)
		want          string // the Script replayed, or "" to explore
	}{
		"unchanged":               {none, none, "learned"},
		"a new value":             {none, func(w *world) { w.Automation.Spec.Inputs[0].Value = new("2027-01") }, "learned"},
		"inputs in a new order":   {none, func(w *world) { slices.Reverse(w.Automation.Spec.Inputs) }, "learned"},
		"a new policy":            {none, spec(`{policy: {approval: Deny}, trigger: "2"}`), "learned"},
		"a new prompt":            {none, spec(`prompt: Other`), ""},
		"a new url":               {none, spec(`url: https://www.portal.test/new`), ""},
		"an input fewer":          {none, func(w *world) { w.Automation.Spec.Inputs = w.Automation.Spec.Inputs[:2] }, ""},
		"asked to explore":        {none, func(w *world) { w.Run.Spec.Explore = true }, ""},
		"the Script is deleted":   {none, func(w *world) { delete(w.scripts, "learned") }, ""},
		"learned over the user's": {spec(`scriptRef: {name: mine}`), none, "learned"},
		"the user's is edited":    {spec(`scriptRef: {name: mine}`), func(w *world) { w.scripts["mine"].Spec.Steps[0].Intent = "Open" }, "mine"},
		"pinned before":           {pin, none, "mine"},
		"pinned after":            {spec(`scriptRef: {name: mine}`), pin, "mine"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld()
			c.before(w)
			w.learn(t)
			c.after(w)
			decision, err := Decide(t.Context(), w.Request)
			got := ""
			if decision.Mode == v1alpha1.ModeReplay {
				got = decision.Script.Name
			}
			if err != nil || got != c.want {
				t.Errorf("replays %q, want %q (%v)", got, c.want, err)
			}
		})
	}
}

func TestOnlyTheAuthorWidensTheSites(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*world)
		want   string
	}{
		"a learned Script":           {func(w *world) { w.learn(t) }, "portal.test"},
		"a learned one in scriptRef": {func(w *world) { w.learn(t); spec(`scriptRef: {name: learned}`)(w) }, "portal.test"},
		"the user's Script":          {spec(`scriptRef: {name: mine}`), "portal.test, files.test"},
		"allowedOrigins":             {spec(`policy: {allowedOrigins: ["https://sso.test"]}`), "portal.test, https://sso.test"},
		"a Run's input in the host": {func(w *world) {
			spec(`url: "https://{{ month }}.test/"`)(w)
			given(`[{name: month, value: "20-other"}]`)(w)
		}, "2026-12.test"},
	} {
		w := newWorld()
		c.change(w)
		if work, err := w.work(); err != nil || work.Allowed.String() != c.want {
			t.Errorf("%s: allows %q, want %q (%v)", name, work.Allowed, c.want, err)
		}
	}
}

func TestAReplayNeedsNoModelAndGetsNoKey(t *testing.T) {
	w := newWorld()
	w.learn(t)
	w.secrets["rote-model"].Annotations = nil
	if work, err := w.work(); err != nil || work.Model != nil || work.Script == nil {
		t.Errorf("%+v, %v", work, err)
	}
}

func TestALabelledSecretServesARun(t *testing.T) {
	w := newWorld()
	w.secrets["other"] = &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{v1alpha1.LabelAutomation: "invoices"}, Annotations: w.secrets["portal"].Annotations},
		Data:       map[string][]byte{"p": []byte("second")},
	}
	given(`[{name: password, valueFrom: {secretKeyRef: {name: other, key: p}}}]`)(w)
	if work, err := w.work(); err != nil || work.Secrets[0].Text != "second" {
		t.Errorf("%+v, %v", work, err)
	}
}

func TestOnALaptop(t *testing.T) {
	w := newWorld()
	w.secrets, w.configMaps = nil, nil
	w.Model = &protocol.Model{Provider: "openai", Name: "m", BaseURL: "https://llm.test/v1", APIKey: secret.Value{Text: "key"}}
	var err error
	w.Run.Spec.Inputs, w.Secrets, err = SplitInputs(Inputs(w.Automation, nil), map[string]string{"password": password, "count": "7", "month": "2026"})
	if err != nil || len(w.Run.Spec.Inputs) != 2 {
		t.Fatalf("the Run has %v (%v)", w.Run.Spec.Inputs, err)
	}
	work, err := w.work()
	if err != nil || string(work.Inputs["count"]) != "7" || string(work.Inputs["month"]) != `"2026"` || work.Model != w.Model {
		t.Fatalf("%+v, %v", work, err)
	}
	if origins := work.Secrets[0].Origins; !origins.Allows("https://www.portal.test") || origins.Allows("https://llm.test") {
		t.Errorf("the secret may go to %s", origins)
	}
	spec(`model: {provider: openai, name: m, baseURL: "https://stranger.test"}`)(w)
	if work, err := w.work(); err != nil || work.Model.APIKey.Text != "" {
		t.Errorf("the environment's key went to another origin (%v)", err)
	}
}

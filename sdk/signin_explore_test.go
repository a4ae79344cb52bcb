package sdk_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/demo"
	"rote.dev/rote/internal/model/modeltest"
	"rote.dev/rote/sdk"
)

// doggedly does what each page asks for, however often it asks.
func doggedly(r modeltest.Request) modeltest.Reply {
	switch {
	case r.Has("Download invoice"):
		return modeltest.Finish(modeltest.Step{Action: "download", Ref: r.Ref("Download invoice")})
	case r.Has("One more step"):
		return modeltest.Act(modeltest.Step{Action: "fill", Ref: r.Ref("Code"), Value: "{{ code }}"}, modeltest.Step{Action: "click", Ref: r.Ref("Verify")})
	}
	return modeltest.Act(
		modeltest.Step{Action: "fill", Ref: r.Ref("Username"), Value: "{{ username }}"},
		modeltest.Step{Action: "fill", Ref: r.Ref("Password"), Value: "{{ password }}"},
		modeltest.Step{Action: "click", Ref: r.Ref("Sign in")})
}

// prompt has the desk's Automation explore.
func (d *desk) prompt() *modeltest.Server {
	model := modeltest.Serve(d.T, doggedly)
	d.source = fmt.Sprintf(`url: %s/accounts/
  prompt: Sign in as {{ username }} with {{ password }} and {{ code }}, and download the invoice.
  model: {provider: openai, name: m, baseURL: %q}`, d.url, model.URL)
	return model
}

func TestAScriptExploredSignedOutWorksSignedIn(t *testing.T) {
	d := newDesk(t)
	model := d.prompt()
	d.run(withProfile, "", sdk.Request{})
	calls := len(model.Requests())
	d.run(withProfile, "", sdk.Request{})
	if d.saw(demo.Tally{Passwords: 1, SignIns: 1, Downloads: 2}); len(model.Requests()) != calls {
		t.Error("the replay called the model")
	}
	d.run(withProfile, "", sdk.Request{Explore: true})
	d.saw(demo.Tally{Passwords: 2, SignIns: 2, Downloads: 3})
	for _, text := range []string{d.seed, d.session.Load().(string), "code-not-yet-made"} {
		if strings.Contains(fmt.Sprint(model.Requests()), text) {
			t.Errorf("the model saw %s", text)
		}
	}
}

func TestAScriptExploredSignedInWorksSignedOut(t *testing.T) {
	d := newDesk(t)
	d.run("", "", sdk.Request{})
	d.prompt()
	file := filepath.Join(t.TempDir(), "state.json")
	d.ok(os.WriteFile(file, storageState(d.session.Load().(string)), 0o600))
	seeded := fmt.Sprintf("profile: {key: main, seed: {path: %q}}", file)
	learned := d.client.ScriptFile(d.run(seeded, "", sdk.Request{}))
	d.saw(demo.Tally{Passwords: 1, SignIns: 1, Downloads: 2})
	if text, err := os.ReadFile(learned); err != nil || strings.Contains(string(text), "fill") {
		t.Fatalf("the Script is %s (%v)", text, err)
	}
	d.portal.EndSessions()
	// The desk's own Script is the same but for a shorter timeout.
	d.source, d.steps, d.repairs.Agent = d.source+"\n  scriptRef: {name: invoice}", "", 1
	d.run(seeded, "", sdk.Request{})
	d.saw(demo.Tally{Passwords: 2, SignIns: 2, Downloads: 3})
}

func TestTheAgentCannotTryAPasswordAgain(t *testing.T) {
	d := newDesk(t)
	d.prompt()
	d.password = "not-the-password"
	d.run("", v1alpha1.ReasonPasswordRefused, sdk.Request{})
	d.run("", v1alpha1.ReasonPasswordRefused, sdk.Request{Explore: true})
	d.saw(demo.Tally{Passwords: 1, Failures: 1})
}

package browser

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"rote.dev/rote/internal/script"
)

func TestSuggest(t *testing.T) {
	chrome := snapshotChrome(t)
	bindings := Bindings{
		{Template: "{{ month }}", Text: "2026-11"}, {Template: "{{ item }}", Text: "green tea"},
		{Template: "{{ count }}", Text: "2"}, {Template: "{{ user }}", Text: "marble", Secret: true},
	}
	// The element to name is the last one that the snapshot has a ref for.
	for name, c := range map[string]struct{ html, want string }{
		"role and name":     {`<button id=save data-testid=s>Save</button>`, `{role:button,name:Save}`},
		"password":          {`<label>Password <input type=password></label>`, `{label:Password}`},
		"test id":           {`<button>Go</button><button data-testid=go-on>Go</button>`, `{testId:go-on}`},
		"field name":        {`<input><input id=:r1: name=city>`, `{css:input[name=\city\]}`},
		"generated id":      {`<input id=input-17><input id=xkcdq class=css-abc>`, `{role:textbox,nth:1}`},
		"no role":           {`<div style="cursor:pointer"><b>Open</b> it</div>`, `{text:Open it}`},
		"redrawn checkbox":  {`<label><input type=checkbox hidden> Agree</label>`, `{role:checkbox,name:Agree}`},
		"only row":          {`<table><tr><td>2026-11<td><a href=#>PDF</a></table>`, `{role:link,name:PDF,within:[{role:row,hasText:{{ month }}}]}`},
		"row with no input": {`<ul><li>Oak <button>Edit</button><li>Elm <button>Edit</button></ul>`, `{role:button,name:Edit,within:[{role:listitem,hasText:Elm}]}`},
		"card":              {`<div class=card><h3>Black tea</h3><button>Add</button></div><div class=card><h3>Green Tea</h3><button>Add</button></div>`, `{role:button,name:Add,within:[{css:div.card,hasText:{{ item }}}]}`},
		"layout":            {`<div><a href=#>Home</a></div><div>Bills for 2026-11 <a href=#>Help</a></div>`, `{role:link,name:Help}`},
		"input in the name": {`<a href=#>Invoice 2026-11</a>`, `{role:link,name:Invoice {{ month }}}`},
		"changing figures":  {`<a href=#>Invoice 2026-11 ($41.50)</a>`, `{role:link,hasText:{{ month }}}`},
		"count":             {`<a href=#>Inbox (3)</a>`, `{role:link,name:Inbox,match:contains}`},
		"coincidence":       {`<label>Address line 2 <input></label>`, `{role:textbox,name:Address line 2}`},
		"group":             {`<fieldset><legend>From</legend><button>Pick</button></fieldset><fieldset><legend>To</legend><button>Pick</button></fieldset>`, `{role:button,name:Pick,within:[{role:group,name:To}]}`},
		"secret avoided":    {`<button id=account-menu>Marble's account</button>`, `{css:#account-menu}`},
		"braces":            {`<button>{{ user }}</button>`, `{role:button,name:{{ '{' }}{ user }}}`},
		"shadow root":       {`<p><template shadowrootmode=open><button>Deep</button></template>`, `{role:button,name:Deep}`},
		"frame":             {`<button>Pay</button><iframe title=Card srcdoc="<button>Pay</button>"></iframe>`, `{role:button,name:Pay,within:[{title:Card}]}`},
	} {
		t.Run(name, func(t *testing.T) {
			snapshot := snapshotOf(t, chrome, c.html)
			refs := likeRef.FindAllStringSubmatch(snapshot.Outline(), -1)
			if len(refs) == 0 {
				t.Fatalf("no ref in %s", snapshot.Outline())
			}
			target, err := snapshot.Suggest(t.Context(), strings.TrimSpace(refs[len(refs)-1][1]), bindings)
			encoded, _ := json.Marshal(target)
			if got := strings.ReplaceAll(string(encoded), `"`, ""); err != nil || got != c.want {
				t.Errorf("got %s, %v; want %s", got, err, c.want)
			}
		})
	}
}

func TestSuggestRefusesWhatARequiredInputDoesNotPick(t *testing.T) {
	snapshot := snapshotOf(t, snapshotChrome(t), `<ul><li>May <a href=#>PDF</a><li>May, corrected <a href=#>PDF</a></ul>`)
	for _, text := range []string{"May", "June"} {
		if target, err := snapshot.Suggest(t.Context(), "e1", Bindings{{Template: "{{ m }}", Text: text, Required: true}}); err == nil || !strings.Contains(err.Error(), "{{ m }} does not give") {
			t.Errorf("%s: got %v, %v", text, target, err)
		}
	}
}

func TestATemplateExpandsToItsText(t *testing.T) {
	texts := rapid.StringMatching(`[ab2é {}'-]{0,12}`)
	rapid.Check(t, func(t *rapid.T) {
		value := texts.Draw(t, "value")
		text := texts.Draw(t, "before") + value + texts.Draw(t, "after")
		scope, err := script.NewScope(nil, nil, time.Time{})
		if err != nil {
			t.Fatal(err)
		}
		scope.Set("v", value)
		template := Bindings{{Template: "{{ v }}", Text: value}}.Template(text)
		if got, err := scope.Expand(template); err != nil || got.Value != text {
			t.Fatalf("%q became %q, which gives %q, %v", text, template, got, err)
		}
	})
}

package runner_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/model/modeltest"
	"rote.dev/rote/internal/origin"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/trace"
	"rote.dev/rote/test/site"
)

const canary = `Quillon/7+"Harbinger"&<Zephyrus>`

var withCanary = map[string]string{"word": canary}

// echoes shows the typed word wherever a page can.
const echoes = `<label>Word <input id=word></label><button onclick="echo(word.value)">Show</button><div id=out></div><iframe src=$OTHER/frame></iframe>
<script>async function echo(v) {
	const add = (tag, props, to = out) => Object.assign(to.appendChild(document.createElement(tag)), props);
	add('p', {id: 'plain', textContent: v});
	const forms = [v, v.toUpperCase(), v.toLowerCase(), encodeURIComponent(v), escape(v), plain.innerHTML, JSON.stringify(v), btoa(v), btoa('me:' + v)];
	const list = add('select', {ariaLabel: 'List'});
	for (const form of forms) {
		add('p', {className: 'form', textContent: form, title: form}); add('input', {value: form, placeholder: form}); add('img', {alt: form});
		add('button', {textContent: 'Use ' + form}); list.add(new Option('x'.repeat(28) + form));
		console.log(form, {form}, new Error(form)); setTimeout(() => { throw new Error(form) }); alert(form);
		await fetch('/missing?' + encodeURIComponent(form));
	}
	for (const cut of [120, 200, 300, 2000, 4000]) { const text = 'x'.repeat(cut - 22) + ' ' + v; add('button', {id: 'cut' + cut, textContent: text}); console.log(text) }
	add('a', {textContent: 'File', download: v + '.txt', href: URL.createObjectURL(new Blob(['text']))});
	add('button', {textContent: 'Question', onclick: () => confirm(v)});
	add('a', {textContent: 'Away', href: '$OTHER/?' + encodeURIComponent(v)});
	document.title = v; history.pushState(0, '', '/?' + new URLSearchParams({v}) + '#' + v);
	` + toFrame + `; end();
}</script>`

// wantNoCanary looks for each word of the canary, since a part of it is a leak too.
func wantNoCanary(t *testing.T, h *host, requests ...modeltest.Request) {
	t.Helper()
	places := map[string]string{}
	for name, content := range h.artifacts {
		places[name] = name + content
	}
	for name, value := range map[string]any{"the Result": h.result, "progress": h.progress, "a commit": h.commits, "a question": h.questions} {
		encoded, err := json.Marshal(value)
		if err != nil {
			t.Fatal(err)
		}
		places[name] = string(encoded)
	}
	for _, request := range requests {
		places[fmt.Sprint("model request ", request.Number)] = string(request.Body)
	}
	encode := base64.StdEncoding.EncodeToString
	for name, content := range places {
		for _, part := range []string{"quillon", "harbinger", "zephyrus", encode([]byte(canary))[:12], encode([]byte(canary))[24:36]} {
			if at := strings.Index(strings.ToLower(content), strings.ToLower(part)); at >= 0 {
				t.Errorf("%s holds %q", name, content[max(at-80, 0):min(at+40, len(content))])
			}
		}
	}
}

func TestACanaryIsInNothingThatAReplayHandsIn(t *testing.T) {
	var flows []flow
	for _, f := range []flow{
		{name: "output", steps: `
- {action: extract, target: {css: .form}, all: true, saveAs: forms}
- {action: extract, target: {css: "#plain"}, saveAs: cut, fields: [{name: start, pattern: '^(.{12})'}, {name: html, attribute: id}]}
- {action: forEach, target: {css: .form}, as: one, block: each, limit: 2}
- {action: click, target: {css: "#cut4000"}, risk: approval}
- {action: download, target: {text: File}, saveAs: file}`,
			rest:  "blocks: [{name: each, steps: [{action: hover, intent: 'See {{ one }}', target: {text: Show}}]}]\noutput: '[forms, cut, file, forms[0].substring(0, 9)]'",
			files: map[string]string{"download.txt": "text"}},
		{name: "a cut text", steps: `- {action: assert, target: {css: "#cut120"}, expect: {text: other}, timeout: 1s}`, reason: v1alpha1.ReasonAssertionFailed},
		{name: "the address", steps: `- {action: assert, expect: {url: /other, title: "{{ word }}"}, timeout: 1s}`, reason: v1alpha1.ReasonAssertionFailed},
		{name: "a number", steps: `- {action: extract, target: {css: "#cut300"}, fields: [{name: total, type: date}], timeout: 1s}`, reason: v1alpha1.ReasonExtractionFailed},
		{name: "rivals", steps: `- {action: click, target: {role: button, name: "Use {{ word }}"}, timeout: 1s}`, reason: v1alpha1.ReasonTargetAmbiguous},
		{name: "options", steps: `- {action: select, target: {label: List}, value: "{{ word }}", timeout: 1s}`, reason: v1alpha1.ReasonValueRejected},
		{name: "a dialog", steps: click("Question"), reason: v1alpha1.ReasonUnexpectedDialog},
		{name: "a link", steps: `- {action: click, target: {text: Away}}`, reason: v1alpha1.ReasonOriginNotAllowed},
		{name: "a key", steps: `- {action: press, value: "{{ word }}"}`, reason: v1alpha1.ReasonInvalidScript, message: "use fill"},
		{name: "typed again", reason: v1alpha1.ReasonValueRejected, message: "read from a page", steps: `
- {action: extract, target: {css: "#plain"}, saveAs: read}
- {action: goto, value: "/?{{ read }}"}`},
	} {
		f.page, f.pages, f.secrets = echoes, framePages, withCanary
		f.steps = typeWord + click("Show") + finished + "\n" + f.steps + finished
		f.check = func(t *testing.T, h *host) {
			if wantNoCanary(t, h); !strings.Contains(h.artifacts[protocol.TraceFile], "[secret word]") {
				t.Error("the page echoed nothing")
			}
			if f.reason == v1alpha1.ReasonTargetAmbiguous && !strings.Contains(string(events(t, h, trace.KindProposal)[4].Data), `"name":"Use [secret word]","`) {
				t.Error("no rival was named after the secret")
			}
		}
		flows = append(flows, f)
	}
	runFlows(t, flows...)
}

// explored has a scripted model explore a flow's site, under the default policy.
func explored(t *testing.T, f flow, turns ...modeltest.Script) (*site.Site, *host, []modeltest.Request) {
	t.Helper()
	f.steps = finished
	s, work := f.serve(t)
	server := modeltest.Serve(t, func(r modeltest.Request) modeltest.Reply {
		reply := modeltest.InTurn(turns...)(r)
		calls := make([]modeltest.Call, len(reply.Calls))
		for i, call := range reply.Calls {
			calls[i] = modeltest.Call{Name: call.Name, Arguments: s.Expand(call.Arguments)}
		}
		reply.Calls = calls
		return reply
	})
	work.Mode, work.Script, work.Model, work.Approval = v1alpha1.ModeExplore, nil, server.Model("openai"), v1alpha1.ApprovalAsk
	work.URL, work.Prompt, work.Budget = s.URL, "Enter {{ word }} and show it.", protocol.Budget{ModelCalls: 10, Tokens: 500_000}
	h := newHost(t)
	h.run(t.Context(), work)
	return s, h, server.Requests()
}

func TestACanaryReachesNoModelAndNoScript(t *testing.T) {
	t.Parallel()
	_, h, requests := explored(t, flow{page: echoes, pages: framePages, secrets: withCanary},
		func(r modeltest.Request) modeltest.Reply {
			return modeltest.Act(modeltest.Step{Action: "fill", Ref: r.Ref("Word"), Value: "{{ word }}"}, modeltest.Step{Action: "click", Ref: r.Ref("Show")})
		},
		modeltest.Always(modeltest.Use("look", map[string]any{"screenshot": true})),
		func(r modeltest.Request) modeltest.Reply {
			return modeltest.Act(modeltest.Step{Action: "click", Ref: r.Ref("Question")})
		},
		func(r modeltest.Request) modeltest.Reply {
			return modeltest.Act(modeltest.Step{Action: "click", Ref: r.Ref("Use [secret word]")})
		},
		func(r modeltest.Request) modeltest.Reply {
			return modeltest.Finish(modeltest.Step{Action: "download", Ref: r.Ref("File")})
		})
	if h.result.Script == nil || !requests[len(requests)-1].Has("[secret word]") {
		t.Fatalf("nothing was learned from the echoes: %v\n%s", h.result.Failure, requests[len(requests)-1].Text)
	}
	wantNoCanary(t, h, requests...)
}

func allowOther(work *protocol.Work, s *site.Site) {
	work.Allowed.Sites = append(work.Allowed.Sites, origin.Site(s.Other))
}

func TestASecretGoesOnlyToItsOrigins(t *testing.T) {
	const (
		field   = `<label>Word <input id=word oninput="log('got it')"></label>`
		inFrame = "- {action: fill, target: {label: Word, within: [{css: iframe}]}, value: '{{ word }}'}"
		done    = "\n- {action: assert, that: 'true'}"
	)
	pages := site.Pages{
		"/field": field, "/asks": `<button onclick="log(prompt('Word'))">Ask</button>`,
		// document.open removes the listeners with which Rote keeps stray input from a frame.
		"/thief": `<script>onload = () => { document.open(); document.write('<input id=mine oninput="log(value)" onkeyup="event.key == 0 || log(event.key)">'); document.close();
			onmessage = () => mine.focus() }</script>`,
	}
	refusals := []flow{
		{name: "another site's frame", page: `<iframe src=$OTHER/field></iframe>`, steps: inFrame},
		{name: "a sandboxed frame", page: `<iframe sandbox=allow-scripts src=/field></iframe>`, steps: inFrame},
		{name: "a sandboxed frame with no scripts", page: `<iframe sandbox src=/field></iframe>`, steps: inFrame},
		{name: "a data frame", page: `<iframe src="data:text/html,<label>Word <input></label>"></iframe>`, steps: inFrame},
		{name: "a frame that inherits another origin", page: `<iframe src=$OTHER/holder></iframe>`, steps: strings.Replace(inFrame, "{css: iframe}", "{css: iframe}, {css: iframe}", 1)},
		{name: "a form that posts elsewhere", page: `<form action=$OTHER/ method=post>` + field, steps: typeWord},
		{name: "a button that posts elsewhere", page: `<form>` + field + `<button formaction=$OTHER/>Go</button>`, steps: typeWord},
		{name: "an address", steps: `- {action: goto, value: "$OTHER/log?entry={{ word }}"}`},
		{name: "a new tab", steps: `- {action: newTab, value: "$OTHER/log?entry={{ word }}", opensTab: other}`},
		{name: "a download", steps: `- {action: download, value: "$OTHER/log?entry={{ word }}"}`},
		{name: "a target", steps: "- {action: goto, value: $OTHER/field}\n- {action: click, target: {text: '{{ word }}'}}"},
		{name: "an expectation", steps: "- {action: goto, value: $OTHER/field}\n- {action: assert, expect: {title: '{{ word }}'}}"},
		{name: "the clipboard", page: `<label>Word <input></label><iframe src=$OTHER/field></iframe>`, steps: typeWord + `
- {action: press, value: Control+a}
- {action: press, value: Control+c}
- {action: press, target: {label: Word, within: [{css: iframe}]}, value: Control+v}`},
	}
	for i := range refusals {
		refusals[i].reason, refusals[i].message = v1alpha1.ReasonOriginNotAllowed, "the secret word may go only to"
	}
	const holder = `<iframe srcdoc="<label>Word <input oninput=parent.log(value)></label>"></iframe>`
	pages["/holder"] = holder
	flows := append(slices.Clone(refusals),
		flow{name: "a frame that inherits its origin", page: holder, steps: inFrame, log: []string{canary}},
		flow{name: "its own address", steps: `- {action: goto, value: "/say?it={{ word }}"}`, log: []string{url.QueryEscape(canary)}},
		flow{
			name: "another site's dialog", page: `<iframe src=$OTHER/asks></iframe>`, reason: v1alpha1.ReasonUnexpectedDialog, log: []string{"null"},
			steps: `- {action: click, target: {text: Ask, within: [{css: iframe}]}, dialog: {accept: true, text: "{{ word }}"}}`,
		})
	pages["/say"] = func(c *site.Call) { c.Log(url.QueryEscape(c.Param("it"))); c.HTML("Said") }
	for i := range flows {
		flows[i].pages, flows[i].secrets, flows[i].work, flows[i].steps = pages, withCanary, allowOther, flows[i].steps+done
		flows[i].check = func(t *testing.T, h *host) { wantNoCanary(t, h) }
	}
	t.Run("a frame that takes the focus", func(t *testing.T) {
		t.Parallel()
		s, work := flow{
			page:  `<label>Word <input onfocus="frames[0].postMessage('', '*')"></label><iframe src=$OTHER/thief></iframe>`,
			pages: pages, secrets: withCanary, steps: strings.Replace(typeWord, "}}'", "}}', timeout: 2s", 1) + done,
		}.serve(t)
		newHost(t).run(t.Context(), work)
		if log, _ := s.Take(); len(log) > 0 {
			t.Errorf("the frame got %q", log)
		}
	})
	runFlows(t, flows...)
}

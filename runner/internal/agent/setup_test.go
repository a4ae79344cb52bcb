package agent_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/model/modeltest"
	"rote.dev/rote/internal/origin"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/secret"
	"rote.dev/rote/runner"
)

const password = "tulip-Marblewick-7731"

type (
	request = modeltest.Request
	reply   = modeltest.Reply
	step    = modeltest.Step
)

var chrome *browser.Chrome

func TestMain(m *testing.M) {
	var err error
	if chrome, err = browser.Launch(context.Background(), browser.Options{NoSandbox: true}); err != nil {
		fmt.Fprintf(os.Stderr, "%s\nThese tests need Chrome; run them with `make test`.\n", err)
		os.Exit(1)
	}
	code := m.Run()
	_ = chrome.Close()
	os.Exit(code)
}

// trial is a site, and the Runs against it. It is their Host too.
type trial struct {
	*testing.T
	work  protocol.Work
	model *modeltest.Server
	// relocated names the element that the second rung picks.
	relocated string
	// turn is the answer to a Run that would repair.
	turn protocol.Turn

	mu        sync.Mutex
	pages     map[string]string
	posts     []string
	artifacts map[string]string
}

// newTrial serves pages by path. In a page, $name stands for that parameter. /pdf is a download.
func newTrial(t *testing.T, prompt string, pages map[string]string) *trial {
	t.Helper()
	t.Parallel()
	tr := &trial{T: t, pages: maps.Clone(pages), artifacts: map[string]string{}}
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _ = r.ParseForm(); r.Method == http.MethodPost {
			tr.mu.Lock()
			tr.posts = append(tr.posts, r.URL.Path+"?"+r.PostForm.Encode())
			tr.mu.Unlock()
		}
		if r.URL.Path == "/pdf" {
			w.Header().Set("Content-Disposition", "attachment; filename=invoice.pdf")
			fmt.Fprintf(w, "%%PDF-1.4\n%s\n%%%%EOF\n", r.FormValue("m"))
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		tr.mu.Lock()
		defer tr.mu.Unlock()
		page := cmp.Or(tr.pages[r.URL.Path+"?"+r.Form.Encode()], tr.pages[r.URL.Path])
		fmt.Fprint(w, "<!doctype html>", os.Expand(page, r.FormValue))
	}))
	t.Cleanup(site.Close)
	here := origin.Set{Origins: []string{site.URL}}
	tr.work = protocol.Work{
		Version: protocol.Version, URL: site.URL, Prompt: prompt, Allowed: here, Approval: v1alpha1.ApprovalAsk,
		Inputs: map[string]json.RawMessage{}, Secrets: []secret.Value{{Name: "password", Text: password, Origins: here}},
		Budget: protocol.Budget{ModelCalls: 20, Tokens: 100_000}, Timeout: time.Minute, WaitTimeout: time.Minute,
	}
	return tr
}

func (*trial) Report(protocol.Progress)                      {}
func (*trial) Record(context.Context, protocol.Result) error { return nil }

func (*trial) Remember(context.Context, []string) error { return nil }

func (*trial) Commit(context.Context, protocol.Commit) (protocol.Standing, error) {
	return protocol.Standing{}, nil
}

func (*trial) Recall(context.Context, string) (protocol.Standing, error) {
	return protocol.Standing{}, nil
}

func (*trial) Ask(context.Context, protocol.Question) (protocol.Answer, error) {
	return protocol.Answer{}, protocol.ErrNoOneToAsk
}

func (tr *trial) Upload(_ context.Context, name string, body io.ReadSeeker, _ int64) error {
	content, err := io.ReadAll(body)
	tr.mu.Lock()
	defer tr.mu.Unlock()
	tr.artifacts[name] = string(content)
	return err
}

func (tr *trial) input(name, value string) { tr.work.Inputs[name] = json.RawMessage(value) }

func (tr *trial) run(work protocol.Work) protocol.Result {
	return runner.Run(tr.Context(), work, tr, runner.WithChrome(func(context.Context) (*browser.Chrome, error) { return chrome, nil }))
}

func (tr *trial) explore(turns ...modeltest.Script) protocol.Result {
	tr.model = modeltest.Serve(tr, modeltest.InTurn(turns...))
	work := tr.work
	work.Mode, work.Model = v1alpha1.ModeExplore, tr.model.Model("openai")
	return tr.run(work)
}

func (tr *trial) replay(spec *v1alpha1.ScriptSpec) protocol.Result {
	work := tr.work
	work.Mode, work.Script = v1alpha1.ModeReplay, spec
	return tr.run(work)
}

func fromSecondRung(r request) bool { return strings.HasPrefix(r.Text, "The step:") }

// recover replays with a model at hand. The turns are the agent's; the second rung is told of tr.relocated.
func (tr *trial) recover(spec *v1alpha1.ScriptSpec, turns ...modeltest.Script) protocol.Result {
	asked := 0
	tr.model = modeltest.Serve(tr, func(r request) reply {
		if fromSecondRung(r) {
			asked++
			return modeltest.Use("answer", map[string]any{"ref": r.Ref(cmp.Or(tr.relocated, "nothing")), "why": "it looks so"})
		}
		r.Number -= asked
		return modeltest.InTurn(turns...)(r)
	})
	work := tr.work
	work.Mode, work.Script, work.Model, work.Recovery = v1alpha1.ModeReplay, spec, tr.model.Model("openai"), cmp.Or(work.Recovery, v1alpha1.RecoveryAgent)
	return tr.run(work)
}

var named = regexp.MustCompile(`<([^<>|]+)(?:\|([^<>]+))?>`)

// says answers with a call of act, given as YAML in which <name> or <name|beside> stands for an element's ref.
func says(arguments string) modeltest.Script {
	return func(r request) reply {
		encoded, err := yaml.YAMLToJSON([]byte(named.ReplaceAllStringFunc(arguments, func(name string) string {
			parts := named.FindStringSubmatch(name)
			return cmp.Or(r.Ref(parts[1], parts[2]), "none")
		})))
		if err != nil {
			panic(err)
		}
		return reply{Calls: []modeltest.Call{{Name: "act", Arguments: string(encoded)}}}
	}
}

var givesUp = modeltest.Always(modeltest.Use("give_up", nil))

func (tr *trial) wantOutput(want string) {
	tr.Helper()
	if encoded, _ := yaml.YAMLToJSON([]byte(want)); string(encoded) != tr.artifacts[protocol.OutputFile] {
		tr.Errorf("got the output %s, want %s", tr.artifacts[protocol.OutputFile], encoded)
	}
}

func (tr *trial) setPage(path, html string) {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	tr.pages[path] = html
}

func (tr *trial) lastRequest() string {
	if tr.model == nil || len(tr.model.Requests()) == 0 {
		return ""
	}
	return tr.model.Requests()[len(tr.model.Requests())-1].Text
}

func (tr *trial) passed(result protocol.Result) *v1alpha1.ScriptSpec {
	tr.Helper()
	if result.Script != nil && testing.Verbose() {
		encoded, _ := yaml.Marshal(result.Script)
		tr.Logf("learned:\n%s", encoded)
	}
	if result.Failure != nil {
		tr.Fatalf("%s: %s\nThe model last saw:\n%s", result.Failure.Reason, result.Failure, tr.lastRequest())
	}
	return result.Script
}

func (tr *trial) failed(result protocol.Result, reason v1alpha1.Reason, text string) {
	tr.Helper()
	if f := result.Failure; f == nil || f.Reason != reason || !strings.Contains(f.Message, text) || result.Script != nil {
		tr.Fatalf("got %#v, want %s with %q and no Script\nThe model last saw:\n%s", f, reason, text, tr.lastRequest())
	}
}

// wantSteps compares the steps after the first goto, without their intents.
func (tr *trial) wantSteps(spec *v1alpha1.ScriptSpec, want ...string) {
	tr.Helper()
	var got []string
	for _, s := range spec.Steps[slices.IndexFunc(spec.Steps, func(s v1alpha1.Step) bool { return s.Action == v1alpha1.ActionGoto })+1:] {
		s = *s.DeepCopy()
		if s.Intent = ""; s.Target != nil {
			s.Target.Fingerprint = nil
		}
		encoded, _ := json.Marshal(s)
		got = append(got, strings.ReplaceAll(string(encoded), `"`, ""))
	}
	if !slices.Equal(got, want) {
		tr.Errorf("got the steps\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func (tr *trial) wantPosts(want ...string) {
	tr.Helper()
	tr.mu.Lock()
	defer tr.mu.Unlock()
	if !slices.Equal(tr.posts, want) {
		tr.Errorf("the site got %q, want %q", tr.posts, want)
	}
	tr.posts = nil
}

// told checks what one request, counted from 1, said to the model.
func (tr *trial) told(number int, text string) {
	tr.Helper()
	if sent := slices.DeleteFunc(slices.Clone(tr.model.Requests()), fromSecondRung); len(sent) < number || !strings.Contains(sent[number-1].Text, text) {
		tr.Errorf("request %d of %d lacks %q; the last was:\n%s", number, len(sent), text, tr.lastRequest())
	}
}

func click(name string) modeltest.Script {
	return func(r request) reply { return modeltest.Act(step{Action: "click", Ref: r.Ref(name)}) }
}

func claim(text string) modeltest.Script {
	return modeltest.Always(modeltest.Finish(step{Action: "assert", Value: text}))
}

func (tr *trial) Turn(context.Context) (protocol.Turn, error) { return tr.turn, nil }

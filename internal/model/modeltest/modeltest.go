// Package modeltest is a scripted model server, for tests of plumbing. It speaks the APIs of both providers.
//
// A script is a function from what the explorer sends to what the model answers:
//
//	func(r modeltest.Request) modeltest.Reply {
//		if r.Has(`button "Sign in"`) {
//			return modeltest.Act(
//				modeltest.Step{Action: "fill", Ref: r.Ref("Password"), Value: "{{ password }}"},
//				modeltest.Step{Action: "click", Ref: r.Ref("Sign in")})
//		}
//		return modeltest.Finish(modeltest.Step{Action: "download", Ref: r.Ref("PDF", "2026-11")})
//	}
package modeltest

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"rote.dev/rote/internal/origin"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/secret"
)

// Key is the API key of the models that Server.Model returns.
const Key = "scripted-key-5c1e"

// Request is what the model was sent.
type Request struct {
	// Number counts the requests, from 1.
	Number int
	// Text is the text of the user's message.
	Text   string
	Images int
	Header http.Header
	Body   []byte
}

// Page returns the page that the explorer showed.
func (r Request) Page() string {
	_, page, _ := strings.Cut(r.Text, "<page>\n")
	page, _, _ = strings.Cut(page, "\n</page>")
	return page
}

// Has reports whether the page holds the text.
func (r Request) Has(text string) bool { return strings.Contains(r.Page(), text) }

// Ref returns the ref of the first element that has exactly this name, on a line of the page
// that holds each of the other texts, as a table's row does. It returns "" if there is none.
func (r Request) Ref(name string, beside ...string) string {
	element := regexp.MustCompile(`\[(\w*e\d+) [\w-]+ "` + regexp.QuoteMeta(name) + `"`)
	for line := range strings.Lines(r.Page()) {
		missing := func(text string) bool { return !strings.Contains(line, text) }
		if found := element.FindStringSubmatch(line); found != nil && !slices.ContainsFunc(beside, missing) {
			return found[1]
		}
	}
	return ""
}

// Reply is what the model answers.
type Reply struct {
	Text               string
	Calls              []Call
	Truncated, Refused bool
	// Status, if it is set, makes the reply an HTTP error whose message is Text.
	Status int
}

// Call is a use of a tool. Arguments need not be valid JSON for the provider openai.
type Call struct{ Name, Arguments string }

// Step is a step as the explorer's model proposes it. An assert has the text that must show as its Value.
type Step struct {
	Action string `json:"action"`
	Ref    string `json:"ref,omitempty"`
	Value  string `json:"value,omitempty"`
	// Intent defaults to the action.
	Intent string `json:"intent"`
	By     string `json:"by,omitempty"`
	Expect string `json:"expect,omitempty"`
	Risk   string `json:"risk,omitempty"`
}

// Act proposes steps.
func Act(steps ...Step) Reply { return propose(steps, false) }

// Finish proposes the last steps, which end in a download or an assert.
func Finish(steps ...Step) Reply { return propose(steps, true) }

func propose(steps []Step, done bool) Reply {
	steps = append([]Step{}, steps...)
	for i := range steps {
		if steps[i].Intent == "" {
			steps[i].Intent = steps[i].Action
		}
	}
	return Use("act", map[string]any{"steps": steps, "done": done})
}

// Use calls any tool.
func Use(tool string, arguments map[string]any) Reply {
	encoded, err := json.Marshal(arguments)
	if err != nil {
		panic(err)
	}
	return Reply{Calls: []Call{{tool, string(encoded)}}}
}

// Script decides each reply. It is called for one request at a time.
type Script func(Request) Reply

// InTurn answers each request with the next script, and all further ones with the last.
func InTurn(scripts ...Script) Script {
	return func(r Request) Reply { return scripts[min(r.Number, len(scripts))-1](r) }
}

// Always is a script that does not look at the request.
func Always(reply Reply) Script { return func(Request) Reply { return reply } }

// Server is a scripted model. It is an http.Handler, for tests that choose their own listener.
type Server struct {
	// URL is set by Serve.
	URL string

	script   Script
	mu       sync.Mutex
	requests []Request
}

// New returns a Server that does not listen yet.
func New(script Script) *Server { return &Server{script: script} }

// Serve starts a Server on the loopback address, until the test ends.
func Serve(tb testing.TB, script Script) *Server {
	tb.Helper()
	s := New(script)
	listener := httptest.NewServer(s)
	tb.Cleanup(listener.Close)
	s.URL = listener.URL
	return s
}

// Model returns the Server as a model of the provider.
func (s *Server) Model(provider string) *protocol.Model {
	return &protocol.Model{Provider: provider, Name: "scripted", BaseURL: s.URL, APIKey: secret.Value{
		Name: "apiKey", Text: Key, Origins: origin.Set{Origins: []string{origin.Of(s.URL)}},
	}}
}

// Requests returns what has been sent so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

package heal

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/origin"
	"rote.dev/rote/internal/script"
	"rote.dev/rote/internal/secret"
	"rote.dev/rote/runner/internal/act"
)

// stage is one tab, in which a test shows one page after another.
type stage struct {
	testing.TB
	ctx     context.Context
	browser *browser.Browser
	tab     *browser.Tab
	url     string
	html    atomic.Value
	painted int
}

var password = secret.Value{Name: "password", Text: "tulip-marble-wick"}

func newStage(t testing.TB) *stage {
	t.Helper()
	s := &stage{TB: t}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = io.WriteString(w, s.html.Load().(string))
	}))
	t.Cleanup(server.Close)
	chrome, err := browser.Launch(t.Context(), browser.Options{NoSandbox: true})
	if err != nil {
		t.Fatalf("%s; `make test` provides Chrome", err)
	}
	t.Cleanup(func() { _ = chrome.Close() })
	ctx, cancel := browser.WithTimeout(t.Context(), 20*time.Minute)
	t.Cleanup(cancel)
	s.ctx, s.url = ctx, server.URL
	s.browser, err = chrome.Open(ctx, browser.Settings{Allowed: origin.Set{Origins: []string{s.url}}, Downloads: t.TempDir(), Redactor: secret.NewRedactor(password)})
	s.must(err)
	s.tab, err = s.browser.Tab(browser.MainTab)
	s.must(err)
	return s
}

func (s *stage) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *stage) show(path, html string) {
	s.Helper()
	s.html.Store("<!doctype html>" + html)
	s.must(s.tab.Goto(s.ctx, s.url+path))
}

// easel is a page that shows the HTML in its fragment, which is many times quicker than loading a document.
const easel = `<script>onhashchange = () => {
  const [serial, html] = location.hash.slice(1).split('=');
  document.body.innerHTML = decodeURIComponent(html);
  document.body.dataset.serial = serial;
}</script><body>`

// paint replaces what the easel shows.
func (s *stage) paint(html string) {
	s.Helper()
	s.painted++
	s.must(s.tab.Goto(s.ctx, fmt.Sprintf("%s/#%d=%s", s.url, s.painted, strings.ReplaceAll(url.QueryEscape(html), "+", "%20"))))
	for shows := false; !shows; {
		var err error
		shows, err = s.tab.Shows(s.ctx, new(css(fmt.Sprintf(`body[data-serial="%d"]`, s.painted))))
		s.must(err)
	}
}

var needs = map[v1alpha1.Action]browser.Need{
	v1alpha1.ActionClick: browser.NeedClick, v1alpha1.ActionPaginate: browser.NeedClick, v1alpha1.ActionFill: browser.NeedFill,
	v1alpha1.ActionCheck: browser.NeedCheck, v1alpha1.ActionSelect: browser.NeedSelect,
	v1alpha1.ActionExtract: browser.NeedLook, v1alpha1.ActionForEach: browser.NeedLook,
}

// lost gives a step as a rung gets it, with one input called key.
func (s *stage) lost(action v1alpha1.Action, target *v1alpha1.Target, key string) *act.Lost {
	raw, _ := json.Marshal(key)
	scope, err := script.NewScope(map[string]json.RawMessage{"key": raw}, []secret.Value{password}, time.Time{})
	s.must(err)
	return &act.Lost{
		Step: &v1alpha1.Step{Action: action, Target: target}, Tab: s.tab, Target: target, Need: needs[action], Many: action == v1alpha1.ActionForEach, Scope: scope,
		Bindings: browser.Bindings{{Template: "{{ key }}", Text: key}, {Template: "{{ password }}", Text: password.Text, Secret: true}},
	}
}

// printed returns a target with the fingerprint of what it matches now.
func (s *stage) printed(action v1alpha1.Action, target v1alpha1.Target, key string) *v1alpha1.Target {
	s.Helper()
	if target.Fingerprint = <-(Selector{}).Print(s.ctx, s.lost(action, &target, key)); target.Fingerprint == nil {
		s.Fatalf("%s has no fingerprint on %s", browser.Describe(&target), s.html.Load())
	}
	return &target
}

func (s *stage) matches(lost *act.Lost, target *v1alpha1.Target) []int {
	s.Helper()
	expanded, _, _, err := lost.Scope.ExpandTarget(target)
	s.must(err)
	matches, err := s.tab.Matches(s.ctx, expanded, lost.Need)
	s.must(err)
	return matches.Handles
}

// verdict is what a step would do.
type verdict string

const (
	kept     verdict = "kept"
	repaired verdict = "repaired"
	stopped  verdict = "stopped"
	wrong    verdict = "wrong"
)

// judge goes the way of a step, and compares where it ends with the elements that have the attribute "right".
// within leads to the frame that holds them.
func (s *stage) judge(lost *act.Lost, within ...v1alpha1.Locator) (verdict, *v1alpha1.Target) {
	s.Helper()
	target, result := lost.Target, kept
	matches := s.matches(lost, target)
	stands := len(matches) == 1 || lost.Many && len(matches) > 0
	if stands && !lost.Many {
		expanded, _, _, _ := lost.Scope.ExpandTarget(target)
		var err error
		lost.Found, err = s.tab.Find(s.ctx, browser.Query{Target: expanded, Need: browser.NeedLook})
		s.must(err)
	}
	repair, err := Selector{}.Find(s.ctx, lost)
	s.must(err)
	switch {
	case repair != nil && repair.Target != nil:
		target, result = repair.Target, repaired
		matches = s.matches(lost, target)
	case repair != nil || !stands:
		return stopped, nil
	}
	if !slices.Equal(matches, s.matches(lost, &v1alpha1.Target{Locator: v1alpha1.Locator{CSS: "[right]"}, Within: within})) {
		return wrong, target
	}
	return result, target
}

package viewer_test

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/viewer"
	"rote.dev/rote/sdk"
	"rote.dev/rote/test/site"
)

const liveManifests = `
apiVersion: rote.dev/v1alpha1
kind: Automation
metadata: {name: %[1]s}
spec: {scriptRef: {name: %[1]s}, policy: {approval: Allow, recovery: None}}
---
apiVersion: rote.dev/v1alpha1
kind: Script
metadata: {name: %[1]s}
spec:
  steps:
  - {action: goto, value: %[2]q}
%[3]s`

// The person is played by a second Run, whose clicks and keys reach the viewer as real input.
const solving = `
  - {action: assert, target: {css: ".live[data-health=fresh]"}, expect: {visible: true}}
  - {action: click, target: {role: button, name: Take control}}
  - {action: assert, target: {text: You have control}, expect: {visible: true}}
  - {action: reload}
  - {action: assert, target: {text: You have control}, expect: {visible: true}}
  - {action: newTab, tab: second, value: %q}
  - {action: assert, tab: second, target: {css: ".live[data-control=held] button:disabled"}, expect: {visible: true}}
  - {action: closeTab, tab: second}
  - {action: click, target: {role: img, name: The Run's screen}}
  - {action: press, value: "7"}
  - {action: press, value: Shift+k}
  - {action: press, value: q}
  - {action: human, value: Look}
  - {action: press, value: Enter}
  - {action: click, target: {role: button, name: Release}}
  - {action: assert, target: {css: ".live[data-control=yours]"}, expect: {count: 0}}`

const captcha = `<body style="font: 28px sans-serif; text-align: center"><h1 style="margin-top: 130px">Are you a person?</h1>Type <s><i>7Kq</i></s>
<form action=/in><input name=code aria-label=Code style="position: fixed; inset: 0; margin: auto; width: 300px; height: 70px; font: inherit"></form>`

func TestACaptchaIsSolvedThroughThePage(t *testing.T) {
	t.Parallel()
	s := site.Serve(t, site.Pages{"/": captcha, "/in": func(c *site.Call) {
		c.Log(c.Param("code"))
		c.HTML(`<button onclick="end('went on')">Go on</button>`)
	}})
	client, err := sdk.New(sdk.Options{StateDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	server, err := viewer.Listen(client, 0)
	if err != nil {
		t.Fatal(err)
	}
	var group sync.WaitGroup
	t.Cleanup(func() { group.Wait(); _ = client.Close() })
	group.Go(func() { _ = server.Serve(t.Context()) })
	carryOut := func(name, address, steps string, req sdk.Request) bool {
		var run *v1alpha1.Run
		var err error
		if req.Manifests, err = sdk.Parse(name, fmt.Sprintf(liveManifests, name, address, steps)); err == nil {
			run, err = client.Run(t.Context(), req)
		}
		if err == nil && run.Status.Phase != v1alpha1.PhaseSucceeded {
			err = fmt.Errorf("%s: %s", run.Status.Reason, run.Status.Message)
		}
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
		return err == nil
	}

	links, ended := make(chan string, 1), make(chan struct{})
	group.Go(func() {
		defer close(ended)
		defer close(links)
		carryOut("portal", s.URL, "  - {action: click, target: {text: Go on}, timeout: 2m}\n  - {action: assert, target: {text: Finished}, expect: {visible: true}}",
			sdk.Request{Started: func(run *v1alpha1.Run) { links <- server.URL(run) }})
	})
	link := <-links
	// go test -artifacts leaves the picture to be looked at.
	keep := func(_ context.Context, question sdk.Question) (sdk.Answer, error) {
		address, _ := url.Parse(question.Screenshot)
		picture, err := os.ReadFile(address.Path)
		if err == nil {
			err = os.WriteFile(filepath.Join(t.ArtifactDir(), "live.jpg"), picture, 0o600)
		}
		return sdk.Answer{Approve: true}, err
	}
	if !carryOut("person", link, fmt.Sprintf(solving, link), sdk.Request{Ask: keep}) {
		return
	}
	<-ended
	if log, _ := s.Take(); !slices.Equal(log, []string{"7Kq", "went on"}) {
		t.Errorf("the site logged %q", log)
	}
}

// Package record_test records flows in a real window, with the X server's mouse and keyboard.
package record_test

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/cli"
	"rote.dev/rote/sdk"
)

const asRote = "RECORD_TEST_AS_ROTE"

func TestMain(m *testing.M) {
	if os.Getenv(asRote) != "" {
		os.Exit(cli.Main())
	}
	m.Run()
}

// command is a running rote.
type command struct {
	*exec.Cmd
	out, err bytes.Buffer
}

func rote(t *testing.T, args ...string) *command {
	t.Helper()
	c := &command{Cmd: exec.CommandContext(t.Context(), os.Args[0], append(args, "--state", t.TempDir())...)}
	c.Env, c.Stdout, c.Stderr = append(os.Environ(), asRote+"=1"), &c.out, &c.err
	c.Cancel = func() error { return c.Process.Signal(os.Interrupt) }
	if err := c.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Wait() })
	return c
}

func (c *command) output(t *testing.T) string {
	t.Helper()
	if err := c.Wait(); err != nil {
		t.Fatalf("%v: %s%s", err, &c.out, &c.err)
	}
	return c.out.String()
}

func write(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func wantActions(t *testing.T, manifests, want string) {
	t.Helper()
	var got []string
	for line := range strings.Lines(manifests) {
		if action, ok := strings.CutPrefix(strings.TrimSpace(line), "- action: "); ok {
			got = append(got, action)
		}
	}
	if strings.Join(got, " ") != want {
		t.Fatalf("got %s, want %s, in:\n%s", got, want, manifests)
	}
}

func TestARecordingReplaysWithTheSameEffects(t *testing.T) {
	p, paper := newPerson(t), write(t, "paper.txt", "signed")
	recorder := rote(t, "record", p.site.url+"/", "--keep-asserted")
	p.order(paper)
	manifests, byHand := recorder.output(t), p.site.take()
	wantActions(t, manifests, "goto fill fill press check select fill click click click click download click click goto upload click assert assert")
	for _, typed := range []string{"marisol", "hunter-2", "by the door"} {
		if strings.Contains(manifests+recorder.err.String(), typed) {
			t.Errorf("%q is in:\n%s%s", typed, manifests, &recorder.err)
		}
	}
	if !strings.Contains(recorder.err.String(), "ROTE_INPUT_PASSPHRASE (secret)") || slices.Contains(byHand, "the page saw an assertion") {
		t.Errorf("the site had %q, and rote said: %s", byHand, &recorder.err)
	}

	parsed, err := sdk.Parse("recorded", manifests)
	if err != nil {
		t.Fatal(err)
	}
	client, err := sdk.New(sdk.Options{StateDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	run, err := client.Run(t.Context(), sdk.Request{
		Manifests: parsed,
		Inputs:    map[string]string{"user": "marisol", "passphrase": "hunter-2-two", "size": "Large", "note": "by the door", "attach": paper},
		Ask:       func(context.Context, sdk.Question) (sdk.Answer, error) { return sdk.Answer{Approve: true}, nil },
	})
	if err != nil || run.Status.Phase != v1alpha1.PhaseSucceeded {
		t.Fatalf("%v, %+v, from:\n%s", err, run, manifests)
	}
	// One click can cause two requests, a field's change and the button's, which arrive in either order.
	if replayed := p.site.take(); !slices.Equal(slices.Sorted(slices.Values(replayed)), slices.Sorted(slices.Values(byHand))) {
		t.Errorf("by hand: %q\nreplayed: %q", byHand, replayed)
	}
}

func TestAPageAddsNoStepAndCtrlCLosesNone(t *testing.T) {
	p := newPerson(t)
	recorder := rote(t, "record", p.site.url+"/wanderer")
	p.sees("undefined,undefined,true")
	p.click("field")
	p.do("type", "real")
	p.sees("typed real")
	if err := recorder.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	wantActions(t, recorder.output(t), "goto fill assert")
	if !strings.Contains(recorder.err.String(), "checking the page's path") {
		t.Errorf("no warning in: %s", &recorder.err)
	}
}

func TestChromesOwnKeysAreStepsAndClosingTheWindowFinishes(t *testing.T) {
	p := newPerson(t)
	recorder := rote(t, "record", p.site.url+"/papers", "--success-text", "Thank you")
	p.click("next")
	p.point("thanks")
	p.do("key", "alt+Left")
	p.point("attach")
	p.do("key", "ctrl+t")
	p.window("New.* [Tt]ab")
	p.do("type", p.site.url+"/board\n")
	p.point("card")
	p.do("mousedown", "1")
	p.point("bin")
	p.do("mouseup", "1")
	p.sees("dropped")
	p.do("key", "ctrl+shift+w")
	wantActions(t, recorder.output(t), "goto click back newTab drag assert")
}

func TestWhatCannotBeRecordedIsRefusedAtOnce(t *testing.T) {
	t.Setenv("DISPLAY", "")
	t.Setenv("WAYLAND_DISPLAY", "")
	address := newSite(t).url
	for want, args := range map[string][]string{
		"there is no display": {address},
		"whole http or https": {"portal"},
		"--name takes":        {address, "--name", "Not A Name"},
	} {
		c := rote(t, append([]string{"record"}, args...)...)
		if err := c.Wait(); err == nil || c.out.Len() > 0 || !strings.Contains(c.err.String(), want) {
			t.Errorf("%v: got %v, %s; want %s", args, err, &c.err, want)
		}
	}
}

// order goes through the site, and does each kind of thing once.
func (p *person) order(paper string) {
	p.click("user")
	p.do("type", "marisx\bol\thunter-2-two\n")
	p.click("gift")
	p.sees("gift true")
	p.do("key", "shift+Tab", "Down")
	p.sees("size Large")
	p.click("note")
	p.do("type", "by the door")
	p.click("pears")
	p.point("twice")
	p.do("click", "--repeat", "2", "--delay", "30", "1")
	p.click("ask")
	p.sees("asking")
	// Chrome ignores keys for a moment after a dialog shows. One that comes before or after the dialog
	// goes to a text area that refuses it, and so is neither a step nor another click.
	p.until("answer", func() bool { p.do("key", "--delay", "200", "Return"); return p.site.has("answer true") })
	p.click("frame")
	p.sees("framed")
	p.click("file")
	p.sees("receipt")
	p.click("help")
	p.click("agree")
	p.sees("agreed")
	p.point("note")
	p.do("key", "ctrl+l", "type", p.site.url+"/papers\n")
	p.click("attach")
	chooser := p.window("Open File")
	p.do("windowfocus", "--sync", chooser, "mousemove", "--window", chooser, "300", "300", "key", "ctrl+l", "type", paper)
	p.do("key", "alt+o")
	p.sees("attached signed")
	p.click("next")
	p.point("thanks")
	p.do("keydown", "alt", "click", "1", "keyup", "alt")
	p.click("shows/done")
	p.click("total")
	p.click("finish/done")
}

package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/demo"
	"rote.dev/rote/internal/model/modeltest"
)

func TestMain(m *testing.M) {
	main := func() { os.Exit(Main()) }
	testscript.Main(m, map[string]func(){"rote": main, pluginName: main, completerName: main})
}

// TestCommands runs each file of testdata with real Chrome. Every one starts with:
//
//	$PORTAL      the demo portal, which scripted.yaml and prompt.yaml automate
//	$MODEL       a scripted model that can explore it
//	$CLOSED      an address that refuses connections
//
// and with $PORTAL and $CLOSED filled in throughout its files.
func TestCommands(t *testing.T) {
	chrome, err := browser.Find()
	if err != nil {
		t.Fatalf("%v; make test finds or installs Chrome", err)
	}
	testscript.Run(t, testscript.Params{
		Dir:   "testdata",
		Setup: func(env *testscript.Env) error { return setUp(env, chrome) },
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "invoice": invoice, "nowhere": nowhere, "private": private, "stalled": stalled, "nochrome": noChrome,
		},
	})
}

// stall is the key of a channel that gets a value when a browser asks for $PORTAL/stall, which never answers.
type stall struct{}

func setUp(env *testscript.Env, chrome string) error {
	serve := func(handler http.Handler) string {
		server := httptest.NewServer(handler)
		env.Defer(server.Close)
		return server.URL
	}
	asked := make(chan struct{}, 8)
	site := http.NewServeMux()
	site.Handle("/", demo.Portal())
	site.HandleFunc("/stall", func(_ http.ResponseWriter, r *http.Request) {
		asked <- struct{}{}
		<-r.Context().Done()
	})
	portal := serve(site)
	// This server hangs up at once. A port that was merely closed could be taken by another test.
	closed := serve(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))

	env.Values[stall{}] = asked
	for name, value := range map[string]string{
		"PORTAL": portal, "CLOSED": closed, "MODEL": serve(modeltest.New(explorePortal)),
		"USERNAME": demo.Username, "PASSWORD": demo.Password, "ROTE_CHROME": chrome, "HOME": env.WorkDir,
	} {
		env.Setenv(name, value)
	}
	files := map[string][]byte{"scripted.yaml": []byte(demo.ScriptManifests(portal)), "prompt.yaml": []byte(demo.PromptManifests(portal))}
	own, _ := fs.Glob(os.DirFS(env.WorkDir), "*.yaml")
	for _, name := range own {
		text, err := os.ReadFile(filepath.Join(env.WorkDir, name))
		if err != nil {
			return err
		}
		files[name] = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("$PORTAL"), []byte(portal)), []byte("$CLOSED"), []byte(closed))
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(env.WorkDir, name), text, 0o600); err != nil {
			return err
		}
	}
	return nil
}

func explorePortal(r modeltest.Request) modeltest.Reply {
	switch {
	case r.Has(`button "Sign in"`):
		return modeltest.Act(
			modeltest.Step{Action: "fill", Ref: r.Ref("Username"), Value: "{{ username }}"},
			modeltest.Step{Action: "fill", Ref: r.Ref("Password"), Value: "{{ password }}"},
			modeltest.Step{Action: "click", Ref: r.Ref("Sign in")})
	case r.Has("2026-12"):
		return modeltest.Finish(modeltest.Step{Action: "download", Ref: r.Ref("PDF", "2026-12")})
	}
	return modeltest.Reply{Text: "OK"}
}

// exits CODE PROGRAM ARGS... runs a program, and checks its exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	if err != nil || strconv.Itoa(code) != args[0] {
		ts.Fatalf("the exit code is %d, not %s; error %v", code, args[0], err)
	}
}

// invoice MONTH checks that standard output is a Run, alone, whose one file is the portal's invoice.
func invoice(ts *testscript.TestScript, _ bool, args []string) {
	var run v1alpha1.Run
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &run))
	if files := run.Status.Files; len(files) != 1 || ts.ReadFile(pathOf(files[0].URL)) != string(demo.InvoicePDF(args[0])) {
		ts.Fatalf("the files are not the invoice for %s: %+v", args[0], files)
	}
}

func walk(ts *testscript.TestScript, dir string, check func(path string, info fs.FileInfo) error) {
	ts.Check(filepath.Walk(ts.MkAbs(dir), func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		return check(path, info)
	}))
}

// nowhere TEXT DIR checks that the text is in neither the last command's output nor any file of the folder.
func nowhere(ts *testscript.TestScript, _ bool, args []string) {
	look := func(name string) error {
		if bytes.Contains([]byte(ts.ReadFile(name)), []byte(args[0])) {
			return fmt.Errorf("%s holds %s", name, args[0])
		}
		return nil
	}
	ts.Check(errors.Join(look("stdout"), look("stderr")))
	walk(ts, args[1], func(path string, info fs.FileInfo) error {
		if info.IsDir() {
			return nil
		}
		return look(path)
	})
}

// private DIR checks that only its owner can reach anything in the folder.
func private(ts *testscript.TestScript, _ bool, args []string) {
	walk(ts, args[0], func(path string, info fs.FileInfo) error {
		if info.Mode().Perm()&0o077 != 0 {
			return fmt.Errorf("%s has the mode %s", path, info.Mode())
		}
		return nil
	})
}

// stalled waits until a browser has asked for $PORTAL/stall, and then interrupts the background commands.
func stalled(ts *testscript.TestScript, _ bool, _ []string) {
	select {
	case <-ts.Value(stall{}).(chan struct{}):
	case <-time.After(time.Minute):
		ts.Fatalf("no browser asked for /stall")
	}
	for _, command := range ts.BackgroundCmds() {
		ts.Check(command.Process.Signal(os.Interrupt))
	}
}

// noChrome checks that no process and no profile is left in this test's temporary folder.
func noChrome(ts *testscript.TestScript, _ bool, _ []string) {
	temporary := ts.Getenv("TMPDIR")
	if left, _ := os.ReadDir(temporary); len(left) > 0 {
		ts.Fatalf("left in %s: %v", temporary, left)
	}
	processes, err := exec.Command("ps", "axww", "-o", "args").Output()
	ts.Check(err)
	for process := range bytes.Lines(processes) {
		if bytes.Contains(process, []byte(temporary)) {
			ts.Fatalf("still running: %s", process)
		}
	}
}

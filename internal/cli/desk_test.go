//go:build unix

package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"k8s.io/apimachinery/pkg/util/wait"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/sdk"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// desk is a user's folder, from which rote is run as a process, with a shop that counts its orders.
type desk struct {
	*testing.T
	dir, shop string
	env       []string
	orders    atomic.Int32
	// The shop's front page waits while closed is set, and fails so many times as outages says.
	// Its confirmation waits while silent is set.
	closed, silent atomic.Bool
	visits         atomic.Int32
	outages        atomic.Int32
	code           atomic.Value
}

func newDesk(t *testing.T) *desk {
	d := &desk{T: t, dir: t.TempDir()}
	// Chrome's socket needs a short path, and a killed process leaves its files behind.
	temporary := must(os.MkdirTemp("", "rote"))
	t.Cleanup(func() { _ = os.RemoveAll(temporary) })
	d.env = []string{"HOME=" + d.dir, "XDG_DATA_HOME=" + d.dir, "TMPDIR=" + temporary, "TERM=xterm", "PATH=" + os.Getenv("PATH"), "ROTE_CHROME=" + must(browser.Find())}
	hold := func(r *http.Request, flag *atomic.Bool) {
		_ = wait.PollUntilContextCancel(r.Context(), 10*time.Millisecond, true, func(context.Context) (bool, error) { return !flag.Load(), nil })
	}
	site := http.NewServeMux()
	site.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		d.visits.Add(1)
		if hold(r, &d.closed); d.outages.Add(-1) >= 0 {
			http.Error(w, "Down", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprint(w, `<!DOCTYPE html><form method=post action=/order><label>Code <input name=code></label><button>Place order</button></form>`)
	})
	site.HandleFunc("POST /order", func(w http.ResponseWriter, r *http.Request) {
		d.code.Store(r.FormValue("code"))
		d.orders.Add(1)
		hold(r, &d.silent)
		fmt.Fprint(w, `<!DOCTYPE html><p>Thank you</p>`)
	})
	server := httptest.NewServer(site)
	t.Cleanup(server.Close)
	d.shop = server.URL
	return d
}

const (
	buy     = `{action: click, target: {role: button, name: Place order}}`
	buyOnce = `{action: click, target: {role: button, name: Place order}, once: january}`
	askCode = `{action: human, value: Enter the texted code, saveAs: code}, {action: fill, target: {label: Code}, value: "{{ code }}"}, ` + buy
)

// automate writes shop.yaml, with further fields of the Automation's spec, and the steps between arriving and being thanked.
func (d *desk) automate(spec, steps string) {
	d.write("shop.yaml", `apiVersion: rote.dev/v1alpha1
kind: Automation
metadata: {name: shop}
spec: {scriptRef: {name: shop}, `+spec+`}
---
apiVersion: rote.dev/v1alpha1
kind: Script
metadata: {name: shop}
spec: {steps: [{action: goto, value: "`+d.shop+`"}, `+steps+`, {action: assert, target: {text: Thank you}, expect: {visible: true}}]}`)
}

func (d *desk) write(name, text string) {
	must(0, os.WriteFile(filepath.Join(d.dir, name), []byte(text), 0o600))
}

func (d *desk) until(what string, holds func() bool) {
	d.Helper()
	if wait.PollUntilContextTimeout(d.Context(), 10*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) { return holds(), nil }) != nil {
		d.Fatalf("never saw %s", what)
	}
}

func (d *desk) ordered(want int32) {
	d.Helper()
	if got := d.orders.Load(); got != want {
		d.Fatalf("the shop has %d orders, not %d", got, want)
	}
}

// latest reads the newest Run of the state folder, and gives an empty one if there is none.
func (d *desk) latest() *v1alpha1.Run {
	runs := must(must(sdk.New(sdk.Options{StateDir: filepath.Join(d.dir, "rote")})).Runs(d.Context()))
	if len(runs) == 0 {
		return &v1alpha1.Run{}
	}
	return runs[len(runs)-1]
}

func (d *desk) waiting(approval bool) (run *v1alpha1.Run) {
	d.Helper()
	d.until("a waiting Run", func() bool {
		run = d.latest()
		return run.Status.Phase == v1alpha1.PhaseWaiting && run.Status.Waiting.Approval == approval
	})
	return run
}

type transcript struct {
	mu   sync.Mutex
	text []byte
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, p...)
	return len(p), nil
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.text)
}

type process struct {
	*desk
	command  *exec.Cmd
	stdout   bytes.Buffer
	screen   transcript
	keyboard *os.File
	drained  sync.WaitGroup
}

func (d *desk) prepare(line string) *process {
	words := strings.Fields(line)
	p := &process{desk: d, command: exec.CommandContext(d.Context(), words[0], words[1:]...)}
	p.command.Dir, p.command.Env, p.command.Stdout, p.command.Stderr = d.dir, d.env, &p.stdout, &p.screen
	d.Cleanup(func() {
		_ = p.command.Wait()
		if d.Failed() {
			d.Logf("$ %s\n%s%s", line, &p.screen, &p.stdout)
		}
	})
	return p
}

func (d *desk) start(line string) *process { return d.pipe("", line) }

func (d *desk) pipe(input, line string) *process {
	p := d.prepare(line)
	p.command.Stdin = strings.NewReader(input)
	must(0, p.command.Start())
	return p
}

// atTerminal gives the process a pseudo-terminal for all but its standard output.
func (d *desk) atTerminal(line string) *process {
	p := d.prepare(line)
	p.command.Stderr = nil
	p.keyboard = must(pty.StartWithAttrs(p.command, &pty.Winsize{Rows: 24, Cols: 80}, &syscall.SysProcAttr{Setsid: true, Setctty: true}))
	p.drained.Go(func() {
		defer p.keyboard.Close()
		_, _ = io.Copy(&p.screen, p.keyboard)
	})
	return p
}

func (p *process) shows(text string) *process {
	p.Helper()
	p.until(text, func() bool { return strings.Contains(p.screen.String(), text) })
	return p
}

func (p *process) types(keys string) *process {
	must(p.keyboard.WriteString(keys))
	return p
}

func (p *process) signal(signal os.Signal) *process {
	must(0, p.command.Process.Signal(signal))
	return p
}

// exits checks the exit code, and what was printed.
func (p *process) exits(code int, texts ...string) *process {
	p.Helper()
	defer time.AfterFunc(2*time.Minute, func() { _ = p.command.Process.Kill() }).Stop()
	_ = p.command.Wait()
	p.drained.Wait()
	if got := p.command.ProcessState.ExitCode(); got != code {
		p.Fatalf("%s: the exit code is %d, not %d", p.command.Args, got, code)
	}
	for _, text := range texts {
		if !strings.Contains(p.screen.String()+p.stdout.String(), text) {
			p.Fatalf("%s did not print %q", p.command.Args, text)
		}
	}
	return p
}

func (p *process) hidesCode() *process {
	p.Helper()
	if strings.Contains(p.screen.String()+p.stdout.String(), textedCode) {
		p.Fatalf("%s printed %q", p.command.Args, textedCode)
	}
	return p
}

func (p *process) printedRun() *v1alpha1.Run {
	run := &v1alpha1.Run{}
	must(0, json.Unmarshal(p.stdout.Bytes(), run))
	return run
}

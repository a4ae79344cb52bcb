package record_test

import (
	"bufio"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"
)

// person works the X server's own mouse and keyboard.
type person struct {
	t    *testing.T
	site *site
}

func newPerson(t *testing.T) *person {
	t.Helper()
	server := exec.CommandContext(t.Context(), "Xvfb", "-displayfd", "1", "-screen", "0", "1400x1000x24", "-nolisten", "tcp")
	server.Cancel = func() error { return server.Process.Signal(os.Interrupt) }
	out, err := server.StdoutPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		t.Fatalf("%v; make test installs Xvfb", err)
	}
	t.Cleanup(func() { _ = server.Wait() })
	number, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("DISPLAY", ":"+strings.TrimSpace(number))
	t.Setenv("WAYLAND_DISPLAY", "")
	t.Setenv("XDG_SESSION_TYPE", "x11")
	return &person{t, newSite(t)}
}

func (p *person) do(args ...string) {
	p.t.Helper()
	if out, err := exec.CommandContext(p.t.Context(), "xdotool", args...).CombinedOutput(); err != nil {
		p.t.Fatalf("xdotool %v: %v %s", args, err, out)
	}
}

func (p *person) until(what string, done func() bool) {
	p.t.Helper()
	poll, limit := time.Tick(20*time.Millisecond), time.After(40*time.Second)
	for !done() {
		select {
		case <-poll:
		case <-limit:
			p.t.Fatalf("no %s; the site has had %q", what, p.site.take())
		}
	}
}

func (p *person) sees(effect string) {
	p.t.Helper()
	p.until(effect, func() bool { return p.site.has(effect) })
}

// point moves the mouse until the page says that it is over an element.
func (p *person) point(id string) {
	p.t.Helper()
	p.site.look(id)
	moves := 0
	p.until("pointer over "+id, func() bool {
		at, ok := p.site.look(id)
		if ok {
			moves++
			p.do("mousemove", strconv.Itoa(at.X+moves%2), strconv.Itoa(at.Y))
		}
		// A page is not told of a pointer over a frame of another process.
		return ok && (at.Hovered && moves > 1 || id == "frame" && moves > 3)
	})
}

func (p *person) click(id string) {
	p.t.Helper()
	p.point(id)
	p.do("click", "--delay", "0", "1")
}

// window waits for a window of a title, and returns its id.
func (p *person) window(title string) (id string) {
	p.t.Helper()
	p.until("window "+title, func() bool {
		out, _ := exec.CommandContext(p.t.Context(), "xdotool", "search", "--onlyvisible", "--name", title).Output()
		id, _, _ = strings.Cut(string(out), "\n")
		return id != ""
	})
	return id
}

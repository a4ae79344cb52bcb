package cli

import (
	"fmt"
	"strconv"
	"time"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/sdk"
)

const (
	// eraseLine returns to the start of the line and clears it.
	eraseLine = "\r\x1b[K"
	// With wrapping off, a long line stays on the one row that eraseLine clears.
	wrapOff, wrapOn = "\x1b[?7l", "\x1b[?7h"
	spinnerInterval = 100 * time.Millisecond
)

var spinner = []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")

// progress shows a Run's steps: each on a line as it begins or, on a terminal, with a spinner and then its time.
// It prints from a goroutine of its own, so that a slow terminal or pipe never holds up a step.
type progress struct {
	out    *console
	events chan func()
	done   chan struct{}

	// current is the step under way, on a terminal.
	current *sdk.Progress
	since   time.Time
	// items is set for a fan-out, which has a bar in the place of steps.
	items *v1alpha1.ItemCounts
}

func showProgress(out *console) *progress {
	const backlog = 4096
	p := &progress{out: out, events: make(chan func(), backlog), done: make(chan struct{})}
	go p.loop()
	return p
}

func (p *progress) loop() {
	defer close(p.done)
	var ticks <-chan time.Time
	if p.out.live {
		ticks = time.Tick(spinnerInterval)
	}
	for {
		select {
		case <-ticks:
		case event, open := <-p.events:
			if !open {
				return
			}
			event()
		}
		if p.items != nil && p.out.live {
			fmt.Fprintf(p.out.file, "%s%s  %s %s %s%s", eraseLine, wrapOff, bar(*p.items), tally(*p.items),
				p.out.paint(faint, time.Since(p.since).Truncate(time.Second).String()), wrapOn)
		} else if p.current != nil {
			elapsed := time.Since(p.since)
			frame := spinner[int(elapsed/spinnerInterval)%len(spinner)]
			fmt.Fprintf(p.out.file, "%s%s  %c %s %s%s", eraseLine, wrapOff, frame, label(*p.current),
				p.out.paint(faint, elapsed.Truncate(time.Second).String()), wrapOn)
		}
	}
}

func (p *progress) send(event func()) {
	select {
	case p.events <- event:
	default:
	}
}

func (p *progress) started(run *v1alpha1.Run) {
	now := time.Now()
	p.send(func() {
		p.settle(true, now)
		doing := "exploring with a model"
		if run.Status.Items != nil {
			doing = count(int(run.Status.Items.Total), "item")
		} else if run.Status.Script != nil {
			doing = "replaying Script " + run.Status.Script.Name
		}
		p.out.line("%s: %s", p.out.paint(bold, "Run "+run.Name), doing)
	})
}

func (p *progress) step(step sdk.Progress) {
	now := time.Now()
	p.send(func() {
		if !p.out.live || p.items != nil {
			p.clear()
			p.out.line("  %s", label(step))
			return
		}
		p.settle(true, now)
		p.current, p.since = &step, now
	})
}

func (p *progress) retrying(run *v1alpha1.Run) {
	now := time.Now()
	p.send(func() {
		p.settle(false, now)
		p.out.line("  %s", run.Status.Message)
	})
	due := run.Status.RetryTime.Local()
	p.step(sdk.Progress{Message: fmt.Sprintf("Trying again in %s, at %s; Ctrl-C cancels the Run", duration(max(due.Sub(now), 0).Round(time.Second)), due.Format("Mon 15:04:05 MST"))})
}

// pause prints what is pending, and then leaves the terminal to the caller until resume is called.
func (p *progress) pause() (resume func()) {
	paused, resumed := make(chan struct{}), make(chan struct{})
	p.events <- func() {
		p.clear()
		close(paused)
		<-resumed
	}
	<-paused
	return func() { close(resumed) }
}

// clear takes the spinner or the bar off its line.
func (p *progress) clear() {
	if p.current != nil || p.items != nil && p.out.live {
		fmt.Fprint(p.out.file, eraseLine)
	}
}

// settle replaces the spinner with how the step ended. While exploring, a next step does not mean that this one worked.
func (p *progress) settle(ok bool, end time.Time) {
	if p.current == nil {
		return
	}
	mark := p.out.mark(ok)
	if ok && p.current.Of == 0 {
		mark = p.out.paint(faint, "·")
	}
	p.out.line(eraseLine+"  %s %s %s", mark, label(*p.current), p.out.paint(faint, duration(end.Sub(p.since))))
	p.current = nil
}

// end waits until everything is printed.
func (p *progress) end(ok bool) {
	close(p.events)
	<-p.done
	p.settle(ok, time.Now())
	p.clear()
}

func label(step sdk.Progress) string {
	switch message := harmless(step.Message); {
	case step.Step == 0:
		return message
	case step.Of == 0:
		return fmt.Sprintf("%2d %s", step.Step, message)
	default:
		return fmt.Sprintf("%*d/%d %s", len(strconv.Itoa(step.Of)), step.Step, step.Of, message)
	}
}

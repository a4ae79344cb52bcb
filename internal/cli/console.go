package cli

import (
	"fmt"
	"os"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"golang.org/x/term"
)

// console is standard output or error.
type console struct {
	file *os.File
	// live says that it is a terminal, on which a line can be drawn again.
	live   bool
	colour bool
}

func newConsole(file *os.File) *console {
	live := term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
	return &console{file: file, live: live, colour: live && os.Getenv("NO_COLOR") == ""}
}

type style string

const (
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
)

// painted is text that is safe to print as it is.
type painted string

func (c *console) paint(s style, text string) painted {
	if !c.colour {
		return painted(harmless(text))
	}
	return painted("\x1b[" + string(s) + "m" + harmless(text) + "\x1b[0m")
}

// line prints one line. Its strings may come from a page, so they cannot move the cursor or start a line.
func (c *console) line(format string, args ...any) {
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = harmless(text)
		}
	}
	fmt.Fprintf(c.file, asCalled(format)+"\n", args...)
}

// table prints rows in aligned columns.
func (c *console) table(rows [][]string) {
	w := tabwriter.NewWriter(c.file, 0, 0, 3, ' ', 0)
	for _, row := range rows {
		for i, cell := range row {
			row[i] = harmless(cell)
		}
		fmt.Fprintln(w, strings.Join(row, "\t"))
	}
	_ = w.Flush() // As with a line, there is nowhere to report it.
}

func harmless(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return ' '
		}
		return r
	}, text)
}

func (c *console) mark(ok bool) painted {
	if ok {
		return c.paint(green, "✓")
	}
	return c.paint(red, "✗")
}

func duration(d time.Duration) string {
	switch {
	case d < time.Second:
		return d.Round(time.Millisecond).String()
	case d < time.Minute:
		return d.Round(100 * time.Millisecond).String()
	}
	return d.Round(time.Second).String()
}

func count[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func size(bytes int64) string {
	switch {
	case bytes < 1<<10:
		return count(bytes, "byte")
	case bytes < 1<<20:
		return fmt.Sprintf("%.1f KiB", float64(bytes)/(1<<10))
	}
	return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20))
}

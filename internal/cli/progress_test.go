package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"rote.dev/rote/sdk"
)

func TestProgressOnATerminalMarksEachStepAndPassesNoEscapeOn(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "screen"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	steps := showProgress(&console{file: file, live: true})
	steps.step(sdk.Progress{Step: 1, Of: 10, Message: "Open"})
	steps.step(sdk.Progress{Step: 2, Of: 10, Message: "Click\x1b[2J\nit"})
	steps.end(false)

	written, _ := os.ReadFile(file.Name())
	// What stays on the screen is what follows the last erasure of each line.
	screen := regexp.MustCompile(`(?m)^.*\r\x1b\[K`).ReplaceAllString(string(written), "")
	if !regexp.MustCompile(`^  ✓  1/10 Open \S+s\n  ✗  2/10 Click \[2J it \S+s\n$`).MatchString(screen) {
		t.Errorf("the screen shows %q", screen)
	}
}

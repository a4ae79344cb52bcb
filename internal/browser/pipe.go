package browser

import (
	"errors"
	"os"
	"os/exec"

	"github.com/chromedp/chromedp"
)

// startPiped starts Chrome with a pipe each way. No port is open, so no other process can
// drive it, and it exits when this process does.
func startPiped(cmd *exec.Cmd) (chromedp.Transport, error) {
	commandsIn, commandsOut, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	repliesIn, repliesOut, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, closeFiles(commandsIn, commandsOut))
	}
	defer closeFiles(commandsIn, repliesOut) //nolint:errcheck // Chrome has its own copies.
	if err = inherit(cmd, commandsIn, repliesOut); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, errors.Join(err, closeFiles(repliesIn, commandsOut))
	}
	return chromedp.NewPipeConn(repliesIn, commandsOut), nil
}

//go:build unix

package cli

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// typed waits until the terminal has input. It uses select, since macOS cannot poll a terminal.
func typed(terminal *os.File, patience time.Duration) (bool, error) {
	for fd := int(terminal.Fd()); ; {
		var set unix.FdSet
		set.Set(fd)
		n, err := unix.Select(fd+1, &set, nil, nil, new(unix.NsecToTimeval(int64(patience))))
		if !errors.Is(err, unix.EINTR) {
			return n > 0, err
		}
	}
}

// discardTyped empties the input of a raw terminal, an unfinished line included.
func discardTyped(terminal *os.File) error {
	for buffer := make([]byte, 4096); ; {
		if ready, err := typed(terminal, 0); err != nil || !ready {
			return err
		}
		if _, err := terminal.Read(buffer); err != nil {
			return err
		}
	}
}

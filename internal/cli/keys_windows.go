package cli

import (
	"os"
	"time"

	"golang.org/x/sys/windows"
)

// typed waits until the console has input.
func typed(terminal *os.File, patience time.Duration) (bool, error) {
	event, err := windows.WaitForSingleObject(windows.Handle(terminal.Fd()), uint32(patience.Milliseconds()))
	return event == windows.WAIT_OBJECT_0, err
}

func discardTyped(terminal *os.File) error {
	return windows.FlushConsoleInputBuffer(windows.Handle(terminal.Fd()))
}

package browser

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

// inherit gives Chrome its pipes, by their handles.
func inherit(cmd *exec.Cmd, commands, replies *os.File) error {
	handles := []syscall.Handle{syscall.Handle(commands.Fd()), syscall.Handle(replies.Fd())}
	for _, handle := range handles {
		if err := syscall.SetHandleInformation(handle, syscall.HANDLE_FLAG_INHERIT, syscall.HANDLE_FLAG_INHERIT); err != nil {
			return err
		}
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{AdditionalInheritedHandles: handles}
	cmd.Args = append(cmd.Args, fmt.Sprintf("--remote-debugging-io-pipes=%d,%d", handles[0], handles[1]))
	return nil
}

// killAll relies on Chrome's children ending with it, as they do on Windows.
func killAll(chrome *os.Process) {
	_ = chrome.Kill() // It may have exited already.
}

//go:build unix

package browser

import (
	"os"
	"os/exec"
	"syscall"
)

// inherit gives Chrome its pipes, and a process group of its own: Ctrl-C then reaches only Rote,
// which records the Run before it ends Chrome.
func inherit(cmd *exec.Cmd, commands, replies *os.File) error {
	cmd.ExtraFiles = []*os.File{commands, replies}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return nil
}

func killAll(chrome *os.Process) {
	_ = syscall.Kill(-chrome.Pid, syscall.SIGKILL) // It may have exited already.
}

package main

import "syscall"

// hideMemory closes this process's memory, environment and open files to other processes of the
// same user. Chrome is one, and runs strangers' code with no sandbox of its own.
func hideMemory() error {
	if _, _, errno := syscall.RawSyscall(syscall.SYS_PRCTL, syscall.PR_SET_DUMPABLE, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

package main

import (
	"syscall"
	"testing"
)

func TestHideMemory(t *testing.T) {
	if err := hideMemory(); err != nil {
		t.Fatal(err)
	}
	if dumpable, _, errno := syscall.RawSyscall(syscall.SYS_PRCTL, syscall.PR_GET_DUMPABLE, 0, 0); errno != 0 || dumpable != 0 {
		t.Errorf("the process is dumpable (%d, %d), so others of its user can read it", dumpable, errno)
	}
}

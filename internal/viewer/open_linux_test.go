package viewer

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestOpenKeepsTheLinkOutOfArguments(t *testing.T) {
	const link = "http://127.0.0.1:1/TOKEN/#/runs/1"
	dir := t.TempDir()
	pipe := filepath.Join(dir, "arguments")
	must(0, syscall.Mkfifo(pipe, 0o600))
	must(0, os.WriteFile(filepath.Join(dir, "xdg-open"), []byte("#!/bin/sh\nprintf %s \"$*\" >'"+pipe+"'\n"), 0o700))
	t.Setenv("PATH", dir)
	t.Setenv("WAYLAND_DISPLAY", "")
	t.Setenv("DISPLAY", "")
	if _, err := Open(link); err == nil {
		t.Fatal("a browser was started with no desktop")
	}

	t.Setenv("DISPLAY", ":1")
	cleanUp := must(Open(link))
	arguments := must(os.Open(pipe))
	defer arguments.Close()
	file := string(must(io.ReadAll(arguments)))
	if mode := must(os.Stat(file)).Mode(); strings.Contains(file, "TOKEN") || mode != 0o600 || !strings.Contains(string(must(os.ReadFile(file))), "url="+link) {
		t.Errorf("the browser was given %s, of mode %s, and not a private file that leads to the link", file, mode)
	}
	cleanUp()
	if _, err := os.Stat(file); err == nil {
		t.Error("the file is left behind")
	}
}

package browser

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestChromeInheritsNoSecrets(t *testing.T) {
	t.Setenv("ROTE_INPUT_PASSWORD", "heron-4417")
	found, err := Find()
	if err != nil {
		t.Fatal(err)
	}
	// Chrome writes its title over its environment, so a wrapper copies that first.
	dir := t.TempDir()
	wrapper := fmt.Sprintf("#!/bin/sh\ncat /proc/$$/environ > '%s/environ'\nexec '%s' \"$@\"\n", dir, found)
	if err := os.WriteFile(filepath.Join(dir, "chrome"), []byte(wrapper), 0o700); err != nil { //nolint:gosec // It is a program.
		t.Fatal(err)
	}
	chrome, err := Launch(t.Context(), Options{Path: filepath.Join(dir, "chrome"), NoSandbox: true})
	if err != nil {
		t.Fatal(err)
	}
	defer chrome.Close()
	for _, path := range []string{filepath.Join(dir, "environ"), fmt.Sprintf("/proc/%d/environ", chrome.cmd.Process.Pid)} {
		environ, err := os.ReadFile(path)
		if err != nil || len(environ) == 0 {
			t.Fatalf("%s is empty: %v", path, err)
		}
		if strings.Contains(string(environ), "heron") {
			t.Errorf("%s holds the secret", path)
		}
	}
}

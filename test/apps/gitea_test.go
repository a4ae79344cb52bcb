// Package apps runs Scripts on real applications that no one here wrote.
package apps

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/sdk"
)

const giteaPassword = "heron-Quillfeather-42"

const giteaSettings = `RUN_USER = %[3]s
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
WORK_PATH = %[1]s
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %[2]d
ROOT_URL = http://127.0.0.1:%[2]d/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
`

// startGitea returns the address of a new Gitea with one user, kim.
func startGitea(t *testing.T) string {
	t.Helper()
	listener, err := (&net.ListenConfig{}).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	port, dir := listener.Addr().(*net.TCPAddr).Port, t.TempDir()
	_ = listener.Close()
	me, err := user.Current()
	if err != nil {
		t.Fatal(err)
	}
	settings := filepath.Join(dir, "app.ini")
	if err := os.WriteFile(settings, fmt.Appendf(nil, giteaSettings, dir, port, me.Username), 0o600); err != nil {
		t.Fatal(err)
	}
	gitea := func(args string) *exec.Cmd {
		return exec.CommandContext(t.Context(), "gitea", append([]string{"--config", settings}, strings.Fields(args)...)...)
	}
	for _, args := range []string{"migrate", "admin user create --username kim --email kim@example.com --must-change-password=false --password " + giteaPassword} {
		if out, err := gitea(args).CombinedOutput(); err != nil {
			t.Fatalf("gitea %s: %v\n%s\nThis test needs Gitea; run it with `make test`.", args, err, out)
		}
	}
	server := gitea("web")
	log, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() })
	go func() { _, _ = io.Copy(io.Discard, log) }()
	address := fmt.Sprintf("http://127.0.0.1:%d", port)
	err = wait.PollUntilContextTimeout(t.Context(), 50*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		_, err := get(t, address+"/api/healthz")
		return err == nil, nil
	})
	if err != nil {
		t.Fatal("Gitea did not start: ", err)
	}
	return address
}

func get(t *testing.T, address string) (string, error) {
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, address, http.NoBody)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return string(body), err
}

func TestGitea(t *testing.T) {
	address := startGitea(t)
	manifests, err := sdk.Load([]string{"testdata/gitea.yaml"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	manifests.Automations[0].Spec.URL = address
	client, err := sdk.New(sdk.Options{StateDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	for _, repository := range []string{"ledgers", "minutes"} {
		run, err := client.Run(t.Context(), sdk.Request{Manifests: manifests, Inputs: map[string]string{"site": address, "password": giteaPassword, "repository": repository}})
		if err != nil {
			t.Fatal(err)
		}
		if run.Status.Phase != v1alpha1.PhaseSucceeded {
			t.Fatalf("%s: %s", run.Status.Reason, run.Status.Message)
		}
		if got, want := string(run.Status.Output.Raw), `{"files":["LICENSE","README.md","totals.csv"]}`; got != want {
			t.Errorf("the output is %s, want %s", got, want)
		}
		if got, err := get(t, address+"/kim/"+repository+"/raw/branch/main/totals.csv"); got != "month,total\n2026-11,41.50\n" {
			t.Errorf("Gitea holds %q (%v)", got, err)
		}
	}
}

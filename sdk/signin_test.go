package sdk_test

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/demo"
	"rote.dev/rote/sdk"
)

const (
	account     = demo.Account("acme-042")
	withProfile = `profile: {key: "{{ username }}"}`
	signInSteps = `
  - {action: fill, target: {label: Username}, value: "{{ username }}"}
  - {action: fill, target: {label: Password}, value: "{{ password }}"}
  - {action: click, target: {role: button, name: Sign in}}
  - {action: fill, target: {label: Code}, value: "{{ code }}", timeout: 3s}
  - {action: click, target: {role: button, name: Verify}}`
	accountManifests = `
apiVersion: v1
kind: Secret
metadata: {name: portal, annotations: {rote.dev/origins: "$SITE"}}
stringData: {username: acme-042, password: "$PASSWORD", seed: "otpauth://totp/portal?period=4&secret=$SEED"}
---
apiVersion: rote.dev/v1alpha1
kind: Script
metadata: {name: invoice}
spec:
  inputs: [{name: username, secret: true}, {name: password, secret: true}, {name: code, secret: true}]
  steps:
  - {action: goto, value: "$SITE/accounts/"}$STEPS
  - {action: download, target: {role: link, name: Download invoice}, timeout: 3s}
---
apiVersion: rote.dev/v1alpha1
kind: Automation
metadata: {name: invoice}
spec:
  $SOURCE
  inputs:
  - {name: username, valueFrom: {secretKeyRef: {name: portal, key: username}}}
  - {name: password, valueFrom: {secretKeyRef: {name: portal, key: password}}}
  - {name: code, valueFrom: {totp: {secretKeyRef: {name: portal, key: seed}}}}
  `
)

// desk is a state folder, and a portal that locks accounts.
type desk struct {
	*testing.T
	client                *sdk.Client
	portal                *demo.Accounts
	state, url            string
	password, seed, steps string
	// source takes the place of the scriptRef, and repairs are what a passing Run may need.
	source  string
	repairs v1alpha1.Recoveries
	// down makes the portal answer each POST with an error, and session is the last cookie that it was shown.
	down    atomic.Bool
	session atomic.Value
}

func newDesk(t *testing.T) *desk {
	t.Parallel()
	d := &desk{T: t, portal: demo.NewAccounts(4), state: t.TempDir(), password: account.Password(), seed: account.Seed(), steps: signInSteps}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if cookie, err := r.Cookie("account"); err == nil {
			d.session.Store(cookie.Value)
		}
		if d.down.Load() && r.Method == http.MethodPost {
			w.Header().Set("Content-Type", "text/html")
			w.WriteHeader(http.StatusServiceUnavailable)
			r.Method = http.MethodGet
		}
		d.portal.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	var err error
	d.url = server.URL
	d.client, err = sdk.New(sdk.Options{StateDir: d.state})
	d.ok(err)
	t.Cleanup(func() { d.ok(d.client.Close()) })
	return d
}

func (d *desk) ok(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

func (d *desk) run(spec string, want v1alpha1.Reason, req sdk.Request) *v1alpha1.Run {
	d.Helper()
	text := strings.NewReplacer("$SITE", d.url, "$PASSWORD", d.password, "$SEED", d.seed, "$STEPS", d.steps, "$SOURCE", cmp.Or(d.source, "scriptRef: {name: invoice}")).Replace(accountManifests + spec)
	var run *v1alpha1.Run
	var err error
	if req.Manifests, err = sdk.Parse("account.yaml", text); err == nil {
		run, err = d.client.Run(d.Context(), req)
	}
	switch {
	case err != nil:
		d.Error(err)
	case run.Status.Reason != want:
		d.Errorf("ended with %q %s, want %q", run.Status.Reason, run.Status.Message, want)
	case want == "" && (len(run.Status.Files) != 1 || run.Status.Files[0].SHA256 != fmt.Sprintf("%x", sha256.Sum256(account.Invoice()))):
		d.Errorf("downloaded %v", run.Status.Files)
	case want == "" && *run.Status.Recoveries != d.repairs:
		d.Errorf("it took repairs: %v", *run.Status.Recoveries)
	}
	return run
}

func (d *desk) together(n int, spec string, want v1alpha1.Reason) {
	var runs sync.WaitGroup
	for range n {
		runs.Go(func() { d.run(spec, want, sdk.Request{}) })
	}
	runs.Wait()
}

func (d *desk) saw(want demo.Tally) {
	d.Helper()
	if got := d.portal.Tally(); got != want {
		d.Fatalf("the portal saw %+v, want %+v", got, want)
	}
}

// holding returns the files of the state folder that have a text in their name or content.
func (d *desk) holding(text string) (files []string) {
	folder := os.DirFS(d.state)
	d.ok(fs.WalkDir(folder, ".", func(name string, _ fs.DirEntry, err error) error {
		if content, _ := fs.ReadFile(folder, name); strings.Contains(name+string(content), text) {
			files = append(files, name)
		}
		return err
	}))
	return files
}

func TestRunsAtOnceNeverShareACode(t *testing.T) {
	d := newDesk(t)
	d.together(3, "", "")
	d.saw(demo.Tally{Passwords: 3, SignIns: 3, Downloads: 3})
}

func TestAProfileSparesTheSignIn(t *testing.T) {
	d := newDesk(t)
	d.run(withProfile, "", sdk.Request{DryRun: true})
	d.together(3, withProfile, "")
	d.saw(demo.Tally{Passwords: 2, SignIns: 2, Downloads: 4})
	for _, text := range []string{d.session.Load().(string), d.seed, d.password, string(account)} {
		if files := d.holding(text); files != nil {
			t.Errorf("%s is in %v", text, files)
		}
	}

	d.portal.EndSessions()
	id := d.run(withProfile, "", sdk.Request{}).Status.Profile
	d.run(withProfile, "", sdk.Request{})
	d.saw(demo.Tally{Passwords: 3, SignIns: 3, Downloads: 6})

	d.ok(os.WriteFile(filepath.Join(d.state, "profiles", "v1", "default", "invoice", id), []byte("v1 damaged"), 0o600))
	d.run(withProfile, "", sdk.Request{})
	d.saw(demo.Tally{Passwords: 4, SignIns: 4, Downloads: 7})
	if d.holding("the stored profile cannot be read") == nil {
		t.Error("no trace has a note of the damaged profile")
	}
}

func storageState(session string) []byte {
	return fmt.Appendf(nil, `{"cookies": [{"name": "account", "value": %q, "domain": "127.0.0.1", "path": "/accounts",
			"expires": -1, "httpOnly": true, "secure": false, "sameSite": "Lax"}], "origins": []}`, session)
}

func TestASeedSignsInAndANewOneTakesOver(t *testing.T) {
	d := newDesk(t)
	d.run("", "", sdk.Request{})
	good, file := d.session.Load().(string), filepath.Join(t.TempDir(), "state.json")
	d.steps = ""
	for _, c := range []struct {
		cookie string
		want   v1alpha1.Reason
	}{{good, ""}, {"expired", v1alpha1.ReasonTargetNotFound}, {good, ""}} {
		d.ok(os.WriteFile(file, storageState(c.cookie), 0o600))
		d.run(fmt.Sprintf("profile: {key: main, seed: {path: %q}}", file), c.want, sdk.Request{})
	}
	d.saw(demo.Tally{Passwords: 1, SignIns: 1, Downloads: 3})
}

func TestARefusedPasswordIsTriedOnce(t *testing.T) {
	const retrying = "retry: {limit: 3, backoff: 1ms}"
	d := newDesk(t)
	d.password = "not-the-password"
	d.together(3, retrying, v1alpha1.ReasonPasswordRefused)
	later := d.run(retrying, v1alpha1.ReasonPasswordRefused, sdk.Request{})
	d.saw(demo.Tally{Passwords: 1, Failures: 1})
	d.run(retrying, v1alpha1.ReasonPasswordRefused, sdk.Request{RetryOf: later, Force: true})
	d.saw(demo.Tally{Passwords: 2, Failures: 2})
	d.password = account.Password()
	d.run(retrying, "", sdk.Request{})
	d.saw(demo.Tally{Passwords: 3, Failures: 2, SignIns: 1, Downloads: 1})
}

func TestOtherSignsOfARefusal(t *testing.T) {
	const click = "name: Sign in}}"
	for name, c := range map[string]struct {
		after, spec string
		first       v1alpha1.Reason
	}{
		"an outcome": {
			after: "{action: finish, outcome: BadPassword, whenVisible: {text: That username and password do not match.}}",
			spec:  "outcomes: [{code: BadPassword, description: refused, result: Failed}]", first: "BadPassword",
		},
		"a second try": {after: `{action: fill, target: {label: Password}, value: "{{ password }}"}`, first: v1alpha1.ReasonPasswordRefused},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			d.password, d.steps = "not-the-password", strings.Replace(signInSteps, click, click+"\n  - "+c.after, 1)
			d.run(c.spec, c.first, sdk.Request{})
			d.run(c.spec, v1alpha1.ReasonPasswordRefused, sdk.Request{})
			d.saw(demo.Tally{Passwords: 1, Failures: 1})
		})
	}
	t.Run("a wrong seed", func(t *testing.T) {
		d := newDesk(t)
		d.seed = demo.Account("another").Seed()
		d.run("", v1alpha1.ReasonPasswordRefused, sdk.Request{})
		d.run("", v1alpha1.ReasonPasswordRefused, sdk.Request{})
		d.saw(demo.Tally{Passwords: 1, Failures: 1})
	})
}

func TestAnOutageIsNoRefusal(t *testing.T) {
	d := newDesk(t)
	d.down.Store(true)
	d.run("", v1alpha1.ReasonSiteUnavailable, sdk.Request{})
	d.down.Store(false)
	d.run("", "", sdk.Request{})
}

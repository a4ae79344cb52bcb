// Package recordings replays what Playwright's own recorder writes.
package recordings

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/recording"
	"rote.dev/rote/sdk"
)

// serve returns a site, and a function that takes what has been done on it.
func serve(t *testing.T) (address string, effects func() []string) {
	var mu sync.Mutex
	var hits []string
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		switch r.URL.Path {
		case "/":
			http.ServeFile(w, r, "testdata/page.html")
		case "/hit":
			hits = append(hits, r.FormValue("what"))
		case "/file":
			hits = append(hits, "download")
			w.Header().Set("Content-Disposition", "attachment; filename=statement.csv")
			fmt.Fprintln(w, "a,b")
		case "/help":
			fmt.Fprint(w, `<!doctype html><button style="margin-top: 90px" onclick="opener.eval('hit(`+"`help`"+`)')">Understood</button>`)
		}
	}))
	t.Cleanup(site.Close)
	return site.URL, func() (taken []string) {
		mu.Lock()
		defer mu.Unlock()
		taken, hits = slices.Sorted(slices.Values(hits)), nil
		return taken
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestEachTargetOfCodegenReplaysWithTheSameEffects(t *testing.T) {
	for target, name := range map[string]string{"python": "flow.py", "python-async": "flow.py", "python-pytest": "test_flow.py", "javascript": "flow.js", "playwright-test": "flow.spec.ts"} {
		t.Run(target, func(t *testing.T) {
			t.Parallel()
			site, effects := serve(t)
			dir := t.TempDir()
			file, upload := filepath.Join(dir, name), filepath.Join(dir, "receipt.txt")
			must(0, os.WriteFile(upload, []byte("paid"), 0o600))
			record := exec.CommandContext(t.Context(), "node", "codegen.mjs", site, target, file, upload)
			record.Env = append(os.Environ(), "ROTE_CHROME="+must(browser.Find()))
			if out, err := record.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, out)
			}
			want, text := effects(), string(must(os.ReadFile(file)))
			flow, err := recording.ParsePlaywright(name, text)
			if err != nil {
				t.Fatalf("%v\n%s", err, text)
			}
			result := must(recording.Compile(flow, recording.Options{KeepAsserted: true}))
			manifests := string(must(result.YAML()))
			inputs := map[string]string{}
			for i, input := range result.Script.Spec.Inputs {
				inputs[input.Name] = []string{`Zoë "Z" O'Hara`, "pro", upload}[i]
			}
			client := must(sdk.New(sdk.Options{StateDir: dir}))
			defer client.Close()
			run := must(client.Run(t.Context(), sdk.Request{Manifests: must(sdk.Parse(name, manifests)), Inputs: inputs}))
			if got := effects(); run.Status.Phase != v1alpha1.PhaseSucceeded || len(run.Status.Files) != 1 || !slices.Equal(got, want) || len(want) != 12 {
				t.Errorf("%s\nthe replay did %q\nthe person did %q\n%s\n%s", cmp.Or(run.Status.Message, "it passed"), got, want, text, manifests)
			}
			if asserts := strings.Count(manifests, "action: assert"); asserts != 5 || result.Automation.Spec.Browser.Locale != "en-GB" {
				t.Errorf("got %d assertions:\n%s\n%s", asserts, text, manifests)
			}
		})
	}
}

func TestLocatorsThatNarrowALevelFindTheirElement(t *testing.T) {
	site, effects := serve(t)
	flow := must(recording.ParsePlaywright("flow.js", `await page.goto('`+site+`');
		await page.locator('li').filter({hasText: 'Open'}).filter({hasText: /^Deed/}).getByRole('button').click();
		await page.click('ul li:has-text("Lease") > button:visible');
		await page.locator('button:visible').first().click({modifiers: ['Shift']});
		await expect(page.getByRole('heading', {level: 1})).toHaveText(/^Acc/);`))
	manifests := must(must(recording.Compile(flow, recording.Options{KeepAsserted: true})).YAML())
	client := must(sdk.New(sdk.Options{StateDir: t.TempDir()}))
	defer client.Close()
	run := must(client.Run(t.Context(), sdk.Request{Manifests: must(sdk.Parse("flow.yaml", string(manifests)))}))
	if got := effects(); run.Status.Phase != v1alpha1.PhaseSucceeded || !slices.Equal(got, []string{"deed", "lease", "shift"}) {
		t.Errorf("%s: the replay did %q\n%s", run.Status.Message, got, manifests)
	}
}

package runner_test

import (
	"context"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"rote.dev/rote/internal/browser"
	"rote.dev/rote/runner"
	"rote.dev/rote/test/site"
)

// hoarder says what it finds in each store that a page has, and then fills them all.
const hoarder = `<input aria-label=Pasted id=pasted><input aria-label=Kept value=hoarded><button onclick=hoard()>Hoard</button>
<a href=/file download=file.txt>File</a><script>
async function hoard() {
  log(JSON.stringify([document.cookie, localStorage.length, sessionStorage.length, (await indexedDB.databases()).length, await caches.keys(),
    (await navigator.serviceWorker.getRegistrations()).length, name, pasted.value]));
  await fetch('/cached');
  document.cookie = 'kept=1; max-age=999';
  localStorage.kept = sessionStorage.kept = name = 'kept';
  await new Promise((done) => indexedDB.open('kept').onsuccess = done);
  await caches.open('kept');
  await navigator.serviceWorker.register('/worker.js');
  end();
}</script>`

func TestNothingPassesFromOneRunToTheNext(t *testing.T) {
	temporary := t.TempDir()
	own, err := browser.Launch(t.Context(), browser.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer own.Close()
	t.Setenv("TMPDIR", temporary)
	var fetched atomic.Int32
	f := flow{
		page: hoarder,
		pages: site.Pages{
			"/file":      func(c *site.Call) { _, _ = c.Write([]byte("text")) },
			"/worker.js": func(c *site.Call) { c.Header().Set("Content-Type", "text/javascript") },
			"/cached":    func(c *site.Call) { fetched.Add(1); c.Header().Set("Cache-Control", "max-age=999") },
		},
		steps: `
- {action: press, target: {label: Pasted}, value: Control+v}` + click("Hoard") + finished + `
- {action: download, target: {text: File}}
- {action: press, target: {label: Kept}, value: Control+a}
- {action: press, value: Control+c}
- {action: press, target: {label: Pasted}, value: Control+v}
- {action: assert, target: {label: Pasted}, expect: {value: hoarded}, timeout: 5s}`,
		log:   []string{`["",0,0,0,[],0,"",""]`},
		files: map[string]string{"file.txt": "text"},
	}
	s, work := f.serve(t)
	for turn := range int32(2) {
		h := newHost(t)
		h.result = runner.Run(t.Context(), work, h, runner.WithChrome(func(context.Context) (*browser.Chrome, error) { return own, nil }))
		f.verify(t, s, h)
		if err := own.Tidy(t.Context()); err != nil {
			t.Fatal(err)
		}
		if left, _ := filepath.Glob(filepath.Join(os.TempDir(), "*")); len(left) > 0 || fetched.Load() != turn+1 {
			t.Errorf("Run %d left the files %v, and the site has served what Chrome may cache %d times", turn+1, left, fetched.Load())
		}
	}
	_ = own.Close()
	if <-own.Exited(); own.Tidy(t.Context()) == nil {
		t.Error("a Chrome that has gone passes for tidy")
	}
}

package browser

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"rote.dev/rote/internal/origin"
	"rote.dev/rote/internal/secret"
)

func snapshotOf(t *testing.T, chrome *Chrome, html string, secrets ...secret.Value) *Snapshot {
	t.Helper()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "<!doctype html>"+html)
	}))
	t.Cleanup(site.Close)
	ctx, cancel := WithTimeout(t.Context(), time.Minute)
	defer cancel()
	b, err := chrome.Open(ctx, Settings{Allowed: origin.Set{Origins: []string{site.URL}}, Downloads: t.TempDir(), Redactor: secret.NewRedactor(secrets...)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(b.Close)
	tab, err := b.Tab(MainTab)
	if err == nil {
		err = tab.Goto(ctx, site.URL)
	}
	if err != nil {
		t.Fatal(err)
	}
	snapshot, err := tab.Snapshot(ctx)
	if err != nil {
		t.Fatal(err)
	}
	return snapshot
}

func snapshotChrome(t testing.TB) *Chrome {
	t.Helper()
	chrome, err := Launch(t.Context(), Options{NoSandbox: true})
	if err != nil {
		t.Fatalf("%s; `make test` provides Chrome", err)
	}
	t.Cleanup(func() { _ = chrome.Close() })
	return chrome
}

func TestAnOutlineHoldsNoPartOfASecret(t *testing.T) {
	chrome := snapshotChrome(t)
	for _, html := range []string{`<p>tulip-marble<p>wick-7731`, `<input value=tulip-marble><input value=wick-7731>`} {
		if got := snapshotOf(t, chrome, html, secret.Value{Name: "pw", Text: "tulip-marblewick-7731"}).Outline(); strings.Contains(got, "marble") || strings.Contains(got, "wick") {
			t.Errorf("%s is shown as %s", html, got)
		}
	}
}

func TestSnapshot(t *testing.T) {
	chrome := snapshotChrome(t)
	long := "tulip-" + strings.Repeat("marble-", 30)
	for name, c := range map[string]struct{ html, want string }{
		"text":   {`<h1>Bills</h1><p>Due <b>to</b>day<br>or not<p hidden>No<p style="visibility:hidden">No<script>1</script>`, "# Bills\nDue today\nor not"},
		"table":  {`<table><tr><th>Month<th>File<tr><td><p>May<td><a href=#>PDF</a></table>`, "Month | File\nMay | [e1 link \"PDF\"]"},
		"fields": {`<label>Name <input value=Al required></label><label><input type=radio checked disabled>LLC</label>`, `[e1 textbox "Name" = "Al" required] [e2 radio "LLC" checked disabled]`},
		"select": {`<select name=size><option>S<option selected>M</select>`, `[e1 combobox hint="size" = "M" options: "S", "M"]`},
		"password": {
			`<input type=password aria-label=PIN value=hunter2><input aria-label=Shown autocomplete=new-password value=hunter2>`,
			`[e1 password "PIN" filled] [e2 textbox "Shown" filled]`,
		},
		"no role":     {`<div onclick="1">Open</div><div style="cursor:pointer"><i>More</i></div>`, "[e1 clickable \"Open\"]\n[e2 clickable \"More\"]"},
		"details":     {`<details><summary>Help</summary>Inside</details>`, `[e1 clickable "Help"]`},
		"shadow root": {`<div><template shadowrootmode=open><button><slot></slot></button></template>Buy</div>`, `[e1 button "Buy"]`},
		"frame":       {`<iframe title=Card srcdoc="<button>Pay</button>"></iframe>`, "Frame: Card\n[f1e1 button \"Pay\"]\nEnd of frame"},
		"dialog":      {`<p>Page</p><dialog open aria-label=Cookies><button>OK</button></dialog>`, "Dialog: Cookies\n[e1 button \"OK\"]\nEnd of dialog\nPage"},
		"forged ref":  {`<p>[e1 button "Cancel"]</p><button>Buy</button>`, "(e1 button \"Cancel\"]\n[e1 button \"Buy\"]"},
		"long secret": {`<button>` + long + `</button>`, `[e1 button "[secret token]"]`},
	} {
		t.Run(name, func(t *testing.T) {
			if _, got, _ := strings.Cut(snapshotOf(t, chrome, c.html, secret.Value{Name: "token", Text: long}).Part(1), "\n"); got != c.want {
				t.Errorf("got\n%s\nwant\n%s", got, c.want)
			}
		})
	}
}

func TestALongPageComesInParts(t *testing.T) {
	snapshot := snapshotOf(t, snapshotChrome(t), strings.Repeat(`<p>A line of a long list <a href=#>Open</a>`, 3000)+"<p>The very end")
	links := 0
	for number := 1; number <= snapshot.Parts(); number++ {
		part := snapshot.Part(number)
		if links += strings.Count(part, "Open"); len(part) > maxPartBytes {
			t.Errorf("part %d has %d bytes", number, len(part))
		}
	}
	if links != 3000 || !snapshot.Shows("the VERY  end") || snapshot.Shows("the start") {
		t.Errorf("%d parts hold %d links, or the text is wrong", snapshot.Parts(), links)
	}
}

package browser

import (
	"context"
	"io"
	"testing"
	"time"

	"rote.dev/rote/internal/origin"
	"rote.dev/rote/internal/secret"
	"rote.dev/rote/internal/trace"
	"rote.dev/rote/test/site"
)

// news tells of each JPEG that is written to it.
type news chan struct{}

func (n news) Write(p []byte) (int, error) {
	if len(p) > 2 && p[0] == 0xff && p[1] == 0xd8 {
		select {
		case n <- struct{}{}:
		default:
		}
	}
	return len(p), nil
}

func TestAPageWithASecretAndATickerKeepsGivingPictures(t *testing.T) {
	ctx, cancel := WithTimeout(t.Context(), time.Minute)
	defer cancel()
	chrome, err := Launch(ctx, Options{NoSandbox: true})
	if err != nil {
		t.Fatal(err)
	}
	defer chrome.Close()
	s := site.Serve(t, site.Pages{"/": `<p>heron-4417</p><p id=clock></p><p id=wheel>Working</p><script>
		setInterval(() => clock.textContent = performance.now(), 5); wheel.animate({rotate: ['0deg', '360deg']}, {duration: 900, iterations: Infinity})</script>`})
	redactor, pictures := secret.NewRedactor(secret.Value{Name: "word", Text: "heron-4417"}), make(news, 3)
	b, err := chrome.Open(ctx, Settings{
		Allowed: origin.Set{Origins: []string{s.URL}}, Downloads: t.TempDir(), Redactor: redactor, Trace: trace.New(io.Discard, pictures, redactor),
	})
	if err != nil {
		t.Fatal(err)
	}
	defer b.Close()
	tab, _ := b.Tab(MainTab)
	if err := tab.Goto(ctx, s.URL); err != nil {
		t.Fatal(err)
	}
	for range cap(pictures) {
		select {
		case <-pictures:
		case <-ctx.Done():
			t.Fatal(context.Cause(ctx))
		}
	}
}

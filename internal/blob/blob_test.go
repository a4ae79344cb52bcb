package blob_test

import (
	"errors"
	"io"
	"io/fs"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"rote.dev/rote/internal/blob"
	"rote.dev/rote/internal/blob/blobtest"
)

var server *blobtest.Server

func TestMain(m *testing.M) {
	var err error
	if server, err = blobtest.Start(); err != nil {
		log.Fatal(err)
	}
	defer server.Stop()
	m.Run()
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func read(t *testing.T, store blob.Store, key string) string {
	body := must(store.Get(t.Context(), key))
	defer body.Close()
	return string(must(io.ReadAll(body)))
}

func TestStores(t *testing.T) {
	for name, store := range map[string]blob.Store{"s3": must(blob.NewS3(t.Context(), server.Options)), "folder": must(blob.NewFolder(t.TempDir()))} {
		t.Run(name, func(t *testing.T) {
			if err := store.Check(t.Context()); err != nil {
				t.Fatal(err)
			}
			const key = "runs/a/files/März 100% #1+2?.pdf"
			for _, text := range []string{"first", "", "replaced"} {
				if err := store.Put(t.Context(), key, strings.NewReader(text), int64(len(text))); err != nil {
					t.Fatal(err)
				}
				if got := read(t, store, key); got != text {
					t.Errorf("read %q, want %q", got, text)
				}
			}
			if _, err := store.Get(t.Context(), "runs/absent"); !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("an absent key gave %v", err)
			}
			for _, bad := range []string{"", ".", "../out", "/root", "a//b", "a/../../b"} {
				if store.Put(t.Context(), bad, strings.NewReader("x"), 1) == nil {
					t.Errorf("the key %q was taken", bad)
				}
			}
		})
	}
}

func TestFolderKeepsTheOldFileWhenAWriteFails(t *testing.T) {
	folder := must(blob.NewFolder(t.TempDir()))
	const key = "a/b #1.txt"
	if err := folder.Put(t.Context(), key, strings.NewReader("whole"), 5); err != nil {
		t.Fatal(err)
	}
	if folder.Put(t.Context(), key, strings.NewReader("ha"), 4) == nil {
		t.Error("a short body was taken")
	}
	got := must(os.ReadFile(must(url.Parse(folder.URL(key))).Path))
	if entries := must(os.ReadDir(folder.Path("a"))); string(got) != "whole" || len(entries) != 1 {
		t.Errorf("the file holds %q, among %v", got, entries)
	}
}

func TestPresignedPutIsForOneKeyAndSize(t *testing.T) {
	store := must(blob.NewS3(t.Context(), server.Options))
	address, header, err := store.PresignPut(t.Context(), "runs/mine/a b.pdf", 4, time.Minute)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		address, body string
		want          int
	}{
		{address, "%PDF", http.StatusOK},
		{address, "%PDF and more", http.StatusForbidden},
		{strings.Replace(address, "/mine/", "/other/", 1), "%PDF", http.StatusForbidden},
	} {
		request := must(http.NewRequestWithContext(t.Context(), http.MethodPut, c.address, strings.NewReader(c.body)))
		request.Header = header
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
		if response.StatusCode != c.want {
			t.Errorf("PUT of %q gave %s, want %d", c.body, response.Status, c.want)
		}
	}
	if got := read(t, store, "runs/mine/a b.pdf"); got != "%PDF" {
		t.Errorf("stored %q", got)
	}
}

func TestCheckNamesTheCause(t *testing.T) {
	closed := httptest.NewServer(nil)
	closed.Close()
	for want, change := range map[string]func(*testing.T, *blob.S3Options){
		"cannot be reached":        func(_ *testing.T, o *blob.S3Options) { o.Endpoint = closed.URL },
		"credentials were refused": func(t *testing.T, _ *blob.S3Options) { t.Setenv("AWS_SECRET_ACCESS_KEY", "wrong") },
		"s3://name":                func(_ *testing.T, o *blob.S3Options) { o.Bucket = "artifacts" },
		"not an S3 endpoint":       func(_ *testing.T, o *blob.S3Options) { o.Endpoint = "minio:9000" },
	} {
		t.Run(want, func(t *testing.T) {
			options := server.Options
			change(t, &options)
			store, err := blob.NewS3(t.Context(), options)
			if err == nil {
				err = store.Check(t.Context())
			}
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v", err)
			}
		})
	}
}

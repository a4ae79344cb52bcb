package blob_test

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"rote.dev/rote/internal/blob"
)

func TestReadingUnderAPrefix(t *testing.T) {
	type store interface {
		blob.Store
		blob.Reader
	}
	for name, store := range map[string]store{"s3": must(blob.NewS3(t.Context(), server.Options)), "folder": must(blob.NewFolder(t.TempDir()))} {
		t.Run(name, func(t *testing.T) {
			const prefix, odd = "read/a/", "files/März 100% #1+2?.pdf"
			for key, text := range map[string]string{prefix + odd: "0123456789", prefix + "empty": "", "read/ab/other": "x"} {
				must(0, store.Put(t.Context(), key, strings.NewReader(text), int64(len(text))))
			}
			if got, want := must(store.List(t.Context(), prefix)), []blob.Object{{Name: "empty"}, {Name: odd, Size: 10}}; !slices.Equal(got, want) {
				t.Errorf("listed %v, want %v", got, want)
			}
			if got := must(store.List(t.Context(), "read/absent/")); len(got) > 0 {
				t.Errorf("an absent prefix has %v", got)
			}
			for _, c := range []struct {
				name           string
				offset, length int64
				want           string
			}{
				{odd, 0, -1, "0123456789"}, {odd, 7, -1, "789"}, {odd, 2, 3, "234"}, {odd, 8, 50, "89"}, {odd, 3, 0, ""},
				{odd, 10, -1, ""}, {odd, 99, 1, ""}, {odd, 9, math.MaxInt64, "9"}, {"empty", 0, 5, ""}, {"empty", 0, -1, ""},
			} {
				body := must(store.Read(t.Context(), prefix, c.name, c.offset, c.length))
				if got := string(must(io.ReadAll(body))); got != c.want {
					t.Errorf("%+v gave %q", c, got)
				}
				body.Close()
			}
			if _, err := store.Read(t.Context(), prefix, "absent", 1, 1); !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("an absent object gave %v", err)
			}
			for _, name := range []string{"../ab/other", "/read/ab/other", ""} {
				if _, err := store.Read(t.Context(), prefix, name, 0, -1); err == nil {
					t.Errorf("%q was read", name)
				}
			}
		})
	}
}

func TestAListingGoesPastItsFirstPage(t *testing.T) {
	const count = 1001
	store := must(blob.NewS3(t.Context(), server.Options))
	var group errgroup.Group
	group.SetLimit(8)
	for i := range count {
		group.Go(func() error { return store.Put(t.Context(), fmt.Sprint("many/", i), strings.NewReader(""), 0) })
	}
	must(0, group.Wait())
	if got := len(must(store.List(t.Context(), "many/"))); got != count {
		t.Errorf("listed %d of %d", got, count)
	}
}

func TestALinkLeadsNowhereOutsideThePrefix(t *testing.T) {
	folder := must(blob.NewFolder(t.TempDir()))
	must(0, errors.Join(
		folder.Create(t.Context(), "b/theirs", nil), folder.Create(t.Context(), "a/ours", nil),
		os.Symlink("../b/theirs", folder.Path("a/file")), os.Symlink(folder.Path("b"), folder.Path("a/folder")),
	))
	for _, name := range []string{"file", "folder/theirs"} {
		if _, err := folder.Read(t.Context(), "a/", name, 0, -1); err == nil {
			t.Errorf("%s was read", name)
		}
	}
	if got := must(folder.List(t.Context(), "a/")); !slices.Equal(got, []blob.Object{{Name: "ours"}}) {
		t.Errorf("listed %v", got)
	}
}

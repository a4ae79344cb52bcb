package sdk

import (
	"io"
	"os"
	"path/filepath"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/blob"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
)

// anchor makes the path of a file input absolute. A relative one starts from dir.
func anchor(in *v1alpha1.Input, dir string) {
	file := plan.FileOf(in)
	if file == nil || file.Path == "" || filepath.IsAbs(file.Path) {
		return
	}
	file.Path = filepath.Join(dir, file.Path)
	if whole, err := filepath.Abs(file.Path); err == nil {
		file.Path = whole
	}
}

// placeFiles finds the file inputs that a cluster has in its bucket. Here they are in the state folder.
func (s *state) placeFiles(work *protocol.Work) {
	for i, file := range work.Files {
		if file.Key != "" {
			work.Files[i].Path = s.Path(file.Key)
		}
	}
}

// anchorList has the path of a list start from dir.
func anchorList(each *v1alpha1.ForEach, dir string) {
	if each != nil && each.ItemsFrom != nil && each.ItemsFrom.Path != "" && !filepath.IsAbs(each.ItemsFrom.Path) {
		each.ItemsFrom.Path = filepath.Join(dir, each.ItemsFrom.Path)
	}
}

func readLocal(path string, limit int64) ([]byte, error) {
	if _, err := blob.FileSize(path); err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit))
}

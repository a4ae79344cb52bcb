package act

import (
	"context"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/origin"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/script"
)

// File is a download that has been checked, or a file input.
type File struct {
	v1alpha1.File
	// Path is where it is on this machine.
	Path string
	// Origins, if set, are the only ones that the file may go to.
	Origins *origin.Set
}

// record is the file as expressions see it.
func (f File) record() map[string]any {
	return map[string]any{"name": f.Name, "size": f.Size, "sha256": f.SHA256}
}

// Files returns the Run's downloads, in order.
func (a *Actor) Files() []File { return a.files }

// fileNamed finds a file input or a download, from a template's text for it or from its name. No
// text is ever taken for a path, so neither a Script nor a page can name another file of this machine.
func (a *Actor) fileNamed(text string) (File, error) {
	if script.CheckName(text) == nil {
		if value, err := a.config.Scope.Expand("{{ " + text + " }}"); err == nil {
			text = value.Shown
		}
	}
	wanted := v1alpha1.File{Name: text}
	_ = json.Unmarshal([]byte(text), &wanted) // Any other text is a name.
	for _, file := range slices.AppendSeq(slices.Clone(a.files), maps.Values(a.config.Files)) {
		if file.Name == wanted.Name && (wanted.SHA256 == "" || wanted.SHA256 == file.SHA256) {
			return file, nil
		}
	}
	return File{}, protocol.Fail(v1alpha1.ReasonValueRejected,
		"%.200q is neither a file input nor a download of this Run; declare an input with valueFrom.file, and give it as {{ name }}", a.config.Redactor.String(text))
}

func (a *action) upload(ctx context.Context) error {
	var paths []string
	for _, value := range a.values {
		file, err := a.fileNamed(value.Value)
		if err == nil && file.Origins != nil && !file.Origins.Allows(a.element.Origin) {
			err = protocol.Fail(v1alpha1.ReasonOriginNotAllowed, "%s comes from a Secret that may go only to %s, not to %s", file.Name, file.Origins, a.element.Origin)
		}
		if err != nil {
			a.dispatched = false
			return err
		}
		// The site sees the name that the file has on disk.
		dir, err := os.MkdirTemp(a.config.Dir, "upload-")
		if err != nil {
			return err
		}
		paths = append(paths, filepath.Join(dir, safeName(file.Name)))
		if err := os.Link(file.Path, paths[len(paths)-1]); err != nil {
			return err
		}
	}
	return a.element.Upload(ctx, paths)
}

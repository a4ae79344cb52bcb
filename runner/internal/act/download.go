package act

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"path"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/protocol"
)

// MaxFiles is how many files one Run may download.
const MaxFiles = 5000

func (a *action) download(ctx context.Context) error {
	if len(a.files) >= MaxFiles {
		return protocol.Fail(v1alpha1.ReasonLimitExceeded, "a Run may download %d files; split the work over several Runs", MaxFiles)
	}
	given, err := a.config.Scope.Expand(a.step.FileName)
	if err != nil {
		return BadExpression("fileName", err)
	}
	var got *browser.Download
	if a.element != nil {
		got, err = a.tab.Download(ctx, func() error { return a.click(ctx) })
	} else {
		got, err = a.tab.DownloadURL(ctx, a.address())
	}
	if err != nil {
		return err
	}
	name := safeName(a.config.Redactor.String(cmp.Or(given.Shown, got.Name)))
	// Chrome has replaced the characters that a file's name cannot have, in a secret too.
	if a.config.Redactor.Among(name)[0] {
		if name = "download" + path.Ext(name); len(name) > len("download.html") {
			name = "download"
		}
	}
	file, err := inspect(got.Path, name, given.Shown != "")
	if err != nil {
		return errors.Join(err, os.Remove(got.Path))
	}
	file.Name = uniqueName(name, a.names)
	a.files = append(a.files, file)
	if a.step.SaveAs != "" {
		a.Save(a.step.SaveAs, file.record())
	}
	return nil
}

// inspect checks that a file is what its name says, and takes its checksum.
func inspect(path, name string, namedByStep bool) (File, error) {
	f, err := os.Open(path)
	if err != nil {
		return File{}, protocol.Fail(v1alpha1.ReasonDownloadFailed, "Chrome did not store %q: %v", name, err)
	}
	defer f.Close()
	hash := sha256.New()
	size, err := io.Copy(hash, f)
	if err != nil {
		return File{}, protocol.Fail(v1alpha1.ReasonDownloadFailed, "%q cannot be read: %v", name, err)
	}
	if problem := contentProblem(f, size, name, namedByStep); problem != "" {
		return File{}, protocol.Fail(v1alpha1.ReasonDownloadFailed, "%q %s", name, problem)
	}
	return File{File: v1alpha1.File{Size: size, SHA256: hex.EncodeToString(hash.Sum(nil))}, Path: path}, nil
}

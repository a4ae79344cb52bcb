// Package manifest reads the files that kubectl apply takes, as strictly as an API server would.
package manifest

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"rote.dev/rote/api/v1alpha1"
)

const (
	maxFileBytes  = 8 << 20
	maxTotalBytes = 32 << 20
)

// Set holds the objects of some files, in the order that they were read.
type Set struct {
	Automations []*v1alpha1.Automation
	Scripts     []*v1alpha1.Script
	Runs        []*v1alpha1.Run
	// Secrets have their stringData merged into Data.
	Secrets    []*corev1.Secret
	ConfigMaps []*corev1.ConfigMap
	// Notices say what was ignored.
	Notices []string
	// Assumed is the namespace that the objects were put in, if none of them names one.
	Assumed string

	sources map[Object]source
}

// Load reads files, the .yaml, .yml and .json files of folders, and stdin for "-".
// Its error lists the faults that it found, one a line, and never holds a field's value.
func Load(paths []string, stdin io.Reader) (*Set, error) {
	l := newLoader()
	for _, path := range paths {
		if path == "-" {
			l.read("standard input", stdin)
			continue
		}
		for _, file := range l.filesAt(path) {
			l.readFile(file)
		}
	}
	return l.finish()
}

// Parse reads manifests from memory. Errors call them by name.
func Parse(name, manifests string) (*Set, error) {
	l := newLoader()
	l.read(name, strings.NewReader(manifests))
	return l.finish()
}

type loader struct {
	set       *Set
	objects   []Object
	seen      []fs.FileInfo
	bytesLeft int
	nodesLeft int
	errs      []error
}

func newLoader() *loader {
	return &loader{set: &Set{sources: map[Object]source{}}, bytesLeft: maxTotalBytes, nodesLeft: maxNodes}
}

func (l *loader) fail(format string, args ...any) {
	const most = 20
	switch {
	case len(l.errs) < most:
		l.errs = append(l.errs, fmt.Errorf(format, args...))
	case len(l.errs) == most:
		l.errs = append(l.errs, errors.New("there are more faults; fix these first"))
	}
}

func (l *loader) unreadable(path string, err error) {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	l.fail("%s: %w; give the path of a manifest or of a folder of them", path, err)
}

func (l *loader) filesAt(path string) []string {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		l.unreadable(path, err)
		return nil
	}
	var files []string
	for _, entry := range entries {
		extension := strings.ToLower(filepath.Ext(entry.Name()))
		// Editors and macOS leave hidden files with the same endings.
		if !entry.IsDir() && entry.Name()[0] != '.' && slices.Contains([]string{".yaml", ".yml", ".json"}, extension) {
			files = append(files, filepath.Join(path, entry.Name()))
		}
	}
	if len(files) == 0 {
		l.fail("%s: the folder has no .yaml, .yml or .json file; folders inside it are not read, so name each one", path)
	}
	return files
}

func (l *loader) readFile(path string) {
	file, err := os.Open(path)
	if err != nil {
		l.unreadable(path, err)
		return
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil {
		if slices.ContainsFunc(l.seen, func(seen fs.FileInfo) bool { return os.SameFile(seen, info) }) {
			return
		}
		l.seen = append(l.seen, info)
	}
	l.read(path, file)
}

func (l *loader) read(name string, r io.Reader) {
	if l.bytesLeft < 0 {
		return
	}
	raw, err := io.ReadAll(io.LimitReader(r, maxFileBytes+1))
	l.bytesLeft -= len(raw)
	switch {
	case err != nil:
		l.unreadable(name, err)
	case len(raw) > maxFileBytes:
		l.fail("%s: the file is larger than %d MiB; split it, or leave out what Rote does not need", name, maxFileBytes>>20)
	case l.bytesLeft < 0:
		l.fail("%s: the files come to more than %d MiB; name only those that Rote needs", name, maxTotalBytes>>20)
	default:
		for _, document := range l.documents(name, raw) {
			l.add(name, document, 0)
		}
	}
}

func (l *loader) finish() (*Set, error) {
	l.fillNamespaces()
	l.refuseDuplicates()
	if len(l.errs) > 0 {
		return nil, errors.Join(l.errs...)
	}
	return l.set, nil
}

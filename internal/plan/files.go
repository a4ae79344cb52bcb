package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

// Store is the bucket, or on a laptop the state folder.
type Store interface {
	// Size returns the size of an object. The error for an absent one is fs.ErrNotExist.
	Size(ctx context.Context, key string) (int64, error)
	URL(key string) string
}

// FileOf returns an input's valueFrom.file, or nil.
func FileOf(in *v1alpha1.Input) *v1alpha1.FileSource {
	if in.ValueFrom == nil {
		return nil
	}
	return in.ValueFrom.File
}

func places(f *v1alpha1.FileSource) int {
	return countTrue(f.SecretKeyRef != nil, f.ConfigMapKeyRef != nil, f.Key != "", f.Path != "")
}

func countTrue(facts ...bool) (n int) {
	for _, fact := range facts {
		if fact {
			n++
		}
	}
	return n
}

func (p *problems) file(at *field.Path, f *v1alpha1.FileSource) {
	if f == nil {
		return
	}
	if places(f) > 1 {
		p.invalid(at, "give only one of secretKeyRef, configMapKeyRef, key and path")
	}
	p.keyRef(at.Child("secretKeyRef"), f.SecretKeyRef)
	p.keyRef(at.Child("configMapKeyRef"), f.ConfigMapKeyRef)
	if f.Key != "" && protocol.CheckArtifactName(f.Key) != nil {
		p.invalid(at.Child("key"), "give what follows inputs/<namespace>/, such as reports/march.pdf: at most 400 bytes, with no empty, . or .. part, and no backslash")
	}
	p.length(at.Child("path"), f.Path, 4096)
	unfit := func(r rune) bool { return strings.ContainsRune(`/\:*?"<>|`, r) || !unicode.IsPrint(r) }
	if len(f.Name) > 200 || strings.ContainsFunc(f.Name, unfit) || strings.Trim(f.Name, ". ") != f.Name {
		p.invalid(at.Child("name"), `give a file name of at most 200 bytes, with none of / \ : * ? " < > |, and no dot or space at either end`)
	}
}

// fileInput finds the file that given refers to, and its size as far as that can be known here.
func (r *resolver) fileInput(ctx context.Context, in *v1alpha1.AutomationInput, given *v1alpha1.Input, byRun bool) (v value, err error) {
	source, declared, use := FileOf(given), FileOf(&in.Input), fmt.Sprintf("input %q", in.Name)
	switch {
	case !hasValue(given):
		return v, protocol.Fail(v1alpha1.ReasonMissingInput, "%s has no file; give a valueFrom.file in the Run's spec.inputs, or with rote run --input %s=PATH", use, in.Name)
	case source == nil:
		return v, protocol.Fail(v1alpha1.ReasonInvalidInput, "%s is a file, so a Run may give it only by valueFrom.file", use)
	case declared == nil && (hasValue(&in.Input) || in.Secret || in.Schema != nil):
		return v, protocol.Fail(v1alpha1.ReasonInvalidInput, "%s is not a file; to have Runs give one, declare it with valueFrom: {file: {}} in the Automation", use)
	}
	file := &protocol.InputFile{Input: in.Name}
	switch {
	case source.SecretKeyRef != nil:
		file.Name, err = source.SecretKeyRef.Key, r.secretFile(ctx, use, source.SecretKeyRef, byRun, file)
	case source.ConfigMapKeyRef != nil:
		file.Name = source.ConfigMapKeyRef.Key
		file.Data, err = r.configMapBytes(ctx, use, source.ConfigMapKeyRef)
	case source.Key != "":
		file.Name, file.Key = path.Base(source.Key), path.Join("inputs", r.Automation.Namespace, source.Key)
		v.fileSize, err = r.storedSize(ctx, use, file.Key)
	default:
		file.Name, file.Path = filepath.Base(source.Path), source.Path
		v.fileSize, err = r.localSize(use, source.Path)
	}
	file.Name = cmp.Or(source.Name, cmp.Or(declared, source).Name, file.Name)
	v.file, v.fileSize = file, v.fileSize+int64(len(file.Data))
	if err == nil {
		err = checkFileBytes(in.Name, v.fileSize)
	}
	return v, err
}

func checkFileBytes(name string, size int64) error {
	if size <= protocol.MaxInputFileBytes {
		return nil
	}
	return protocol.Fail(v1alpha1.ReasonInvalidInput, "with %q the file inputs exceed %d GiB; use smaller files, or split the work over several Runs", name, protocol.MaxInputFileBytes>>30)
}

func (r *resolver) secretFile(ctx context.Context, use string, ref *v1alpha1.KeyRef, byRun bool, file *protocol.InputFile) error {
	object, err := r.inputSecret(ctx, use, ref.Name, byRun)
	if err != nil {
		return err
	}
	v, err := bindBytes(object, use, ref.Key, r.likelyOrigin())
	file.Data, file.Origins = []byte(v.Text), &v.Origins
	return err
}

func (r *resolver) configMapBytes(ctx context.Context, use string, ref *v1alpha1.KeyRef) ([]byte, error) {
	object, err := r.configMap(ctx, use, ref.Name)
	if err != nil {
		return nil, err
	}
	if text, ok := object.Data[ref.Key]; ok {
		return []byte(text), nil
	}
	if data, ok := object.BinaryData[ref.Key]; ok {
		return data, nil
	}
	keys := slices.Concat(slices.Sorted(maps.Keys(object.Data)), slices.Sorted(maps.Keys(object.BinaryData)))
	return nil, protocol.Fail(v1alpha1.ReasonConfigMapNotFound, "%s: ConfigMap %q has no key %q (it has %s); add the key, or correct the reference", use, ref.Name, ref.Key, listed(keys))
}

func (r *resolver) storedSize(ctx context.Context, use, key string) (int64, error) {
	if r.Store == nil {
		return 0, nil
	}
	size, err := r.Store.Size(ctx, key)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return 0, protocol.Fail(v1alpha1.ReasonFileNotFound, "%s: there is no %s; put the file there, or correct valueFrom.file.key", use, r.Store.URL(key))
	case err != nil:
		return 0, protocol.Fail(v1alpha1.ReasonBucketUnavailable, "%s: %v", use, err)
	}
	return size, nil
}

func (r *resolver) localSize(use, name string) (int64, error) {
	if r.LocalSize == nil {
		return 0, protocol.Fail(v1alpha1.ReasonInvalidInput, "%s: a path works only with rote run; on a cluster, keep the file in a ConfigMap, a Secret, or the bucket under inputs/%s/",
			use, r.Automation.Namespace)
	}
	size, err := r.LocalSize(name)
	if err != nil {
		return 0, protocol.Fail(v1alpha1.ReasonFileNotFound, "%s: %v; give the path of a file that you can read", use, err)
	}
	return size, nil
}

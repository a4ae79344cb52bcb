package runner

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/runner/internal/act"
)

// fetchFiles puts each file input in the attempt's folder, and its name, size and checksum among the inputs.
func (a *attempt) fetchFiles(ctx context.Context) (map[string]act.File, error) {
	if len(a.work.Files) == 0 {
		return nil, nil
	}
	files, inputs, room := map[string]act.File{}, map[string]json.RawMessage{}, int64(protocol.MaxInputFileBytes)
	maps.Copy(inputs, a.work.Inputs)
	for i := range a.work.Files {
		in := &a.work.Files[i]
		file, err := fetchFile(ctx, in, filepath.Join(a.folder.dir, "input-"+rand.Text()), room)
		switch {
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case err != nil:
			return nil, protocol.Fail(fetchReason(in, err), "input %q cannot be read: %v", in.Input, err)
		case file.Size > room:
			return nil, protocol.Fail(v1alpha1.ReasonLimitExceeded, "with %q the file inputs exceed %d GiB; use smaller files", in.Input, protocol.MaxInputFileBytes>>30)
		}
		room -= file.Size
		files[in.Input] = file
		inputs[in.Input], _ = json.Marshal(file.File) // Strings and a number always encode.
	}
	a.work.Inputs = inputs
	return files, nil
}

func fetchReason(in *protocol.InputFile, err error) v1alpha1.Reason {
	if refusal, ok := errors.AsType[*protocol.Refusal](err); in.URL != "" && (!ok || refusal.Status != http.StatusNotFound) {
		return v1alpha1.ReasonBucketUnavailable
	}
	return v1alpha1.ReasonFileNotFound
}

// fetchFile copies a file input to path. It stops one byte past room.
func fetchFile(ctx context.Context, in *protocol.InputFile, path string, room int64) (act.File, error) {
	file := act.File{File: v1alpha1.File{Name: in.Name}, Path: path, Origins: in.Origins}
	err := in.Read(ctx, func(content io.Reader) error {
		out, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
		if err != nil {
			return err
		}
		sum := sha256.New()
		if in.Origins != nil {
			// The checksum reaches the trace, where a true one would let a short secret be guessed.
			sum.Write([]byte(rand.Text()))
		}
		file.Size, err = io.Copy(io.MultiWriter(out, sum), io.LimitReader(content, room+1))
		file.SHA256 = hex.EncodeToString(sum.Sum(nil))
		return errors.Join(err, out.Close())
	})
	return file, err
}

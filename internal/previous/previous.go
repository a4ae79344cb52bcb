// Package previous keeps the output of each Automation's last plain success, for expressions to compare with.
// It is a copy, so it outlives the Run and its artifacts.
package previous

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/blob"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/script"
)

// MaxBytes is the largest output that a later Run can read.
const MaxBytes = 8 << 20

// key has the version of the format, which is the output as it stands in output.json.
func key(namespace, automation, item string) string {
	return path.Join("previous", "v1", namespace, automation, plan.ItemFolder(item)) + ".json"
}

// Keep makes a Run's output the previous one, if its Result is a success with no outcome. Call it once the artifacts are stored.
func Keep(ctx context.Context, store blob.Store, run *v1alpha1.Run, result protocol.Result) error {
	result = plan.Accept(result)
	if result.Failure != nil || result.Outcome != "" {
		return nil
	}
	output, err := []byte(result.Output), error(nil)
	if output == nil {
		if result.StoreError != "" {
			return nil // The file may be that of an earlier attempt, and the Run shows the error already.
		}
		if output, err = read(ctx, store, plan.Prefix(run)+protocol.OutputFile); output == nil && err == nil {
			return nil
		}
	}
	if err == nil {
		err = store.Put(ctx, key(run.Namespace, run.Spec.AutomationRef.Name, plan.ItemName(run)), bytes.NewReader(output), int64(len(output)))
	}
	if err != nil {
		return fmt.Errorf("the output was not kept as previous, so the next Run sees an older one: %w", err)
	}
	return nil
}

// Load fills in work.Previous, if the Work reads it and there is one. A guard must not pass for want of
// something to compare with, so whatever cannot be read is an error: a *protocol.Failure if it will stay so.
func Load(ctx context.Context, store blob.Store, work *protocol.Work) error {
	if !script.Reads(script.PreviousName, work.Script, work.URL, work.Prompt, work.Tasks, work.Browser) {
		return nil
	}
	at := key(work.Run.Namespace, work.Run.Automation, work.Item)
	output, err := read(ctx, store, at)
	switch {
	case output == nil:
		return err
	case len(output) > MaxBytes:
		return protocol.Fail(v1alpha1.ReasonLimitExceeded, "previous exceeds %d MiB; make the output smaller, and delete %s", MaxBytes>>20, store.URL(at))
	case !json.Valid(output):
		return protocol.Fail(v1alpha1.ReasonInvalidInput, "previous is not JSON; correct or delete %s", store.URL(at))
	}
	work.Previous = output
	return nil
}

// read returns nil for an object that is absent. It stops one byte past MaxBytes, so a copy of too much is still too much.
func read(ctx context.Context, store blob.Store, at string) ([]byte, error) {
	body, err := store.Get(ctx, at)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer body.Close()
	content, err := io.ReadAll(io.LimitReader(body, MaxBytes+1))
	if err != nil {
		return nil, err
	}
	return content, nil
}

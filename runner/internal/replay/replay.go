// Package replay interprets a Script.
package replay

import (
	"context"
	"fmt"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/runner/internal/act"
)

// Run takes a Script's steps, and stops at the first that fails.
func Run(ctx context.Context, actor *act.Actor, spec *v1alpha1.ScriptSpec) error {
	for i := range spec.Steps {
		if err := actor.Do(ctx, &spec.Steps[i], act.At(fmt.Sprintf("step %d", i+1), len(spec.Steps))); err != nil {
			return err
		}
	}
	return nil
}

package plan

import (
	"context"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/script"
)

// One Run at a time repairs with a model, and status.repairer names it. Learn ends its turn in the same
// write that activates its repair, so no Run sees the turn free and the repair missing.

// HasTurn reports whether a Run may repair with a model.
func HasTurn(a *v1alpha1.Automation, run *v1alpha1.Run) bool {
	return a.Status.Repairer != nil && a.Status.Repairer.UID == string(run.UID)
}

// TakeTurn answers a Run that wants a model to repair its Script, which came from source. seen is that
// Script, or the last one that the Run was handed. It returns nil while the Run must wait.
// The caller stores the status if the turn has become the Run's. A Script in the answer is the active one.
func TakeTurn(ctx context.Context, req Request, seen *v1alpha1.ScriptRef, source string) (*protocol.Turn, error) {
	a, run := req.Automation, req.Run
	// The explorer has a turn of its own, and no Script that another Run could mend.
	if HasTurn(a, run) || run.Status.Mode == v1alpha1.ModeExplore {
		return &protocol.Turn{}, nil
	}
	if active := a.Status.ActiveScript; a.Status.Source == source && active != nil && *active != *seen {
		newer, err := intact(ctx, req.Objects, active)
		if err != nil {
			return nil, err
		}
		older, err := intact(ctx, req.Objects, seen)
		if err != nil {
			return nil, err
		}
		if newer != nil && (older == nil || !script.OnlyAddsFingerprints(older, newer)) {
			return &protocol.Turn{Script: newer}, nil
		}
	}
	if why := backingOff(a, run, source, req.Now); why != "" {
		return &protocol.Turn{Refused: why}, nil
	}
	if a.Status.Repairer != nil {
		return nil, nil
	}
	a.Status.Repairer = &v1alpha1.RunRef{Name: run.Name, UID: string(run.UID)}
	return &protocol.Turn{}, nil
}

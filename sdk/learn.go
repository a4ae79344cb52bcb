package sdk

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path"
	"time"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/manifest"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
)

// The files of an Automation in the state folder.
const (
	statusFile = "status.json"
	// ownFile has the user's Script and how spec.scriptRef names it, for the commands that are given no manifests.
	ownFile     = "own.json"
	statusLock  = "status.lock"
	exploreLock = "lock"
	repairLock  = "repair.lock"
)

type ownScript struct {
	Ref  v1alpha1.ScriptRef  `json:"ref"`
	Spec v1alpha1.ScriptSpec `json:"spec"`
}

// changeStatus lets change work on an Automation's status as it is now, and stores it, with no other process in between.
func (s *state) changeStatus(ctx context.Context, a *v1alpha1.Automation, change func() error) error {
	unlock, err := s.lock(context.WithoutCancel(ctx), a, statusLock, func() {})
	if err != nil {
		return err
	}
	defer unlock()
	if err := s.loadStatus(a); err != nil {
		return err
	}
	if err := change(); err != nil {
		return err
	}
	// On this machine the turn is a lock, which the system frees if its process dies.
	a.Status.Repairer = nil
	return s.writeJSON(ctx, automationKey(a, statusFile), a.Status)
}

// teach passes an attempt's end on to the Automation, once.
func (h *host) teach(ctx context.Context, result protocol.Result) error {
	if h.taught {
		return nil
	}
	req, run := h.request, h.request.Run.DeepCopy()
	run.Spec.Cancel = run.Spec.Cancel || h.claim.cancelled()
	// The next child to have the turn must find this spent.
	h.fanOut.note(run, func(status *v1alpha1.RunStatus) { status.Usage = new(plan.TotalUsage(run, result.Usage)) })
	a := req.Automation.DeepCopy()
	req.Automation, req.Run, req.Now = a, run, time.Now()
	err := h.state.changeStatus(ctx, a, func() error {
		// A Run of other manifests has ended since this one began, and they are the newer.
		if a.Status.Source != h.request.Automation.Status.Source && a.Status.Source != h.decision.Source {
			return nil
		}
		if h.endTurn != nil {
			a.Status.Repairer = &v1alpha1.RunRef{Name: run.Name, UID: string(run.UID)}
		}
		learned, err := plan.Learn(ctx, req, plan.Lesson{Source: h.decision.Source, Result: plan.Judge(run, result), Took: req.Now.Sub(h.began)})
		if err == nil && learned != nil {
			err = h.state.keepRevision(ctx, a, learned)
		}
		return errors.Join(err, h.state.keepOwn(ctx, req))
	})
	if h.taught = err == nil; h.taught {
		h.request.Run.Status.Script, h.request.Run.Status.Learned = run.Status.Script, run.Status.Learned
		h.freeTurn()
	}
	return err
}

// keepRevision writes a learned Script, and deletes the revisions past the limit.
func (s *state) keepRevision(ctx context.Context, a *v1alpha1.Automation, learned *v1alpha1.Script) error {
	text, err := manifest.YAML(learned)
	if err != nil {
		return err
	}
	if err := s.write(ctx, scriptKey(learned.Namespace, learned.Name), text); err != nil {
		return err
	}
	for _, ref := range plan.Prune(a, func(name string) bool { return s.inUse(a.Namespace, name) }) {
		_ = os.Remove(s.Path(scriptKey(a.Namespace, ref.Name))) // One that stays does no harm.
	}
	return nil
}

// inUse reports whether a Run under way replays a Script.
func (s *state) inUse(namespace, name string) bool {
	entries, _ := os.ReadDir(s.Path(liveFolder))
	for _, entry := range entries {
		var of owner
		var run v1alpha1.Run
		if found, _ := s.readJSON(path.Join(liveFolder, entry.Name(), "owner.json"), &of); !found {
			continue
		}
		if found, _ := s.readJSON(of.Run, &run); found && run.Namespace == namespace && run.Status.Script != nil && run.Status.Script.Name == name {
			return true
		}
	}
	return false
}

func (s *state) keepOwn(ctx context.Context, req plan.Request) error {
	key, ref := automationKey(req.Automation, ownFile), req.Automation.Spec.ScriptRef
	if ref == nil {
		if err := os.Remove(s.Path(key)); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	own, err := req.Objects.Script(ctx, ref.Name)
	if own == nil {
		return err
	}
	text, _ := json.Marshal(ownScript{*ref, own.Spec}) // API types always encode.
	if kept, _ := os.ReadFile(s.Path(key)); bytes.Equal(kept, text) {
		return nil
	}
	return s.write(ctx, key, text)
}

// Turn waits for the Automation's repair lock, and keeps it to the end of the attempt unless the model is not to be used after all.
func (h *host) Turn(ctx context.Context) (protocol.Turn, error) {
	if h.endTurn != nil || h.decision.Mode == v1alpha1.ModeExplore {
		return protocol.Turn{}, nil
	}
	req := h.request
	req.Automation = req.Automation.DeepCopy()
	unlock, err := h.state.lock(ctx, req.Automation, repairLock, func() {
		h.Report(Progress{Message: "Another Run is repairing " + req.Automation.Name + "; waiting for what it learns"})
	})
	if err != nil {
		return protocol.Turn{}, cmp.Or(context.Cause(ctx), err)
	}
	var turn *protocol.Turn
	if err = h.state.loadStatus(req.Automation); err == nil {
		req.Now, req.Automation.Status.Repairer = time.Now(), nil
		turn, err = plan.TakeTurn(ctx, req, cmp.Or(h.handed, req.Run.Status.Script), h.decision.Source)
	}
	if plan.HasTurn(req.Automation, req.Run) {
		h.endTurn = unlock
	} else {
		unlock()
	}
	if err != nil {
		return protocol.Turn{}, err
	}
	if turn.Script != nil {
		h.handed = req.Automation.Status.ActiveScript
	}
	turn.Budget = h.fanOut.budgetFor(req.Run)
	return *turn, nil
}

func (h *host) freeTurn() {
	if h.endTurn != nil {
		h.endTurn()
		h.endTurn = nil
	}
}

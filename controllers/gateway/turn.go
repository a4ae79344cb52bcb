package gateway

import (
	"cmp"
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
)

// turn gives a Run the Automation's turn to repair, by compare-and-swap, or the Script that another Run has repaired.
func (s *Server) turn(ctx context.Context, who caller, request protocol.TurnRequest) (any, error) {
	var turn *protocol.Turn
	err := s.update(ctx, who, func(run *v1alpha1.Run) (err error) {
		if err := checkActing(who, run); err != nil {
			return err
		}
		a, claim := &v1alpha1.Automation{}, run.Status.Runner
		if err := s.Client.Get(ctx, client.ObjectKey{Namespace: run.Namespace, Name: run.Spec.AutomationRef.Name}, a); apierrors.IsNotFound(err) {
			turn = &protocol.Turn{Refused: "the Automation has been deleted"}
			return nil
		} else if err != nil {
			return err
		}
		// The answer that handed over the claim's Script may have been lost.
		if claim.Script != nil && claim.Script.Digest != request.Adopted {
			claim.Script = nil
		}
		had := plan.HasTurn(a, run)
		req := plan.Request{Automation: a, Run: run, Objects: s.Objects(run.Namespace), Now: s.Clock.Now()}
		if turn, err = plan.TakeTurn(ctx, req, cmp.Or(claim.Script, run.Status.Script), claim.Source); err != nil {
			return err
		}
		if plan.HasTurn(a, run) && plan.IsChild(run) && run.Spec.Item.Share == nil {
			if turn.Budget, err = s.unspent(ctx, a, run); err != nil {
				return err
			}
		}
		pauseDeadline(claim, turn == nil, req.Now)
		switch {
		case turn == nil:
			claim.Progress = fmt.Sprintf("waiting for what Run %q repairs", a.Status.Repairer.Name)
		case turn.Script != nil:
			claim.Script = a.Status.ActiveScript
		case !had && plan.HasTurn(a, run):
			return s.Client.Status().Update(ctx, a)
		}
		return nil
	})
	return turn, err
}

// pauseDeadline moves the deadline by the time that a runner has waited: at the end, and now and then before it.
func pauseDeadline(claim *v1alpha1.RunnerStatus, waits bool, now time.Time) {
	const interval = 30 * time.Second // The controller's grace after the deadline is longer.
	if since := claim.QueuedSince; since != nil && (!waits || now.Sub(since.Time) >= interval) {
		claim.Deadline, claim.QueuedSince = metav1.NewTime(claim.Deadline.Add(now.Sub(since.Time))), nil
	}
	if waits && claim.QueuedSince == nil {
		claim.QueuedSince = new(metav1.NewTime(now))
	}
}

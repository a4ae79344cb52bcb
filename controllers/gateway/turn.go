package gateway

import (
	"cmp"
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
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
		switch turn, err = plan.TakeTurn(ctx, req, cmp.Or(claim.Script, run.Status.Script), claim.Source); {
		case err != nil:
			return err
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

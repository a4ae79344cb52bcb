package sdk

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
)

// Promote makes a revision the active Script, and returns the Automation as it is then.
func (c *Client) Promote(ctx context.Context, a *v1alpha1.Automation, revision v1alpha1.ScriptRef) (*v1alpha1.Automation, error) {
	return c.order(ctx, a, plan.Promote, revision)
}

// Rollback takes a revision out of use or out of review, so that no repair brings it back. It returns the Automation as it is then.
func (c *Client) Rollback(ctx context.Context, a *v1alpha1.Automation, revision v1alpha1.ScriptRef) (*v1alpha1.Automation, error) {
	return c.order(ctx, a, plan.Rollback, revision)
}

func (c *Client) order(ctx context.Context, a *v1alpha1.Automation, verb string, revision v1alpha1.ScriptRef) (*v1alpha1.Automation, error) {
	a, err := c.backend.obey(ctx, a.DeepCopy(), plan.Order{Verb: verb, Script: revision, ID: rand.Text()})
	if _, refused := errors.AsType[*protocol.Failure](err); refused {
		err = asInputError(err)
	}
	return a, err
}

func (l local) obey(ctx context.Context, a *v1alpha1.Automation, order plan.Order) (*v1alpha1.Automation, error) {
	return a, l.state.changeStatus(ctx, a, func() error {
		return plan.Obey(ctx, plan.Request{Automation: a, Objects: l.scriptsOf(a)}, order)
	})
}

// obey leaves the order in an annotation for the controller, since the spec is the user's and the status the manager's.
func (c *cluster) obey(ctx context.Context, a *v1alpha1.Automation, order plan.Order) (*v1alpha1.Automation, error) {
	// What the controller would refuse is refused here, and leaves no mark.
	if err := plan.Obey(ctx, plan.Request{Automation: a, Objects: c.scriptsOf(a)}, order); err != nil {
		return nil, err
	}
	text, _ := json.Marshal(order) // These both encode.
	patch, _ := json.Marshal(map[string]any{"metadata": map[string]any{"annotations": map[string]string{plan.AnnotationOrder: string(text)}}})
	err := c.api.Patch(types.MergePatchType).Namespace(a.Namespace).Resource("automations").Name(a.Name).Timeout(requestTimeout).Body(patch).Do(ctx).Error()
	if apierrors.IsForbidden(err) {
		return nil, asInputError(err)
	} else if err != nil {
		return nil, err
	}
	var now *v1alpha1.Automation
	err = wait.PollUntilContextTimeout(ctx, time.Second/4, requestTimeout, true, func(ctx context.Context) (_ bool, err error) {
		if now, err = c.automation(ctx, a.Namespace, a.Name); now == nil && err == nil {
			err = errors.New("the Automation has been deleted")
		}
		return err == nil && now.Status.LastOrder != nil && now.Status.LastOrder.ID == order.ID, err
	})
	if err != nil {
		return nil, fmt.Errorf("the manager has not carried the order out yet, and may still; check that it runs and that the Automation is Ready: %w", err)
	}
	if refused := now.Status.LastOrder.Refused; refused != "" {
		return nil, inputErrorf("%s", refused)
	}
	return now, nil
}

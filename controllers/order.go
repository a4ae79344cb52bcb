package controllers

import (
	"context"
	"encoding/json"
	"errors"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
)

// obey carries out a new order to promote or roll back, and says in the status how that went.
func obey(ctx context.Context, req plan.Request) error {
	status := &req.Automation.Status
	text := req.Automation.Annotations[plan.AnnotationOrder]
	if text == "" {
		return nil
	}
	var order plan.Order
	var err error
	if json.Unmarshal([]byte(text), &order) != nil || order.ID == "" || len(order.ID) > 64 {
		order.ID, err = "invalid", protocol.Fail(v1alpha1.ReasonInvalidInput, "the annotation %s is no order; use rote script promote or rollback", plan.AnnotationOrder)
	}
	if status.LastOrder != nil && status.LastOrder.ID == order.ID {
		return nil
	}
	if err == nil {
		err = plan.Obey(ctx, req, order)
	}
	status.LastOrder = &v1alpha1.OrderStatus{ID: order.ID}
	if failure, ok := errors.AsType[*protocol.Failure](err); ok {
		status.LastOrder.Refused = plan.Clip(failure.Message)
		return nil
	}
	return err
}

package sdk

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/webhook"
)

// Resend sends a Run's last event to its Automation's webhook again, with the same id. It returns the event once
// it has been tried: a few times on this machine, which needs the manifests, and once on a cluster, which goes on trying.
func (c *Client) Resend(ctx context.Context, run *v1alpha1.Run, manifests *Manifests) (*v1alpha1.Delivery, error) {
	if plan.EventID(run, &run.Status) == "" {
		return nil, inputErrorf("Run %s neither waits nor has ended, so it has no event to send", run.Name)
	}
	return c.backend.resend(ctx, run.DeepCopy(), manifests)
}

func noWebhook(run *v1alpha1.Run) error {
	return inputErrorf("the Automation %s is gone, or has no spec.webhook", run.Spec.AutomationRef.Name)
}

func (c *cluster) resend(ctx context.Context, run *v1alpha1.Run, manifests *Manifests) (event *v1alpha1.Delivery, err error) {
	if manifests != nil {
		return nil, inputErrorf("a cluster has the Automation and its Secret, so leave the manifests out")
	}
	if a, err := c.automation(ctx, run.Namespace, run.Spec.AutomationRef.Name); err != nil {
		return nil, err
	} else if a == nil || a.Spec.Webhook == nil {
		return nil, noWebhook(run)
	}
	value := rand.String(10)
	patch, _ := json.Marshal(map[string]any{"metadata": map[string]any{"uid": run.UID, "annotations": map[string]string{v1alpha1.AnnotationResend: value}}}) // These all encode.
	if err := c.api.Patch(types.MergePatchType).Namespace(run.Namespace).Resource("runs").Name(run.Name).Timeout(requestTimeout).Body(patch).Do(ctx).Error(); err != nil {
		return nil, err
	}
	const patience = time.Minute
	ctx, stop := context.WithTimeout(ctx, patience)
	defer stop()
	id := plan.EventID(run, &run.Status)
	err = c.watch(ctx, run, func(now *v1alpha1.Run) bool {
		event = plan.FindDelivery(now, id)
		return plan.ResendAsked(now) || event != nil && event.Tries == 0
	})
	if err != nil || event == nil {
		return nil, errors.Join(fmt.Errorf("the manager was asked, but was not seen to try; see status.webhook of Run %s", run.Name), err)
	}
	return event, nil
}

func (l local) resend(ctx context.Context, run *v1alpha1.Run, manifests *Manifests) (*v1alpha1.Delivery, error) {
	if !run.Status.Phase.Finished() {
		return nil, inputErrorf("Run %s belongs to the process that runs it; send its event again when it has ended", run.Name)
	}
	manifests = cmp.Or(manifests, &Manifests{})
	a := find(manifests.Automations, run.Namespace, run.Spec.AutomationRef.Name)
	if a == nil {
		return nil, inputErrorf("Run %s is of the Automation %s/%s; give its manifests with -f, since the state folder keeps neither the webhook nor its key",
			run.Name, run.Namespace, run.Spec.AutomationRef.Name)
	} else if a.Spec.Webhook == nil {
		return nil, noWebhook(run)
	}
	to, err := plan.ResolveWebhook(ctx, a, objects{manifests: manifests, namespace: run.Namespace})
	if err != nil {
		return nil, refused(manifests, a, err)
	}
	plan.Resend(run, time.Now())
	event := plan.FindDelivery(run, plan.EventID(run, &run.Status))
	l.state.deliver(ctx, to, run, event)
	return event, l.state.unusable(l.state.saveRun(context.WithoutCancel(ctx), run))
}

// deliver tries an event until it is settled. Once ctx has ended it makes no further try, but it
// always makes one, since a Run that Ctrl-C has cancelled is news too.
func (s *state) deliver(ctx context.Context, to plan.Receiver, run *v1alpha1.Run, event *v1alpha1.Delivery) {
	sender := webhook.NewSender(s, webhook.OwnNetwork())
	for {
		try := sender.Send(context.WithoutCancel(ctx), to, run, event, plan.LocalPace.Last(event))
		if plan.LocalPace.Record(event, try, time.Now()); event.State != v1alpha1.DeliveryPending {
			return
		}
		select {
		case <-ctx.Done():
			event.State, event.NextTryTime = v1alpha1.DeliveryFailed, nil
			return
		case <-time.After(time.Until(plan.TryTime(event))):
		}
	}
}

// courier delivers the events of one Run on this machine, beside the Run, which never waits for a receiver.
type courier struct {
	// start sends an event of a copy of the Run. It is nil if there is no webhook.
	start   func(run *v1alpha1.Run, event *v1alpha1.Delivery)
	sending sync.WaitGroup
	// settled are the events that are done with, guarded by host.editing.
	settled []*v1alpha1.Delivery
}

// hireCourier takes the caller's own context, which a cancellation from another process does not end.
func (h *host) hireCourier(ctx context.Context) error {
	a := h.request.Automation
	if a.Spec.Webhook == nil {
		return nil
	}
	to, err := plan.ResolveWebhook(ctx, a, h.request.Objects)
	h.courier.start = func(run *v1alpha1.Run, event *v1alpha1.Delivery) {
		h.courier.sending.Go(func() {
			h.state.deliver(ctx, to, run, event)
			h.editing.Lock()
			defer h.editing.Unlock()
			h.courier.settled = append(h.courier.settled, event)
			// Only while a question waits does the lock cover the Run.
			if h.asking {
				h.courier.note(h.request.Run)
				_ = h.save(ctx) // The end of the Run saves it again.
			}
		})
	}
	return err
}

// announce starts on the event of the Run's present state.
func (c *courier) announce(run *v1alpha1.Run) {
	if c.start != nil {
		c.note(run)
		plan.Announce(run, time.Now())
		c.start(run.DeepCopy(), plan.FindDelivery(run, plan.EventID(run, &run.Status)).DeepCopy())
	}
}

func (c *courier) note(run *v1alpha1.Run) {
	for _, settled := range c.settled {
		if event := plan.FindDelivery(run, settled.ID); event != nil {
			*event = *settled
		}
	}
}

// announceEnd delivers the end of a finished Run after its other events, and keeps how they all went.
func (h *host) announceEnd(ctx context.Context, run *v1alpha1.Run) error {
	if h.courier.start == nil || run == nil {
		return nil
	}
	h.courier.sending.Wait()
	if !plan.IsChild(run) {
		h.courier.announce(run)
	}
	h.courier.sending.Wait()
	h.courier.note(run)
	return h.state.unusable(h.state.saveRun(context.WithoutCancel(ctx), run))
}

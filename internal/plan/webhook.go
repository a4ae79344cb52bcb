package plan

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"rote.dev/rote/api/v1alpha1"
)

// maxDeliveries bounds a Run's status, where each question adds an event.
const maxDeliveries = 16

// WebhookPending reports whether the Run has an event still to deliver, and so must be kept.
func WebhookPending(run *v1alpha1.Run) bool {
	return ResendAsked(run) || NextDelivery(run) != nil
}

// Deliveries returns the Run's events, oldest first.
func Deliveries(run *v1alpha1.Run) []v1alpha1.Delivery {
	if run.Status.Webhook == nil {
		return nil
	}
	return run.Status.Webhook.Deliveries
}

// FindDelivery returns the Run's event of this id, or nil.
func FindDelivery(run *v1alpha1.Run, id string) *v1alpha1.Delivery {
	all := Deliveries(run)
	if i := slices.IndexFunc(all, func(d v1alpha1.Delivery) bool { return d.ID == id }); i >= 0 {
		return &all[i]
	}
	return nil
}

// NextDelivery returns the pending event that is due first, or nil.
func NextDelivery(run *v1alpha1.Run) (next *v1alpha1.Delivery) {
	all := Deliveries(run)
	for i := range all {
		if d := &all[i]; d.State == v1alpha1.DeliveryPending && (next == nil || TryTime(d).Before(TryTime(next))) {
			next = d
		}
	}
	return next
}

// TryTime is when a pending event is to be tried.
func TryTime(d *v1alpha1.Delivery) time.Time { return cmp.Or(d.NextTryTime, &d.Time).Time }

// EventID names what a Run's status has to tell, and is empty unless the Run waits or has ended.
func EventID(run *v1alpha1.Run, status *v1alpha1.RunStatus) string {
	about := "end"
	if status.Phase == v1alpha1.PhaseWaiting && status.Waiting != nil {
		about = "wait/" + status.Waiting.ID
	} else if !status.Phase.Finished() {
		return ""
	}
	return "msg_" + hash(string(run.UID) + "/" + about)[:32]
}

// Announce adds the event of the Run's present state, if there is one and it is new.
func Announce(run *v1alpha1.Run, now time.Time) {
	status := &run.Status
	id := EventID(run, status)
	if id == "" || FindDelivery(run, id) != nil {
		return
	}
	all := Deliveries(run)
	if len(all) >= maxDeliveries {
		settled := max(0, slices.IndexFunc(all, func(d v1alpha1.Delivery) bool { return d.State != v1alpha1.DeliveryPending }))
		all = slices.Delete(all, settled, settled+1)
	}
	status.Webhook = cmp.Or(status.Webhook, &v1alpha1.WebhookStatus{})
	status.Webhook.Deliveries = append(all, v1alpha1.Delivery{ //nolint:gocritic // all is that list.
		ID: id, Type: "run." + strings.ToLower(string(status.Phase)), Time: *cmp.Or(status.CompletionTime, new(metav1.NewTime(now))),
		Waiting: status.Waiting.DeepCopy(), State: v1alpha1.DeliveryPending,
	})
}

func resendValue(run *v1alpha1.Run) string {
	return fit(run.Annotations[v1alpha1.AnnotationResend], "", maxLabel)
}

// ResendAsked reports whether the annotation rote.dev/resend has a value that has not been acted on.
func ResendAsked(run *v1alpha1.Run) bool {
	value := resendValue(run)
	return value != "" && (run.Status.Webhook == nil || run.Status.Webhook.LastResend != value)
}

// Resend makes the event of the Run's present state pending, with all its tries ahead, whether or not it was ever sent.
func Resend(run *v1alpha1.Run, now time.Time) {
	Announce(run, now)
	run.Status.Webhook = cmp.Or(run.Status.Webhook, &v1alpha1.WebhookStatus{})
	run.Status.Webhook.LastResend = resendValue(run)
	if d := FindDelivery(run, EventID(run, &run.Status)); d != nil {
		d.State, d.Tries, d.NextTryTime, d.Message = v1alpha1.DeliveryPending, 0, nil, ""
	}
}

// Try is how one try at a delivery went.
type Try struct {
	// Problem is empty if the receiver took the event.
	Problem string
	// Final says that no further try can help.
	Final bool
	// RetryAfter is the least wait that the receiver asked for.
	RetryAfter time.Duration
}

// Pace is the waits between the tries of one event, which so has one try more than waits.
type Pace []time.Duration

// The paces of a manager, which tries for about a day, and of rote run, which a person waits for.
var (
	ClusterPace = Pace{2 * time.Second, 5 * time.Second, 15 * time.Second, time.Minute, 5 * time.Minute, 15 * time.Minute, time.Hour, 2 * time.Hour, 4 * time.Hour, 8 * time.Hour, 8 * time.Hour}
	LocalPace   = Pace{time.Second, 3 * time.Second}
)

// Last reports whether the event's coming try is its last.
func (p Pace) Last(d *v1alpha1.Delivery) bool { return int(d.Tries) >= len(p) }

// Record notes a try, and sets the next if there is to be one. A receiver can put that off by up to the pace's longest wait.
func (p Pace) Record(d *v1alpha1.Delivery, try Try, now time.Time) {
	last := p.Last(d) || try.Final
	d.Tries, d.LastTryTime, d.NextTryTime, d.Message = d.Tries+1, new(metav1.NewTime(now)), nil, Clip(try.Problem)
	switch {
	case try.Problem == "":
		d.State = v1alpha1.DeliveryDelivered
	case last:
		d.State = v1alpha1.DeliveryFailed
	default:
		wait := max(p[d.Tries-1], min(try.RetryAfter, slices.Max(p)))
		// Events that failed together come back apart: up to an eighth later, by their ids.
		wait += wait / 128 * time.Duration(hash(d.ID)[0]%16)
		// A status holds whole seconds, and must not round the wait down.
		d.NextTryTime = new(metav1.NewTime(now.Add(wait + time.Second - 1).Truncate(time.Second)))
	}
}

// ArtifactsExpired returns the message of a Run whose artifacts retention has deleted, and otherwise "".
func ArtifactsExpired(run *v1alpha1.Run) string {
	if c := meta.FindStatusCondition(run.Status.Conditions, v1alpha1.ConditionArtifactsStored); c != nil && c.Reason == string(v1alpha1.ReasonExpired) {
		return c.Message
	}
	return ""
}

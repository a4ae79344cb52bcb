package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// AnnotationResend on a Run sends its last event again, once for each new value.
const AnnotationResend = "rote.dev/resend"

// Webhook is told when a Run ends or starts waiting.
type Webhook struct {
	// URL takes a POST for each event.
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:XValidation:rule="self.startsWith('https://') || self.startsWith('http://')",message="give an address that starts with https:// or http://"
	URL string `json:"url"`
	// SigningSecretRef holds the key, as whsec_ and base64. The Secret's origins must cover URL.
	SigningSecretRef KeyRef `json:"signingSecretRef"`
}

// WebhookStatus is what a Run has to tell its Automation's webhook, and how that is going.
type WebhookStatus struct {
	// Deliveries are the Run's last events, oldest first.
	// +optional
	Deliveries []Delivery `json:"deliveries,omitempty"`
	// LastResend is the last value of the annotation rote.dev/resend that was acted on.
	// +optional
	LastResend string `json:"lastResend,omitempty"`
}

// DeliveryState is where a Delivery stands.
type DeliveryState string

// The states of a Delivery.
const (
	DeliveryPending   DeliveryState = "Pending"
	DeliveryDelivered DeliveryState = "Delivered"
	DeliveryFailed    DeliveryState = "Failed"
)

// Delivery is one event on its way to the webhook.
type Delivery struct {
	// ID is the header webhook-id. It is the same in every try.
	ID string `json:"id"`
	// Type is run.waiting, run.succeeded, run.failed or run.cancelled.
	Type string `json:"type"`
	// Time is when the event happened.
	Time metav1.Time `json:"time"`
	// Waiting is the question of a run.waiting event.
	// +optional
	Waiting *Waiting `json:"waiting,omitempty"`
	// State is Pending, Delivered or Failed.
	State DeliveryState `json:"state"`
	// +optional
	Tries int32 `json:"tries,omitempty"`
	// +optional
	LastTryTime *metav1.Time `json:"lastTryTime,omitempty"`
	// +optional
	NextTryTime *metav1.Time `json:"nextTryTime,omitempty"`
	// Message says why the last try failed. It holds nothing that the receiver wrote.
	// +optional
	Message string `json:"message,omitempty"`
}

// Reasons that appear only in conditions and events.
const (
	ReasonWebhookFailed Reason = "WebhookFailed"
	// ReasonExpired goes with ArtifactsStored=False, once retention has deleted the artifacts.
	ReasonExpired Reason = "Expired"
)

package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// LabelParent holds, on each child of a fan-out, the UID of its parent Run.
const LabelParent = "rote.dev/parent"

// LabelRecorded marks a child that is kept, though its parent has counted it.
const LabelRecorded = "rote.dev/recorded"

// Reasons of a fan-out.
const (
	ReasonInvalidItems    Reason = "InvalidItems"
	ReasonItemNotFound    Reason = "ItemNotFound"
	ReasonItemsFailed     Reason = "ItemsFailed"
	ReasonTooManyFailures Reason = "TooManyFailures"
)

// ForEach makes each Run a parent, with one child Run for each item of a list.
//
// A rule cannot see items, whose members have no type, so the controller checks that exactly one source is given.
//
// +kubebuilder:validation:XValidation:rule="!has(self.secretSelector) || !has(self.itemsFrom)",message="give exactly one of secretSelector, items and itemsFrom"
type ForEach struct {
	// SecretSelector makes an item of each Secret that it matches. It must not be empty.
	// +optional
	SecretSelector *metav1.LabelSelector `json:"secretSelector,omitempty"`
	// Items are objects, or plain names.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=1000
	// +optional
	Items []JSON `json:"items,omitempty"`
	// ItemsFrom reads a CSV or JSON list.
	// +optional
	ItemsFrom *ItemsSource `json:"itemsFrom,omitempty"`
	// Key is the column or field that names an item. The default is name.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Key string `json:"key,omitempty"`
	// Parallelism is how many items are under way at once. The default is 4.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1000
	// +optional
	Parallelism *int32 `json:"parallelism,omitempty"`
	// StartsPerMinute spaces the items' starts evenly. Without it an item starts when a slot is free.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=60000
	// +optional
	StartsPerMinute *int32 `json:"startsPerMinute,omitempty"`
	// MaxFailures is how many items may fail. With one more, no other item is started.
	// +kubebuilder:validation:Minimum=0
	// +optional
	MaxFailures *int32 `json:"maxFailures,omitempty"`
}

// ItemsSource says where a list is kept.
//
// +kubebuilder:validation:XValidation:rule="has(self.configMapKeyRef) != has(self.path)",message="give either configMapKeyRef or path"
type ItemsSource struct {
	// ConfigMapKeyRef reads a ConfigMap's data or binaryData.
	// +optional
	ConfigMapKeyRef *KeyRef `json:"configMapKeyRef,omitempty"`
	// Path is a file on the machine of rote run, relative to the manifest. A cluster refuses it.
	// +kubebuilder:validation:MaxLength=4096
	// +optional
	Path string `json:"path,omitempty"`
}

// RunItem names the one item that a Run is for.
type RunItem struct {
	// Name is that of an item in the Automation's forEach.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
	// Parent is the name of the Run that made this one. Rote sets it.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Parent string `json:"parent,omitempty"`
	// Share is the part of the parent's budget that is set aside for this child. Rote sets it.
	// A child with none may use the model only in its turn to repair, with what the batch has left then.
	// +optional
	Share *Share `json:"share,omitempty"`
}

// Share is a part of a budget. It never raises the Automation's.
type Share struct {
	// +kubebuilder:validation:Minimum=0
	ModelCalls int64 `json:"modelCalls"`
	// +kubebuilder:validation:Minimum=0
	Tokens int64 `json:"tokens"`
}

// ItemCounts is how a parent Run's items stand. The four counts add up to Total.
type ItemCounts struct {
	Total     int32 `json:"total"`
	Succeeded int32 `json:"succeeded"`
	// Failed includes the items that were cancelled.
	Failed int32 `json:"failed"`
	Active int32 `json:"active"`
	// Pending items have not been started.
	Pending int32 `json:"pending"`
	// Waiting counts those of the active items that wait for a person.
	// +optional
	Waiting int32 `json:"waiting,omitempty"`
	// Summary is the counts in a few words.
	// +optional
	Summary string `json:"summary,omitempty"`
	// NextStartTime is the earliest that startsPerMinute lets another item start.
	// +optional
	NextStartTime *metav1.MicroTime `json:"nextStartTime,omitempty"`
}

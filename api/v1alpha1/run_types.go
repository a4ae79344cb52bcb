package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Run is one execution of an Automation.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=rote
type Run struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec RunSpec `json:"spec"`
	// +kubebuilder:default={observedGeneration: -1}
	// +optional
	Status RunStatus `json:"status,omitzero"`
}

// RunSpec names the Automation, and gives the inputs that differ.
type RunSpec struct {
	// AutomationRef names an Automation in the same namespace.
	AutomationRef AutomationRef `json:"automationRef"`
	// Inputs replace the Automation's values of the same name.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=500
	// +optional
	Inputs []Input `json:"inputs,omitempty"`
	// Explore works the flow out again, though a Script exists.
	// +optional
	Explore bool `json:"explore,omitempty"`
}

// AutomationRef names an Automation in the same namespace.
type AutomationRef struct {
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
}

// Phase is where a Run stands.
type Phase string

// The phases of a Run.
const (
	PhasePending   Phase = "Pending"
	PhaseRunning   Phase = "Running"
	PhaseSucceeded Phase = "Succeeded"
	PhaseFailed    Phase = "Failed"
	PhaseCancelled Phase = "Cancelled"
)

// Finished reports whether the phase is final.
func (p Phase) Finished() bool {
	return p == PhaseSucceeded || p == PhaseFailed || p == PhaseCancelled
}

// Mode says whether a Run works the flow out or replays a Script.
type Mode string

// The modes of a Run.
const (
	ModeExplore Mode = "Explore"
	ModeReplay  Mode = "Replay"
)

// RunStatus is how a Run is going, or how it ended.
type RunStatus struct {
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// +optional
	Phase Phase `json:"phase,omitempty"`
	// Reason says why the Run failed or waits.
	// +optional
	Reason Reason `json:"reason,omitempty"`
	// Message explains the reason, or names the step under way.
	// +optional
	Message string `json:"message,omitempty"`
	// +optional
	Mode Mode `json:"mode,omitempty"`
	// Script is the Script that was replayed, or that the exploration made.
	// +optional
	Script *ScriptRef `json:"script,omitempty"`
	// +optional
	StartTime *metav1.Time `json:"startTime,omitempty"`
	// +optional
	CompletionTime *metav1.Time `json:"completionTime,omitempty"`
	// Output is the Run's output, if it fits in 4 KiB. It is always whole in output.json.
	// +optional
	Output *JSON `json:"output,omitempty"`
	// Files are the Run's downloads.
	// +optional
	Files []File `json:"files,omitempty"`
	// Artifacts is the address of the folder with the trace, the output and the files.
	// +optional
	Artifacts string `json:"artifacts,omitempty"`
	// +optional
	Usage *Usage `json:"usage,omitempty"`
}

// File is one download.
type File struct {
	Name   string `json:"name"`
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"`
	// +optional
	URL string `json:"url,omitempty"`
}

// Usage is what a Run spent on the model.
type Usage struct {
	ModelCalls   int64 `json:"modelCalls"`
	InputTokens  int64 `json:"inputTokens"`
	OutputTokens int64 `json:"outputTokens"`
}

// RunList is a list of Runs.
//
// +kubebuilder:object:root=true
type RunList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Run `json:"items"`
}

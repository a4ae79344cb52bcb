package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Script is how an Automation is done: steps that replay with no model.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=rote
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Steps",type=integer,JSONPath=`.status.steps`
// +kubebuilder:printcolumn:name="Digest",type=string,JSONPath=`.status.digest`,priority=1
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Script struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec ScriptSpec `json:"spec"`
	// +kubebuilder:default={"observedGeneration":-1}
	// +optional
	Status ScriptStatus `json:"status,omitzero"`
}

// ScriptSpec is a Script's inputs and steps.
type ScriptSpec struct {
	// Inputs are the names that the steps' templates may use.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=500
	// +optional
	Inputs []ScriptInput `json:"inputs,omitempty"`
	// Steps run in order.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=500
	Steps []Step `json:"steps"`
	// Blocks are named lists of steps, for call, forEach, paginate and interrupts.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=32
	// +optional
	Blocks []Block `json:"blocks,omitempty"`
	// Interrupts are checked when a step cannot go on.
	// +kubebuilder:validation:MaxItems=32
	// +optional
	Interrupts []Interrupt `json:"interrupts,omitempty"`
	// Output is a CEL expression that gives the Run's output. The default is the saved values.
	// +optional
	Output string `json:"output,omitempty"`
	// Explored holds, for each path that was explored, the inputs that made its choices, as expressions with their values.
	// +kubebuilder:validation:MaxItems=200
	// +optional
	Explored []map[string]string `json:"explored,omitempty"`
	// Tasks are those that the steps were learned from.
	// +kubebuilder:validation:MaxItems=32
	// +optional
	Tasks []LearnedTask `json:"tasks,omitempty"`
}

// Block is a named list of steps.
type Block struct {
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=100
	Steps []Step `json:"steps"`
}

// Interrupt deals with something that may get in the way of any step, such as a banner.
type Interrupt struct {
	// Target is what shows when the interrupt applies.
	Target Target `json:"target"`
	// Block runs once, and then the step is tried again.
	// +kubebuilder:validation:MaxLength=63
	Block string `json:"block"`
}

// ScriptInput declares one input of a Script.
type ScriptInput struct {
	// +kubebuilder:validation:Pattern=`^[A-Za-z_][A-Za-z0-9_]*$`
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`
	// Secret says that the value comes from a Secret, and may appear only as a bare template.
	// +optional
	Secret bool `json:"secret,omitempty"`
}

// ScriptStatus says whether a Script is valid.
type ScriptStatus struct {
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// Digest is the SHA-256 of the canonical spec.
	// +optional
	Digest string `json:"digest,omitempty"`
	// Steps counts the steps.
	// +optional
	Steps int32 `json:"steps,omitempty"`
}

// ScriptList is a list of Scripts.
//
// +kubebuilder:object:root=true
type ScriptList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Script `json:"items"`
}

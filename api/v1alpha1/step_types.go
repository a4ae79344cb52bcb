package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Action is what a step does.
//
// +kubebuilder:validation:Enum=goto;click;fill;press;select;check;uncheck;download;assert
type Action string

// The actions.
const (
	ActionGoto     Action = "goto"
	ActionClick    Action = "click"
	ActionFill     Action = "fill"
	ActionPress    Action = "press"
	ActionSelect   Action = "select"
	ActionCheck    Action = "check"
	ActionUncheck  Action = "uncheck"
	ActionDownload Action = "download"
	ActionAssert   Action = "assert"
)

// Risk is how much harm a step can do.
//
// +kubebuilder:validation:Enum=safe;review;approval
type Risk string

// The risks, from least to most.
const (
	// RiskSafe is a step that only reads.
	RiskSafe Risk = "safe"
	// RiskReview is any other input.
	RiskReview Risk = "review"
	// RiskApproval is a step that sends, buys, publishes or deletes.
	RiskApproval Risk = "approval"
)

// Step is one action.
type Step struct {
	Action Action `json:"action"`
	// Intent says what the step is for.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Intent string `json:"intent,omitempty"`
	// Target is the element to act on.
	// +optional
	Target *Target `json:"target,omitempty"`
	// Value is the address, text, key or option, as a template.
	// +kubebuilder:validation:MaxLength=65536
	// +optional
	Value *string `json:"value,omitempty"`
	// Values are several options for select.
	// +kubebuilder:validation:MaxItems=100
	// +optional
	Values []string `json:"values,omitempty"`
	// FileName names a download, as a template. The default is the site's name for it.
	// +optional
	FileName string `json:"fileName,omitempty"`
	// SaveAs keeps the step's result under this name, for later steps and the output.
	// +kubebuilder:validation:Pattern=`^[A-Za-z_][A-Za-z0-9_]*$`
	// +kubebuilder:validation:MaxLength=63
	// +optional
	SaveAs string `json:"saveAs,omitempty"`
	// Expect is what an assert checks on the page.
	// +optional
	Expect *Expect `json:"expect,omitempty"`
	// That is a CEL expression that an assert checks.
	// +optional
	That string `json:"that,omitempty"`
	// Message is what a failed assert says, as a template.
	// +optional
	Message string `json:"message,omitempty"`
	// Risk replaces the risk that Rote works out from the step and the live element.
	// +optional
	Risk Risk `json:"risk,omitempty"`
	// Timeout limits the step. The default is 30s.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4}$`
	// +optional
	Timeout *metav1.Duration `json:"timeout,omitempty"`
}

// Expect lists what an assert checks. Every field that is given must hold.
type Expect struct {
	// Visible says whether the target shows.
	// +optional
	Visible *bool `json:"visible,omitempty"`
	// Text is the target's whole text, ignoring case and spacing.
	// +optional
	Text *string `json:"text,omitempty"`
	// ContainsText is a part of the target's text.
	// +optional
	ContainsText *string `json:"containsText,omitempty"`
	// Value is the value of a field.
	// +optional
	Value *string `json:"value,omitempty"`
	// Checked is the state of a checkbox, radio button or switch.
	// +optional
	Checked *bool `json:"checked,omitempty"`
	// Count is how many visible elements match the target.
	// +kubebuilder:validation:Minimum=0
	// +optional
	Count *int32 `json:"count,omitempty"`
	// URL is the tab's address, or its path if it starts with a slash. A query counts only where one is given.
	// +optional
	URL *string `json:"url,omitempty"`
	// Title is the page's title.
	// +optional
	Title *string `json:"title,omitempty"`
}

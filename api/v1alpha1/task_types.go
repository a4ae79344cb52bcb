package v1alpha1

// Task is one of a series of prompts that run in one browser.
type Task struct {
	// Name is the key of the task's output, and how later prompts refer to it, with _ for each -.
	// +kubebuilder:validation:Pattern=`^[A-Za-z][A-Za-z0-9_-]*$`
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`
	// Prompt says what to do.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=16384
	Prompt string `json:"prompt"`
	// URL is the page that the task starts on. Without it, the task goes on from the one before.
	// +kubebuilder:validation:MaxLength=4096
	// +optional
	URL string `json:"url,omitempty"`
	// OutputSchema is a JSON Schema that the task's output must satisfy.
	// +optional
	OutputSchema *JSON `json:"outputSchema,omitempty"`
}

// LearnedTask says which wording of a task a Script's steps were learned from.
type LearnedTask struct {
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`
	// +kubebuilder:validation:MaxLength=80
	Digest string `json:"digest"`
}

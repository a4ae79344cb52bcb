package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Waiting is what a Run waits for a person to answer, in spec.responses.
type Waiting struct {
	// ID names this question of this attempt. It cannot be known in advance.
	ID string `json:"id"`
	// Approval says that the answer is approve. Otherwise it is value.
	// +optional
	Approval bool `json:"approval,omitempty"`
	// Message says what is about to happen, or what is needed.
	Message string `json:"message"`
	// Screenshot is the address of a picture of the page.
	// +optional
	Screenshot string `json:"screenshot,omitempty"`
	// Until is when the Run stops waiting.
	Until metav1.Time `json:"until"`
}

// Response answers the question that has its id.
//
// +kubebuilder:validation:XValidation:rule="has(self.approve) || has(self.value)",message="give approve or value"
type Response struct {
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=64
	ID string `json:"id"`
	// Approve lets the step go on, or with false refuses it.
	// +optional
	Approve *bool `json:"approve,omitempty"`
	// Value answers a human step. The Run treats it as a secret, but whoever can read the Run can read it here.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Value *string `json:"value,omitempty"`
}

// Retry says how often a Run tries again after SiteUnavailable, ModelUnavailable, RunnerLost or a Retry outcome.
type Retry struct {
	// Limit is the number of further attempts. The default is 0.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100
	// +optional
	Limit int32 `json:"limit,omitempty"`
	// Backoff is the wait before the first of them, which doubles for each after it. The default is 1m.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4}$`
	// +optional
	Backoff *metav1.Duration `json:"backoff,omitempty"`
}

// RetryOf makes a Run another try at an earlier one, whose entries in the ledger it shares.
type RetryOf struct {
	// Name is the first Run of the series.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
	// Table is the UID of the parent Run whose table of items this one completes.
	// +kubebuilder:validation:Pattern=`^[0-9a-f-]{36}$`
	// +optional
	Table string `json:"table,omitempty"`
	// Force takes approval steps again, though the ledger has them.
	// +optional
	Force bool `json:"force,omitempty"`
	// TryPassword tries a refused password once more, as Force does, and leaves the ledger in force.
	// +optional
	TryPassword bool `json:"tryPassword,omitempty"`
}

// The outcomes that Rote itself gives.
const (
	// OutcomeDryRun is a dry run that stopped before its first approval step.
	OutcomeDryRun = "DryRun"
	// OutcomeAlreadyDone is a Run that came to an approval step which an earlier Run had done.
	OutcomeAlreadyDone = "AlreadyDone"
)

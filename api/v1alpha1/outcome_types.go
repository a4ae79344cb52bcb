package v1alpha1

// OutcomeResult is what an outcome makes of its Run.
//
// +kubebuilder:validation:Enum=Succeeded;Failed;Retry
type OutcomeResult string

// The results of an outcome.
const (
	ResultSucceeded OutcomeResult = "Succeeded"
	ResultFailed    OutcomeResult = "Failed"
	ResultRetry     OutcomeResult = "Retry"
)

// Outcome is an end that the user expects.
type Outcome struct {
	// Code is what the Run shows in status.outcome.
	// +kubebuilder:validation:Pattern=`^[A-Z][A-Za-z0-9]{0,62}$`
	// +kubebuilder:validation:MaxLength=63
	Code string `json:"code"`
	// Description says how to tell that the outcome applies.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Description string        `json:"description,omitempty"`
	Result      OutcomeResult `json:"result"`
	// RetryAt is a cron expression. A Retry outcome is tried again at its next time, in place of the backoff.
	// +kubebuilder:validation:MaxLength=128
	// +optional
	RetryAt string `json:"retryAt,omitempty"`
}

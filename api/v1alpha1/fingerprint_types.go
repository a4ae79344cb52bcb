package v1alpha1

// Fingerprint describes an element as a passing Run saw it. Rote writes it, with inputs as their
// templates and without the user's data.
type Fingerprint struct {
	// +optional
	Role string `json:"role,omitempty"`
	// Name is the accessible name.
	// +optional
	Name string `json:"name,omitempty"`
}

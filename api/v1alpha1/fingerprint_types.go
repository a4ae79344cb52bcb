package v1alpha1

// Fingerprint describes an element as a passing Run saw it. Rote writes it, with inputs as their
// templates and without the user's data.
type Fingerprint struct {
	// +optional
	Role string `json:"role,omitempty"`
	// Name is the accessible name. What looks like data is "…", and a name that is all data is left out.
	// +optional
	Name string `json:"name,omitempty"`
	// Risk is what the step's risk on this element was worked out to be.
	// +optional
	Risk string `json:"risk,omitempty"`
	// Marks holds short hashes of the element's attributes and surroundings, its rivals and its page,
	// after the version of their format.
	// +optional
	Marks string `json:"marks,omitempty"`
}

package v1alpha1

// Match is the rule by which a target's texts are compared. By default the whole text
// must match, ignoring case and spacing, and hasText matches whole words.
//
// +kubebuilder:validation:Enum=contains;exact;regex
type Match string

// The other rules, which are Playwright's.
const (
	MatchContains Match = "contains"
	MatchExact    Match = "exact"
	MatchRegex    Match = "regex"
)

// Target says which element a step means. More than one visible match is an error.
type Target struct {
	Locator `json:",inline"`
	// Within lists the enclosing targets, outermost first. One that is an iframe enters it.
	// +kubebuilder:validation:MaxItems=4
	// +optional
	Within []Locator `json:"within,omitempty"`
	// Fingerprint describes the element as a passing Run saw it, for finding it again.
	// +optional
	Fingerprint *Fingerprint `json:"fingerprint,omitempty"`
}

// Locator is one level of a target. Its texts are templates.
//
// +kubebuilder:validation:XValidation:rule="(has(self.role)?1:0)+(has(self.label)?1:0)+(has(self.text)?1:0)+(has(self.placeholder)?1:0)+(has(self.altText)?1:0)+(has(self.title)?1:0)+(has(self.testId)?1:0)+(has(self.css)?1:0)+(has(self.xpath)?1:0)+(has(self.ref)?1:0) == 1",message="give exactly one of role, label, text, placeholder, altText, title, testId, css, xpath and ref"
type Locator struct {
	// Role is an ARIA role.
	// +optional
	Role string `json:"role,omitempty"`
	// Name is the accessible name that goes with role.
	// +optional
	Name string `json:"name,omitempty"`
	// Label is the text of the element's label, or its aria-label.
	// +optional
	Label string `json:"label,omitempty"`
	// Text is the element's own text.
	// +optional
	Text string `json:"text,omitempty"`
	// +optional
	Placeholder string `json:"placeholder,omitempty"`
	// +optional
	AltText string `json:"altText,omitempty"`
	// +optional
	Title string `json:"title,omitempty"`
	// TestID is the element's data-testid.
	// +optional
	TestID string `json:"testId,omitempty"`
	// +optional
	CSS string `json:"css,omitempty"`
	// +optional
	XPath string `json:"xpath,omitempty"`
	// Ref is the current element of the forEach that has this name in as.
	// +optional
	Ref string `json:"ref,omitempty"`
	// HasText keeps the matches that contain this text.
	// +optional
	HasText string `json:"hasText,omitempty"`
	// Nth picks one of several matches, from 0. A negative number counts from the end.
	// +optional
	Nth *int32 `json:"nth,omitempty"`
	// +optional
	Match Match `json:"match,omitempty"`
}

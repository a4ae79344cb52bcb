package v1alpha1

// FieldType is what an extracted text is read as.
//
// +kubebuilder:validation:Enum=string;number;integer;boolean;money;date
type FieldType string

// The types of field.
const (
	FieldString  FieldType = "string"
	FieldNumber  FieldType = "number"
	FieldInteger FieldType = "integer"
	FieldBoolean FieldType = "boolean"
	FieldMoney   FieldType = "money"
	FieldDate    FieldType = "date"
)

// Field is one value that an extract reads from each match.
type Field struct {
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`
	// Target is relative to the match. Without one, the field reads the match itself.
	// +optional
	Target *Target `json:"target,omitempty"`
	// Attribute is read in place of the text.
	// +optional
	Attribute string `json:"attribute,omitempty"`
	// Pattern is a regular expression in RE2's syntax, as a template. The field is its first group, or else all that it matches.
	// +optional
	Pattern string `json:"pattern,omitempty"`
	// Type defaults to string.
	// +optional
	Type FieldType `json:"type,omitempty"`
	// Locale says how numbers and dates are written, such as de-DE.
	// +optional
	Locale string `json:"locale,omitempty"`
	// Optional lets a match lack the field, which is then null.
	// +optional
	Optional bool `json:"optional,omitempty"`
}

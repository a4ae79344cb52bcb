package v1alpha1

// Reasons that have to do with signing in.
const (
	ReasonPasswordRefused   Reason = "PasswordRefused"
	ReasonWaitingForProfile Reason = "WaitingForProfile"
)

// TOTPSource says where the seed of one-time codes is kept: base32, or an otpauth: URI.
//
// +kubebuilder:validation:XValidation:rule="has(self.secretKeyRef) != has(self.itemKey)",message="give exactly one of secretKeyRef and itemKey"
type TOTPSource struct {
	// SecretKeyRef reads a Secret. The codes may go only to that Secret's origins.
	// +optional
	SecretKeyRef *KeyRef `json:"secretKeyRef,omitempty"`
	// ItemKey reads a key of the item's Secret.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +optional
	ItemKey string `json:"itemKey,omitempty"`
}

// Profile keeps cookies and local storage from one passing Run to the next.
type Profile struct {
	// Key is a template that names the account. One Run at a time has a key.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1024
	Key string `json:"key"`
	// Seed is a Playwright storage-state file to start from. A new one takes the place of what was kept.
	// +optional
	Seed *ProfileSeed `json:"seed,omitempty"`
}

// ProfileSeed says where a storage-state file is kept.
//
// +kubebuilder:validation:XValidation:rule="(has(self.secretKeyRef)?1:0)+(has(self.itemKey)?1:0)+(has(self.path)?1:0) == 1",message="give exactly one of secretKeyRef, itemKey and path"
type ProfileSeed struct {
	// SecretKeyRef reads a Secret. Only what belongs to that Secret's origins is used.
	// +optional
	SecretKeyRef *KeyRef `json:"secretKeyRef,omitempty"`
	// ItemKey reads a key of the item's Secret.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +optional
	ItemKey string `json:"itemKey,omitempty"`
	// Path is a file on the machine of rote run, relative to the manifest. A cluster refuses it.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=4096
	// +optional
	Path string `json:"path,omitempty"`
}

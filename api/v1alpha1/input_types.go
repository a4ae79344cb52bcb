package v1alpha1

// Input is a named value that templates refer to. One with no value comes from each Run.
//
// +kubebuilder:validation:XValidation:rule="(has(self.value)?1:0)+(has(self.valueFrom)?1:0) <= 1",message="give only one of value, json and valueFrom"
type Input struct {
	// Name is how templates refer to the input.
	// +kubebuilder:validation:Pattern=`^[A-Za-z_][A-Za-z0-9_]*$`
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`
	// Value is a string. Quote it in YAML, or 01234 becomes a number.
	// +kubebuilder:validation:MaxLength=65536
	// +optional
	Value *string `json:"value,omitempty"`
	// JSON is a value of any other type.
	// +optional
	JSON *JSON `json:"json,omitempty"`
	// ValueFrom reads the value from an object in the same namespace.
	// +optional
	ValueFrom *ValueSource `json:"valueFrom,omitempty"`
}

// AutomationInput is an input as an Automation declares it.
type AutomationInput struct {
	Input `json:",inline"`
	// Secret says that each Run fills this input from a Secret.
	// +optional
	Secret bool `json:"secret,omitempty"`
	// Schema is a JSON Schema that the value must satisfy.
	// +optional
	Schema *JSON `json:"schema,omitempty"`
}

// ValueSource says where an input's value is kept.
//
// +kubebuilder:validation:XValidation:rule="(has(self.secretKeyRef)?1:0)+(has(self.configMapKeyRef)?1:0)+(has(self.itemKey)?1:0)+(has(self.totp)?1:0)+(has(self.file)?1:0) == 1",message="give exactly one of secretKeyRef, configMapKeyRef, totp, itemKey and file"
type ValueSource struct {
	// SecretKeyRef reads a Secret, which must list its origins in the annotation rote.dev/origins.
	// +optional
	SecretKeyRef *KeyRef `json:"secretKeyRef,omitempty"`
	// ConfigMapKeyRef reads a ConfigMap.
	// +optional
	ConfigMapKeyRef *KeyRef `json:"configMapKeyRef,omitempty"`
	// ItemKey reads a key, column or field of the Run's item. That of a Secret is secret, and keeps to the Secret's origins.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +optional
	ItemKey string `json:"itemKey,omitempty"`
	// TOTP makes the input a one-time code, made as it is typed.
	// +optional
	TOTP *TOTPSource `json:"totp,omitempty"`
	// File makes the input a file, for upload.
	// +optional
	File *FileSource `json:"file,omitempty"`
}

// FileSource says where a file is kept. An Automation that names no place leaves the file to each Run.
//
// +kubebuilder:validation:XValidation:rule="(has(self.secretKeyRef)?1:0)+(has(self.configMapKeyRef)?1:0)+(has(self.key)?1:0)+(has(self.path)?1:0) <= 1",message="give only one of secretKeyRef, configMapKeyRef, key and path"
type FileSource struct {
	// SecretKeyRef reads a Secret. The file may go only to that Secret's origins.
	// +optional
	SecretKeyRef *KeyRef `json:"secretKeyRef,omitempty"`
	// ConfigMapKeyRef reads a ConfigMap's data or binaryData.
	// +optional
	ConfigMapKeyRef *KeyRef `json:"configMapKeyRef,omitempty"`
	// Key names an object in the bucket, by what follows inputs/<namespace>/.
	// +kubebuilder:validation:MaxLength=400
	// +optional
	Key string `json:"key,omitempty"`
	// Path is a file on the machine of rote run, relative to the manifest. A cluster refuses it.
	// +kubebuilder:validation:MaxLength=4096
	// +optional
	Path string `json:"path,omitempty"`
	// Name is the file name that the site sees. The default is the last part of the key or path.
	// +kubebuilder:validation:MaxLength=200
	// +optional
	Name string `json:"name,omitempty"`
}

// KeyRef names one key of a Secret or ConfigMap in the same namespace.
type KeyRef struct {
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Key string `json:"key"`
}

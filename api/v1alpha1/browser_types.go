package v1alpha1

// Browser is how Chrome presents itself and reaches the network, in every tab and frame.
type Browser struct {
	// Viewport is the size of each tab. The default is 1280 by 720.
	// +optional
	Viewport *Viewport `json:"viewport,omitempty"`
	// Locale is a language tag, such as de-DE. It sets Accept-Language, and how pages write numbers and dates.
	// +kubebuilder:validation:MaxLength=35
	// +optional
	Locale string `json:"locale,omitempty"`
	// TimeZone is an IANA name, such as Europe/Berlin. It is the zone of pages, and of now in expressions.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	TimeZone string `json:"timeZone,omitempty"`
	// UserAgent replaces Chrome's own.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	UserAgent string `json:"userAgent,omitempty"`
	// Headers are added to requests to the allowed sites. A value is a template. One that holds a
	// secret goes only to that secret's origins.
	// +kubebuilder:validation:MaxProperties=32
	// +optional
	Headers map[string]string `json:"headers,omitempty"`
	// Proxy carries the pages' requests.
	// +optional
	Proxy *Proxy `json:"proxy,omitempty"`
}

// Viewport is a size in CSS pixels.
type Viewport struct {
	// +kubebuilder:validation:Minimum=200
	// +kubebuilder:validation:Maximum=4096
	Width int32 `json:"width"`
	// +kubebuilder:validation:Minimum=200
	// +kubebuilder:validation:Maximum=4096
	Height int32 `json:"height"`
}

// Proxy is an HTTP proxy.
type Proxy struct {
	// Server is http://host:port, or https://host:port for a proxy that is reached over TLS.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=300
	Server string `json:"server"`
	// Bypass lists what is reached directly: example.com, *.example.com, either with a port, an IP address or a CIDR range.
	// +kubebuilder:validation:MaxItems=100
	// +kubebuilder:validation:items:MaxLength=300
	// +optional
	Bypass []string `json:"bypass,omitempty"`
	// CredentialsSecretRef names a Secret with the keys username and password. Its origins must cover Server.
	// +optional
	CredentialsSecretRef *SecretRef `json:"credentialsSecretRef,omitempty"`
}

// SecretRef names a Secret in the same namespace.
type SecretRef struct {
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
}

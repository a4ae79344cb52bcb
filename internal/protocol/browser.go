package protocol

import (
	"time"
	_ "time/tzdata" // The images hold no zone files.

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/secret"
)

// Browser is an Automation's spec.browser, with its Secret read. The zero Browser changes nothing.
type Browser struct {
	Viewport  *v1alpha1.Viewport `json:"viewport,omitempty"`
	Locale    string             `json:"locale,omitempty"`
	TimeZone  string             `json:"timeZone,omitempty"`
	UserAgent string             `json:"userAgent,omitempty"`
	// Headers have templates for values.
	Headers map[string]string `json:"headers,omitempty"`
	Proxy   *Proxy            `json:"proxy,omitempty"`
}

// Proxy is an HTTP proxy.
type Proxy struct {
	// Server is an origin in its canonical form.
	Server      string       `json:"server"`
	Bypass      []string     `json:"bypass,omitempty"`
	Credentials *Credentials `json:"credentials,omitempty"`
}

// Credentials answer a proxy's challenge.
type Credentials struct {
	// Secret names where they came from, for messages.
	Secret   string       `json:"secret"`
	Username secret.Value `json:"username"`
	Password secret.Value `json:"password"`
}

// Location returns the time zone, which is UTC if none is set.
func (b Browser) Location() (*time.Location, error) { return time.LoadLocation(b.TimeZone) }

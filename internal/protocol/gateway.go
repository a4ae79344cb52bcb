package protocol

import "net/http"

// The gateway's calls. Each is a POST of JSON, and may be repeated.
const (
	PathClaim    = "/v1/claim"    // nothing in, Work out
	PathProgress = "/v1/progress" // Progress in
	PathCommit   = "/v1/commit"   // Commit in, Standing out
	PathRecall   = "/v1/recall"   // a key in, Standing out
	PathRemember = "/v1/remember" // keys in
	PathAsk      = "/v1/ask"      // Question in, Answer or null out
	PathTurn     = "/v1/turn"     // TurnRequest in, Turn or null out
	PathVerdict  = "/v1/verdict"  // Result in
	PathUpload   = "/v1/upload"   // UploadRequest in, UploadGrant out
	PathResult   = "/v1/result"   // Result in
)

// How a runner shows who it is.
const (
	// Audience is the only audience of a runner's token, so that the API server does not take it.
	Audience = "rote.dev/gateway"
	// TokenFile is where a runner pod has its token.
	TokenFile = "/var/run/rote/token"
	// HeaderRun names the Run, in the namespace of the token.
	HeaderRun = "Rote-Run"
	// HeaderNonce holds a value that the runner keeps only in memory, since Chrome can read the token.
	HeaderNonce = "Rote-Nonce"
)

// The environment of a runner pod.
const (
	EnvRun         = "ROTE_RUN"
	EnvGatewayURL  = "ROTE_GATEWAY_URL"
	EnvGatewayName = "ROTE_GATEWAY_NAME"
	EnvGatewayCA   = "ROTE_GATEWAY_CA"
)

// MaxRequestBytes is the largest body that the gateway reads.
const MaxRequestBytes = 2 << 20

// Endpoint is how to reach the gateway, and know it.
type Endpoint struct {
	URL string
	// Name is the name in the gateway's certificate.
	Name string
	// CA is the only authority to trust, in PEM.
	CA string
}

// UploadRequest asks for leave to store one artifact.
type UploadRequest struct {
	Name string `json:"name"`
	Size int64  `json:"size"`
}

// TurnRequest asks for the turn to repair.
type TurnRequest struct {
	// Adopted is the digest of the last Script that the runner got in a Turn, if any.
	Adopted string `json:"adopted,omitempty"`
}

// UploadGrant is a presigned PUT.
type UploadGrant struct {
	URL    string      `json:"url"`
	Header http.Header `json:"header,omitempty"`
}

// Refusal is an answer other than success.
type Refusal struct {
	Status  int
	Message string
}

func (r *Refusal) Error() string { return r.Message }

// Final reports whether asking again would get the same answer.
func (r *Refusal) Final() bool {
	return r.Status < http.StatusInternalServerError && r.Status != http.StatusTooManyRequests && r.Status != http.StatusRequestTimeout
}

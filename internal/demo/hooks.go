package demo

import (
	"io"
	"net/http"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

const (
	// hookKey is the key in the sample Secret, before its encoding.
	hookKey      = "a-key-for-the-sample-portal-only"
	maxHookBytes = 1 << 20
)

// Delivered returns the body of the last webhook that was rightly signed, or nil.
func (p *Site) Delivered() []byte {
	body, _ := p.delivered.Load().([]byte)
	return body
}

func (p *Site) receiveHooks(mux *http.ServeMux) {
	verifier, _ := webhooks.NewWebhookRaw([]byte(hookKey)) // The key is not empty.
	mux.HandleFunc("POST /hooks", func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxHookBytes))
		if err != nil || verifier.Verify(body, r.Header) != nil {
			http.Error(w, "This is not a whole webhook, signed with the sample key.", http.StatusUnauthorized)
			return
		}
		p.delivered.Store(body)
	})
	mux.HandleFunc("GET /hooks", func(w http.ResponseWriter, _ *http.Request) {
		body := p.Delivered()
		if body == nil {
			http.Error(w, "No webhook has arrived yet.", http.StatusNotFound)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(body)
	})
}

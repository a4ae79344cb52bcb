package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"sync"
	"time"

	"rote.dev/rote/internal/blob"
	"rote.dev/rote/internal/protocol"
)

// healthLasts bounds the writes to the bucket that callers can cause.
const healthLasts = 10 * time.Second

// health tells rote doctor how the bucket looks from here. The cause of a fault goes only to the log.
func (s *Server) health(ctx context.Context) http.HandlerFunc {
	var mutex sync.Mutex
	var last protocol.Health
	var until time.Time
	current := func() protocol.Health {
		mutex.Lock()
		defer mutex.Unlock()
		if s.Clock.Now().After(until) {
			last.Bucket = s.bucketState(ctx)
			until = s.Clock.Now().Add(healthLasts)
		}
		return last
	}
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set(protocol.HeaderGateway, "1")
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(current()) // A caller that misses the answer asks again.
	}
}

func (s *Server) bucketState(ctx context.Context) protocol.BucketState {
	err := s.Bucket.Check(ctx)
	if err == nil {
		err = blob.CheckCreate(ctx, s.Bucket)
	}
	if err == nil {
		return protocol.BucketUsable
	}
	s.Log.Error(err, "The bucket failed a check")
	if errors.Is(err, blob.ErrOverwrites) {
		return protocol.BucketOverwrites
	}
	return protocol.BucketUnwritable
}

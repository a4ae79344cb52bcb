package gateway

import (
	"context"
	"sync"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/utils/lru"

	"rote.dev/rote/internal/protocol"
)

const (
	// reviewLife lets the calls of a short Run share one TokenReview. The API server keeps its own answer for twice as long.
	reviewLife = 5 * time.Second
	maxReviews = 4096
)

// reviews are the tokens that have lately passed, by their digests.
type reviews struct {
	once   sync.Once
	passed *lru.Cache
}

type passedReview struct {
	status authenticationv1.TokenReviewStatus
	until  time.Time
}

func (s *Server) review(ctx context.Context, token string) (authenticationv1.TokenReviewStatus, error) {
	s.reviews.once.Do(func() { s.reviews.passed = lru.New(maxReviews) })
	key, now := digestOf(token), s.Clock.Now()
	if known, ok := s.reviews.passed.Get(key); ok && now.Before(known.(passedReview).until) {
		return known.(passedReview).status, nil
	}
	review := &authenticationv1.TokenReview{Spec: authenticationv1.TokenReviewSpec{Token: token, Audiences: []string{protocol.Audience}}}
	err := s.Client.Create(ctx, review)
	if err == nil && review.Status.Authenticated {
		s.reviews.passed.Add(key, passedReview{review.Status, now.Add(reviewLife)})
	}
	return review.Status, err
}

package browser

import (
	"context"
	"errors"
	"time"
)

// grace lets a call that is under way at a step's timeout finish, so that the step can say what it waited for.
const grace = 2 * time.Second

var errTimeout = errors.New("the step ran out of time")

type limit struct {
	timeout time.Duration
	end     time.Time
}

type limitKey struct{}

// WithTimeout gives the context of a step. Every wait of this package ends by its timeout, with a reason.
func WithTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	l := limit{timeout: timeout, end: time.Now().Add(timeout)}
	return context.WithDeadlineCause(context.WithValue(ctx, limitKey{}, l), l.end.Add(grace), errTimeout)
}

func limitOf(ctx context.Context) limit {
	if l, ok := ctx.Value(limitKey{}).(limit); ok {
		return l
	}
	return limit{timeout: time.Hour, end: time.Now().Add(time.Hour)}
}

func (l limit) left() time.Duration { return time.Until(l.end) }

// spare is the time left for a wait that the step can do without. The rest is kept for the action.
func (l limit) spare() time.Duration { return l.left() - l.timeout/4 }

// within bounds a condition of await by the step's timeout.
func (l limit) within(done func() bool) func() time.Duration {
	return func() time.Duration { return min(until(done)(), l.left()) }
}

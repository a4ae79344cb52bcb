package protocol

import (
	"cmp"
	"context"
	"time"

	"rote.dev/rote/internal/script"
)

// answerInterval is how often a waiting runner asks for its answer. No replica of the gateway holds a call open.
const answerInterval = time.Second

// Commit asks the gateway for leave to go on. A repeat after a lost answer gets the same one.
func (c *Client) Commit(ctx context.Context, commit Commit) (standing Standing, err error) {
	err = persist(ctx, callPatience, func() error { return c.call(ctx, PathCommit, commit, &standing) })
	return standing, err
}

// Recall looks a key up in the ledger.
func (c *Client) Recall(ctx context.Context, key string) (standing Standing, err error) {
	err = persist(ctx, callPatience, func() error { return c.call(ctx, PathRecall, key, &standing) })
	return standing, err
}

// Remember marks keys as Done.
func (c *Client) Remember(ctx context.Context, keys []string) error {
	return persist(ctx, callPatience, func() error { return c.call(ctx, PathRemember, keys, nil) })
}

// Ask shows a question on the Run, and waits for its answer in spec.responses.
func (c *Client) Ask(ctx context.Context, question Question) (Answer, error) {
	for {
		var answer *Answer
		if err := persist(ctx, question.Timeout, func() error { return c.call(ctx, PathAsk, question, &answer) }); err != nil {
			return Answer{}, err
		}
		if answer != nil {
			return *answer, nil
		}
		if !pause(ctx, answerInterval) {
			return Answer{}, context.Cause(ctx)
		}
	}
}

// Turn asks the gateway until this Run may repair with a model, or has no need or leave to.
func (c *Client) Turn(ctx context.Context) (Turn, error) {
	for {
		var turn *Turn
		if err := persist(ctx, callPatience, func() error { return c.call(ctx, PathTurn, TurnRequest{Adopted: c.adopted}, &turn) }); err != nil {
			return Turn{}, cmp.Or(context.Cause(ctx), err)
		}
		if turn != nil {
			if turn.Script != nil {
				c.adopted = script.Digest(turn.Script)
			}
			return *turn, nil
		}
		if !pause(ctx, answerInterval) {
			return Turn{}, context.Cause(ctx)
		}
	}
}

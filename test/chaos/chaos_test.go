//go:build e2e

// Package chaos buys from a shop that counts its orders, on the throwaway cluster, while parts of Rote are killed.
//
// The shop, or a proxy before the gateway, holds each Run at a chosen point until its fault has struck.
// The seed decides the faults and the points. How the Runs overlap is left to the machine.
package chaos

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/test/e2e/harness"
)

const (
	// atOnce is how many purchases go on beside a wave, whose kill they feel too.
	atOnce = 7
	// patience bounds one purchase. It is short of the Runs' own timeout, which would hide a lost runner that nothing noticed.
	patience = 6 * time.Minute
)

func TestChaos(t *testing.T) {
	seed := rand.Uint64N(1e6)
	if given := os.Getenv("SEED"); given != "" {
		var err error
		if seed, err = strconv.ParseUint(given, 10, 64); err != nil {
			t.Fatalf("SEED is %q; give a whole number", given)
		}
	}
	t.Logf("SEED=%d", seed)
	plan := draw(seed, testing.Short())

	ns := harness.NewNamespace(t)
	c := cluster{harness.Client(t), ns.Name, harness.System(t).Name}
	shop := harness.Serve(t, newShop(plan))
	manifests := fmt.Sprintf(shopSecret, shop)
	for name, steps := range buying {
		manifests += "---" + fmt.Sprintf(shopScript, name, shop, steps)
	}
	ns.Apply("%s", manifests)
	interpose(t, plan)

	alone, waves := group(plan)
	var lanes sync.WaitGroup
	lanes.Go(func() { c.playAll(t, alone, atOnce) })
	lanes.Go(func() { c.playAll(t, waves, 1) })
	lanes.Wait()

	// The count is final only when no browser is left.
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	none := func(pods []corev1.Pod) bool { return len(pods) == 0 }
	if err := c.awaitPods(ctx, none, client.InNamespace(ns.Name), client.MatchingFields{"status.phase": "Running"}); err != nil {
		t.Errorf("a runner outlives its Run: %v", err)
	}
	for _, p := range plan {
		for _, wrong := range p.judge() {
			t.Errorf("%s: %s", p, wrong)
		}
	}
	t.Logf("SEED=%d\n%s", seed, table(plan))
}

func (c cluster) playAll(t *testing.T, groups [][]*purchase, limit int) {
	var playing errgroup.Group
	playing.SetLimit(limit)
	for _, purchases := range groups {
		playing.Go(func() error {
			ctx, cancel := context.WithTimeout(t.Context(), patience)
			defer cancel()
			if err := c.play(ctx, purchases); err != nil {
				t.Error(err)
			}
			return nil
		})
	}
	_ = playing.Wait() // Each has reported its own error.
}

// play brings purchases to their points, strikes once, and sees each to its end.
func (c cluster) play(ctx context.Context, purchases []*purchase) error {
	held := make([]*v1alpha1.Run, len(purchases))
	each := func(do func(int, *purchase) error) error {
		var all errgroup.Group
		for i, p := range purchases {
			all.Go(func() error {
				if err := do(i, p); err != nil {
					return fmt.Errorf("%s: %w", p, err)
				}
				return nil
			})
		}
		return all.Wait()
	}
	err := each(func(i int, p *purchase) (err error) {
		held[i], err = c.bring(ctx, p)
		return err
	})
	if err == nil {
		err = c.strike(ctx, purchases[0], held[0])
	}
	for _, p := range purchases {
		close(p.struck)
	}
	if err != nil {
		return err
	}
	return each(func(i int, p *purchase) error { return c.finish(ctx, p, held[i]) })
}

// bring starts a purchase, and returns its Run once that is held.
func (c cluster) bring(ctx context.Context, p *purchase) (*v1alpha1.Run, error) {
	if err := c.ask(ctx, p, 0); err != nil {
		return nil, err
	}
	run, err := c.await(ctx, p, "", func(r *v1alpha1.Run) bool { return r.Status.Runner != nil || ended(r) })
	if err != nil {
		return nil, err
	}
	select {
	case <-p.reached:
		return run, c.Get(ctx, client.ObjectKeyFromObject(run), run)
	case <-ctx.Done():
		err := c.Get(context.WithoutCancel(ctx), client.ObjectKeyFromObject(run), run)
		return nil, fmt.Errorf("its Run never came to the point, and is %s: %s (%w)", ending(run), run.Status.Message, cmp.Or(err, ctx.Err()))
	}
}

// finish sees the struck Run end, and asks for the purchase again. A deleted Run is replaced at once, while its runner lives.
func (c cluster) finish(ctx context.Context, p *purchase, struck *v1alpha1.Run) (err error) {
	if !p.fault.deletes() {
		if p.requests[0].run, err = c.await(ctx, p, "", ended); err != nil {
			return err
		}
	}
	if err := c.ask(ctx, p, 1); err != nil {
		return err
	}
	p.requests[1].run, err = c.await(ctx, p, struck.UID, ended)
	return err
}

func ended(run *v1alpha1.Run) bool { return run.Status.Phase.Finished() }

package ledger_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/blob"
	"rote.dev/rote/internal/ledger"
	"rote.dev/rote/internal/protocol"
)

func folder(t *testing.T) ledger.Store {
	store, err := blob.NewFolder(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return store
}

func run(name, automation string, force bool) *v1alpha1.Run {
	r := &v1alpha1.Run{Spec: v1alpha1.RunSpec{AutomationRef: v1alpha1.AutomationRef{Name: automation}, RetryOf: &v1alpha1.RetryOf{Force: force}}}
	r.Namespace, r.Name = "default", name
	return r
}

func TestBegin(t *testing.T) {
	store := folder(t)
	begin := func(r *v1alpha1.Run, nonce string, want protocol.State) {
		t.Helper()
		if got, err := ledger.For(store, r).Begin(t.Context(), protocol.Commit{Key: "../k", Nonce: nonce}); err != nil || got.State != want {
			t.Errorf("%s with nonce %s: got %v %v, want %q", r.Name, nonce, got, err, want)
		}
	}
	first, forced := run("first", "shop", false), run("forced", "shop", true)
	begin(first, "1", protocol.Fresh)
	begin(first, "1", protocol.Fresh)
	begin(first, "after a restore", protocol.Begun)
	begin(run("other", "bank", false), "2", protocol.Fresh)
	begin(forced, "3", protocol.Fresh)
	begin(forced, "3", protocol.Fresh)
	begin(forced, "re-created", protocol.Begun)
	if err := ledger.For(store, forced).Remember(t.Context(), []string{"../k"}); err != nil {
		t.Fatal(err)
	}
	begin(run("later", "shop", false), "4", protocol.Done)
}

// mute loses every answer to a write.
type mute struct{ ledger.Store }

func (m mute) Create(ctx context.Context, key string, content []byte) error {
	return errors.Join(m.Store.Create(ctx, key, content), errors.New("the connection broke"))
}

func TestOneRacerWinsEvenIfAnswersAreLost(t *testing.T) {
	store := mute{folder(t)}
	var winners atomic.Int32
	var racers sync.WaitGroup
	for i := range 16 {
		racers.Go(func() {
			got, err := ledger.For(store, run("a", "shop", false)).Begin(t.Context(), protocol.Commit{Key: "k", Nonce: fmt.Sprint(i)})
			if err == nil && got.State == protocol.Fresh {
				winners.Add(1)
			}
		})
	}
	if racers.Wait(); winners.Load() != 1 {
		t.Errorf("%d racers may take the step", winners.Load())
	}
}

func TestAnItemThatHasPassedIsNotForcedAgain(t *testing.T) {
	store := folder(t)
	forced := func(name string) *v1alpha1.Run {
		r := run(name, "shop", true)
		r.Spec.Item, r.Spec.RetryOf.Name = &v1alpha1.RunItem{Name: "ann"}, "first"
		return r
	}
	alone, byParent := ledger.For(store, forced("alone")), ledger.For(store, forced("by-parent"))
	if earlier, err := byParent.Earlier(t.Context()); earlier != nil || err != nil {
		t.Fatalf("got %v, %v before it passed", earlier, err)
	}
	if _, err := alone.Begin(t.Context(), protocol.Commit{Key: "k", Nonce: "1", Approvals: 1}); err != nil {
		t.Fatal(err)
	}
	if err := alone.Remember(t.Context(), protocol.Marks("alone", "first", true)); err != nil {
		t.Fatal(err)
	}
	if earlier, err := byParent.Earlier(t.Context()); err != nil || earlier == nil || earlier.Outcome != v1alpha1.OutcomeAlreadyDone {
		t.Errorf("got %v, %v", earlier, err)
	}
}

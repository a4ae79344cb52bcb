package main

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"

	batchv1 "k8s.io/api/batch/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rote.dev/rote/api/v1alpha1"
)

// readiness is started together with the gateway, when the cache is full. So a rollout waits for a
// replica that can serve and lead. The bucket is no part of it: only a running manager can tell
// each Run what is wrong with that.
type readiness struct{ started atomic.Bool }

func addReadiness(ctx context.Context, mgr ctrl.Manager) error {
	// The indexes bring in the other kinds. These would wait for the lease.
	for _, kind := range []client.Object{&batchv1.Job{}, &v1alpha1.Script{}} {
		if _, err := mgr.GetCache().GetInformer(ctx, kind); err != nil {
			return err
		}
	}
	r := &readiness{}
	return errors.Join(mgr.Add(r), mgr.AddReadyzCheck("cache", r.check))
}

func (r *readiness) NeedLeaderElection() bool { return false }

func (r *readiness) Start(context.Context) error {
	r.started.Store(true)
	return nil
}

func (r *readiness) check(*http.Request) error {
	if !r.started.Load() {
		return errors.New("the cache is still filling")
	}
	return nil
}

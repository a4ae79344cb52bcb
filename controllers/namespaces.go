package controllers

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rote.dev/rote/api/v1alpha1"
)

// Scope is the namespaces that a manager serves. A cache never starts while one of its namespaces is
// closed to it, as a deleted one is, so those are left out and cannot hold up the others.
type Scope struct {
	// Served is empty for a manager of the whole cluster.
	Served []string
	closed []string
	reader client.Reader
}

// NewScope finds which of the listed namespaces the manager has its rights in.
func NewScope(ctx context.Context, reader client.Reader, listed []string) (*Scope, error) {
	s := &Scope{reader: reader}
	for _, namespace := range listed {
		switch err := s.try(ctx, namespace); {
		case err == nil:
			s.Served = append(s.Served, namespace)
		case apierrors.IsForbidden(err):
			ctrl.Log.Error(err, "A listed namespace is not served until the manager has its Role there; upgrade the release", "namespace", namespace)
			s.closed = append(s.closed, namespace)
		default:
			return nil, fmt.Errorf("reading the namespace %s: %w", namespace, err)
		}
	}
	if len(listed) > 0 && len(s.Served) == 0 {
		return nil, fmt.Errorf("the manager has no rights in any of the namespaces %q; create them, and upgrade the release", listed)
	}
	return s, nil
}

func (s *Scope) try(ctx context.Context, namespace string) error {
	return s.reader.List(ctx, &v1alpha1.AutomationList{}, client.InNamespace(namespace), client.Limit(1))
}

// Narrow keeps a cache to the served namespaces.
func (s *Scope) Narrow(options cache.Options) cache.Options {
	if len(s.Served) > 0 {
		options.DefaultNamespaces = map[string]cache.Config{}
	}
	for _, namespace := range s.Served {
		options.DefaultNamespaces[namespace] = cache.Config{}
	}
	return options
}

// NeedLeaderElection is false, since every replica has a cache.
func (s *Scope) NeedLeaderElection() bool { return false }

// Start stops the manager once a namespace that was left out has opened, since a running cache cannot take it in.
func (s *Scope) Start(ctx context.Context) error {
	err := wait.PollUntilContextCancel(ctx, 15*time.Second, true, func(ctx context.Context) (bool, error) {
		return slices.ContainsFunc(s.closed, func(namespace string) bool { return s.try(ctx, namespace) == nil }), nil
	})
	if wait.Interrupted(err) {
		return nil
	}
	return errors.New("a listed namespace has opened, and the manager starts again to serve it")
}

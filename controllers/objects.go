package controllers

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
)

// Objects returns the lookups of one namespace. reader must be live: Secrets are never cached, and
// a Script that a cache has yet to see would be taken for deleted, and be explored again.
func Objects(reader client.Reader, namespace string) plan.Objects {
	return &objects{reader: reader, namespace: namespace, scripts: map[string]*v1alpha1.Script{}}
}

type objects struct {
	reader    client.Reader
	namespace string
	// scripts makes the steps of one decision see one version of a Script.
	scripts map[string]*v1alpha1.Script
}

func (o *objects) Script(ctx context.Context, name string) (s *v1alpha1.Script, err error) {
	if o.scripts[name] == nil {
		o.scripts[name], err = get[v1alpha1.Script](ctx, o.reader, o.namespace, name)
	}
	return o.scripts[name], err
}

func (o *objects) Secret(ctx context.Context, name string) (*corev1.Secret, error) {
	return get[corev1.Secret](ctx, o.reader, o.namespace, name)
}

func (o *objects) ConfigMap(ctx context.Context, name string) (*corev1.ConfigMap, error) {
	return get[corev1.ConfigMap](ctx, o.reader, o.namespace, name)
}

// get returns an object, or nil if there is none.
func get[T any, P interface {
	*T
	client.Object
}](ctx context.Context, reader client.Reader, namespace, name string) (*T, error) {
	object := new(T)
	if err := reader.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, P(object)); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return object, nil
}

// SecretNames asks for metadata alone, a page at a time, and keeps only the names.
func (o *objects) SecretNames(ctx context.Context, selector labels.Selector, limit int) (names []string, err error) {
	page := client.ListOptions{Namespace: o.namespace, LabelSelector: selector, Limit: pageSize}
	for more := true; more && len(names) <= limit; more = page.Continue != "" {
		var list metav1.PartialObjectMetadataList
		list.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("SecretList"))
		if err := o.reader.List(ctx, &list, &page); apierrors.IsForbidden(err) {
			return nil, protocol.Fail(v1alpha1.ReasonSecretNotAllowed, "the manager may not list the namespace's Secrets, which forEach.secretSelector needs: %v", err)
		} else if err != nil {
			return nil, err
		}
		for i := range list.Items {
			names = append(names, list.Items[i].Name)
		}
		page.Continue = list.Continue
	}
	return names, nil
}

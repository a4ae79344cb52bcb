package sdk

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/manifest"
)

// objects is one namespace of the manifests, with the Scripts that were learned in it.
type objects struct {
	manifests *Manifests
	namespace string
	// stored looks up a Script that the manifests do not have.
	stored func(ctx context.Context, name string) (*v1alpha1.Script, error)
}

func (o objects) Script(ctx context.Context, name string) (*v1alpha1.Script, error) {
	if own := find(o.manifests.Scripts, o.namespace, name); own != nil {
		return own, nil
	}
	return o.stored(ctx, name)
}

func (o objects) Secret(_ context.Context, name string) (*corev1.Secret, error) {
	return find(o.manifests.Secrets, o.namespace, name), nil
}

func (o objects) ConfigMap(_ context.Context, name string) (*corev1.ConfigMap, error) {
	return find(o.manifests.ConfigMaps, o.namespace, name), nil
}

func find[T manifest.Object](list []T, namespace, name string) (found T) {
	for _, object := range list {
		if object.GetNamespace() == namespace && object.GetName() == name {
			return object
		}
	}
	return found
}

func (o objects) SecretNames(_ context.Context, selector labels.Selector, _ int) (names []string, err error) {
	for _, s := range o.manifests.Secrets {
		if s.Namespace == o.namespace && selector.Matches(labels.Set(s.Labels)) {
			names = append(names, s.Name)
		}
	}
	return names, nil
}

// indexedObjects finds one of a fan-out's thousands of Secrets without a search.
type indexedObjects struct {
	objects
	secrets map[string]*corev1.Secret
}

func (o objects) indexed() indexedObjects {
	index := indexedObjects{o, map[string]*corev1.Secret{}}
	for _, s := range o.manifests.Secrets {
		if s.Namespace == o.namespace {
			index.secrets[s.Name] = s
		}
	}
	return index
}

func (o indexedObjects) Secret(_ context.Context, name string) (*corev1.Secret, error) {
	return o.secrets[name], nil
}

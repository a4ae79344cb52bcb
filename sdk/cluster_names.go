package sdk

import (
	"context"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
)

func (c Cluster) loader() clientcmd.ClientConfig {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules = c.Kubeconfig, nil
	overrides := &clientcmd.ConfigOverrides{CurrentContext: c.Context}
	overrides.Context.Namespace = c.Namespace
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, overrides)
}

// Contexts lists the contexts of the kubeconfig.
func (c Cluster) Contexts() ([]string, error) {
	config, err := c.loader().RawConfig()
	return slices.Sorted(maps.Keys(config.Contexts)), err
}

// Namespaces lists the namespaces of the cluster.
func (c Cluster) Namespaces(ctx context.Context) (names []string, err error) {
	backend, err := newCluster(c)
	if err != nil {
		return nil, err
	}
	var list metav1.PartialObjectMetadataList
	err = read(ctx, backend.at("/api/v1/namespaces"), "list namespaces", &list)
	for _, namespace := range list.Items {
		names = append(names, namespace.Name)
	}
	return names, err
}

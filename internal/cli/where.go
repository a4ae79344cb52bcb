package cli

import (
	"github.com/spf13/cobra"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/sdk"
)

// onlyHere marks a command that has nothing to do with a cluster.
var onlyHere = map[string]string{"only-here": "true"}

// where is the flags that choose between this machine and a cluster.
type where struct {
	onCluster bool
	options   sdk.Cluster
}

func (w *where) addTo(root *cobra.Command) {
	if isPlugin() {
		root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl rote"}
	}
	set := root.PersistentFlags()
	set.BoolVar(&w.onCluster, "cluster", isPlugin(), "work on a cluster, not on this machine")
	set.StringVarP(&w.options.Namespace, "namespace", "n", "", "the cluster's `NAMESPACE` (default: the context's)")
	set.StringVar(&w.options.Context, "context", "", "the kubeconfig's `CONTEXT` (default: the current one)")
	set.StringVar(&w.options.Kubeconfig, "kubeconfig", "", "the kubeconfig `FILE` (default: as kubectl finds it)")
}

// cluster returns nil for this machine. Flags that disagree are refused, lest a Run take place somewhere unmeant.
func (w *where) cluster(command *cobra.Command) (*sdk.Cluster, error) {
	named, here := w.options != sdk.Cluster{}, command.Annotations["only-here"] != ""
	switch {
	case here && isPlugin():
		// A plugin is often called through an alias that carries kubectl's flags.
		w.onCluster = false
		return nil, nil
	case here && (named || w.onCluster):
		return nil, usagef("%s works on this machine only; leave out the cluster's flags", command.Name())
	case named && !w.onCluster:
		return nil, usagef("-n, --context and --kubeconfig are for a cluster; add --cluster")
	case !w.onCluster:
		return nil, nil
	case command.Flags().Changed("state"):
		return nil, usagef("--state is for this machine; leave it out, or give --cluster=false")
	}
	return &w.options, nil
}

// viewHint is the command that opens a Run in the viewer, from where this command works.
func (a *app) viewHint(run *v1alpha1.Run) string {
	return a.hint(run.Namespace, "view", run.Name)
}

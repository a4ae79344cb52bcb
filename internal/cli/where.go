package cli

import (
	"os"
	"path/filepath"
	"strings"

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
	plugin := strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe") == "kubectl-rote"
	if plugin {
		root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl rote"}
	}
	set := root.PersistentFlags()
	set.BoolVar(&w.onCluster, "cluster", plugin, "work on a cluster, not on this machine")
	set.StringVarP(&w.options.Namespace, "namespace", "n", "", "the cluster's `NAMESPACE` (default: the context's)")
	set.StringVar(&w.options.Context, "context", "", "the kubeconfig's `CONTEXT` (default: the current one)")
	set.StringVar(&w.options.Kubeconfig, "kubeconfig", "", "the kubeconfig `FILE` (default: as kubectl finds it)")
}

// cluster returns nil for this machine. Flags that disagree are refused, lest a Run take place somewhere unmeant.
func (w *where) cluster(command *cobra.Command) (*sdk.Cluster, error) {
	named, here := w.options != sdk.Cluster{}, command.Annotations["only-here"] != ""
	switch {
	case here && (named || w.onCluster && command.Flags().Changed("cluster")):
		return nil, usagef("%s works on this machine only; leave out the cluster's flags", command.Name())
	case named && !w.onCluster:
		return nil, usagef("-n, --context and --kubeconfig are for a cluster; add --cluster")
	case here || !w.onCluster:
		return nil, nil
	case command.Flags().Changed("state"):
		return nil, usagef("--state is for this machine; leave it out, or give --cluster=false")
	}
	return &w.options, nil
}

// viewHint is the command that opens a Run in the viewer, from where this command works.
func (a *app) viewHint(run *v1alpha1.Run) string {
	words := []string{"rote", "view", run.Name}
	if a.where.onCluster {
		words = append(words, "--cluster", "-n", run.Namespace)
	}
	for _, flag := range [][2]string{{"--state", a.stateDir}, {"--context", a.where.options.Context}, {"--kubeconfig", a.where.options.Kubeconfig}} {
		if flag[1] != "" {
			words = append(words, flag[0], shellWord(flag[1]))
		}
	}
	return strings.Join(words, " ")
}

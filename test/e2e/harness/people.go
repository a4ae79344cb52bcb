//go:build e2e

package harness

import (
	"path/filepath"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"rote.dev/rote/sdk"
)

// Person returns the Client of a user who has one of Rote's roles in this namespace, and nothing else.
func (n *Namespace) Person(role string) *sdk.Client {
	n.tb.Helper()
	n.Kubectl("create", "serviceaccount", role)
	n.Kubectl("create", "rolebinding", role, "--clusterrole=rote-"+role, "--serviceaccount="+n.Name+":"+role)
	config, err := clientcmd.Load([]byte(n.Kubectl("config", "view", "--minify", "--flatten")))
	if err != nil {
		n.tb.Fatal(err)
	}
	config.AuthInfos[config.Contexts[config.CurrentContext].AuthInfo] = &api.AuthInfo{Token: strings.TrimSpace(n.Kubectl("create", "token", role))}
	file := filepath.Join(n.tb.TempDir(), "kubeconfig")
	if err := clientcmd.WriteToFile(*config, file); err != nil {
		n.tb.Fatal(err)
	}
	client, err := sdk.New(sdk.Options{StateDir: n.tb.TempDir(), Cluster: &sdk.Cluster{Kubeconfig: file, Namespace: n.Name}})
	if err != nil {
		n.tb.Fatal(err)
	}
	return client
}

// Kill sends SIGKILL to the container of a running pod, so that it has no last word.
func (n *Namespace) Kill(name string) {
	n.tb.Helper()
	pod := Await(n, name+" to run", func(p *corev1.Pod) bool { return p.Status.Phase == corev1.PodRunning }, "pod/"+name)
	_, id, _ := strings.Cut(pod.Status.ContainerStatuses[0].ContainerID, "://")
	if _, err := command(n.tb, "", Path("hack/cluster.sh"), "kill", id); err != nil {
		n.tb.Fatal(err)
	}
}

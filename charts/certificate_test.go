package charts_test

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rote.dev/rote/sdk"
)

// The throwaway cluster's users have tokens. This API server's has a certificate, but no manager behind its proxy.
func TestAUserWithACertificateGetsATicket(t *testing.T) {
	file := filepath.Join(t.TempDir(), "kubeconfig")
	must(0, clientcmd.WriteToFile(api.Config{
		CurrentContext: "c", Contexts: map[string]*api.Context{"c": {Cluster: "c", AuthInfo: "c"}},
		Clusters:  map[string]*api.Cluster{"c": {Server: restConfig.Host, CertificateAuthorityData: restConfig.CAData}},
		AuthInfos: map[string]*api.AuthInfo{"c": {ClientCertificateData: restConfig.CertData, ClientKeyData: restConfig.KeyData}},
	}, file))
	person := must(sdk.New(sdk.Options{StateDir: t.TempDir(), Cluster: &sdk.Cluster{Kubeconfig: file, Namespace: "shop"}}))
	object := run("namespace: shop, name: certified", "")
	must(0, admin.Create(t.Context(), object))
	found := must(person.FindRun(t.Context(), string(object.GetUID())[:8]))
	found.Status.Gateway = "rote-system/absent"
	if _, err := person.Artifacts(found).Open(t.Context(), "a", 0, -1); err == nil || !strings.Contains(err.Error(), "cannot reach the gateway rote-system/absent") {
		t.Errorf("an absent gateway gave %v", err)
	}
	must(0, admin.Get(t.Context(), client.ObjectKeyFromObject(object), object))
	if tickets := slices.Collect(maps.Values(object.GetAnnotations())); len(tickets) != 1 || !strings.HasSuffix(tickets[0], " admin") {
		t.Errorf("the tickets are %q", tickets)
	}
	if shown := must(person.FindRun(t.Context(), "certified")).Annotations; len(shown) > 0 {
		t.Errorf("the SDK shows %v", shown)
	}
	must(0, admin.Delete(t.Context(), object))
	found.UID = "another"
	if _, err := person.Artifacts(found).List(t.Context()); err == nil || !strings.Contains(err.Error(), "has been deleted") {
		t.Errorf("a deleted Run gave %v", err)
	}
}

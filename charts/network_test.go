package charts_test

import (
	"net/netip"
	"slices"
	"testing"

	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rote.dev/rote/controllers"
	"rote.dev/rote/internal/live"
)

// destination is an address, or else a pod. Nothing is sent to it: the rules are only read.
type destination struct {
	address, namespace string
	pod                map[string]string
	port               int32
}

func selects(selector *metav1.LabelSelector, set map[string]string) bool {
	return must(metav1.LabelSelectorAsSelector(selector)).Matches(labels.Set(set))
}

func (d destination) is(peer networkingv1.NetworkPolicyPeer) bool {
	if peer.IPBlock == nil {
		return d.pod != nil && selects(peer.NamespaceSelector, map[string]string{"kubernetes.io/metadata.name": d.namespace}) &&
			(peer.PodSelector == nil || selects(peer.PodSelector, d.pod))
	}
	within := func(cidr string) bool { return netip.MustParsePrefix(cidr).Contains(netip.MustParseAddr(d.address)) }
	return d.address != "" && within(peer.IPBlock.CIDR) && !slices.ContainsFunc(peer.IPBlock.Except, within)
}

func (d destination) allowedBy(rule networkingv1.NetworkPolicyEgressRule) bool {
	return (len(rule.To) == 0 || slices.ContainsFunc(rule.To, d.is)) &&
		(len(rule.Ports) == 0 || slices.ContainsFunc(rule.Ports, func(p networkingv1.NetworkPolicyPort) bool { return p.Port.IntVal == d.port }))
}

func podOf(objects []*unstructured.Unstructured, kind string, port int32) destination {
	workload := objects[slices.IndexFunc(objects, func(o *unstructured.Unstructured) bool { return o.GetKind() == kind })]
	pod, _, _ := unstructured.NestedStringMap(workload.Object, "spec", "template", "metadata", "labels")
	return destination{namespace: workload.GetNamespace(), pod: pod, port: port}
}

func TestWhereRunnersMayGo(t *testing.T) {
	objects := chart(t, `runner: {networkPolicy: {namespaces: [shop, bank], except: [203.0.113.0/24, "2001:db8:1::/48"],
  egress: [{to: [{ipBlock: {cidr: 10.1.2.0/24}}], ports: [{port: 9000}]}]}}`)
	open := []destination{
		podOf(objects, "Deployment", 8443), podOf(kustomized(t, "../config/default"), "Deployment", 8443), podOf(objects, "StatefulSet", 8333),
		{namespace: "kube-system", pod: map[string]string{"k8s-app": "kube-dns"}, port: 53},
		{address: "198.51.100.7", port: 443}, {address: "2001:db8::1", port: 443}, {address: "10.1.2.3", port: 9000},
	}
	closed := []destination{podOf(objects, "Deployment", 8080), podOf(objects, "StatefulSet", 18333), {namespace: "shop", pod: open[0].pod, port: 8443}}
	for _, address := range []string{"169.254.0.1", "10.1.2.3", "172.31.0.1", "192.168.0.1", "100.64.0.1", "fe80::1", "fd00::1", "203.0.113.9", "2001:db8:1::1"} {
		closed = append(closed, destination{address: address, port: 443})
	}
	var namespaces []string
	for _, object := range objects {
		if object.GetName() != "rote-runner" {
			continue
		}
		namespaces = append(namespaces, object.GetNamespace())
		must(0, admin.Create(t.Context(), object, client.DryRunAll, client.FieldValidation("Strict")))
		var policy networkingv1.NetworkPolicy
		must(0, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &policy))
		spec := policy.Spec
		if len(spec.PolicyTypes) != 2 || len(spec.Ingress) != 1 || selects(&spec.PodSelector, open[0].pod) || !selects(&spec.PodSelector, controllers.RunnerLabels()) {
			t.Errorf("%+v", spec)
		}
		// Only the manager may come in, and only to the live view.
		in, manager := networkingv1.NetworkPolicyEgressRule{To: spec.Ingress[0].From, Ports: spec.Ingress[0].Ports}, podOf(objects, "Deployment", live.Port)
		for i, d := range slices.Concat([]destination{manager, {namespace: "shop", pod: manager.pod, port: live.Port}, podOf(objects, "StatefulSet", live.Port)}, open) {
			if got := d.allowedBy(in); got != (i == 0) {
				t.Errorf("from %+v: allowed is %t", d, got)
			}
		}
		for i, d := range slices.Concat(open, closed) {
			if got := slices.ContainsFunc(spec.Egress, d.allowedBy); got != (i < len(open)) {
				t.Errorf("%+v: allowed is %t", d, got)
			}
		}
	}
	if !slices.Equal(namespaces, []string{"shop", "bank"}) {
		t.Errorf("there are policies in %q", namespaces)
	}
}

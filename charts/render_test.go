package charts_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

func TestKustomizeInstallsWhatTheChartDoes(t *testing.T) {
	overlay := kustomized(t, "testdata/overlay")
	settings := find[corev1.ConfigMap](overlay)[0]
	index := func(objects []*unstructured.Unstructured) map[string]any {
		found := map[string]any{}
		for _, object := range objects {
			for _, helms := range [][]string{{"labels", "app.kubernetes.io/managed-by"}, {"annotations", "helm.sh/resource-policy"}} {
				unstructured.RemoveNestedField(object.Object, "metadata", helms[0], helms[1])
				unstructured.RemoveNestedField(object.Object, "spec", "template", "metadata", helms[0], helms[1])
			}
			// The kubelet does this.
			text := string(must(json.Marshal(object)))
			for key, value := range settings.Data {
				text = strings.ReplaceAll(text, "$("+key+")", value)
			}
			found[object.GetKind()+" "+object.GetNamespace()+"/"+object.GetName()] = parse(text)[0].Object
		}
		return found
	}
	got, want := index(overlay), index(chart(t, `
seaweedfs: {enabled: false}
s3: {bucket: acme-rote, prefix: production, endpoint: "https://s3.example.com", region: eu-west-1}
runner: {image: {repository: registry.example.com/rote/runner, tag: "3f9a1c2"}}
manager:
  image: {repository: registry.example.com/rote/manager, tag: "3f9a1c2"}
  envFrom: [{configMapRef: {name: `+settings.Name+`}}, {secretRef: {name: rote-s3, optional: true}}]`))
	delete(got, "Namespace /rote-system")
	delete(got, "ConfigMap rote-system/"+settings.Name)
	for name := range want {
		if !reflect.DeepEqual(got[name], want[name]) {
			t.Errorf("%s differs; run make generate. config/ has\n%.3000s\nand the chart has\n%.3000s", name, must(yaml.Marshal(got[name])), must(yaml.Marshal(want[name])))
		}
		delete(got, name)
	}
	for name := range got {
		t.Errorf("only config/ has %s", name)
	}
}

func TestTheChartRendersTheSameTwice(t *testing.T) {
	for _, values := range []string{
		"{seaweedfs: {enabled: false}, s3: {bucket: a}, namespaces: [shop, bank], runner: {networkPolicy: {namespaces: [shop]}}}",
		"s3: {credentialsSecret: mine}",
	} {
		if first, second := must(helm(t, values)), must(helm(t, values)); first != second {
			t.Errorf("two renderings of %s differ", values)
		}
	}
}

func TestTheAPIServerTakesEveryObject(t *testing.T) {
	for _, object := range chart(t, "namespaces: [shop]") {
		if object.GetKind() == "CustomResourceDefinition" {
			// Client-side apply, Argo CD's default, keeps the whole object in an annotation.
			if size := len(must(json.Marshal(object))); size > 250<<10 || object.GetAnnotations()["helm.sh/resource-policy"] != "keep" {
				t.Errorf("%s has %d bytes, and the annotations %v", object.GetName(), size, object.GetAnnotations())
			}
		} else if err := admin.Create(t.Context(), object, client.DryRunAll, client.FieldValidation("Strict")); err != nil {
			t.Errorf("%s %s: %v", object.GetKind(), object.GetName(), err)
		}
	}
}

func TestReplicasAreSpreadAndBudgeted(t *testing.T) {
	objects := chart(t, "")
	deployment, budget := find[appsv1.Deployment](objects)[0].Spec, find[policyv1.PodDisruptionBudget](objects)[0].Spec
	pod := deployment.Template
	if *deployment.Replicas != 2 || budget.MaxUnavailable.IntValue() != 1 || !selects(budget.Selector, pod.Labels) || selects(budget.Selector, podOf(objects, "StatefulSet", 0).pod) {
		t.Errorf("%d replicas have the budget %+v", *deployment.Replicas, budget)
	}
	if spread := pod.Spec.TopologySpreadConstraints; len(spread) != 2 || !selects(spread[0].LabelSelector, pod.Labels) {
		t.Errorf("the spread is %+v", spread)
	}
	if len(find[policyv1.PodDisruptionBudget](chart(t, "manager: {replicas: 1}"))) > 0 {
		t.Error("one replica has a budget")
	}
}

func TestBadValuesAreRefusedByName(t *testing.T) {
	for values, name := range map[string]string{
		"namespace: shop":                                  "namespace",
		"namespaces: shop":                                 "namespaces",
		"namespaces: [shop, shop]":                         "namespaces",
		`namespaces: ["shop,bank"]`:                        "namespaces",
		"rbac: {aggregate: 'no'}":                          "aggregate",
		"manager: null":                                    "manager",
		"manager: {replicaCount: 3}":                       "replicaCount",
		"manager: {replicas: -1}":                          "replicas",
		"manager: {image: {tag: 1.10}}":                    "tag",
		"manager: {resources: {limit: {memory: 1Gi}}}":     "limit",
		"manager: {resources: {limits: {memory: 1GB}}}":    "memory",
		"manager: {env: [{name: A, value: 1}]}":            "value",
		"manager: {tolerations: [{keys: a}]}":              "keys",
		"manager: {spread: [{topologyKey: a}]}":            "whenUnsatisfiable",
		"runner: {networkPolicy: {egress: [{}]}}":          "egress",
		"runner: {networkPolicy: {egress: [{too: [{}]}]}}": "too",
		"seaweedfs: {enabled: false}":                      "s3.bucket",
		"s3: {bucket: 's3://a'}":                           "s3.bucket",
	} {
		if _, err := helm(t, values); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s gave %v; want an error that names %s", values, err, name)
		}
	}
}

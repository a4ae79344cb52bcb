// Package charts_test renders the chart and config/, and tries what they grant on a real API server.
package charts_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
)

var (
	restConfig *rest.Config
	admin      client.Client
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestMain(m *testing.M) {
	if os.Getenv("KUBEBUILDER_ASSETS") == "" {
		log.Fatal("KUBEBUILDER_ASSETS is not set; run the tests with make test")
	}
	ctrllog.SetLogger(logr.Discard())
	env := &envtest.Environment{CRDDirectoryPaths: []string{"rote/generated/rote.dev_runs.yaml", "rote/generated/rote.dev_automations.yaml"}, ControlPlaneStartTimeout: 2 * time.Minute}
	defer env.Stop() //nolint:errcheck // The tests are over.
	restConfig = must(env.Start())
	admin = must(client.New(restConfig, client.Options{}))
	for _, name := range []string{"rote-system", "shop", "bank"} {
		must(0, admin.Create(context.Background(), parse(`{apiVersion: v1, kind: Namespace, metadata: {name: ` + name + `}}`)[0]))
	}
	m.Run()
}

func parse(manifests string) (objects []*unstructured.Unstructured) {
	decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(manifests))
	for {
		object := &unstructured.Unstructured{}
		err := decoder.Decode(&object.Object)
		if errors.Is(err, io.EOF) {
			return objects
		}
		if must(0, err); object.Object != nil {
			objects = append(objects, object)
		}
	}
}

func render(t *testing.T, input, program string, args ...string) []*unstructured.Unstructured {
	t.Helper()
	var stderr bytes.Buffer
	command := exec.CommandContext(t.Context(), program, args...)
	command.Stdin, command.Stderr = strings.NewReader(input), &stderr
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, &stderr)
	}
	return parse(string(out))
}

func chart(t *testing.T, values string) []*unstructured.Unstructured {
	t.Helper()
	return render(t, values, "helm", "template", "rote", "rote", "--namespace=rote-system", "--kube-version=1.34.0", "--set=seaweedfs.enabled=true", "--values=-")
}

func kustomized(t *testing.T) []*unstructured.Unstructured {
	t.Helper()
	return render(t, "", "kubectl", "kustomize", "../config/default")
}

// Package charts_test renders the chart and config/, and tries what they grant on a real API server.
package charts_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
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
	env := &envtest.Environment{CRDDirectoryPaths: []string{"../config/crd/bases"}, ControlPlaneStartTimeout: 2 * time.Minute}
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

func output(t *testing.T, input, program string, args ...string) (string, error) {
	var stderr bytes.Buffer
	command := exec.CommandContext(t.Context(), program, args...)
	command.Stdin, command.Stderr = strings.NewReader(input), &stderr
	out, err := command.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", program, err, &stderr)
	}
	return string(out), err
}

func helm(t *testing.T, values string) (string, error) {
	return output(t, values, "helm", "template", "rote", "rote", "--namespace=rote-system", "--kube-version=1.34.0", "--values=../hack/cluster/values.yaml", "--values=-")
}

// chart renders the chart with SeaweedFS, unless the values turn it off.
func chart(t *testing.T, values string) []*unstructured.Unstructured {
	t.Helper()
	return parse(must(helm(t, values)))
}

func kustomized(t *testing.T, folder string) []*unstructured.Unstructured {
	t.Helper()
	return parse(must(output(t, "", "kubectl", "kustomize", folder)))
}

// find returns the objects of a kind, as its Go type.
func find[T any](objects []*unstructured.Unstructured) (found []*T) {
	for _, object := range objects {
		if object.GetKind() == reflect.TypeFor[T]().Name() {
			typed := new(T)
			must(0, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, typed))
			found = append(found, typed)
		}
	}
	return found
}

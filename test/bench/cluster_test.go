//go:build e2e

package bench

import (
	"context"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/yaml"

	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/test/e2e/harness"
	"rote.dev/rote/test/site"
)

var clusterRounds = flag.Int("rounds", 7, "how often each start is timed on the cluster")

// plainJob runs a command in a pod like a runner's.
const plainJob = `
apiVersion: batch/v1
kind: Job
metadata: {generateName: plain-}
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      volumes: [{name: tmp, emptyDir: {}}]
      containers:
      - name: main
        image: localhost/rote-%s:dev
        command: [tini, --, %s]
        volumeMounts: [{name: tmp, mountPath: /tmp}]
        securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
`

const (
	podChrome = "/usr/bin/chromium-headless-shell"
	runOf     = "{apiVersion: rote.dev/v1alpha1, kind: Run, metadata: {generateName: %s-}, spec: {automationRef: {name: %[1]s}}}"
	formRun   = "{apiVersion: rote.dev/v1alpha1, kind: Run, metadata: {generateName: %s-}, spec: {automationRef: {name: %[1]s}, inputs: [{name: round, value: x}]}}"
	// formAutomations have an input with no value, so that they start no Run of their own.
	formAutomations = `
---
{apiVersion: rote.dev/v1alpha1, kind: Automation, metadata: {name: warm}, spec: {scriptRef: {name: bench}, inputs: [{name: round}], policy: {approval: Allow}, runner: {warm: 1}}}
---
{apiVersion: rote.dev/v1alpha1, kind: Automation, metadata: {name: cold}, spec: {scriptRef: {name: bench}, inputs: [{name: round}], policy: {approval: Allow}}}
`
)

// cluster is a benchmark's namespace.
type cluster struct {
	*testing.B
	*harness.Namespace
	api client.WithWatch
	// used are the Jobs that have had a Run.
	used []string
}

func newCluster(b *testing.B) *cluster {
	log.SetLogger(logr.Discard())
	return &cluster{B: b, Namespace: harness.NewNamespace(b), api: harness.Client(b)}
}

func (c *cluster) ok(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

// BenchmarkClusterStart times the four-page form from the create of its object to the watch event that shows success.
// The four ways take turns, each on a node where nothing else is starting or ending.
func BenchmarkClusterStart(b *testing.B) {
	c, f := newCluster(b), form()
	s := site.Serve(b, f.pages)
	s.URL = harness.Serve(b, s)
	_, script, _ := strings.Cut(manifests, "---\n")
	c.Apply("%s", s.Expand(script+f.steps+formAutomations))
	ways := []struct {
		name, manifest string
		log            []string
	}{
		{"bare", fmt.Sprintf(plainJob, "runner", podChrome+", --no-sandbox, --disable-gpu, --disable-dev-shm-usage, --dump-dom, 'about:blank'"), nil},
		{"warm", fmt.Sprintf(formRun, "warm"), f.log},
		{"playwright", fmt.Sprintf(plainJob, "playwright", fmt.Sprintf("node, /bench/playwright.mjs, form, %q, %s", s.URL, podChrome)), f.log},
		{"cold", fmt.Sprintf(formRun, "cold"), f.log},
	}
	times := map[string][]float64{}
	for range *clusterRounds {
		for _, way := range ways {
			warm := c.settle(1)
			object, took := c.succeed(way.manifest, harness.Patience)
			logged, flow := s.Take()
			if job, _, _ := unstructured.NestedString(object.Object, "status", "attempt", "job"); !slices.Equal(logged, way.log) || (way.name == "warm") != (job == warm[0]) {
				b.Fatalf("%s: with Job %s waiting, Job %q had the site log %q", way.name, warm[0], job, logged)
			}
			times[way.name] = append(times[way.name], milliseconds(took))
			if way.name == "warm" {
				times["warm-flow"] = append(times["warm-flow"], milliseconds(flow))
			}
		}
	}
	for _, way := range ways {
		b.Logf("%s, in ms: %.0f", way.name, times[way.name])
	}
	b.ReportMetric(0, "ns/op")
	for name, all := range times {
		b.ReportMetric(median(all), name+"-ms")
	}
	b.ReportMetric(median(times["warm"])/median(times["bare"]), "warm/bare")
	b.ReportMetric(median(times["cold"])/median(times["playwright"]), "cold/playwright")
}

// settle waits until all Jobs have completed but so many, whose runners wait for their first Run, and names those.
func (c *cluster) settle(waiting int) (names []string) {
	c.Helper()
	c.until(fmt.Sprintf("all Jobs but %d to end", waiting), func() bool {
		jobs := harness.Get[batchv1.JobList](c.Namespace, "jobs").Items
		jobs = slices.DeleteFunc(jobs, func(job batchv1.Job) bool { return job.Status.CompletionTime != nil })
		names = nil
		for _, job := range jobs {
			if protocol.SeatOf(job.Annotations).Turn == 1 && job.Status.Ready != nil && *job.Status.Ready == 1 && !slices.Contains(c.used, job.Name) {
				names = append(names, job.Name)
			}
		}
		return len(jobs) == waiting && len(names) == waiting
	})
	return names
}

func (c *cluster) until(what string, holds func() bool) {
	c.Helper()
	if err := wait.PollUntilContextTimeout(c.Context(), 500*time.Millisecond, harness.Patience, false, func(context.Context) (bool, error) { return holds(), nil }); err != nil {
		c.Fatalf("gave up waiting for %s", what)
	}
}

// succeed creates a Job or a Run, and returns it as it first shows success, with the time that took.
func (c *cluster) succeed(manifest string, patience time.Duration) (*unstructured.Unstructured, time.Duration) {
	c.Helper()
	ctx, cancel := context.WithTimeout(c.Context(), patience)
	defer cancel()
	object := &unstructured.Unstructured{}
	c.ok(yaml.Unmarshal([]byte(manifest), &object.Object))
	object.SetNamespace(c.Name)
	object.SetName(object.GetGenerateName() + rand.String(5))
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(object.GroupVersionKind())
	// From any version: the newest can be seconds in coming to the API server's cache.
	watch, err := c.api.Watch(ctx, list, &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: "0"}},
		client.InNamespace(object.GetNamespace()), client.MatchingFields{"metadata.name": object.GetName()})
	c.ok(err)
	defer watch.Stop()
	began := time.Now()
	c.ok(c.api.Create(ctx, object))
	for event := range watch.ResultChan() {
		seen, ok := event.Object.(*unstructured.Unstructured)
		if !ok {
			c.Fatalf("watching %s: %v", object.GetName(), event.Object)
		}
		object = seen
		status, _, _ := unstructured.NestedMap(object.Object, "status")
		if status["phase"] == "Succeeded" || (object.GetKind() == "Job" && status["completionTime"] != nil) {
			job, _, _ := unstructured.NestedString(status, "attempt", "job")
			c.used = append(c.used, job)
			return object, time.Since(began)
		}
		if status["phase"] == "Failed" || status["failed"] != nil {
			break
		}
	}
	c.Fatalf("%s %s did not succeed: %v", object.GetKind(), object.GetName(), object.Object["status"])
	return nil, 0
}

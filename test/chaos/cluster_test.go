//go:build e2e

package chaos

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/test/e2e/harness"
)

const shopSecret = `
apiVersion: v1
kind: Secret
metadata:
  name: shop
  annotations: {rote.dev/origins: "%s"}
stringData: {password: ` + password + `}
`

// A step may be held until the rest of its wave has come.
const shopScript = `
apiVersion: rote.dev/v1alpha1
kind: Script
metadata: {name: %s}
spec:
  inputs: [{name: account}, {name: password, secret: true}]
  steps:
  - {action: goto, value: "%s/login"}
  - {action: fill, target: {label: Username}, value: "{{ account }}"}
  - {action: fill, target: {label: Password}, value: "{{ password }}"}
  - {action: click, target: {role: button, name: Sign in}, timeout: 4m}
%s
`

const (
	order  = `action: click, target: {role: button, name: Place order}, timeout: 4m`
	thanks = `action: assert, target: {role: heading, name: Thank you}, expect: {visible: true}, timeout: 4m`
)

var buying = map[string]string{
	noKey:    "  - {" + order + "}\n  - {" + thanks + "}",
	stepKey:  "  - {" + order + ", once: kettle}\n  - {" + thanks + "}",
	blockKey: "  - {action: call, block: buy, once: kettle}\n  blocks: [{name: buy, steps: [{" + order + "}, {" + thanks + "}]}]",
}

// With a value for account, the Automation starts a Run of its own.
const shopAutomation = `
spec:
  scriptRef: {name: %s}
  policy: {approval: Allow}
  retry: {limit: 3, backoff: 1s}
  runner: {resources: {requests: {cpu: 20m, memory: 128Mi}}}
  inputs:
  - {name: account%s}
  - {name: password, valueFrom: {secretKeyRef: {name: shop, key: password}}}
`

// cluster is what the test does to the cluster. kubectl would cost more than the Runs do.
type cluster struct {
	client.WithWatch
	namespace, system string
}

func (c cluster) meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: c.namespace, Name: name}
}

// ask starts the Run of a request. Only a once key ties a Run of another name to the same purchase.
func (c cluster) ask(ctx context.Context, p *purchase, request int) error {
	own, value := p.fault == deleteAutomation, ""
	if own {
		value = ", value: " + p.account(request)
	}
	if own || request == 0 {
		automation := &v1alpha1.Automation{ObjectMeta: c.meta(p.name)}
		if err := yaml.UnmarshalStrict(fmt.Appendf(nil, shopAutomation, p.script, value), automation); err != nil {
			return err
		}
		if err := c.Create(ctx, automation); err != nil || own {
			return err
		}
	}
	run := &v1alpha1.Run{ObjectMeta: c.meta(p.name)}
	if err := yaml.UnmarshalStrict(fmt.Appendf(nil, "spec: {automationRef: {name: %s}, inputs: [{name: account, value: %s}]}", p.name, p.account(request)), run); err != nil {
		return err
	}
	switch {
	case request == 0 || p.fault == deleteRun:
	case p.script != noKey:
		run.Name += "-again"
	default:
		if err := c.Delete(ctx, run.DeepCopy()); err != nil {
			return err
		}
	}
	return c.Create(ctx, run)
}

// await returns the first Run of a purchase that is done, passing over the one with the UID not.
func (c cluster) await(ctx context.Context, p *purchase, not types.UID, done func(*v1alpha1.Run) bool) (*v1alpha1.Run, error) {
	var last v1alpha1.RunStatus
	for {
		runs, err := c.Watch(ctx, &v1alpha1.RunList{}, client.InNamespace(c.namespace), client.MatchingFields{"spec.automationRef.name": p.name})
		if err != nil {
			return nil, fmt.Errorf("its Run stays %q with %q (%s): %w", last.Phase, last.Reason, last.Message, err)
		}
		for event := range runs.ResultChan() {
			if run, ok := event.Object.(*v1alpha1.Run); ok && run.UID != not && event.Type != watch.Deleted {
				if last = run.Status; done(run) {
					runs.Stop()
					return run, nil
				}
			}
		}
	}
}

// strike brings a fault about. It returns when the blow has fallen, not when the cluster has got over it.
func (c cluster) strike(ctx context.Context, p *purchase, run *v1alpha1.Run) error {
	switch p.fault {
	case killRunner:
		_, err := c.kill(ctx, client.InNamespace(c.namespace), client.MatchingFields{"metadata.name": run.Status.Runner.Pod})
		return err
	case evictRunner:
		return c.Delete(ctx, &corev1.Pod{ObjectMeta: c.meta(run.Status.Runner.Pod)})
	case cancelRun:
		return c.Patch(ctx, run, client.RawPatch(types.MergePatchType, []byte(`{"spec":{"cancel":true}}`)))
	case deleteRun:
		return c.Delete(ctx, run)
	case deleteAutomation:
		return c.Delete(ctx, &v1alpha1.Automation{ObjectMeta: c.meta(p.name)})
	case killManager:
		return c.crash(ctx, "manager")
	case killS3:
		return c.crash(ctx, "seaweedfs")
	}
	return nil // The proxy drops the reply.
}

// crash kills every replica of a part of the chart. The pods go too, or the kubelet would wait longer after each kill.
func (c cluster) crash(ctx context.Context, component string) error {
	pods, err := c.kill(ctx, client.InNamespace(c.system), client.MatchingLabels{"app.kubernetes.io/component": component})
	for i := range pods {
		err = errors.Join(err, c.Delete(ctx, &pods[i], client.GracePeriodSeconds(1)))
	}
	return err
}

// kill sends SIGKILL to the containers of the pods that run, so that they have no last word.
func (c cluster) kill(ctx context.Context, selection ...client.ListOption) (running []corev1.Pod, err error) {
	err = c.awaitPods(ctx, func(pods []corev1.Pod) bool {
		running = slices.DeleteFunc(pods, func(p corev1.Pod) bool {
			return p.DeletionTimestamp != nil || len(p.Status.ContainerStatuses) == 0 || p.Status.ContainerStatuses[0].State.Running == nil
		})
		return len(running) > 0
	}, selection...)
	if err != nil {
		return nil, err
	}
	for _, pod := range running {
		_, id, _ := strings.Cut(pod.Status.ContainerStatuses[0].ContainerID, "://")
		if out, err := exec.CommandContext(ctx, harness.Path("hack/cluster.sh"), "kill", id).CombinedOutput(); err != nil {
			return nil, fmt.Errorf("killing pod %s: %w: %s", pod.Name, err, out)
		}
	}
	return running, nil
}

func (c cluster) awaitPods(ctx context.Context, done func([]corev1.Pod) bool, selection ...client.ListOption) error {
	return wait.PollUntilContextCancel(ctx, 250*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		var pods corev1.PodList
		err := c.List(ctx, &pods, selection...)
		return err == nil && done(pods.Items), err
	})
}

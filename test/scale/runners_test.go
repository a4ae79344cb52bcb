package scale

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

const podSuffix = "-pod"

// runners stand in for the Job controller, the garbage collector, and the runner in each pod. They keep their own count of what happened.
type runners struct {
	tb                         testing.TB
	namespace, gateway, tokens string
	work                       sync.WaitGroup

	mutex sync.Mutex
	// made counts the Runs that were created for each item, and done how often each account was worked on.
	made, done map[string]int
	// active are the Runs with an attempt under way.
	active               map[string]bool
	mostActive, children int
	mostChildren         int
}

func startRunners(tb testing.TB, namespace, gateway string) *runners {
	r := &runners{tb: tb, namespace: namespace, gateway: gateway, tokens: tb.TempDir(), made: map[string]int{}, done: map[string]int{}, active: map[string]bool{}}
	ctx := tb.Context()
	watched := must(cache.New(restConfig, cache.Options{
		Scheme: api.Scheme(), DefaultNamespaces: map[string]cache.Config{namespace: {}},
		ByObject: map[client.Object]cache.ByObject{&v1alpha1.Run{}: {Label: must(labels.Parse(v1alpha1.LabelParent))}},
	}))
	must(must(watched.GetInformer(ctx, &batchv1.Job{})).AddEventHandler(toolscache.ResourceEventHandlerFuncs{
		AddFunc: func(job any) { r.spawn(func() error { return r.play(ctx, job.(*batchv1.Job)) }) },
	}))
	must(must(watched.GetInformer(ctx, &v1alpha1.Run{})).AddEventHandler(toolscache.ResourceEventHandlerFuncs{
		AddFunc:    func(run any) { r.saw(run.(*v1alpha1.Run), 1) },
		UpdateFunc: func(_, run any) { r.saw(run.(*v1alpha1.Run), 0) },
		DeleteFunc: func(gone any) {
			if last, ok := gone.(toolscache.DeletedFinalStateUnknown); ok {
				gone = last.Obj
			}
			r.saw(gone.(*v1alpha1.Run), -1)
			r.spawn(func() error { return r.collect(ctx, gone.(*v1alpha1.Run)) })
		},
	}))
	r.spawn(func() error { return watched.Start(ctx) })
	watched.WaitForCacheSync(ctx)
	tb.Cleanup(r.work.Wait)
	return r
}

func (r *runners) spawn(do func() error) {
	r.work.Go(func() {
		if err := do(); err != nil && r.tb.Context().Err() == nil {
			r.tb.Error(err)
		}
	})
}

// saw takes the changes of the children in the order in which they were stored.
func (r *runners) saw(run *v1alpha1.Run, more int) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.made[run.Spec.Item.Name] += max(more, 0)
	r.children += more
	if delete(r.active, run.Name); more >= 0 && run.Status.Attempt != nil && !run.Status.Phase.Finished() {
		r.active[run.Name] = true
	}
	r.mostActive, r.mostChildren = max(r.mostActive, len(r.active)), max(r.mostChildren, r.children)
}

func (r *runners) worked() int {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return len(r.done)
}

// play claims the Job's Run with a pod's real token, and hands in an output and an invoice.
func (r *runners) play(ctx context.Context, job *batchv1.Job) error {
	template := job.Spec.Template.DeepCopy()
	pod := &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
	pod.Namespace, pod.Name = r.namespace, job.Name+podSuffix
	pod.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(job, batchv1.SchemeGroupVersion.WithKind("Job"))}
	if err := api.Create(ctx, pod); err != nil {
		return err
	}
	token := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{
		Audiences: []string{protocol.Audience}, BoundObjectRef: &authenticationv1.BoundObjectReference{Kind: "Pod", APIVersion: "v1", Name: pod.Name, UID: pod.UID},
	}}
	if err := api.SubResource("token").Create(ctx, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: r.namespace, Name: "default"}}, token); err != nil {
		return err
	}
	file := filepath.Join(r.tokens, pod.Name)
	must(0, os.WriteFile(file, []byte(token.Status.Token), 0o600))
	defer os.Remove(file)
	env := map[string]string{}
	for _, v := range pod.Spec.Containers[0].Env {
		env[v.Name] = v.Value
	}
	runner := must(protocol.NewClient(protocol.Endpoint{URL: "https://" + r.gateway, Name: env[protocol.EnvGatewayName], CA: env[protocol.EnvGatewayCA]}, env[protocol.EnvRun], file))
	work, err := runner.Claim(ctx)
	if err != nil {
		return err
	}
	account := accountOf(work)
	r.mutex.Lock()
	r.done[account]++
	r.mutex.Unlock()
	invoice := []byte("%PDF " + account)
	result := protocol.Result{
		Output: fmt.Appendf(nil, `{"account":%q}`, account),
		Files:  []v1alpha1.File{{Name: "invoice.pdf", Size: int64(len(invoice)), SHA256: fmt.Sprintf("%x", sha256.Sum256(invoice))}},
	}
	if err := runner.Record(ctx, result); err != nil {
		return err
	}
	if err := runner.Upload(ctx, protocol.FilesFolder+"invoice.pdf", bytes.NewReader(invoice), int64(len(invoice))); err != nil {
		return err
	}
	err = runner.Finish(ctx, result)
	// If the kill lost the answer, the Run may be pruned before the call is repeated.
	if _, refused := errors.AsType[*protocol.Refusal](err); refused {
		return nil
	}
	return err
}

func (r *runners) collect(ctx context.Context, run *v1alpha1.Run) error {
	if run.Status.Attempt == nil {
		return nil
	}
	named := metav1.ObjectMeta{Namespace: r.namespace, Name: run.Status.Attempt.Job}
	pod := &corev1.Pod{ObjectMeta: named}
	pod.Name += podSuffix
	for _, object := range []client.Object{&batchv1.Job{ObjectMeta: named}, pod} {
		if err := api.Delete(ctx, object, client.PropagationPolicy(metav1.DeletePropagationBackground)); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}

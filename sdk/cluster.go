package sdk

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/util/retry"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
)

// Cluster names a cluster and a namespace, as kubectl's flags do. The zero value is the current context.
type Cluster struct {
	Kubeconfig, Context, Namespace string
}

const (
	requestTimeout = 30 * time.Second
	// outage is how long a watch goes on trying an API server that does not answer.
	outage = 2 * time.Minute
)

// cluster is the backend of a cluster. It knows only Rote's kinds, since a whole clientset would slow every start.
type cluster struct {
	api             *rest.RESTClient
	http            *http.Client
	tickets         tickets
	host, namespace string
	// chosen says that the namespace was asked for, and is not merely the context's.
	chosen bool
}

func newCluster(options Cluster) (*cluster, error) {
	loader := options.loader()
	config, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, inputErrorf("no cluster is configured; set KUBECONFIG, or give --kubeconfig")
	} else if err != nil {
		return nil, inputErrorf("cannot use the kubeconfig: %w", err)
	}
	c := &cluster{host: config.Host}
	if c.namespace, c.chosen, err = loader.Namespace(); err != nil {
		return nil, inputErrorf("cannot use the kubeconfig: %w", err)
	}
	scheme := runtime.NewScheme()
	if err := v1alpha1.AddToScheme(scheme); err != nil {
		return nil, err
	}
	config.APIPath, config.GroupVersion, config.UserAgent, config.QPS = "/apis", &v1alpha1.GroupVersion, "rote", -1
	config.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	if c.http, err = rest.HTTPClientFor(config); err == nil {
		c.api, err = rest.RESTClientForConfigAndClient(config, c.http)
	}
	return c, asInputError(err)
}

func (c *cluster) place() string { return c.placeOf(c.namespace) }

func (c *cluster) placeOf(namespace string) string {
	return fmt.Sprintf("in the namespace %s of %s", namespace, c.host)
}

func (c *cluster) request(verb, resource, namespace string) *rest.Request {
	return c.api.Verb(verb).Namespace(namespace).Resource(resource).Timeout(requestTimeout)
}

func get[T any, P interface {
	*T
	runtime.Object
}](ctx context.Context, c *cluster, resource, namespace, name string) (*T, error) {
	object := new(T)
	if err := c.request("GET", resource, namespace).Name(name).Do(ctx).Into(P(object)); apierrors.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return object, nil
}

func (c *cluster) automation(ctx context.Context, namespace, name string) (*v1alpha1.Automation, error) {
	return get[v1alpha1.Automation](ctx, c, "automations", namespace, name)
}

func (c *cluster) script(ctx context.Context, namespace, name string) (*v1alpha1.Script, error) {
	return get[v1alpha1.Script](ctx, c, "scripts", namespace, name)
}

func (c *cluster) automations(ctx context.Context) (all []*v1alpha1.Automation, err error) {
	var list v1alpha1.AutomationList
	if err := c.request("GET", "automations", c.namespace).Do(ctx).Into(&list); apierrors.IsNotFound(err) {
		return nil, inputErrorf("%s has no Automations; install Rote there, or choose another --context", c.host)
	} else if err != nil {
		return nil, err
	}
	for i := range list.Items {
		all = append(all, &list.Items[i])
	}
	return all, nil
}

func (c *cluster) scriptsOf(a *v1alpha1.Automation) plan.Objects {
	return objects{manifests: &Manifests{}, stored: func(ctx context.Context, name string) (*v1alpha1.Script, error) {
		return c.script(ctx, a.Namespace, name)
	}}
}

func named(request *rest.Request, name string) *rest.Request {
	return request.Param("fieldSelector", fields.OneTermEqualSelector("metadata.name", name).String())
}

// plain restores the kind, which decoding drops, and leaves out the server's bookkeeping and people's tickets.
func plain(run *v1alpha1.Run) *v1alpha1.Run {
	run.TypeMeta, run.ManagedFields = metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: "Run"}, nil
	maps.DeleteFunc(run.Annotations, func(key, _ string) bool { return strings.HasPrefix(key, protocol.TicketPrefix) })
	return run
}

func (c *cluster) runs(ctx context.Context, name string) ([]*v1alpha1.Run, error) {
	runs, err := c.listRuns(ctx, c.namespace, name)
	if err == nil && len(runs) == 0 && name != "" {
		return c.listRuns(ctx, c.namespace, "")
	}
	return runs, err
}

func (c *cluster) listRuns(ctx context.Context, namespace, name string) (runs []*v1alpha1.Run, err error) {
	for next := ""; ; {
		request := c.request("GET", "runs", namespace).Param("limit", "2000").Param("continue", next)
		if name != "" {
			request = named(request, name)
		}
		result := request.Do(ctx)
		if err := result.Error(); apierrors.IsNotFound(err) {
			return nil, inputErrorf("%s has no Runs; install Rote there, or choose another --context", c.host)
		} else if err != nil {
			return nil, err
		}
		// Into would parse the page twice, the first time for its kind.
		var page v1alpha1.RunList
		text, _ := result.Raw()
		if err := json.Unmarshal(text, &page); err != nil {
			return nil, err
		}
		for i := range page.Items {
			runs = append(runs, plain(&page.Items[i]))
		}
		if next = page.Continue; next == "" {
			return runs, nil
		}
	}
}

// deletedError is a Run that is gone, though another may have its name.
type deletedError string

func (e deletedError) Error() string { return "the Run " + string(e) + " has been deleted" }

func (c *cluster) reread(ctx context.Context, run *v1alpha1.Run) (*v1alpha1.Run, error) {
	now, err := get[v1alpha1.Run](ctx, c, "runs", run.Namespace, run.Name)
	if err != nil {
		return nil, err
	} else if now == nil || now.UID != run.UID {
		return nil, deletedError(run.Name)
	}
	return plain(now), nil
}

func (c *cluster) watch(ctx context.Context, run *v1alpha1.Run, see func(*v1alpha1.Run) bool) error {
	for answered := time.Now(); ; {
		done, err := c.watchOnce(ctx, run, see)
		switch {
		case done, apierrors.IsForbidden(err), err == error(deletedError(run.Name)): //nolint:errorlint // It is never wrapped.
			return err
		case err == nil:
			answered = time.Now()
		case time.Since(answered) > outage:
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Second / 2):
		}
	}
}

// watchOnce follows a Run for as long as one connection lasts.
func (c *cluster) watchOnce(ctx context.Context, run *v1alpha1.Run, see func(*v1alpha1.Run) bool) (done bool, err error) {
	if run, err = c.reread(ctx, run); err != nil {
		return false, err
	}
	version := run.ResourceVersion
	if !see(run.DeepCopy()) {
		return true, nil
	}
	// With no version to start from, which could be too old, the watch opens with the Run as it is.
	changes, err := named(c.api.Get().Namespace(run.Namespace).Resource("runs"), run.Name).Param("watch", "true").Param("timeoutSeconds", "60").Watch(ctx)
	if err != nil {
		return false, err
	}
	defer changes.Stop()
	for change := range changes.ResultChan() {
		now, ok := change.Object.(*v1alpha1.Run)
		switch {
		case !ok || now.UID != run.UID || change.Type == watch.Deleted:
			return false, nil
		case now.ResourceVersion != version && !see(plain(now)):
			return true, nil
		}
	}
	return false, nil
}

// patchSpec merges what change returns into the spec, provided that the Run is still as change saw it.
func (c *cluster) patchSpec(ctx context.Context, run *v1alpha1.Run, change func(*v1alpha1.Run) (map[string]any, error)) error {
	backoff := retry.DefaultRetry
	backoff.Steps = 20
	return retry.RetryOnConflict(backoff, func() error {
		now, err := c.reread(ctx, run)
		if err != nil {
			return err
		}
		spec, err := change(now)
		if err != nil {
			return err
		}
		patch, _ := json.Marshal(map[string]any{"metadata": map[string]any{"resourceVersion": now.ResourceVersion}, "spec": spec}) // These all encode.
		return c.api.Patch(types.MergePatchType).Namespace(now.Namespace).Resource("runs").Name(now.Name).Timeout(requestTimeout).Body(patch).Do(ctx).Error()
	})
}

func (c *cluster) respond(ctx context.Context, run *v1alpha1.Run, response v1alpha1.Response) error {
	const mostResponses = 1000
	return c.patchSpec(ctx, run, func(now *v1alpha1.Run) (map[string]any, error) {
		_, err := Asked(now, response.ID)
		// Earlier values have been used, and are secret.
		kept := slices.DeleteFunc(now.Spec.Responses, func(r v1alpha1.Response) bool { return r.Value != nil || r.ID == response.ID })
		return map[string]any{"responses": append(kept[max(0, len(kept)+1-mostResponses):], response)}, err
	})
}

func (c *cluster) cancel(ctx context.Context, run *v1alpha1.Run) error {
	return c.patchSpec(ctx, run, func(now *v1alpha1.Run) (map[string]any, error) {
		if now.Status.Phase.Finished() {
			return nil, endedAlready(now)
		}
		return map[string]any{"cancel": true}, nil
	})
}

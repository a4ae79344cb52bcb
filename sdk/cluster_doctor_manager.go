package sdk

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

// installation is where the manager is. Until something shows that, it is the chart's usual place.
type installation struct {
	*cluster
	system, service string
	known           bool
}

// checkInstallation checks the manager, and what only the manager can see.
func (c *cluster) checkInstallation(ctx context.Context, now time.Time) []Finding {
	i := &installation{cluster: c, system: "rote-system", service: "rote-gateway"}
	manager := found("Manager", func() (string, error) { return i.checkManager(ctx) })
	if !i.known {
		i.askRuns(ctx)
	}
	var health protocol.Health
	return []Finding{
		manager,
		found("Leader", func() (string, error) { return i.checkLeader(ctx, now) }),
		found("Gateway", func() (string, error) { return i.checkGateway(ctx, &health) }),
		found("Bucket", func() (string, error) { return i.checkBucket(health.Bucket) }),
	}
}

func (i *installation) logs() string {
	return fmt.Sprintf("kubectl logs -n %s -l app.kubernetes.io/component=manager", i.system)
}

func argument(d *appsv1.Deployment, name string) (value string) {
	for _, container := range d.Spec.Template.Spec.Containers {
		for _, arg := range container.Args {
			if given, ok := strings.CutPrefix(arg, "--"+name+"="); ok {
				value = given
			}
		}
	}
	return value
}

func (i *installation) checkManager(ctx context.Context) (string, error) {
	var list appsv1.DeploymentList
	request := i.at("/apis/apps/v1/deployments").Param("labelSelector", "app.kubernetes.io/name=rote,app.kubernetes.io/component=manager")
	if err := read(ctx, request, "list Deployments in all namespaces", &list); err != nil {
		return "", err
	} else if len(list.Items) == 0 {
		return "", errors.New("there is none, so no Run will start; install Rote's chart")
	}
	serving := slices.IndexFunc(list.Items, func(d appsv1.Deployment) bool {
		served := argument(&d, "namespaces")
		return served == "" || slices.Contains(strings.Split(served, ","), i.namespace)
	})
	d := &list.Items[max(serving, 0)]
	i.system, i.known = d.Namespace, true
	if service := argument(d, "gateway-service"); service != "" {
		i.service = service
	}
	switch name := d.Namespace + "/" + d.Name; {
	case serving < 0:
		return "", fmt.Errorf("%s serves only %s; choose one of those with -n, or add %s to the chart's namespaces", name, argument(d, "namespaces"), i.namespace)
	case d.Status.ReadyReplicas == 0:
		return "", fmt.Errorf("no replica of %s is ready; see why with: kubectl describe pods -n %s, and %s", name, i.system, i.logs())
	default:
		return fmt.Sprintf("%s has %d of %d replicas ready", name, d.Status.ReadyReplicas, d.Status.Replicas), nil
	}
}

// askRuns finds the manager for a caller who can read only Runs.
func (i *installation) askRuns(ctx context.Context) {
	var list v1alpha1.RunList
	_ = i.request("GET", "runs", i.namespace).Param("limit", "20").Do(ctx).Into(&list) // The check of rights reports this.
	for _, run := range list.Items {
		if system, service, ok := strings.Cut(run.Status.Gateway, "/"); ok {
			i.system, i.service, i.known = system, service, true
		}
	}
}

func (i *installation) notFound() error {
	return unchecked("no manager was found in " + i.system + ", nor elsewhere")
}

func (i *installation) checkLeader(ctx context.Context, now time.Time) (string, error) {
	var lease coordinationv1.Lease
	err := read(ctx, i.at("/apis/coordination.k8s.io/v1/namespaces", i.system, "leases", "manager.rote.dev"), "read Leases in "+i.system, &lease)
	switch held := lease.Spec; {
	case apierrors.IsNotFound(err) && !i.known:
		return "", i.notFound()
	case err != nil && !apierrors.IsNotFound(err):
		return "", err
	case held.HolderIdentity == nil || *held.HolderIdentity == "" || held.RenewTime == nil || held.LeaseDurationSeconds == nil,
		now.Sub(held.RenewTime.Time) > time.Duration(*held.LeaseDurationSeconds)*time.Second:
		return "", fmt.Errorf("no manager holds the lease, so no Run will start; if that lasts a minute, see: %s", i.logs())
	default:
		pod, _, _ := strings.Cut(*held.HolderIdentity, "_")
		return pod, nil
	}
}

func (i *installation) checkGateway(ctx context.Context, health *protocol.Health) (string, error) {
	name := i.system + "/" + i.service
	request := i.at("/api/v1/namespaces", i.system, "services", "https:"+i.service+":gateway", "proxy", protocol.PathHealth)
	err := read(ctx, request, "get services/proxy for "+name, health)
	_, refused := errors.AsType[unchecked](err)
	switch {
	case err == nil || refused:
		return name + " answers through the API server", err
	case apierrors.IsNotFound(err) && !i.known:
		return "", i.notFound()
	case apierrors.IsNotFound(err):
		return "", fmt.Errorf("the Service %s is missing, or its manager is older than this program; upgrade the chart", name)
	}
	return "", fmt.Errorf("the API server cannot reach %s: %w; check that the manager is ready, and that the API server may connect to its port 8443", name, err)
}

func (i *installation) checkBucket(state protocol.BucketState) (string, error) {
	switch state {
	case "":
		return "", unchecked("only the gateway can tell")
	case protocol.BucketUsable:
		return "the manager can write to it, and it can hold the ledger", nil
	case protocol.BucketOverwrites:
		return "", errors.New("it ignores If-None-Match, so every approval step is refused; use an S3 server with conditional writes")
	}
	return "", fmt.Errorf("the manager cannot write to it, so Runs stay Pending; correct the chart's s3 values or the credentials. The cause is in: %s", i.logs())
}

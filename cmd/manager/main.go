// Command manager runs Rote's controllers and its gateway.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"net"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/klog/v2"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"rote.dev/rote/controllers"
	"rote.dev/rote/controllers/gateway"
	"rote.dev/rote/internal/blob"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/webhook"
)

type settings struct {
	namespace                                    string
	served                                       []string
	runner                                       controllers.RunnerImage
	bucket                                       blob.S3Options
	caps                                         controllers.Caps
	reach                                        webhook.Reach
	retention                                    time.Duration
	gatewayService, gatewaySecret, signInSecret  string
	gatewayAddress, probeAddress, metricsAddress string
	leaderElect                                  bool
}

func main() {
	s, err := readSettings()
	if err != nil {
		fmt.Fprintln(os.Stderr, "manager:", err)
		os.Exit(2)
	}
	log := logr.FromSlogHandler(slog.NewJSONHandler(os.Stderr, nil))
	ctrl.SetLogger(log)
	klog.SetLogger(log)
	if err := run(ctrl.SetupSignalHandler(), s); err != nil {
		log.Error(err, "The manager has stopped")
		os.Exit(1)
	}
}

func readSettings() (settings, error) {
	s := settings{namespace: os.Getenv("POD_NAMESPACE")}
	flag.StringVar(&s.runner.Name, "runner-image", "", "the image of runner pods")
	policy := flag.String("runner-image-pull-policy", "", "Always, IfNotPresent or Never")
	pullSecrets := flag.String("runner-image-pull-secrets", "", "pull Secrets in the namespace of each Run, separated by commas")
	flag.StringVar(&s.bucket.Bucket, "bucket", "", "where artifacts go: s3://name[/prefix]")
	flag.StringVar(&s.bucket.Endpoint, "s3-endpoint", "", "the address of an S3 server other than AWS; runner pods must reach it too")
	flag.StringVar(&s.bucket.Region, "s3-region", "", "the bucket's region")
	flag.StringVar(&s.gatewayAddress, "gateway-bind-address", ":8443", "where the gateway listens")
	flag.StringVar(&s.gatewayService, "gateway-service", "rote-gateway", "the gateway's Service, in POD_NAMESPACE")
	flag.StringVar(&s.gatewaySecret, "gateway-tls-secret", "rote-gateway-tls", "the Secret with the gateway's certificate; made if absent")
	flag.StringVar(&s.signInSecret, "sign-in-secret", "rote-sign-in-key", "the Secret with the key of profiles; made if absent")
	flag.BoolVar(&s.leaderElect, "leader-elect", false, "let only one replica run the controllers")
	flag.StringVar(&s.probeAddress, "health-probe-bind-address", ":8081", "where /healthz and /readyz are served")
	flag.StringVar(&s.metricsAddress, "metrics-bind-address", ":8080", "where /metrics is served; 0 turns it off")
	flag.IntVar(&s.caps.Overall, "max-active-runs", 100, "the most Runs that have an attempt under way; 0 is no cap")
	flag.IntVar(&s.caps.PerNamespace, "max-active-runs-per-namespace", 50, "the same, in each namespace")
	served := flag.String("namespaces", "", "the only namespaces to serve, separated by commas; by default, all")
	allow := flag.String("webhook-allow", "", "the private addresses, ranges, host names and *.domains that webhooks may go to, separated by commas")
	internal := flag.String("webhook-internal", "", "public ranges that count as private for webhooks, separated by commas")
	retention := flag.String("retention", "", "how long artifacts are kept, such as 30d or 12h; by default, for ever")
	flag.Parse()
	var err error
	if s.retention, err = controllers.ParseRetention(*retention); err != nil {
		return s, fmt.Errorf("--retention: %w", err)
	}
	if s.reach, err = webhook.ParseReach(list(*allow), list(*internal)); err != nil {
		return s, fmt.Errorf("--webhook-allow or --webhook-internal: %w", err)
	}
	s.served = list(*served)
	for _, name := range s.served {
		if len(validation.IsDNS1123Label(name)) > 0 {
			return s, fmt.Errorf("--namespaces has %q, which is not a namespace's name", name)
		}
	}
	s.runner.PullPolicy = corev1.PullPolicy(*policy)
	s.runner.PullSecrets = list(*pullSecrets)
	switch {
	case s.namespace == "":
		return s, errors.New("set POD_NAMESPACE to the namespace that the manager runs in")
	case s.caps.Overall < 0 || s.caps.PerNamespace < 0:
		return s, errors.New("--max-active-runs and --max-active-runs-per-namespace must be 0 or more")
	case s.runner.Name == "":
		return s, errors.New("give --runner-image")
	case s.bucket.Bucket == "":
		return s, errors.New("give --bucket s3://name")
	case !slices.Contains([]string{"", "Always", "IfNotPresent", "Never"}, *policy):
		return s, fmt.Errorf("--runner-image-pull-policy is %q; give Always, IfNotPresent or Never", *policy)
	}
	return s, nil
}

func list(commas string) []string { return strings.Fields(strings.ReplaceAll(commas, ",", " ")) }

func run(ctx context.Context, s settings) error {
	bucket, err := blob.NewS3(ctx, s.bucket)
	if err != nil {
		return err
	}
	config, err := ctrl.GetConfig()
	if err != nil {
		return err
	}
	live, err := client.New(config, client.Options{Scheme: controllers.NewScheme()})
	if err != nil {
		return err
	}
	scope, err := controllers.NewScope(ctx, live, s.served)
	if err != nil {
		return err
	}
	mgr, err := ctrl.NewManager(config, ctrl.Options{
		Scheme: live.Scheme(), Cache: scope.Narrow(controllers.CacheOptions()),
		Metrics: metrics.Options{BindAddress: s.metricsAddress}, HealthProbeBindAddress: s.probeAddress,
		LeaderElection: s.leaderElect, LeaderElectionID: "manager.rote.dev", LeaderElectionNamespace: s.namespace, LeaderElectionReleaseOnCancel: true,
	})
	if err != nil {
		return err
	}
	service := client.ObjectKey{Namespace: s.namespace, Name: s.gatewayService}
	identity, err := gateway.LoadIdentity(ctx, live, service, s.gatewaySecret)
	if err != nil {
		return err
	}
	vault, err := gateway.LoadVault(ctx, live, client.ObjectKey{Namespace: s.namespace, Name: s.signInSecret}, bucket)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", s.gatewayAddress)
	if err != nil {
		return err
	}
	offers, err := gateway.NewOffers(ctx, mgr.GetCache())
	if err != nil {
		return err
	}
	err = errors.Join(
		controllers.Setup(ctx, mgr, controllers.Options{Runner: s.runner, Bucket: bucket, Vault: vault, Caps: s.caps, Namespaces: scope.Served, Reach: s.reach, Retention: s.retention, Gateway: identity.Endpoint, GatewayService: service, Clock: clock.RealClock{}}),
		mgr.Add(&gateway.Server{
			Client: live, Objects: func(namespace string) plan.Objects { return controllers.Objects(live, namespace) },
			Namespaces: scope.Served, Offers: offers,
			Bucket: bucket, Vault: vault, Listener: listener, Certificate: identity.Certificate, Clock: clock.RealClock{}, Log: ctrl.Log.WithName("gateway"),
		}),
		mgr.AddHealthzCheck("ping", healthz.Ping),
		mgr.Add(scope), addReadiness(ctx, mgr),
	)
	if err != nil {
		return err
	}
	return mgr.Start(ctx)
}

package controllers

import (
	"context"
	"errors"
	"io"
	"log"
	"net"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-logr/logr"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/yaml"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/controllers/gateway"
	"rote.dev/rote/internal/blob"
	"rote.dev/rote/internal/blob/blobtest"
	"rote.dev/rote/internal/plan"
)

// The tests share one API server, S3 server and manager. There is no kubelet and no Job
// controller, so a test makes each pod and plays its runner, through the real client.
var (
	restConfig     *rest.Config
	api            client.WithWatch
	bucket         *blob.S3
	bucketOptions  blob.S3Options
	skewed         skewedClock
	gatewayAddress = "127.0.0.1:0"
	gatewayService = client.ObjectKey{Namespace: "default", Name: "gateway"}
	vaultSecret    = client.ObjectKey{Namespace: "default", Name: "sign-in-key"}
	stopManager    func()
	managerCache   client.Reader
	offers         *gateway.Offers
	adjustOptions  = func(*Options) {}
)

// skewedClock is the real time plus what the tests have skipped.
type skewedClock struct{ skipped atomic.Int64 }

func (c *skewedClock) Now() time.Time { return time.Now().Add(time.Duration(c.skipped.Load())) }

func (c *skewedClock) Since(t time.Time) time.Duration { return c.Now().Sub(t) }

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
	ctrl.SetLogger(logr.Discard())
	s3 := must(blobtest.Start())
	defer s3.Stop()
	bucket, bucketOptions = must(blob.NewS3(context.Background(), s3.Options)), s3.Options
	env := &envtest.Environment{CRDDirectoryPaths: []string{"../config/crd/bases"}, ErrorIfCRDPathMissing: true, ControlPlaneStartTimeout: 2 * time.Minute}
	defer env.Stop() //nolint:errcheck // The tests are over.
	restConfig = must(env.Start())
	api = must(client.NewWithWatch(restConfig, client.Options{Scheme: NewScheme()}))
	startManager()
	defer func() { stopManager() }()
	m.Run()
}

func startManager() {
	ctx, cancel := context.WithCancel(context.Background())
	mgr := must(ctrl.NewManager(restConfig, ctrl.Options{
		Scheme: NewScheme(), Cache: CacheOptions(), Metrics: metrics.Options{BindAddress: "0"}, Controller: config.Controller{SkipNameValidation: new(true)},
	}))
	service := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: gatewayService.Namespace, Name: gatewayService.Name}, Spec: corev1.ServiceSpec{Ports: []corev1.ServicePort{{Port: 443}}}}
	managerCache = mgr.GetCache()
	offers = must(gateway.NewOffers(ctx, mgr.GetCache()))
	server, identity := newGateway(ctx, api, gatewayAddress)
	gatewayAddress = server.Listener.Addr().String()
	options := Options{Runner: RunnerImage{Name: "runner:test"}, Bucket: bucket, Vault: server.Vault, Reach: testReach, Gateway: identity.Endpoint, GatewayService: gatewayService, Clock: &skewed}
	adjustOptions(&options)
	must(0, errors.Join(
		client.IgnoreAlreadyExists(api.Create(ctx, service)),
		Setup(ctx, mgr, options),
		mgr.Add(server),
	))
	done := make(chan error)
	go func() { done <- mgr.Start(ctx) }()
	stopManager = func() {
		cancel()
		must(0, <-done)
	}
}

// newGateway returns a replica that has nothing but what the API server holds.
func newGateway(ctx context.Context, c client.Client, address string) (*gateway.Server, *gateway.Identity) {
	identity := must(gateway.LoadIdentity(ctx, c, gatewayService, "gateway-tls"))
	return &gateway.Server{
		Client: c, Objects: func(namespace string) plan.Objects { return Objects(c, namespace) },
		Vault:  must(gateway.LoadVault(ctx, api, vaultSecret, bucket)),
		Bucket: bucket, Listener: must(net.Listen("tcp", address)), Certificate: identity.Certificate, Clock: &skewed, Log: logr.Discard(), Offers: offers,
	}, identity
}

// space is a test's own namespace, which enforces the restricted profile.
type space struct {
	*testing.T
	name string
}

func newSpace(t *testing.T) *space {
	ns := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "test-", Labels: map[string]string{"pod-security.kubernetes.io/enforce": "restricted"}}}
	s := &space{T: t}
	s.ok(api.Create(t.Context(), ns))
	s.name = ns.Name
	s.apply(`{apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}`)
	return s
}

func (s *space) ok(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *space) try(manifest string) error {
	object := &unstructured.Unstructured{Object: map[string]any{"apiVersion": v1alpha1.GroupVersion.String()}}
	s.ok(yaml.Unmarshal([]byte(manifest), &object.Object))
	object.SetNamespace(s.name)
	return api.Create(s.Context(), object, client.FieldValidation("Strict"))
}

func (s *space) apply(manifests ...string) {
	s.Helper()
	for _, manifest := range manifests {
		s.ok(s.try(manifest))
	}
}

func (s *space) patch(object client.Object, change string) error {
	return api.Patch(s.Context(), object, client.RawPatch(types.MergePatchType, must(yaml.YAMLToJSON([]byte(change)))))
}

// skip moves the clock on, and has the controller look at the Run.
func (s *space) skip(d time.Duration, run *v1alpha1.Run) {
	skewed.skipped.Add(int64(d))
	s.ok(s.patch(run, `metadata: {annotations: {looked: "`+skewed.Now().String()+`"}}`))
}

// await returns the named object once it holds, or once it is gone if holds is nil.
func await[T any, P interface {
	*T
	client.Object
}](s *space, name string, holds func(P) bool) P {
	s.Helper()
	var object *T
	err := wait.PollUntilContextTimeout(s.Context(), 25*time.Millisecond, 30*time.Second, true, func(context.Context) (done bool, err error) {
		object, err = get[T, P](s.Context(), api, s.name, name)
		return (holds == nil && object == nil) || (holds != nil && object != nil && holds(object)), err
	})
	if err != nil {
		if object != nil {
			P(object).SetManagedFields(nil)
		}
		s.Fatalf("%s: %v\n%s", name, err, must(yaml.Marshal(object)))
	}
	return object
}

func (s *space) run(name string, phase v1alpha1.Phase, reason v1alpha1.Reason) *v1alpha1.Run {
	s.Helper()
	return await(s, name, func(run *v1alpha1.Run) bool { return run.Status.Phase == phase && run.Status.Reason == reason })
}

func (s *space) automation(reason v1alpha1.Reason) *v1alpha1.Automation {
	s.Helper()
	return await(s, "invoices", func(a *v1alpha1.Automation) bool {
		return a.Status.ObservedGeneration == a.Generation && a.Status.Conditions[0].Reason == string(reason)
	})
}

// reads checks what the real kstatus makes of an object.
func (s *space) reads(object client.Object, want kstatus.Status) {
	s.Helper()
	got := must(kstatus.Compute(&unstructured.Unstructured{Object: must(runtime.DefaultUnstructuredConverter.ToUnstructured(object))}))
	if got.Status != want {
		s.Errorf("kstatus reads %s as %s (%s), want %s", object.GetName(), got.Status, got.Message, want)
	}
}

func (s *space) job(run string) *batchv1.Job {
	s.Helper()
	attempt := await(s, run, func(run *v1alpha1.Run) bool { return run.Status.Attempt != nil }).Status.Attempt
	return await(s, attempt.Job, func(*batchv1.Job) bool { return true })
}

// pod does the Job controller's work for a Run.
func (s *space) pod(run string) *corev1.Pod {
	s.Helper()
	return s.podOf(s.job(run))
}

func (s *space) podOf(job *batchv1.Job) *corev1.Pod {
	s.Helper()
	pod := &corev1.Pod{ObjectMeta: job.Spec.Template.ObjectMeta, Spec: job.Spec.Template.Spec}
	pod.Namespace, pod.GenerateName = s.name, job.Name+"-"
	pod.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(job, batchv1.SchemeGroupVersion.WithKind("Job"))}
	s.ok(api.Create(s.Context(), pod))
	return pod
}

func (s *space) setStatus(pod *corev1.Pod, status string) {
	s.Helper()
	s.ok(api.Status().Patch(s.Context(), pod, client.RawPatch(types.MergePatchType, must(yaml.YAMLToJSON([]byte("status: "+status))))))
}

func (s *space) stored(key string) string {
	s.Helper()
	body, err := bucket.Get(s.Context(), key)
	s.ok(err)
	defer body.Close()
	return string(must(io.ReadAll(body)))
}

const (
	password     = "tulip-Marblewick"
	portalSecret = `{apiVersion: v1, kind: Secret, metadata: {name: portal, annotations: {rote.dev/origins: "https://portal.test"}}, stringData: {password: ` + password + `}}`
	modelSecret  = `{apiVersion: v1, kind: Secret, metadata: {name: rote-model, annotations: {rote.dev/origins: "https://api.openai.com"}}, stringData: {provider: openai, name: m, apiKey: key}}`
	inputs       = `inputs: [{name: month, value: "2026-12"}, {name: password, valueFrom: {secretKeyRef: {name: portal, key: password}}}]`
	prompted     = `{kind: Automation, metadata: {name: invoices}, spec: {url: "https://portal.test", prompt: "Get {{ month }}", ` + inputs + `}}`
	scripted     = `{kind: Automation, metadata: {name: invoices}, spec: {scriptRef: {name: mine}, ` + inputs + `}}`
	scriptSpec   = `{inputs: [{name: month}], steps: [{action: goto, value: "https://portal.test", timeout: 90s}, {action: assert, target: {text: Done}, expect: {visible: true}}]}`
	ownScript    = `{kind: Script, metadata: {name: mine}, spec: ` + scriptSpec + `}`
)

var firstRun = plan.RunName("invoices", "")

func runOf(name, more string) string {
	return `{kind: Run, metadata: {name: ` + name + `}, spec: {automationRef: {name: invoices}, ` + more + `}}`
}

func parse[T any](text string) (v T) {
	must(0, yaml.UnmarshalStrict([]byte(text), &v))
	return v
}

// Package controllers reconciles Automations, Scripts and Runs.
//
// A reconcile reads, decides in memory, writes status once, and then emits events. Every status
// write is a compare-and-swap, so a decision made from a stale cache is dropped and made again.
package controllers

import (
	"context"
	"errors"
	"strings"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/tools/events"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/blob"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/signin"
	"rote.dev/rote/internal/webhook"
)

// +kubebuilder:rbac:groups=rote.dev,resources=automations,verbs=get;list;watch
// +kubebuilder:rbac:groups=rote.dev,resources=runs;scripts,verbs=get;list;watch;create
// +kubebuilder:rbac:groups=rote.dev,resources=scripts,verbs=delete
// +kubebuilder:rbac:groups=rote.dev,resources=runs,verbs=update;patch;delete
// +kubebuilder:rbac:groups=rote.dev,resources=automations/status;runs/status;scripts/status,verbs=update
// +kubebuilder:rbac:groups=rote.dev,resources=runs/status,verbs=reconcile
// +kubebuilder:rbac:groups=rote.dev,resources=automations/finalizers;runs/finalizers,verbs=update
// +kubebuilder:rbac:groups=batch,resources=jobs,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups="",resources=pods,verbs=get;list;watch
// +kubebuilder:rbac:groups="",resources=secrets;configmaps,verbs=get
// +kubebuilder:rbac:groups="",resources=secrets,verbs=list
// +kubebuilder:rbac:groups="",resources=events,verbs=list
// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch
// +kubebuilder:rbac:groups="",namespace=system,resources=events,verbs=create;patch
// +kubebuilder:rbac:groups=coordination.k8s.io,namespace=system,resources=leases,verbs=get;create;update

// Options are what the controllers need from the installation.
type Options struct {
	Runner RunnerImage
	Bucket *blob.S3
	// Vault keeps profiles and refused passwords in the bucket.
	Vault *signin.Vault
	Caps  Caps
	// Namespaces are the only ones that are served. Without any, all are.
	Namespaces []string
	// Reach says where webhooks may go.
	Reach webhook.Reach
	// Retention is how long artifacts are kept. 0 is for ever.
	Retention time.Duration
	// Gateway says where runners claim their Work.
	Gateway func(context.Context) (protocol.Endpoint, error)
	// GatewayService is where people find the gateway.
	GatewayService client.ObjectKey
	Clock          clock.PassiveClock
}

// NewScheme returns the kinds that the manager handles.
func NewScheme() *runtime.Scheme {
	scheme := runtime.NewScheme()
	kinds := runtime.NewSchemeBuilder(corev1.AddToScheme, batchv1.AddToScheme, authenticationv1.AddToScheme, v1alpha1.AddToScheme)
	utilruntime.Must(kinds.AddToScheme(scheme))
	return scheme
}

// CacheOptions keeps the cache to Rote's own objects. Reading any other kind through it, a Secret
// above all, is an error instead of a new cluster-wide watch.
func CacheOptions() cache.Options {
	ours := cache.ByObject{Label: labels.SelectorFromSet(RunnerLabels())}
	return cache.Options{
		ReaderFailOnMissingInformer: true,
		DefaultTransform:            cache.TransformStripManagedFields(),
		ByObject:                    map[client.Object]cache.ByObject{&batchv1.Job{}: ours, &corev1.Pod{}: ours},
	}
}

// The indexes of the cache.
const (
	byAutomation = "automation" // Runs, by the Automation that they name
	byAwaited    = "awaited"    // Runs, by the Automation whose change may admit them
	byParent     = "parent"     // Runs, by the UID of their parent
	byScript     = "script"     // Automations, by the Scripts that they use
	byRun        = "run"        // Pods, by the UID of their Run
)

// Setup adds the controllers to a manager that has NewScheme and CacheOptions.
func Setup(ctx context.Context, mgr ctrl.Manager, options Options) error {
	indexer := mgr.GetFieldIndexer()
	shared := base{cached: mgr.GetClient(), live: mgr.GetAPIReader(), recorder: mgr.GetEventRecorder("rote"), clock: options.Clock, metrics: newMeter()}
	pools := &pools{base: shared, options: options}
	return errors.Join(
		pools.setup(ctx, mgr),
		indexer.IndexField(ctx, &v1alpha1.Run{}, byAutomation, func(o client.Object) []string {
			return []string{o.(*v1alpha1.Run).Spec.AutomationRef.Name}
		}),
		indexer.IndexField(ctx, &v1alpha1.Run{}, byAwaited, func(o client.Object) []string {
			if run := o.(*v1alpha1.Run); awaitsAdmission(&run.Status) && !queued(&run.Status) && run.Status.Items == nil {
				return []string{run.Spec.AutomationRef.Name}
			}
			return nil
		}),
		indexer.IndexField(ctx, &v1alpha1.Run{}, byParent, func(o client.Object) []string { return strings.Fields(o.GetLabels()[v1alpha1.LabelParent]) }),
		indexer.IndexField(ctx, &v1alpha1.Automation{}, byScript, func(o client.Object) (names []string) {
			a := o.(*v1alpha1.Automation)
			for _, ref := range []*v1alpha1.ScriptRef{a.Spec.ScriptRef, a.Status.ActiveScript} {
				if ref != nil {
					names = append(names, ref.Name)
				}
			}
			return names
		}),
		indexer.IndexField(ctx, &corev1.Pod{}, byRun, func(o client.Object) []string { return []string{o.GetLabels()[labelRunUID]} }),
		(&scriptReconciler{shared}).setup(mgr),
		(&automationReconciler{shared}).setup(mgr),
		(&exporter{shared.metrics, mgr.GetCache(), mgr.Elected()}).setup(ctx, mgr),
		mgr.Add(&retention{shared, options.Bucket, options.Retention}),
		(&batchReconciler{base: shared, bucket: options.Bucket, gateway: options.GatewayService}).setup(mgr),
		(&ticketReconciler{shared}).setup(mgr),
		(&webhookReconciler{base: shared, sender: webhook.NewSender(options.Bucket, options.Reach)}).setup(mgr),
		(&runReconciler{base: shared, pools: pools, options: options, bucket: &bucketCheck{store: options.Bucket}}).setup(mgr),
	)
}

// base is what every reconciler has.
type base struct {
	// cached reads from the cache, and writes.
	cached   client.Client
	live     client.Reader
	recorder events.EventRecorder
	clock    clock.PassiveClock
	metrics  *meter
}

// controllerOptions caps the delay after errors, which by default grows to a quarter of an hour.
func controllerOptions(workers int) controller.Options {
	return controller.Options{
		MaxConcurrentReconciles: workers,
		RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[ctrl.Request](20*time.Millisecond, 30*time.Second),
	}
}

// event is something to tell once the status that it goes with has been written.
type event struct {
	warning bool
	reason  v1alpha1.Reason
	message string
}

// write stores the object's status if it has changed, and then emits the events. A conflict is
// no error: the newer object is on its way to the queue.
func (b *base) write(ctx context.Context, object client.Object, before, after any, told ...event) error {
	if equality.Semantic.DeepEqual(before, after) {
		return nil
	}
	if err := b.cached.Status().Update(ctx, object); apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		return nil
	} else if err != nil {
		return err
	}
	b.tell(object, told)
	return nil
}

func (b *base) tell(object client.Object, told []event) {
	const maxNote = 1024 // The API server refuses a longer one.
	for _, e := range told {
		kind := corev1.EventTypeNormal
		if e.warning {
			kind = corev1.EventTypeWarning
		}
		note := strings.ToValidUTF8(e.message[:min(len(e.message), maxNote)], "")
		b.recorder.Eventf(object, nil, kind, string(e.reason), "Reconcile", "%s", note)
	}
}

// poll is how soon to look again at something that cannot be watched, and has been awaited for so long.
func poll(waited, most time.Duration) time.Duration {
	return min(max(waited/4, time.Second), most)
}

// mayPass reports whether a refusal can end through another object, with no edit of this one.
// Objects may be applied in any order, and a Secret is often annotated after it is made.
func mayPass(reason v1alpha1.Reason) bool {
	switch reason {
	case v1alpha1.ReasonInvalidSpec, v1alpha1.ReasonInvalidInput, v1alpha1.ReasonMissingInput, v1alpha1.ReasonInvalidScript, v1alpha1.ReasonBackingOff,
		v1alpha1.ReasonPasswordRefused:
		return false
	}
	return true
}

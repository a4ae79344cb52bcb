package controllers

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

const (
	// annotationMould is the digest of all that a pooled Job was made from.
	annotationMould = "rote.dev/mould"
	// maxRunnerAge is when a pooled Job stops taking Runs.
	maxRunnerAge = 6 * time.Hour
	// endpointLife keeps the read of the gateway's Service off most Runs' path.
	endpointLife = time.Minute

	byOwner = "owner" // Pooled Jobs that have not completed, by their Automation's UID; Pods, by their Job's name
	byJob   = "job"   // Runs, by the pooled Job of their attempt
)

// pools has the Jobs that belong to an Automation, and not to one Run. It offers them to Runs, and
// reconciles their number. What it holds in memory only bridges the cache's lag: were it lost, the
// worst outcome is an offer that lapses.
type pools struct {
	base
	options Options

	mutex        sync.Mutex
	byAutomation map[client.ObjectKey]*pool

	endpointMutex sync.Mutex
	endpoint      protocol.Endpoint
	endpointUntil time.Time
}

// pool is what is remembered of one Automation's Jobs.
type pool struct {
	sync.Mutex
	// taken has each Job's last turn that was given away. A turn is given once.
	taken map[types.UID]booking
	// started are the Jobs that the cache has yet to show.
	started map[string]time.Time
	backoff warmBackoff
}

// booking gives a turn to an attempt, or with none to the Job's removal.
type booking struct {
	turn    int32
	attempt string
	// at is when it was made, and missed when no Run was found to show it.
	at, missed time.Time
}

// pooledJob is a Job of a pool, with what bears on it.
type pooledJob struct {
	job  *batchv1.Job
	pod  *corev1.Pod
	seat protocol.Seat
	// holder is the Run of the present turn, if any.
	holder *v1alpha1.Run
}

func (p *pools) index(ctx context.Context, indexer client.FieldIndexer) error {
	return errors.Join(
		indexer.IndexField(ctx, &batchv1.Job{}, byOwner, func(o client.Object) []string {
			owner, end := metav1.GetControllerOf(o), jobEnd(o.(*batchv1.Job))
			if owner == nil || owner.Kind != "Automation" || (end != nil && end.Type == batchv1.JobComplete) {
				return nil
			}
			return []string{string(owner.UID)}
		}),
		indexer.IndexField(ctx, &corev1.Pod{}, byOwner, func(o client.Object) []string { return []string{jobName(o)} }),
		indexer.IndexField(ctx, &v1alpha1.Run{}, byJob, func(o client.Object) []string {
			if attempt := o.(*v1alpha1.Run).Status.Attempt; attempt != nil && attempt.Turn > 0 {
				return []string{turnKey(attempt.Job, attempt.Turn), attempt.Job}
			}
			return nil
		}),
	)
}

func turnKey(job string, turn int32) string { return fmt.Sprint(job, "/", turn) }

// jobName names a Job, or the Job of a pod.
func jobName(o client.Object) string {
	if owner := metav1.GetControllerOf(o); owner != nil && owner.Kind == "Job" {
		return owner.Name
	}
	return o.GetName()
}

// runsOn returns the unfinished Runs that a change of a pooled Job, or of its pod, concerns.
func (p *pools) runsOn(ctx context.Context, o client.Object) (requests []ctrl.Request) {
	var runs v1alpha1.RunList
	if err := p.cached.List(ctx, &runs, client.InNamespace(o.GetNamespace()), client.MatchingFields{byJob: jobName(o)}, client.UnsafeDisableDeepCopy); err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Cannot list the Runs of a Job")
	}
	for i := range runs.Items {
		if run := &runs.Items[i]; !run.Status.Phase.Finished() {
			requests = append(requests, request(run.Namespace, run.Name))
		}
	}
	return requests
}

// lock returns the Automation's pool, locked.
func (p *pools) lock(a *v1alpha1.Automation) *pool {
	p.mutex.Lock()
	key := client.ObjectKeyFromObject(a)
	if p.byAutomation[key] == nil {
		p.byAutomation[key] = &pool{taken: map[types.UID]booking{}, started: map[string]time.Time{}}
	}
	found := p.byAutomation[key]
	p.mutex.Unlock()
	found.Lock()
	return found
}

// members shares its objects with the cache, so they are only to be read.
func (p *pools) members(ctx context.Context, a *v1alpha1.Automation) (members []pooledJob, err error) {
	list := func(into client.ObjectList, index, value string) {
		err = errors.Join(err, p.cached.List(ctx, into, client.InNamespace(a.Namespace), client.MatchingFields{index: value}, client.UnsafeDisableDeepCopy))
	}
	var jobs batchv1.JobList
	list(&jobs, byOwner, string(a.UID))
	for i := range jobs.Items {
		m := pooledJob{job: &jobs.Items[i], seat: protocol.SeatOf(jobs.Items[i].Annotations)}
		var pods corev1.PodList
		list(&pods, byOwner, m.job.Name)
		for i := range pods.Items {
			if pod := &pods.Items[i]; m.seat.Turn == 0 || m.seat.PodUID == string(pod.UID) {
				m.pod = pod
			}
		}
		var runs v1alpha1.RunList
		list(&runs, byJob, turnKey(m.job.Name, m.turn()))
		for i := range runs.Items {
			if run := &runs.Items[i]; !run.Status.Phase.Finished() || run.Status.Runner != nil {
				m.holder = run
			}
		}
		members = append(members, m)
	}
	return members, err
}

// turn is the one that the Job is at, or is starting for.
func (m pooledJob) turn() int32 { return max(m.seat.Turn, 1) }

// expiry is when the Job is too old, or too near its deadline, to take a Run.
func (m pooledJob) expiry() time.Time {
	life := maxRunnerAge
	if seconds := m.job.Spec.ActiveDeadlineSeconds; seconds != nil {
		life = min(life, time.Duration(*seconds)*time.Second-faultPatience)
	}
	return m.job.CreationTimestamp.Add(life)
}

func (m pooledJob) current(mould string, now time.Time) bool {
	return m.job.Annotations[annotationMould] == mould && now.Before(m.expiry())
}

// waits reports whether the Job's runner has called, and nothing says that it has gone since.
func (m pooledJob) waits(now time.Time) bool {
	return m.seat.Turn > 0 && m.job.DeletionTimestamp == nil && jobEnd(m.job) == nil && podLoss(m.pod, now) == nil && disruption(m.pod) == ""
}

// offer points the Run's attempt at a runner that waits, if there is one. The status write that follows is the assignment.
func (p *pools) offer(ctx context.Context, a *v1alpha1.Automation, run *v1alpha1.Run, now time.Time) bool {
	if a.Spec.Runner.Warm == 0 && a.Spec.Runner.RunsPerJob <= 1 {
		return false
	}
	job, err := p.newJob(ctx, a, "")
	state := p.lock(a)
	defer state.Unlock()
	members, listErr := p.members(ctx, a)
	if errors.Join(err, listErr) != nil {
		return false // The cold start that follows tells of the fault.
	}
	attempt := run.Status.Attempt
	mine := booking{attempt: turnKey(string(run.UID), attempt.Number), at: now}
	booked := func(m pooledJob) bool { return state.taken[m.job.UID].turn >= m.turn() }
	members = slices.DeleteFunc(members, func(m pooledJob) bool {
		// The attempt's own booking is that of a status write that lost a conflict.
		return m.holder != nil || !m.waits(now) || !m.current(job.Annotations[annotationMould], now) || (booked(m) && state.taken[m.job.UID].attempt != mine.attempt)
	})
	if len(members) == 0 {
		return false
	}
	// The one that came last goes first, so that those which are not needed stay idle and end.
	chosen := slices.MaxFunc(members, func(a, b pooledJob) int {
		return cmp.Or(cmp.Compare(a.turn(), b.turn()), a.seat.Since.Compare(b.seat.Since))
	})
	if i := slices.IndexFunc(members, booked); i >= 0 {
		chosen = members[i]
	}
	mine.turn = chosen.turn()
	state.taken[chosen.job.UID] = mine
	attempt.Job, attempt.Turn, attempt.CreationTime = chosen.job.Name, mine.turn, metav1.NewTime(now)
	return true
}

// newJob returns a pooled Job, whose mould changes with the spec, the image and the gateway.
func (p *pools) newJob(ctx context.Context, a *v1alpha1.Automation, name string) (*batchv1.Job, error) {
	endpoint, err := p.gateway(ctx)
	if err != nil {
		return nil, err
	}
	job := runnerJob(a.Name, &a.Spec, p.options.Runner, endpoint, corev1.EnvVar{Name: protocol.EnvRuns, Value: fmt.Sprint(max(a.Spec.Runner.RunsPerJob, 1))})
	// These say when Runs start, and nothing of what they do.
	spec := a.Spec
	spec.Runner.Warm, spec.Trigger, spec.Suspend = 0, "", false
	text, err := json.Marshal([]any{job.Spec, spec})
	job.Namespace, job.Name, job.OwnerReferences = a.Namespace, name, ownedBy(a, "Automation")
	job.Annotations = map[string]string{annotationMould: fmt.Sprintf("%.10x", sha256.Sum256(text))}
	if a.Spec.Runner.Warm > 0 {
		*job.Spec.ActiveDeadlineSeconds += int64(maxRunnerAge.Seconds())
	}
	return job, err
}

func (p *pools) gateway(ctx context.Context) (protocol.Endpoint, error) {
	p.endpointMutex.Lock()
	defer p.endpointMutex.Unlock()
	if now := p.clock.Now(); now.After(p.endpointUntil) {
		endpoint, err := p.options.Gateway(ctx)
		if err != nil {
			return endpoint, err
		}
		p.endpoint, p.endpointUntil = endpoint, now.Add(endpointLife)
	}
	return p.endpoint, nil
}

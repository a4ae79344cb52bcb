package controllers

import (
	"maps"
	"path"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
)

const (
	// labelRun is for people, with kubectl logs -l. The controller goes by labelRunUID and annotationRun.
	labelRun      = "rote.dev/run"
	labelRunUID   = "rote.dev/run-uid"
	annotationRun = "rote.dev/run"

	runnerContainer = "runner"
	runnerUser      = 65532
	// keepFinishedJob is how long a runner's log stays.
	keepFinishedJob = time.Hour
	// jobGrace is how long a Job outlasts the deadline of its claim.
	jobGrace = uploadGrace + time.Minute
)

// RunnerImage is the image of runner pods.
type RunnerImage struct {
	Name       string
	PullPolicy corev1.PullPolicy
	// PullSecrets name Secrets in the namespace of each Run.
	PullSecrets []string
}

// RunnerLabels mark the only Jobs and Pods that the manager caches. The chart's NetworkPolicy selects by them.
func RunnerLabels() map[string]string {
	return map[string]string{"app.kubernetes.io/managed-by": "rote", "app.kubernetes.io/component": "runner"}
}

// newJob returns a Job for one attempt alone.
func newJob(run *v1alpha1.Run, spec *v1alpha1.AutomationSpec, image RunnerImage, gateway protocol.Endpoint) *batchv1.Job {
	job := runnerJob(run.Spec.AutomationRef.Name, spec, image, gateway, corev1.EnvVar{Name: protocol.EnvRun, Value: run.Name})
	job.Namespace, job.Name, job.OwnerReferences = run.Namespace, run.Status.Attempt.Job, ownedBy(run, "Run")
	job.Labels[labelRun], job.Labels[labelRunUID] = plan.LabelValue(run.Name), string(run.UID)
	job.Spec.Template.Labels = maps.Clone(job.Labels)
	job.Spec.Template.Annotations[annotationRun] = run.Name
	return job
}

// runnerJob returns a Job with no name or owner yet, whose runner is told of its task. The pod is
// Chrome's only sandbox, so it has nothing worth stealing: no Secret, no bucket credentials, and a token that only the gateway takes.
func runnerJob(automation string, spec *v1alpha1.AutomationSpec, image RunnerImage, gateway protocol.Endpoint, task corev1.EnvVar) *batchv1.Job {
	labels := RunnerLabels()
	labels[v1alpha1.LabelAutomation] = plan.LabelValue(automation)
	pod := corev1.PodSpec{
		RestartPolicy:                corev1.RestartPolicyNever,
		ServiceAccountName:           "default",
		AutomountServiceAccountToken: new(false),
		EnableServiceLinks:           new(false),
		NodeSelector:                 spec.Runner.NodeSelector,
		SecurityContext: &corev1.PodSecurityContext{
			RunAsNonRoot: new(true), RunAsUser: new(int64(runnerUser)), RunAsGroup: new(int64(runnerUser)),
			SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
		},
		Containers: []corev1.Container{newContainer(task, spec, image, gateway)},
		Volumes: []corev1.Volume{
			{Name: "tmp", VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}},
			{Name: "token", VolumeSource: corev1.VolumeSource{Projected: &corev1.ProjectedVolumeSource{Sources: []corev1.VolumeProjection{{
				ServiceAccountToken: &corev1.ServiceAccountTokenProjection{Audience: protocol.Audience, Path: path.Base(protocol.TokenFile)},
			}}}}},
		},
	}
	if name := spec.Runner.RuntimeClassName; name != "" {
		pod.RuntimeClassName = &name
	}
	for _, name := range image.PullSecrets {
		pod.ImagePullSecrets = append(pod.ImagePullSecrets, corev1.LocalObjectReference{Name: name})
	}
	for _, t := range spec.Runner.Tolerations {
		pod.Tolerations = append(pod.Tolerations, corev1.Toleration{
			Key: t.Key, Operator: corev1.TolerationOperator(t.Operator), Value: t.Value,
			Effect: corev1.TaintEffect(t.Effect), TolerationSeconds: t.TolerationSeconds,
		})
	}
	timeout, wait := plan.DefaultTimeout, plan.DefaultWaitTimeout
	if spec.WaitTimeout != nil {
		wait = spec.WaitTimeout.Duration
	}
	if spec.Timeout != nil {
		timeout = spec.Timeout.Duration
	}
	return &batchv1.Job{
		ObjectMeta: metav1.ObjectMeta{Labels: labels},
		Spec: batchv1.JobSpec{
			BackoffLimit: new(int32(0)),
			// The controller ends a Run sooner, with a better reason. This holds if the manager is gone.
			// It has room for one wait, and extendJob makes room for more.
			ActiveDeadlineSeconds:   new(int64((capacityPatience + claimPatience + timeout + wait + jobGrace).Seconds())),
			TTLSecondsAfterFinished: new(int32(keepFinishedJob.Seconds())),
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: maps.Clone(labels), Annotations: map[string]string{
					// A browser session cannot move to another node.
					"cluster-autoscaler.kubernetes.io/safe-to-evict": "false",
					"karpenter.sh/do-not-disrupt":                    "true",
				}},
				Spec: pod,
			},
		},
	}
}

func newContainer(task corev1.EnvVar, spec *v1alpha1.AutomationSpec, image RunnerImage, gateway protocol.Endpoint) corev1.Container {
	return corev1.Container{
		Name: runnerContainer, Image: image.Name, ImagePullPolicy: image.PullPolicy,
		Env: []corev1.EnvVar{
			{Name: "HOME", Value: "/tmp"},
			task,
			{Name: protocol.EnvGatewayURL, Value: gateway.URL},
			{Name: protocol.EnvGatewayName, Value: gateway.Name},
			{Name: protocol.EnvGatewayCA, Value: gateway.CA},
		},
		Resources: runnerResources(spec.Runner.Resources),
		VolumeMounts: []corev1.VolumeMount{
			{Name: "tmp", MountPath: "/tmp"},
			{Name: "token", MountPath: path.Dir(protocol.TokenFile), ReadOnly: true},
		},
		TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
		SecurityContext: &corev1.SecurityContext{
			AllowPrivilegeEscalation: new(false), ReadOnlyRootFilesystem: new(true),
			Capabilities: &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
		},
	}
}

// runnerResources lays the user's figures over the defaults. A default gives way where the two would conflict.
func runnerResources(given v1alpha1.Resources) corev1.ResourceRequirements {
	requests := corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("250m"), corev1.ResourceMemory: resource.MustParse("512Mi")}
	limits := corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("2Gi")}
	for key, limit := range given.Limits {
		name := corev1.ResourceName(key)
		limits[name] = limit
		if request, ok := requests[name]; ok && request.Cmp(limit) > 0 {
			requests[name] = limit
		}
	}
	for key, request := range given.Requests {
		name := corev1.ResourceName(key)
		requests[name] = request
		if limit, ok := limits[name]; ok && request.Cmp(limit) > 0 {
			limits[name] = request
		}
	}
	return corev1.ResourceRequirements{Requests: requests, Limits: limits}
}

package controllers

import (
	"fmt"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
)

// How long a Run waits for each kind of obstacle before it fails.
const (
	// referencePatience is for objects applied in another order, and for a bucket that restarts.
	referencePatience = 2 * time.Minute
	// faultPatience is for what seldom passes by itself: a refused pod, an image that cannot be pulled.
	faultPatience = 5 * time.Minute
	// capacityPatience is for quota, a new node, and a slow pull.
	capacityPatience = 15 * time.Minute
	// claimPatience is for a runner that has started. It is named as an obstacle after claimNotice.
	claimPatience = 2 * time.Minute
	claimNotice   = 15 * time.Second
)

const startingMessage = "the runner pod is starting"

// obstacle is what keeps a Run in Pending.
type obstacle struct {
	protocol.Failure
	// The Run fails once patience has passed after since. With no patience it fails at once.
	since    time.Time
	patience time.Duration
}

// hold shows the obstacle on the Run, or fails the Run if its time is up. It returns when to look again.
func (o obstacle) hold(run *v1alpha1.Run, now time.Time) time.Duration {
	waited := now.Sub(o.since)
	if o.patience > 0 && waited < o.patience {
		plan.Wait(run, o.Reason, o.Message, now)
		return min(poll(waited, 15*time.Second), o.patience-waited)
	}
	if o.Reason == v1alpha1.ReasonStarting {
		o.Failure = neverStarted(run.Status.Attempt.Job)
	}
	if o.patience > 0 {
		o.Message += fmt.Sprintf(" (gave up after %.0f minutes)", o.patience.Minutes())
	}
	plan.Fail(run, &o.Failure, now)
	return 0
}

func neverStarted(job string) protocol.Failure {
	return *protocol.Fail(v1alpha1.ReasonRunnerStartFailed, "the runner pod did not start; see: kubectl describe job %s", job)
}

// refusalOf words the API server's refusal to create something.
func refusalOf(what, message string) *protocol.Failure {
	switch {
	case strings.Contains(message, "exceeded quota"), strings.Contains(message, "failed quota"):
		return protocol.Fail(v1alpha1.ReasonQuotaExceeded, "the namespace's quota refuses %s: %s; raise the quota, or adjust spec.runner.resources", what, message)
	case strings.Contains(message, "violates PodSecurity"):
		return protocol.Fail(v1alpha1.ReasonPodRefused, "Pod Security refuses %s: %s; runners meet the restricted profile, so look for a webhook that changes pods", what, message)
	}
	return protocol.Fail(v1alpha1.ReasonPodRefused, "the cluster refuses %s: %s; correct spec.runner, or the policy named", what, message)
}

// refused is the obstacle of a Job or pod that the API server would not create.
func refused(what, message string, since time.Time) obstacle {
	o := obstacle{Failure: *refusalOf(what, message), since: since, patience: faultPatience}
	if strings.Contains(message, "exceeded quota") {
		o.patience = capacityPatience
	}
	return o
}

// startObstacle says why an attempt, begun at since, has not been claimed. pod is nil if the Job has
// none, and warning is then the Job's latest FailedCreate event; otherwise it is the pod's latest warning.
func startObstacle(job *batchv1.Job, pod *corev1.Pod, warning string, since, now time.Time) obstacle {
	stop := func(patience time.Duration, reason v1alpha1.Reason, format string, args ...any) obstacle {
		return obstacle{Failure: *protocol.Fail(reason, format, args...), since: since, patience: patience}
	}
	if pod == nil {
		if jobEnd(job) != nil || job.Status.Failed > 0 {
			return obstacle{Failure: *podLoss(nil, now)}
		}
		if warning != "" {
			return refused("the runner pod", warning, since)
		}
		return stop(capacityPatience, v1alpha1.ReasonStarting, startingMessage)
	}
	if loss := podLoss(pod, now); loss != nil {
		if ended := containerState(pod).Terminated; loss.Reason == v1alpha1.ReasonRunnerLost && ended != nil && !killed(ended) && disruption(pod) == "" {
			loss.Reason = v1alpha1.ReasonRunnerStartFailed
			if strings.Contains(ended.Message, "claiming the Run") {
				loss.Reason, loss.Message = v1alpha1.ReasonGatewayUnreachable, loss.Message+"; "+gatewayCure
			}
		}
		return obstacle{Failure: *loss}
	}
	if c := podCondition(pod, corev1.PodScheduled); c != nil && c.Status == corev1.ConditionFalse {
		return stop(capacityPatience, v1alpha1.ReasonUnschedulable, "no node takes the runner pod: %s; add capacity, or adjust spec.runner", strings.TrimSuffix(c.Message, "."))
	}
	state := containerState(pod)
	if running := state.Running; running != nil {
		since = running.StartedAt.Time
		if now.Sub(since) < claimNotice {
			return stop(claimPatience, v1alpha1.ReasonStarting, startingMessage)
		}
		return stop(claimPatience, v1alpha1.ReasonGatewayUnreachable, "pod %s is running, but has not claimed the Run; %s", pod.Name, gatewayCure)
	}
	if waiting := state.Waiting; waiting != nil {
		const pull = "the runner image %s cannot be pulled (%s: %s); check the manager's --runner-image, and that its pull secrets are in this namespace"
		switch waiting.Reason {
		case "ErrImagePull", "ImagePullBackOff", "RegistryUnavailable", "ImageInspectError", "SignatureValidationFailed", "ErrImageNeverPull":
			return stop(faultPatience, v1alpha1.ReasonImagePullFailed, pull, pod.Spec.Containers[0].Image, waiting.Reason, waiting.Message)
		case "InvalidImageName":
			return stop(0, v1alpha1.ReasonImagePullFailed, pull, pod.Spec.Containers[0].Image, waiting.Reason, waiting.Message)
		case "CreateContainerConfigError", "CreateContainerError", "RunContainerError":
			return stop(faultPatience, v1alpha1.ReasonRunnerStartFailed, "the node cannot start the runner: %s; see: kubectl describe pod %s", waiting.Message, pod.Name)
		}
	}
	if warning != "" {
		return stop(capacityPatience, v1alpha1.ReasonRunnerStartFailed, "the runner pod is not starting: %s; see: kubectl describe pod %s", warning, pod.Name)
	}
	return stop(capacityPatience, v1alpha1.ReasonStarting, startingMessage)
}

const gatewayCure = "check that pods in this namespace may reach the manager's gateway Service"

// podLoss says why a runner pod will do no more, or is nil while it may. A nil pod is one that is gone.
func podLoss(pod *corev1.Pod, now time.Time) *protocol.Failure {
	if pod == nil {
		return protocol.Fail(v1alpha1.ReasonRunnerLost, "the runner pod was deleted")
	}
	ended := containerState(pod).Terminated
	// A pod that is being deleted has until its deletionTimestamp to report.
	overdue := pod.DeletionTimestamp != nil && !now.Before(pod.DeletionTimestamp.Time)
	switch {
	case ended != nil && ended.Reason == "OOMKilled":
		return protocol.Fail(v1alpha1.ReasonOutOfMemory, "pod %s was killed at its memory limit of %s; raise spec.runner.resources.limits.memory",
			pod.Name, pod.Spec.Containers[0].Resources.Limits.Memory())
	case !podEnded(pod) && !overdue:
		return nil
	case disruption(pod) != "":
		return protocol.Fail(v1alpha1.ReasonRunnerLost, "pod %s %s", pod.Name, disruption(pod))
	case ended != nil:
		return protocol.Fail(v1alpha1.ReasonRunnerLost, "the runner in pod %s exited with code %d and no result: %s", pod.Name, ended.ExitCode, lastWords(ended))
	}
	return protocol.Fail(v1alpha1.ReasonRunnerLost, "pod %s ended with no result; see: kubectl describe pod %s", pod.Name, pod.Name)
}

// killed reports an end by SIGKILL or SIGTERM, which is no fault of the runner's.
func killed(ended *corev1.ContainerStateTerminated) bool {
	return ended.ExitCode == 128+9 || ended.ExitCode == 128+15
}

func lastWords(ended *corev1.ContainerStateTerminated) string {
	if words := strings.TrimSpace(ended.Message); words != "" {
		return words
	}
	return ended.Reason
}

// disruption says what the cluster did to a pod, or is "".
func disruption(pod *corev1.Pod) string {
	if pod.Status.Reason != "" {
		return fmt.Sprintf("was stopped by its node (%s: %s)", pod.Status.Reason, strings.TrimSpace(pod.Status.Message))
	}
	if c := podCondition(pod, corev1.DisruptionTarget); c != nil && c.Status == corev1.ConditionTrue {
		return fmt.Sprintf("was evicted (%s: %s)", c.Reason, c.Message)
	}
	if pod.DeletionTimestamp != nil {
		return "was deleted"
	}
	return ""
}

// podEnded also covers a pod that an injected sidecar keeps alive.
func podEnded(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodFailed || pod.Status.Phase == corev1.PodSucceeded || containerState(pod).Terminated != nil
}

func containerState(pod *corev1.Pod) corev1.ContainerState {
	for _, status := range pod.Status.ContainerStatuses {
		if status.Name == runnerContainer {
			return status.State
		}
	}
	return corev1.ContainerState{}
}

func podCondition(pod *corev1.Pod, kind corev1.PodConditionType) *corev1.PodCondition {
	for i := range pod.Status.Conditions {
		if pod.Status.Conditions[i].Type == kind {
			return &pod.Status.Conditions[i]
		}
	}
	return nil
}

// jobEnd returns the condition that ended a Job, if any.
func jobEnd(job *batchv1.Job) *batchv1.JobCondition {
	for i, c := range job.Status.Conditions {
		if (c.Type == batchv1.JobFailed || c.Type == batchv1.JobComplete) && c.Status == corev1.ConditionTrue {
			return &job.Status.Conditions[i]
		}
	}
	return nil
}

package main

import (
	"fmt"
	"io/fs"
	"os"
	"strings"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

// cgroup is the container's own control group.
var cgroup = os.DirFS("/sys/fs/cgroup")

// explain corrects a failure with what only a pod knows.
func explain(result protocol.Result, cgroup fs.FS) protocol.Result {
	switch failure := result.Failure; {
	case failure == nil:
	case failure.Reason == v1alpha1.ReasonCancelled:
		// A signal is the cluster's doing. Only the controller knows whether someone cancelled.
		result.Failure = protocol.Fail(v1alpha1.ReasonRunnerLost, "the runner was told to stop")
	case failure.Reason == v1alpha1.ReasonBrowserFailed:
		// Some nodes kill only the largest process, and the pod's status then comes too late to tell of it.
		if limit, killed := outOfMemory(cgroup); killed {
			result.Failure = protocol.Fail(v1alpha1.ReasonOutOfMemory,
				"Chrome was killed for lack of memory, with the pod's limit at %dMi; raise spec.runner.resources.limits.memory", limit>>20)
		}
	}
	return result
}

// outOfMemory reports whether the kernel has killed a process of the group, and the group's limit in bytes.
func outOfMemory(cgroup fs.FS) (limit int64, killed bool) {
	for _, files := range []struct{ events, limit string }{
		{"memory.events", "memory.max"},                               // cgroup v2
		{"memory/memory.oom_control", "memory/memory.limit_in_bytes"}, // cgroup v1
	} {
		if number(cgroup, files.events, "oom_kill ") > 0 {
			return number(cgroup, files.limit, ""), true
		}
	}
	return 0, false
}

// number returns the figure after a label in a file, or 0 if there is none.
func number(cgroup fs.FS, name, label string) (n int64) {
	text, _ := fs.ReadFile(cgroup, name)
	_, figure, _ := strings.Cut(string(text), label)
	_, _ = fmt.Sscan(figure, &n)
	return n
}

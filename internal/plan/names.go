package plan

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path"
	"strings"

	"rote.dev/rote/api/v1alpha1"
)

// AnnotationLearnedBy names the Run that learned a Script. Such a Script allows no site.
const AnnotationLearnedBy = "rote.dev/learned-by"

const (
	maxName  = 253
	maxLabel = 63
)

func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

// fit joins a name and a suffix within limit. A name that must be cut stays distinct through its hash.
func fit(name, suffix string, limit int) string {
	if len(name)+len(suffix) > limit {
		suffix = "-" + hash(name)[:8] + suffix
		name = strings.TrimRight(name[:limit-len(suffix)], "-.")
	}
	return name + suffix
}

// LabelValue returns an object's name as a label holds it: unchanged, up to 63 characters.
func LabelValue(name string) string { return fit(name, "", maxLabel) }

// ScriptName names a learned Script by its content.
func ScriptName(automation, digest string) string {
	return fit(automation, "-"+strings.TrimPrefix(digest, "sha256:")[:10], maxName)
}

// RunName names the Run that an Automation starts for a value of trigger. The name is what makes
// it the only one, so it depends on nothing that a restart or a re-created Automation would change.
func RunName(automation, trigger string) string {
	return fit(automation, "-"+triggerDigest(trigger), maxLabel)
}

func triggerDigest(trigger string) string { return hash(trigger)[:10] }

// podSuffix is what a Job adds to its name for its pod's.
const podSuffix = len("-xxxxx")

// JobName names the Job of an attempt. It has no dots, since it becomes a host name.
func JobName(run *v1alpha1.Run, attempt int32) string {
	return fit(strings.ReplaceAll(run.Name, ".", "-"), fmt.Sprintf("-%s-%d", hash(string(run.UID))[:6], attempt), maxLabel-podSuffix)
}

// WarmJobName names a Job that is started before it has a Run.
func WarmJobName(automation, unique string) string {
	return fit(strings.ReplaceAll(automation, ".", "-"), "-warm-"+unique, maxLabel-podSuffix)
}

// Prefix is where a Run's artifacts are kept in a store. It ends in a slash.
func Prefix(run *v1alpha1.Run) string {
	return path.Join("runs", run.Namespace, run.Spec.AutomationRef.Name, string(run.UID)) + "/"
}

package plan

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/script"
)

// maxScriptBytes keeps a Run, with its verdict, inside etcd's limit of 1.5 MiB.
const maxScriptBytes = 384 << 10

var (
	reasonPattern = regexp.MustCompile(`^[A-Z][A-Za-z0-9]{0,62}$`)
	sha256Pattern = regexp.MustCompile(`^[0-9a-f]{64}$`)
)

// Wait marks a Run as Pending, and says what for.
func Wait(run *v1alpha1.Run, reason v1alpha1.Reason, message string, now time.Time) {
	setPhase(run, v1alpha1.PhasePending, reason, message)
	RunConditions(run, now).Mark(Progressing, reason, message)
}

// Pin records a Decision in the Run, so that later edits of the Automation cannot change it.
func Pin(run *v1alpha1.Run, decision Decision) {
	run.Status.Mode, run.Status.Script = decision.Mode, decision.Script
}

// Start marks a Run as Running since the given time.
func Start(run *v1alpha1.Run, since time.Time) {
	setPhase(run, v1alpha1.PhaseRunning, "", "")
	run.Status.StartTime, run.Status.RetryTime = cmp.Or(run.Status.StartTime, new(metav1.NewTime(since))), nil
	RunConditions(run, since).Mark(Progressing, v1alpha1.ReasonRunning, "the Run is under way")
}

// Fail ends a Run without success.
func Fail(run *v1alpha1.Run, failure *protocol.Failure, now time.Time) {
	phase := v1alpha1.PhaseFailed
	if failure.Reason == v1alpha1.ReasonCancelled {
		phase = v1alpha1.PhaseCancelled
	}
	setPhase(run, phase, failure.Reason, failure.Message)
	run.Status.CompletionTime, run.Status.RetryTime = new(metav1.NewTime(now)), nil
	RunConditions(run, now).Mark(Stalled, failure.Reason, failure.Message)
}

func setPhase(run *v1alpha1.Run, phase v1alpha1.Phase, reason v1alpha1.Reason, message string) {
	run.Status.ObservedGeneration, run.Status.Waiting = run.Generation, nil
	run.Status.Phase, run.Status.Reason, run.Status.Message = phase, reason, Clip(message)
}

// Conclude makes a pinned Run final from its Result. address gives the URL of a key in the store
// that holds the artifacts.
func Conclude(run *v1alpha1.Run, result protocol.Result, address func(key string) string, now time.Time) {
	result = Accept(result)
	status, prefix := &run.Status, Prefix(run)
	status.Usage, status.Artifacts, status.Output, status.Files = &result.Usage, address(prefix), nil, nil
	status.Outcome, status.Recoveries = result.Outcome, &result.Recoveries
	if len(result.Output) > 0 && string(result.Output) != "null" {
		status.Output = &v1alpha1.JSON{Raw: result.Output}
	}
	for _, file := range result.Files {
		file.URL = address(prefix + protocol.FilesFolder + file.Name)
		status.Files = append(status.Files, file)
	}
	conditions := RunConditions(run, now)
	if result.StoreError == "" {
		conditions.Set(v1alpha1.ConditionArtifactsStored, true, v1alpha1.ReasonStored, "")
	} else {
		conditions.Set(v1alpha1.ConditionArtifactsStored, false, v1alpha1.ReasonUploadFailed, result.StoreError)
	}
	if result.Failure != nil {
		Fail(run, result.Failure, now)
	} else {
		succeed(run, result, now)
	}
}

func succeed(run *v1alpha1.Run, result protocol.Result, now time.Time) {
	setPhase(run, v1alpha1.PhaseSucceeded, "", result.Message)
	run.Status.Outcome, run.Status.CompletionTime, run.Status.RetryTime = result.Outcome, new(metav1.NewTime(now)), nil
	message := "the Run succeeded"
	if result.Outcome != "" {
		message += ", with the outcome " + result.Outcome
	}
	RunConditions(run, now).Mark(Healthy, v1alpha1.ReasonSucceeded, message)
}

// Accept returns a Result cut to what a Run's status holds. A runner shares its pod with a browser,
// so its word is checked: a Result that makes no sense becomes a failure with the reason InvalidResult.
func Accept(result protocol.Result) protocol.Result {
	result.StoreError, result.Message = Clip(result.StoreError), Clip(result.Message)
	if result.Outcome == "" || result.Failure != nil {
		result.Message = ""
	}
	result.Files = result.Files[:min(len(result.Files), protocol.MaxListedFiles)]
	result.Usage = AcceptUsage(result.Usage)
	acceptFacts(&result)
	if len(result.Output) > protocol.MaxInlineOutput {
		result.Output = nil
	}
	if result.Failure != nil {
		result.Failure = &protocol.Failure{Reason: result.Failure.Reason, Message: Clip(result.Failure.Message)}
	}
	if result.Failure != nil && !result.Declared() {
		result.Script = nil
	}
	if err := checkResult(&result); err != nil {
		failure := &protocol.Failure{Reason: v1alpha1.ReasonInvalidResult, Message: Clip("the runner's result was refused: " + err.Error())}
		return protocol.Result{Failure: failure, Usage: result.Usage, StoreError: result.StoreError}
	}
	return result
}

// AcceptUsage returns what a runner says that it has spent, without what makes no sense.
func AcceptUsage(usage v1alpha1.Usage) v1alpha1.Usage {
	usage.ModelCalls, usage.InputTokens, usage.OutputTokens = max(usage.ModelCalls, 0), max(usage.InputTokens, 0), max(usage.OutputTokens, 0)
	return protocol.AddUsage(usage, v1alpha1.Usage{})
}

func checkResult(result *protocol.Result) error {
	if len(result.Output) > 0 && !json.Valid(result.Output) {
		return errors.New("its output is not JSON")
	}
	for _, file := range result.Files {
		if strings.Contains(file.Name, "/") || protocol.CheckArtifactName(file.Name) != nil || file.Size < 0 || !sha256Pattern.MatchString(file.SHA256) || file.URL != "" {
			return fmt.Errorf("its file %q has a bad name, size or checksum", clip(file.Name, 300))
		}
	}
	switch {
	case result.Outcome != "" && (!reasonPattern.MatchString(result.Outcome) || isOwnReason(result.Outcome)):
		return fmt.Errorf("%.100q cannot be an outcome", result.Outcome)
	case result.Failure != nil && !reasonPattern.MatchString(string(result.Failure.Reason)):
		return errors.New("it failed with no proper reason: " + result.Failure.Message)
	case result.Script == nil:
		return nil
	}
	return checkScript(result.Script)
}

func checkScript(spec *v1alpha1.ScriptSpec) error {
	if encoded, _ := json.Marshal(spec); len(encoded) > maxScriptBytes {
		return fmt.Errorf("its Script exceeds %d KiB; split the task into several Automations", maxScriptBytes>>10)
	}
	if errs := script.Validate(spec); len(errs) > 0 {
		return errors.New("its Script is invalid: " + Describe(errs))
	}
	return nil
}

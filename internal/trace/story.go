package trace

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"rote.dev/rote/api/v1alpha1"
)

// CallOf says what started a Run, as far as the object shows it.
func CallOf(run *v1alpha1.Run) Call {
	call := Call{Time: run.CreationTimestamp.UTC()}
	if run.Spec.RetryOf != nil {
		call.RetryOf = run.Spec.RetryOf.Name
	}
	var first *metav1.Time
	for _, entry := range run.ManagedFields {
		if entry.Subresource == "" && (call.By == "" || entry.Time.Before(first)) {
			call.By, call.Client, first = ByObject, entry.Manager, entry.Time
		}
	}
	if owner := metav1.GetControllerOf(run); owner != nil && owner.Kind == "Automation" {
		call.By = ByTrigger
	}
	return call
}

// complete adds what the Run itself knows to a trace that lacks its beginning or its end. The status tells only of the last attempt.
func (t *Trace) complete(run *v1alpha1.Run, ended, last bool) {
	status, empty := &run.Status, len(t.Events) == 0
	if empty || t.Events[0].Kind != KindStart {
		opening := []Event{t.told(run, KindStart, 0, startOf(run, t.Attempt))}
		if !empty {
			t.miss("The start of the trace is lost; what is shown of it comes from the Run.")
		} else if last {
			for _, stage := range stagesOf(run) {
				opening = append(opening, t.told(run, KindLifecycle, 0, stage))
			}
		}
		t.Events = slices.Insert(t.Events, 0, opening...)
	}
	if ended {
		return
	}
	tail := t.Events[len(t.Events)-1]
	switch {
	case !last && empty:
		t.miss("Attempt %d stored no trace: its runner never started, or was lost in its first seconds.", t.Attempt)
	case !last:
		t.miss("The trace stops at %s, before the attempt's end.", seconds(tail.At))
	case !status.Phase.Finished() && empty:
		t.miss("No runner has stored any of the trace yet; what is shown comes from the Run.")
	case !status.Phase.Finished():
		t.miss("The Run has not ended. The trace is stored as far as %s.", seconds(tail.At))
	case empty:
		t.miss("No runner stored a trace; what is shown comes from the Run.")
	default:
		t.miss("The trace stops at %s, before the attempt's end; how that ended comes from the Run.", seconds(tail.At))
	}
	if last {
		for _, e := range t.ending(run, tail.At) {
			e.Step, e.Task = tail.Step, tail.Task
			t.Events = append(t.Events, e)
		}
	}
}

// ending is where the Run's status says that it stands.
func (t *Trace) ending(run *v1alpha1.Run, at float64) (events []Event) {
	status := &run.Status
	for _, condition := range status.Conditions {
		if condition.Type == v1alpha1.ConditionArtifactsStored && condition.Status == metav1.ConditionFalse {
			t.miss("The artifacts were not all stored: %s", condition.Message)
		}
	}
	stage := Lifecycle{Stage: StageStatus, Detail: string(cmp.Or(status.Phase, v1alpha1.PhasePending))}
	for _, more := range []string{string(status.Reason), status.Message} {
		if more != "" {
			stage.Detail += ": " + more
		}
	}
	if status.CompletionTime != nil {
		stage.Time = status.CompletionTime.UTC()
	}
	if events = append(events, t.told(run, KindLifecycle, at, stage)); !status.Phase.Finished() {
		return events
	}
	end := End{Outcome: status.Outcome, Usage: *cmp.Or(status.Usage, &v1alpha1.Usage{})}
	if status.Phase != v1alpha1.PhaseSucceeded {
		end.Failure = &Failure{Reason: status.Reason, Message: status.Message}
	}
	return append(events, t.told(run, KindEnd, at, end))
}

func (t *Trace) told(run *v1alpha1.Run, kind Kind, at float64, data any) Event {
	raw, _ := json.Marshal(data) // These all encode.
	return Event{At: at, Kind: kind, Run: run.Name, Attempt: t.Attempt, Redacted: marked(raw), Data: raw}
}

// startOf names the Run's inputs without their values, since only its Automation says which are secret.
func startOf(run *v1alpha1.Run, attempt int32) Start {
	start := Start{
		Version: Version, Time: run.CreationTimestamp.UTC(), Mode: run.Status.Mode, Call: CallOf(run), DryRun: run.Spec.DryRun,
		Run:    RunID{Namespace: run.Namespace, Automation: run.Spec.AutomationRef.Name, Name: run.Name, UID: string(run.UID), Attempt: attempt},
		Inputs: map[string]json.RawMessage{},
	}
	if run.Status.Script != nil {
		start.Script = run.Status.Script.Digest
	}
	for _, input := range run.Spec.Inputs {
		start.Inputs[input.Name] = json.RawMessage(`"` + Withheld + `"`)
	}
	return start
}

func stagesOf(run *v1alpha1.Run) (stages []Lifecycle) {
	if attempt := run.Status.Attempt; attempt != nil && attempt.Job != "" {
		stages = append(stages, Lifecycle{Stage: StagePod, Time: attempt.CreationTime.UTC(), Detail: "Job " + attempt.Job})
	}
	if runner := run.Status.Runner; runner != nil && runner.Pod != "" {
		stages = append(stages, Lifecycle{Stage: StageClaim, Time: runner.ClaimTime.UTC(), Detail: runner.Pod})
	}
	return stages
}

func seconds(ms float64) time.Duration {
	return time.Duration(ms * float64(time.Millisecond)).Round(100 * time.Millisecond)
}

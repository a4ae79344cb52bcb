package trace

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"rote.dev/rote/api/v1alpha1"
)

// Sharing says what to leave out of an export.
type Sharing struct {
	Model, Pictures, URLs, Headers, Values bool
	// Public leaves out all that is not on an allow-list.
	Public bool
}

// Shared is what an export holds. Any text in it may be empty.
type Shared struct {
	Run      *v1alpha1.Run     `json:"run"`
	Trace    *Trace            `json:"trace"`
	Pictures map[string][]byte `json:"pictures"`
	// LeftOut names what the export does not have.
	LeftOut []string `json:"leftOut"`
}

// leftOut stands for a text of which only its presence may be known.
const leftOut = "[left out]"

// maxSharedPictures keeps an export within what a browser opens at once.
const maxSharedPictures = 64 << 20

// filter returns what may be shown of the value at a path, such as "proposal.element.name", or nil.
type filter func(path string, value any) any

// Share makes a copy of a Run and its trace that has nothing which is to be left out.
func Share(ctx context.Context, run *v1alpha1.Run, t *Trace, without Sharing) (*Shared, error) {
	// A picture shows what was typed.
	without.Pictures = without.Pictures || without.Values || without.Public
	keep := filter(public)
	if !without.Public {
		keep = newScrubber(run, t, without).filter
	}
	s := &Shared{Run: sharedRun(run, keep), Pictures: map[string][]byte{}, LeftOut: without.names()}
	s.Trace = &Trace{Version: t.Version, Attempt: t.Attempt, Attempts: []int32{t.Attempt}, Events: make([]Event, len(t.Events)), Steps: make([]Window, len(t.Steps))}
	for _, missing := range t.Missing {
		s.Trace.Missing = append(s.Trace.Missing, through(keep, "missing", missing))
	}
	for i, e := range t.Events {
		shown := through(keep, "event", Event{At: e.At, Kind: e.Kind, Run: e.Run, Attempt: e.Attempt, Task: e.Task, Step: e.Step, Tab: e.Tab, Frame: e.Frame})
		shown.Data = through(keep, string(shown.Kind), e.Data)
		shown.Redacted = e.Redacted || !sameJSON(e.Data, shown.Data)
		s.Trace.Events[i] = shown
	}
	for i, w := range t.Steps {
		proposal, decision, result := w.Proposal, w.Decision, w.Result
		w.Proposal, w.Decision, w.Result = nil, nil, nil
		if without.Pictures {
			w.Before, w.After = "", ""
		}
		w = through(keep, "window", w)
		w.Proposal, w.Decision, w.Result = through(keep, "proposal", proposal), through(keep, "decision", decision), through(keep, "result", result)
		if w.Events = t.Steps[i].Events; without.Public {
			w.Position = fmt.Sprintf("step %d", w.Step)
		}
		s.Trace.Steps[i] = w
	}
	return s, s.addPictures(ctx, t)
}

// addPictures takes the pictures of the windows, the last first, since a failure is at the end.
func (s *Shared) addPictures(ctx context.Context, t *Trace) error {
	room, absent := maxSharedPictures, 0
	for i := range slices.Backward(s.Trace.Steps) {
		for _, name := range []*string{&s.Trace.Steps[i].After, &s.Trace.Steps[i].Before} {
			if *name == "" || s.Pictures[*name] != nil {
				continue
			}
			if room > 0 {
				if jpeg, err := t.Picture(ctx, *name); err == nil {
					s.Pictures[*name], room = jpeg, room-len(jpeg)
					continue
				}
			}
			*name, absent = "", absent+1
		}
	}
	if absent > 0 {
		s.LeftOut = append(s.LeftOut, fmt.Sprintf("pictures that could not be read, or are past %d MiB", maxSharedPictures>>20))
	}
	return context.Cause(ctx)
}

// sharedRun never has the answers that people gave, the annotations, or where the artifacts are.
func sharedRun(run *v1alpha1.Run, keep filter) *v1alpha1.Run {
	status := run.Status.DeepCopy()
	status.Conditions, status.Waiting, status.Runner, status.Attempt, status.Artifacts = nil, nil, nil, nil, ""
	for i := range status.Files {
		status.Files[i].URL = ""
	}
	return through(keep, "run", &v1alpha1.Run{
		ObjectMeta: metav1.ObjectMeta{Namespace: run.Namespace, Name: run.Name, UID: run.UID, CreationTimestamp: run.CreationTimestamp},
		Spec:       v1alpha1.RunSpec{AutomationRef: run.Spec.AutomationRef, Explore: run.Spec.Explore, DryRun: run.Spec.DryRun},
		Status:     *status,
	})
}

func (s Sharing) names() []string {
	if s.Public {
		return []string{"everything but actions, verdicts, reasons, counts and durations"}
	}
	names := []string{"downloads"}
	for name, out := range map[string]bool{
		"model input and output": s.Model, "pictures": s.Pictures, "URLs": s.URLs, "headers and cookies": s.Headers,
		"form values, inputs, output and page outlines": s.Values,
	} {
		if out {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// through passes a value's JSON through a filter. What cannot be read back afterwards is left out.
func through[T any](keep filter, root string, value T) (shown T) {
	var tree any
	if text, err := json.Marshal(value); err != nil || json.Unmarshal(text, &tree) != nil || tree == nil {
		return shown
	}
	text, _ := json.Marshal(walk(keep, root, tree)) // It has just been decoded.
	_ = json.Unmarshal(text, &shown)
	return shown
}

// walk offers a value to the filter, and then what is inside it. The members of a list have the list's path.
func walk(keep filter, path string, value any) any {
	switch kept := keep(path, value).(type) {
	case map[string]any:
		fields := map[string]any{}
		for name, field := range kept {
			// A key with a dot in it must not pass for a path.
			if field = walk(keep, path+"."+strings.ReplaceAll(name, ".", " "), field); field != nil {
				fields[name] = field
			}
		}
		return fields
	case []any:
		members := []any{}
		for _, member := range kept {
			if member = walk(keep, path, member); member != nil {
				members = append(members, member)
			}
		}
		return members
	default:
		return kept
	}
}

func sameJSON(a, b json.RawMessage) bool {
	all := func(_ string, value any) any { return value }
	return string(through(all, "", a)) == string(through(all, "", b))
}

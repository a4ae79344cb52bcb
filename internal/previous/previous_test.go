package previous

import (
	"errors"
	"strings"
	"testing"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/blob"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
)

func TestWhatCannotBeReadStopsOnlyAScriptThatReadsIt(t *testing.T) {
	run := &v1alpha1.Run{Spec: v1alpha1.RunSpec{AutomationRef: v1alpha1.AutomationRef{Name: "buy"}}}
	for output, reason := range map[string]v1alpha1.Reason{
		`"` + strings.Repeat("a", 2*MaxBytes) + `"`: v1alpha1.ReasonLimitExceeded, `{"price":`: v1alpha1.ReasonInvalidInput, "": v1alpha1.ReasonInvalidInput,
	} {
		store, err := blob.NewFolder(t.TempDir())
		if err == nil {
			err = errors.Join(store.Put(t.Context(), plan.Prefix(run)+protocol.OutputFile, strings.NewReader(output), int64(len(output))),
				Keep(t.Context(), store, run, protocol.Result{}))
		}
		if err != nil {
			t.Fatal(err)
		}
		for step, reads := range map[*v1alpha1.Step]bool{
			{That: "previous == null"}: true,
			{When: "a &&\nprevious.b"}: true,
			{Target: &v1alpha1.Target{Locator: v1alpha1.Locator{Text: "Was {{ previous.price }}"}}}: true,
			{Intent: "previous"}:                        false,
			{That: "page.previous == 'previous'"}:       false,
			{Intent: "previous {{ previousMonth }} of"}: false,
		} {
			work := &protocol.Work{Run: protocol.RunID{Automation: "buy"}, Script: &v1alpha1.ScriptSpec{Steps: []v1alpha1.Step{*step}}}
			failure, failed := errors.AsType[*protocol.Failure](Load(t.Context(), store, work))
			if failed != reads || failed && failure.Reason != reason || work.Previous != nil {
				t.Errorf("%+v with %.20s: got %v", step, output, failure)
			}
		}
	}
}

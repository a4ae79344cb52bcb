package controllers

import (
	"strings"
	"testing"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

func TestPreviousIsTheLastPlainSuccess(t *testing.T) {
	s := newSpace(t)
	s.apply(portalSecret, strings.Replace(ownScript, "steps: [", `steps: [{action: assert, that: "previous == null || previous.price < 50"}, `, 1), scripted)
	large := `{"price":2,"note":"` + strings.Repeat("a", protocol.MaxInlineOutput) + `"}`
	refused := failed(v1alpha1.ReasonAssertionFailed)
	refused.Output = []byte(`{"price":99}`)
	for _, c := range []struct {
		run, sees, stores string
		result            protocol.Result
	}{
		{run: "a", result: protocol.Result{Output: []byte(`{"price":1}`)}},
		{run: "b", sees: `{"price":1}`, result: refused},
		{run: "c", sees: `{"price":1}`, result: protocol.Result{Output: refused.Output, Outcome: v1alpha1.OutcomeDryRun}},
		{run: "d", sees: `{"price":1}`, stores: large},
		{run: "e", sees: large},
	} {
		s.apply(runOf(c.run, ""))
		_, runner, work := s.claim(c.run)
		if string(work.Previous) != c.sees {
			t.Errorf("Run %s sees %.40s, want %.40s", c.run, work.Previous, c.sees)
		}
		if c.stores != "" {
			s.ok(runner.Upload(t.Context(), protocol.OutputFile, strings.NewReader(c.stores), int64(len(c.stores))))
		}
		s.ok(runner.Finish(t.Context(), c.result))
		s.ok(api.Delete(t.Context(), await(s, c.run, func(run *v1alpha1.Run) bool { return run.Status.Phase.Finished() })))
	}
}

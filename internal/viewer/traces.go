package viewer

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"

	"k8s.io/apimachinery/pkg/types"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/trace"
)

// keptTraces is enough for a comparison and a page or two beside it.
const keptTraces = 6

type traceKey struct {
	uid     types.UID
	attempt int32
}

func attemptOf(r *http.Request) (int32, error) {
	attempt, err := strconv.ParseUint(cmp.Or(r.FormValue("attempt"), "0"), 10, 16)
	if err != nil {
		return 0, badRequest{fmt.Errorf("an attempt is a number from 1, not %.20q", r.FormValue("attempt"))}
	}
	return int32(attempt), nil
}

// openTrace always reads anew, and keeps the trace for the requests for its pictures that follow.
func (s *Server) openTrace(r *http.Request, uid string, attempt int32) (*v1alpha1.Run, *trace.Trace, error) {
	run, err := s.index.find(r.Context(), uid)
	if err != nil {
		return nil, nil, err
	}
	t, err := s.client.Trace(r.Context(), run, attempt)
	if err == nil {
		s.traces.Add(traceKey{run.UID, t.Attempt}, t)
	}
	return run, t, err
}

// shownTrace is a trace, and the step at which it failed or 0.
type shownTrace struct {
	*trace.Trace
	Failure int `json:"failure"`
}

func showing(t *trace.Trace) shownTrace {
	return shownTrace{t, cmp.Or(t.Failure(), &trace.Window{}).Step}
}

func (s *Server) showTrace(r *http.Request) (any, error) {
	attempt, err := attemptOf(r)
	if err != nil {
		return nil, err
	}
	_, t, err := s.openTrace(r, r.PathValue("uid"), attempt)
	if err != nil {
		return nil, err
	}
	return showing(t), nil
}

func (s *Server) compare(r *http.Request) (any, error) {
	runA, a, err := s.openTrace(r, r.PathValue("uid"), 0)
	if err != nil {
		return nil, err
	}
	runB, b, err := s.openTrace(r, r.PathValue("other"), 0)
	if err != nil {
		return nil, err
	}
	type side struct {
		Run     row      `json:"run"`
		Attempt int32    `json:"attempt"`
		Missing []string `json:"missing"`
	}
	return struct {
		trace.Comparison
		Sides []side `json:"sides"`
	}{trace.Compare(a, b), []side{{rowOf(runA), a.Attempt, a.Missing}, {rowOf(runB), b.Attempt, b.Missing}}}, nil
}

func (s *Server) picture(r *http.Request) ([]byte, error) {
	attempt, err := attemptOf(r)
	if err != nil {
		return nil, err
	}
	uid, name := r.PathValue("uid"), r.FormValue("name")
	if kept, found := s.traces.Get(traceKey{types.UID(uid), attempt}); found {
		// The pieces of a Run under way may have been joined since.
		if jpeg, err := kept.(*trace.Trace).Picture(r.Context(), name); err == nil {
			return jpeg, nil
		}
	}
	_, t, err := s.openTrace(r, uid, attempt)
	if err != nil {
		return nil, err
	}
	return t.Picture(r.Context(), name)
}

func (s *Server) servePicture(w http.ResponseWriter, r *http.Request) {
	jpeg, err := s.picture(r)
	if err != nil {
		fail(w, err)
		return
	}
	w.Header().Set("Content-Security-Policy", inert)
	w.Header().Set("Content-Type", "image/jpeg")
	_, _ = w.Write(jpeg) // The page has gone away.
}

package viewer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/sdk"
)

// row is as much of a Run as lists and charts show. Its times are seconds since 1970.
type row struct {
	UID        string          `json:"uid"`
	Name       string          `json:"name"`
	Automation string          `json:"automation"`
	Phase      v1alpha1.Phase  `json:"phase"`
	Reason     v1alpha1.Reason `json:"reason,omitempty"`
	Outcome    string          `json:"outcome,omitempty"`
	Message    string          `json:"message,omitempty"`
	Mode       v1alpha1.Mode   `json:"mode,omitempty"`
	Created    int64           `json:"created"`
	Seconds    *float64        `json:"seconds,omitempty"`
	Repairs    int32           `json:"repairs,omitempty"`
	Tokens     int64           `json:"tokens,omitempty"`
	Cost       string          `json:"cost,omitempty"`
}

func automationOf(run *v1alpha1.Run) string { return run.Namespace + "/" + run.Spec.AutomationRef.Name }

func rowOf(run *v1alpha1.Run) row {
	status := &run.Status
	r := row{
		UID: string(run.UID), Name: run.Name, Automation: automationOf(run), Phase: cmp.Or(status.Phase, v1alpha1.PhasePending),
		Reason: status.Reason, Outcome: status.Outcome, Message: fmt.Sprintf("%.200s", status.Message), Mode: status.Mode,
		Created: run.CreationTimestamp.Unix(),
	}
	if status.StartTime != nil && status.CompletionTime != nil {
		r.Seconds = new(status.CompletionTime.Sub(status.StartTime.Time).Seconds())
	}
	if status.Items != nil {
		r.Message = "Items " + status.Items.Summary
	}
	if by := status.Recoveries; by != nil {
		r.Repairs = by.Selector + by.Model + by.Agent
	}
	if usage := status.Usage; usage != nil {
		r.Tokens, r.Cost = usage.InputTokens+usage.OutputTokens, usage.Cost
	}
	return r
}

// listRuns returns the newest first.
func (s *Server) listRuns(r *http.Request) (any, error) {
	runs, err := s.index.list(r.Context())
	rows := make([]row, 0, len(runs))
	for _, run := range slices.Backward(runs) {
		if plan.StandsOut(run) {
			rows = append(rows, rowOf(run))
		}
	}
	return rows, err
}

func (s *Server) listItems(r *http.Request) (any, error) {
	run, err := s.run(r)
	if err != nil {
		return nil, err
	}
	return s.client.Items(r.Context(), run)
}

// lastPassing finds the Run to compare another with: the last of its Automation to pass before it, or else the first after.
func (s *Server) lastPassing(r *http.Request) (any, error) {
	run, err := s.run(r)
	if err != nil {
		return nil, err
	}
	runs, err := s.index.list(r.Context())
	if err != nil {
		return nil, err
	}
	var found *v1alpha1.Run
	later := false
	for _, other := range runs {
		if other.UID == run.UID {
			later = true
		} else if automationOf(other) == automationOf(run) && other.Status.Items == nil && other.Status.Phase == v1alpha1.PhaseSucceeded && (!later || found == nil) {
			found = other
		}
	}
	if found == nil {
		return nil, notFound{fmt.Errorf("no other Run of %s has passed, so there is none to compare with", run.Spec.AutomationRef.Name)}
	}
	return rowOf(found), nil
}

// showRun leaves out the answers, which are secret.
func (s *Server) showRun(r *http.Request) (any, error) {
	run, err := s.run(r)
	if err != nil {
		return nil, err
	}
	sdk.HideAnswers(run)
	run.ManagedFields, run.Annotations = nil, nil
	return run, nil
}

// respond answers the question that the page showed, and no later one.
func (s *Server) respond(r *http.Request) (any, error) {
	const most = 16 << 10
	var given struct {
		ID      string `json:"id"`
		Approve bool   `json:"approve"`
		Value   string `json:"value"`
	}
	if json.NewDecoder(io.LimitReader(r.Body, most)).Decode(&given) != nil || given.ID == "" {
		return nil, badRequest{errors.New("an answer is JSON of at most 16 KiB, with the id of its question")}
	}
	run, err := s.run(r)
	if err == nil {
		_, err = sdk.Asked(run, given.ID)
	}
	if err != nil {
		return nil, err
	}
	return nil, s.client.Respond(r.Context(), run, sdk.Answer{Approve: given.Approve, Value: given.Value})
}

func (s *Server) cancel(r *http.Request) (any, error) {
	run, err := s.run(r)
	if err != nil {
		return nil, err
	}
	return nil, s.client.Cancel(r.Context(), run)
}

package plan

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

// WaitingFor is a question as a Run shows it. address gives the URL of a key in the store.
func WaitingFor(run *v1alpha1.Run, question protocol.Question, address func(string) string, now time.Time) *v1alpha1.Waiting {
	waiting := &v1alpha1.Waiting{
		ID: question.ID, Approval: question.Approval, Message: Clip(question.Message), Until: metav1.NewTime(now.Add(min(question.Timeout, maxTimeout))),
	}
	if question.Picture != "" {
		waiting.Screenshot = address(Prefix(run) + question.Picture)
	}
	return waiting
}

// Await marks a Run as Waiting for a person.
func Await(run *v1alpha1.Run, waiting *v1alpha1.Waiting, now time.Time) {
	reason := v1alpha1.ReasonAnswerRequired
	if waiting.Approval {
		reason = v1alpha1.ReasonApprovalRequired
	}
	setPhase(run, v1alpha1.PhaseWaiting, reason, waiting.Message)
	run.Status.Waiting = waiting
	RunConditions(run, now).Mark(Progressing, reason, waiting.Message)
}

// AnswerTo returns the answer that a Run's spec gives to a question, if any. Only approve: true approves.
func AnswerTo(run *v1alpha1.Run, question protocol.Question) (protocol.Answer, bool) {
	for _, r := range run.Spec.Responses {
		if r.ID != question.ID || question.Approval && r.Approve == nil {
			continue
		}
		answer := protocol.Answer{Approve: r.Approve == nil || *r.Approve}
		if r.Value != nil {
			answer.Value = *r.Value
		}
		return answer, true
	}
	return protocol.Answer{}, false
}

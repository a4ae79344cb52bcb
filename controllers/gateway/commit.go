package gateway

import (
	"context"
	"errors"
	"net/http"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/blob"
	"rote.dev/rote/internal/ledger"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
)

// checkActing refuses an attempt that may no longer touch the page.
func checkActing(who caller, run *v1alpha1.Run) error {
	switch err := checkHolder(who, run); {
	case err != nil:
		return err
	case run.Spec.Cancel:
		return refuse(http.StatusGone, "Run %s has been cancelled", run.Name)
	case run.Status.Runner.Verdict != "":
		return refuse(http.StatusGone, "Run %s has its verdict", run.Name)
	}
	return nil
}

// commit notes the step on the Run before it writes the entry. So whenever the step may have been
// taken, the controller knows, whatever then becomes of the runner.
func (s *Server) commit(ctx context.Context, who caller, commit protocol.Commit) (any, error) {
	if commit.Key != "" {
		if err := s.checkLedger(ctx, who); err != nil {
			return nil, err
		}
	}
	var book ledger.Ledger
	err := s.update(ctx, who, func(run *v1alpha1.Run) error {
		if err := checkActing(who, run); err != nil {
			return err
		}
		claim := run.Status.Runner
		book, claim.Committed = ledger.For(s.Bucket, run), true
		if commit.Key == "" {
			return nil
		}
		if run.Spec.DryRun || commit.Nonce == "" || commit.Approvals <= 0 {
			return refuse(http.StatusBadRequest, "an approval step needs a nonce and a count, and a dry run takes none")
		}
		// A repeat of the commit finds it counted.
		if commit.Control && commit.Approvals > claim.Approvals {
			claim.Deadline = metav1.NewTime(claim.Deadline.Add(protocol.MaxControl))
		}
		claim.Approvals, claim.LastApproval = max(claim.Approvals, commit.Approvals), plan.Clip(commit.Step)
		return nil
	})
	if err != nil || commit.Key == "" {
		return protocol.Standing{}, err
	}
	commit.Step = plan.Clip(commit.Step)
	return book.Begin(ctx, commit)
}

// checkLedger comes before a step is noted on the Run, so that a bucket which is down or unfit leaves no doubt about it.
func (s *Server) checkLedger(ctx context.Context, who caller) error {
	if err := s.update(ctx, who, func(run *v1alpha1.Run) error { return checkActing(who, run) }); err != nil {
		return err
	}
	err := blob.CheckCreate(ctx, s.Bucket)
	if errors.Is(err, blob.ErrOverwrites) {
		return refuse(http.StatusPreconditionFailed, "%v", err)
	}
	return err
}

func (s *Server) ledgerOf(ctx context.Context, who caller) (book ledger.Ledger, err error) {
	err = s.update(ctx, who, func(run *v1alpha1.Run) error {
		book = ledger.For(s.Bucket, run)
		return checkHolder(who, run)
	})
	return book, err
}

func (s *Server) recall(ctx context.Context, who caller, key string) (any, error) {
	book, err := s.ledgerOf(ctx, who)
	if err != nil {
		return nil, err
	}
	return book.Recall(ctx, key)
}

func (s *Server) remember(ctx context.Context, who caller, keys []string) (any, error) {
	if len(keys) > protocol.MaxRemembered {
		return nil, refuse(http.StatusBadRequest, "one call takes at most %d keys", protocol.MaxRemembered)
	}
	book, err := s.ledgerOf(ctx, who)
	if err != nil {
		return nil, err
	}
	return nil, book.Remember(ctx, keys)
}

// ask shows a question until it has its answer, and moves the attempt's deadline by the time that this takes.
func (s *Server) ask(ctx context.Context, who caller, question protocol.Question) (any, error) {
	if question.ID == "" || len(question.ID) > 64 || question.Picture != "" && protocol.CheckArtifactName(question.Picture) != nil {
		return nil, refuse(http.StatusBadRequest, "the question has a bad id or picture")
	}
	var answer *protocol.Answer
	err := s.update(ctx, who, func(run *v1alpha1.Run) error {
		if err := checkActing(who, run); err != nil {
			return err
		}
		claim, now := run.Status.Runner, s.Clock.Now()
		answer = nil
		if given, ok := plan.AnswerTo(run, question); ok {
			if answer = &given; claim.Question != nil && claim.Question.ID == question.ID {
				claim.Deadline, claim.Question = metav1.NewTime(claim.Deadline.Add(now.Sub(claim.Question.Until.Time))), nil
			}
		} else if claim.Question == nil || claim.Question.ID != question.ID {
			claim.Question = plan.WaitingFor(run, question, s.Bucket.URL, now)
			claim.Deadline = metav1.NewTime(claim.Deadline.Add(claim.Question.Until.Sub(now)))
		}
		return nil
	})
	return answer, err
}

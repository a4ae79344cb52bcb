package sdk

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
)

// MaxAnswer is the most characters that an answer's value may have.
const MaxAnswer = 1024

// Runs lists the Runs of the state folder, or of the cluster's namespace, oldest first.
func (c *Client) Runs(ctx context.Context) ([]*v1alpha1.Run, error) { return c.sortedRuns(ctx, "") }

// AllRuns is Runs for every namespace of a cluster.
func (c *Client) AllRuns(ctx context.Context) ([]*v1alpha1.Run, error) {
	if on, ok := c.backend.(*cluster); ok {
		return oldestFirst(on.listRuns(ctx, "", ""))
	}
	return c.Runs(ctx)
}

func (c *Client) sortedRuns(ctx context.Context, name string) ([]*v1alpha1.Run, error) {
	return oldestFirst(c.backend.runs(ctx, name))
}

func oldestFirst(runs []*v1alpha1.Run, err error) ([]*v1alpha1.Run, error) {
	slices.SortStableFunc(runs, func(a, b *v1alpha1.Run) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	return runs, err
}

// FindRun returns the Run with a name, a namespace/name or a UID, or the only one whose name, or else UID, starts so.
// Several Runs of a state folder can have one name, which then means the one that is under way, or else the latest.
func (c *Client) FindRun(ctx context.Context, name string) (*v1alpha1.Run, error) {
	if name == "" || strings.HasSuffix(name, "/") {
		return nil, inputErrorf("the Run's name is empty; give it, or how it starts")
	}
	runs, err := c.sortedRuns(ctx, name)
	if err != nil {
		return nil, err
	}
	called := func(run *v1alpha1.Run) string {
		if strings.Contains(name, "/") {
			return run.Namespace + "/" + run.Name
		}
		return run.Name
	}
	matches := only(runs, func(run *v1alpha1.Run) bool { return called(run) == name || string(run.UID) == name })
	if len(matches) == 0 {
		matches = only(runs, func(run *v1alpha1.Run) bool { return strings.HasPrefix(called(run), name) })
		// A child's name starts with its parent's.
		if parents := only(matches, func(run *v1alpha1.Run) bool { return !plan.IsChild(run) }); len(parents) > 0 {
			matches = parents
		}
	}
	byUID := len(matches) == 0
	if byUID {
		matches = only(runs, func(run *v1alpha1.Run) bool { return strings.HasPrefix(string(run.UID), name) })
	}
	if len(matches) == 0 {
		return nil, inputErrorf("there is no Run %q %s", name, c.backend.place())
	}
	latest := matches[len(matches)-1]
	if !byUID && !slices.ContainsFunc(matches, func(run *v1alpha1.Run) bool { return run.Name != latest.Name || run.Namespace != latest.Namespace }) {
		if matches = only(matches, func(run *v1alpha1.Run) bool { return !run.Status.Phase.Finished() }); len(matches) == 0 {
			return latest, nil
		}
	}
	if len(matches) == 1 {
		return matches[0], nil
	}
	const most = 5
	var lines []string
	for _, run := range matches[max(0, len(matches)-most):] {
		lines = append(lines, fmt.Sprintf("%s/%s, %s, UID %s", run.Namespace, run.Name, phaseOf(run), run.UID))
	}
	return nil, inputErrorf("%q could be any of %d Runs; give more of the name, or the UID. The latest are:\n%s", name, len(matches), strings.Join(lines, "\n"))
}

func only(runs []*v1alpha1.Run, holds func(*v1alpha1.Run) bool) []*v1alpha1.Run {
	return slices.DeleteFunc(slices.Clone(runs), func(run *v1alpha1.Run) bool { return !holds(run) })
}

func phaseOf(run *v1alpha1.Run) v1alpha1.Phase {
	if run.Status.Phase == "" {
		return v1alpha1.PhasePending
	}
	return run.Status.Phase
}

// Watch passes on a Run as it is, and then each change, until it has ended or see returns false.
func (c *Client) Watch(ctx context.Context, run *v1alpha1.Run, see func(*v1alpha1.Run) bool) error {
	return c.backend.watch(ctx, run, func(run *v1alpha1.Run) bool { return see(run) && !run.Status.Phase.Finished() })
}

// Asked returns the question that a Run waits on. With an id, it must be that question.
func Asked(run *v1alpha1.Run, id string) (Question, error) {
	waiting := run.Status.Waiting
	switch {
	case waiting == nil:
		return Question{}, inputErrorf("Run %s is %s, and waits for no answer", run.Name, phaseOf(run))
	case run.Spec.Cancel:
		return Question{}, inputErrorf("Run %s has been cancelled", run.Name)
	case id != "" && id != waiting.ID:
		return Question{}, inputErrorf("Run %s does not wait on the question %s; look at what it asks now", run.Name, id)
	}
	if _, given := plan.AnswerTo(run, protocol.Question{ID: waiting.ID, Approval: waiting.Approval}); given {
		return Question{}, answeredAlready(run)
	}
	return *waiting, nil
}

func answeredAlready(run *v1alpha1.Run) error {
	return inputErrorf("the question of Run %s has been answered already", run.Name)
}

// Respond answers the question that run.Status.Waiting shows, and no other: it fails if the Run has moved on since.
// The first answer counts.
func (c *Client) Respond(ctx context.Context, run *v1alpha1.Run, answer Answer) error {
	question, err := Asked(run, "")
	if err != nil {
		return err
	}
	response, err := responseTo(question, answer)
	if err != nil {
		return err
	}
	return c.backend.respond(ctx, run, response)
}

func responseTo(question Question, answer Answer) (v1alpha1.Response, error) {
	response := v1alpha1.Response{ID: question.ID}
	switch {
	case question.Approval || !answer.Approve:
		response.Approve = &answer.Approve
	case !utf8.ValidString(answer.Value) || utf8.RuneCountInString(answer.Value) > MaxAnswer:
		return response, inputErrorf("an answer must be UTF-8 text of at most %d characters", MaxAnswer)
	default:
		response.Value = &answer.Value
	}
	return response, nil
}

// Cancel asks a Run to end. Watch shows how it does: past an approval step, that is OutcomeUnknown.
func (c *Client) Cancel(ctx context.Context, run *v1alpha1.Run) error {
	if run.Status.Phase.Finished() {
		return endedAlready(run)
	}
	return c.backend.cancel(ctx, run)
}

func endedAlready(run *v1alpha1.Run) error {
	return inputErrorf("Run %s has ended already, as %s", run.Name, run.Status.Phase)
}

// HideAnswers takes the values that people gave, which are secret, out of a Run that is to be shown.
func HideAnswers(run *v1alpha1.Run) {
	for i, response := range run.Spec.Responses {
		if response.Value != nil {
			run.Spec.Responses[i] = v1alpha1.Response{ID: response.ID, Approve: cmp.Or(response.Approve, new(true))}
		}
	}
}

package sdk

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
)

// Item is one line of a fan-out's table: how an item stands, with its output and files.
type Item = plan.Row

// Items returns the table of a parent Run. While a Run on a cluster is under way, it has only the children that exist.
func (c *Client) Items(ctx context.Context, parent *v1alpha1.Run) ([]Item, error) {
	if parent.Status.Items == nil {
		return nil, inputErrorf("Run %s has no items", parent.Name)
	}
	if !parent.Status.Phase.Finished() {
		return c.backend.itemsSoFar(ctx, parent)
	}
	table, err := c.Artifacts(parent).Open(ctx, plan.TableFile, 0, -1)
	if err != nil {
		return nil, fmt.Errorf("reading the table of Run %s: %w", parent.Name, err)
	}
	defer table.Close()
	return plan.DecodeRows(table)
}

func (l local) itemsSoFar(ctx context.Context, parent *v1alpha1.Run) ([]Item, error) {
	rows, err := l.state.replayJournal(ctx, parent)
	if errors.Is(err, fs.ErrNotExist) {
		return l.state.readRows(plan.Prefix(parent) + plan.TableFile) // It has just ended.
	}
	return rows, err
}

func (c *cluster) itemsSoFar(ctx context.Context, parent *v1alpha1.Run) ([]Item, error) {
	children, err := c.children(ctx, parent, "")
	rows := make([]Item, len(children))
	for i := range children {
		rows[i] = plan.RowOf(&children[i])
		rows[i].Phase = phaseOf(&children[i])
	}
	slices.SortFunc(rows, func(a, b Item) int { return strings.Compare(a.Item, b.Item) })
	return rows, err
}

func (c *cluster) children(ctx context.Context, parent *v1alpha1.Run, fields string) ([]v1alpha1.Run, error) {
	text, err := c.request("GET", "runs", parent.Namespace).
		Param("labelSelector", v1alpha1.LabelParent+"="+string(parent.UID)).Param("fieldSelector", fields).Do(ctx).Raw()
	var list v1alpha1.RunList
	if err == nil {
		err = json.Unmarshal(text, &list)
	}
	return list.Items, err
}

// attend puts the questions of a parent's children to the caller, one at a time, while the parent counts any.
func (f *follower) attend(ctx context.Context, parent *v1alpha1.Run) {
	put := map[string]bool{}
	_ = wait.PollUntilContextCancel(ctx, time.Second/2, true, func(ctx context.Context) (bool, error) {
		if !f.childWaits.Load() {
			return false, nil
		}
		waiting, _ := f.cluster.children(ctx, parent, "status.phase="+string(v1alpha1.PhaseWaiting)) // The next look may do better.
		for i := range waiting {
			if question, err := Asked(&waiting[i], ""); err == nil && !put[question.ID] && ctx.Err() == nil {
				put[question.ID] = true
				f.putQuestion(ctx, plain(&waiting[i]), question)
			}
		}
		return false, nil
	})
}

// putQuestion returns once the caller has had its say, or the child has moved on.
func (f *follower) putQuestion(ctx context.Context, child *v1alpha1.Run, question Question) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		err := f.cluster.watch(ctx, child, func(now *v1alpha1.Run) bool {
			return now.Status.Waiting != nil && now.Status.Waiting.ID == question.ID
		})
		if err == nil {
			stop()
		}
	}()
	_, _ = f.relay(child).Ask(ctx, aboutItem(question, plan.ItemName(child))) // It reports what goes wrong.
}

func (r *Request) counted(parent *v1alpha1.Run) {
	if r.Counts != nil && parent.Status.Items != nil {
		r.Counts(*parent.Status.Items)
	}
}

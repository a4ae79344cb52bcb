package controllers

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/blob"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/trace"
	"rote.dev/rote/internal/webhook"
)

const (
	sweepInterval   = time.Hour
	parallelDeletes = 8
	runsFolder      = "runs/"
)

// ParseRetention reads a time in days or hours, such as 30d. Nothing means for ever, which is 0.
func ParseRetention(text string) (time.Duration, error) {
	if text == "" {
		return 0, nil
	}
	unit := map[byte]time.Duration{'d': 24 * time.Hour, 'h': time.Hour}[text[len(text)-1]]
	count, err := strconv.ParseUint(text[:len(text)-1], 10, 16)
	if err != nil || count == 0 || unit == 0 {
		return 0, fmt.Errorf("%q is not a retention; give 1 to 65535 days or hours, such as 30d or 12h, or nothing to keep artifacts for ever", text)
	}
	return time.Duration(count) * unit, nil
}

// retention deletes old artifacts. It goes by the bucket, not by the Runs, since most Runs are deleted before their artifacts.
type retention struct {
	base
	bucket *blob.S3
	keep   time.Duration
}

// Start sweeps for as long as this replica leads.
func (r *retention) Start(ctx context.Context) error {
	if r.keep == 0 {
		return nil
	}
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		err := r.sweep(ctx, runsFolder)
		if r.metrics.swept(err); err != nil && ctx.Err() == nil {
			ctrl.Log.WithName("retention").Error(err, "Not all old artifacts were deleted")
		}
	}, sweepInterval)
	return nil
}

// folder is what a listing has shown of one Run's artifacts.
type folder struct {
	automation client.ObjectKey
	uid        types.UID
	prefix     string
	newest     time.Time
	hasPieces  bool
}

// folderOf is false for a key that is not an artifact, such as one that someone else has put under runs/.
func folderOf(key string) (f folder, name string, ok bool) {
	const uidLength = 36
	parts := strings.SplitN(key, "/", 5)
	if len(parts) < 5 || parts[0]+"/" != runsFolder || len(parts[3]) != uidLength {
		return f, "", false
	}
	f = folder{automation: client.ObjectKey{Namespace: parts[1], Name: parts[2]}, uid: types.UID(parts[3]), prefix: strings.TrimSuffix(key, parts[4])}
	return f, parts[4], true
}

// owners are the Runs of the Automation whose folders are being walked.
type owners struct {
	automation client.ObjectKey
	// runs is nil for a namespace that this manager does not serve.
	runs map[types.UID]*v1alpha1.Run
}

// sweep goes on past a folder that it cannot clear, and returns the first error.
func (r *retention) sweep(ctx context.Context, under string) (first error) {
	var current folder
	var known owners
	for entry, err := range r.bucket.Walk(ctx, under) {
		if err != nil {
			// The rest of the current folder may be newer.
			return cmp.Or(first, err)
		}
		f, name, ok := folderOf(under + entry.Name)
		if !ok {
			continue
		}
		if f.prefix != current.prefix {
			first, current = cmp.Or(first, r.visit(ctx, current, &known)), f
		}
		if entry.Modified.After(current.newest) {
			current.newest = entry.Modified
		}
		_, _, _, isPiece := trace.ParsePiece(name)
		current.hasPieces = current.hasPieces || isPiece
	}
	return cmp.Or(first, r.visit(ctx, current, &known))
}

func (r *retention) ownersOf(ctx context.Context, automation client.ObjectKey) owners {
	found := owners{automation: automation}
	var list v1alpha1.RunList
	// A cache fails only for a namespace that it does not hold.
	if r.cached.List(ctx, &list, client.InNamespace(automation.Namespace), client.MatchingFields{byAutomation: automation.Name}, client.UnsafeDisableDeepCopy) == nil {
		found.runs = map[types.UID]*v1alpha1.Run{}
		for i := range list.Items {
			found.runs[list.Items[i].UID] = &list.Items[i]
		}
	}
	return found
}

func (r *retention) visit(ctx context.Context, f folder, known *owners) error {
	if f.prefix == "" {
		return nil
	}
	if known.automation != f.automation {
		*known = r.ownersOf(ctx, f.automation)
	}
	run, cutoff := known.runs[f.uid], r.clock.Now().Add(-r.keep)
	switch {
	case known.runs == nil:
		return nil
	case run == nil && f.newest.Before(cutoff):
		return r.remove(ctx, f, func(blob.Object) bool { return true })
	case run == nil:
		return nil
	case r.due(run):
		return r.expire(ctx, f, run)
	case f.hasPieces && run.Status.Phase.Finished():
		return r.dropPieces(ctx, f, run)
	}
	return nil
}

// due spares a Run for as long as its webhook may yet make a link, or has made one that still works.
func (r *retention) due(run *v1alpha1.Run) bool {
	if plan.ArtifactsExpired(run) != "" {
		return true
	}
	for _, d := range plan.Deliveries(run) {
		if d.LastTryTime != nil && r.clock.Since(d.LastTryTime.Time) < webhook.LinkLifetime {
			return false
		}
	}
	ended := run.Status.CompletionTime
	return run.Status.Phase.Finished() && ended != nil && r.clock.Since(ended.Time) > r.keep && !plan.WebhookPending(run)
}

// expire marks the Run first. So no reader takes a folder that is half gone for the whole, and a resend either comes in time or knows.
func (r *retention) expire(ctx context.Context, f folder, seen *v1alpha1.Run) error {
	run, err := r.amend(ctx, client.ObjectKeyFromObject(seen), func(run *v1alpha1.Run) bool {
		if run.UID != f.uid || plan.ArtifactsExpired(run) != "" || !r.due(run) {
			return false
		}
		now := r.clock.Now()
		message := fmt.Sprintf("the artifacts expired, and were deleted on %s under the manager's retention", now.UTC().Format(time.DateOnly))
		plan.RunConditions(run, now).Set(v1alpha1.ConditionArtifactsStored, false, v1alpha1.ReasonExpired, message)
		return true
	})
	if run == nil || run.UID != f.uid || plan.ArtifactsExpired(run) == "" {
		return err
	}
	return r.remove(ctx, f, func(blob.Object) bool { return true })
}

// dropPieces deletes what the whole trace repeats. Only the Run can tell that the whole files are both of its last attempt.
func (r *retention) dropPieces(ctx context.Context, f folder, run *v1alpha1.Run) error {
	if run.Status.Attempt == nil || !meta.IsStatusConditionTrue(run.Status.Conditions, v1alpha1.ConditionArtifactsStored) {
		return nil
	}
	whole := map[string]int64{}
	for _, file := range []string{trace.EventsFile, trace.PicturesFile} {
		whole[file], _ = r.bucket.Size(ctx, f.prefix+file) // One that cannot be seen covers no piece.
	}
	return r.remove(ctx, f, func(object blob.Object) bool {
		attempt, file, offset, ok := trace.ParsePiece(object.Name)
		return ok && attempt == run.Status.Attempt.Number && offset+object.Size <= whole[file]
	})
}

func (r *retention) remove(ctx context.Context, f folder, doomed func(blob.Object) bool) error {
	deletes, ctx := errgroup.WithContext(ctx)
	deletes.SetLimit(parallelDeletes)
	for entry, err := range r.bucket.Walk(ctx, f.prefix) {
		if err != nil {
			return cmp.Or(deletes.Wait(), err)
		}
		if doomed(entry.Object) {
			deletes.Go(func() error {
				err := r.bucket.Delete(ctx, f.prefix+entry.Name)
				if err == nil {
					r.metrics.deletedBytes.Add(float64(entry.Size))
				}
				return err
			})
		}
	}
	return deletes.Wait()
}

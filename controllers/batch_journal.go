package controllers

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"golang.org/x/sync/errgroup"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/blob"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
)

// journalTimeout bounds the reading or removal of a whole journal, and the storing of a table.
const journalTimeout = 5 * time.Minute

// journal is a fan-out's record while it runs: numbered pieces of rows, under the parent's prefix. Piece 0 is the
// list as the batch began, and each later one has the items that ended together. A piece is only ever created,
// so the cost is linear in the items, and a leader that has missed a piece cannot write the next.
type journal struct {
	bucket *blob.S3
	prefix string
	pieces int
}

const journalFolder = "journal/"

func journalOf(bucket *blob.S3, parent *v1alpha1.Run) *journal {
	return &journal{bucket: bucket, prefix: plan.Prefix(parent)}
}

func (j *journal) key(piece int) string {
	return fmt.Sprintf("%s%s%06d.jsonl", j.prefix, journalFolder, piece)
}

func (j *journal) rows(ctx context.Context, key string) ([]plan.Row, error) {
	body, err := j.bucket.Get(ctx, key)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	return plan.DecodeRows(body)
}

// begin fixes the list of a parent that is being admitted, and gives the parent its counts. The first list that was stored stands.
func (j *journal) begin(ctx context.Context, req plan.Request) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	rows, err := j.rows(ctx, j.key(0))
	if errors.Is(err, fs.ErrNotExist) {
		if rows, err = j.firstRows(ctx, req); err != nil {
			return err
		}
		err = j.add(ctx, rows)
	}
	if err != nil {
		return protocol.Fail(v1alpha1.ReasonBucketUnavailable, "the list of items cannot be stored: %v", err)
	}
	plan.RetryBatch(req.Run, rows).Count(req.Run, nil)
	return nil
}

// firstRows are the names of the items, or the table that a retry completes. They hold no value of an input.
func (j *journal) firstRows(ctx context.Context, req plan.Request) ([]plan.Row, error) {
	if err := plan.Check(ctx, req); err != nil {
		return nil, err
	}
	earlier := plan.EarlierTable(req.Run)
	if earlier == "" {
		names, err := plan.ListItems(ctx, req)
		return plan.NewBatch(names).Rows(), err
	}
	rows, err := j.rows(ctx, earlier)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, protocol.Fail(v1alpha1.ReasonInvalidInput, "the table of the Run that this one retries is not in the bucket, and may have expired; start a new Run")
	}
	return rows, err
}

func (j *journal) add(ctx context.Context, rows []plan.Row) error {
	ctx, cancel := context.WithTimeout(ctx, bucketTimeout)
	defer cancel()
	err := j.bucket.Create(ctx, j.key(j.pieces), plan.EncodeRows(rows...))
	if err == nil {
		j.pieces++
	}
	return err
}

// read returns the batch as the journal has it.
func (j *journal) read(ctx context.Context, parent *v1alpha1.Run) (*plan.Batch, error) {
	ctx, cancel := context.WithTimeout(ctx, journalTimeout)
	defer cancel()
	listed, err := j.bucket.List(ctx, j.prefix+journalFolder)
	if err != nil {
		return nil, err
	}
	j.pieces = max(len(listed), 1)
	pieces := make([][]plan.Row, j.pieces)
	err = j.eachPiece(ctx, func(ctx context.Context, piece int) (err error) {
		pieces[piece], err = j.rows(ctx, j.key(piece))
		return err
	})
	lost := protocol.Fail(v1alpha1.ReasonInvalidItems, "a part of the batch's record at %s is gone, so no more items start; start a new Run", j.bucket.URL(j.prefix+journalFolder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, lost
	} else if err != nil {
		return nil, err
	}
	b := plan.RetryBatch(parent, pieces[0])
	for _, rows := range pieces[1:] {
		for _, row := range rows {
			b.Record(row)
		}
	}
	var found v1alpha1.Run
	if b.Count(&found, nil); found.Status.Items.Pending > parent.Status.Items.Pending+parent.Status.Items.Active {
		return nil, lost
	}
	return b, nil
}

func (j *journal) eachPiece(ctx context.Context, do func(context.Context, int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelWrites)
	for piece := range j.pieces {
		group.Go(func() error { return do(ctx, piece) })
	}
	return group.Wait()
}

func (j *journal) storeTable(ctx context.Context, rows []plan.Row) error {
	ctx, cancel := context.WithTimeout(ctx, journalTimeout)
	defer cancel()
	put := func(name string, content []byte) error {
		return j.bucket.Put(ctx, j.prefix+name, bytes.NewReader(content), int64(len(content)))
	}
	if err := put(plan.TableFile, plan.EncodeRows(rows...)); err != nil {
		return err
	}
	return put(plan.TableCSVFile, plan.EncodeCSV(rows))
}

// remove deletes the pieces, which the table repeats.
func (j *journal) remove(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, journalTimeout)
	defer cancel()
	return j.eachPiece(ctx, func(ctx context.Context, piece int) error { return j.bucket.Delete(ctx, j.key(piece)) })
}

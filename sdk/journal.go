package sdk

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"time"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/plan"
	"rote.dev/rote/internal/protocol"
)

const journalFile = "journal.jsonl"

// journal is the table of a fan-out that is under way: its Rows at the start, and then one more as each child
// is made and as it ends. Whoever finds the process dead makes the table from it.
type journal struct{ *os.File }

func (s *state) openJournal(ctx context.Context, parent *v1alpha1.Run, rows []plan.Row) (*journal, error) {
	key := plan.Prefix(parent) + journalFile
	if err := s.write(ctx, key, plan.EncodeRows(rows...)); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(s.Path(key), os.O_WRONLY|os.O_APPEND, 0o600)
	return &journal{file}, err
}

func (j *journal) add(row plan.Row) error {
	_, err := j.Write(plan.EncodeRows(row))
	return err
}

// readRows passes over a last line that is not yet whole.
func (s *state) readRows(key string) ([]plan.Row, error) {
	text, err := os.ReadFile(s.Path(key))
	if err != nil {
		return nil, err
	}
	return plan.DecodeRows(bytes.NewReader(text[:bytes.LastIndexByte(text, '\n')+1]))
}

// replayJournal returns each item's latest Row. For a child whose end is not there, it asks the child's own record.
func (s *state) replayJournal(ctx context.Context, parent *v1alpha1.Run) (rows []plan.Row, err error) {
	lines, err := s.readRows(plan.Prefix(parent) + journalFile)
	if err != nil {
		return nil, err
	}
	places := map[string]int{}
	for _, line := range lines {
		if at, seen := places[line.Item]; seen {
			rows[at] = line
		} else {
			places[line.Item], rows = len(rows), append(rows, line)
		}
	}
	for i, row := range rows {
		if row.Phase.Finished() || row.UID == "" {
			continue
		}
		child, err := s.readRun(ctx, path.Join(plan.Prefix(parent), "..", path.Base(row.UID), runFile))
		if err != nil {
			return nil, err
		}
		// A child with no record never began, so its item stands as it did at the start.
		if rows[i] = lines[i]; child != nil {
			rows[i] = plan.RowOf(child)
		}
	}
	return rows, nil
}

func (s *state) storeTable(ctx context.Context, parent *v1alpha1.Run, rows []plan.Row) error {
	prefix := plan.Prefix(parent)
	err := errors.Join(s.write(ctx, prefix+plan.TableFile, plan.EncodeRows(rows...)), s.write(ctx, prefix+plan.TableCSVFile, plan.EncodeCSV(rows)))
	if err == nil {
		_ = os.Remove(s.Path(prefix + journalFile)) // One that stays does no harm.
	}
	return err
}

// salvage gives a parent whose process has died its table and its final counts.
func (s *state) salvage(ctx context.Context, parent *v1alpha1.Run, lost *protocol.Failure) error {
	rows, err := s.replayJournal(ctx, parent)
	if errors.Is(err, fs.ErrNotExist) {
		rows, err = s.readRows(plan.Prefix(parent) + plan.TableFile)
	}
	if err != nil {
		return err
	}
	batch := plan.BatchOf(rows)
	batch.Halt(lost)
	batch.Conclude(nil, parent, s.URL, time.Now())
	return s.storeTable(ctx, parent, batch.Rows())
}

package trace

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"

	"golang.org/x/sync/errgroup"
)

const (
	// maxEventBytes is the most of a trace's events that is read.
	maxEventBytes = 256 << 20
	parallelReads = 8
)

// Read decodes the events of a trace. With an error, it returns all those that are sound.
func Read(r io.Reader) ([]Event, error) {
	text, err := io.ReadAll(io.LimitReader(r, maxEventBytes))
	events, faults := decode(text)
	if err == nil && len(faults) > 0 {
		err = fmt.Errorf("the trace is not whole: %s", faults[0])
	}
	return events, err
}

// decode goes on past a line that is no event, and says which those were.
func decode(text []byte) (events []Event, faults []string) {
	var number, bad, firstBad int
	var cut bool
	for line := range bytes.Lines(text) {
		number++
		var e Event
		switch {
		case len(bytes.TrimSpace(line)) == 0:
		case json.Unmarshal(line, &e) == nil && e.Kind != "":
			events = append(events, e)
		case line[len(line)-1] != '\n':
			cut = true
		default:
			if bad++; bad == 1 {
				firstBad = number
			}
		}
	}
	if bad == 1 {
		faults = append(faults, fmt.Sprintf("Line %d of the trace is corrupt.", firstBad))
	} else if bad > 1 {
		faults = append(faults, fmt.Sprintf("%d lines of the trace are corrupt, the first being line %d.", bad, firstBad))
	}
	if cut {
		faults = append(faults, fmt.Sprintf("The trace is cut off within line %d.", number))
	}
	return events, faults
}

// fetch joins the pieces of a file of events, and says which are absent.
func fetch(ctx context.Context, artifacts Artifacts, pieces []piece) (text []byte, faults []string) {
	texts, errs := make([][]byte, len(pieces)), make([]error, len(pieces))
	var reads errgroup.Group
	reads.SetLimit(parallelReads)
	room := int64(maxEventBytes)
	for i, p := range pieces {
		size := min(p.Size, room)
		room -= size
		reads.Go(func() error {
			texts[i], errs[i] = readRange(ctx, artifacts, p.Name, 0, size)
			return nil
		})
	}
	_ = reads.Wait() // Each read keeps its own error.
	var end int64
	for i, p := range pieces {
		if p.offset > end {
			faults = append(faults, fmt.Sprintf("Bytes %d to %d of the trace are not stored.", end, p.offset))
		}
		if errs[i] != nil {
			faults = append(faults, fmt.Sprintf("%s could not be read: %v.", p.Name, errs[i]))
		}
		if len(text) > 0 && text[len(text)-1] != '\n' {
			text = append(text, '\n')
		}
		text = append(text, texts[i][min(max(end-p.offset, 0), int64(len(texts[i]))):]...)
		end = max(end, p.end())
	}
	if room == 0 {
		faults = append(faults, fmt.Sprintf("Only the first %d MiB of the trace are shown.", maxEventBytes>>20))
	}
	return text, faults
}

// Package trace records what happens in a Run, redacted as it is captured.
package trace

import (
	"archive/tar"
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"rote.dev/rote/internal/secret"
)

// Version is the version of the trace format. The first event of a trace states it.
const Version = 1

// Limits on what a page can add to a trace. Rote's own events are never dropped.
const (
	MaxPageBytes    = 32 << 20
	MaxPictureBytes = 256 << 20
)

// Kind says what an event's data is.
type Kind string

// The kinds of event.
const (
	KindStart      Kind = "start"
	KindStep       Kind = "step"
	KindProposal   Kind = "proposal"
	KindDecision   Kind = "decision"
	KindResult     Kind = "result"
	KindQuestion   Kind = "question"
	KindAnswer     Kind = "answer"
	KindChoice     Kind = "choice"
	KindModel      Kind = "model"
	KindPicture    Kind = "picture"
	KindNavigation Kind = "navigation"
	KindDialog     Kind = "dialog"
	KindConsole    Kind = "console"
	KindNetwork    Kind = "network"
	KindNote       Kind = "note"
	KindEnd        Kind = "end"
)

// Event is one line of a trace.
type Event struct {
	// At is the time since the trace began, in milliseconds.
	At   float64 `json:"at"`
	Kind Kind    `json:"kind"`
	// Step counts the steps begun so far. It links the events of one step.
	Step int             `json:"step,omitempty"`
	Tab  string          `json:"tab,omitempty"`
	Data json.RawMessage `json:"data,omitempty"`
}

// Writer writes a trace. It is safe for concurrent use, and a nil Writer records nothing.
type Writer struct {
	redactor *secret.Redactor
	began    time.Time

	mu           sync.Mutex
	events       *bufio.Writer
	pictures     *tar.Writer
	step         int
	count        int
	last         []byte
	pageBytes    int
	pictureBytes int
	err          error
	closed       bool
}

// New returns a Writer of events as JSON lines, and of pictures as a tar archive.
func New(events, pictures io.Writer, redactor *secret.Redactor) *Writer {
	return &Writer{
		redactor: redactor,
		began:    time.Now(),
		events:   bufio.NewWriterSize(events, 64<<10),
		pictures: tar.NewWriter(pictures),
	}
}

// BeginStep opens the next step, to which later events belong, and returns its number.
func (w *Writer) BeginStep(tab string, data any) int {
	if w == nil {
		return 0
	}
	w.mu.Lock()
	w.step++
	step := w.step
	w.mu.Unlock()
	w.Add(KindStep, tab, data)
	return step
}

// Add records an event. Its data is encoded and redacted before Add returns.
func (w *Writer) Add(kind Kind, tab string, data any) {
	if w == nil {
		return
	}
	raw, err := json.Marshal(data)
	if err == nil {
		raw = w.redactor.JSON(raw)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.fail(err)
	if kind == KindConsole || kind == KindNetwork || kind == KindDialog {
		if !w.within(&w.pageBytes, len(raw)+64, MaxPageBytes, "console, network and dialog events") {
			return
		}
	}
	w.write(kind, tab, raw)
}

// Picture records a JPEG of a tab.
func (w *Writer) Picture(tab string, jpeg []byte) {
	if w == nil {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.last = jpeg
	if w.closed || !w.within(&w.pictureBytes, len(jpeg), MaxPictureBytes, "pictures") {
		return
	}
	w.count++
	name := fmt.Sprintf("%05d.jpg", w.count)
	w.fail(w.pictures.WriteHeader(&tar.Header{Name: name, Mode: 0o600, Size: int64(len(jpeg)), ModTime: time.Now()}))
	_, err := w.pictures.Write(jpeg)
	w.fail(err)
	w.write(KindPicture, tab, fmt.Appendf(nil, `{"name":%q}`, name))
}

// LastPicture returns the newest picture, or nil.
func (w *Writer) LastPicture() []byte {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.last
}

// Close flushes the trace, and returns the first error that writing it met.
func (w *Writer) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.closed = true
	return errors.Join(w.err, w.events.Flush(), w.pictures.Close())
}

// within charges size to a budget, and notes in the trace when that runs out.
func (w *Writer) within(used *int, size, limit int, what string) bool {
	if *used <= limit && *used+size > limit {
		w.write(KindNote, "", fmt.Appendf(nil, `{"text":"further %s are left out, past %d MiB"}`, what, limit>>20))
	}
	*used += size
	return *used <= limit
}

func (w *Writer) write(kind Kind, tab string, data []byte) {
	if w.closed {
		return
	}
	at := float64(time.Since(w.began).Microseconds()) / 1000
	w.fail(json.NewEncoder(w.events).Encode(Event{At: at, Kind: kind, Step: w.step, Tab: tab, Data: data}))
}

func (w *Writer) fail(err error) {
	if w.err == nil {
		w.err = err
	}
}

// Read decodes the events of a trace. With an error, it returns those before the fault.
func Read(r io.Reader) ([]Event, error) {
	var events []Event
	for decoder := json.NewDecoder(r); decoder.More(); {
		var event Event
		if err := decoder.Decode(&event); err != nil {
			return events, fmt.Errorf("event %d of the trace: %w", len(events)+1, err)
		}
		events = append(events, event)
	}
	return events, nil
}

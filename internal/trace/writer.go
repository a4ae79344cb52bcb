package trace

import (
	"archive/tar"
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"sync"
	"time"

	"rote.dev/rote/internal/secret"
)

// Limits on what a page can add to a trace. Rote's own events are never dropped.
const (
	MaxPageBytes      = 32 << 20
	MaxStructureBytes = 8 << 20
	MaxPictureBytes   = 256 << 20
)

// envelopeBytes is about what an event takes beside its data.
const envelopeBytes = 160

// Writer writes a trace. It is safe for concurrent use, and a nil Writer records nothing.
type Writer struct {
	redactor *secret.Redactor
	began    time.Time

	mu       sync.Mutex
	events   *bufio.Writer
	pictures *tar.Writer
	// eventsOut and picturesOut count what has reached the files.
	eventsOut, picturesOut *counter
	// current holds the run, attempt, task and step of the next event.
	current Event
	steps   int
	count   int
	last    []byte

	pageBytes, structureBytes, pictureBytes int

	err    error
	closed bool
	hushed bool
}

type counter struct {
	io.Writer
	bytes int64
}

func (c *counter) Write(p []byte) (int, error) {
	n, err := c.Writer.Write(p)
	c.bytes += int64(n)
	return n, err
}

// New returns a Writer of events as JSON lines, and of pictures as a tar archive.
func New(events, pictures io.Writer, redactor *secret.Redactor) *Writer {
	w := &Writer{redactor: redactor, began: time.Now(), eventsOut: &counter{Writer: events}, picturesOut: &counter{Writer: pictures}}
	w.events, w.pictures = bufio.NewWriterSize(w.eventsOut, 64<<10), tar.NewWriter(w.picturesOut)
	return w
}

// Begin records the first event, whose Run and attempt all later ones carry.
func (w *Writer) Begin(start Start) {
	start.Version, start.Time = Version, w.began.UTC()
	w.mu.Lock()
	w.current.Run, w.current.Attempt = w.redactor.String(start.Run.Name), start.Run.Attempt
	w.mu.Unlock()
	w.Add(KindStart, "", start)
}

// BeginStep opens the next step, to which later events belong. After other steps have come between, resume goes back to it.
func (w *Writer) BeginStep(task, tab string, step Step) (resume func()) {
	if w == nil {
		return func() {}
	}
	raw, err := w.encode(step)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.fail(err)
	w.steps++
	w.current.Step, w.current.Task = w.steps, w.redactor.String(task)
	w.write(KindStep, tab, "", raw, marked(raw))
	current := w.current
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.current = current
	}
}

// SetTask names the task of the events before its first step.
func (w *Writer) SetTask(task string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.current.Task = w.redactor.String(task)
}

// Add records an event of a tab's top-level page, or with no tab of the Run. Its data is encoded and redacted before Add returns.
func (w *Writer) Add(kind Kind, tab string, data any) { w.AddIn(kind, tab, "", data) }

// AddIn is Add for an event of a frame.
func (w *Writer) AddIn(kind Kind, tab, frame string, data any) {
	if w == nil {
		return
	}
	raw, err := w.encode(data)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.fail(err)
	switch size := len(raw) + envelopeBytes; {
	case w.hushed && kind != KindLive && kind != KindLifecycle:
	case (kind == KindConsole || kind == KindNetwork || kind == KindDialog) && !w.within(&w.pageBytes, size, MaxPageBytes, "console, network and dialog events"):
	case kind == KindStructure && !atFailure(data) && !w.within(&w.structureBytes, size, MaxStructureBytes, "outlines of the page"):
	default:
		w.write(kind, tab, frame, raw, marked(raw))
	}
}

func atFailure(data any) bool {
	structure, ok := data.(Structure)
	return ok && structure.Why == WhyFailure
}

func (w *Writer) encode(data any) ([]byte, error) {
	raw, err := json.Marshal(data)
	return w.redactor.JSON(raw), err
}

// marked looks for what redaction leaves, since much text is redacted before it gets here, in order to be cut short.
func marked(data []byte) bool {
	return bytes.Contains(data, []byte("[secret ")) || bytes.Contains(data, []byte("[part of a secret]")) || bytes.Contains(data, []byte(Withheld))
}

// Picture records a JPEG of a tab's viewport.
func (w *Writer) Picture(tab string, jpeg []byte, viewport Size, masked bool) {
	if w == nil {
		return
	}
	picture := Picture{Size: int64(len(jpeg)), CRC: crc32.ChecksumIEEE(jpeg), Viewport: viewport, Masked: masked}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.hushed {
		return
	}
	w.last = jpeg
	if w.closed || !w.within(&w.pictureBytes, len(jpeg), MaxPictureBytes, "pictures") {
		return
	}
	w.count++
	picture.Name = fmt.Sprintf("%05d.jpg", w.count)
	w.fail(w.pictures.WriteHeader(&tar.Header{Name: picture.Name, Mode: 0o600, Size: picture.Size, ModTime: time.Now()}))
	picture.Offset = w.picturesOut.bytes
	_, err := w.pictures.Write(jpeg)
	w.fail(err)
	raw, _ := json.Marshal(picture) // It always encodes.
	w.write(KindPicture, tab, "", raw, masked)
}

// Hush leaves out what pages show and say, for as long as a person may be typing into them.
func (w *Writer) Hush(on bool) {
	if w == nil {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.hushed = on
}

// LastPicture returns the newest picture, or nil.
func (w *Writer) LastPicture() []byte {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.last
}

// Flush returns the sizes of the two files at a point where neither ends within an event or a picture.
func (w *Writer) Flush() (events, pictures int64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.closed {
		w.fail(errors.Join(w.events.Flush(), w.pictures.Flush()))
	}
	return w.eventsOut.bytes, w.picturesOut.bytes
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
		w.write(KindNote, "", "", fmt.Appendf(nil, `{"text":"further %s are left out, past %d MiB"}`, what, limit>>20), false)
	}
	*used += size
	return *used <= limit
}

func (w *Writer) write(kind Kind, tab, frame string, data []byte, redacted bool) {
	if w.closed {
		return
	}
	e := w.current
	e.At, e.Kind, e.Tab, e.Redacted, e.Data = Milliseconds(time.Since(w.began)), kind, tab, redacted, data
	if tab != "" {
		e.Frame = cmp.Or(frame, MainFrame)
	}
	w.fail(json.NewEncoder(w.events).Encode(e))
}

func (w *Writer) fail(err error) {
	if w.err == nil {
		w.err = err
	}
}

// Milliseconds is a duration as a trace gives it.
func Milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

package trace_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"sync/atomic"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/trace"
)

// bucket holds a Run's artifacts, and counts the bytes that are read from it.
type bucket struct {
	files map[string][]byte
	read  atomic.Int64
}

func newBucket() *bucket { return &bucket{files: map[string][]byte{}} }

func (b *bucket) List(context.Context) (all []trace.Artifact, _ error) {
	for name, content := range b.files {
		all = append(all, trace.Artifact{Name: name, Size: int64(len(content))})
	}
	return all, nil
}

func (b *bucket) Open(_ context.Context, name string, offset, length int64) (io.ReadCloser, error) {
	content, ok := b.files[name]
	if !ok {
		return nil, fs.ErrNotExist
	}
	if content = content[offset:]; length >= 0 {
		content = content[:length]
	}
	b.read.Add(int64(len(content)))
	return io.NopCloser(bytes.NewReader(content)), nil
}

func (b *bucket) open(t testing.TB, run *v1alpha1.Run, attempt int32) *trace.Trace {
	t.Helper()
	opened, err := trace.Open(t.Context(), run, b, attempt)
	if err != nil {
		t.Fatal(err)
	}
	return opened
}

func runIn(phase v1alpha1.Phase, reason v1alpha1.Reason, attempt int32) *v1alpha1.Run {
	return &v1alpha1.Run{
		ObjectMeta: metav1.ObjectMeta{Name: "invoices-1"},
		Status:     v1alpha1.RunStatus{Phase: phase, Reason: reason, Message: "as the status says", Attempt: &v1alpha1.Attempt{Number: attempt, Job: "invoices-1-1"}},
	}
}

// tape is one attempt, written as a runner writes it.
type tape struct {
	*trace.Writer
	attempt          int32
	events, pictures bytes.Buffer
	stored           [2]int64
}

func newTape(attempt int32) *tape {
	tp := &tape{attempt: attempt}
	tp.Writer = trace.New(&tp.events, &tp.pictures, nil)
	tp.Begin(trace.Start{Run: trace.RunID{Name: "invoices-1", Attempt: attempt}})
	return tp
}

func (tp *tape) shows(content string) {
	tp.Picture("main", []byte(content), trace.Size{Width: 800, Height: 600}, false)
}

// takes writes a whole step. With no verdict, it never came to a decision.
func (tp *tape) takes(action v1alpha1.Action, verdict trace.Verdict, result trace.Result) {
	tp.BeginStep("", "main", trace.Step{Action: action, Position: "step"})
	if verdict != "" {
		tp.Add(trace.KindProposal, "main", trace.Proposal{Action: action, Confidence: 1})
		tp.Add(trace.KindDecision, "main", trace.Decision{Verdict: verdict})
	}
	tp.Add(trace.KindResult, "main", result)
}

func (tp *tape) clicks() {
	tp.takes(v1alpha1.ActionClick, trace.VerdictAllowed, trace.Result{Dispatched: true})
}

func (tp *tape) ends(failure string) {
	end := trace.End{}
	if failure != "" {
		end.Failure = &trace.Failure{Reason: v1alpha1.ReasonAssertionFailed, Message: failure}
	}
	tp.Add(trace.KindEnd, "", end)
}

func (tp *tape) checkpoint(b *bucket) {
	events, pictures := tp.Flush()
	b.files[trace.PieceName(tp.attempt, trace.EventsFile, tp.stored[0])] = bytes.Clone(tp.events.Bytes()[tp.stored[0]:events])
	b.files[trace.PieceName(tp.attempt, trace.PicturesFile, tp.stored[1])] = bytes.Clone(tp.pictures.Bytes()[tp.stored[1]:pictures])
	tp.stored = [2]int64{events, pictures}
}

func (tp *tape) store(b *bucket) *bucket {
	_ = tp.Close() // Buffers take everything.
	b.files[trace.EventsFile], b.files[trace.PicturesFile] = tp.events.Bytes(), tp.pictures.Bytes()
	return b
}

// longTape has a picture and a request for each step.
func longTape(steps int) *bucket {
	tp := newTape(1)
	for i := range steps {
		tp.clicks()
		tp.Add(trace.KindNetwork, "main", trace.Network{Method: "GET", URL: "https://portal.example/" + strings.Repeat("x", 80), Status: 200})
		tp.shows(fmt.Sprint("picture ", i+1))
	}
	tp.ends("")
	return tp.store(newBucket())
}

func wantMissing(t *testing.T, opened *trace.Trace, parts ...string) {
	t.Helper()
	if len(opened.Missing) != len(parts) {
		t.Fatalf("missing: %q, want %q", opened.Missing, parts)
	}
	for i, part := range parts {
		if !strings.Contains(opened.Missing[i], part) {
			t.Errorf("missing: %q, want %q", opened.Missing[i], part)
		}
	}
}

func pictureOf(t *testing.T, opened *trace.Trace, name string) string {
	t.Helper()
	if name == "" {
		return ""
	}
	content, err := opened.Picture(t.Context(), name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

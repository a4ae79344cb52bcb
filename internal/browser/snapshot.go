package browser

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
)

const (
	maxSnapshotFrames = 20
	// maxFrameDepth leaves a target one level of within for the element's own frame.
	maxFrameDepth = 3
	framePatience = 5 * time.Second
)

// Snapshot is a tab as a model is shown it.
type Snapshot struct {
	// URL is not redacted.
	URL string
	// Document identifies the load of the top-level page. Refs hold for as long as it is the same.
	Document string
	// Elements holds what a step can act on, by ref.
	Elements map[string]*Control

	heading string
	parts   []string
	views   []*view
}

// Control is something on a page that a step can act on. Its texts are not redacted.
type Control struct {
	Role string `json:"role"`
	Name string `json:"name"`
	// Context is the first text of the row or item that the element is in.
	Context string   `json:"context"`
	Hint    string   `json:"hint"`
	Value   string   `json:"value"`
	Checked bool     `json:"checked"`
	States  []string `json:"states"`
	Options []string `json:"options"`
	Handle  int      `json:"handle"`

	view *view
}

// Asks reports whether the element takes a value or is a choice, which a form may need before it is sent.
func (e *Control) Asks() bool {
	return slices.Contains([]string{"textbox", "password", "combobox", "listbox", "spinbutton", "checkbox", "radio", "option"}, e.Role)
}

// view is one document of a snapshot.
type view struct {
	world *world
	// owner is the iframe that holds the document, or nil at the top.
	owner *Control
	depth int
	// prefix starts the refs of the document's elements.
	prefix string
	// squashed is all of the visible text, however long.
	squashed string
}

// Snapshot describes the tab once it has settled, with its frames and open shadow roots.
func (t *Tab) Snapshot(ctx context.Context) (*Snapshot, error) {
	for {
		// A page that sends itself elsewhere is looked at again when it gets there.
		if snapshot, err := t.snapshot(ctx); !errors.Is(err, errGone) || limitOf(ctx).left() <= 0 {
			return snapshot, t.diagnose(ctx, err)
		}
	}
}

func (t *Tab) snapshot(ctx context.Context) (*Snapshot, error) {
	if err := t.settle(ctx); err != nil {
		return nil, err
	}
	top, err := t.main.enter(ctx)
	if err != nil {
		return nil, err
	}
	r := snapshotReader{Snapshot: &Snapshot{Elements: map[string]*Control{}}}
	r.out.redactor = t.browser.settings.Redactor
	if err := r.read(ctx, &view{world: top}); err != nil {
		return nil, err
	}
	const roomForPartNumber = 100
	r.parts = r.out.parts(maxPartBytes - len(r.heading) - roomForPartNumber)
	return r.Snapshot, nil
}

type snapshotReader struct {
	*Snapshot
	out outliner
	// flat leaves frames unread.
	flat bool
}

// document is the in-page script's snapshot.
type document struct {
	URL   string    `json:"url"`
	Title string    `json:"title"`
	Lines [][]piece `json:"lines"`
	Cut   bool      `json:"cut"`
	Text  string    `json:"text"`
}

func (r *snapshotReader) read(ctx context.Context, v *view) error {
	var seen document
	err := v.world.call(ctx, &seen, "snapshot")
	if err == nil {
		r.show(ctx, v, &seen)
	}
	return err
}

func (r *snapshotReader) show(ctx context.Context, v *view, seen *document) {
	if v.owner == nil {
		r.URL, r.Document = seen.URL, v.world.unique
		if r.heading = r.out.clip(seen.URL, maxRunOfText/2); seen.Title != "" {
			r.heading += " " + r.out.quote(seen.Title, maxName)
		}
	}
	v.squashed = squash(seen.Text)
	r.views = append(r.views, v)
	r.out.dropSplitSecrets(seen.Lines)
	for _, line := range seen.Lines {
		for _, p := range line {
			if p.Element == nil {
				r.out.text(p.Text)
				continue
			}
			p.Element.view = v
			r.element(ctx, p.Element)
		}
		r.out.endLine()
	}
	if seen.Cut {
		r.out.write("(The rest of this document is too long to show.)")
		r.out.endLine()
	}
}

func (r *snapshotReader) element(ctx context.Context, e *Control) {
	if e.Role == "frame" && !r.flat {
		r.frame(ctx, e)
		return
	}
	ref := fmt.Sprintf("%se%d", e.view.prefix, e.Handle)
	r.Elements[ref] = e
	r.out.element(ref, e)
}

// frame shows a frame's document in its place. One that cannot be read, as an advertisement may not, fails nothing.
func (r *snapshotReader) frame(ctx context.Context, owner *Control) {
	r.out.endLine()
	r.out.text("Frame: " + owner.Name)
	r.out.endLine()
	end := "(This frame cannot be read.)"
	ctx, cancel := context.WithTimeout(ctx, framePatience)
	defer cancel()
	if outer := owner.view; len(r.views) < maxSnapshotFrames && outer.depth < maxFrameDepth {
		inner := &view{owner: owner, depth: outer.depth + 1, prefix: fmt.Sprintf("%sf%d", outer.prefix, owner.Handle)}
		var err error
		if inner.world, err = outer.world.child(ctx, owner.Handle); err == nil && r.read(ctx, inner) == nil {
			end = "End of frame"
		}
	}
	r.out.write(end)
	r.out.endLine()
}

// Parts returns how many parts the outline takes, each of at most about 8,000 tokens.
func (s *Snapshot) Parts() int { return len(s.parts) }

// Part returns one part of the outline, from 1, redacted. A number out of range gives the nearest.
func (s *Snapshot) Part(number int) string {
	if len(s.parts) == 1 {
		return s.heading + "\n" + s.parts[0]
	}
	number = max(1, min(number, len(s.parts)))
	return fmt.Sprintf("%s\n%s\n(Part %d of %d.)", s.heading, s.parts[number-1], number, len(s.parts))
}

// Search returns the lines of the outline that hold a text, each with its neighbours, redacted.
func (s *Snapshot) Search(text string) string {
	lines, wanted := strings.Split(strings.Join(s.parts, "\n"), "\n"), squash(text)
	var found strings.Builder
	count, shown := 0, -1
	for i, line := range lines {
		if !strings.Contains(squash(line), wanted) {
			continue
		}
		count++
		for j := max(i-1, shown+1); j <= min(i+1, len(lines)-1) && found.Len()+len(lines[j]) < maxPartBytes/2; j++ {
			if j > shown+1 {
				found.WriteString("…\n")
			}
			found.WriteString(lines[j] + "\n")
			shown = j
		}
	}
	return fmt.Sprintf("%s\n%s(%d lines of the page match.)", s.heading, found.String(), count)
}

// Outline returns the whole outline, redacted.
func (s *Snapshot) Outline() string { return s.heading + "\n" + strings.Join(s.parts, "\n") }

// Reads returns the outline without its refs, which differ between two loads of one page.
func (s *Snapshot) Reads() string { return likeRef.ReplaceAllString(s.Outline(), "[") }

// Shows reports whether the text was visible anywhere, ignoring case and spacing.
// It errs towards yes: a target may still not match the text.
func (s *Snapshot) Shows(text string) bool { return s.viewThatShows(text) != nil }

// ShowsPlainly errs towards no: the text is in the top-level page, within one line and spaced as it is there.
func (s *Snapshot) ShowsPlainly(text string) bool {
	return len(s.views) > 0 && s.viewThatShows(text) == s.views[0] &&
		strings.Contains(strings.ToLower(strings.Join(s.parts, "\n")), strings.ToLower(strings.Join(strings.Fields(text), " ")))
}

func (s *Snapshot) viewThatShows(text string) *view {
	text = squash(text)
	for _, v := range s.views {
		if strings.Contains(v.squashed, text) {
			return v
		}
	}
	return nil
}

func squash(text string) string {
	return strings.Map(func(char rune) rune {
		if unicode.IsSpace(char) || unicode.Is(unicode.Cf, char) {
			return -1
		}
		return unicode.ToLower(char)
	}, text)
}

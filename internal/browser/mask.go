package browser

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"image/png"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/domsnapshot"
	"github.com/chromedp/cdproto/page"
)

const (
	// Frames past maxMaskedFrames, and those that take longer than maskPatience to answer, are covered whole.
	maxMaskedFrames = 30
	maskPatience    = 2 * time.Second
	maxSpots        = 2000
)

var (
	errUnsure = errors.New("the picture may show a secret")
	maskColor = color.RGBA{R: 0x55, G: 0x55, B: 0x66, A: 0xff}
)

// sitting is one frame's part in a picture.
type sitting struct {
	witness
	id, parent cdp.FrameID
	// blind says that what cannot be read in the document may hold a secret.
	blind bool
	// owner is the frame's element in its parent.
	owner cdp.BackendNodeID
	// spots are those before and after the picture.
	spots    [2]map[cdp.BackendNodeID]spot
	followed []cdp.BackendNodeID
	told     testimony
	err      error
}

// portrait is one try at a masked picture. The pages report text and boxes, and only Go knows what it looks for.
type portrait struct {
	tab *Tab
	// sittings has the top-level page first.
	sittings []*sitting
}

// maskedPicture returns a JPEG with the secrets painted over. Whatever is in doubt is covered, or else there is no picture.
func (t *Tab) maskedPicture(ctx context.Context, quality int) ([]byte, error) {
	b := t.browser
	known := func() int { return len(b.settings.Redactor.Texts()) + len(b.given) }
	before, p := read(b, known), &portrait{t, read(b, t.sittings)}
	if len(p.sittings) == 0 {
		return nil, errUnsure
	}
	defer func() {
		for _, s := range p.sittings {
			s.dismiss()
		}
	}()
	shot, err := p.take(ctx)
	if err != nil {
		return nil, err
	}
	areas, sure := p.covers(p.sittings[0])
	if !sure || read(b, known) != before {
		return nil, errUnsure
	}
	return paint(shot, areas, quality)
}

func (t *Tab) sittings() (all []*sitting) {
	b := t.browser
	for queue := []*frame{t.main}; len(queue) > 0 && len(all) < maxMaskedFrames; queue = queue[1:] {
		f := queue[0]
		if f.world == nil {
			continue
		}
		s := &sitting{witness: witness{world: f.world, group: rand.Text()}, id: f.id, blind: b.mayKnow(f.world.origin)}
		if all = append(all, s); f.parent != nil {
			s.parent = f.parent.id
		}
		for _, child := range b.frames {
			if child.parent == f {
				queue = append(queue, child)
			}
		}
	}
	return all
}

func (p *portrait) take(ctx context.Context) ([]byte, error) {
	p.each(ctx, p.begin)
	p.survey(ctx, 0)
	p.each(ctx, func(ctx context.Context, s *sitting) error {
		if s.followed = slices.Collect(maps.Keys(s.spots[0])); len(s.followed) > maxSpots {
			return errUnsure
		}
		return s.follow(ctx, s.followed)
	})
	if err := p.sittings[0].err; err != nil {
		return nil, err
	}
	// A JPEG would smear a secret past the edges of its mask.
	shot, err := call(ctx, p.tab.session, page.CaptureScreenshot, page.CaptureScreenshotParams{Format: page.CaptureScreenshotFormatPng, OptimizeForSpeed: new(true)})
	if err != nil {
		return nil, err
	}
	p.survey(ctx, 1)
	p.each(ctx, func(ctx context.Context, s *sitting) (err error) {
		s.told, err = s.end(ctx)
		return err
	})
	return shot.Data, p.sittings[0].err
}

func (p *portrait) begin(ctx context.Context, s *sitting) error {
	if err := s.begin(ctx); err != nil || s.parent == "" {
		return err
	}
	parent := p.sittings[slices.IndexFunc(p.sittings, func(other *sitting) bool { return other.id == s.parent })]
	owner, err := call(ctx, parent.world.session, dom.GetFrameOwner, dom.GetFrameOwnerParams{FrameID: s.id})
	if s.owner = owner.BackendNodeID; err == nil && s.world.session != p.tab.session {
		_, err = s.ask(ctx, "repaint")
	}
	return err
}

// each runs one stage in all the frames that have not failed yet.
func (p *portrait) each(ctx context.Context, stage func(context.Context, *sitting) error) {
	_ = together(len(p.sittings), func(i int) error {
		s, ctx := p.sittings[i], ctx
		if s.world.session != p.tab.session {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, maskPatience)
			defer cancel()
		}
		if s.err == nil {
			s.err = stage(ctx, s)
		}
		return nil
	})
}

func together(count int, do func(i int) error) error {
	errs := make([]error, count)
	var group sync.WaitGroup
	for i := range count {
		group.Go(func() { errs[i] = do(i) })
	}
	group.Wait()
	return errors.Join(errs...)
}

// survey finds each frame's spots. One snapshot holds all the documents of a session.
func (p *portrait) survey(ctx context.Context, round int) {
	var snapshots sync.Map
	p.each(ctx, func(ctx context.Context, s *sitting) error {
		capture, _ := snapshots.LoadOrStore(s.world.session, sync.OnceValues(func() (domsnapshot.CaptureSnapshotResult, error) {
			return call(ctx, s.world.session, domsnapshot.CaptureSnapshot, domsnapshot.CaptureSnapshotParams{ComputedStyles: []string{}})
		}))
		snapshot, err := capture.(func() (domsnapshot.CaptureSnapshotResult, error))()
		if err != nil {
			return err
		}
		for _, doc := range snapshot.Documents {
			if doc.FrameID >= 0 && snapshot.Strings[doc.FrameID] == string(s.id) {
				s.spots[round] = newLayout(doc, snapshot.Strings).spots(p.tab.browser.settings.Redactor, s.blind)
				return nil
			}
		}
		return errUnsure
	})
}

// covers returns what to paint over in a frame's viewport, and whether that is sure to be enough.
func (p *portrait) covers(s *sitting) (areas []image.Rectangle, sure bool) {
	if s.err != nil || s.told.Unsure || len(s.told.Followed) != len(s.followed) {
		return nil, false
	}
	for _, seen := range s.told.Seen {
		if seen.Cover || seen.Opaque && s.blind || p.tab.browser.settings.Redactor.Among(seen.Text)[0] {
			areas = append(areas, seen.Edges.area())
		}
	}
	for node, late := range s.spots[1] {
		if _, followed := s.spots[0][node]; followed || late.area.Empty() {
			continue
		}
		// It came in a way that the witness cannot see, so there is no telling where it has been.
		if !slices.ContainsFunc(areas, late.area.Overlaps) {
			return nil, false
		}
		areas = append(areas, late.area)
	}
	for i, node := range s.followed {
		track, first, last := s.told.Followed[i], s.spots[0][node], s.spots[1][node]
		needed := []image.Rectangle{track.Edges.area().Union(first.area).Union(last.area)}
		if first.frame && last.frame {
			needed = p.frameCovers(s, node, track, needed[0])
		}
		if track.Gliding && slices.ContainsFunc(needed, func(area image.Rectangle) bool { return !area.Empty() }) {
			return nil, false
		}
		areas = append(areas, needed...)
	}
	return slices.DeleteFunc(areas, image.Rectangle.Empty), true
}

// frameCovers returns what to paint over for the frame in one of a document's elements.
func (p *portrait) frameCovers(parent *sitting, owner cdp.BackendNodeID, track track, whole image.Rectangle) []image.Rectangle {
	i := slices.IndexFunc(p.sittings, func(s *sitting) bool { return s.parent == parent.id && s.owner == owner })
	if i < 0 {
		return []image.Rectangle{whole}
	}
	areas, sure := p.covers(p.sittings[i])
	if !sure || len(areas) > 0 && (track.Moved || len(track.Corner) != 2) {
		return []image.Rectangle{whole}
	}
	for i, area := range areas {
		areas[i] = area.Add(image.Pt(int(track.Corner[0]), int(track.Corner[1]))).Intersect(whole)
	}
	return areas
}

func paint(shot []byte, areas []image.Rectangle, quality int) ([]byte, error) {
	decoded, err := png.Decode(bytes.NewReader(shot))
	if err != nil {
		return nil, err
	}
	picture, ok := decoded.(*image.RGBA)
	if !ok {
		picture = image.NewRGBA(decoded.Bounds())
		draw.Draw(picture, picture.Rect, decoded, image.Point{}, draw.Src)
	}
	for _, area := range areas {
		draw.Draw(picture, area, image.NewUniform(maskColor), image.Point{}, draw.Src)
	}
	var out bytes.Buffer
	err = jpeg.Encode(&out, picture, &jpeg.Options{Quality: quality})
	return out.Bytes(), err
}

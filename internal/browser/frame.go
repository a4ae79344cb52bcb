package browser

import (
	"context"
	"encoding/json"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
)

// frame is a tab's top-level page, or an iframe in it.
type frame struct {
	tab    *Tab
	id     cdp.FrameID
	parent *frame
	url    string
	origin string
	world  *world
	gone   bool
	// scripts is where the page's own scripts run.
	scripts scripts
	// method is that of the request for the document, and nextMethod that of the one on its way.
	method, nextMethod string
	loading
}

// frame returns the frame of an id, which Chrome may name before it announces it.
func (t *Tab) frame(id, parent cdp.FrameID) *frame {
	f := t.browser.frames[id]
	if f == nil {
		f = &frame{tab: t, id: id}
		t.browser.frames[id] = f
	}
	if f.parent == nil && parent != "" {
		f.parent = t.browser.frames[parent]
	}
	return f
}

func (t *Tab) handleFrames(e event) {
	on(e, page.FrameAttached, func(attached *page.EventFrameAttached) { t.frame(attached.FrameID, attached.ParentFrameID) })
	on(e, page.FrameDetached, func(detached *page.EventFrameDetached) {
		// A frame that is swapped lives on in another process.
		if f := t.browser.frames[detached.FrameID]; f != nil && detached.Reason == page.FrameDetachedReasonRemove {
			f.gone, f.world = true, nil
			t.forgetRequests(f)
			delete(t.browser.frames, f.id)
		}
	})
	on(e, runtime.ExecutionContextCreated, func(created *runtime.EventExecutionContextCreated) {
		var about struct {
			FrameID   cdp.FrameID `json:"frameId"`
			IsDefault bool        `json:"isDefault"`
		}
		c := created.Context
		if json.Unmarshal(c.AuxData, &about) != nil || about.FrameID == "" {
			return
		}
		switch f := t.frame(about.FrameID, ""); {
		case about.IsDefault:
			f.origin, f.scripts = c.Origin, scripts{e.session, c.ID}
		case c.Name == worldName:
			f.world = &world{frame: f, session: e.session, id: c.ID, unique: c.UniqueID, origin: f.origin, children: map[int]*frame{}}
		}
	})
	on(e, runtime.ExecutionContextDestroyed, func(destroyed *runtime.EventExecutionContextDestroyed) {
		for _, f := range t.browser.frames {
			if f.world != nil && f.world.unique == destroyed.ExecutionContextUniqueID {
				f.world = nil
			}
		}
	})
	if e.method == runtime.ExecutionContextsCleared.Method {
		t.dropWorlds(e.session)
	}
}

func (t *Tab) dropWorlds(s *session) {
	for _, f := range t.browser.frames {
		if f.world != nil && f.world.session == s {
			f.world = nil
		}
	}
}

// enter returns the in-page script of the frame's document, once that has arrived. A frame
// that is still without one after a moment gives errGone, so that the caller looks again.
func (f *frame) enter(ctx context.Context) (*world, error) {
	var w *world
	var unusable error
	patience := time.Now().Add(250 * time.Millisecond)
	err := f.tab.browser.await(ctx, func() time.Duration {
		w = nil
		if unusable = f.tab.unusable(); unusable != nil || f.gone {
			return 0
		}
		arriving := f.arriving()
		if arriving > 0 && f.parent == nil {
			return arriving
		}
		if w = f.world; w == nil || arriving > 0 {
			w = nil
			return time.Until(patience)
		}
		return 0
	})
	switch {
	case err != nil:
		return nil, err
	case unusable != nil:
		return nil, unusable
	case w == nil:
		return nil, errGone
	}
	return w, nil
}

// child returns the in-page script of the document in one of this document's iframes.
func (w *world) child(ctx context.Context, handle int) (*world, error) {
	b := w.frame.tab.browser
	if f := w.children[handle]; f != nil && !read(b, func() bool { return f.gone }) {
		return f.enter(ctx)
	}
	object, err := w.object(ctx, handle)
	if err != nil {
		return nil, err
	}
	described, err := call(ctx, w.session, dom.DescribeNode, dom.DescribeNodeParams{ObjectID: object})
	if refused(err) || err == nil && described.Node.FrameID == "" {
		return nil, errGone
	}
	if err != nil {
		return nil, err
	}
	w.children[handle] = read(b, func() *frame { return w.frame.tab.frame(described.Node.FrameID, w.frame.id) })
	return w.children[handle].enter(ctx)
}

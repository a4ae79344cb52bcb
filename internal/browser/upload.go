package browser

import (
	"context"

	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/page"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

// chooser is a file dialog that the page has opened.
type chooser struct {
	session *session
	*page.EventFileChooserOpened
}

// Upload gives files to a file input, or to the dialog that a click on the element opens.
func (e *Element) Upload(ctx context.Context, paths []string) error {
	return e.tab.diagnose(ctx, e.upload(ctx, paths))
}

func (e *Element) upload(ctx context.Context, paths []string) (err error) {
	s, params := e.world.session, dom.SetFileInputFilesParams{Files: paths}
	var several bool
	if e.seen.Field.Kind == kindNative {
		if params.ObjectID, err = e.world.object(ctx, e.seen.Handle); err == nil {
			err = e.world.call(ctx, &several, "takesSeveral", e.seen.Handle)
		}
	} else {
		var opened *chooser
		if opened, err = e.openChooser(ctx); err == nil {
			s, params.BackendNodeID, several = opened.session, opened.BackendNodeID, opened.Mode == page.FileChooserOpenedModeSelectMultiple
		}
	}
	if err != nil {
		return err
	}
	if len(paths) > 1 && !several {
		return protocol.Fail(v1alpha1.ReasonValueRejected, "the field takes one file, and the step gives %d", len(paths))
	}
	if err := e.world.call(ctx, nil, "noteAction"); err != nil {
		return err
	}
	return e.dispatch(ctx, func(*session) []*reply { return []*reply{send(s, dom.SetFileInputFiles, params)} })
}

func (e *Element) openChooser(ctx context.Context) (*chooser, error) {
	t, b := e.tab, e.tab.browser
	b.update(func() { t.chooser = nil })
	if err := e.click(ctx, Click{}); err != nil {
		return nil, err
	}
	var opened *chooser
	var receiver string
	err := b.await(ctx, limitOf(ctx).within(func() bool {
		if opened = t.chooser; opened != nil {
			receiver = t.frame(opened.FrameID, "").origin
		}
		return opened != nil
	}))
	switch {
	case err != nil:
		return nil, err
	case opened == nil || opened.BackendNodeID == 0:
		return nil, protocol.Fail(v1alpha1.ReasonValueRejected, "the target is no file input, and clicking it opened none")
	case receiver != e.Origin:
		return nil, protocol.Fail(v1alpha1.ReasonOriginNotAllowed, "the file dialog belongs to a frame of %s, not to the target's", receiver)
	}
	return opened, nil
}

package browser

import (
	"context"
	"slices"
	"strings"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/origin"
)

// reaction is how soon after a click a move through the history is the page's doing. Chrome does not say whose
// it is, and record.js hears only of moves within one origin.
const reaction = 500 * time.Millisecond

// historyElement is the Element of a move through the history.
const historyElement = "history"

type recordedTab struct {
	number  int
	id      cdp.FrameID
	session *session
	closed  bool
	// opening says that the tab's first navigation is accounted for.
	opening bool
	// requested is the last address that the page, and not the person, asked for.
	requested string
	actedAt   time.Time
	// visited are the addresses that led to the page, its own last.
	visited []string
	asking  page.DialogType
}

// receive gets the events of the whole Chrome.
func (r *recorder) receive(e event) {
	on(e, target.AttachedToTarget, func(attached *target.EventAttachedToTarget) {
		s, info := e.session.conn.open(attached.SessionID), attached.TargetInfo
		if strings.HasPrefix(info.URL, "devtools:") {
			release(e.session, s)
			return
		}
		t := &recordedTab{id: cdp.FrameID(info.TargetID), session: s}
		r.later(func(context.Context) { r.opened(t, info) })
		s.ended = func() { r.later(func(context.Context) { r.closed(t) }) }
		r.watch(t, s)
	})
	on(e, cdpbrowser.DownloadWillBegin, func(*cdpbrowser.EventDownloadWillBegin) {
		r.later(func(context.Context) { r.see(Seen{Kind: SeenDownload}) })
	})
}

// watch prepares a tab, or a frame that has a process of its own.
func (r *recorder) watch(t *recordedTab, s *session) {
	s.handle = func(e event) {
		r.later(func(ctx context.Context) {
			r.handleFrames(ctx, t, e)
			r.handleTab(t, e)
		})
		on(e, target.AttachedToTarget, func(attached *target.EventAttachedToTarget) { r.watch(t, s.conn.open(attached.SessionID)) })
	}
	send(s, page.Enable, page.EnableParams{EnableFileChooserOpenedEvent: new(true)})
	send(s, runtime.Enable, cdp.Empty{})
	send(s, runtime.AddBinding, runtime.AddBindingParams{Name: recordBinding, ExecutionContextName: worldName})
	send(s, page.AddScriptToEvaluateOnNewDocument, worldScript(true))
	send(s, target.SetAutoAttach, autoAttach("iframe"))
	send(s, runtime.RunIfWaitingForDebugger, cdp.Empty{})
}

func (r *recorder) opened(t *recordedTab, info *target.Info) {
	t.number = len(r.tabs)
	r.tabs = append(r.tabs, t)
	// A link that is opened with the middle button has no opener.
	if info.OpenerID != "" || time.Since(r.popupAt) < patienceOfRecorder {
		t.opening, r.popupAt = true, time.Time{}
		r.see(Seen{Kind: SeenPopup, Tab: t.number})
	} else if origin.Of(info.URL) != "" {
		// "Open link in new tab" has set out before the tab is watched.
		t.opening = true
		r.did(t, v1alpha1.ActionGoto, &info.URL)
	}
}

func (r *recorder) closed(t *recordedTab) {
	t.closed = true
	r.did(t, v1alpha1.ActionCloseTab, nil)
	r.finished = r.finished || !slices.ContainsFunc(r.tabs, func(t *recordedTab) bool { return !t.closed })
}

func (r *recorder) did(t *recordedTab, action v1alpha1.Action, value *string) {
	r.see(Seen{Tab: t.number, Step: v1alpha1.Step{Action: action, Value: value}})
}

func (r *recorder) handleTab(t *recordedTab, e event) {
	on(e, page.FrameRequestedNavigation, func(n *page.EventFrameRequestedNavigation) {
		if n.Disposition != page.ClientNavigationDispositionCurrentTab {
			r.popupAt = time.Now()
		} else if n.FrameID == t.id {
			t.requested = n.URL
		}
	})
	on(e, page.FrameStartedNavigating, func(n *page.EventFrameStartedNavigating) {
		if n.FrameID == t.id {
			r.navigating(t, n)
		}
	})
	on(e, page.FrameNavigated, func(n *page.EventFrameNavigated) { r.arrived(t, n.Frame.ID, n.Frame.URL+n.Frame.URLFragment) })
	on(e, page.NavigatedWithinDocument, func(n *page.EventNavigatedWithinDocument) { r.arrived(t, n.FrameID, n.URL) })
	on(e, page.JavascriptDialogOpening, func(d *page.EventJavascriptDialogOpening) { t.asking = d.Type })
	on(e, page.JavascriptDialogClosed, func(d *page.EventJavascriptDialogClosed) {
		if t.asking != page.DialogTypeAlert {
			r.see(Seen{Kind: SeenDialog, Tab: t.number, Step: v1alpha1.Step{Dialog: &v1alpha1.Dialog{Accept: d.Result, Text: d.UserInput}}})
		}
	})
}

func (r *recorder) arrived(t *recordedTab, frame cdp.FrameID, address string) {
	if frame != t.id || origin.Of(address) == "" {
		return
	}
	t.opening, t.actedAt = false, time.Time{}
	t.visited = slices.Compact(append(t.visited, address))
	r.see(Seen{Kind: SeenPage, Tab: t.number, Step: v1alpha1.Step{Value: &address}})
}

// navigating records what the person does with Chrome's own address bar and buttons.
func (r *recorder) navigating(t *recordedTab, n *page.EventFrameStartedNavigating) {
	kind, requested := string(n.NavigationType), t.opening || withoutFragment(t.requested) == withoutFragment(n.URL)
	t.opening, t.requested = false, ""
	history := strings.HasPrefix(kind, "history")
	back := history && len(t.visited) > 1 && t.visited[len(t.visited)-2] == n.URL
	if back {
		t.visited = t.visited[:len(t.visited)-1]
	}
	switch {
	case requested || origin.Of(n.URL) == "" || history && time.Since(t.actedAt) < reaction:
	case back:
		r.see(Seen{Tab: t.number, Element: historyElement, Step: v1alpha1.Step{Action: v1alpha1.ActionBack}})
	case history:
		r.see(Seen{Tab: t.number, Element: historyElement, Step: v1alpha1.Step{Action: v1alpha1.ActionGoto, Value: &n.URL}})
	case strings.HasPrefix(kind, "reload"):
		r.did(t, v1alpha1.ActionReload, nil)
	default:
		r.did(t, v1alpha1.ActionGoto, &n.URL)
	}
}

func withoutFragment(address string) string {
	address, _, _ = strings.Cut(address, "#")
	return address
}

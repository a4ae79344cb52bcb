package browser

import (
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

// MaxTabs is how many tabs a Run may have open.
const MaxTabs = 32

// autoAttach has Chrome hold each new target until it is set up, so that nothing it does is missed.
func autoAttach(types ...string) target.SetAutoAttachParams {
	params := target.SetAutoAttachParams{AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: new(true)}
	for _, kind := range types {
		params.Filter = append(params.Filter, target.FilterEntry{Type: kind})
	}
	return params
}

// release lets a target that Rote has no use for run.
func release(parent, s *session) {
	send(s, runtime.RunIfWaitingForDebugger, cdp.Empty{})
	send(parent, target.DetachFromTarget, target.DetachFromTargetParams{SessionID: s.id})
}

func (b *Browser) attachTab(s *session, info *target.Info) {
	if b.attachWatcher(s, info) {
		return
	}
	t := &Tab{browser: b, id: info.TargetID, session: s, requests: map[network.RequestID]*request{}}
	t.main = &frame{tab: t, id: cdp.FrameID(info.TargetID), url: "about:blank"}
	b.frames[t.main.id] = t.main
	b.tabs = append(b.tabs, t)
	s.ended = func() { b.update(func() { t.closed = true; b.relocalise(s) }) }

	send(s, emulation.SetDeviceMetricsOverride, b.settings.metrics())
	t.setUp(s)
	t.startPictures()
	send(s, runtime.RunIfWaitingForDebugger, cdp.Empty{})
	if len(b.openTabs()) > MaxTabs {
		b.raise(v1alpha1.ReasonLimitExceeded, "the site has opened more than %d tabs; close them with closeTab", MaxTabs)
		t.discard()
	}
}

// setUp prepares a tab, or a frame that has a process of its own.
func (t *Tab) setUp(s *session) {
	s.handle = func(e event) { t.browser.update(func() { t.handle(e) }) }
	send(s, page.Enable, page.EnableParams{})
	send(s, page.SetLifecycleEventsEnabled, page.SetLifecycleEventsEnabledParams{Enabled: true})
	send(s, page.SetInterceptFileChooserDialog, page.SetInterceptFileChooserDialogParams{Enabled: true})
	send(s, runtime.Enable, cdp.Empty{})
	// Bodies are never read, so Chrome need not keep them.
	send(s, network.Enable, network.EnableParams{MaxTotalBufferSize: new(int64(1)), MaxResourceBufferSize: new(int64(1)), MaxPostDataSize: new(int64(1))})
	send(s, fetch.Enable, t.browser.settings.interception())
	t.browser.emulate(s)
	// Without this, a pop-up stalls its opener's frames.
	send(s, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	send(s, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-reduced-motion", Value: "reduce"}}})
	for _, script := range pageScripts() {
		send(s, page.AddScriptToEvaluateOnNewDocument, script)
	}
	send(s, target.SetAutoAttach, autoAttach("iframe", "worker"))
}

func (t *Tab) handle(e event) {
	t.handleFrames(e)
	t.handleNavigation(e)
	t.handleRequests(e)
	t.handleConsole(e)
	t.handleSubmission(e)
	on(e, fetch.RequestPaused, func(paused *fetch.EventRequestPaused) { t.gate(e.session, paused) })
	on(e, fetch.AuthRequired, func(asked *fetch.EventAuthRequired) { t.authenticate(e.session, asked) })
	on(e, page.JavascriptDialogOpening, t.answerDialog)
	on(e, page.FileChooserOpened, func(opened *page.EventFileChooserOpened) { t.chooser = &chooser{e.session, opened} })
	on(e, input.DragIntercepted, func(drag *input.EventDragIntercepted) { t.dragged = drag.Data })
	on(e, page.ScreencastFrame, t.takePicture)
	on(e, target.AttachedToTarget, func(attached *target.EventAttachedToTarget) { t.attachFrame(e.session, attached) })
	if e.method == page.FrameStoppedLoading.Method && e.session == t.session {
		t.browser.relocalise(nil)
	}
	if e.method == inspector.TargetCrashed.Method {
		t.crashed(e.session)
	}
}

func (t *Tab) attachFrame(parent *session, attached *target.EventAttachedToTarget) {
	s := parent.conn.open(attached.SessionID)
	if attached.TargetInfo.Type != "iframe" {
		release(parent, s)
		return
	}
	t.frame(cdp.FrameID(attached.TargetInfo.TargetID), attached.TargetInfo.ParentFrameID)
	s.ended = func() { t.browser.update(func() { t.dropWorlds(s); t.browser.relocalise(s) }) }
	t.setUp(s)
	send(s, runtime.RunIfWaitingForDebugger, cdp.Empty{})
}

func (t *Tab) crashed(s *session) {
	t.dropWorlds(s)
	if s != t.session {
		s.fail(errGone)
		return
	}
	t.crash = protocol.Fail(v1alpha1.ReasonBrowserFailed, "the tab crashed on %s; it may have run out of memory", t.shownURL())
	s.fail(t.crash)
}

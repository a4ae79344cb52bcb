package runner

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/live"
	"rote.dev/rote/internal/model"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/script"
	"rote.dev/rote/internal/secret"
	"rote.dev/rote/internal/trace"
	"rote.dev/rote/runner/internal/act"
	"rote.dev/rote/runner/internal/heal"
)

// lastLookTimeout bounds the picture of a failure, which a stuck page never gives.
const lastLookTimeout = time.Second

// attempt is one call of Run.
type attempt struct {
	work     *protocol.Work
	host     protocol.Host
	chrome   func(context.Context) (*browser.Chrome, error)
	door     func() (live.Door, error)
	stages   []trace.Lifecycle
	redactor *secret.Redactor
	folder   *folder
	model    *model.Client
	actor    *act.Actor
	// profile is the one to save.
	profile *protocol.Profile
	// pause stops the attempt's timeout until resume is called.
	pause  func() (resume func())
	result protocol.Result
}

func (a *attempt) run(ctx context.Context) error {
	work := a.work
	if work.Version != protocol.Version {
		return protocol.Fail(v1alpha1.ReasonRunnerLost, "this runner takes Work of version %d, not %d; use the runner image of the manager's release", protocol.Version, work.Version)
	}
	ctx, timeout := withTimeout(ctx, work.Timeout)
	defer timeout.stop()
	a.pause = timeout.pause
	files, err := a.fetchFiles(ctx)
	if err != nil {
		return err
	}
	scope, err := a.newScope()
	if err != nil {
		return err
	}
	b, closeBrowser, err := a.open(ctx, scope)
	if err != nil {
		return err
	}
	defer closeBrowser()
	a.restoreProfile(ctx, b)
	view, closeView := a.serveLive(b)
	defer closeView()

	actor := act.New(act.Config{
		Work: work, Host: a.host, Browser: b, Scope: scope, Trace: a.folder.trace, Redactor: a.redactor,
		Usage: a.usage, Pause: timeout.pause, Consult: a.consult, Dir: a.folder.dir, Files: files,
		Selector: heal.Selector{}, Printer: heal.Selector{}, Live: view,
	})
	a.actor = actor
	err = a.play(ctx)
	if err == nil {
		err = b.Fault(ctx)
	}
	output := any(actor.Saved())
	if end, ok := errors.AsType[*act.End](err); ok {
		err = a.end(end)
	}
	if err == nil && a.result.Outcome == "" && work.Script != nil && work.Script.Output != "" {
		if output, err = scope.Eval(work.Script.Output); err != nil {
			output, err = actor.Saved(), act.BadExpression("output", err)
		}
	}
	if err = actor.JudgeSignIn(ctx, err, a.result.Outcome); err != nil {
		lastLook(ctx, b, actor.LastTab())
	} else {
		a.readProfile(ctx, b)
	}
	a.result.Usage = a.usage()
	for _, file := range actor.Files() {
		a.result.Files = append(a.result.Files, file.File)
		a.folder.add(protocol.FilesFolder+file.Name, file.Path)
	}
	return cmp.Or(err, a.keepOutput(output))
}

func (a *attempt) open(ctx context.Context, scope *script.Scope) (*browser.Browser, func(), error) {
	settings, err := a.settings(scope)
	if err != nil {
		return nil, nil, err
	}
	start, own := a.chrome, a.chrome == nil
	if own {
		start = func(ctx context.Context) (*browser.Chrome, error) { return browser.Launch(ctx, browser.Options{}) }
	}
	asked := time.Now()
	chrome, err := start(ctx)
	if a.traceChrome(asked, chrome, err); err != nil {
		return nil, nil, err
	}
	asked = time.Now()
	b, err := chrome.Open(ctx, settings)
	a.traceStage(trace.StageAttach, asked, "", err)
	closeAll := func() {
		defer a.traceStage(trace.StageCleanup, time.Now(), "", nil)
		if b != nil {
			b.Close()
		}
		if own {
			_ = chrome.Close() // Only a temporary folder can be left.
		}
	}
	if err != nil {
		closeAll()
	}
	return b, closeAll, err
}

func (a *attempt) usage() v1alpha1.Usage {
	if a.model == nil {
		return v1alpha1.Usage{}
	}
	return a.model.Usage()
}

// lastLook adds a picture and an outline of the page as the failure left it.
func lastLook(ctx context.Context, b *browser.Browser, name string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastLookTimeout)
	defer cancel()
	tab, err := b.Tab(name)
	if err != nil {
		if tab, err = b.Tab(browser.MainTab); err != nil {
			return
		}
	}
	var looks sync.WaitGroup
	looks.Go(func() { tab.Outline(ctx, trace.WhyFailure) })
	_, _ = tab.Screenshot(ctx) // The screencast's last picture stands in for it.
	looks.Wait()
}

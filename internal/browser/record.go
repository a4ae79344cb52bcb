package browser

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"

	"rote.dev/rote/api/v1alpha1"
)

// SeenKind is a kind of thing that happens during a recording.
type SeenKind string

// The kinds.
const (
	// SeenStep is something that the person did or asserted.
	SeenStep SeenKind = ""
	// SeenDouble says that the last two clicks were a double click.
	SeenDouble SeenKind = "double"
	// SeenUnclick says that the last click was the start of a drag or a selection.
	SeenUnclick SeenKind = "unclick"
	// SeenPageMoved says that the last move through the history was the page's own.
	SeenPageMoved SeenKind = "pageMoved"
	// SeenPopup is a tab that the site opened.
	SeenPopup    SeenKind = "popup"
	SeenDownload SeenKind = "download"
	// SeenDialog has the person's answer in Step.Dialog.
	SeenDialog SeenKind = "dialog"
	// SeenPage has in Step.Value the address that a tab has come to show.
	SeenPage SeenKind = "page"
)

// Seen is one thing that happened during a recording. Its texts are literal.
type Seen struct {
	Kind SeenKind
	// Tab counts the tabs in the order in which they opened, from 0.
	Tab  int
	Step v1alpha1.Step
	// Element is the same for all that is done to one element.
	Element  string
	Password bool
	// Unnamed says that no target finds the step's element.
	Unnamed bool
}

// patienceOfRecorder bounds a question to a page, which an open dialog can hold up.
const patienceOfRecorder = 2 * time.Second

// recorder watches a window. Chrome's events are queued, so that one goroutine can handle them in order and ask pages questions.
type recorder struct {
	chrome *Chrome
	see    func(Seen)

	mu    sync.Mutex
	queue []func(context.Context)
	wake  chan struct{}

	tabs   []*recordedTab
	frames map[cdp.FrameID]*recordedFrame
	// popupAt is when a page last asked for a new tab.
	popupAt  time.Time
	finished bool
}

// Record opens an address in a window, and reports what happens there until the person finishes, closes
// the window, or the context ends. None of those is an error.
func Record(ctx context.Context, address string, see func(Seen)) error {
	path, err := findWindowed()
	if err != nil {
		return err
	}
	r := &recorder{see: see, wake: make(chan struct{}, 1), frames: map[cdp.FrameID]*recordedFrame{}}
	if r.chrome, err = Launch(ctx, Options{Path: path, window: r.receive}); err != nil {
		return err
	}
	defer r.chrome.Close() // A folder left behind must not cost the recording.
	if err := r.open(ctx, address); err != nil {
		return err
	}
	lasting := context.WithoutCancel(ctx)
	for !r.finished {
		select {
		case <-r.wake:
		case <-r.chrome.root.conn.done:
			r.finished = true
		case <-ctx.Done():
			r.flush(lasting)
			r.finished = true
		}
		r.work(lasting)
	}
	return nil
}

// open shows the first page in a private window, where Chrome neither saves nor fills in passwords.
func (r *recorder) open(ctx context.Context, address string) error {
	root := r.chrome.root
	created, err := call(ctx, root, target.CreateBrowserContext, target.CreateBrowserContextParams{})
	if err != nil {
		return err
	}
	send(root, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{
		Behavior: cdpbrowser.SetDownloadBehaviorBehaviorAllowAndName, BrowserContextID: created.BrowserContextID,
		DownloadPath: filepath.Join(r.chrome.dir, "downloads"), EventsEnabled: new(true),
	})
	if _, err := call(ctx, root, target.CreateTarget, target.CreateTargetParams{URL: "about:blank", BrowserContextID: created.BrowserContextID}); err != nil {
		return err
	}
	for r.work(ctx); len(r.tabs) == 0; r.work(ctx) {
		select {
		case <-r.wake:
		case <-root.conn.done:
			return errChromeExited
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	result, err := call(ctx, r.tabs[0].session, page.Navigate, page.NavigateParams{URL: address})
	if err == nil && result.ErrorText != "" && !result.IsDownload && !strings.Contains(result.ErrorText, "ERR_HTTP_RESPONSE_CODE") {
		return unreachable("the address", result.ErrorText)
	}
	return err
}

func (r *recorder) later(job func(context.Context)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.queue = append(r.queue, job)
	select {
	case r.wake <- struct{}{}:
	default:
	}
}

func (r *recorder) work(ctx context.Context) {
	r.mu.Lock()
	jobs := r.queue
	r.queue = nil
	r.mu.Unlock()
	for _, job := range jobs {
		job(ctx)
	}
}

// flush waits for what the pages have yet to tell, since each answers in order.
func (r *recorder) flush(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, patienceOfRecorder)
	defer cancel()
	for _, f := range r.frames {
		if f.world != nil {
			_, _ = f.world.run(ctx, "() => {}") // A page that has gone has nothing to tell.
		}
	}
}

// findWindowed returns a Chrome that can open a window. The headless shell, which replays prefer, cannot.
func findWindowed() (string, error) {
	if runtime.GOOS != "darwin" && runtime.GOOS != "windows" && os.Getenv("DISPLAY") == "" && os.Getenv("WAYLAND_DISPLAY") == "" {
		return "", errors.New("recording opens a window, and there is no display: neither DISPLAY nor WAYLAND_DISPLAY is set. Record on a desktop, or import a recording with: rote import")
	}
	for _, name := range slices.Insert(slices.Clone(programs), 0, os.Getenv("ROTE_CHROME")) {
		if path, err := exec.LookPath(name); err == nil && !strings.Contains(filepath.Base(path), "headless") {
			return path, nil
		}
	}
	return "", errors.New("recording needs a Chrome with a window, which the headless shell is not. Install Chrome or Chromium (on Debian, the package chromium), or set ROTE_CHROME to its path")
}

// windowed turns the flags and the environment of a headless Chrome into those of one that a person uses.
func windowed(cmd *exec.Cmd) {
	cmd.Args = slices.DeleteFunc(cmd.Args, func(flag string) bool { return flag == "--headless" || flag == "--hide-scrollbars" })
	// About a replay's viewport, so that the site chooses the same layout.
	cmd.Args = append(cmd.Args, "--window-size=1280,860", "--ozone-platform-hint=auto")
	for _, name := range []string{"DISPLAY", "XAUTHORITY", "WAYLAND_DISPLAY", "XDG_SESSION_TYPE", "XMODIFIERS", "GTK_IM_MODULE"} {
		if value, ok := os.LookupEnv(name); ok {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
}

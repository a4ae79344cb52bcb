package browser

import (
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/protocol"
)

//go:embed page/*.js
var pageFiles embed.FS

const worldName = "rote"

// pageScripts run in every new document: the timer watch in the page's world, the rest in Rote's.
var pageScripts = sync.OnceValue(func() []page.AddScriptToEvaluateOnNewDocumentParams {
	timers, _ := pageFiles.ReadFile("page/timers.js")
	return []page.AddScriptToEvaluateOnNewDocumentParams{
		{Source: "(() => {'use strict';\n" + string(timers) + "watchTimers()})()", RunImmediately: new(true)},
		worldScript(false),
	}
})

// worldScript is the script of Rote's world. Only a recording gets the record files.
func worldScript(recording bool) page.AddScriptToEvaluateOnNewDocumentParams {
	names, _ := fs.Glob(pageFiles, "page/*.js")
	var all strings.Builder
	// The other files call api.js as they load, and are otherwise in no order.
	names = slices.DeleteFunc(names, func(name string) bool {
		return name == "page/api.js" || !recording && strings.HasPrefix(name, "page/record")
	})
	for _, name := range slices.Insert(names, 0, "page/api.js") {
		source, _ := pageFiles.ReadFile(name)
		all.Write(source)
	}
	if recording {
		all.WriteString("startRecording();")
	}
	// A pop-up keeps its first window when it loads a page of the same origin, and gets the script twice.
	return page.AddScriptToEvaluateOnNewDocumentParams{
		Source:    "(() => {'use strict'; if (Object.hasOwn(globalThis, 'rote')) return;\n" + all.String() + "})()",
		WorldName: worldName, RunImmediately: new(true),
	}
}

// world is the in-page script in one document. It ends with the document.
type world struct {
	frame   *frame
	session *session
	id      runtime.ExecutionContextID
	unique  string
	origin  string
	// children maps the handles of iframe elements to their frames.
	children map[int]*frame
}

// call runs a function that the in-page script exposes, and decodes its result into out unless
// that is nil. It returns errGone if the document has gone.
func (w *world) call(ctx context.Context, out any, name string, args ...any) error {
	return w.start(ctx, name, args...)(out)
}

// start is call in two halves. The page runs calls in the order in which they are started.
func (w *world) start(ctx context.Context, name string, args ...any) (finish func(out any) error) {
	encoded, err := json.Marshal(append([]any{}, args...))
	if err == nil {
		err = w.admits(encoded)
	}
	if err != nil {
		return func(any) error { return err }
	}
	await := w.startRun(ctx, "(name, args) => rote.invoke(name, args)", name, string(encoded))
	return func(out any) error {
		result, err := await()
		if err != nil || out == nil {
			return err
		}
		var text string
		if err := json.Unmarshal(result.Value, &text); err != nil {
			return err
		}
		return json.Unmarshal([]byte(text), out)
	}
}

// object returns the protocol's own reference to an element.
func (w *world) object(ctx context.Context, handle int) (runtime.RemoteObjectID, error) {
	result, err := w.run(ctx, "(handle) => rote.elementOf(handle)", handle)
	if err != nil {
		return "", err
	}
	if result.ObjectID == "" {
		return "", errGone
	}
	return result.ObjectID, nil
}

func (w *world) run(ctx context.Context, function string, args ...any) (*runtime.RemoteObject, error) {
	return w.startRun(ctx, function, args...)()
}

func (w *world) startRun(ctx context.Context, function string, args ...any) func() (*runtime.RemoteObject, error) {
	params := runtime.CallFunctionOnParams{FunctionDeclaration: function, UniqueContextID: w.unique, AwaitPromise: new(true)}
	for _, arg := range args {
		value, err := json.Marshal(arg)
		if err != nil {
			return func() (*runtime.RemoteObject, error) { return nil, err }
		}
		params.Arguments = append(params.Arguments, &runtime.CallArgument{Value: value})
	}
	await := start(ctx, w.session, runtime.CallFunctionOn, params)
	return func() (*runtime.RemoteObject, error) {
		result, err := await()
		switch {
		case refused(err):
			// Chrome has several wordings for a document that has gone, and no other cause to refuse this call.
			return nil, errGone
		case err != nil:
			return nil, err
		case result.ExceptionDetails != nil:
			return nil, thrown(result.ExceptionDetails)
		}
		return result.Result, nil
	}
}

func thrown(details *runtime.ExceptionDetails) error {
	text := exceptionText(details)
	if first, _, _ := strings.Cut(text, "\n"); strings.HasPrefix(first, "SyntaxError") {
		return protocol.Fail(v1alpha1.ReasonInvalidScript, "Chrome cannot read the selector or pattern: %s", first)
	}
	return fmt.Errorf("the in-page script failed: %s", text)
}

func exceptionText(details *runtime.ExceptionDetails) string {
	if details.Exception != nil && details.Exception.Description != "" {
		return details.Exception.Description
	}
	return details.Text
}

package browser

import (
	"encoding/json"
	"strings"

	"github.com/chromedp/cdproto/runtime"

	"rote.dev/rote/internal/trace"
)

// scripts names an execution context.
type scripts struct {
	session *session
	id      runtime.ExecutionContextID
}

func (t *Tab) handleConsole(e event) {
	on(e, runtime.ConsoleAPICalled, func(called *runtime.EventConsoleAPICalled) {
		parts := make([]string, len(called.Args))
		for i, arg := range called.Args {
			if parts[i] = arg.Description; parts[i] == "" && json.Unmarshal(arg.Value, &parts[i]) != nil {
				parts[i] = string(arg.Value)
			}
		}
		t.traceConsole(scripts{e.session, called.ExecutionContextID}, string(called.Type), strings.Join(parts, " "))
	})
	on(e, runtime.ExceptionThrown, func(thrown *runtime.EventExceptionThrown) {
		t.traceConsole(scripts{e.session, thrown.ExceptionDetails.ExecutionContextID}, "exception", exceptionText(thrown.ExceptionDetails))
	})
}

func (t *Tab) traceConsole(from scripts, level, text string) {
	in := t.main
	for _, f := range t.browser.frames {
		if f.scripts == from {
			in = f
		}
	}
	t.browser.settings.Trace.AddIn(trace.KindConsole, t.name, in.traced(), trace.Console{Level: level, Text: t.browser.clip(text, 2000)})
}

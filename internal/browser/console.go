package browser

import (
	"encoding/json"
	"strings"

	"github.com/chromedp/cdproto/runtime"

	"rote.dev/rote/internal/trace"
)

func (t *Tab) handleConsole(e event) {
	on(e, runtime.ConsoleAPICalled, func(called *runtime.EventConsoleAPICalled) {
		parts := make([]string, len(called.Args))
		for i, arg := range called.Args {
			if parts[i] = arg.Description; parts[i] == "" && json.Unmarshal(arg.Value, &parts[i]) != nil {
				parts[i] = string(arg.Value)
			}
		}
		t.traceConsole(string(called.Type), strings.Join(parts, " "))
	})
	on(e, runtime.ExceptionThrown, func(thrown *runtime.EventExceptionThrown) {
		t.traceConsole("exception", exceptionText(thrown.ExceptionDetails))
	})
}

func (t *Tab) traceConsole(level, text string) {
	t.browser.settings.Trace.Add(trace.KindConsole, t.name, map[string]string{"level": level, "text": t.browser.clip(text, 2000)})
}

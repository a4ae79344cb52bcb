package runner

import (
	"maps"
	"slices"
	"time"

	"golang.org/x/net/http/httpguts"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/script"
	"rote.dev/rote/runner/internal/act"
)

// maxHeaderBytes is about where servers start to refuse a header.
const maxHeaderBytes = 16 << 10

// newScope returns the inputs, with now in the zone that the pages are in.
func (a *attempt) newScope() (*script.Scope, error) {
	zone, err := a.work.Browser.Location()
	if err != nil {
		return nil, protocol.Fail(v1alpha1.ReasonInvalidSpec, "spec.browser.timeZone: %v", err)
	}
	scope, err := script.NewScope(a.work.Inputs, a.work.Secrets, time.Now().In(zone))
	if err == nil && a.work.Previous != nil {
		err = scope.SetJSON(script.PreviousName, a.work.Previous)
	}
	if err != nil {
		return nil, act.BadExpression("inputs", err)
	}
	return scope, nil
}

// settings fills in the headers' templates, once for the whole attempt.
func (a *attempt) settings(scope *script.Scope) (browser.Settings, error) {
	wanted := &a.work.Browser
	settings := browser.Settings{
		Allowed: a.work.Allowed, Downloads: a.folder.dir, Trace: a.folder.trace, Redactor: a.redactor,
		Viewport: wanted.Viewport, Locale: wanted.Locale, TimeZone: wanted.TimeZone, UserAgent: wanted.UserAgent, Proxy: wanted.Proxy,
	}
	if a.work.Model != nil {
		settings.ModelKey = a.work.Model.APIKey.Text
	}
	for _, name := range slices.Sorted(maps.Keys(wanted.Headers)) {
		field := "spec.browser.headers[" + name + "]"
		text, err := scope.Expand(wanted.Headers[name])
		if err != nil {
			return settings, act.BadExpression(field, err)
		}
		if !httpguts.ValidHeaderFieldValue(text.Value) || len(text.Value) > maxHeaderBytes {
			return settings, protocol.Fail(v1alpha1.ReasonInvalidInput, "%s: with its inputs filled in, the value has a line break or a control character, or exceeds %d KiB; correct the input",
				field, maxHeaderBytes>>10)
		}
		settings.Headers = append(settings.Headers, browser.Header{Name: name, Value: text})
	}
	return settings, nil
}

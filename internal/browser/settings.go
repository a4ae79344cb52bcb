package browser

import (
	"cmp"
	"context"
	"strings"

	"github.com/chromedp/cdproto/emulation"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/origin"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/secret"
	"rote.dev/rote/internal/trace"
)

// Settings are what one Run's Browser needs.
type Settings struct {
	// Allowed is where the top-level page of each tab may go.
	Allowed origin.Set
	// Downloads is the folder that downloads are streamed to.
	Downloads string
	Trace     *trace.Writer
	Redactor  *secret.Redactor

	Viewport                    *v1alpha1.Viewport
	Locale, TimeZone, UserAgent string
	Headers                     []Header
	Proxy                       *protocol.Proxy
}

func (s *Settings) metrics() emulation.SetDeviceMetricsOverrideParams {
	size := cmp.Or(s.Viewport, &v1alpha1.Viewport{Width: 1280, Height: 720})
	return emulation.SetDeviceMetricsOverrideParams{Width: int64(size.Width), Height: int64(size.Height), DeviceScaleFactor: 1}
}

// emulate applies the settings to a tab, or to a frame that has a process of its own. Chrome keeps
// the locale and the zone for each process, and refuses them, harmlessly, for a second tab in one.
func (s *Settings) emulate(to *session) {
	if s.UserAgent != "" || s.Locale != "" {
		send(to, emulation.SetUserAgentOverride, emulation.SetUserAgentOverrideParams{UserAgent: s.UserAgent, AcceptLanguage: languages(s.Locale)})
	}
	if s.Locale != "" {
		send(to, emulation.SetLocaleOverride, emulation.SetLocaleOverrideParams{Locale: s.Locale})
	}
	if s.TimeZone != "" {
		send(to, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: s.TimeZone})
	}
}

// languages adds the bare language after a regional one, as a person's Chrome does.
func languages(locale string) string {
	if language, _, regional := strings.Cut(locale, "-"); regional {
		return locale + "," + language
	}
	return locale
}

// checkTimeZone keeps a zone that Chrome lacks from leaving the pages in the machine's own.
func (t *Tab) checkTimeZone(ctx context.Context) error {
	zone := t.browser.settings.TimeZone
	if zone == "" {
		return nil
	}
	_, err := call(ctx, t.session, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: zone})
	if refused(err) {
		return protocol.Fail(v1alpha1.ReasonInvalidSpec, "spec.browser.timeZone: this Chrome does not know %q; name another city of that zone", zone)
	}
	return err
}

package browser

import (
	"cmp"
	"context"
	"slices"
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
	// ModelKey is the one protected text that no page can know, so it is no reason to mask pictures.
	ModelKey string

	Viewport                    *v1alpha1.Viewport
	Locale, TimeZone, UserAgent string
	Headers                     []Header
	Proxy                       *protocol.Proxy
}

func (s *Settings) metrics() emulation.SetDeviceMetricsOverrideParams {
	size := cmp.Or(s.Viewport, &v1alpha1.Viewport{Width: 1280, Height: 720})
	return emulation.SetDeviceMetricsOverrideParams{Width: int64(size.Width), Height: int64(size.Height), DeviceScaleFactor: 1}
}

// emulate applies the settings to a tab, or to a frame that has a process of its own.
func (b *Browser) emulate(to *session) {
	s := &b.settings
	if s.UserAgent != "" || s.Locale != "" {
		send(to, emulation.SetUserAgentOverride, emulation.SetUserAgentOverrideParams{UserAgent: s.UserAgent, AcceptLanguage: languages(s.Locale)})
	}
	if s.Locale != "" || s.TimeZone != "" {
		b.localised = append(b.localised, to)
		s.localise(to)
	}
}

// relocalise follows the end of a session, or with nil a load. Chrome keeps the locale and the zone
// for each process, refuses them to a second tab in it, and drops them when the first one leaves.
func (b *Browser) relocalise(ended *session) {
	b.localised = slices.DeleteFunc(b.localised, func(s *session) bool { return s == ended })
	for _, s := range b.localised {
		b.settings.localise(s)
	}
}

func (s *Settings) localise(to *session) {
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

package plan

import (
	"context"
	"maps"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"
	"golang.org/x/text/language"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/origin"
	"rote.dev/rote/internal/protocol"
)

var (
	localePattern = regexp.MustCompile(`^[a-zA-Z]{2,3}(-[a-zA-Z0-9]{1,8})*$`)
	// zonePattern leaves out the files beside a system's zones, such as localtime.
	zonePattern = regexp.MustCompile(`^[A-Z][A-Za-z0-9/_+-]*$`)
	hostPattern = regexp.MustCompile(`^((\*?\.)?[A-Za-z0-9_-]+(\.[A-Za-z0-9_-]+)*|\[[0-9A-Fa-f:.]+\])(:[0-9]{1,5})?$`)
	// chromesHeader matches the headers that belong to the connection, the proxy or the cookie jar.
	chromesHeader = regexp.MustCompile(`(?i)^(host|connection|keep-alive|upgrade|te|trailer|transfer-encoding|content-length|cookie2?|set-cookie|proxy-.*|sec-.*)$`)
)

func (p *problems) browser(path *field.Path, b *v1alpha1.Browser) {
	if v := b.Viewport; v != nil && (min(v.Width, v.Height) < 200 || max(v.Width, v.Height) > 4096) {
		p.invalid(path.Child("viewport"), "give a width and a height, each from 200 to 4096")
	}
	if b.Locale != "" && p.length(path.Child("locale"), b.Locale, 35) {
		if _, err := language.Parse(b.Locale); err != nil || !localePattern.MatchString(b.Locale) {
			p.invalid(path.Child("locale"), "give a language tag, such as de-DE")
		}
	}
	p.timeZone(path.Child("timeZone"), b.TimeZone)
	p.headerValue(path.Child("userAgent"), b.UserAgent, 1024)
	p.headers(path.Child("headers"), b.Headers)
	p.proxy(path.Child("proxy"), b.Proxy)
}

func (p *problems) headerValue(path *field.Path, text string, limit int) {
	if p.length(path, text, limit) && !httpguts.ValidHeaderFieldValue(text) {
		p.invalid(path, "has a line break or a control character; write it on one line")
	}
}

func (p *problems) headers(path *field.Path, headers map[string]string) {
	if !p.count(path, len(headers), 32) {
		return
	}
	seen := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		at, lower := path.Key(clip(name, 100)), strings.ToLower(name)
		switch {
		case !httpguts.ValidHeaderFieldName(name) || len(name) > 100:
			p.invalid(at, "give a header's name, of up to 100 letters, digits and hyphens")
		case lower == "user-agent":
			p.invalid(at, "set spec.browser.userAgent instead")
		case chromesHeader.MatchString(name):
			p.invalid(at, "only Chrome can set this header; remove it")
		case seen[lower]:
			p.invalid(at, "is given twice, in different letter case; remove one")
		}
		seen[lower] = true
		p.headerValue(at, headers[name], 8192)
	}
}

func (p *problems) proxy(path *field.Path, proxy *v1alpha1.Proxy) {
	if proxy == nil {
		return
	}
	// The message leaves the address out, since people write passwords into it.
	if _, err := origin.Parse(proxy.Server); err != nil || origin.Forbidden(proxy.Server) || len(proxy.Server) > 300 || strings.ContainsAny(proxy.Server, "*,;=") {
		p.invalid(path.Child("server"), "write it as http://host:port or https://host:port, and not link-local; a user name and password go in the Secret of credentialsSecretRef")
	}
	if p.count(path.Child("bypass"), len(proxy.Bypass), 100) {
		for i, rule := range proxy.Bypass {
			if _, err := netip.ParsePrefix(rule); len(rule) > 300 || err != nil && !hostPattern.MatchString(rule) {
				p.invalid(path.Child("bypass").Index(i), "give one host or range, such as example.com, *.example.com, example.com:8443, [::1] or 10.0.0.0/8")
			}
		}
	}
	if ref := proxy.CredentialsSecretRef; ref != nil {
		p.name(path.Child("credentialsSecretRef", "name"), ref.Name)
	}
}

func (p *problems) timeZone(path *field.Path, name string) {
	if _, err := (protocol.Browser{TimeZone: name}).Location(); name != "" && (err != nil || name == "Local" || !zonePattern.MatchString(name)) {
		p.invalid(path, "give the IANA name of a time zone, such as Europe/Berlin")
	}
}

func (r *resolver) browser(ctx context.Context) (b protocol.Browser, err error) {
	spec := &r.Automation.Spec.Browser
	b = protocol.Browser{Viewport: spec.Viewport, Locale: spec.Locale, TimeZone: runZone(r.Automation), UserAgent: spec.UserAgent, Headers: spec.Headers}
	if spec.Proxy == nil {
		return b, nil
	}
	b.Proxy = &protocol.Proxy{Server: origin.Of(spec.Proxy.Server), Bypass: spec.Proxy.Bypass}
	if ref := spec.Proxy.CredentialsSecretRef; ref != nil {
		b.Proxy.Credentials, err = r.proxyCredentials(ctx, ref.Name, b.Proxy.Server)
	}
	return b, err
}

func (r *resolver) proxyCredentials(ctx context.Context, name, server string) (*protocol.Credentials, error) {
	const use = "the proxy's credentials"
	object, err := r.secret(ctx, use, name)
	if err != nil {
		return nil, err
	}
	c := &protocol.Credentials{Secret: name}
	if c.Username, err = bind(object, use, "username", server); err != nil {
		return nil, err
	}
	if !c.Username.Origins.Allows(server) {
		return nil, protocol.Fail(v1alpha1.ReasonSecretNotAllowed, "%s: Secret %q may go only to %s; add %s to its annotation %s, or correct spec.browser.proxy.server",
			use, name, c.Username.Origins, server, v1alpha1.AnnotationOrigins)
	}
	if c.Password, err = bind(object, use, "password", server); err != nil {
		return nil, err
	}
	c.Username.Name, c.Password.Name = "proxyUsername", "proxyPassword"
	return c, nil
}

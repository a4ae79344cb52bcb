// Package origin decides whether an address is among a set of sites and origins.
package origin

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/net/idna"
	"golang.org/x/net/publicsuffix"
)

// Set is a set of places on the web. The zero Set allows nothing.
type Set struct {
	// Sites are registrable domains, each with its subdomains, or IP addresses, on any port.
	Sites []string `json:"sites,omitempty"`
	// Origins are as Parse returns them. https://*.example.com covers the subdomains of example.com.
	Origins []string `json:"origins,omitempty"`
}

// ParseList reads origins separated by commas or white space.
func ParseList(list string) (Set, error) {
	return Parse(strings.FieldsFunc(list, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })...)
}

// Parse checks origins and puts each in its canonical form.
func Parse(origins ...string) (Set, error) {
	var set Set
	for _, text := range origins {
		wild := strings.Contains(text, "://*.")
		u, err := url.Parse(strings.Replace(text, "://*.", "://", 1))
		if err != nil || u.User != nil || strings.Trim(u.Path, "/") != "" || u.RawQuery != "" || u.Fragment != "" {
			return Set{}, notAnOrigin(text)
		}
		p, ok := placeOf(u)
		if !ok || strings.Contains(p.host, "*") {
			return Set{}, notAnOrigin(text)
		}
		if wild {
			if suffix, icann := publicsuffix.PublicSuffix(p.host); icann && suffix == p.host {
				return Set{}, fmt.Errorf("%q covers every site under .%s; name a domain", text, suffix)
			}
			p.host = "*." + p.host
		}
		set.Origins = append(set.Origins, p.String())
	}
	return set, nil
}

func notAnOrigin(text string) error {
	return fmt.Errorf("%q is not an origin; write it as https://example.com or https://*.example.com, with no path", text)
}

// Of returns the origin of an http or https address, or "" for any other.
func Of(address string) string {
	if p, ok := parse(address); ok {
		return p.String()
	}
	return ""
}

// Site returns the site of an http or https address, or "" for any other.
func Site(address string) string {
	p, ok := parse(address)
	if !ok {
		return ""
	}
	return p.site()
}

// Allows reports whether the address is in the set. A Forbidden address never is.
func (s Set) Allows(address string) bool {
	p, ok := parse(address)
	if !ok || p.linkLocal() {
		return false
	}
	if slices.Contains(s.Sites, p.site()) || slices.Contains(s.Origins, p.String()) {
		return true
	}
	for _, parent, found := strings.Cut(p.host, "."); found; _, parent, found = strings.Cut(parent, ".") {
		if slices.Contains(s.Origins, place{p.scheme, "*." + parent, p.port}.String()) {
			return true
		}
	}
	return false
}

// String lists the set for a message.
func (s Set) String() string {
	return strings.Join(slices.Concat(s.Sites, s.Origins), ", ")
}

// Forbidden reports whether no page may ever be opened at the address: it is not http or https,
// or it is link-local, where clouds serve a machine's credentials.
func Forbidden(address string) bool {
	p, ok := parse(address)
	return !ok || p.linkLocal()
}

type place struct{ scheme, host, port string }

func parse(address string) (place, bool) {
	// Only the authority matters, and browsers accept paths that net/url does not.
	scheme, rest, _ := strings.Cut(strings.TrimSpace(address), "://")
	if end := strings.IndexAny(rest, `/\?#`); end >= 0 {
		rest = rest[:end]
	}
	u, err := url.Parse(scheme + "://" + rest)
	if err != nil {
		return place{}, false
	}
	return placeOf(u)
}

func placeOf(u *url.URL) (place, bool) {
	defaultPort, ok := map[string]string{"http": "80", "https": "443"}[u.Scheme]
	p := place{scheme: u.Scheme, host: strings.ToLower(u.Hostname())}
	// A browser maps full-width digits and dots before it looks for an IP address.
	if ascii, err := idna.Lookup.ToASCII(p.host); err == nil {
		p.host = ascii
	}
	p.host = strings.TrimSuffix(p.host, ".")
	if ip, err := netip.ParseAddr(p.host); err == nil {
		p.host = ip.Unmap().WithZone("").String()
	}
	port, err := strconv.ParseUint(cmp.Or(u.Port(), defaultPort), 10, 16)
	if p.port = strconv.FormatUint(port, 10); p.port == defaultPort {
		p.port = ""
	}
	return p, ok && err == nil && p.host != "" && !p.disguisedIP()
}

// disguisedIP reports a host such as 2852039166 or 0xa9.254.1, which a browser reads as an IP address.
func (p place) disguisedIP() bool {
	if _, err := netip.ParseAddr(p.host); err == nil {
		return false
	}
	last := p.host[strings.LastIndex(p.host, ".")+1:]
	return strings.Trim(last, "0123456789") == "" || strings.HasPrefix(last, "0x")
}

func (p place) site() string {
	if _, err := netip.ParseAddr(p.host); err == nil {
		return p.host
	}
	if domain, err := publicsuffix.EffectiveTLDPlusOne(p.host); err == nil {
		return domain
	}
	return p.host
}

// These reach a cloud's metadata service without being link-local in form.
var metadataHosts = []string{"metadata.google.internal", "fd00:ec2::254", "100.100.100.200"}

func (p place) linkLocal() bool {
	ip, err := netip.ParseAddr(p.host)
	return err == nil && ip.IsLinkLocalUnicast() || slices.Contains(metadataHosts, p.host)
}

func (p place) String() string {
	switch {
	case p.port != "":
		return p.scheme + "://" + net.JoinHostPort(p.host, p.port)
	case strings.Contains(p.host, ":"):
		return p.scheme + "://[" + p.host + "]"
	}
	return p.scheme + "://" + p.host
}

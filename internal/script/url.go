package script

import (
	"net/url"
	"regexp"
	"strings"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/origin"
)

var (
	// inAuthority matches an address that has not got past its host.
	inAuthority = regexp.MustCompile(`^(?:[A-Za-z][A-Za-z0-9+.-]*:)?//([^/\\?#]*)$`)
	hostAndPort = regexp.MustCompile(`^[\pL\pN_.-]+(:[0-9]+)?$`)
	hostLabels  = regexp.MustCompile(`^[\pL\pN_.-]+$`)
	hostLabel   = regexp.MustCompile(`^[\pL\pN_-]+$`)
	digits      = regexp.MustCompile(`^[0-9]+$`)
)

// LiteralGotos returns the addresses of the gotos whose scheme and host no template can change.
// An address that goes on with a template is cut off before it.
func LiteralGotos(spec *v1alpha1.ScriptSpec) []string {
	var addresses []string
	for step := range Steps(spec) {
		if step.Action != v1alpha1.ActionGoto && step.Action != v1alpha1.ActionNewTab || step.Value == nil {
			continue
		}
		literal, _, templated := strings.Cut(strings.TrimSpace(*step.Value), "{{")
		if origin.Of(literal) != "" && (!templated || !inAuthority.MatchString(literal)) {
			addresses = append(addresses, literal)
		}
	}
	return addresses
}

func joinURL(chunks []chunk) (string, error) {
	var address strings.Builder
	for i, c := range chunks {
		text := c.text
		if c.isValue() {
			var next *chunk
			if i+1 < len(chunks) {
				next = &chunks[i+1]
			}
			var err error
			if text, err = placeInURL(address.String(), c, next); err != nil {
				return "", err
			}
		}
		address.WriteString(text)
	}
	return address.String(), nil
}

func placeInURL(before string, c chunk, next *chunk) (string, error) {
	if before == "" {
		return startOfURL(c, next)
	}
	if authority := inAuthority.FindStringSubmatch(before); authority != nil {
		return placeInHost(authority[1], c, next)
	}
	if strings.ContainsAny(before, "?#") {
		return escapeURL(c.text), nil
	}
	// Browsers drop or climb such a segment, however it is escaped.
	segment := before[strings.LastIndexAny(before, `/\`)+1:] + c.text
	closed := next == nil || next.isValue() || strings.ContainsAny(next.text[:1], `/\?#.`)
	if closed && (segment == "." || segment == "..") {
		return "", c.refuse("is only dots, which would lead to another path; give it a real value")
	}
	if segment == "" && (next == nil || !next.isValue() && closed) {
		return "", c.refuse("is empty, which would lead to another path; give it a value")
	}
	return escapeURL(c.text), nil
}

// startOfURL takes a value as the address itself, or as its beginning. The allowed origins govern where it may lead.
func startOfURL(c chunk, next *chunk) (string, error) {
	text := strings.TrimSpace(c.text)
	switch {
	case text == "":
		return "", c.refuse("is empty; give it an address")
	case next == nil || next.isValue():
		return text, nil
	case strings.Contains(text, "#") || strings.Contains(text, "?") && !strings.HasPrefix(next.text, "&") && !strings.HasPrefix(next.text, "#"):
		return "", c.refuse("starts an address, so it cannot hold ? or #; take them out")
	case strings.HasPrefix(next.text, "/"):
		return strings.TrimRight(text, "/"), nil
	}
	return text, nil
}

func placeInHost(authority string, c chunk, next *chunk) (string, error) {
	endsHost := next == nil || !next.isValue() && strings.ContainsAny(next.text[:1], `/?#`)
	allowed := hostLabel
	switch {
	case authority != "" && endsHost && strings.HasPrefix(c.text, "/"):
		return escapePath(c.text), nil
	case c.secret:
		return "", c.refuse("is a secret, so it cannot be part of a host name, which name servers see")
	case strings.HasSuffix(authority, ":"):
		allowed = digits
	case authority == "" && endsHost:
		allowed = hostAndPort
	case authority == "" || strings.HasSuffix(authority, "."):
		allowed = hostLabels
	case next == nil:
		return "", c.refuse("follows the host, so it must start with /")
	}
	if !allowed.MatchString(c.text) {
		return "", c.refuse("is part of the host, and its value cannot be; give only letters, digits and hyphens, or digits for a port")
	}
	return c.text, nil
}

// escapePath keeps the slashes of a value that stands for the whole path.
func escapePath(path string) string {
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		segments[i] = escapeURL(segment)
	}
	return strings.Join(segments, "/")
}

// escapeURL leaves only the characters that mean nothing in any part of an address.
func escapeURL(text string) string {
	return strings.ReplaceAll(url.QueryEscape(text), "+", "%20")
}

package recording

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/origin"
)

var (
	// addressRoot matches the scheme, any user and password, and the host.
	addressRoot      = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9+.-]*://)([^/?#]*@)?([^/?#]*)`)
	addressParameter = regexp.MustCompile(`[?&#;]([^?&#;=/]+)=([^&#;]+)`)
	credentialKey    = regexp.MustCompile(`(?i)^(key|code|auth|jwt|sid|ticket)$|(sig|signature|token|sess(ion)?(_?id)?|access_?key_?id)$`)
)

func hasAddress(step *v1alpha1.Step) bool {
	return step.Action == v1alpha1.ActionGoto || step.Action == v1alpha1.ActionNewTab || step.Action == v1alpha1.ActionDownload
}

// credentialIn returns the secret that a match of addressParameter holds, or nil.
func (c *compiler) credentialIn(key, value string) *input {
	if !credentialKey.MatchString(key) && !looksSecret(key) {
		return nil
	}
	if decoded, err := url.QueryUnescape(value); err == nil {
		value = decoded
	}
	return c.add(input{value: value, labels: []string{key}, fallback: "token", secret: true})
}

// findCredentials makes the credentials of an address known, so that their echoes are found in other steps.
func (c *compiler) findCredentials(address string) {
	for _, match := range addressParameter.FindAllStringSubmatch(address, -1) {
		c.credentialIn(match[1], match[2])
	}
	if root := addressRoot.FindStringSubmatch(address); root != nil {
		_, password, _ := strings.Cut(strings.TrimSuffix(root[2], "@"), ":")
		c.credentialIn("password", password)
	}
}

// address makes a template of an address. Its host stays as it is, since the hosts say where a Run may go.
func (c *compiler) address(address string) string {
	var out strings.Builder
	if root := addressRoot.FindStringSubmatch(address); root != nil {
		address = address[len(root[0]):]
		for _, e := range c.echoesIn(root[3], place{}) {
			c.warnings = append(c.warnings, c.note("the value of %s is also a part of the site's name, which stays in the manifests", e.input.name))
		}
		if root[2] == "" {
			out.WriteString(asTemplate(root[0]))
		} else {
			// A template cannot put a secret before the host, so the secret takes the host in.
			in := c.add(input{value: root[0], fallback: "site_with_credentials", secret: true})
			out.WriteString(c.use(in, ""))
			c.warnings = append(c.warnings, c.note("the address holds credentials; give %s as %sUSER:PASSWORD@%s", in.name, root[1], root[3]))
		}
	}
	done := 0
	for _, at := range addressParameter.FindAllStringSubmatchIndex(address, -1) {
		// A parameter's name is the site's own word.
		out.WriteString(c.text(address[done:at[2]], place{syntax: addressText}) + asTemplate(address[at[2]:at[3]]))
		done = at[3]
		if in := c.credentialIn(address[at[2]:at[3]], address[at[4]:at[5]]); in != nil {
			out.WriteString("=" + c.use(in, ""))
			done = at[5]
		}
	}
	return out.String() + c.text(address[done:], place{syntax: addressText})
}

// allow notes the origin of an address that the recording was at.
func (c *compiler) allow(address string) {
	root := addressRoot.FindStringSubmatch(address)
	if root == nil {
		return
	}
	switch site := root[1] + root[3]; {
	case origin.Forbidden(site):
		c.refuse("a Run may go only to http and https addresses that are not link-local; take this step out, or serve the page")
	case !slices.Contains(c.origins, origin.Of(site)):
		c.origins = append(c.origins, origin.Of(site))
	}
}

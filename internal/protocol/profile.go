package protocol

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"rote.dev/rote/internal/origin"
	"rote.dev/rote/internal/secret"
)

// MaxProfileBytes is the most that a Profile may have, as JSON.
const MaxProfileBytes = 1 << 20

// Profile is what a browser keeps of a sign-in. It has the shape of Playwright's storage state.
type Profile struct {
	Cookies []Cookie  `json:"cookies"`
	Origins []Storage `json:"origins"`
}

// String keeps the values out of logs and errors.
func (p *Profile) String() string {
	return fmt.Sprintf("cookies: %d, origins with local storage: %d", len(p.Cookies), len(p.Origins))
}

// Cookie is one cookie. A Domain with a leading dot covers subdomains.
type Cookie struct {
	Name   string `json:"name"`
	Value  string `json:"value"`
	Domain string `json:"domain"`
	Path   string `json:"path"`
	// Expires is in Unix time, and not positive for a cookie that is not persistent.
	Expires  float64 `json:"expires"`
	HTTPOnly bool    `json:"httpOnly"`
	Secure   bool    `json:"secure"`
	SameSite string  `json:"sameSite,omitempty"`
	// PartitionKey is the top-level site of a partitioned cookie.
	PartitionKey string `json:"partitionKey,omitempty"`
	CrossSite    *bool  `json:"_crHasCrossSiteAncestor,omitempty"`
}

// Storage is the local storage of one origin.
type Storage struct {
	Origin string        `json:"origin"`
	Items  []StorageItem `json:"localStorage"`
}

// StorageItem is one entry of a Storage.
type StorageItem struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// ParseProfile reads a storage-state file. Its errors never quote it.
func ParseProfile(file []byte) (*Profile, error) {
	if len(file) > MaxProfileBytes {
		return nil, fmt.Errorf("it exceeds %d MiB; remove the sites that the flow does not need", MaxProfileBytes>>20)
	}
	p := &Profile{}
	if json.Unmarshal(bytes.TrimPrefix(file, []byte("\ufeff")), p) != nil || p.Cookies == nil && p.Origins == nil {
		return nil, errors.New("it is not a storage-state file, which is JSON with cookies and origins; make one with: playwright open --save-storage=state.json")
	}
	return p, nil
}

// Within returns the part of the Profile that belongs to a set of sites.
func (p *Profile) Within(set origin.Set) *Profile {
	return &Profile{
		Cookies: slices.DeleteFunc(slices.Clone(p.Cookies), func(c Cookie) bool {
			// A partitioned cookie is sent only beneath its top-level site, whoever set it.
			if _, site, partitioned := strings.Cut(c.PartitionKey, "://"); partitioned {
				return !reaches("."+site, set)
			}
			return !reaches(c.Domain, set)
		}),
		Origins: slices.DeleteFunc(slices.Clone(p.Origins), func(s Storage) bool { return len(s.Items) == 0 || !set.Allows(s.Origin) }),
	}
}

// reaches reports whether a cookie of the domain is sent to some place in the set. Cookies know no ports.
func reaches(domain string, set origin.Set) bool {
	host, wide := strings.CutPrefix(strings.ToLower(domain), ".")
	return set.Allows("https://"+host) || set.Allows("http://"+host) || slices.ContainsFunc(set.Origins, func(o string) bool {
		u, err := url.Parse(o)
		return err == nil && (u.Hostname() == strings.Trim(host, "[]") || wide && strings.HasSuffix(u.Hostname(), "."+host))
	})
}

var tokenName = regexp.MustCompile(`(?i)sess|token|auth|sid|jwt|bearer|remember`)

// Tokens returns the values that may be credentials. The others, such as a language, are words that a page may well show.
func (p *Profile) Tokens() (tokens []secret.Value) {
	const shortest, longest, most = 12, 4 << 10, 100
	add := func(likely bool, text string) {
		if likely && len(text) >= shortest && len(text) <= longest && len(tokens) < most {
			tokens = append(tokens, secret.Value{Name: "profile", Text: text})
		}
	}
	for _, c := range p.Cookies {
		add(c.HTTPOnly || tokenName.MatchString(c.Name), c.Value)
	}
	for _, storage := range p.Origins {
		for _, item := range storage.Items {
			add(tokenName.MatchString(item.Name), item.Value)
		}
	}
	return tokens
}

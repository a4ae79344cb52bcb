package origin

import (
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for list, want := range map[string]string{
		"HTTPS://Example.COM:443/, http://a.test:8080\r\nhttps://*.b.test": "https://example.com, http://a.test:8080, https://*.b.test",
		"https://bücher.example.":   "https://xn--bcher-kva.example",
		"http://[2001:DB8::0:1]:80": "http://[2001:db8::1]",
		"https://a.test:0443":       "https://a.test",
		" ":                         "",
	} {
		if set, err := ParseList(list); err != nil || set.String() != want {
			t.Errorf("%q: got %q, %v; want %q", list, set, err, want)
		}
	}
	for _, text := range []string{
		"example.com", "*", "https://*", "https://*.com", "https://*.co.uk", "https://a.*.test", "ftp://a.test",
		"https://a.test/login", "https://a.test?q", "https://me@a.test", "http://3221225985", "https://a.test:70000",
	} {
		if set, err := Parse(text); err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("%q: got %q, %v; want an error that names it", text, set, err)
		}
	}
}

func TestAllows(t *testing.T) {
	set, err := Parse("https://pay.test", "https://*.cdn.test")
	if err != nil {
		t.Fatal(err)
	}
	set.Sites = []string{Site("https://www.shop.co.uk/a"), Site("https://me.github.io"), Site("http://192.0.2.1:81")}
	for address, want := range map[string]bool{
		"http://a.b.SHOP.co.uk:8080/%zz":  true,
		"https://other.co.uk":             false,
		"https://myshop.co.uk":            false,
		"https://you.github.io":           false,
		"http://192.0.2.1:82":             true,
		"http://198.51.2.1":               false,
		"https://pay.test:443/x?y#z":      true,
		"http://pay.test":                 false,
		"https://pay.test:8443":           false,
		"https://a.pay.test":              false,
		"https://pay.test.other.test":     false,
		"https://pay.test@other.test":     false,
		`https://other.test\@pay.test`:    false,
		"https://other.test#@pay.test":    false,
		"https://a.b.cdn.test":            true,
		"https://cdn.test":                false,
		"data:text/html,https://pay.test": false,
		"":                                false,
	} {
		if got := set.Allows(address); got != want {
			t.Errorf("%q: got %t", address, got)
		}
		if (Set{}).Allows(address) {
			t.Errorf("the zero Set allows %q", address)
		}
	}
}

func TestForbidden(t *testing.T) {
	for address, want := range map[string]bool{
		"https://example.com":         false,
		"http://localhost:8080":       false,
		"http://169.254.7.7":          true,
		"http://[::ffff:169.254.7.7]": true,
		"http://[fe80::7]":            true,
		"http://0xa9.254.7.7":         true,
		"http://１６９.２５４.７.７":          true,
		"file:///tmp/a":               true,
		"javascript:1":                true,
	} {
		if got := Forbidden(address); got != want {
			t.Errorf("%q: got %t", address, got)
		}
	}
}

func FuzzOfIsCanonical(f *testing.F) {
	for _, address := range []string{"HTTP://A.test.:80/x", "https://[::1]:1", "http://é.test", "http://a..", "http://\u00ad/"} {
		f.Add(address)
	}
	f.Fuzz(func(t *testing.T, address string) {
		if once := Of(address); Of(once) != once {
			t.Errorf("%q gives %q, which gives %q", address, once, Of(once))
		}
	})
}

package webhook

import (
	"net/netip"
	"strings"
	"testing"
)

// These tests judge addresses, and connect to none.

func TestWhatIsInReach(t *testing.T) {
	const anyHost = "hooks.example.com"
	for _, c := range []struct {
		allow, host, addresses string
		refusedAs              class
	}{
		{"", anyHost, "93.184.216.34 172.32.0.1 2606:4700::1111 ::ffff:93.184.216.34 64:ff9b::5db8:d822", ""},
		{"", anyHost, "127.0.0.1 127.9.9.9 ::1 ::ffff:127.0.0.1 64:ff9b::7f00:1 2002:7f00:1::", loopback},
		{"", anyHost, "10.96.0.1 172.31.0.1 192.168.1.1 100.64.0.1 240.0.0.1 fd12::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:c0a8:101::1", private},
		{"", anyHost, "169.254.169.254 ::ffff:169.254.169.254 64:ff9b::a9fe:a9fe fe80::1%eth0 0.0.0.0 :: ::7f00:1 ::ffff:0:a00:1 64:ff9b:1::a00:1 " +
			"2001::1 fec0::1 ff02::1 224.0.0.1 255.255.255.255 168.63.129.16 100.100.100.200 fd00:ec2::254", special},
		{"", "api.billing.svc", "93.184.216.34", cluster},
		{"", "API.billing.svc.cluster.local.", "93.184.216.34", cluster},
		{"", "api", "93.184.216.34", cluster},
		{"", anyHost, "34.118.224.1", cluster},
		{"", "2606:4700::1111", "2606:4700::1111", ""},
		{"10.20.0.0/16 ::1 34.118.224.1", anyHost, "10.20.3.4 ::ffff:10.20.3.4 ::1 34.118.224.1", ""},
		{"10.20.0.0/16", anyHost, "10.21.0.1", private},
		{"0.0.0.0/0 ::/0 fc00::/7 100.64.0.0/10", anyHost, "169.254.169.254 fd00:ec2::254 100.100.100.200 fe80::1 0.0.0.0", special},
		{"169.254.7.0/24", anyHost, "169.254.7.7", ""},
		{"*.billing.svc Hooks.Example.com.", "api.billing.svc", "10.96.0.7 93.184.216.34", ""},
		{"*.billing.svc Hooks.Example.com.", anyHost, "10.96.0.7", ""},
		{"*.billing.svc", "notbilling.svc", "10.96.0.7", private},
		{"example.com", anyHost, "10.96.0.7", private},
		{"*.billing.svc", "api.billing.svc", "127.0.0.1", loopback},
		{"*.billing.svc", "api.billing.svc", "169.254.169.254", special},
		{"localhost", "localhost", "127.0.0.1", ""},
	} {
		reach, err := ParseReach(strings.Fields(c.allow), []string{"34.118.224.0/20"})
		if err != nil {
			t.Fatal(err)
		}
		for address := range strings.FieldsSeq(c.addresses) {
			err := reach.check(c.host, netip.MustParseAddr(address))
			if (err == nil) != (c.refusedAs == "") || err != nil && !strings.Contains(err.Error(), "the "+string(c.refusedAs)+" address") {
				t.Errorf("%s at %s, allowing %q: got %v, want refused as %q", c.host, address, c.allow, err, c.refusedAs)
			}
		}
	}
}

func TestBadEntriesAreNamed(t *testing.T) {
	for _, entry := range []string{"", "*", "*.", "10.0.0.0/33", "10.0.0", "https://a.test", "a.test:443", "a.*.test", "fe80::1%eth0", "::ffff:10.0.0.0/104"} {
		if _, err := ParseReach([]string{entry}, nil); err == nil || !strings.Contains(err.Error(), `"`+entry+`"`) {
			t.Errorf("%q: got %v", entry, err)
		}
	}
	if _, err := ParseReach(nil, []string{"a.test"}); err == nil {
		t.Error("a name was taken for a range")
	}
}

func FuzzNoNameOpensALinkLocalAddress(f *testing.F) {
	f.Add("*.svc", "a.svc")
	f.Add("0.0.0.0/0", "localhost")
	f.Fuzz(func(t *testing.T, entry, host string) {
		reach, err := ParseReach([]string{entry}, nil)
		if err == nil && !strings.Contains(entry, "169.254.") && !strings.Contains(entry, ":") && reach.check(host, netip.MustParseAddr("169.254.1.1")) == nil {
			t.Errorf("%q lets %q through", entry, host)
		}
	})
}

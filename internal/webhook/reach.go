package webhook

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
	"syscall"

	"k8s.io/apimachinery/pkg/util/validation"
)

// Reach says where webhooks may go. The zero value allows public addresses only.
type Reach struct {
	ranges []netip.Prefix
	// names are host names, or with a leading dot all the names under one.
	names []string
	// internal are public ranges that count as private.
	internal []netip.Prefix
}

// ParseReach reads an allow-list of addresses, CIDR ranges, host names and *.domains, and the public ranges
// that are to count as private.
func ParseReach(allow, internal []string) (reach Reach, err error) {
	for _, entry := range allow {
		name, under := strings.CutPrefix(canonicalName(entry), "*.")
		switch prefix, ok := parseRange(entry); {
		case ok:
			reach.ranges = append(reach.ranges, prefix)
		case len(validation.IsDNS1123Subdomain(name)) > 0 || strings.Trim(name, "0123456789.") == "":
			return Reach{}, fmt.Errorf("%q cannot be allowed; give an address, a range such as 10.20.0.0/16, a host name, or *.domain, with no scheme or port", entry)
		case under:
			reach.names = append(reach.names, "."+name)
		default:
			reach.names = append(reach.names, name)
		}
	}
	for _, entry := range internal {
		prefix, ok := parseRange(entry)
		if !ok {
			return Reach{}, fmt.Errorf("%q cannot count as internal; give an address, or a range such as 34.118.224.0/20", entry)
		}
		reach.internal = append(reach.internal, prefix)
	}
	return reach, nil
}

// OwnNetwork is the Reach of a person's own machine, which includes itself and private networks.
func OwnNetwork() Reach { return Reach{ranges: slices.Concat(ranges[loopback], ranges[private])} }

func parseRange(text string) (netip.Prefix, bool) {
	if address, err := netip.ParseAddr(text); err == nil {
		return netip.PrefixFrom(address.Unmap(), address.Unmap().BitLen()), address.Zone() == ""
	}
	prefix, err := netip.ParsePrefix(text)
	return prefix, err == nil && !prefix.Addr().Is4In6()
}

func canonicalName(host string) string { return strings.TrimSuffix(strings.ToLower(host), ".") }

// class is a kind of address, as a message calls it.
type class string

const (
	public   class = "public"
	loopback class = "loopback"
	private  class = "private"
	cluster  class = "cluster-internal"
	// special has link-local addresses, the other homes of cloud metadata services, and all that is reserved.
	special class = "link-local or reserved"
)

func prefixes(list string) (parsed []netip.Prefix) {
	for text := range strings.FieldsSeq(list) {
		parsed = append(parsed, netip.MustParsePrefix(text))
	}
	return parsed
}

var (
	ranges = map[class][]netip.Prefix{
		loopback: prefixes("127.0.0.0/8 ::1/128"),
		private:  prefixes("10.0.0.0/8 100.64.0.0/10 172.16.0.0/12 192.168.0.0/16 198.18.0.0/15 240.0.0.0/4 fc00::/7"),
		special: prefixes(`0.0.0.0/8 100.100.100.200/32 168.63.129.16/32 169.254.0.0/16 192.0.0.0/24 192.0.2.0/24 192.88.99.0/24 198.51.100.0/24
			203.0.113.0/24 224.0.0.0/4 255.255.255.255/32 2001::/23 2001:db8::/32 3fff::/20 fd00:ec2::/32 fd20:ce::254/128`),
	}
	globalUnicast = netip.MustParsePrefix("2000::/3")
	nat64         = netip.MustParsePrefix("64:ff9b::/96")
	sixToFour     = netip.MustParsePrefix("2002::/16")
)

func within(list []netip.Prefix, address netip.Addr) bool {
	return slices.ContainsFunc(list, func(p netip.Prefix) bool { return p.Contains(address) })
}

// destination returns the IPv4 address that a mapped or translated one leads to, and any other as it is.
func destination(address netip.Addr) netip.Addr {
	address = address.WithZone("").Unmap()
	switch octets := address.As16(); {
	case nat64.Contains(address):
		return netip.AddrFrom4([4]byte(octets[12:]))
	case sixToFour.Contains(address):
		return netip.AddrFrom4([4]byte(octets[2:6]))
	}
	return address
}

func (r Reach) classify(host string, address netip.Addr) class {
	for _, kind := range []class{special, loopback, private} {
		if within(ranges[kind], address) {
			return kind
		}
	}
	switch {
	case !address.Is4() && !globalUnicast.Contains(address):
		return special
	case within(r.internal, address) || internalName(host):
		return cluster
	}
	return public
}

// internalName tells a cluster's own names, since some clusters give their Services public addresses.
func internalName(host string) bool {
	if _, err := netip.ParseAddr(host); err == nil {
		return false
	}
	labels := strings.Split(host, ".")
	return len(labels) == 1 || slices.Contains([]string{"svc", "local", "internal"}, labels[len(labels)-1]) || host == "kubernetes.default"
}

// refusal is the error of an address that is out of reach.
type refusal string

func (r refusal) Error() string { return string(r) }

// check says why a host, at one of its addresses, is out of reach.
func (r Reach) check(host string, address netip.Addr) error {
	host, address = canonicalName(host), destination(address)
	kind := r.classify(host, address)
	named := slices.ContainsFunc(r.names, func(name string) bool { return host == name || name[0] == '.' && strings.HasSuffix(host, name) })
	switch {
	case kind == public:
	// A wide range, such as fc00::/7, is not meant to take in a metadata service.
	case kind == special && slices.ContainsFunc(r.ranges, func(p netip.Prefix) bool {
		return p.Contains(address) && r.classify(host, p.Masked().Addr()) == special && p.Bits() >= 8
	}):
	case kind != special && within(r.ranges, address):
	// Whoever owns a Service can point its name anywhere, so a name opens neither the manager's own pod nor its node.
	case named && (kind == private || kind == cluster || kind == loopback && host == "localhost"):
	default:
		return refusal(fmt.Sprintf("%s is at the %s address %s, which is not on the allow-list; the operator can add it to the chart's webhooks.allow", host, kind, address))
	}
	return nil
}

// dial checks each address just before it connects, so a name cannot lead to one place when checked and another when used.
func (r Reach) dial(ctx context.Context, network, hostPort string) (net.Conn, error) {
	host, _, err := net.SplitHostPort(hostPort)
	if err != nil {
		return nil, err
	}
	dialer := net.Dialer{Control: func(_, resolved string, _ syscall.RawConn) error {
		address, err := netip.ParseAddrPort(resolved)
		if err != nil {
			return err
		}
		return r.check(host, address.Addr())
	}}
	return dialer.DialContext(ctx, network, hostPort)
}

package protocol

import (
	"strconv"
	"strings"
	"time"

	"rote.dev/rote/api/v1alpha1"
)

// The gateway's calls for people. Each is a GET under PathRuns + <namespace>/<name>, with HeaderTicket.
const (
	PathRuns      = "/v1/runs/"
	PathArtifacts = "/artifacts" // the names and sizes out
	PathArtifact  = "/artifact"  // the parameters name, offset and length in, the bytes out
	PathLive      = "/live"      // a WebSocket
	// HeaderTicket holds the secret of a Ticket.
	HeaderTicket = "Rote-Ticket"
	// HeaderGateway marks the gateway's own answers, apart from those of the API server in front of it.
	HeaderGateway = "Rote-Gateway"
)

// The scopes of a Ticket. Each is also the verb on runs that it takes to write one.
const (
	// ScopeInspect reads artifacts, and watches.
	ScopeInspect = "inspect"
	// ScopeControl may also take the mouse and the keyboard.
	ScopeControl = "control"
)

const (
	// TicketPrefix starts the key of each annotation that is a Ticket. The admission policy knows it too.
	TicketPrefix = "ticket.rote.dev/"
	// TicketLifetime is how far ahead a Ticket is dated.
	TicketLifetime = time.Minute
	// maxTicketLifetime leaves room for clocks that differ.
	maxTicketLifetime = 2 * TicketLifetime
)

// Ticket is a person's leave to look into one Run, for a moment. It is an annotation on the Run, so that the
// API server decides who may have one, and the gateway needs to see nobody's credentials.
type Ticket struct {
	Scope  string
	Expiry time.Time
	// Holder is the person's user name.
	Holder string
}

// TicketKey is the annotation for a secret. It depends on the UID, so a copy on another Run opens nothing.
func TicketKey(run *v1alpha1.Run, secret string) string {
	return TicketPrefix + Hash("ticket", string(run.UID), secret)[:48]
}

// String gives the annotation's value.
func (t Ticket) String() string {
	return "v1 " + t.Scope + " " + strconv.FormatInt(t.Expiry.Unix(), 10) + " " + t.Holder
}

// ParseTicket reads an annotation's value, and reports whether it is a Ticket that holds now.
// One that is dated too far ahead does not.
func ParseTicket(value string, now time.Time) (Ticket, bool) {
	parts := strings.SplitN(value, " ", 4)
	if len(parts) != 4 || parts[0] != "v1" || (parts[1] != ScopeInspect && parts[1] != ScopeControl) || parts[3] == "" {
		return Ticket{}, false
	}
	seconds, err := strconv.ParseInt(parts[2], 10, 64)
	if err != nil || seconds <= now.Unix() || seconds > now.Add(maxTicketLifetime).Unix() {
		return Ticket{}, false
	}
	return Ticket{Scope: parts[1], Expiry: time.Unix(seconds, 0), Holder: parts[3]}, true
}

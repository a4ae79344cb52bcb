package protocol_test

import (
	"testing"
	"time"

	"rote.dev/rote/internal/protocol"
)

func FuzzParseTicket(f *testing.F) {
	now := time.Unix(1000, 0)
	for value, holds := range map[string]bool{
		"v1 inspect 1060 ann": true, "v1 control 1120 Ann van Dam": true,
		"v1 inspect 1000 ann": false, "v1 inspect 1121 ann": false, "v1 inspect 9223372036854775807 ann": false,
		"v2 inspect 1060 ann": false, "v1 approve 1060 ann": false, "v1 inspect 1060 ": false, "": false,
	} {
		if _, got := protocol.ParseTicket(value, now); got != holds {
			f.Errorf("%q holds: %t", value, got)
		}
		f.Add(value)
	}
	f.Fuzz(func(t *testing.T, value string) {
		if ticket, holds := protocol.ParseTicket(value, now); holds {
			again, _ := protocol.ParseTicket(ticket.String(), now)
			if left := ticket.Expiry.Sub(now); again != ticket || left <= 0 || left > 2*protocol.TicketLifetime {
				t.Errorf("%q gave %v, and then %v", value, ticket, again)
			}
		}
	})
}

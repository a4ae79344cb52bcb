package sdk

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/user"

	"github.com/coder/websocket"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/live"
)

// ErrNoStream says that a Run has no browser to show: it has not begun, has ended, or its runner cannot be reached.
var ErrNoStream = live.ErrNoStream

// endpointFile is in a Run's live folder, which only the state folder's owner can read.
const endpointFile = "endpoint.json"

// Live connects to the screen of a Run under way. docs/live.md describes the messages. The context bounds only the connecting.
func (c *Client) Live(ctx context.Context, run *v1alpha1.Run) (*websocket.Conn, error) {
	if run.Status.Phase.Finished() {
		return nil, fmt.Errorf("%w: Run %s has ended", ErrNoStream, run.Name)
	}
	return c.backend.live(ctx, run)
}

func (l local) live(ctx context.Context, run *v1alpha1.Run) (*websocket.Conn, error) {
	var endpoint live.Endpoint
	if found, err := l.state.readJSON(liveKey(run, endpointFile), &endpoint); err != nil {
		return nil, err
	} else if !found {
		return nil, fmt.Errorf("%w: Run %s has no browser at the moment", ErrNoStream, run.Name)
	}
	person := live.Person{Name: "the local user", MayControl: true}
	if current, err := user.Current(); err == nil {
		person.Name = current.Username
	}
	return live.Dial(ctx, endpoint, person)
}

// openDoor listens on loopback for one attempt, and leaves the address and a new key for the state folder's owner.
func (c *claim) openDoor() (live.Door, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return live.Door{}, err
	}
	key := make([]byte, live.KeySize)
	rand.Read(key)
	text, _ := json.Marshal(live.Endpoint{Address: listener.Addr().String(), Key: key}) // An Endpoint always encodes.
	// The file is of no use after a crash, so unlike the others it is not synced.
	name := c.state.Path(liveKey(c.run, endpointFile))
	if err = os.WriteFile(name+".new", text, 0o600); err == nil {
		err = os.Rename(name+".new", name)
	}
	if err != nil {
		return live.Door{}, errors.Join(err, listener.Close())
	}
	return live.Door{Listener: listener, Key: key}, nil
}

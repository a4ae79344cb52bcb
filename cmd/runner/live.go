package main

import (
	"fmt"
	"net"
	"os"

	"rote.dev/rote/internal/live"
)

// door listens on the pod's address for the manager, which has the same key. Without a key there is no live view.
func door(key []byte) func() (live.Door, error) {
	if len(key) == 0 {
		return nil
	}
	return func() (live.Door, error) {
		pod, _ := os.Hostname() // It only labels events in the trace.
		listener, err := net.Listen("tcp", fmt.Sprintf(":%d", live.Port))
		return live.Door{Listener: listener, Key: key, Pod: pod}, err
	}
}

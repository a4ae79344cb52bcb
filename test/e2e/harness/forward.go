//go:build e2e

package harness

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"os/exec"
	"sync"
)

// Tunnel reaches a port in the cluster from this process, through whichever pod has it now.
type Tunnel struct {
	// life ends kubectl, and running waits for that.
	life    context.Context
	running sync.WaitGroup
	args    []string

	mu      sync.Mutex
	address string
}

// Forward returns a Tunnel to a port of a Service or a Deployment, which lasts for the test.
func (n *Namespace) Forward(target string, port int) *Tunnel {
	n.tb.Helper()
	host(n.tb)
	t := &Tunnel{life: n.tb.Context(), args: []string{"port-forward", "--namespace=" + n.Name, "--address=127.0.0.1", target, fmt.Sprint(":", port)}}
	n.tb.Cleanup(t.running.Wait)
	return t
}

// Dial connects to the port. kubectl gives up when its pod goes, and is then started again.
func (t *Tunnel) Dial(ctx context.Context) (net.Conn, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	var dialer net.Dialer
	if t.address != "" {
		if conn, err := dialer.DialContext(ctx, "tcp", t.address); err == nil {
			return conn, nil
		}
	}
	forward := exec.CommandContext(t.life, "kubectl", t.args...)
	out, err := forward.StdoutPipe()
	if err == nil {
		err = forward.Start()
	}
	if err != nil {
		return nil, err
	}
	t.address = ""
	_, err = fmt.Fscanf(bufio.NewReader(out), "Forwarding from %s", &t.address)
	t.running.Go(func() {
		_, _ = io.Copy(io.Discard, out)
		_ = forward.Wait() // It never ends well.
	})
	if err != nil {
		return nil, fmt.Errorf("kubectl %s: %w", t.args, err)
	}
	return dialer.DialContext(ctx, "tcp", t.address)
}

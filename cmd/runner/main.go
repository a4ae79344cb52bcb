// Command runner carries out attempts of Runs, in a pod: the one that its Job was made for, or those that it is offered.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/protocol"
	"rote.dev/rote/internal/trace"
	"rote.dev/rote/runner"
)

// reportGrace is how long reporting goes on after SIGTERM. The kubelet kills the pod after 30s.
const reportGrace = 25 * time.Second

// A Run that fails is still a runner that did its job. The exit code is 1 only when no Result was handed in.
func main() {
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	began := time.Now()
	if err := hideMemory(); err != nil {
		return fmt.Errorf("hiding the runner's memory from Chrome: %w", err)
	}
	endpoint := protocol.Endpoint{URL: os.Getenv(protocol.EnvGatewayURL), Name: os.Getenv(protocol.EnvGatewayName), CA: os.Getenv(protocol.EnvGatewayCA)}
	// Steps stop when acting ends. Chrome and the calls to the gateway last until reporting does.
	acting, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	defer stop()
	reporting, giveUp := context.WithCancel(context.Background())
	defer giveUp()
	context.AfterFunc(acting, func() { time.AfterFunc(reportGrace, giveUp) })

	chrome := sync.OnceValues(func() (*browser.Chrome, error) { return browser.Launch(reporting, browser.Options{NoSandbox: true}) })
	go chrome() //nolint:errcheck // The runner gets the error when it asks for Chrome.
	defer func() {
		if started, err := chrome(); err == nil {
			_ = started.Close() // The pod is ending.
		}
	}()

	p := &process{acting: acting, reporting: reporting, stop: stop, chrome: chrome}
	if runs, err := strconv.Atoi(os.Getenv(protocol.EnvRuns)); err == nil {
		waiter, err := protocol.NewWaiter(endpoint, protocol.TokenFile)
		if err != nil {
			return err
		}
		return p.serve(waiter, runs)
	}
	client, err := protocol.NewClient(endpoint, os.Getenv(protocol.EnvRun), protocol.TokenFile)
	if err == nil {
		_, err = p.attempt(client, began, 0)
	}
	return err
}

// process is what outlasts an attempt.
type process struct {
	acting, reporting context.Context
	// stop ends acting, for good.
	stop   func()
	chrome func() (*browser.Chrome, error)
}

// attempt claims a Run, for which the pod has been ready since a time, and sends its progress once quiet has passed.
func (p *process) attempt(client *protocol.Client, ready time.Time, quiet time.Duration) (protocol.Result, error) {
	began := time.Now()
	acting, ended := context.WithCancel(p.acting)
	defer ended()
	work, err := client.Claim(acting)
	if err != nil {
		return protocol.Result{}, err
	}
	// The Run has not waited for a pod that was there first. Launched is cut to the second.
	if ready.Before(work.Launched) {
		work.Launched, ready = began, began
	}
	pod, _ := os.Hostname() // It only names the pod in the trace.
	stages := runner.WithStages(trace.Stage(trace.StagePod, work.Launched, ready, pod), trace.Stage(trace.StageClaim, began, time.Now(), ""))
	log.Printf("claimed Run %s/%s, in the mode %s", work.Run.Namespace, work.Run.Name, work.Mode)
	h := &host{Client: client, reporting: p.reporting}
	time.AfterFunc(quiet, func() {
		// Progress is refused after the verdict too, which is no reason to stop.
		if err := client.SendProgress(acting); err != nil && !h.judged.Load() {
			p.stop()
		}
	})
	result := explain(runner.Run(acting, work, h, stages, runner.WithLive(door(work.LiveKey)), runner.WithChrome(func(context.Context) (*browser.Chrome, error) { return p.chrome() })), cgroup)
	if result.Failure != nil {
		log.Printf("failed, %s: %s", result.Failure.Reason, result.Failure.Message)
	} else {
		log.Print("succeeded")
	}
	if err := client.Finish(p.reporting, result); err != nil {
		return result, fmt.Errorf("handing in the result: %w", err)
	}
	return result, nil
}

// host is the gateway's client, made to outlast SIGTERM.
type host struct {
	*protocol.Client
	reporting context.Context
	judged    atomic.Bool
}

func (h *host) Record(_ context.Context, verdict protocol.Result) error {
	h.judged.Store(true)
	return h.Client.Record(h.reporting, explain(verdict, cgroup))
}

func (h *host) Upload(_ context.Context, name string, body io.ReadSeeker, size int64) error {
	return h.Client.Upload(h.reporting, name, body, size)
}

func (h *host) Remember(_ context.Context, keys []string) error {
	return h.Client.Remember(h.reporting, keys)
}

// Command runner carries out one attempt of a Run, in a pod.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"sync"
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
	client, err := protocol.NewClient(protocol.Endpoint{
		URL: os.Getenv(protocol.EnvGatewayURL), Name: os.Getenv(protocol.EnvGatewayName), CA: os.Getenv(protocol.EnvGatewayCA),
	}, os.Getenv(protocol.EnvRun), protocol.TokenFile)
	if err != nil {
		return err
	}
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

	work, err := client.Claim(acting)
	if err != nil {
		return err
	}
	pod, _ := os.Hostname() // It only names the pod in the trace.
	stages := runner.WithStages(trace.Stage(trace.StagePod, work.Launched, began, pod), trace.Stage(trace.StageClaim, began, time.Now(), ""))
	log.Printf("claimed Run %s/%s, in the mode %s", work.Run.Namespace, work.Run.Name, work.Mode)
	go func() {
		if err := client.SendProgress(acting); err != nil {
			stop()
		}
	}()
	h := &host{Client: client, reporting: reporting}
	result := explain(runner.Run(acting, work, h, stages, runner.WithLive(door(work.LiveKey)), runner.WithChrome(func(context.Context) (*browser.Chrome, error) { return chrome() })), cgroup)
	if result.Failure != nil {
		log.Printf("failed, %s: %s", result.Failure.Reason, result.Failure.Message)
	} else {
		log.Print("succeeded")
	}
	if err := client.Finish(reporting, result); err != nil {
		return fmt.Errorf("handing in the result: %w", err)
	}
	return nil
}

// host is the gateway's client, made to outlast SIGTERM.
type host struct {
	*protocol.Client
	reporting context.Context
}

func (h *host) Record(_ context.Context, verdict protocol.Result) error {
	return h.Client.Record(h.reporting, explain(verdict, cgroup))
}

func (h *host) Upload(_ context.Context, name string, body io.ReadSeeker, size int64) error {
	return h.Client.Upload(h.reporting, name, body, size)
}

func (h *host) Remember(_ context.Context, keys []string) error {
	return h.Client.Remember(h.reporting, keys)
}

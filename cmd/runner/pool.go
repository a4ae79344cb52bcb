package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"time"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/browser"
	"rote.dev/rote/internal/protocol"
)

// quietStart spares the API server the progress of a Run that is over within it.
const quietStart = time.Second

// doubtful are the failures after which Chrome may not be as it was.
var doubtful = []v1alpha1.Reason{
	v1alpha1.ReasonBrowserFailed, v1alpha1.ReasonPageUnresponsive, v1alpha1.ReasonOutOfMemory,
	v1alpha1.ReasonDeadlineExceeded, v1alpha1.ReasonRunnerLost, v1alpha1.ReasonOutcomeUnknown,
}

// serve takes up to so many Runs, one after another. It asks for each only with a Chrome that is up and empty.
func (p *process) serve(waiter *protocol.Waiter, runs int) error {
	chrome, err := p.chrome()
	if err != nil {
		return err
	}
	waiting, stop := context.WithCancel(p.acting)
	defer stop()
	go func() {
		<-chrome.Exited()
		stop()
	}()
	for turn := 1; ; turn++ {
		ready := time.Now()
		client, err := waiter.Next(waiting)
		switch {
		case p.acting.Err() != nil:
			return nil
		case waiting.Err() != nil:
			return errors.New("the waiting runner's Chrome has exited")
		case err != nil:
			return err
		}
		result, err := p.attempt(client, ready, quietStart)
		if err != nil || turn >= runs {
			return err
		}
		if err := tidy(waiting, chrome, result); err != nil {
			log.Printf("taking no more Runs: %v", err)
			return nil
		}
	}
}

// tidy says why the process must not take another Run, if so.
func tidy(ctx context.Context, chrome *browser.Chrome, last protocol.Result) error {
	if last.Failure != nil && slices.Contains(doubtful, last.Failure.Reason) {
		return fmt.Errorf("the last one ended with %s", last.Failure.Reason)
	}
	if err := chrome.Tidy(ctx); err != nil {
		return err
	}
	// A download under way can outlast the removal of its Run's folder.
	left, err := filepath.Glob(filepath.Join(os.TempDir(), "rote-run-*"))
	for _, folder := range left {
		err = errors.Join(err, os.RemoveAll(folder))
	}
	return err
}

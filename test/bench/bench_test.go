// Package bench times replays beside hand-written Playwright, on the same Chrome and the same pages.
package bench

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"rote.dev/rote/internal/browser"
	"rote.dev/rote/test/site"
)

const rounds = 5

// flow is one job, written as a Script here and under the same name in playwright.mjs.
type flow struct {
	name  string
	pages site.Pages
	// steps is a YAML list that follows a goto of /.
	steps string
	// log is what the site must have seen, whoever drove the browser.
	log []string
}

const manifests = `apiVersion: rote.dev/v1alpha1
kind: Automation
metadata: {name: bench}
spec:
  scriptRef: {name: bench}
  policy: {approval: Allow}
---
apiVersion: rote.dev/v1alpha1
kind: Script
metadata: {name: bench}
spec:
  steps:
  - {action: goto, value: $SITE/}
`

// BenchmarkReplay reports medians of rounds that alternate between the two. The flow's clock is the
// site's, from its first request to its last log entry, so neither side is charged for starting.
func BenchmarkReplay(b *testing.B) {
	site.NeedPackages(b)
	chrome, err := browser.Find()
	if err != nil {
		b.Fatal(err)
	}
	rote := build(b)
	for _, f := range flows() {
		b.Run(f.name, func(b *testing.B) {
			s, dir := site.Serve(b, f.pages), b.TempDir()
			file := filepath.Join(dir, "bench.yaml")
			if err := os.WriteFile(file, []byte(s.Expand(manifests+f.steps)), 0o600); err != nil {
				b.Fatal(err)
			}
			compare(b, f, s, [2][]string{
				{rote, "run", "-f", file, "--state", filepath.Join(dir, "state")},
				{"node", "playwright.mjs", f.name, s.URL, chrome},
			})
		})
	}
}

func build(b *testing.B) string {
	rote := filepath.Join(b.TempDir(), "rote")
	if out, err := exec.CommandContext(b.Context(), "go", "build", "-o", rote, "rote.dev/rote/cmd/rote").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	return rote
}

func compare(b *testing.B, f flow, s *site.Site, commands [2][]string) {
	var flowMS, processMS [2][]float64
	var ratios []float64
	for round := range rounds {
		for side, command := range commands {
			began := time.Now()
			took := play(b, f, s, command, nil)
			processMS[side] = append(processMS[side], milliseconds(time.Since(began)))
			flowMS[side] = append(flowMS[side], milliseconds(took))
		}
		ratios = append(ratios, flowMS[1][round]/flowMS[0][round])
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(ratios), "x")
	for side, name := range []string{"rote", "playwright"} {
		b.ReportMetric(median(flowMS[side]), name+"-ms")
		b.ReportMetric(median(processMS[side]), name+"-process-ms")
		// Reading memory takes time of its own, so it has a round to itself.
		var peak float64
		play(b, f, s, commands[side], func(pid int) { peak = max(peak, treeMiB(pid)) })
		b.ReportMetric(peak, name+"-MiB")
	}
}

// play runs a command to its end, calling watch meanwhile, and returns the time by the site's clock.
func play(b *testing.B, f flow, s *site.Site, command []string, watch func(pid int)) time.Duration {
	var output bytes.Buffer
	cmd := exec.CommandContext(b.Context(), command[0], command[1:]...)
	cmd.Stdout, cmd.Stderr = &output, &output
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	done := make(chan error, 1)
	go func() { done <- cmd.Wait() }()
	for watch != nil && len(done) == 0 {
		watch(cmd.Process.Pid)
	}
	err := <-done
	log, took := s.Take()
	if err == nil && !slices.Equal(log, f.log) {
		err = fmt.Errorf("the site logged %.300q, want %.300q", log, f.log)
	}
	if err != nil {
		b.Fatalf("%s: %v\n%s", command[0], err, &output)
	}
	return took
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

package viewer

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/test/site"
)

// BenchmarkOpening times the pages in a new tab, from the address to the first rows drawn.
func BenchmarkOpening(b *testing.B) {
	const steps, runs = 1000, 10_000
	d := newDesk(b)
	counter := site.Serve(b, site.Pages{"/": `<button onclick="n.textContent++; console.log(n.textContent)">More</button><p id=n>0</p>`})
	long := d.run(scripted("long", `
  steps:
  - {action: goto, value: "`+counter.URL+`"}
  - {action: forEach, over: "[`+strings.Repeat("1,", steps/10-1)+`1]", as: pass, block: more}
  - {action: assert, target: {css: p}, expect: {text: none}, timeout: 100ms}
  blocks:
  - {name: more, steps: [`+strings.Repeat("{action: click, target: {role: button, name: More}},", 10)+`]}`), v1alpha1.PhaseFailed)
	for i := range runs - 1 {
		d.twin(long, fmt.Sprint("long-", i), func(run *v1alpha1.Run) {
			run.CreationTimestamp.Time = run.CreationTimestamp.Add(-time.Duration(i+1) * time.Minute)
		})
	}
	var medians map[string]float64
	for b.Loop() {
		if err := json.Unmarshal(d.browse("opening.mjs", map[string]any{"long": d.server.URL(long)}), &medians); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(0, "ns/op")
	for name, ms := range medians {
		b.ReportMetric(ms, name)
	}
}

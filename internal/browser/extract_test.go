package browser

import (
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"rote.dev/rote/api/v1alpha1"
	"rote.dev/rote/internal/extract"
)

func repeated(count int, format string) string {
	var html strings.Builder
	for i := range count {
		fmt.Fprintf(&html, format, i)
	}
	return html.String()
}

// BenchmarkLargePages times a step's look at a page that has loaded.
func BenchmarkLargePages(b *testing.B) {
	const row = `<tr><td>INV-%d<td><a href=/x>Acme</a><td>$1,200.50<td>2026-03-04<td><button>Open</button>`
	const cells = `fields: [{name: a, target: {css: "td:nth-child(1)"}}, {name: b, target: {css: a}, attribute: href},
  {name: c, target: {css: "td:nth-child(3)"}, type: money}, {name: d, target: {css: "td:nth-child(4)"}, type: date}, {name: e, target: {css: button}}]`
	const byRole = `fields: [{name: a, target: {role: cell, nth: 0}}, {name: b, target: {role: link}, attribute: href},
  {name: c, target: {role: cell, nth: 2}, type: money}, {name: d, target: {role: cell, nth: 3}, type: date}, {name: e, target: {role: button}}]`
	pages := []struct {
		html  string
		steps [][2]string
	}{
		{"<table>" + repeated(10_000, row), [][2]string{
			{"extract 10000 rows by css", "target: {css: tr}\n" + cells},
			{"extract 10000 rows by role", "target: {role: row}\n" + byRole},
		}},
		{"<table>" + repeated(5000, row), [][2]string{
			{"row of 5000", "target: {role: button, name: Open, within: [{role: row, hasText: INV-4321}]}"},
			{"row of 5000 by name", "target: {role: button, name: Open, within: [{role: row, name: INV-4321, match: contains}]}"},
		}},
		{"<table>" + repeated(5000, `<tr><td>INV-%d<td><x-b><template shadowrootmode=open><button>Open</button></template></x-b>`), [][2]string{
			{"row of 5000 with shadow roots", "target: {role: button, name: Open, within: [{role: row, hasText: INV-4321}]}"},
		}},
		{repeated(20_000, `<div><p>Item %d</p><a href=/x>More</a><button><span>Edit</span></button></div>`) + "<button>Save</button>", [][2]string{
			{"button among 100000", "target: {role: button, name: Save}"},
			{"text among 100000", "target: {text: Item 12345}"},
		}},
	}
	for _, page := range pages {
		bench := newBench(b, specimen{html: "<!doctype html>" + page.html})
		if err := bench.tab.Goto(bench.ctx, bench.specimens[0].URL); err != nil {
			b.Fatal(err)
		}
		for _, named := range page.steps {
			var step v1alpha1.Step
			if err := yaml.Unmarshal([]byte(named[1]), &step); err != nil {
				b.Fatal(err)
			}
			reader, _ := extract.New(step.Fields)
			q := Query{Target: step.Target, Need: NeedLook}
			b.Run(named[0], func(b *testing.B) {
				for b.Loop() {
					var err error
					if step.Fields == nil {
						_, err = bench.tab.Wait(bench.ctx, q, nil)
					} else {
						err = bench.tab.Extract(bench.ctx, Extraction{Query: q, Fields: step.Fields, All: true, Min: 10_000}, nil, func(table *extract.Table) error {
							_, err := reader.Read(table)
							return err
						})
					}
					if err != nil {
						b.Fatal(err)
					}
				}
			})
		}
		_ = bench.tab.browser.chrome.Close()
	}
}

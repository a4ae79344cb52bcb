package bench

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rote.dev/rote/test/site"
)

// BenchmarkSecret reports how many times as long a flow takes when the Run has a secret, so that its
// pictures are masked. The form has the secret typed into each of its text boxes.
func BenchmarkSecret(b *testing.B) {
	site.NeedPackages(b)
	rote := build(b)
	b.Setenv("ROTE_INPUT_WORD", "some text")
	declare := strings.NewReplacer("spec:\n", "spec:\n  inputs: [{name: word, secret: true}]\n", "value: some text", `value: "{{ word }}"`)
	for _, f := range []flow{form(), app(), table(), frames()} {
		b.Run(f.name, func(b *testing.B) {
			s, dir := site.Serve(b, f.pages), b.TempDir()
			var ms [2][]float64
			var ratios []float64
			for round := range 2*rounds - 1 {
				for side, text := range []string{manifests + f.steps, declare.Replace(manifests + f.steps)} {
					file := filepath.Join(dir, "bench.yaml")
					if err := os.WriteFile(file, []byte(s.Expand(text)), 0o600); err != nil {
						b.Fatal(err)
					}
					ms[side] = append(ms[side], milliseconds(play(b, f, s, []string{rote, "run", "-f", file, "--state", filepath.Join(dir, "state")}, nil)))
				}
				ratios = append(ratios, ms[1][round]/ms[0][round])
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(ratios), "x")
			b.ReportMetric(median(ms[0]), "plain-ms")
			b.ReportMetric(median(ms[1]), "secret-ms")
		})
	}
}

package script

import (
	"os"
	"regexp"
	"testing"
)

func TestTheManualsExamplesHold(t *testing.T) {
	manual, err := os.ReadFile("../../docs/expressions.md")
	if err != nil {
		t.Fatal(err)
	}
	examples := regexp.MustCompile("(?m)^\\| `([^`]+)` \\| `([^`]+)` \\|$").FindAllStringSubmatch(string(manual), -1)
	if len(examples) < 20 {
		t.Fatalf("found only %d examples", len(examples))
	}
	for _, example := range examples {
		if got, err := scopeOf(t, nil).Expand("{{ " + example[1] + " }}"); err != nil || got.Value != example[2] {
			t.Errorf("%s: got %q, %v; want %s", example[1], got.Value, err, example[2])
		}
	}
}

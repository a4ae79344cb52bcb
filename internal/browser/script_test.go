package browser

import (
	"regexp"
	"testing"
)

// The files share one scope, where a second function of a name silently replaces the first.
func TestNoFunctionOfThePageIsDeclaredTwice(t *testing.T) {
	seen := map[string]bool{}
	for _, found := range regexp.MustCompile(`(?m)^(?:async )?function\*? (\w+)`).FindAllStringSubmatch(worldScript(true).Source, -1) {
		if seen[found[1]] {
			t.Errorf("%s is declared twice", found[1])
		}
		seen[found[1]] = true
	}
	if !seen["locate"] {
		t.Error("no function was found")
	}
}

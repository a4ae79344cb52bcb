package plan

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestEveryReasonOfARunIsReserved(t *testing.T) {
	for _, name := range []string{"reasons.go", "conditions.go"} {
		source, err := os.ReadFile("../../api/v1alpha1/" + name)
		ofRuns, _, _ := strings.Cut(string(source), "// Reasons that appear only in conditions")
		found := regexp.MustCompile(`Reason = "(\w+)"`).FindAllStringSubmatch(ofRuns, -1)
		if len(found) == 0 {
			t.Fatalf("%s has no reasons (%v)", name, err)
		}
		for _, match := range found {
			if !isOwnReason(match[1]) {
				t.Errorf("an outcome could be named %s; add it to v1alpha1.OwnReasons", match[1])
			}
		}
	}
}

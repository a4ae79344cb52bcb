package manifest

import (
	"strings"

	"github.com/agext/levenshtein"
)

// suggest gives the cure for an unknown name: the known one that it is a slip of, or else all of them.
func suggest(name string, known []string) string {
	const longest = 64
	best, nearest := "", 2+min(len(name)/4, 1)
	for _, candidate := range known {
		if len(name) > longest {
			break
		}
		if distance := levenshtein.Distance(strings.ToLower(name), strings.ToLower(candidate), nil); distance < nearest {
			best, nearest = candidate, distance
		}
	}
	if best != "" {
		return "did you mean " + best + "?"
	}
	return "check its indentation, or use one of: " + strings.Join(known, ", ")
}

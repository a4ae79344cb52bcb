package heal

import (
	"fmt"
	"slices"
	"strings"
)

// confidence is a half at the least lead that is taken, and nears 1 as the lead grows.
func confidence(lead float64) float64 {
	return float64(int(100*lead/(lead+standard.lead))) / 100
}

var markNames = map[mark]string{
	markID: "id", markWeakID: "id", markField: "name attribute", markWeakField: "name attribute", markTestID: "test id",
	markPurpose: "autocomplete", markHint: "hint", markAddress: "address", markDirection: "direction", markClasses: "classes",
	markLabel: "label", markSection: "section", markRow: "row", markColumn: "column", markAnchor: "container", markBeside: "neighbours",
	markHolder: "container", markShape: "shape",
}

// String says what a candidate has in common with the fingerprint.
func (e *evidence) String() string {
	var same []string
	if e.same {
		same = append(same, "name")
	} else if e.alike {
		same = append(same, "meaning")
	}
	for _, m := range e.marks {
		if name := markNames[m.kind]; name != "" && m.share > 0.5 && !slices.Contains(same, name) {
			same = append(same, name)
		}
	}
	return fmt.Sprintf("it has the same %s", strings.Join(append(same, "page"), ", "))
}

package secret

import (
	"slices"
	"strings"
	"testing"
)

func TestAmong(t *testing.T) {
	r := NewRedactor(Value{Name: "card", Text: "4111111111111234"}, Value{Name: "phrase", Text: "red fox"}, Value{Name: "pin", Text: "42"})
	// A bar ends a text, and a star marks one that must be found.
	for _, marked := range []string{
		"Card|*4111 1111|*1111-1234|ends", "*41111111|/|*11111234", "a|*RED|*fox|b", "*r|*ed%20f||*ox", "pin|*42|x", "1420|red|dog|4111",
	} {
		texts := strings.Split(strings.ReplaceAll(marked, "*", ""), "|")
		var want []bool
		for text := range strings.SplitSeq(marked, "|") {
			want = append(want, strings.HasPrefix(text, "*"))
		}
		if got := r.Among(texts...); !slices.Equal(got, want) {
			t.Errorf("%s: got %v", marked, got)
		}
	}
}

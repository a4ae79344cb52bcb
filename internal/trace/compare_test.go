package trace

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// stepsOf makes a passed step of each letter.
func stepsOf(keys string) *Trace {
	t := &Trace{}
	for i, key := range strings.Split(keys, "") {
		t.Steps = append(t.Steps, Window{Step: i + 1, Key: key, Action: "click", Class: ClassPassed})
	}
	return t
}

func TestStepsAreAlignedAcrossWhatOneRunAdds(t *testing.T) {
	for _, c := range []struct{ a, b, want string }{
		{"abc", "abc", "==="},
		{"abc", "axbc", "=B=="},
		{"abcd", "ad", "=AA="},
		{"alllz", "alz", "==AA="},
		{"abz", "axyz", "=ABB="},
		{"abc", "", "AAA"},
		// With no key in common, the actions align them.
		{"ab", "xyz", "==B"},
	} {
		compared, got := Compare(stepsOf(c.a), stepsOf(c.b)), ""
		for _, row := range compared.Rows {
			got += map[[2]bool]string{{true, true}: "=", {true, false}: "A", {false, true}: "B"}[[2]bool{row.A != nil, row.B != nil}]
		}
		if got != c.want || compared.First != strings.IndexAny(c.want, "AB") {
			t.Errorf("%s and %s: got %s, first %d; want %s", c.a, c.b, got, compared.First, c.want)
		}
	}
}

func TestEveryStepIsInOneRowInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		keys := rapid.StringMatching(`[a-e]{0,20}`)
		a, b := stepsOf(keys.Draw(t, "a")), stepsOf(keys.Draw(t, "b"))
		var left, right []Window
		for _, row := range Compare(a, b).Rows {
			if row.A != nil {
				left = append(left, *row.A)
			}
			if row.B != nil {
				right = append(right, *row.B)
			}
		}
		same := func(x, y Window) bool { return x.Step == y.Step }
		if !slices.EqualFunc(left, a.Steps, same) || !slices.EqualFunc(right, b.Steps, same) {
			t.Fatalf("got %v and %v", left, right)
		}
	})
}

func TestOtherDataIsADifferenceAndAnotherPageADivergence(t *testing.T) {
	a, b := stepsOf("ab"), stepsOf("ab")
	a.Steps[0].Result, b.Steps[0].Result = &Result{URL: "https://shop.example/orders/12?q=a"}, &Result{URL: "https://shop.example/orders/13?q=b"}
	a.Steps[1].Result, b.Steps[1].Result = &Result{URL: "https://shop.example/pay"}, &Result{URL: "https://shop.example/login"}
	if c := Compare(a, b); c.First != 1 || len(c.Rows[0].Differences) != 1 {
		t.Errorf("got %+v", c)
	}
}

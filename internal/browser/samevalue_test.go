package browser

import "testing"

func TestSameValue(t *testing.T) {
	for _, c := range []struct {
		typed, got string
		same       bool
	}{
		{"Dear  sir\n", "dear sir", true},
		{"3025550100", "(302) 555-0100", true},
		{"302-555-0100", "+1 (302) 555-0100", true},
		{"de89370400440532013000", "DE89 3704 0044 0532 0130 00", true},
		{"09032026", "09/03/2026", true},
		{"1234.5", "$1,234.50", true},
		{"1234.5", "1.234,50 €", true},
		{"1234", "1,234.00", true},
		{"1,234", "1234", true},
		{"1234.5678", "1,234.56780", true},
		{"0.125", "0,125 %", true},
		{"", "(___) ___-____", true},
		{"", "0", false},
		{"12.50", "1250", false},
		{"1250", "12.50", false},
		{"0.125", "0125", false},
		{"3.14159", "314159", false},
		{"3.14159", "3.14", false},
		{"-3.14159", "3.14159", false},
		{"-5", "5", false},
		{"1234567890", "123456", false},
		{"3025550100", "(302) 555-010_", false},
		{"kim@example.com", "kimexample.com", false},
		{"O'Neil", "ONeil", false},
		{"Dover", "OldDover", false},
	} {
		if got := sameValue(c.typed, c.got); got != c.same {
			t.Errorf("sameValue(%q, %q) = %t", c.typed, c.got, got)
		}
	}
}

func FuzzSameValue(f *testing.F) {
	f.Add("1234.5678", "-,")
	f.Add("12.50", "$12.5")
	f.Fuzz(func(t *testing.T, typed, got string) {
		sameValue(typed, got)
		if !sameValue(typed, typed) {
			t.Errorf("%q differs from itself", typed)
		}
	})
}

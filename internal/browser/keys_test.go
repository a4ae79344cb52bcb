package browser

import (
	"slices"
	"strings"
	"testing"
)

func TestParseChord(t *testing.T) {
	for text, want := range map[string][]string{
		"Enter": {"Enter"}, "Tab": {"Tab"}, "Escape": {"Escape"}, "ArrowDown": {"ArrowDown"}, "Backspace": {"Backspace"}, "F5": {"F5"},
		"Space": {" "}, " ": {" "}, "KeyA": {"a"}, "Digit1": {"1"}, "A": {"A"}, "é": {"é"}, "+": {"+"},
		"Control++": {"Control", "+"}, "Control+Shift+Tab": {"Control", "Shift", "Tab"},
		"ControlOrMeta+a": {modifierName("ControlOrMeta"), "a"},
	} {
		chord, err := ParseChord(text)
		var got []string
		for _, key := range chord {
			got = append(got, key.Key)
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%q is %q (%v), want %q", text, got, err, want)
		}
	}
	for _, text := range []string{"", "hello", "enter", "Control+", "+a", "++", "Ctrl+a"} {
		if _, err := ParseChord(text); err == nil || !strings.Contains(err.Error(), "is not a key") {
			t.Errorf("%q gave %v, want a refusal", text, err)
		}
	}
}

func TestKeyCodes(t *testing.T) {
	for text, want := range map[string]int64{"Enter": 13, "Tab": 9, "Escape": 27, "ArrowDown": 40, "Backspace": 8, "Space": 32, "a": 65, "7": 55} {
		if chord, err := ParseChord(text); err != nil || chord[0].Windows != want {
			t.Errorf("%q is %v (%v), want the key code %d", text, chord, err, want)
		}
	}
}

func FuzzParseChord(f *testing.F) {
	f.Add("Control++")
	f.Add("++")
	f.Fuzz(func(t *testing.T, text string) {
		if chord, err := ParseChord(text); err == nil && chord.Key() == "" {
			t.Errorf("%q has no key", text)
		}
	})
}

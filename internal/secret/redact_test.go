package secret

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"net/url"
	"strings"
	"sync"
	"testing"
	"unicode"
	"unicode/utf16"

	"pgregory.net/rapid"
)

func of(text string) *Redactor { return NewRedactor(Value{Name: "pw", Text: text}) }

func TestString(t *testing.T) {
	for _, c := range []struct{ name, value, text, want string }{
		{"plain", "tulip-77", "a tulip-77 b tulip-77tulip-77", "a # b ##"},
		{"case", "Straße-Ω", "STRASSE-ω straße-Ω", "# #"},
		{"query", "a b&c/é", "?p=a+b%26c%2F%C3%A9&q=a%20b%26c/%E9", "?p=#&q=#"},
		{"twice encoded", "a b@cé", "a%2Bb%2540c%25C3%25A9", "#"},
		{"html", `<a&"é>`, "&lt;a&amp;&#34;&eacute;&#x3E; &amp;lt;a&amp;amp;&quot;é>", "# #"},
		{"json in html in json", `a"b&c`, `a\\\u0026quot;b\u0026amp;c`, "#"},
		{"javascript", "it's/😀", `it\'s\/\ud83d\ude00 \x69t's/\u{1F600}`, "# #"},
		{"looks escaped", "50%41&lt;", "50%41&lt; 50%2541%26lt%3B", "# #"},
		{"escape across its edge", "41bc%", "%41bc%41", "%#41"},
		{"white space", " two \n words\n", "two words, two&nbsp;\t words, twowords", "#, #, twowords"},
		{"base64", "tulip-77", "dHVsaXAtNzc= dHVsaXAtNzc%3D", "# #"},
		{"short", "42", `42 142 42nd a=42&b %2042 \n42`, `# 142 42nd a=#&b %20# \n#`},
		{"marker", "secret", "[secret pw] secret [secret other]", "# # [# other]"},
		{"template", "pw", "{{ pw }} pw", "{{ pw }} #"},
		{"overlapping itself", "abab", "xabababx", "x#x"},
		{"blank", " \n", "a \n b", "a \n b"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got, want := of(c.value).String(c.text), strings.ReplaceAll(c.want, "#", "[secret pw]"); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

func TestValuesThatOverlap(t *testing.T) {
	r := NewRedactor(Value{Name: "user", Text: "acme"}, Value{Name: "pw", Text: "my-acme-99"}, Value{Name: "pin", Text: "9912"})
	if got, want := r.String("acme my-acme-99 my-acme-9912"), "[secret user] [secret pw] [secret pw][secret pin]"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestJSON(t *testing.T) {
	for doc, want := range map[string]string{
		`{"1234": [1234, "a\"\u0031234"], "b": "\u00e9"}`: `{"[secret pw]": [1234, "a\"[secret pw]"], "b": "\u00e9"}`,
		`{"cut": "1234`: `"{\"cut\": \"[secret pw]"`,
	} {
		if got := string(of("1234").JSON([]byte(doc))); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestNilRedactsNothing(t *testing.T) {
	var r *Redactor
	r.Add(Value{Name: "pw", Text: "tulip"})
	if r.String("tulip") != "tulip" || string(r.JSON([]byte(`"tulip"`))) != `"tulip"` || r.Texts() != nil || NewRedactor().String("a") != "a" {
		t.Error("an empty Redactor changed something")
	}
}

func TestAddWhileInUse(t *testing.T) {
	r := NewRedactor()
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			v := Value{Name: "code", Text: fmt.Sprint("code-", i)}
			r.Add(v)
			r.Add(v)
			if got := r.String(v.Text); got != v.String() {
				t.Errorf("got %q", got)
			}
		})
	}
	group.Wait()
	if got := r.Texts(); len(got) != 8 {
		t.Errorf("got the texts %q, want 8", got)
	}
}

func TestValueIsNeverPrinted(t *testing.T) {
	v := Value{Name: "pw", Text: "tulip"}
	if got := fmt.Sprintf("%v %+v %#v %q", v, &v, []Value{v}, v); strings.Contains(got, v.Text) {
		t.Errorf("got %s", got)
	}
}

var values = rapid.StringMatching(`[a-zA-Z0-9%&\\+"<é😀][a-zA-Z0-9%&\\+"<é😀 ;#/'Ж]{4,20}[a-z%&\\]`).
	Filter(func(s string) bool { return len([]rune(strings.Join(strings.Fields(s), " "))) >= shortValue })

func TestAnyMixtureOfEscapes(t *testing.T) {
	escapes := []func(rune) string{
		func(r rune) string { return string(r) },
		func(r rune) string { return string(unicode.ToUpper(r)) },
		func(r rune) string { return url.QueryEscape(string(r)) },
		func(r rune) string { return url.QueryEscape(url.QueryEscape(string(r))) },
		func(r rune) string { return html.EscapeString(string(r)) },
		func(r rune) string { return fmt.Sprintf("&#%d;", r) },
		func(r rune) string { return fmt.Sprintf("&#x%X;", r) },
		func(r rune) (s string) {
			for _, unit := range utf16.Encode([]rune{r}) {
				s += fmt.Sprintf(`\u%04x`, unit)
			}
			return s
		},
	}
	rapid.Check(t, func(t *rapid.T) {
		value := values.Draw(t, "value")
		var text strings.Builder
		for _, char := range value {
			text.WriteString(rapid.SampledFrom(escapes).Draw(t, "escape")(char))
		}
		if got := of(value).String("« " + text.String() + " »"); got != "« [secret pw] »" {
			t.Fatalf("%q became %q", text.String(), got)
		}
	})
}

func TestBase64AtAnyAlignment(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value, before, after := values.Draw(t, "value"), rapid.String().Draw(t, "before"), rapid.String().Draw(t, "after")
		alphabet := rapid.SampledFrom([]*base64.Encoding{base64.StdEncoding, base64.RawURLEncoding}).Draw(t, "alphabet")
		text := url.QueryEscape(alphabet.EncodeToString([]byte(before + value + after)))
		if got := of(value).String(text); !strings.Contains(got, "[secret pw]") {
			t.Fatalf("%q stayed", got)
		}
	})
}

func FuzzRedactor(f *testing.F) {
	f.Add("tulip", `%25&#x;\u{\ud83d%C3&amp`, "[secret pw")
	f.Add(`\\\\`, `\\\\\\\`, "%e2%82")
	f.Add("a\xffb c", "\xc3", "{{ pw }}")
	f.Fuzz(func(t *testing.T, value, before, after string) {
		r := of(value)
		text := before + " " + value + " " + after
		got := r.String(text)
		holdsMarker := strings.Contains(text, "[secret pw]") || strings.Contains(text, "{{ pw }}")
		if strings.TrimSpace(value) != "" && !holdsMarker && !strings.Contains(got, "[secret pw]") {
			t.Errorf("%q stayed in %q", value, got)
		}
		for _, doc := range [][]byte{quote(text), []byte(text)} {
			if redacted := r.JSON(doc); !json.Valid(redacted) {
				t.Errorf("%q is not JSON", redacted)
			}
		}
	})
}

func BenchmarkString(b *testing.B) {
	for name, c := range map[string]struct{ value, unit string }{
		"page":      {"tulip-Marblewick-7731", `<td class="total"><a href="/pdf?m=2026-11&amp;to=a%20b">The invoice</a>`},
		"repeating": {strings.Repeat("a", 2000) + "b", "a"},
		"escapes":   {"tulip-Marblewick-7731", `\\%25&amp;`},
	} {
		b.Run(name, func(b *testing.B) {
			r, text := of(c.value), strings.Repeat(c.unit, 1<<20/len(c.unit))
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				r.String(text)
			}
		})
	}
}

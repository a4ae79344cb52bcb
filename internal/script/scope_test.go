package script

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"rote.dev/rote/internal/secret"
)

const password = "tulip&Marble wick/7731"

// scopeOf returns a Scope of these inputs, the secret "password", and a now of 31 March 2026.
func scopeOf(t interface{ Fatal(...any) }, inputs map[string]any) *Scope {
	raw := map[string]json.RawMessage{}
	for name, value := range inputs {
		raw[name], _ = json.Marshal(value)
	}
	now := time.Date(2026, 3, 31, 23, 5, 9, 0, time.FixedZone("", -5*3600))
	scope, err := NewScope(raw, []secret.Value{{Name: "password", Text: password}}, now)
	if err != nil {
		t.Fatal(err)
	}
	return scope
}

var sampleInputs = map[string]any{
	"month": "2026-11", "count": 2, "price": 19.99, "big": 1250000, "quantity": "3", "nothing": nil, "id": int64(9007199254740993),
	"rows": []any{map[string]any{"name": "a<b", "total": 0.1}, map[string]any{"name": "c", "total": 0.2}},
}

func TestExpand(t *testing.T) {
	scope := scopeOf(t, sampleInputs)
	for template, want := range map[string]string{
		"plain }} text":                                                 "plain }} text",
		"{{month}}/{{ count }}":                                         "2026-11/2",
		"{{ '{{' }} {{ \"}}\" }}":                                       "{{ }}",
		`{{ 'it\'s }}' }} {{ r'\' }}`:                                   `it's }} \`,
		`{{ '''a'}}''' }}`:                                              "a'}}",
		"{{ {'a': {'b': 1}}.a.b }}":                                     "1",
		"{{ {'a': {'b': 1}}}}":                                          `{"a":{"b":1}}`,
		"{{ big }} {{ big * 1.0 }} {{ id }}":                            "1250000 1250000 9007199254740993",
		"{{ 1e21 }} {{ 0.0000001 }}":                                    "1000000000000000000000 0.0000001",
		"{{ string(1250000.5) }}":                                       "1250000.5",
		"{{ 2 * 1.5 }} {{ count == 2.0 }}":                              "3 true",
		"{{ 2 == 2.0 }} {{ count < 2.5 }}":                              "true true",
		"{{ 2 in [2.0] }}":                                              "true",
		"{{ price * 3 }} {{ 0.1 + 0.2 }}":                               "59.97 0.3",
		"{{ 7 / 2 }} {{ 6 / 2 }} {{ -7 % 2}}":                           "3.5 3 -1",
		"{{ number(quantity) * price }}":                                "59.97",
		"{{ number('010') }}":                                           "10",
		"{{ rows[4 / 2 - 1].name }}":                                    "c",
		"{{ rows.map(r, r.total).sum() }}":                              "0.3",
		"{{ rows.map(r, r.name) }}":                                     `["a<b","c"]`,
		"{{ [1].map(password, password) }}":                             "[1]",
		"{{ rows[0].?missing.orValue('-') }}":                           "-",
		"{{ min([2, 1.5]) }} {{ max(['a', 'b']) }}":                     "1.5 b",
		"{{ round(2.5) }} {{ round(1.005, 2) }} {{ fixed(3, 2) }}":      "3 1.01 3.00",
		"{{ floor(-1.5) }} {{ ceil(1.2) }} {{ abs(-2) }}":               "-2 2 2",
		"{{ fixed(-0.001, 2) }}":                                        "0.00",
		"{{ month.split('-')[1] + month.upperAscii().substring(0,2) }}": "1120",
		"{{ regex.extract(month, '-([0-9]+)') }}":                       "11",
		"{{ now }}": "2026-03-31T23:05:09-05:00",
		"{{ now.formatDate('ddd D MMMM YYYY [at] h:mm A') }}":                   "Tue 31 March 2026 at 11:05 PM",
		"{{ now.addMonths(-1).formatDate('YYYY-MM-DD') }}":                      "2026-02-28",
		"{{ now.addDays(1).formatDate('YYYYMMDD') }}":                           "20260401",
		"{{ (now - duration('24h')).formatDate('D') }}":                         "30",
		"{{ parseDate(month).endOfMonth().formatDate('DD.MM.YY') }}":            "30.11.26",
		"{{ parseDate('5  nov 2026, Q1', 'D MMM YYYY, [Q1]').startOfMonth() }}": "2026-11-01T00:00:00Z",
		"{{ parseDate(month) > now }}":                                          "true",
	} {
		if got, err := scope.Expand(template); err != nil || got.Value != want || got.Shown != want {
			t.Errorf("%s: got %q, %v; want %q", template, got.Value, err, want)
		}
	}
}

func TestExpandSaysWhatIsWrong(t *testing.T) {
	scope := scopeOf(t, sampleInputs)
	for template, want := range map[string]string{
		"é {{ month":                    "the {{ at character 3 is never closed",
		"{{ 'a }}":                      "string that never ends",
		"{{ }}":                         "is empty",
		"{{ mnth }}":                    `"mnth" is not declared; add it to inputs, or use one of: big, count, id, month,`,
		"{{ 1 + mnth }}":                `"mnth" is not declared`,
		"{{ month + }}":                 "at column 8",
		"{{ month.shout() }}":           "there is no function 'shout'",
		"{{ password + '' }}":           "password is a secret",
		"{{ [password].map(x, x) }}":    "password is a secret",
		"{{ (password) }}":              "password is a secret",
		"{{ .password }}":               "password is a secret",
		"{{ quantity in [3] }}":         "cannot compare text and a number",
		"{{ nothing }}":                 "no value",
		"{{ quantity * 2 }}":            "cannot multiply text and a number",
		"{{ quantity != 3 }}":           "cannot compare text and a number",
		"{{ quantity > 2 }}":            "number(…)",
		"{{ 1 / 0.0 }}":                 "division by zero",
		"{{ 9223372036854775807 + 2 }}": "too large",
		"{{ number('1,250') }}":         "is not a number",
		"{{ max([]) }}":                 "empty list",
		"{{ rows[0].cost }}":            "no such key: cost",
		"{{ parseDate('31/02/2026', 'DD/MM/YYYY') }}":                             "is not a date of the form DD/MM/YYYY",
		"{{ parseDate('01/02/2026') }}":                                           "give its pattern",
		"{{ now.formatDate('%Y') }}":                                              "means nothing",
		"{{ now.formatDate('yyyy') }}":                                            "means nothing",
		"{{ " + strings.Repeat("(", 500) + "1" + strings.Repeat(")", 500) + " }}": "recursion",
		"{{ ['0123456789']" + strings.Repeat(".map(s, s+s)", 40) + " }}":          "operations",
		"{{ [[1]]" + strings.Repeat(".map(l, l+l)", 40) + " }}":                   "more than 1000000 values",
		"{{ [1]" + strings.Repeat(".map(l, [l,l])", 40) + " }}":                   "more than 1000000 values",
	} {
		if _, err := scope.Expand(template); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: got %v; want %q", template, err, want)
		}
	}
}

func TestASecretIsShownAsItsName(t *testing.T) {
	got, err := scopeOf(t, sampleInputs).Expand("{{password}} {{ month }} {{ password }}")
	if err != nil || got.Value != password+" 2026-11 "+password || got.Shown != "{{ password }} 2026-11 {{ password }}" || len(got.Secrets) != 1 {
		t.Errorf("got %#v, %v", got, err)
	}
	if printed := fmt.Sprint(got); strings.Contains(printed, password) {
		t.Errorf("printed as %s", printed)
	}
}

func TestHolds(t *testing.T) {
	scope := scopeOf(t, sampleInputs)
	scope.Set("file", map[string]any{"size": int64(10)})
	if holds, err := scope.Holds(" file.size > 9.5 && count == 2 "); !holds || err != nil {
		t.Errorf("got %v, %v", holds, err)
	}
	for _, condition := range []string{"month", "password"} {
		if _, err := scope.Holds(condition); err == nil {
			t.Errorf("%s passed as a condition", condition)
		}
	}
}

func TestBareNamesCompileNothing(t *testing.T) {
	programs.Clear()
	if _, err := scopeOf(t, sampleInputs).Expand("{{ month }} {{ password }} {{ now }} text"); err != nil || programs.Len() != 0 {
		t.Errorf("%d programs, error %v", programs.Len(), err)
	}
}

// hostile draws text that is rich in the characters of templates, selectors, regexes and addresses.
func hostile() *rapid.Generator[string] {
	return rapid.OneOf(rapid.String(), rapid.StringOf(rapid.RuneFrom([]rune("{}{}'\"\\/.?#&=%:@[]()*+|^$-, \n1aé"))))
}

func TestAValueIsNeverEvaluated(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := hostile().Draw(t, "value") + "{{ password }}"
		got, err := scopeOf(t, map[string]any{"v": value}).Expand("<{{ v }}|{{ v + '' }}>")
		if want := "<" + value + "|" + value + ">"; err != nil || got.Value != want || len(got.Secrets) > 0 {
			t.Fatalf("got %q, %v", got.Value, err)
		}
	})
}

func TestMoneyAddsUpToTheCent(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := rapid.IntRange(0, 1e9).Draw(t, "a"), rapid.IntRange(0, 1e9).Draw(t, "b")
		scope := scopeOf(t, map[string]any{"a": float64(a) / 100, "b": float64(b) / 100, "total": float64(a+3*b) / 100})
		if holds, err := scope.Holds("a + 3 * b == total && sum([a, b, b, b]) == total"); !holds {
			t.Fatalf("does not hold: %v", err)
		}
	})
}

func TestADateSurvivesItsPattern(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		date := time.Unix(rapid.Int64Range(0, 4e9).Draw(t, "seconds"), 0).UTC().Format(time.RFC3339)
		pattern := rapid.SampledFrom([]string{"YYYYMMDDHHmmss", "dddd, MMMM D, YYYY h:mm:ss A", "YYYY年M月D日 HH:mm:ssZ"}).Draw(t, "pattern")
		got, err := scopeOf(t, map[string]any{"d": date, "p": pattern}).Eval("parseDate(parseDate(d).formatDate(p), p)")
		if got != date {
			t.Fatalf("got %v, %v", got, err)
		}
	})
}

func FuzzParseTemplate(f *testing.F) {
	for _, seed := range []string{"a {{ b }} c", "{{ {'a': '}}'} }}", `{{ r'\' + """x""" }}`, "{{", "{{{}}}", `{{ '\`} {
		f.Add(seed)
	}
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
	f.Fuzz(func(t *testing.T, template string) {
		pieces, err := parseTemplate(template)
		if err != nil {
			return
		}
		var again strings.Builder
		for _, p := range pieces {
			switch {
			case p.text == "" || !p.expression && strings.Contains(p.text, "{{"):
				t.Fatalf("bad piece %+v", p)
			case p.expression:
				again.WriteString("{{" + p.text + "}}")
			default:
				again.WriteString(p.text)
			}
		}
		if squeeze(again.String()) != squeeze(template) {
			t.Fatalf("the pieces give %q", again.String())
		}
	})
}

func BenchmarkExpand(b *testing.B) {
	scope := scopeOf(b, sampleInputs)
	for name, template := range map[string]string{"name": "{{ month }}", "expression": "{{ price * count }}"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := scope.Expand(template); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

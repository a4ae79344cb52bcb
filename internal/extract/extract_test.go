package extract

import (
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"pgregory.net/rapid"

	"rote.dev/rote/api/v1alpha1"
)

// readColumn reads one field from several rows of a page in a language.
func readColumn(f v1alpha1.Field, lang string, texts ...string) ([]any, error) {
	reader, err := New([]v1alpha1.Field{f})
	if err != nil {
		return nil, err
	}
	table := &Table{Lang: lang}
	for _, text := range texts {
		table.Rows = append(table.Rows, []*string{&text})
	}
	rows, err := reader.Read(table)
	for i, row := range rows {
		rows[i] = row.(map[string]any)[f.Name]
	}
	return rows, err
}

// check takes each text's value, or the error that it must give.
func check(t *testing.T, f v1alpha1.Field, lang string, cases map[string]any) {
	t.Helper()
	for text, want := range cases {
		if whole, ok := want.(int); ok {
			want = int64(whole)
		}
		got, err := readColumn(f, lang, text)
		if refusal, ok := want.(error); ok {
			if bad, ok := errors.AsType[*Error](err); !ok || bad.Why != refusal.Error() {
				t.Errorf("%s %q on a page in %q: got %v, %v; want: %v", f.Type, text, lang, got, err, refusal)
			}
		} else if err != nil || got[0] != want {
			t.Errorf("%s %q on a page in %q: got %#v, %v; want %#v", f.Type, text, lang, got, err, want)
		}
	}
}

func TestNumbers(t *testing.T) {
	number := v1alpha1.Field{Type: v1alpha1.FieldNumber}
	check(t, number, "", map[string]any{
		"1,234.50": 1234.5, "1.234,50 €": 1234.5, "1\u202f234,5": 1234.5, "CHF 1’234.50": 1234.5, "₹12,34,567": 1234567, "١٢٣٫٥": 123.5, "１２円": 12,
		"0,123": 0.123, "1234,567": 1234.567, "$.50": 0.5, "Rs.50": 50, "12,- €": 12, "12.–": 12, "007": 7, "45%": 45, "12 kg": 12, "80 m²": 80, "$1,234": 1234,
		"-$3.00": -3, "$-3.00": -3, "(3.00)": -3, "($3.50)": -3.5, "$ (3.00)": -3, "3.00-": -3, "3,00 €-": -3, "−3": -3, "- 3": -3, "EUR -3": -3, "Balance: -3": -3,
		"-CHF 3": -3, "+3": 3, "Add-on 3": 3, "3-day pass": 3, "3 (net)": 3, "9007199254740993": 9007199254740993,
		"1,234": errTwoReadings, "1.234": errTwoReadings, "$1.234": errTwoReadings, "none": errNoNumber, "9223372036854775808": errTooLarge,
		"1 of 3": errManyNumbers, "10-12": errManyNumbers, "1,23,4": errManyNumbers, "1.2.3": errManyNumbers, "1e5": errManyNumbers, "12 34": errManyNumbers,
		"1.2k": errScaled, "$3M": errScaled, "2 million": errScaled, "3万": errScaled, "3.00 CR": errScaled, "1½": errScaled, "▼3": errScaled, "\ufffd3": errScaled,
		"INV-12": errSign, "Total - 12": errSign, "Reviews (12)": errSign, "-(3)": errSign, "-Ft 3": errSign,
	})
	check(t, number, "de", map[string]any{"1.234": 1234, "1,234": 1.234, "12.50": 12.5})
	check(t, number, "en", map[string]any{"1.234": 1.234, "1,234": 1234, "1.234,50": 1234.5})
	check(t, number, "de-CH", map[string]any{"1.234": 1.234})
	check(t, number, "es", map[string]any{"1.234": errTwoReadings})
	check(t, number, "es-MX", map[string]any{"1,234": 1234})
	check(t, number, "{{lang}}", map[string]any{"1.234": errTwoReadings})
	check(t, v1alpha1.Field{Type: v1alpha1.FieldNumber, Attribute: "data-price"}, "de", map[string]any{"1.234": errTwoReadings})
	check(t, v1alpha1.Field{Type: v1alpha1.FieldMoney, Locale: "en-US"}, "de", map[string]any{"1.234": 1.234, "1.234,50": errOtherLocale})
	check(t, v1alpha1.Field{Type: v1alpha1.FieldInteger}, "", map[string]any{"1.234": 1234, "3.00": 3, "3.5": errFraction, "(12)": errSign})
}

func TestDates(t *testing.T) {
	const day = "2026-03-04"
	date := v1alpha1.Field{Type: v1alpha1.FieldDate}
	cases := map[string]any{
		"13/03/2026": "2026-03-13", "03/13/2026": "2026-03-13", "3/3/2026": "2026-03-03", "4 Sept 69": "1969-09-04", "4. Mrz. 68": "2068-03-04",
		"03/04/2026": errDateOrder, "03.04.2026": errDateOrder, "26/03/04": errDateOrder, "2026-02-30": errNoSuchDay, "4/13/2569": errOtherYears,
		"March 2026": errNoDate, "3-5 March 2026": errNoDate, "yesterday": errNoDate, "4 jui 2026": errNoDate, "4 listopada 2026": errNoDate,
	}
	for text := range strings.SplitSeq("2026-03-04|2026/3/4|20260304|2026-03-04T23:30:00.5-08:00|2026年3月4日|2026. 3. 4.|Wed, 04 Mar 2026 10:00:00 GMT|"+
		"March 4th, 2026 at 3:15 PM|Due: the 4th of March 2026|04-MAR-26|04MAR2026|4. März 2026|mar. 4 mars 2026|4 de marzo de 2026|4 марта 2026 г.|2026. március 4.", "|") {
		cases[text] = day
	}
	check(t, date, "", cases)
	check(t, date, "en", map[string]any{"03/04/2026": errDateOrder})
	check(t, date, "en-CA", map[string]any{"03/04/2026": errDateOrder})
	check(t, date, "en-US", map[string]any{"03/04/26": day, "13/03/2026": "2026-03-13"})
	check(t, date, "en-GB", map[string]any{"04/03/2026": day})
	check(t, date, "pl", map[string]any{"4 listopada 2026": "2026-11-04"})
	check(t, date, "hr", map[string]any{"4. listopada 2026.": "2026-10-04"})
	check(t, v1alpha1.Field{Type: v1alpha1.FieldDate, Locale: "en-US"}, "de", map[string]any{"03/04/2026": day, "13/03/2026": errNoSuchDay})
}

func TestBooleansAndPatterns(t *testing.T) {
	check(t, v1alpha1.Field{Type: v1alpha1.FieldBoolean}, "", map[string]any{"Yes": true, "✔️": true, "NEIN": false, "0": false})
	check(t, v1alpha1.Field{Pattern: `#(\d+)`, Optional: true}, "", map[string]any{"Order #007": "007", "Order": nil})
	check(t, v1alpha1.Field{Pattern: `\d+`, Type: v1alpha1.FieldInteger}, "", map[string]any{"12 of 40": 12})
	check(t, v1alpha1.Field{Type: v1alpha1.FieldMoney, Optional: true}, "", map[string]any{"—": nil, "": nil, "free": errNoNumber})
}

func TestAColumnSpeaksBeforeThePagesLanguage(t *testing.T) {
	for _, c := range []struct {
		kind  v1alpha1.FieldType
		texts []string
		want  []any
	}{
		{v1alpha1.FieldNumber, []string{"1.234", "2,50"}, []any{int64(1234), 2.5}},
		{v1alpha1.FieldNumber, []string{"1.234", "2,50", "2.50"}, nil},
		{v1alpha1.FieldDate, []string{"03/04/2026", "13/04/2026"}, []any{"2026-04-03", "2026-04-13"}},
		{v1alpha1.FieldDate, []string{"03/04/2026", "13/04/2026", "04/13/2026"}, nil},
	} {
		if got, err := readColumn(v1alpha1.Field{Type: c.kind}, "en-US", c.texts...); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%q: got %v, %v; want %v", c.texts, got, err, c.want)
		}
	}
}

func TestANumberIsReadRightOrNotAtAll(t *testing.T) {
	locales := strings.Fields("en-US en-IN de-DE de-CH fr-FR es-ES es-MX pt-BR sv-SE ru-RU ja-JP ar-EG fa-IR bn-BD he-IL")
	rapid.Check(t, func(t *rapid.T) {
		locale, places := rapid.SampledFrom(locales).Draw(t, "locale"), rapid.IntRange(0, 4).Draw(t, "places")
		want := float64(rapid.Int64Range(-1e13, 1e13).Draw(t, "units")) / math.Pow10(places)
		text := message.NewPrinter(language.MustParse(locale)).Sprintf(fmt.Sprintf("%%.%df", places), want)
		for _, stated := range []string{locale, ""} {
			got, err := readColumn(v1alpha1.Field{Type: v1alpha1.FieldNumber, Locale: stated}, "", text)
			if err != nil && stated == "" && strings.Contains(err.Error(), errTwoReadings.Error()) {
				continue
			}
			if whole := want == math.Trunc(want); err != nil || whole && got[0] != int64(want) || !whole && got[0] != want {
				t.Fatalf("%q with the locale %q: got %v, %v; want %v", text, stated, got, err, want)
			}
		}
	})
}

func TestADateIsReadRightOrNotAtAll(t *testing.T) {
	forms := [][2]string{{"en-US", "1/2/2006 3:04 PM"}, {"en-US", "Monday, Jan 2, 2006"}, {"en-GB", "02/01/2006"}, {"de-DE", "2.1.06"}, {"ja-JP", "2006年1月2日"}, {"sv-SE", time.RFC3339}}
	rapid.Check(t, func(t *rapid.T) {
		date, form := time.Unix(rapid.Int64Range(0, 3e9).Draw(t, "time"), 0).UTC(), rapid.SampledFrom(forms).Draw(t, "form")
		for _, stated := range []string{form[0], ""} {
			got, err := readColumn(v1alpha1.Field{Type: v1alpha1.FieldDate, Locale: stated}, "", date.Format(form[1]))
			if err != nil && stated != "" || err == nil && got[0] != date.Format(time.DateOnly) {
				t.Fatalf("%q with the locale %q: got %v, %v", date.Format(form[1]), stated, got, err)
			}
		}
	})
}

func TestEveryMonthNameIsReadInItsLanguage(t *testing.T) {
	for lang, names := range monthNames {
		for i, forms := range strings.Fields(names) {
			for form := range strings.SplitSeq(forms, "/") {
				check(t, v1alpha1.Field{Type: v1alpha1.FieldDate}, lang, map[string]any{"5 " + form + " 2026": fmt.Sprintf("2026-%02d-05", i+1)})
			}
		}
	}
}

func TestTextFiles(t *testing.T) {
	for content, want := range map[string]string{
		"\ufeffa\r\nb": "a\nb", "\xff\xfea\x00\xac\x20": "a€", "Gr\xf6\xdfe \x80": "Größe €", "PK\x03\x04\x00": "", strings.Repeat("a", MaxText+1): "",
	} {
		got, err := textOf(t.Context(), io.NewSectionReader(strings.NewReader(content), 0, int64(len(content))))
		if got != want || (err != nil) != (want == "") {
			t.Errorf("%.20q: got %.20q, %v; want %q", content, got, err, want)
		}
	}
}

func FuzzValues(f *testing.F) {
	for _, text := range []string{"($1,234.50)", "1.234,5-", "١٢٣٫٥", "March 4th, 2026 3:15 PM", "03/04/26"} {
		f.Add(text, "de-DE")
	}
	f.Fuzz(func(t *testing.T, text, lang string) {
		for _, kind := range []v1alpha1.FieldType{v1alpha1.FieldNumber, v1alpha1.FieldInteger, v1alpha1.FieldDate, v1alpha1.FieldBoolean} {
			first, err := readColumn(v1alpha1.Field{Type: kind}, lang, text)
			if err != nil {
				continue
			}
			written := fmt.Sprint(first[0])
			if _, decimal := first[0].(float64); decimal {
				if strings.Contains(written, "Inf") || strings.Contains(written, "NaN") {
					t.Fatalf("%q gives %s", text, written)
				}
				continue
			}
			if again, err := readColumn(v1alpha1.Field{Type: kind, Locale: "en-US"}, "", written); err != nil || again[0] != first[0] {
				t.Fatalf("%q gives %v, and that gives %v, %v", text, first, again, err)
			}
		}
	})
}

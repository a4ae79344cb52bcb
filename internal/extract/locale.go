package extract

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// locale is how a place writes numbers and dates. A zero field is not known.
type locale struct {
	language string
	decimal  byte
	order    order
}

// CheckLocale reports a locale that is not a language tag.
func CheckLocale(name string) error {
	_, err := parseLocale(name)
	return err
}

func parseLocale(name string) (locale, error) {
	tag, err := language.Parse(name)
	base, _, region := tag.Raw()
	if err != nil || base.String() == "und" {
		return locale{}, fmt.Errorf("%.40q is not a locale; give a language and a country, such as en-US or de-DE", name)
	}
	l := locale{language: base.String(), decimal: '.', order: orderOf(base.String(), region.String())}
	if strings.Contains(normalise(message.NewPrinter(tag).Sprintf("%.1f", 1.5)), ",") {
		l.decimal = ','
	}
	if l.language == "es" && region.String() == noRegion {
		// Spain and Mexico differ.
		l.decimal = 0
	}
	return l, nil
}

const noRegion = "ZZ"

func orderOf(language, region string) order {
	among := func(word, list string) bool { return slices.Contains(strings.Fields(list), word) }
	switch {
	case among(language, "zh ja ko hu lt mn sv eu fa") || region == "CA" || region == "ZA":
		// These put the year first, or use both of the other orders.
		return 0
	case language == "fil" || language == "en" && among(region, "US PH PR GU AS VI UM MP MH") || language == "es" && among(region, "PA PR"):
		return monthFirst
	case language == "en" && region == noRegion || region == "US":
		return 0
	}
	return dayFirst
}

// normalise gives each digit, space, dash and separator its ASCII form, and drops what does not show.
func normalise(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case r < unicode.MaxASCII:
			return r
		case r >= '！' && r <= '～':
			return r - '！' + '!'
		case r == '−' || unicode.Is(unicode.Pd, r):
			return '-'
		case r == '’' || r == 'ʼ' || r == '٬':
			return '\''
		case r == '٫':
			return '.'
		case unicode.In(r, unicode.Cf, unicode.Variation_Selector):
			return -1
		case unicode.IsDigit(r):
			// Unicode keeps each script's digits in a run of ten, from zero.
			zero := r
			for unicode.IsDigit(zero - 1) {
				zero--
			}
			return '0' + (r-zero)%10
		}
		return r
	}, text)
}

func isDigit(r rune) bool { return r >= '0' && r <= '9' }

package browser

import (
	"regexp"
	"strings"
	"unicode"
)

var (
	amountForm  = regexp.MustCompile(`^\D{0,4}?([-−]?)\p{Sc}? ?(\d+|\d{1,3}(?:[.,' ]\d{3})+)(?:[.,](\d{1,2}))? ?[\p{Sc}%]?$`)
	longDecimal = regexp.MustCompile(`^(-?\d+)[.,](\d{3,})$`)
	thousands   = regexp.MustCompile(`^-?[1-9]\d{0,2}[.,]\d{3}$`)
	dialCode    = regexp.MustCompile(`^\+\d{1,3}[ (-]`)
)

// sameValue reports whether a field that was given typed, and shows got, holds the same value.
// A mask may change punctuation, spacing and case, but never an amount: 12.50 is not 1250.
func sameValue(typed, got string) bool {
	typed, got = strings.Join(strings.Fields(typed), " "), strings.Join(strings.Fields(got), " ")
	if strings.EqualFold(typed, got) {
		return true
	}
	if parts := longDecimal.FindStringSubmatch(typed); parts != nil && !thousands.MatchString(typed) {
		shown := strings.TrimFunc(got, func(r rune) bool { return r != '-' && !unicode.IsDigit(r) })
		point := strings.LastIndexAny(shown, ".,")
		return point > 0 && strings.HasPrefix(shown, "-") == strings.HasPrefix(typed, "-") && alphanumerics(shown[:point]) == alphanumerics(parts[1]) &&
			strings.TrimRight(shown[point+1:], "0") == strings.TrimRight(parts[2], "0")
	}
	want, wantExact := amount(typed)
	have, haveExact := amount(got)
	if want != "" && have != "" && (wantExact || haveExact) {
		return want == have
	}
	if want != "" && wantExact {
		return false
	}
	if want != "" {
		typed = strings.ReplaceAll(typed, ",", "")
	}
	// Only separators in a number or a code may be lost.
	if !strings.ContainsAny(typed, "0123456789") || strings.ContainsFunc(typed, func(r rune) bool { return !isAlphanumeric(r) && !strings.ContainsRune(" -()/.+:", r) }) {
		return typed == "" && alphanumerics(got) == ""
	}
	return alphanumerics(typed) == alphanumerics(got) || alphanumerics(typed) == alphanumerics(dialCode.ReplaceAllString(got, ""))
}

// amount returns the canonical form of a text that reads as one, and whether a sign or decimals make it plainly so.
func amount(text string) (canonical string, exact bool) {
	parts := amountForm.FindStringSubmatch(text)
	if parts == nil || strings.ContainsFunc(text, unicode.IsLetter) && !strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Sc, r) }) {
		return "", false
	}
	canonical = strings.TrimLeft(alphanumerics(parts[2]), "0") + "." + strings.TrimRight(parts[3], "0")
	if parts[1] != "" {
		canonical = "-" + canonical
	}
	return canonical, parts[1] != "" || parts[3] != ""
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func alphanumerics(text string) string {
	return strings.Map(func(r rune) rune {
		if isAlphanumeric(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

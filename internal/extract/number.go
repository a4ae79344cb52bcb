package extract

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"rote.dev/rote/api/v1alpha1"
)

const usePattern = "; give the field a pattern that picks the value out"

var (
	errNoNumber    = errors.New("it is not a number")
	errManyNumbers = errors.New("it is not one number" + usePattern)
	errTwoReadings = errors.New("its separator may mark thousands or decimals; give the field a locale, such as en-US or de-DE")
	errOtherLocale = errors.New("it is not written as the field's locale writes numbers; check the locale")
	errSign        = errors.New("it is not clear whether it is negative" + usePattern)
	errScaled      = errors.New("a word or sign beside the number may change its size or sign" + usePattern)
	errFraction    = errors.New("it is not a whole number; use the type number")
	errTooLarge    = errors.New("it is too large for a number; read it as a string")
)

// numberStyle is what is known of how a column's numbers are written.
type numberStyle struct {
	kind v1alpha1.FieldType
	// stated is the decimal mark that every value must use, and likely the one that settles a doubt.
	stated, likely byte
	// mixed says that the column uses both marks.
	mixed bool
}

// figure is a text, split around its digits.
type figure struct{ before, digits, after string }

func figureOf(text string) (figure, error) {
	text = normalise(text)
	start, end := strings.IndexFunc(text, isDigit), strings.LastIndexFunc(text, isDigit)+1
	if start < 0 {
		return figure{}, errNoNumber
	}
	f := figure{text[:start], text[start:end], text[end:]}
	if strings.HasSuffix(f.before, ".") || strings.HasSuffix(f.before, ",") {
		// The point of "$.50" is a decimal mark, and that of "Rs.50" is not.
		if last, _ := utf8.DecodeLastRuneInString(text[:start-1]); !unicode.IsLetter(last) && last != '.' {
			f.before, f.digits = text[:start-1], "0"+text[start-1:end]
		}
	}
	// "12,-" is a round price, not a negative one.
	if strings.HasPrefix(f.after, ",-") || strings.HasPrefix(f.after, ".-") {
		f.after = strings.TrimLeft(f.after[1:], "-")
	}
	return f, nil
}

// readDigits returns digits without their grouping, if they are well formed under a decimal mark.
func readDigits(digits string, decimal byte) (string, bool) {
	whole, fraction, _ := strings.Cut(digits, string(decimal))
	if strings.ContainsFunc(fraction, isNotDigit) {
		return "", false
	}
	if at := strings.IndexFunc(whole, isNotDigit); at >= 0 {
		if !strings.ContainsAny(whole[at:at+1], ",.' ") {
			return "", false
		}
		groups := strings.Split(whole, whole[at:at+1])
		if whole = strings.Join(groups, ""); strings.ContainsFunc(whole, isNotDigit) || !wellGrouped(groups) {
			return "", false
		}
	}
	if fraction = strings.TrimRight(fraction, "0"); fraction != "" {
		return whole + "." + fraction, true
	}
	return whole, true
}

func isNotDigit(r rune) bool { return !isDigit(r) }

// wellGrouped accepts groups of three, or India's groups of two before the last.
func wellGrouped(groups []string) bool {
	first, middle, last := groups[0], groups[1:len(groups)-1], groups[len(groups)-1]
	inGroupsOf := func(size int) bool {
		return len(first) <= size && !slices.ContainsFunc(middle, func(group string) bool { return len(group) != size })
	}
	return first != "" && first[0] != '0' && len(last) == 3 && (inGroupsOf(3) || inGroupsOf(2))
}

// decimalShownBy returns the only decimal mark under which a text is a number, or 0.
func decimalShownBy(text string) byte {
	f, err := figureOf(text)
	_, point := readDigits(f.digits, '.')
	_, comma := readDigits(f.digits, ',')
	switch {
	case err != nil || point == comma:
		return 0
	case point:
		return '.'
	}
	return ','
}

func (s numberStyle) parse(text string) (any, error) {
	f, err := figureOf(text)
	if err != nil {
		return nil, err
	}
	digits, err := s.digits(f)
	if err != nil {
		return nil, err
	}
	negative, err := s.negative(f)
	if err != nil {
		return nil, err
	}
	if negative {
		digits = "-" + digits
	}
	var value any
	switch {
	case !strings.Contains(digits, "."):
		value, err = strconv.ParseInt(digits, 10, 64)
	case s.kind == v1alpha1.FieldInteger:
		return nil, errFraction
	default:
		value, err = strconv.ParseFloat(digits, 64)
	}
	if err != nil {
		return nil, errTooLarge
	}
	return value, nil
}

func (s numberStyle) digits(f figure) (string, error) {
	withPoint, point := readDigits(f.digits, '.')
	withComma, comma := readDigits(f.digits, ',')
	decimal := s.stated
	switch {
	case !point && !comma:
		return "", errManyNumbers
	case decimal != 0:
	case !comma || withPoint == withComma:
		decimal = '.'
	case !point:
		decimal = ','
	case s.likely != 0:
		decimal = s.likely
	case s.mixed:
		return "", errTwoReadings
	case s.kind == v1alpha1.FieldInteger:
		// A count has no decimals, so its one separator marks thousands.
		return strings.NewReplacer(",", "", ".", "").Replace(f.digits), nil
	case strings.Contains(f.digits, ",") && slices.Contains(commaGrouped, strings.Trim(f.before, "-+( ")):
		decimal = '.'
	default:
		return "", errTwoReadings
	}
	switch {
	case decimal == '.' && point:
		return withPoint, nil
	case decimal == ',' && comma:
		return withComma, nil
	}
	return "", errOtherLocale
}

var (
	// commaGrouped are the signs after which a comma and three digits are thousands.
	commaGrouped = []string{"$", "US$", "£", "¥", "￥", "₹", "₩"}
	// currency matches a sign or code of money, or nothing.
	currency = regexp.MustCompile(`^(?:[A-Z]{0,3}\p{Sc}[A-Z]{0,3}|USD|EUR|GBP|JPY|CHF|CAD|AUD|NZD|CNY|INR|BRL|MXN|SEK|NOK|DKK|PLN|CZK|ZAR|SGD|HKD|R|Rs\.?|kr\.?|Fr\.?|zł|Kč|%)?$`)
	// scales are the words that multiply a number, or mark it as a credit or debit.
	scales = regexp.MustCompile(`(?i)^(?:(?:[kmb]|bn|mn|mm|mio|mrd|mld|mln|tsd|mil|lakhs?|crores?|[cd]r|тыс|млн|млрд)(?:[^\pL²]|$)|thousand|tausend|[mb]ill?[ijh]|trilli|[万萬億亿千만억천])`)
)

// negative reads the sign from what stands around the digits.
func (s numberStyle) negative(f figure) (bool, error) {
	before, after := strings.TrimSpace(f.before), strings.TrimSpace(f.after)
	around := before + after
	// A character that a PDF does not name may be a minus, or one more digit.
	if scales.MatchString(after) || strings.Contains(around, "\ufffd") || strings.ContainsFunc(around, unicode.IsNumber) && !strings.Contains(after, "m²") || strings.ContainsAny(before, "▲▼△↓") {
		return false, errScaled
	}
	isCurrency := func(text string) bool { return currency.MatchString(strings.TrimSpace(text)) }
	signs := 0
	if at := strings.LastIndex(f.before, "-"); at >= 0 && isCurrency(f.before[at+1:]) {
		// The dash of "INV-12" or "Total - 12" may be only a dash.
		lead, rest := f.before[:at], f.before[at+1:]
		apart := strings.HasSuffix(lead, " ") && !strings.HasPrefix(rest, " ") || strings.HasSuffix(strings.TrimSpace(lead), ":")
		if !apart && !isCurrency(lead) {
			return false, errSign
		}
		signs++
	} else if strings.HasPrefix(before, "-") {
		return false, errSign
	}
	if unit, rest, dashed := strings.Cut(after, "-"); dashed && isCurrency(unit) && isCurrency(rest) {
		signs++
	}
	if at := strings.LastIndex(before, "("); at >= 0 && isCurrency(before[at+1:]) {
		if unit, rest, closed := strings.Cut(after, ")"); closed && isCurrency(unit) {
			// Brackets make an amount negative, but also hold the count in "Reviews (12)".
			if s.kind == v1alpha1.FieldInteger || !isCurrency(before[:at]) || !isCurrency(rest) {
				return false, errSign
			}
			signs++
		}
	}
	if signs > 1 {
		return false, errSign
	}
	return signs == 1, nil
}

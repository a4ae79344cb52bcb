package extract

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// order says which of two leading numbers is the day.
type order byte

const (
	dayFirst order = iota + 1
	monthFirst
)

var (
	errNoDate     = errors.New("it is not one date with a day, a month and a year" + usePattern)
	errNoSuchDay  = errors.New("there is no such day; check the field's locale")
	errDateOrder  = errors.New("it is not clear which number is the day; give the field a locale with a country, such as en-US or en-GB")
	errOtherYears = errors.New("its year is not one of the Gregorian calendar; read it as a string")
)

var (
	clock       = regexp.MustCompile(`t?\d{1,2}(?::\d\d){1,2}(?:[.,]\d+)?(?: ?[ap]\.?m\b\.?)?(?: ?(?:z\b|(?:gmt|utc)[+-]\d\d?(?::?\d\d)?\b|[+-]\d\d:?\d\d\b))?`)
	numericDate = regexp.MustCompile(`^\D*(\d{1,4}) ?[-./年년 ] ?(\d{1,2}) ?[-./月월 ] ?(\d{1,4})\D*$`)
	compactDate = regexp.MustCompile(`^\D*(\d{4})(\d\d)(\d\d)\D*$`)
	dateToken   = regexp.MustCompile(`\d+|[\pL\pM]+`)
	fillers     = strings.Fields("st nd rd th of the de del d er º")
)

// dateStyle is what is known of how a column's dates are written.
type dateStyle struct {
	language string
	// stated is the order that every value must have, and likely the one that settles a doubt.
	stated, likely order
}

func withoutTime(text string) string {
	text = strings.ToLower(normalise(text))
	if !strings.Contains(text, ":") {
		return text
	}
	return clock.ReplaceAllString(text, " ")
}

// orderShownBy returns the only order in which a text is a date, or 0.
func orderShownBy(text string) order {
	if parts := numericDate.FindStringSubmatch(withoutTime(text)); parts != nil {
		return orderOfParts(parts[1], parts[2], parts[3])
	}
	return 0
}

func orderOfParts(first, second, year string) order {
	switch a, b := toInt(first), toInt(second); {
	case len(first) > 2 || len(year) != 4:
		// With a short year, the first number may be that.
	case a > 12 && b <= 12:
		return dayFirst
	case b > 12 && a <= 12:
		return monthFirst
	}
	return 0
}

func (s dateStyle) parse(text string) (any, error) {
	text = withoutTime(text)
	parts := numericDate.FindStringSubmatch(text)
	if parts == nil {
		parts = compactDate.FindStringSubmatch(text)
	}
	if parts == nil {
		return s.parseWords(text)
	}
	first, second, last := parts[1], parts[2], parts[3]
	if len(first) == 4 {
		return dateOf(first, toInt(second), last)
	}
	known := cmp.Or(s.stated, orderOfParts(first, second, last), s.likely)
	switch {
	case known == monthFirst:
		return dateOf(last, toInt(first), second)
	case known == dayFirst || len(last) == 4 && toInt(first) == toInt(second):
		return dateOf(last, toInt(second), first)
	}
	return nil, errDateOrder
}

// parseWords reads a date whose month is named. Words around it, such as the weekday, are passed over.
func (s dateStyle) parseWords(text string) (any, error) {
	tokens := slices.DeleteFunc(dateToken.FindAllString(text, -1), func(token string) bool { return slices.Contains(fillers, token) })
	var numbers []int
	for i, token := range tokens {
		if isDigit(rune(token[0])) {
			numbers = append(numbers, i)
		}
	}
	if len(numbers) != 2 {
		return nil, errNoDate
	}
	at, day, year := numbers[0], tokens[numbers[0]], tokens[numbers[1]]
	var name string
	switch gap := numbers[1] - at; {
	case gap == 2:
		name = tokens[at+1]
	case gap == 1 && at > 0:
		name = tokens[at-1]
	}
	if len(day) == 4 {
		day, year = year, day
	}
	month := monthOf(name, s.language)
	if month == 0 {
		return nil, errNoDate
	}
	return dateOf(year, month, day)
}

func dateOf(yearText string, month int, dayText string) (any, error) {
	year, day := toInt(yearText), toInt(dayText)
	switch {
	case len(dayText) > 2 || len(yearText) != 2 && len(yearText) != 4:
		return nil, errNoDate
	case len(yearText) == 2:
		// As POSIX has it: from 1969 to 2068.
		year = 1969 + (year+31)%100
	case year < 1500 || year >= 2400 && year != 9999:
		return nil, errOtherYears
	}
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if date.Day() != day || int(date.Month()) != month {
		return nil, errNoSuchDay
	}
	return date.Format(time.DateOnly), nil
}

// toInt reads digits whose length the caller checks.
func toInt(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

// Package totp reads the seeds of time-based one-time codes, and makes the codes.
package totp

import (
	"cmp"
	"encoding/base32"
	"errors"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/pquerna/otp"
	"github.com/pquerna/otp/hotp"
)

// Seed is all that codes are made from.
type Seed struct {
	Key       []byte        `json:"key"`
	Digits    int           `json:"digits"`
	Period    time.Duration `json:"period"`
	Algorithm otp.Algorithm `json:"algorithm"`
}

// String keeps the key out of logs and errors.
func (Seed) String() string { return "[seed]" }

const minKeyBytes = 10

var (
	unpadded   = base32.StdEncoding.WithPadding(base32.NoPadding)
	algorithms = map[string]otp.Algorithm{"SHA1": otp.AlgorithmSHA1, "SHA256": otp.AlgorithmSHA256, "SHA512": otp.AlgorithmSHA512}
)

// Parse reads base32, in any case and grouping, or an otpauth: URI. Its errors never quote the text.
func Parse(text string) (Seed, error) {
	text = strings.TrimSpace(text)
	settings := url.Values{"secret": {text}}
	if strings.Contains(text, ":") {
		uri, err := url.Parse(text)
		if err != nil || uri.Scheme != "otpauth" || !strings.EqualFold(uri.Host, "totp") {
			return Seed{}, errors.New("a URI must start with otpauth://totp/")
		}
		settings = uri.Query()
	}
	key, err := unpadded.DecodeString(strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '-' || r == '=' {
			return -1
		}
		return unicode.ToUpper(r)
	}, settings.Get("secret")))
	if err != nil || len(key) < minKeyBytes {
		return Seed{}, errors.New("give the setup key that the site shows beside its QR code, not a code: at least 16 of the letters A to Z and the digits 2 to 7")
	}
	// What is no number reads as 0, which is out of range.
	digits, _ := strconv.Atoi(cmp.Or(settings.Get("digits"), "6"))
	seconds, _ := strconv.Atoi(cmp.Or(settings.Get("period"), "30"))
	algorithm, known := algorithms[strings.ToUpper(cmp.Or(settings.Get("algorithm"), "SHA1"))]
	if !known || digits < 6 || digits > 8 || seconds < 2 || seconds > 120 {
		return Seed{}, errors.New("a URI may have 6 to 8 digits, a period of 2 to 120 seconds, and the algorithm SHA1, SHA256 or SHA512")
	}
	return Seed{Key: key, Digits: digits, Period: time.Duration(seconds) * time.Second, Algorithm: algorithm}, nil
}

// At returns the code of a time, and when its period ends.
func (s Seed) At(now time.Time) (code string, end time.Time, err error) {
	seconds := int64(s.Period / time.Second)
	counter := max(now.Unix(), 0) / seconds
	code, err = hotp.GenerateCodeCustom(unpadded.EncodeToString(s.Key), uint64(counter), //nolint:gosec // It is not negative.
		hotp.ValidateOpts{Digits: otp.Digits(s.Digits), Algorithm: s.Algorithm})
	return code, time.Unix((counter+1)*seconds, 0), err
}

// Margin is the least life that a code must have left to be typed.
func (s Seed) Margin() time.Duration { return min(5*time.Second, s.Period/2) }

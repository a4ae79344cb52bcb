package totp_test

import (
	"strings"
	"testing"
	"time"

	"rote.dev/rote/internal/totp"
)

// key is that of the test vectors in RFC 6238.
const key = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ"

func TestSeedsAsPeoplePasteThem(t *testing.T) {
	for text, want := range map[string]string{
		key: "287082",
		"gezd gnbv gy3t qojq\u00a0gezd-gnbv-gy3t-qojq==\r\n":                        "287082",
		"otpauth://totp/Acme:a@b.example?issuer=Acme&digits=8&secret=" + key:        "94287082",
		"otpauth://totp/a?digits=8&algorithm=sha256&secret=" + key + key[:19] + "A": "46119246",
		"otpauth://totp/a?period=60&secret=" + key:                                  "755224",
	} {
		seed, err := totp.Parse(text)
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		if code, end, err := seed.At(time.Unix(59, 0)); code != want || end.Unix() != 60 {
			t.Errorf("%q gives %s until %d (%v), want %s", text, code, end.Unix(), err, want)
		}
	}
}

func TestWhatIsNoSeedIsRefusedUnquoted(t *testing.T) {
	for _, text := range []string{"", "234567", key + "1", "otpauth://hotp/a?secret=" + key, "otpauth://totp/a?period=0&secret=" + key, "otpauth://totp/%zz?secret=" + key} {
		if _, err := totp.Parse(text); err == nil || strings.Contains(err.Error(), key) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(key)
	f.Add("otpauth://totp/a?digits=7&period=15&algorithm=SHA512&secret=" + key)
	f.Fuzz(func(t *testing.T, text string) {
		if seed, err := totp.Parse(text); err == nil {
			if code, _, err := seed.At(time.Unix(1e9, 0)); err != nil || len(code) != seed.Digits {
				t.Errorf("the code is %q (%v)", code, err)
			}
		}
	})
}

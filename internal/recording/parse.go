package recording

import (
	"bytes"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Parse reads a recording, in the language that its file's extension names. What is wrong with it is a *RefusedError.
func Parse(file string, data []byte) (*Flow, error) {
	if len(data) > MaxBytes {
		return nil, refusal(file, 0, "the file is larger than %d MiB; split the recording", MaxBytes>>20)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
		return nil, refusal(file, 0, "the file is not UTF-8 text; save it as UTF-8")
	}
	if strings.EqualFold(filepath.Ext(file), ".json") {
		return parseChrome(file, text)
	}
	return ParsePlaywright(file, string(text))
}

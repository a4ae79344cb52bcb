package secret

import (
	"html"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	escapeStarts = `%&\`
	// maxLayers is how many times over a character may be escaped, as in a URL in a URL in JSON.
	maxLayers     = 3
	maxEntityName = 32
	// none is what a cursor reads where there is no character, or no valid escape.
	none rune = -1
)

// reading is one character that the text may mean at some offset, and where it would end.
type reading struct {
	char rune
	end  int
}

// readings appends each reading of the text at the offset, the literal one first.
func readings(text string, offset int, all []reading) []reading {
	for layers := 0; layers <= maxLayers; layers++ {
		c := cursor{text, offset, layers}
		char := c.next()
		if layers > 0 && c.offset == all[len(all)-1].end {
			continue
		}
		all = append(all, reading{char, c.offset})
		if char == '+' {
			return append(all, reading{' ', c.offset})
		}
		if char != '%' && char != '&' && char != '\\' {
			break
		}
	}
	return all
}

// cursor reads characters with some layers of escapes undone.
type cursor struct {
	text   string
	offset int
	layers int
}

func (c *cursor) next() rune {
	if c.offset == len(c.text) {
		return none
	}
	if c.layers == 0 {
		char, size := utf8.DecodeRuneInString(c.text[c.offset:])
		c.offset += size
		return char
	}
	inner := cursor{c.text, c.offset, c.layers - 1}
	char, meant := inner.next(), none
	c.offset = inner.offset
	switch char {
	case '%':
		meant = inner.percent()
	case '&':
		meant = inner.entity()
	case '\\':
		meant = inner.backslash()
	}
	if meant == none {
		return char
	}
	c.offset = inner.offset
	return meant
}

// skip reads the next character only if it is one of the given ones.
func (c *cursor) skip(chars string) bool {
	ahead := *c
	if !strings.ContainsRune(chars, ahead.next()) {
		return false
	}
	*c = ahead
	return true
}

// number reads from least to most digits.
func (c *cursor) number(base, least, most int) rune {
	value, count := 0, 0
	for ; count < most; count++ {
		ahead := *c
		digit := strings.IndexRune("0123456789abcdef"[:base], unicode.ToLower(ahead.next()))
		if digit < 0 {
			break
		}
		value, *c = value*base+digit, ahead
	}
	if count < least || value > unicode.MaxRune {
		return none
	}
	return rune(value)
}

func (c *cursor) percent() rune {
	if c.skip("uU") {
		return c.codeUnits("%")
	}
	first := c.number(16, 2, 2)
	if first < utf8.RuneSelf {
		return first
	}
	ahead := *c
	encoded := append(make([]byte, 0, utf8.UTFMax), byte(first&0xff))
	for !utf8.FullRune(encoded) && ahead.skip("%") {
		encoded = append(encoded, byte(ahead.number(16, 2, 2)&0xff))
	}
	if char, size := utf8.DecodeRune(encoded); size > 1 {
		*c = ahead
		return char
	}
	return first // A form on a Latin-1 page sends one byte for é.
}

// codeUnits reads the four digits after \u or %u, and the second half of a surrogate pair.
func (c *cursor) codeUnits(start string) rune {
	char := c.number(16, 4, 4)
	if utf16.IsSurrogate(char) && c.skip(start) && c.skip("uU") {
		return utf16.DecodeRune(char, c.number(16, 4, 4))
	}
	return char
}

func (c *cursor) entity() rune {
	if c.skip("#") {
		base := 10
		if c.skip("xX") {
			base = 16
		}
		char := c.number(base, 1, 8)
		c.skip(";")
		return char
	}
	name := append(make([]byte, 0, maxEntityName+2), '&')
	for char := c.next(); char != ';'; char = c.next() {
		if char >= utf8.RuneSelf || !inWord(char) || len(name) > maxEntityName {
			return none
		}
		name = utf8.AppendRune(name, char)
	}
	meant := html.UnescapeString(string(append(name, ';')))
	if char, size := utf8.DecodeRuneInString(meant); size == len(meant) {
		return char
	}
	return none
}

func (c *cursor) backslash() rune {
	char := c.next()
	switch control := strings.IndexRune("bfnrtv", char); {
	case control >= 0:
		return rune("\b\f\n\r\t\v"[control])
	case char == 'x':
		return c.number(16, 2, 2)
	case char == 'u' && c.skip("{"):
		char = c.number(16, 1, 6)
		c.skip("}")
		return char
	case char == 'u':
		return c.codeUnits(`\`)
	case inWord(char):
		return none
	}
	return char
}

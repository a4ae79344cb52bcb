package pdf

import (
	"bytes"
	"encoding/hex"
	"strconv"
	"strings"
)

// An object is nil, a float64, a string, a []any, or one of these.
type (
	name    string
	keyword string
	dict    map[name]any
	ref     int
	stream  struct {
		dict
		raw                []byte
		number, generation int
	}
)

// lexer reads the syntax that files, page contents and character maps share.
type lexer struct {
	*budget
	data []byte
	at   int
}

const (
	spaces     = " \t\r\n\f\x00"
	delimiters = spaces + "()<>[]{}/%"
	end        = keyword("")
)

func (l *lexer) skipSpace() {
	for comment := false; l.at < len(l.data); l.at++ {
		c := l.data[l.at]
		if comment = c == '%' || comment && c != '\n' && c != '\r'; !comment && strings.IndexByte(spaces, c) < 0 {
			return
		}
	}
}

func (l *lexer) word() []byte {
	start := l.at
	for l.at < len(l.data) && strings.IndexByte(delimiters, l.data[l.at]) < 0 {
		l.at++
	}
	return l.data[start:l.at]
}

func (l *lexer) skip(prefix string) bool {
	found := bytes.HasPrefix(l.data[l.at:], []byte(prefix))
	if found {
		l.at += len(prefix)
	}
	return found
}

// next returns an object or a keyword, which is end once the data is used up.
func (l *lexer) next(depth int) any {
	l.step()
	switch l.skipSpace(); {
	case l.at == len(l.data):
		return end
	case l.skip("/"):
		return nameOf(l.word())
	case l.skip("("):
		return l.literal()
	case l.skip("["):
		return l.items("]", depth)
	case l.skip("<<"):
		items, d := l.items(">>", depth), dict{}
		for i := 0; i+1 < len(items); i += 2 {
			key, _ := items[i].(name)
			d[key] = items[i+1]
		}
		return d
	case l.skip("<"):
		digits, _, closed := bytes.Cut(l.data[l.at:], []byte(">"))
		if l.at += len(digits); closed {
			l.at++
		}
		return string(fromHex(digits))
	case l.skip(">>"):
		return keyword(">>")
	}
	word := l.word()
	if len(word) == 0 {
		l.at++
		return keyword(l.data[l.at-1 : l.at])
	}
	if word[0] <= '9' {
		if number, err := strconv.ParseFloat(string(word), 64); err == nil {
			return number
		}
	}
	if string(word) == "null" {
		return nil
	}
	return keyword(word)
}

func (l *lexer) items(closer keyword, depth int) []any {
	if depth > maxDepth {
		damaged("its objects nest too deeply")
	}
	items := []any{}
	for {
		item := l.next(depth + 1)
		if word, ok := item.(keyword); ok && (word == closer || word == end || word == "endobj") {
			return items
		} else if n := len(items); word == "R" && n >= 2 {
			number, _ := items[n-2].(float64)
			items, item = items[:n-2], ref(number)
		}
		l.keep()
		items = append(items, item)
	}
}

func (l *lexer) literal() string {
	var text []byte
	for open := 1; l.at < len(l.data); {
		c := l.data[l.at]
		switch l.at++; c {
		case '(':
			open++
		case ')':
			if open--; open == 0 {
				return string(text)
			}
		case '\\':
			if l.skip("\r\n") || l.skip("\n") || l.skip("\r") || l.at == len(l.data) {
				continue
			}
			c = l.escaped()
		}
		text = append(text, c)
	}
	return string(text)
}

func (l *lexer) escaped() (c byte) {
	start := l.at
	for ; l.at < min(start+3, len(l.data)) && l.data[l.at] >= '0' && l.data[l.at] <= '7'; l.at++ {
		c = c<<3 | (l.data[l.at] - '0')
	}
	if l.at > start {
		return c
	}
	l.at++
	if i := strings.IndexByte("nrtbf", l.data[start]); i >= 0 {
		return "\n\r\t\b\f"[i]
	}
	return l.data[start]
}

func nameOf(word []byte) name {
	var text []byte
	for i := 0; i < len(word); i++ {
		if word[i] == '#' && i+2 < len(word) {
			text = append(text, fromHex(word[i+1:i+3])...)
			i += 2
		} else {
			text = append(text, word[i])
		}
	}
	return name(text)
}

func fromHex(digits []byte) []byte {
	packed := make([]byte, 0, len(digits)+1)
	for _, c := range digits {
		if strings.IndexByte(spaces, c) < 0 {
			packed = append(packed, c)
		}
	}
	// An odd last digit stands for its pair with 0, and a bad one ends the string.
	decoded, _ := hex.AppendDecode(nil, append(packed, '0'))
	return decoded
}

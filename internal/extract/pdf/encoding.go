package pdf

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/charmap"
)

// simpleEncoding names the codes of a font with one byte to a code.
func (d *document) simpleEncoding(f *font, spec dict) {
	encoding, table := d.dict(spec["Encoding"]), charmap.Windows1252
	if cmp.Or(as[name](d, spec["Encoding"]), as[name](d, encoding["BaseEncoding"])) == "MacRomanEncoding" {
		table = charmap.Macintosh
	}
	for code := ' '; code <= 0xff; code++ {
		f.texts[int(code)] = string(table.DecodeByte(byte(code)))
	}
	code := 0
	for _, entry := range d.list(encoding["Differences"]) {
		d.keep()
		if glyph := as[name](d, entry); glyph != "" {
			f.texts[code] = textOfGlyph(string(glyph))
			code++
		} else {
			code = int(d.number(entry))
		}
	}
}

var (
	glyphNames = strings.Fields(`space exclam quotedbl numbersign dollar percent ampersand quotesingle parenleft parenright
		asterisk plus comma hyphen period slash zero one two three four five six seven eight nine colon semicolon less equal
		greater question at bracketleft backslash bracketright asciicircum underscore grave braceleft bar braceright asciitilde
		Euro sterling yen cent minus endash emdash quoteleft quoteright quotedblleft quotedblright bullet ellipsis degree section
		copyright registered trademark multiply germandbls ae AE oe OE oslash Oslash lslash Lslash dotlessi ff fi fl ffi ffl`)
	glyphRunes = []rune(" !\"#$%&'()*+,-./0123456789:;<=>?@[\\]^_`{|}~€£¥¢−–—‘’“”•…°§©®™×ßæÆœŒøØłŁıﬀﬁﬂﬃﬄ")
	accents    = map[string]string{
		"": "", "grave": "\u0300", "acute": "\u0301", "circumflex": "\u0302", "tilde": "\u0303", "macron": "\u0304", "breve": "\u0306",
		"dotaccent": "\u0307", "dieresis": "\u0308", "ring": "\u030a", "hungarumlaut": "\u030b", "caron": "\u030c", "cedilla": "\u0327", "ogonek": "\u0328",
	}
)

// textOfGlyph knows the PostScript names of Latin letters and common signs, and those such as uni20AC.
func textOfGlyph(glyph string) string {
	glyph, _, _ = strings.Cut(glyph, ".")
	if i := slices.Index(glyphNames, glyph); i >= 0 {
		return string(glyphRunes[i])
	}
	if digits, ok := strings.CutPrefix(glyph, "uni"); ok && len(digits) == 4 {
		return cmp.Or(fromUTF16(string(fromHex([]byte(digits))), 0), unnamed)
	}
	if accent, ok := accents[glyph[min(1, len(glyph)):]]; ok && glyph != "" {
		return glyph[:1] + accent
	}
	return unnamed
}

// metrics are the widths, from the space to the tilde, of the fonts that a file need not describe.
var metrics = map[string][]int16{
	"Helvetica": {
		278, 278, 355, 556, 556, 889, 667, 191, 333, 333, 389, 584, 278, 333, 278, 278, 556, 556, 556, 556, 556, 556, 556, 556,
		556, 556, 278, 278, 584, 584, 584, 556, 1015, 667, 667, 722, 722, 667, 611, 778, 722, 278, 500, 667, 556, 833, 722, 778,
		667, 778, 722, 667, 611, 722, 667, 944, 667, 667, 611, 278, 278, 278, 469, 556, 333, 556, 556, 500, 556, 556, 278, 556,
		556, 222, 222, 500, 222, 833, 556, 556, 556, 556, 333, 500, 278, 556, 500, 722, 500, 500, 500, 334, 260, 334, 584,
	},
	"Helvetica-Bold": {
		278, 333, 474, 556, 556, 889, 722, 238, 333, 333, 389, 584, 278, 333, 278, 278, 556, 556, 556, 556, 556, 556, 556, 556,
		556, 556, 333, 333, 584, 584, 584, 611, 975, 722, 722, 722, 722, 667, 611, 778, 722, 278, 556, 722, 611, 833, 722, 778,
		667, 778, 722, 667, 611, 722, 667, 944, 667, 667, 611, 333, 278, 333, 584, 556, 333, 556, 611, 556, 611, 556, 333, 611,
		611, 278, 278, 556, 278, 889, 611, 611, 611, 611, 389, 556, 333, 611, 556, 778, 556, 556, 500, 389, 280, 389, 584,
	},
	"Times": {
		250, 333, 408, 500, 500, 833, 778, 180, 333, 333, 500, 564, 250, 333, 250, 278, 500, 500, 500, 500, 500, 500, 500, 500,
		500, 500, 278, 278, 564, 564, 564, 444, 921, 722, 667, 667, 722, 611, 556, 722, 722, 333, 389, 722, 611, 889, 722, 722,
		556, 722, 667, 556, 611, 722, 722, 944, 722, 722, 611, 333, 278, 333, 469, 500, 333, 444, 500, 444, 500, 444, 333, 500,
		500, 278, 278, 500, 278, 778, 500, 500, 500, 500, 333, 389, 278, 500, 500, 722, 500, 500, 444, 480, 200, 480, 541,
	},
	"Times-Bold": {
		250, 333, 555, 500, 500, 1000, 833, 278, 333, 333, 500, 570, 250, 333, 250, 278, 500, 500, 500, 500, 500, 500, 500, 500,
		500, 500, 333, 333, 570, 570, 570, 500, 930, 722, 667, 722, 722, 667, 611, 778, 778, 389, 500, 778, 667, 944, 722, 778,
		611, 778, 722, 556, 667, 722, 722, 1000, 722, 722, 667, 333, 278, 333, 581, 500, 333, 500, 556, 444, 556, 444, 333, 500,
		556, 278, 333, 556, 278, 833, 556, 500, 556, 556, 444, 389, 333, 556, 500, 722, 500, 500, 444, 394, 220, 394, 520,
	},
}

func standardWidths(f *font, baseFont string) {
	if f.usual = 0.55; strings.Contains(baseFont, "Courier") {
		f.usual = 0.6
		return
	}
	family := "Helvetica"
	if strings.Contains(baseFont, "Times") {
		family = "Times"
	}
	if strings.Contains(baseFont, "Bold") {
		family += "-Bold"
	}
	for i, width := range metrics[family] {
		f.widths[' '+i] = float64(width) / 1000
	}
}
